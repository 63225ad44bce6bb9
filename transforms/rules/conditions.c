#include "transforms/rules/conditions.h"
#include "model/inspect.h"
#include "transforms/rules/exact/foresight.h"

#include <assert.h>

/* Well under the limits of the reader, whose levels are not quite those of an expression. */
enum { DEEPEST_RESULT = 500 };

bool moves_one(Arcs arcs, const Element *position) {
    unsigned count = 0;
    EACH (arc, arcs)
        if (arc.position == position) count += is_integer(arc.count, 1) && !arc.where ? 1 : 2;
    return count == 1;
}

Element *only_user(const Uses *uses, const Element *position, UseKind kind) {
    return use_count(uses, position, kind) == 1 ? uses_of(uses, position)->first[kind]->user : nullptr;
}

bool may_give_working_token(const Rewrite *rewrite, const Element *event, const Element *position) {
    assert(event->from.count);

    const Arc *first = event->from.items;
    return (rewrite->net->attributes.count || rewrite->open) &&
           (first->position == position || !is_constant(first->count) || is_integer(first->count, 0));
}

static bool is_known_to_be_too_fine(const Expression *delay, Resolution resolution) {
    if (is_in_whole_ticks(delay, resolution)) return false;

    double mean = expression_mean(delay, resolution);
    return is_constant(delay) ? is_too_fine(mean, resolution) : exact_ticks(mean, resolution) < FINEST_DELAY;
}

bool can_stand_as(const Rewrite *rewrite, Role role, const Expression *expression) {
    if (role == ROLE_DELAY) return !is_known_to_be_too_fine(expression, rewrite->net->resolution);
    if (role != ROLE_TAKE_COUNT && role != ROLE_PUT_COUNT) return true;
    return expression->traits || (is_constant(expression) && expression->value.integer >= 0);
}

const Expression *without_conjunct(Rewrite *rewrite, const Expression *condition, const Expression *conjunct) {
    Expressions tests = {};
    collect_conjuncts(rewrite->scratch, condition, &tests);

    const Expression *rest = nullptr;
    EACH (test, tests)
        if (test != conjunct) rest = rest ? make_binary(&rewrite->builder, OP_AND, rest, test) : test;
    return rest;
}

bool may_drop_reads(const Rewrite *rewrite, const Element *reader) {
    return !rewrite->has_continuous_registers || is_event(reader) || is_position(reader);
}

bool is_within_limits(Rewrite *rewrite, Block statements, const Expression *delay) {
    bool fits = !rewrite->error && delay->depth <= DEEPEST_RESULT;
    EACH (statement, statements) fits &= statement.value->depth <= DEEPEST_RESULT;

    g_clear_pointer(&rewrite->error, lan_error_free);
    return fits || decline(rewrite, "an expression would be nested over %d levels deep", DEEPEST_RESULT);
}

bool is_in_subnet(Rewrite *rewrite, const Element *element) {
    return may_change(rewrite, element) || decline(rewrite, "`%s` is outside the subnet", element->name);
}

typedef struct {
    const Element *element;
    bool found;
} Lookout;

static void look_out(void *context, const Expression *node) {
    Lookout *lookout = context;
    if (reads_element(node)) lookout->found |= node->element == lookout->element;
}

static void name_reader(Rewrite *rewrite, const Element *element) {
    const ElementUses *uses = uses_of(rewrite->uses, element);
    const Element *reader = (uses->first[USE_TESTS] ? uses->first[USE_TESTS] : uses->first[USE_READS])->user;

    Lookout lookout = {element, false};
    EACH (channel, rewrite->net->channels) {
        visit_nodes_and_gates(channel->watched, look_out, &lookout);
        if (!lookout.found) continue;
        decline(rewrite, "`%s` watches `%s`; leave it out with the option `keep`", channel->name, element->name);
        return;
    }

    decline(rewrite, "`%s` reads `%s`", reader ? reader->name : "stop", element->name);
}

bool is_unread(Rewrite *rewrite, const Element *element) {
    if (!is_read(rewrite->uses, element)) return true;
    if (wants_reason(rewrite)) name_reader(rewrite, element);
    return false;
}

bool is_private_queue(Rewrite *rewrite, const Element *position) {
    if (position->lifo || position->key) return decline(rewrite, "`%s` reorders its tokens", position->name);
    if (use_count(rewrite->uses, position, USE_TAKES) > 1)
        return decline(rewrite, "others take from `%s` too", position->name);
    return is_unread(rewrite, position) && is_in_subnet(rewrite, position);
}

bool is_plain_queue(Rewrite *rewrite, const Element *position) {
    if (position->port) return decline(rewrite, "`%s` is an %s", position->name, element_keyword(position));
    if (element_capacity(position) != UNLIMITED) return decline(rewrite, "`%s` has a capacity", position->name);
    return is_private_queue(rewrite, position);
}

bool starts_empty(Rewrite *rewrite, const Element *holder) {
    return !marking_size(&holder->initial) || decline(rewrite, "`%s` starts with tokens", holder->name);
}

bool is_plain_link(Rewrite *rewrite, const Element *position) {
    return is_plain_queue(rewrite, position) && starts_empty(rewrite, position);
}

Element *sole_successor(Rewrite *rewrite, const Element *event) {
    const Element *link = event->to.count == 1 ? event->to.items[0].position : nullptr;
    Element *next = link ? only_user(rewrite->uses, link, USE_TAKES) : nullptr;
    if (next && next->kind == ELEMENT_ACTIVITY && next->from.count == 1 && moves_one(next->from, link) &&
        moves_one(event->to, link) && only_user(rewrite->uses, link, USE_PUTS))
        return next;

    decline(rewrite, "`%s` does not alone feed one activity", event->name);
    return nullptr;
}
