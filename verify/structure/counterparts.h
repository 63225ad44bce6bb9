/* Which element, attribute and stream of one net stands for which of the other. The pairing is only a guess: whatever
 * is concluded from it is checked by a proof or by runs. */
#pragma once

#include "verify/structure/outline.h"

typedef struct {
    const Net *nets[2];
    Element **partners[2];           /* by element id; null for a gate, and where there is none */
    const Attribute **attributes[2]; /* the same by index */
    const Channel **channels[2];     /* the same by id, for those that are kept */
    Legend legends[2];               /* in which partners have the same number */
} Counterparts;

/* By the map, by name and then, unless `by_name_only`, by structure. */
const Counterparts *find_counterparts(const Net *const *nets, const LanVerifyOptions *options, Arena *arena);

/* Of those that are kept. The same goes for the inputs. */
bool have_same_channels(const Counterparts *counterparts);
/* Whether all events and positions have partners. */
bool have_same_skeleton(const Counterparts *counterparts);
/* Whether an element of the first net has a partner with the same outline. */
bool is_alike(const Counterparts *counterparts, const Element *element);
bool expressions_are_alike(const Counterparts *counterparts, const Expression *first, const Expression *second);
/* What the map makes of a name in the first net. */
const char *mapped_name(const LanVerifyOptions *options, const char *name);

/* streams.c */
typedef VECTOR(LanSetting) Renamings;

/* The streams of the first net, each with another of the second that plays its part. Those that the second has under
 * one of the first names follow, and get new ones. */
Renamings pair_streams(const Counterparts *counterparts, const LanVerifyOptions *options, Arena *arena);
/* A copy of the second net that draws under the names of the first. It lasts as long as the arena. */
const Net *with_streams_renamed(const Net *second, Renamings renamings, Arena *arena);
bool has_stream(const Net *net, const char *name);
