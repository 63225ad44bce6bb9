/* Attributes that do not hold what a reader of the model would think: every token that an event puts is a copy of its
 * working token, and a key is worked out once. */
#include "analyzer/effects/liveness.h"
#include "analyzer/findings/findings.h"
#include "model/inspect.h"
#include "model/walk.h"

static void note_assigned(void *context, Statement *statement) {
    if (statement->target && statement->target->op == OP_ATTRIBUTE)
        add_attribute(context, statement->target->attribute);
}

/* One that is read in the position and that the event does not set, or null. */
static const Attribute *copied_into(const Checker *checker, const AttributeSet *live, const Element *event,
                                    const Element *position) {
    AttributeSet assigned = {};
    visit_statements(event, note_assigned, &assigned);
    EACH (attribute, checker->net->attributes)
        if (has_attribute(&live[position->id], attribute) && !has_attribute(&assigned, attribute) &&
            attribute != event->match)
            return attribute;
    return nullptr;
}

static bool takes_beside(const Element *event, const Element *position) {
    EACH (arc, event->from)
        if (arc.position == position) return position != event->from.items->position;
    return false;
}

/* Whether its tokens start out different, and are only ever taken beside others, whose copies must then refill it. */
static bool is_pool_of_individuals(const Checker *checker, const Element *position) {
    EACH_USE (use, checker->uses, position, USE_TAKES)
        if (!takes_beside(use->user, position)) return false;
    return position->initial.tokens.count && use_count(checker->uses, position, USE_TAKES);
}

static bool moves_several(const Element *event, const Arc *put) {
    const Arc *taken = event->from.items;
    return event->from.count && !is_integer(taken->count, 1) && expression_equal(taken->count, put->count);
}

void find_overwritten_attributes(Checker *checker) {
    const AttributeSet *live = live_attributes(checker->net, checker->uses, checker->arena);
    bool *individual = NEW_ARRAY(checker->arena, bool, checker->net->elements.count);
    EACH (element, checker->net->elements)
        individual[element->id] = is_position(element) && is_pool_of_individuals(checker, element);

    EACH (event, checker->net->elements) {
        if (!is_event(event) || !event->from.count || checker->dead[event->id]) continue;
        EACH_AT (arc, event->to) {
            const Element *position = arc->position;
            bool refills = individual[position->id] ||
                           (use_count(checker->uses, position, USE_TAKES) && takes_beside(event, position));
            const Attribute *lost =
                refills || moves_several(event, arc) ? copied_into(checker, live, event, position) : nullptr;
            if (!lost) continue;

            report_style(
                checker, event->location,
                "`%s` puts copies of the first token from `%s` into `%s`, so the `%s` that is read there is not "
                "each token's own\n%s",
                event->name, event->from.items->position->name, position->name, lost->name,
                refills ? "`borrow` it in an activity, which gives it back as it was"
                        : "`load` them as a group, and `unload` them later");
        }
    }
}

typedef struct {
    const Uses *uses;
    const char *changing;
} KeyReads;

static void note_changing(void *context, const Expression *node) {
    KeyReads *reads = context;
    if (node->op == OP_NOW || node->op == OP_GRID_TIME) reads->changing = "now";
    if (!reads_element(node) || node->op == OP_GATE) return;

    const Element *read = node->element;
    if (read->kind != ELEMENT_REGISTER || read->flow || use_count(reads->uses, read, USE_WRITES))
        reads->changing = read->name;
}

/* `now + slack` is a deadline, which is meant to stay as it was set. Returns the rest of such a key, or null. */
static const Expression *without_stamp(const Expression *key) {
    if (key->op == OP_NOW) return nullptr;
    if (key->op == OP_NEGATE || key->op == OP_TO_REAL) return without_stamp(key->operands[0]);
    for (uint32_t i = 0; key->op == OP_ADD && i < 2; i++)
        if (!without_stamp(key->operands[i])) return key->operands[!i];
    return key;
}

void find_changing_keys(Checker *checker) {
    EACH (position, checker->net->elements) {
        if (!is_position(position) || !position->key) continue;
        KeyReads reads = {checker->uses, nullptr};
        visit_nodes_and_gates(without_stamp(position->key), note_changing, &reads);
        if (reads.changing)
            report_style(
                checker, position->location,
                "the key of `%s` reads `%s`, but is worked out only when a token is put, so waiting tokens keep "
                "their order\nput `by` on the arc that takes from it, as in `from waiting by ...`; or, if that is "
                "meant, order by an attribute",
                position->name, reads.changing);
    }
}
