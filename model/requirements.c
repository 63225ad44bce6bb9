#include "model/requirements.h"

#include "model/walk.h"

#define WAY_OUT "build the whole model from the original nets, and optimize that"

typedef struct {
    ContactVisitor *visit;
    void *context;
} ContactWalk;

static void visit_node(void *context, const Expression *node) {
    const ContactWalk *walk = context;
    if (reads_element(node)) walk->visit(walk->context, (Contact){node->element, CONTACT_OTHER, node->location});
}

void visit_contacts(const Element *user, ContactVisitor *visit, void *context) {
    if (is_event(user)) {
        EACH (arc, user->from) visit(context, (Contact){arc.position, CONTACT_TAKE, user->location});
        EACH (arc, user->to) visit(context, (Contact){arc.position, CONTACT_PUT, user->location});
    }
    visit_element_nodes(user, visit_node, &(ContactWalk){visit, context});
}

void visit_expression_contacts(const Expression *expression, ContactVisitor *visit, void *context) {
    visit_nodes(expression, visit_node, &(ContactWalk){visit, context});
}

const char *requirement_word(Requirement requirement) {
    static const char *const words[REQUIREMENTS] = {"unblocked", "private", "sealed"};
    return words[requirement];
}

void check_outside_contact(Requirement requirement, Contact contact, LanError **error) {
    const char *name = contact.target->name;
    if (requirement == REQUIRE_SEALED)
        fail(error, contact.location,
             "`%s` is `sealed`: its net was transformed on the assumption that nothing else uses or changes "
             "it\n" WAY_OUT,
             name);
    if (requirement == REQUIRE_PRIVATE && contact.kind != CONTACT_PUT)
        fail(error, contact.location,
             "`%s` is `private`: a net was transformed on the assumption that nothing else %s it\n" WAY_OUT, name,
             contact.kind == CONTACT_TAKE ? "takes from" : "reads");
}

static bool can_block_against_requirement(const Element *position) {
    return position->required[REQUIRE_UNBLOCKED] && element_capacity(position) != UNLIMITED;
}

bool has_required_shape(const Element *element) {
    if (!is_position(element)) return true;

    bool is_plain = element_capacity(element) == UNLIMITED && !element->lifo && !element->key;
    return !can_block_against_requirement(element) && (is_plain || !element->required[REQUIRE_PRIVATE]);
}

static void check_arcs(const Element *event, LanError **error) {
    check_changing_keys(event, error);
    EACH (arc, event->to)
        if (is_late(&arc) && element_capacity(arc.position) != UNLIMITED)
            fail(error, arc.count->location,
                 "`%s` can be full, but whether `%s` puts into it is known only after the statements\ndecide that "
                 "earlier, in `start` or in the event before, and keep it in an attribute",
                 arc.position->name, event->name);
}

void check_required_shapes(const Net *net, LanError **error) {
    EACH_PRESENT (event, net)
        if (is_event(event)) check_arcs(event, error);

    EACH_PRESENT (position, net) {
        if (has_required_shape(position)) continue;

        if (can_block_against_requirement(position))
            fail(error, position->location,
                 "`%s` can be full, but a net was transformed on the assumption that it is `unblocked`\n" WAY_OUT,
                 position->name);
        else
            fail(error, position->location,
                 "`%s` has a capacity or an order, but a net was transformed on the assumption that it is a plain, "
                 "`private` queue\n" WAY_OUT,
                 position->name);
    }
}

bool allows_fixed_step(const Net *net, LanError **error) {
    return !net->requires_next_event_clock ||
           fail(error, net->clock_required_at, "this net requires the next-event clock: %s",
                net->resamplings
                    ? "it was optimized at the level `distribution`, which takes time as continuous\nrun the original"
                    : "its delays were joined, and the option `step` rounds each on its own\n"
                      "run the original, or optimize it with the option `fixed_step`");
}
