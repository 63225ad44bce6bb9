/* Choosing the channels that make up the reaction. */
#include "model/service.h"
#include "model/walk.h"

#include <assert.h>
#include <string.h>

const char *lan_channel_kind_name(LanChannelKind kind) {
    static const char *const names[] = {"output", "observe", "watch"};
    return (size_t)kind < G_N_ELEMENTS(names) ? names[kind] : nullptr;
}

/* `wait` and `wait[*]` stand for `wait[1]`, `wait[2]` and so on, and `desk[*].busy` for `desk[1].busy`. */
static bool is_in_family(const char *name, const char *family) {
    while (*family) {
        bool is_wild = g_str_has_prefix(family, "[*]") && *name == '[' && strchr(name, ']');
        if (!is_wild && *name != *family) return false;
        name = is_wild ? strchr(name, ']') + 1 : name + 1;
        family += is_wild ? strlen("[*]") : 1;
    }
    return !*name || *name == '[';
}

bool lan_net_has_channel(const LanNet *net, const char *name) {
    if (!net || !name || !*name) return false;

    EACH (channel, net->channels)
        if (!channel->dropped && is_in_family(channel->name, name)) return true;
    return false;
}

static bool refuse_channel(const Net *net, const char *name, LanError **error) {
    enum { LISTED = 12 };
    Suggestion suggestion = {.wanted = name};
    g_autoptr(GString) advice = g_string_new(net->channels.count ? "its channels are" : "the net has no channels");
    EACH (channel, net->channels) {
        suggestion_offer(&suggestion, channel->name);
        if (channel->id <= LISTED)
            g_string_append_printf(advice, "%s %s", channel->id ? "," : "",
                                   channel->id < LISTED ? channel->name : "...");
    }
    return fail_unknown(error, (Location){.source = net->location.source}, "channel", &suggestion, advice->str);
}

static GHashTable *kept_channels(const Net *net) {
    GHashTable *kept = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (channel, net->channels)
        if (!channel->dropped) g_hash_table_insert(kept, (void *)channel->name, channel);
    return kept;
}

bool lan_net_keep(LanNet *net, const char *const *names, size_t count, LanError **error) {
    if (!is_given(net, "net", error) || (count && !is_given(names, "list of names", error))) return false;
    for (size_t i = 0; i < count; i++)
        if (!is_given(names[i], "name of a channel", error)) return false;

    g_autoptr(GHashTable) known = kept_channels(net);
    g_autofree bool *stays = g_new0(bool, net->channels.count);
    for (size_t i = 0; i < count; i++) {
        const Channel *named = g_hash_table_lookup(known, names[i]);
        if (!named && !lan_net_has_channel(net, names[i])) return refuse_channel(net, names[i], error);

        if (named) stays[named->id] = true;
        else
            EACH (channel, net->channels) stays[channel->id] |= is_in_family(channel->name, names[i]);
    }

    EACH (channel, net->channels) channel->dropped |= !stays[channel->id];
    return true;
}

/* A dropped observation still draws, because its stream may be shared. */
static bool feeds_kept_channel(void *context, Statement *statement) {
    if (statement->kind != STATEMENT_OBSERVE || !statement->channel->dropped) return true;
    if (!(statement->value->traits & DRAWS)) return false;
    keep_only_draws(context, statement);
    return true;
}

static const Expression *read_nothing(void *context, const Expression *node) {
    Builder *builder = context;
    bool gone = node->op >= OP_COUNT && node->op <= OP_HEAD && !is_present(builder->net, node->element);
    return gone ? make_constant(builder, node->type, (Value){}) : node;
}

static void strip_event(Builder *builder, Element *event) {
    uint32_t kept = 0;
    EACH (arc, event->to)
        if (is_present(builder->net, arc.position)) event->to.items[kept++] = arc;
    event->to.count = kept;
    filter_block(&event->start, feeds_kept_channel, builder);
    filter_block(&event->finish, feeds_kept_channel, builder);
}

