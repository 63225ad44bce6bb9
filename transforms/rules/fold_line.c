/* Folds a source and the line of single servers and constant delays behind it into the line's last activity.
 *
 * No token overtakes another, so each leaves a server at max(its arrival, the departure before it) + its service. The
 * last activity works that out for the next token whenever one leaves. Nothing else sees the line: its queues and
 * counts are not read, its statements touch only the token, and each of its streams has one draw, which still serves
 * the tokens in order. That code now runs early, so it must not be able to fail. The last delay is above zero, so its
 * tokens were due before their instant began, and keep their turn among simultaneous items. */
#include "engine/runtime/machine.h"
#include "model/walk.h"
#include "transforms/conditions.h"
#include "transforms/foresight.h"
#include "transforms/rules.h"

typedef struct {
    Rewrite *rewrite;
    GHashTable *streams, *shared_streams, *names;
    Block start;
    const Expression *base; /* the token has come to this time, plus `offset` */
    int64_t offset;
} Folder;

static void note_stream(Folder *folder, const char *stream) {
    if (!g_hash_table_add(folder->streams, (void *)stream)) g_hash_table_add(folder->shared_streams, (void *)stream);
}

static void note_draw(void *context, const Expression *node) {
    if (is_draw(node->op)) note_stream(context, node->stream);
}

static void survey(Folder *folder) {
    EACH (element, folder->rewrite->net->elements) {
        if (element->removed) continue;
        g_hash_table_add(folder->names, (void *)element->name);
        visit_element_nodes(element, note_draw, folder);
        if (is_event(element) && element->weight) note_stream(folder, element->group);
        if (is_event(element) && element->rate) note_stream(folder, element->rate_stream);
    }
}

static bool is_stage(Folder *folder, const Element *stage) {
    Rewrite *rewrite = folder->rewrite;
    if (stage->condition) return decline(rewrite, "something can hold `%s` up", stage->name);
    if (!is_plain_stay(rewrite, stage)) return false;
    if (!has_foreseeable_delay(folder->shared_streams, stage, rewrite->net->resolution))
        return decline(rewrite, "the delay of `%s` cannot be worked out ahead", stage->name);
    if (!only_sets_attributes(folder->shared_streams, stage->start))
        return decline(rewrite, "the start of `%s` cannot run ahead", stage->name);
    return element_capacity(stage) == 1 || (element_capacity(stage) == UNLIMITED && is_constant(stage->delay)) ||
           decline(rewrite, "tokens can overtake in `%s`", stage->name);
}

/* NULL if the line cannot go on. */
static Element *next_stage(Folder *folder, const Element *stage) {
    Element *next = sole_successor(folder->rewrite, stage);
    if (!next) return NULL;
    bool goes_on = only_sets_attributes(folder->shared_streams, stage->finish) ||
                   decline(folder->rewrite, "the finish of `%s` cannot run ahead", stage->name);
    return goes_on && is_stage(folder, next) ? next : NULL;
}

static Elements find_line(Folder *folder, Element *source) {
    Elements line = {0};
    for (Element *stage = is_stage(folder, source) ? source : NULL; stage; stage = next_stage(folder, stage))
        PUSH(folder->rewrite->scratch, line, stage);
    for (; line.count > 1 && !is_above_zero(LAST(line)->delay); line.count--)
        decline(folder->rewrite, "the delay of `%s` can be zero", LAST(line)->name);
    return line;
}

static const Expression *token_time(Folder *folder) {
    Builder *builder = &folder->rewrite->builder;
    return folder->offset
               ? make_binary(builder, OP_ADD, folder->base, make_constant(builder, TYPE_TIME, (Value){folder->offset}))
               : folder->base;
}

static const Expression *at_token_time(void *context, const Expression *node) {
    return node->op == OP_NOW ? token_time(context) : node;
}

static void run_ahead(Folder *folder, Block block) {
    EACH (statement, block) {
        statement.value = map_expression(&folder->rewrite->builder, statement.value, at_token_time, folder);
        PUSH(folder->rewrite->net->arena, folder->start, statement);
    }
}

/* A register for the time at which the server's latest token leaves. */
static const Expression *new_departure(Folder *folder, const Element *server) {
    Rewrite *rewrite = folder->rewrite;
    Arena *arena = rewrite->net->arena;
    const char *name = arena_join(arena, server->name, ".done");
    while (!g_hash_table_add(folder->names, (void *)name)) name = arena_join(arena, name, "_");
    Element *departure = net_add_element(rewrite->net, ELEMENT_REGISTER, name, server->location);
    departure->type = TYPE_TIME;
    PUSH(arena, departure->values, make_constant(&rewrite->builder, TYPE_TIME, (Value){0}));
    rewrite_changed(rewrite, departure);
    return make_read(&rewrite->builder, departure);
}

/* The last server needs no register: its latest token has left just now. */
static void pass_stage(Folder *folder, const Element *stage, bool is_last) {
    Builder *builder = &folder->rewrite->builder;
    const Expression *delay = make_converted(builder, stage->delay, TYPE_TIME);
    if (element_capacity(stage) == UNLIMITED) {
        run_ahead(folder, stage->start);
        folder->offset = clamped_sum(folder->offset, delay->value.integer);
        return;
    }
    const Expression *departure = is_last ? make_clock(builder, OP_NOW) : new_departure(folder, stage);
    folder->base = stage->from.count ? make_binary(builder, OP_MAX, token_time(folder), departure) : departure;
    folder->offset = 0;
    run_ahead(folder, stage->start);
    folder->base = make_binary(builder, OP_ADD, folder->base, delay);
    if (is_last) return;
    PUSH(
        builder->net->arena, folder->start,
        (Statement){.kind = STATEMENT_ASSIGN, .location = stage->location, .target = departure, .value = folder->base});
    folder->base = departure;
}

static void fold(Folder *folder, Elements line) {
    Rewrite *rewrite = folder->rewrite;
    Element *last = LAST(line);
    folder->start = (Block){0};
    EACH (stage, line) {
        rewrite->builder.at = stage->location;
        pass_stage(folder, stage, stage == last);
        if (stage == last) break;
        run_ahead(folder, stage->finish);
        rewrite_remove(rewrite, stage);
        rewrite_remove(rewrite, stage->to.items[0].position);
    }
    last->from = (Arcs){0};
    last->match = NULL;
    last->capacity = make_int(&rewrite->builder, 1);
    last->start = folder->start;
    last->delay =
        make_binary(&rewrite->builder, OP_SUBTRACT, token_time(folder), make_clock(&rewrite->builder, OP_NOW));
    rewrite_changed(rewrite, last);
}

bool fold_line(Rewrite *rewrite, Element *subject G_GNUC_UNUSED) {
    if (rewrite->fixed_step) return decline(rewrite, "the fixed-step clock rounds each stay on its own");
    Folder folder = {rewrite, arena_name_table(rewrite->scratch), arena_name_table(rewrite->scratch),
                     arena_name_table(rewrite->scratch)};
    survey(&folder);
    decline(rewrite, "the net has no source with one server");
    for (uint32_t id = 0; id < rewrite->net->elements.count; id++) {
        Element *source = rewrite->net->elements.items[id];
        if (source->removed || source->kind != ELEMENT_ACTIVITY || source->from.count || element_capacity(source) != 1)
            continue;
        Elements line = find_line(&folder, source);
        if (line.count > 1) fold(&folder, line);
    }
    if (rewrite->touched.count) rewrite_refresh(rewrite);
    return rewrite->touched.count;
}
