/* The `requires` lines. Each binds only what lies outside the net in which it stands, so that is checked here, while
 * the parts are still known. The flat net keeps the requirements, for whatever is done to it next. */
#include "model/formats/lan/elaborate.h"

/* What one net requires of an element. */
typedef struct Claim {
    Requirement requirement;
    const Part *owner; /* Null for the outermost net */
    const struct Claim *next;
} Claim;

typedef struct {
    Elaborator *elaborator;
    const Scope *scope;
} User;

static void add_claim(Elaborator *elaborator, const Pending *line, Element *element) {
    Requirement requirement = (Requirement)line->node->value.integer;
    element->required[requirement] = true;
    if (!line->scope->part) return; /* nothing lies outside */

    Claim *claim = NEW(elaborator->scratch, Claim);
    *claim = (Claim){requirement, line->scope->part, g_hash_table_lookup(elaborator->claims, element)};
    g_hash_table_insert(elaborator->claims, element, claim);
}

static bool is_port_node(const Node *node) { return node->kind == NODE_INPUT || node->kind == NODE_OUTPUT; }

static void refuse_bound(Elaborator *elaborator, Symbol *binding) {
    Element stand_in = {.name = binding->name};
    check_outside_contact(REQUIRE_SEALED, (Contact){&stand_in, CONTACT_OTHER, binding->location}, elaborator->error);
}

/* A bare `requires sealed` stands for all of the net but its ports. */
static void seal_net(Elaborator *elaborator, const Pending *line) {
    count_step(elaborator, line->extent->end - line->extent->first, line->node->location);
    for (uint32_t id = line->extent->first; id < line->extent->end && !*elaborator->error; id++) {
        Element *element = elaborator->net->elements.items[id];
        const Symbol *symbol = find_symbol_in(elaborator, nullptr, element->name);
        bool own_port = is_port_node(symbol->node) && element->part == line->scope->part;
        if (!own_port) add_claim(elaborator, line, element);
    }

    EACH (binding, line->extent->bindings)
        if (binding->inner && !is_port_node(binding->inner)) refuse_bound(elaborator, binding);
}

static void claim_named(Elaborator *elaborator, const Pending *line, const Node *name) {
    Element *element = resolve_element(elaborator, line->scope, name);
    if (!element || *elaborator->error) return;

    Requirement requirement = (Requirement)line->node->value.integer;
    if (requirement != REQUIRE_SEALED && !is_position(element))
        fail(elaborator->error, name->location, "only a position can be `%s`", requirement_word(requirement));

    Symbol *symbol = find_symbol(elaborator, line->scope, spell_name(elaborator, line->scope, name));
    bool is_outer = element->id < line->extent->first || element->id >= line->extent->end;
    if (requirement == REQUIRE_SEALED && is_outer) refuse_bound(elaborator, symbol);
    add_claim(elaborator, line, element);
}

void stake_claims(Elaborator *elaborator, const Pending *line) {
    if (!line->node->child) seal_net(elaborator, line);
    EACH_CHILD (name, line->node) claim_named(elaborator, line, name);
}

static bool lies_within(const Part *part, const Part *owner) {
    while (part && part != owner) part = part->parent;
    return part;
}

void check_contact_from(Elaborator *elaborator, const Scope *scope, Contact contact) {
    for (const Claim *claim = g_hash_table_lookup(elaborator->claims, contact.target); claim; claim = claim->next)
        if (!lies_within(scope->part, claim->owner))
            check_outside_contact(claim->requirement, contact, elaborator->error);
}

static void check_contact(void *context, Contact contact) {
    const User *user = context;
    check_contact_from(user->elaborator, user->scope, contact);
}

void check_claims(Elaborator *elaborator) {
    check_required_shapes(elaborator->net, elaborator->error);
    if (!g_hash_table_size(elaborator->claims)) return;

    uint32_t stops = 0;
    EACH_AT (pending, elaborator->pending) {
        User user = {elaborator, pending->scope};
        if (pending->symbol && pending->symbol->kind == SYMBOL_ELEMENT)
            visit_contacts(pending->symbol->element, check_contact, &user);
        else if (pending->channel) visit_expression_contacts(pending->channel->watched, check_contact, &user);
        else if (pending->node->kind == NODE_STOP)
            visit_expression_contacts(elaborator->net->stops.items[stops++], check_contact, &user);
    }
    EACH (helper, elaborator->helpers)
        if (helper.scope) visit_contacts(helper.element, check_contact, &(User){elaborator, helper.scope});
}
