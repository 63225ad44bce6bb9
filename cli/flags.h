/* The library's messages name its options, which the command's users know as flags. */
#pragma once

#include <lanfold.h>

/* The words of the command line, up to a null. A message that repeats one of them keeps it as it is. */
void protect_words(const char *const *words);
/* The message, with "--max-firings" for "the option `max_firings`". What stands in backticks is the user's, and is left
 * alone. The result lasts as long as the message. Null for null. */
const char *with_flags(const char *message);

extern const LanWording as_flags;