void net_strip_dropped_channels(Net *net) {
    LanError *error = nullptr;
    Builder builder = {net, &error, NOWHERE};
    EACH (element, net->elements)
        if (is_position(element) && element->channel && element->channel->dropped) net_remove_element(net, element);
    EACH (element, net->elements)
        if (is_event(element)) strip_event(&builder, element);
    uint32_t kept = 0;
    EACH (channel, net->channels) {
        if (channel->dropped) continue;
        channel->id = kept;
        net->channels.items[kept++] = channel;
    }
    net->channels.count = kept;

    map_net(&builder, read_nothing, &builder);
    g_assert(!error);
}

/* Null if a kept channel has that name already. */
static Channel *add_gauge(Net *net, GHashTable *taken, LanChannelKind kind, const Element *element,
                          const char *suffix) {
    const char *name = arena_join(net->arena, element->name, suffix);
    return g_hash_table_contains(taken, name) ? nullptr : net_add_channel(net, kind, name, element->location);
}

static void add_level(Net *net, GHashTable *taken, const Element *element, const char *suffix,
                      const Expression *level) {
    Channel *channel = add_gauge(net, taken, LAN_CHANNEL_WATCH, element, suffix);
    if (!channel) return;

    assert(level);
    channel->watched = level;
    channel->type = level->type;
}

/* Those who finish their work after the servers have fallen count as servers too. */
static void add_share(Builder *builder, GHashTable *taken, const Service *service, const char *suffix,
                      const Expression *tokens) {
    const Expression *servers = service->servers;
    if (service->servers_change)
        servers = make_operation(
            builder, OP_MAX, OPERANDS(servers, make_count(builder, service->holder), make_int(builder, 1)), nullptr);
    add_level(builder->net, taken, service->holder, suffix,
              servers ? make_binary(builder, OP_DIVIDE, tokens, servers) : tokens);
}

/* Each token inside is being worked on, paused or blocked. */
static void watch_states(Builder *builder, GHashTable *taken, const Service *service) {
    const Expression *none = make_int(builder, 0), *unripe = make_count(builder, service->holder);
    const Expression *blocked = service->can_block ? make_blocked(builder, service->holder) : nullptr;
    if (blocked) unripe = make_binary(builder, OP_SUBTRACT, unripe, blocked);

    if (service->servers)
        add_share(builder, taken, service, ".utilisation",
                  service->pause ? make_if(builder, service->pause, none, unripe) : unripe);
    if (service->pause) add_share(builder, taken, service, ".paused", make_if(builder, service->pause, unripe, none));
    if (blocked) add_share(builder, taken, service, ".blocked", blocked);
}

static void watch_service(Builder *builder, GHashTable *taken, const Service *service) {
    Net *net = builder->net;
    Element *holder = service->holder;
    bool hides_blocked = service->can_block && holder->kind != ELEMENT_ACTIVITY;
    if (!service->servers || service->servers_change || hides_blocked)
        add_level(net, taken, holder, ".busy", make_count(builder, holder));
    if (service->servers_change) add_level(net, taken, holder, ".servers", service->servers);
    if (!hides_blocked) watch_states(builder, taken, service);

    Channel *flow = add_gauge(net, taken, LAN_CHANNEL_OBSERVE, holder, ".throughput");
    if (flow)
        PUSH(net->arena, service->finish->finish,
             (Statement){STATEMENT_OBSERVE, holder->location, .value = make_int(builder, 1), .channel = flow});
}

void lan_net_watch_all(LanNet *net) {
    if (!net) return;

    LanError *error = nullptr;
    Builder builder = {net, &error, NOWHERE};
    const Service *services = services_of(net, net->arena);
    g_autoptr(GHashTable) taken = kept_channels(net);
    EACH (element, net->elements) {
        builder.at = element->location;
        if (services[element->id].holder) watch_service(&builder, taken, &services[element->id]);
        else if (is_position(element) && element->port != PORT_OUTPUT)
            add_level(net, taken, element, ".length", make_count(&builder, element));
    }
}
