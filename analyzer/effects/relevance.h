/* What the kept channels and the `stop` conditions depend on. Whatever else the net does cannot change their entries:
 * it changes no state that they depend on, draws from none of their streams, and so leaves the order of the events that
 * matter as it is. */
#pragma once

#include "analyzer/effects/uses.h"

typedef struct Relevance Relevance;

/* Linear in the net. */
const Relevance *relevance_new(const Net *net, const Uses *uses, Arena *arena);
bool element_matters(const Relevance *relevance, const Element *element);
/* The statement's effect matters; or, failing that, at least the draws in it. */
bool statement_matters(const Relevance *relevance, const Statement *statement);
bool draws_matter(const Relevance *relevance, const Statement *statement);
