/* Holding an operation to what its operands require. Elements that become one bring their requirements along, and
 * these bind the users of the others. */
#include "model/requirements.h"
#include "transforms/operations/editing.h"

typedef struct {
    uint32_t members[REQUIREMENTS]; /* how many of the elements that became this one have the requirement */
} Demand;

typedef struct {
    Editing *editing;
    Demand *demands; /* by element id */
} Guard;

static void check_as_outsider(void *context, Contact contact) {
    const Editing *editing = context;
    for (Requirement requirement = 0; requirement < REQUIREMENTS; requirement++)
        if (contact.target->required[requirement]) check_outside_contact(requirement, contact, editing->error);
}

void check_new_expression(Editing *editing, const Expression *expression) {
    visit_expression_contacts(expression, check_as_outsider, editing);
}

void check_unsealed(Editing *editing, Element *element) {
    if (element->required[REQUIRE_SEALED])
        check_outside_contact(REQUIRE_SEALED, (Contact){element, CONTACT_OTHER, element->location}, editing->error);
}

static void check_against_others(void *context, Contact contact) {
    const Guard *guard = context;
    const Element *own = contact.target;
    contact.target = replacement_of(guard->editing, contact.target);

    for (Requirement requirement = 0; requirement < REQUIREMENTS; requirement++)
        if (guard->demands[contact.target->id].members[requirement] > own->required[requirement])
            check_outside_contact(requirement, contact, guard->editing->error);
}

static void check_users(Guard *guard) {
    const Net *net = guard->editing->net;
    GHashTable *common = guard->editing->common;
    EACH_PRESENT (user, net)
        if (!g_hash_table_contains(common, user)) visit_contacts(user, check_against_others, guard);
    EACH (channel, net->channels)
        if (!channel->dropped && !g_hash_table_contains(common, channel))
            visit_expression_contacts(channel->watched, check_against_others, guard);
    EACH (stop, net->stops)
        if (!g_hash_table_contains(common, stop)) visit_expression_contacts(stop, check_against_others, guard);
}

void unite_requirements(Editing *editing) {
    Net *net = editing->net;
    Guard guard = {editing, NEW_ARRAY(editing->arena, Demand, net->elements.count)};
    EACH (element, net->elements)
        for (Requirement requirement = 0; requirement < REQUIREMENTS; requirement++)
            guard.demands[replacement_of(editing, element)->id].members[requirement] += element->required[requirement];

    check_users(&guard);

    EACH_PRESENT (element, net)
        for (Requirement requirement = 0; requirement < REQUIREMENTS; requirement++)
            element->required[requirement] = guard.demands[element->id].members[requirement] > 0;
}
