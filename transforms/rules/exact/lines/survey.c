/* What the search for lines needs to know of the whole net. */
#include "transforms/rules/exact/lines/lines.h"

#include <assert.h>
#include <string.h>

static const Phase SHARED = {};

typedef struct {
    Survey *survey;
    Element *user; /* Null for the watches */
} Visit;

static GHashTable *table_for(const Survey *survey, const Effect *effect) {
    return effect->subject == OF_STREAM ? survey->stream_owners : survey->owners;
}

static void *key_of(const Effect *effect) {
    if (effect->subject == OF_STREAM) return (void *)effect->stream;
    return effect->subject == OF_CHANNEL ? (void *)effect->channel : effect->element;
}

static void note_use(void *context, const Effect *effect) {
    const Visit *visit = context;
    Survey *survey = visit->survey;
    if (effect->subject == OF_STREAM) survey->copies = MAX(survey->copies, stream_copy_number(effect->stream));
    if (effect->subject != OF_STREAM && effect->subject != OF_CHANNEL && effect->subject != OF_REGISTER) return;

    Phase phase = is_event(visit->user) ? (Phase){visit->user, effect->origin.at_start} : SHARED;
    Phase *owner = g_hash_table_lookup(table_for(survey, effect), key_of(effect));
    if (!owner)
        g_hash_table_insert(table_for(survey, effect), key_of(effect),
                            arena_duplicate(survey->rewrite->scratch, &phase, sizeof phase));
    else if (!same_phase(*owner, phase)) *owner = SHARED;
}

static void note_watched(void *context, const Effect *effect) {
    Survey *survey = context;
    g_hash_table_add(survey->watched, effect->element);
    if (effect->node->op != OP_COUNT) g_hash_table_add(survey->peeked, effect->element);
}

Survey survey_net(Rewrite *rewrite, bool for_speed) {
    Arena *arena = rewrite->scratch;
    Survey survey = {rewrite,
                     for_speed,
                     arena_pointer_table(arena),
                     arena_name_table(arena),
                     arena_pointer_table(arena),
                     arena_pointer_table(arena),
                     arena_pointer_table(arena),
                     spans_new(rewrite->net, rewrite->uses, arena)};
    EACH_PRESENT (element, rewrite->net) {
        if (element->kind != ELEMENT_GATE)
            visit_effects(element, (EffectVisitor){note_use, &(Visit){&survey, element}, .enters_gates = true});
        if (is_event(element)) survey.highest_priority = MAX(survey.highest_priority, event_priority(element));
        survey.has_initial_tokens |= marking_size(&element->initial) > 0;
    }

    visit_net_effects(rewrite->net, (EffectVisitor){note_watched, &survey, .enters_gates = true});
    return survey;
}

bool is_owned_by(const Survey *survey, const Effect *effect, Phase phase) {
    const Phase *owner = g_hash_table_lookup(table_for(survey, effect), key_of(effect));
    assert(owner);
    return same_phase(*owner, phase);
}

bool is_fixed_register(const Survey *survey, const Element *element) {
    return element->kind == ELEMENT_REGISTER && !use_count(survey->rewrite->uses, element, USE_WRITES);
}

bool is_watched(const Survey *survey, const Element *element) {
    return g_hash_table_contains(survey->watched, element);
}

bool is_worth_it_for_speed(Survey *survey, const Element *element, const char *feature) {
    return survey->for_speed ||
           decline(survey->rewrite, "`%s` %s, and folding that would raise S", element->name, feature);
}

int64_t most_inside(Survey *survey, const Element *activity) {
    assert(activity->kind == ELEMENT_ACTIVITY);
    if (!survey->has_initial_tokens || !survey->for_speed) return element_capacity(activity);

    const LinearFacts *facts = rewrite_linear_facts(survey->rewrite);
    int64_t bound = facts->bounds ? place_bounds(facts->bounds)[facts->incidence->place_of[activity->id]] : UNLIMITED;
    return MIN(MAX(bound, 1), element_capacity(activity));
}
