#include "engine/holdings.h"

static bool visit_subtree(const Holding *holding, const Index *index, uint64_t node, TokenVisitor *visit,
                          void *context) {
    const Value *row = node ? index_row(index, node, ROW_VALUES + holding->stored.count) : NULL;
    return !row || (visit_subtree(holding, index, row[ROW_LEFT].bits, visit, context) &&
                    visit(context, holding, row + ROW_VALUES, row + ROW_KEY) &&
                    visit_subtree(holding, index, row[ROW_RIGHT].bits, visit, context));
}

bool visit_tokens(const Machine *machine, const Holding *holding, TokenVisitor *visit, void *context) {
    const Value *header = machine->words + holding->header;
    uint64_t count = machine->words[holding->count].bits;
    if (holding->kind == HOLDING_WORDS)
        return !count || !holding->stored.count || visit(context, holding, header, NULL);
    if (holding->kind == HOLDING_INDEX)
        return visit_subtree(holding, (const Index *)header, ((const Index *)header)->root.bits, visit, context);
    bool timed = holding->kind == HOLDING_SCHEDULE, backward = is_position(holding->owner) && holding->owner->lifo;
    for (uint64_t i = 0; i < count; i++) {
        const Value *row = ring_row((const Ring *)header, backward ? count - 1 - i : i, holding->stored.count + timed);
        if (!visit(context, holding, row + timed, timed ? row + SCHEDULE_DUE : NULL)) return false;
    }
    return !timed || !((const Schedule *)header)->limit.bits;
}
