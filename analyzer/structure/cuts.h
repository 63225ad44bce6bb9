/* Where a net falls apart when it is cut at positions. Events hang together through the positions that they take from,
 * put into or read, and through the activities that they count. Registers, gates and outputs can serve several pieces.
 */
#pragma once

#include "analyzer/effects/uses.h"

enum { NO_PIECE = -1 };

typedef struct {
    uint32_t count;
    int32_t *of; /* by element id: the piece of each event, numbered in order of declaration; NO_PIECE for the rest */
} Pieces;

/* `cut` is by element id. */
Pieces pieces_at(const Net *net, const Uses *uses, const bool *cut, Arena *arena, LanError **error);
/* Two pieces of like size with few positions between them; or one piece, if the net has no cut. */
Pieces balanced_pieces(const Net *net, const Uses *uses, Arena *arena, LanError **error);
/* The events among `elements` that hang together with the first of them get piece 0; here everything joins. */
Pieces pieces_among(const Net *net, const Uses *uses, const bool *elements, Arena *arena, LanError **error);
