/* Which attributes of the tokens in each position or activity may still be read. */
#pragma once

#include "analyzer/effects/uses.h"

typedef struct {
    uint64_t bits[MOST_ATTRIBUTES / 64];
} AttributeSet;

static inline bool has_attribute(const AttributeSet *set, const Attribute *attribute) {
    return set->bits[attribute->index / 64] >> attribute->index % 64 & 1;
}

static inline void add_attribute(AttributeSet *set, const Attribute *attribute) {
    set->bits[attribute->index / 64] |= UINT64_C(1) << attribute->index % 64;
}

/* By element id. */
const AttributeSet *live_attributes(const Net *net, const Uses *uses, Arena *arena);
/* Those of the working token as the event gets it, given what each element holds. */
AttributeSet attributes_needed_by(const Element *event, const AttributeSet *held);
