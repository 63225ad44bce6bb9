/* Random delays hide every fault of order, so some runs coarsen the draws until events meet. What is coarsened is the
 * stream's value, by a rule that depends only on the stream's name, so both nets still see the same draws. */
#include "engine/verify/verifier.h"
#include "model/inspect.h"
#include "model/walk.h"

typedef struct {
    bool exponential, continuous, discrete;
    double mean;
} StreamUse;

typedef struct {
    Arena *arena;
    GHashTable *streams;
} Survey;

static StreamUse *use_of(Survey *survey, const char *name) {
    StreamUse *use = g_hash_table_lookup(survey->streams, name);
    if (!use) g_hash_table_insert(survey->streams, (void *)name, use = NEW(survey->arena, StreamUse));
    return use;
}

static void note_exponential(StreamUse *use, double mean) {
    use->exponential = true;
    if (use->mean == 0 && mean > 0 && isfinite(mean)) use->mean = mean;
}

static void note_draw(void *context, const Expression *node) {
    if (!is_draw(node->op)) return;
    StreamUse *use = use_of(context, node->stream);
    if (node->op == OP_EXPONENTIAL) note_exponential(use, expression_mean(node, DEFAULT_RESOLUTION));
    else *(node->type == TYPE_REAL ? &use->continuous : &use->discrete) = true;
}

/* Exponential delays become multiples of a power of two near their mean, so that those of different means meet too. */
static double coarseness(const StreamUse *use) {
    if (use->discrete || (use->exponential && use->continuous)) return 0;
    return use->mean > 0 ? exp2(floor(log2(use->mean))) / use->mean : 1;
}

void plan_ties(Pairing *pairing, Arena *arena) {
    Survey survey = {arena, arena_name_table(arena)};
    for (int side = 0; side < 2; side++) {
        EACH (element, pairing->nets[side]->elements) {
            visit_element_nodes(element, note_draw, &survey);
            if (is_event(element) && element->weight) use_of(&survey, element->group)->discrete = true;
            if (is_event(element) && element->rate)
                note_exponential(use_of(&survey, element->rate_stream),
                                 1 / expression_mean(element->rate, DEFAULT_RESOLUTION));
        }
    }
    for (int side = 0; side < 2; side++) {
        const Program *program = simulator_program(pairing->simulators[side]);
        double *grains = pairing->grains[side] = NEW_ARRAY(arena, double, program->streams.count);
        EACH (stream, program->streams) *grains++ = coarseness(use_of(&survey, stream.name));
    }
}
