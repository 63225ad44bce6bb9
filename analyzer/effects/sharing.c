#include "analyzer/effects/sharing.h"

#include "analyzer/effects/effects.h"

typedef struct {
    Sharing seen, shared;
} Survey;

static void note(GHashTable *seen, GHashTable *shared, const void *key) {
    if (!g_hash_table_add(seen, (void *)key)) g_hash_table_add(shared, (void *)key);
}

static void note_effect(void *context, const Effect *effect) {
    Survey *survey = context;
    if (effect->subject == OF_STREAM) note(survey->seen.streams, survey->shared.streams, effect->stream);
    if (effect->subject == OF_CHANNEL) note(survey->seen.channels, survey->shared.channels, effect->channel);
}

Sharing sharing_of(const Net *net, Arena *arena) {
    Survey survey = {{arena_name_table(arena), arena_pointer_table(arena)},
                     {arena_name_table(arena), arena_pointer_table(arena)}};
    EACH_PRESENT (element, net) visit_effects(element, (EffectVisitor){note_effect, &survey});
    return survey.shared;
}

static void note_copy(void *context, const Effect *effect) {
    *(bool *)context |= effect->subject == OF_STREAM && stream_copy_number(effect->stream);
}

bool has_stream_copies(const Net *net) {
    bool found = false;
    EACH_PRESENT (element, net) visit_effects(element, (EffectVisitor){note_copy, &found});
    return found;
}
