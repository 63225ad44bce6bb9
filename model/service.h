/* What serves tokens: an activity, or the queue and the transitions that an activity becomes if it can be interrupted.
 * Utilisation and loads treat them alike. */
#pragma once

#include "model/net.h"

typedef struct {
    Element *holder;           /* of the tokens inside */
    Element *start, *finish;   /* both are the activity, if it is one */
    const Expression *servers; /* Null if there is no limit */
    bool servers_change;
    const Expression *pause; /* or null */
    bool can_block;
} Service;

/* By element id. The holder is null for an element that is none. Expressions are made in the arena too. */
const Service *services_of(const Net *net, Arena *arena);
/* A number of servers that changes is kept as `count(HOLDER) < SERVERS`, at the start of the condition. Null if there
 * is none. */
const Expression *changing_servers(const Element *start, const Element *holder);
