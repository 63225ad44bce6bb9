#include "analyzer/effects/sharing.h"

#include "model/walk.h"

typedef struct {
    Sharing seen, shared;
} Survey;

static void note_stream(Survey *survey, const char *stream) {
    if (!g_hash_table_add(survey->seen.streams, (void *)stream))
        g_hash_table_add(survey->shared.streams, (void *)stream);
}

static void note_draw(void *context, const Expression *node) {
    if (is_draw(node->op)) note_stream(context, node->stream);
}

static void note_channel(void *context, Statement *statement) {
    Survey *survey = context;
    if (statement->channel && !g_hash_table_add(survey->seen.channels, statement->channel))
        g_hash_table_add(survey->shared.channels, statement->channel);
}

Sharing sharing_of(const Net *net, Arena *arena) {
    Survey survey = {{arena_name_table(arena), arena_pointer_table(arena)},
                     {arena_name_table(arena), arena_pointer_table(arena)}};
    EACH (event, net->elements) {
        if (event->removed || !is_event(event)) continue;
        visit_element_nodes(event, note_draw, &survey);
        visit_statements(event, note_channel, &survey);
        if (event->weight) note_stream(&survey, event->group);
        if (event->rate) note_stream(&survey, event->rate_stream);
    }
    return survey.shared;
}
