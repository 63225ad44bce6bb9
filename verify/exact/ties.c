/* Random delays hide every fault of order, and light loads every fault of size. So some runs distort the draws: they
 * coarsen them until events meet, and make some streams run high and others low. What is distorted is the stream's
 * value, by a rule that depends only on the seed and the stream's name, so both nets still see the same draws. */
#include "model/inspect.h"
#include "model/walk.h"
#include "verify/verifier.h"

enum { MOST_UNITS = 64 };

typedef struct {
    bool exponential, continuous, discrete;
    bool is_for_rate; /* which gives it its mean */
    double mean;
} StreamUse;

struct Ties {
    Arena *arena;
    GHashTable *streams;
    VECTOR(double) units;  /* the constant delays */
    Resolution resolution; /* of the net that is being looked at */
};

/* How a run treats its exponential delays. */
typedef enum {
    STYLE_EVEN,   /* each keeps about its mean */
    STYLE_SKEWED, /* some are much shorter or longer */
    STYLE_FLAT,   /* all are alike, so that every queue fills and far-apart events meet */
    STYLES,
} Style;

/* A copy of a stream must give the same values, so it is distorted alike. */
static StreamUse *use_of(Ties *ties, const char *stream) {
    const char *name = stream_original(ties->arena, stream);
    StreamUse *use = g_hash_table_lookup(ties->streams, name);
    if (!use) g_hash_table_insert(ties->streams, (void *)name, use = NEW(ties->arena, StreamUse));
    return use;
}

static void note_exponential(StreamUse *use, double mean) {
    use->exponential = true;
    if (use->mean == 0 && mean > 0 && isfinite(mean)) use->mean = mean;
}

static void note_draw(void *context, const Expression *node) {
    if (node->op == OP_WAIT_AT && node->operands[0]->op == OP_EXPONENTIAL) {
        StreamUse *use = use_of(context, node->operands[0]->stream);
        note_exponential(use, 1 / expression_mean(node->operands[1], DEFAULT_RESOLUTION));
        use->is_for_rate = true;
    }
    if (!is_draw(node->op)) return;

    StreamUse *use = use_of(context, node->stream);
    if (node->op == OP_EXPONENTIAL)
        note_exponential(use, use->is_for_rate ? NAN : expression_mean(node, DEFAULT_RESOLUTION));
    else *(node->type == TYPE_REAL ? &use->continuous : &use->discrete) = true;
}

static void note_unit(Ties *ties, Value value, Type type) {
    double unit = value_as_real(value, type, ties->resolution);
    bool ends = fits_integer(exact_ticks(2 * unit, ties->resolution));
    if (!(unit > 0) || !ends || ties->units.count == MOST_UNITS) return;

    EACH (known, ties->units)
        if (known == unit) return;
    PUSH(ties->arena, ties->units, unit);
}

static void note_cells(Ties *ties, const Table *table) {
    for (uint32_t i = 0; i < table->count && ties->units.count < MOST_UNITS; i++)
        if (table->rows) note_cells(ties, table->rows[i]);
        else note_unit(ties, table->values[i], table->type);
}

static void note_units(Ties *ties, const Expression *delay) {
    if (is_constant(delay)) note_unit(ties, delay->value, delay->type);
    if (delay->op == OP_LOOKUP) note_cells(ties, delay->table);

    bool chooses = delay->op == OP_IF || delay->op == OP_SELECT;
    if (chooses || delay->op == OP_ADD || delay->op == OP_MIN || is_conversion(delay->op))
        for (uint32_t i = chooses; i < delay->count; i++) note_units(ties, delay->operands[i]);
}

/* The stay in an activity that can be interrupted, and the steps of a schedule, are added up in statements. */
static void note_stated_units(void *context, const Expression *node) {
    if (node->op == OP_DURATION) note_units(context, node->operands[0]);
    if (node->op == OP_LOOKUP && node->type == TYPE_TIME) note_units(context, node);
}

const Ties *plan_ties(const Net *const *nets, Arena *arena) {
    Ties *ties = NEW(arena, Ties);
    *ties = (Ties){arena, arena_name_table(arena)};
    for (int side = 0; side < 2; side++) {
        ties->resolution = nets[side]->resolution;
        EACH (event, nets[side]->elements) {
            if (!is_event(event)) continue;
            visit_element_nodes(event, note_draw, ties);
            if (event->delay) note_units(ties, event->delay);
            visit_element_nodes(event, note_stated_units, ties);
            if (event->weight) use_of(ties, event->group)->discrete = true;
            if (event->rate)
                note_exponential(use_of(ties, event->rate_stream),
                                 1 / expression_mean(event->rate, DEFAULT_RESOLUTION));
        }
    }
    return ties;
}

/* A delay becomes the unit times a power of two, so that it meets the constant delays and those of other means. */
static double exponential_grain(const StreamUse *use, Style style, double unit, uint64_t luck) {
    static const int skews[] = {-5, -3, -1, 0, 0, 0, 1, 3, 5};
    if (use->mean == 0) return 1;
    double doublings = floor(log2(use->mean / unit));
    if (style == STYLE_SKEWED) doublings += skews[luck % G_N_ELEMENTS(skews)];
    if (style == STYLE_FLAT) doublings = (double)(1 + luck % 3);
    bool stalls = style == STYLE_SKEWED && luck >> 62 == 0; /* a queue builds up, and then comes in a burst */
    return (stalls ? -unit : unit) * exp2(doublings) / use->mean;
}

static double grain_of(const StreamUse *use, Style style, double unit, uint64_t luck) {
    if (use->exponential) return use->discrete || use->continuous ? 0 : exponential_grain(use, style, unit, luck);
    Distortion distortion = style == STYLE_EVEN ? DISTORT_COARSE : DISTORT_COARSE + luck % 3;
    return use->discrete && distortion == DISTORT_COARSE ? 0 : distortion;
}

const double *tie_grains(const Ties *ties, const Program *program, uint64_t seed, Arena *arena) {
    uint64_t random = scramble(seed, 1);
    Style style = spawn_bits(&random) % STYLES;
    double unit = ties->units.count ? ties->units.items[spawn_bits(&random) % ties->units.count] : 1;
    double *grains = NEW_ARRAY(arena, double, program->streams.count);
    for (uint32_t i = 0; i < program->streams.count; i++) {
        const char *name = stream_original(arena, program->streams.items[i].name);
        grains[i] = grain_of(g_hash_table_lookup(ties->streams, name), style, unit, scramble(random, g_str_hash(name)));
    }
    return grains;
}
