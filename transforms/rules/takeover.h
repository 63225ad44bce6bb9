/* A feeder takes over what a transition did with its token: it runs those statements and puts the token where that
 * would, perhaps only under a condition. The rules that use this show that nothing can tell. */
#pragma once

#include "transforms/rules/conditions.h"

/* Those that take from the position, or put into it, in the order of the net. */
Elements users_in_order(Rewrite *rewrite, const Element *position, UseKind kind);
/* Whether the feeder puts one token, or one if a condition on its variables holds. That is null in the first case. */
bool puts_one_if(const Element *feeder, const Element *position, const Expression **condition);
/* What S gives a position, as it will be in the result. */
double position_weight(const Rewrite *rewrite, const Element *position);
bool writes_attributes(const Element *event);
/* In its clauses or statements. */
bool names_elements(const Element *event);
/* These three decline. Whether the transition's arcs can be those of its feeder: none can block it. */
bool puts_freely(Rewrite *rewrite, const Element *transition, const Element *link);
/* The statements will run before the feeder has moved its tokens, and on the token that all its arcs copy. */
bool can_run_statements_of(Rewrite *rewrite, Element *feeder, Element *transition);
/* Whether S does not rise if each feeder gets an arc to each target, which must then be a queue. */
bool saves_by_arcs(Rewrite *rewrite, const Element *position, Elements takers);

/* With arcs, statements and variables of its own. It is not in the net. */
Element copy_of_transition(Rewrite *rewrite, const Element *transition);

/* From here on, a condition that is null stands for true. */
const Expression *both_of(Builder *builder, const Expression *first, const Expression *second);
const Expression *add_let(Builder *builder, Block *block, const char *name, const Expression *value);
/* Appends the statements, to be run only if the condition holds. Where `arcs` read their variables, those are declared
 * outside. */
void append_if(Builder *builder, Block *block, const Expression *condition, Block statements, Arcs arcs);
/* The condition reads only variables. */
void append_arcs_if(Rewrite *rewrite, Element *feeder, const Expression *condition, Arcs arcs);
