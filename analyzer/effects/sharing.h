/* The streams that are drawn from, and the channels that are fed, in more than one place. */
#pragma once

#include "model/net.h"

typedef struct {
    GHashTable *streams;  /* of names */
    GHashTable *channels; /* of pointers */
} Sharing;

/* Linear in the net. */
Sharing sharing_of(const Net *net, Arena *arena);
/* Without one, all draws are independent. Linear in the net. */
bool has_stream_copies(const Net *net);
