/* Making helper elements, and bringing them into the net. */
#include "model/formats/lan/sugar/sugar.h"

Sugar *sugar_of(Elaborator *elaborator) {
    if (elaborator->sugar) return elaborator->sugar;

    Arena *arena = elaborator->scratch;
    elaborator->sugar = NEW(arena, Sugar);
    *elaborator->sugar = (Sugar){arena_name_table(arena),    arena_name_table(arena),    arena_pointer_table(arena),
                                 arena_pointer_table(arena), arena_pointer_table(arena), arena_pointer_table(arena)};
    return elaborator->sugar;
}

static bool is_name_taken(Elaborator *elaborator, const char *name) {
    EACH (parameter, elaborator->net->parameters)
        if (!parameter->frozen && g_str_equal(parameter->name, name)) return true;
    return find_symbol_in(elaborator, nullptr, name) || g_hash_table_contains(sugar_of(elaborator)->names, name);
}

const char *helper_name(Elaborator *elaborator, const char *stem, const char *suffix) {
    const char *name = arena_join(elaborator->lasting, stem, suffix);
    for (unsigned i = 2; is_name_taken(elaborator, name); i++)
        name = arena_printf(elaborator->lasting, "%s%s_%u", stem, suffix, i);
    g_hash_table_add(sugar_of(elaborator)->names, (void *)name);
    return name;
}

void enlist_helper(Elaborator *elaborator, Element *helper, const Element *host) {
    const Symbol *symbol = host ? find_symbol_in(elaborator, nullptr, host->name) : nullptr;
    const Scope *scope = symbol ? symbol->scope : nullptr;
    PUSH(elaborator->scratch, elaborator->helpers, (Helper){helper, host, scope});
    if (scope) source_record(elaborator->lasting, helper->location.source, helper->name, scope->expansion);
    count_step(elaborator, 8, helper->location);
}

Element *add_helper(Elaborator *elaborator, ElementKind kind, const Element *host, const char *suffix) {
    Element *helper = NEW(elaborator->lasting, Element);
    *helper = (Element){.kind = kind,
                        .name = helper_name(elaborator, host->name, suffix),
                        .location = host->location,
                        .part = host->part};
    enlist_helper(elaborator, helper, host);
    return helper;
}

const Expression *zero_of(Elaborator *elaborator, Type type) {
    return make_constant(&elaborator->builder, type, (Value){});
}

const Expression *add_helper_register(Elaborator *elaborator, const Element *host, const char *suffix, Type type) {
    Element *variable = add_helper(elaborator, ELEMENT_REGISTER, host, suffix);
    variable->type = type;
    PUSH(elaborator->lasting, variable->values, zero_of(elaborator, type));
    return make_read(&elaborator->builder, variable);
}

Element *add_urgent_helper(Elaborator *elaborator, const Element *host, const char *suffix,
                           const Expression *condition) {
    Element *transition = add_helper(elaborator, ELEMENT_TRANSITION, host, suffix);
    transition->priority = make_int(&elaborator->builder, HELPER_PRIORITY);
    transition->condition = condition;
    return transition;
}

const Attribute *helper_attribute(Elaborator *elaborator, const char *owner, const char *word, Type type) {
    Net *net = elaborator->net;
    const char *key = arena_printf(elaborator->scratch, "%s\n%s", owner, word);
    Attribute *attribute = g_hash_table_lookup(sugar_of(elaborator)->attributes, key);
    if (attribute) return attribute;

    const char *stem = word_from_name(elaborator->scratch, owner);
    const char *name = arena_printf(elaborator->lasting, "%s_%s", stem, word);
    for (unsigned i = 2; net_find_attribute(net, name); i++)
        name = arena_printf(elaborator->lasting, "%s_%s_%u", stem, word, i);

    attribute = NEW(elaborator->lasting, Attribute);
    *attribute = (Attribute){name, type, net->attributes.count, elaborator->builder.at, .is_hidden = true};
    if (net->attributes.count >= MOST_ATTRIBUTES)
        fail_over_limit(elaborator->mistakes, attribute->location,
                        "with `%s`, which this needs, tokens are over the limit of %d attributes", name,
                        MOST_ATTRIBUTES);
    else PUSH(elaborator->lasting, net->attributes, attribute);
    g_hash_table_insert(sugar_of(elaborator)->attributes, (void *)key, attribute);
    return attribute;
}

void append_assignment(Elaborator *elaborator, Block *block, const Expression *target, const Expression *value) {
    Builder *builder = &elaborator->builder;
    PUSH(elaborator->lasting, *block,
         (Statement){STATEMENT_ASSIGN, builder->at, target, make_converted(builder, value, target->type)});
}

void append_arc(Elaborator *elaborator, Arcs *arcs, Element *position, const Expression *where) {
    PUSH(elaborator->lasting, *arcs, (Arc){position, make_int(&elaborator->builder, 1), where});
}

/* `followers` has the helpers of each host, the last first. */
static void place_with_helpers(Net *net, GHashTable *followers, Element *element) {
    if (element) {
        element->id = net->elements.count;
        PUSH(net->arena, net->elements, element);
    }

    g_autoptr(GSList) helpers = g_slist_reverse(g_hash_table_lookup(followers, element));
    for (const GSList *link = helpers; link; link = link->next) place_with_helpers(net, followers, link->data);
}

static void check_priorities(Elaborator *elaborator) {
    EACH (event, elaborator->net->elements)
        if (is_event(event) && event_priority(event) >= HELPER_PRIORITY)
            fail(elaborator->error, event->priority->location,
                 "a priority must be under %d in a net with schedules, `borrow`, `load` or interruptions",
                 HELPER_PRIORITY);
}

static void place_helpers(Elaborator *elaborator) {
    g_autoptr(GHashTable) followers = g_hash_table_new(nullptr, nullptr);
    EACH (helper, elaborator->helpers)
        g_hash_table_insert(followers, (void *)helper.host,
                            g_slist_prepend(g_hash_table_lookup(followers, helper.host), helper.element));

    Net *net = elaborator->net;
    Elements declared = net->elements;
    net->elements = (Elements){};
    EACH (element, declared) place_with_helpers(net, followers, element);
    place_with_helpers(net, followers, nullptr);

    if (net->elements.count > MOST_ELEMENTS)
        fail_over_limit(elaborator->mistakes, net->location, "the net is over the limit of %d elements", MOST_ELEMENTS);
}

void complete_sugar(Elaborator *elaborator) {
    if (!elaborator->sugar) return;

    check_priorities(elaborator);
    complete_loans(elaborator);
    complete_schedules(elaborator);
    complete_interruptions(elaborator);
    place_helpers(elaborator);
}
