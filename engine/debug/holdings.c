#include "engine/debug/holdings.h"

/* A row's first entry follows its attributes, and has its key as an unsigned number. */
static bool visit_index(const Holding *holding, const Value *index, TokenVisitor *visit, void *context) {
    bool keyed = is_position(holding->owner) && holding->owner->key;
    for (Value *entry = index_next(index, index + INDEX_ENDS); entry; entry = index_next(index, entry)) {
        Value key = {.bits = keyed ? entry[ENTRY_KEY].bits - (uint64_t)INT64_MIN : 0};
        if (!visit(context, holding, entry - holding->stored.count, &key)) return false;
    }
    return true;
}

bool visit_tokens(const Machine *machine, const Holding *holding, TokenVisitor *visit, void *context) {
    const Value *header = machine->words + holding->header;
    uint64_t count = machine->words[holding->count].bits;
    if (holding->kind == HOLDING_WORDS)
        return !count || !holding->stored.count || visit(context, holding, header, nullptr);
    if (holding->kind == HOLDING_INDEX) return visit_index(holding, header, visit, context);

    bool timed = holding->kind == HOLDING_SCHEDULE, backward = is_position(holding->owner) && holding->owner->lifo;
    for (uint64_t i = 0; i < count; i++) {
        const Value *row = ring_row(header, backward ? count - 1 - i : i, holding->stored.count + timed);
        if (!visit(context, holding, row + timed, timed ? row + SCHEDULE_DUE : nullptr)) return false;
    }
    return !timed || !header[SCHEDULE_LIMIT].bits;
}
