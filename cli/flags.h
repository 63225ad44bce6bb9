/* The library's messages name its options, which the command's users know as flags. */
#pragma once

/* A copy, for g_free, in which "the option `max_firings`" reads "--max-firings". NULL for NULL. */
char *with_flags(const char *message);
