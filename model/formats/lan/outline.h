/* How a net is laid out in text: the inline parts, which are written as nets of their own, and the rest. Inline parts
 * give no prefix, so names and streams are the same whether or not they are written apart. */
#pragma once

#include "model/net.h"

typedef struct {
    const char *name, *net_name;
    Elements members;
    Elements ports;    /* the outer positions and registers that it uses */
    GHashTable *taken; /* the ports that it takes from */
} Section;

typedef struct {
    VECTOR(Section *) sections;
    Section **homes; /* by element id; null for the outermost net */
    Elements events; /* if the text's order would not be the net's: all of them, in the net's order */
} Outline;

Outline outline_of(const Net *net, Arena *arena);
