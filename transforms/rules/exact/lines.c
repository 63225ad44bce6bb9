/* Finding lines. The times at which their events fire follow from a recurrence, whatever the order of simultaneous
 * events, since no stage competes with another. What remains is that the code of the stages can run early, and that the
 * tail keeps its turn among simultaneous items. */
#include "transforms/rules/exact/lines.h"

#include "transforms/rules/conditions.h"
#include "transforms/rules/exact/foresight.h"

#include <assert.h>

static bool is_timely_activity(Rewrite *rewrite, const Element *stage) {
    if (stage->pause || stage->until) return decline(rewrite, "something can hold `%s` up", stage->name);
    if (!starts_empty(rewrite, stage) || !is_unread(rewrite, stage)) return false;
    if (!has_foreseeable_delay(rewrite->sharing.streams, stage, rewrite->net->resolution))
        return decline(rewrite, "the delay of `%s` cannot be worked out ahead", stage->name);
    if (!only_sets_attributes(rewrite->sharing.streams, stage->start, rewrite->net->resolution))
        return decline(rewrite, "the start of `%s` cannot run ahead", stage->name);

    return element_capacity(stage) == 1 || (!stage->capacity && is_constant(stage->delay)) ||
           decline(rewrite, "tokens can overtake in `%s`", stage->name);
}

static bool is_stage(Rewrite *rewrite, const Element *stage) {
    if (stage->condition || stage->weight || stage->match || is_timed_transition(stage))
        return decline(rewrite, "something can hold `%s` up", stage->name);
    return stage->kind == ELEMENT_TRANSITION || is_timely_activity(rewrite, stage);
}

static bool is_link(Rewrite *rewrite, const Element *stage, const Element *link) {
    const Element *next = only_user(rewrite->uses, link, USE_TAKES);
    if (!next || is_input(link) || !moves_one(next->from, link) || !moves_one(stage->to, link) ||
        !only_user(rewrite->uses, link, USE_PUTS))
        return decline(rewrite, "`%s` does not alone feed one event through `%s`", stage->name, link->name);
    if (!element_capacity(link)) return decline(rewrite, "`%s` has no room", link->name);
    return is_private_queue(rewrite, link) && starts_empty(rewrite, link);
}

static bool can_pass_on(Rewrite *rewrite, const Element *stage) {
    EACH (arc, stage->to)
        if (!is_link(rewrite, stage, arc.position)) return false;
    return only_sets_attributes(rewrite->sharing.streams, stage->finish, rewrite->net->resolution) ||
           decline(rewrite, "the finish of `%s` cannot run ahead", stage->name);
}

static bool is_private_touch(const Rewrite *rewrite, Touch touch) {
    if (touch.channel) return !g_hash_table_contains(rewrite->sharing.channels, touch.channel);
    if (touch.stream) return !g_hash_table_contains(rewrite->sharing.streams, touch.stream);
    if (touch.access != ACCESS_PUT) return touch.access == ACCESS_TAKE;
    return touch.element->port == PORT_OUTPUT && only_user(rewrite->uses, touch.element, USE_PUTS);
}

/* Whether its finish concerns nothing else in the net, so that its turn within an instant is of no account. */
static bool ends_in_private(Rewrite *rewrite, Element *tail) {
    Footprint footprint = footprint_of(rewrite->scratch, putting_phase(tail));
    EACH (touch, footprint)
        if (!is_private_touch(rewrite, touch)) return false;
    return !rewrite->net->stops.count;
}

/* A delay above zero was due before its instant began, so it keeps its turn. */
static bool can_be_the_tail(Rewrite *rewrite, Element *stage) {
    return (stage->kind == ELEMENT_ACTIVITY && is_above_zero(stage->delay) && !activity_can_block(stage)) ||
           ends_in_private(rewrite, stage);
}

/* The next stage if only the shape of the line counted; or NULL. */
static const Element *next_in_sight(const Uses *uses, const Element *stage) {
    const Element *link = stage->to.count == 1 ? stage->to.items[0].position : NULL;
    const Element *next = link && only_user(uses, link, USE_PUTS) ? only_user(uses, link, USE_TAKES) : NULL;
    if (!next || next->from.count != 1 || next->kind != ELEMENT_ACTIVITY) return NULL;

    bool can_overtake = element_capacity(next) != 1 && next->delay && !is_constant(next->delay);
    return can_overtake ? NULL : next;
}

static uint32_t elements_in_sight(const Rewrite *rewrite, const Element *head) {
    uint32_t elements = 1;
    for (const Element *stage = next_in_sight(rewrite->uses, head); stage && stage != head;
         stage = next_in_sight(rewrite->uses, stage))
        elements += 2;
    return elements;
}

typedef struct {
    Rewrite *rewrite;
    Elements ready;
    GHashTable *arrived; /* by join: how many of its links have been passed */
    uint32_t open;       /* the links that have been entered and not left */
} Walk;

static void pass_links(Walk *walk, const Element *stage) {
    EACH (arc, stage->to) {
        Element *next = only_user(walk->rewrite->uses, arc.position, USE_TAKES);
        assert(next);

        guint arrived = 1;
        if (next->from.count > 1) {
            if (!walk->arrived) walk->arrived = arena_pointer_table(walk->rewrite->scratch);
            guint *count = g_hash_table_lookup(walk->arrived, next);
            if (!count) g_hash_table_insert(walk->arrived, next, count = NEW(walk->rewrite->scratch, guint));
            arrived = ++*count;
        }

        if (arrived == next->from.count) PUSH(walk->rewrite->scratch, walk->ready, next);
        walk->open++;
    }
}

/* Only one branch of a fork gives its token to the join, so none may change it. */
static bool suits_a_branch(Rewrite *rewrite, const Element *stage) {
    return !(stage->start.count + stage->finish.count) ||
           decline(rewrite, "`%s` has statements, between a fork and a join", stage->name);
}

Line find_line(Rewrite *rewrite, Element *head) {
    Walk walk = {.rewrite = rewrite, .open = head->from.count};
    Line line = {0};
    uint32_t length = 0, in_sight = rewrite->seeks_prospects ? elements_in_sight(rewrite, head) : 0;
    sight_fold(rewrite, head, 0);
    PUSH(rewrite->scratch, walk.ready, head);

    while (walk.ready.count) {
        Element *stage = walk.ready.items[--walk.ready.count];
        walk.open -= stage->from.count;
        if ((stage == head && line.stages.count) || !is_stage(rewrite, stage) ||
            (walk.open && !suits_a_branch(rewrite, stage)))
            break;

        PUSH(rewrite->scratch, line.stages, stage);
        sight_fold(rewrite, head, 2 * line.stages.count < in_sight ? in_sight : 0);
        if (!walk.open) PUSH(rewrite->scratch, line.passed, stage);
        if (!walk.open && can_be_the_tail(rewrite, stage)) length = line.stages.count;

        if (!can_pass_on(rewrite, stage)) break;
        pass_links(&walk, stage);
    }

    sight_fold(rewrite, head, in_sight);
    if (line.passed.count > 1 && !can_be_the_tail(rewrite, LAST(line.passed)))
        decline(rewrite, "`%s` would lose its turn among simultaneous events", LAST(line.passed)->name);
    line.stages.count = length;
    return line;
}

Element *stage_before(Rewrite *rewrite, const Element *stage) {
    Element *before = only_user(rewrite->uses, stage->from.items[0].position, USE_PUTS);
    return before && before->to.count == 1 && is_stage(rewrite, before) && can_pass_on(rewrite, before) ? before : NULL;
}
