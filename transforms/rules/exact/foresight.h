/* Code that a rule may run at another time than its own: it reads no state and cannot fail. `barred` holds the streams
 * that it must not draw from, and may be null. */
#pragma once

#include "model/net.h"

bool only_sets_attributes(GHashTable *barred, Block block, Resolution resolution);
bool is_in_whole_ticks(const Expression *delay, Resolution resolution);
bool has_foreseeable_delay(GHashTable *barred, const Element *stage, Resolution resolution);
/* For a foreseeable delay. */
bool is_above_zero(const Expression *delay);
/* Appends statements that only set attributes, with `time` in place of `now`. */
void append_as_of(Builder *builder, Block *block, Block statements, const Expression *time);
