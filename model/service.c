#include "model/service.h"

const Expression *changing_servers(const Element *start, const Element *holder) {
    const Expression *test = start->condition;
    while (test && test->op == OP_AND) test = test->operands[0];
    if (!test || test->op != OP_LESS) return nullptr;

    const Expression *busy = test->operands[0], *servers = test->operands[1];
    bool is_limit =
        busy->op == OP_COUNT && busy->element == holder && servers->traits && !(servers->traits & READS_TOKEN);
    return is_limit ? servers : nullptr;
}

static Element *helper_of(GHashTable *elements, const Element *holder, const char *suffix, ElementKind kind) {
    g_autofree char *name = g_strconcat(holder->name, suffix, nullptr);
    Element *helper = g_hash_table_lookup(elements, name);
    return helper && helper->kind == kind ? helper : nullptr;
}

/* It is known by the names that the reader gives, so that it is still one once it has been written. */
static Service interruptible(Builder *builder, GHashTable *elements, Element *queue) {
    if (!g_hash_table_size(elements)) {
        EACH_PRESENT (element, builder->net) g_hash_table_insert(elements, (void *)element->name, element);
    }

    Element *start = helper_of(elements, queue, ".start", ELEMENT_TRANSITION),
            *finish = helper_of(elements, queue, ".finish", ELEMENT_TRANSITION);
    bool is_between = start && finish && start->to.count == 1 && start->to.items->position == queue &&
                      finish->from.count == 1 && finish->from.items->position == queue;
    if (!is_between) return (Service){};

    Element *flag = helper_of(elements, queue, ".is_paused", ELEMENT_REGISTER);
    bool pauses = flag && flag->type == TYPE_BOOL && !flag->length;
    return (Service){queue, start, finish, .pause = pauses ? make_read(builder, flag) : nullptr,
                     .can_block = finish->from.items->where || activity_can_block(finish)};
}

const Service *services_of(const Net *net, Arena *arena) {
    Net borrowed = *net;
    borrowed.arena = arena;
    LanError *error = nullptr;
    Builder *builder = &(Builder){&borrowed, &error, NOWHERE};

    Service *services = NEW_ARRAY(arena, Service, builder->net->elements.count);
    GHashTable *elements = arena_name_table(arena);
    EACH_PRESENT (element, builder->net) {
        Service *service = &services[element->id];
        if (element->kind == ELEMENT_ACTIVITY)
            *service =
                (Service){element, element, element, .pause = element->pause, .can_block = activity_can_block(element)};
        else if (element->kind == ELEMENT_QUEUE && element->key) *service = interruptible(builder, elements, element);
        if (!service->holder) continue;

        const Expression *changing = changing_servers(service->start, element);
        service->servers_change = changing;
        service->servers = changing ? changing : element->capacity;
        if (!changing && !element_capacity(element)) service->servers = nullptr;
    }
    return services;
}
