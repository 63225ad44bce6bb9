/* The arcs of an event, as routes. A computed arc comes as a run of arcs, its cases, of which an index picks one.
 */
#pragma once

#include "engine/lower/emit.h"

typedef struct Lowering Lowering;

/* Arcs whose counts are `if [condition and] subject == value then copies else 0`, with values that rise by one; or one
 * arc of any kind. */
typedef struct {
    const Arc *arcs;
    uint32_t count;
    const Expression *condition, *subject, *first_value, *copies;
    bool is_delivered; /* only in `to` */
} Route;

typedef VECTOR(Route) Routes;

/* What a route carries in one firing. */
typedef struct {
    Word copies;
    Word index; /* of the case, or negative for none; 0 for a route of one arc */
} Load;

static inline bool has_many(Routes routes) { return routes.count > 64; }

/* An arc is a case only if no test has to add its tokens to those of another. */
Routes routes_from(const Lowering *lowering, Arcs from, Arcs to);
Routes routes_to(const Lowering *lowering, Arcs to);
/* Whether compiling them would not pay. */
bool is_wide(Routes from, Routes to);
Load lower_load(Lowering *lowering, const Route *route);
/* Jumps to a new label for each case, and to `none` if none is picked. Returns the labels. */
Label *branch_by_case(Emitter *emitter, const Route *route, Load load, Label none);

/* Before any firing, and once the selectors are planned. */
void lower_deliveries(Lowering *lowering, Elements events);
/* These put the working token. `loads` has those of the routes that are not late. */
void put_token(Lowering *lowering, const Element *position, Word copies);
void put_tokens(Lowering *lowering, Routes routes, const Load *loads);
