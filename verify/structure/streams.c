/* Streams are named after their elements and numbered by their draws, so renaming an element or moving a statement
 * renames them. Draws of paired events are paired in turn, the surest first. */
#include "analyzer/effects/effects.h"
#include "support/cleanup.h"
#include "verify/structure/counterparts.h"

typedef struct {
    const char *stream; /* the original, if it is a copy */
    uint64_t kind, formula, target;
} Draw;

typedef VECTOR(Draw) Draws;

typedef enum { SAME_IN_ALL, SAME_FORMULA_AND_TARGET, SAME_NAME, SAME_FORMULA, SAME_KIND, TIERS } Tier;

typedef struct {
    const Counterparts *counterparts;
    Arena *arena;
    GHashTable *known[2];    /* the streams of each net */
    GHashTable *partners[2]; /* by stream */
    Renamings renamings;
    bool may_swap; /* a name that both nets have may stand for another stream in each */
    int side;
    Draws *draws;
} Pairer;

static uint64_t hash_of(const Pairer *pairer, const Expression *expression) {
    Legend legend = pairer->counterparts->legends[pairer->side];
    legend.has_streams = false;
    g_autoptr(GString) text = g_string_new(nullptr);
    outline_expression(text, &legend, expression);
    return g_string_hash(text);
}

static void note_draw(void *context, const Effect *effect) {
    Pairer *pairer = context;
    if (effect->subject != OF_STREAM) return;

    const Statement *statement = effect->origin.statement;
    Draw draw = {stream_original(pairer->arena, effect->stream), effect->node ? effect->node->op : 0,
                 hash_of(pairer, effect->node), statement ? hash_of(pairer, statement->target) : effect->origin.role};
    if (statement && statement->channel)
        draw.target = pairer->counterparts->legends[pairer->side].channels[statement->channel->id];

    g_hash_table_add(pairer->known[pairer->side], (void *)draw.stream);
    PUSH(pairer->arena, *pairer->draws, draw);
}

static void join(Pairer *pairer, const char *first, const char *second) {
    if (g_hash_table_contains(pairer->partners[0], first) || g_hash_table_contains(pairer->partners[1], second)) return;

    g_hash_table_insert(pairer->partners[0], (void *)first, (void *)second);
    g_hash_table_insert(pairer->partners[1], (void *)second, (void *)first);
    if (!g_str_equal(first, second)) PUSH(pairer->arena, pairer->renamings, (LanSetting){first, second});
}

static bool are_alike(const Pairer *pairer, const Draw *first, const Draw *second, Tier tier) {
    bool same_name = g_str_equal(first->stream, second->stream), same_formula = first->formula == second->formula;
    bool are_strangers = !g_hash_table_contains(pairer->known[1], first->stream) &&
                         !g_hash_table_contains(pairer->known[0], second->stream);
    if (!same_name && !are_strangers && !pairer->may_swap) return false;

    switch (tier) {
    case SAME_IN_ALL: return same_name && same_formula && first->target == second->target;
    case SAME_FORMULA_AND_TARGET: return same_formula && first->target == second->target;
    case SAME_NAME: return same_name && first->kind == second->kind;
    case SAME_FORMULA: return same_formula;
    default: return are_strangers && first->kind == second->kind;
    }
}

/* A stream that keeps its name must not meet one that is given it. */
static void make_way(Pairer *pairer) {
    for (uint32_t i = 0, count = pairer->renamings.count; i < count; i++) {
        const char *taken = pairer->renamings.items[i].name, *free = taken;
        if (!g_hash_table_contains(pairer->known[1], taken) || g_hash_table_contains(pairer->partners[1], taken))
            continue;

        while (g_hash_table_contains(pairer->known[0], free) || g_hash_table_contains(pairer->known[1], free))
            free = arena_join(pairer->arena, free, "'");
        g_hash_table_add(pairer->known[1], (void *)free);
        join(pairer, free, taken);
    }
}

Renamings pair_streams(const Counterparts *counterparts, const LanVerifyOptions *options, Arena *arena) {
    Pairer pairer = {counterparts, arena, .may_swap = have_same_skeleton(counterparts)};
    Draws *draws[2];
    for (int side = 0; side < 2; side++) {
        pairer.side = side;
        pairer.known[side] = arena_name_table(arena);
        pairer.partners[side] = arena_name_table(arena);
        draws[side] = NEW_ARRAY(arena, Draws, counterparts->nets[side]->elements.count);
        EACH (element, counterparts->nets[side]->elements) {
            pairer.draws = &draws[side][element->id];
            visit_effects(element, (EffectVisitor){note_draw, &pairer});
        }
    }

    for (const LanSetting *pair = options->map; pair < options->map + options->map_count; pair++)
        if (g_hash_table_contains(pairer.known[0], pair->name) && g_hash_table_contains(pairer.known[1], pair->value))
            join(&pairer, pair->name, pair->value);

    for (Tier tier = 0; tier < TIERS && !options->by_name_only; tier++) {
        EACH (element, counterparts->nets[0]->elements) {
            const Element *partner = counterparts->partners[0][element->id];
            EACH_AT (first, draws[0][element->id]) {
                if (!partner || g_hash_table_contains(pairer.partners[0], first->stream)) continue;
                EACH_AT (second, draws[1][partner->id])
                    if (are_alike(&pairer, first, second, tier)) join(&pairer, first->stream, second->stream);
            }
        }
    }
    make_way(&pairer);
    return pairer.renamings;
}

typedef struct {
    Arena *arena;
    GHashTable *names;
} Renamer;

static const char *renamed(const Renamer *renamer, const char *stream) {
    const char *name = g_hash_table_lookup(renamer->names, stream_original(renamer->arena, stream));
    unsigned copy = stream_copy_number(stream);
    if (!name) return stream;
    return copy ? stream_copy(renamer->arena, name, copy) : name;
}

static const Expression *rename_draw(void *context, const Expression *node) {
    if (!is_draw(node->op)) return node;

    Expression *draw = expression_clone(((Renamer *)context)->arena, node);
    draw->stream = renamed(context, node->stream);
    return draw;
}

const Net *with_streams_renamed(const Net *second, Renamings renamings, Arena *arena) {
    Net *net = arena_own(arena, lan_net_copy(second), (GDestroyNotify)lan_net_free);
    Renamer renamer = {net->arena, arena_name_table(arena)};
    EACH (renaming, renamings) g_hash_table_insert(renamer.names, (void *)renaming.value, (void *)renaming.name);

    g_autoptr(LanError) error = nullptr;
    EACH (event, net->elements) {
        if (!is_event(event)) continue;

        map_element(&(Builder){net, &error, NOWHERE}, event, rename_draw, &renamer);
        if (event->weight) event->group = renamed(&renamer, event->group);
        if (event->rate) event->rate_stream = renamed(&renamer, event->rate_stream);
    }
    return net;
}

static void find_stream(void *context, const Effect *effect) {
    const char **sought = context;
    if (effect->subject == OF_STREAM && !g_strcmp0(effect->stream, *sought)) *sought = nullptr;
}

bool has_stream(const Net *net, const char *name) {
    EACH (element, net->elements) visit_effects(element, (EffectVisitor){find_stream, (void *)&name});
    return !name;
}
