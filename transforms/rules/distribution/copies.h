/* Finding the parts of a net that are copies of each other, by their structure and not by their names. */
#pragma once

#include "transforms/optimizer/rewrite.h"

typedef struct Family Family;

/* Each copy lists its positions and events in the order of declaration. Those at one index have the same *role*: they
 * do the same with the positions of their own copy, and with the very same other elements. Initial tokens may differ.
 */
struct Family {
    VECTOR(Elements) copies;
    /* By element id, for all families of one search. A role counts from 1 here. */
    const Family *const *family_of;
    const uint32_t *roles, *copy_numbers;
};

typedef VECTOR(const Family *) Families;

/* Those with several copies. A position is outside all copies if it is a port, or has `crowd` takers or feeders. */
Families find_families(Rewrite *rewrite, uint32_t crowd);

static inline bool is_in_family(const Family *family, const Element *element) {
    return family->family_of[element->id] == family;
}

static inline uint32_t role_in_family(const Family *family, const Element *element) {
    return family->roles[element->id] - 1;
}

/* The rest is for families whose copies each have one token. */

/* An int that depends only on where the token of one copy is, as a sum of multiples of that copy's counts. Any other
 * node as it is. */
const Expression *as_sum_of_counts(Builder *builder, const Family *family, const Expression *node);
/* Whether the element, or if it is null each watch and `stop`, then reads the family only in sums in which all copies
 * weigh the same. */
bool reads_only_sums(Builder *builder, const Family *family, const Element *reader);
