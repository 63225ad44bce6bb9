/* What the user should know about the results of a run, in words. */
#pragma once

#include <lanfold.h>

#define EACH_CHANNEL(channel, results) \
    for (const LanChannelResult *channel = (results)->channels; \
         channel && channel < (results)->channels + (results)->channel_count; channel++)

/* For g_strfreev. */
char **notes_on(const LanResults *results);
