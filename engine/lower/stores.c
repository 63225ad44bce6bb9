/* Keeping tokens, each position in the cheapest way that its use allows. */
#include "engine/lower/lowering.h"
#include "engine/lower/views.h"

static int32_t row_width(const Store *store) { return (int32_t)store->stored.count; }

static Word ring_behind_cell(const Store *store) { return store->header + 1 + store->stored.count; }

static bool keeps_first_apart(const Lowering *lowering, const Element *owner) {
    if (!plan_of(lowering, owner)->is_passage || owner->lifo || lowering->is_listed) return false;

    EACH_USE (use, lowering->uses, owner, USE_TAKES)
        EACH (arc, use->user->from)
            if (arc.position == owner && !is_integer(arc.count, 1)) return false;
    return true;
}

static StoreKind kind_of_store(const Lowering *lowering, const Store *store, bool searched) {
    const Element *owner = store->owner;
    if (is_position(owner) && owner->port == PORT_OUTPUT) return STORE_SINK;
    if (!store->stored.count) return STORE_COUNTER;
    if (!searched && element_capacity(owner) <= 1 && !lowering->options.plain) return STORE_CELL;
    if (searched || store_key(store)) return STORE_INDEX;
    return keeps_first_apart(lowering, owner) ? STORE_PASSAGE : STORE_RING;
}

void plan_store(Lowering *lowering, const Element *owner, const AttributeSet *live, bool searched) {
    Emitter *emitter = &lowering->emitter;
    Store *store = &plan_of(lowering, owner)->store;
    store->owner = owner;
    EACH (attribute, lowering->net->attributes)
        if (!live || has_attribute(live, attribute)) PUSH(emitter->scratch, store->stored, attribute);
    store->kind = kind_of_store(lowering, store, searched);

    if (store->kind == STORE_INDEX) plan_first_view(lowering, store);
    else if (store->kind == STORE_RING) store->header = new_state(emitter, RING_WORDS);
    else store->header = new_state(emitter, 1 + (store->kind >= STORE_CELL ? store->stored.count : 0));
    if (store->kind == STORE_PASSAGE) new_state(emitter, RING_WORDS);
}

Token blank_token(Lowering *lowering) {
    Word zero = integer_word(&lowering->emitter, 0);
    Token token = {NEW_ARRAY(lowering->emitter.scratch, Word, lowering->net->attributes.count)};
    for (uint32_t i = 0; i < lowering->net->attributes.count; i++) token.values[i] = zero;
    return token;
}

Token load_token(Lowering *lowering, Attributes attributes, Word row, int32_t offset) {
    Token token = blank_token(lowering);
    for (uint32_t i = 0; i < attributes.count; i++)
        token.values[attributes.items[i]->index] =
            offset == IN_WORDS ? COMPUTE(&lowering->emitter, DO_MOVE, .a = row + i)
                               : COMPUTE(&lowering->emitter, DO_LOAD, offset + (int32_t)i, .a = row);
    return token;
}

void save_token(Lowering *lowering, Attributes attributes, Token token, Word row, int32_t offset) {
    for (uint32_t i = 0; i < attributes.count; i++) {
        Word value = token.values[attributes.items[i]->index];
        if (offset == IN_WORDS) EMIT(&lowering->emitter, DO_MOVE, .d = row + i, .a = value);
        else EMIT(&lowering->emitter, DO_STORE, offset + (int32_t)i, .a = row, .b = value);
    }
}

Token store_first(Lowering *lowering, const Store *store) {
    if (store->kind <= STORE_COUNTER) return blank_token(lowering);
    if (store->kind <= STORE_PASSAGE) return load_token(lowering, store->stored, store->header + 1, IN_WORDS);
    if (store->kind == STORE_INDEX) return first_of_views(lowering, store);
    if (store->kind == STORE_LIST) return listed_token(lowering, store, integer_word(&lowering->emitter, 1), 0);

    Opcode first = store_is_lifo(store) ? DO_RING_BACK : DO_RING_FRONT;
    Word row = COMPUTE(&lowering->emitter, first, row_width(store), .a = store->header);
    return load_token(lowering, store->stored, row, 0);
}

Token store_first_or_blank(Lowering *lowering, const Store *store) {
    if (store->kind <= STORE_COUNTER) return blank_token(lowering);
    Emitter *emitter = &lowering->emitter;
    Label empty = new_label(emitter), done = new_label(emitter);
    emit_jump_if_zero(emitter, store->header, empty);
    Token token = store_first(lowering, store);
    emit_jump(emitter, done);
    place_label(emitter, empty);
    EACH (attribute, store->stored) emit_move(emitter, token.values[attribute->index], integer_word(emitter, 0));
    place_label(emitter, done);
    return token;
}

static void put_in_passage(Lowering *lowering, const Store *store, Token token) {
    Emitter *emitter = &lowering->emitter;
    Label behind = new_label(emitter), done = new_label(emitter);
    emit_jump_if(emitter, DO_JUMP_IF_UNEQUAL, store->header, integer_word(emitter, 0), behind);
    save_token(lowering, store->stored, token, store->header + 1, IN_WORDS);
    EMIT(emitter, DO_MOVE, .d = store->header, .a = integer_word(emitter, 1));
    emit_jump(emitter, done);

    place_label(emitter, behind);
    Word row = COMPUTE(emitter, DO_RING_PUSH_RARELY, row_width(store), .a = ring_behind_cell(store));
    save_token(lowering, store->stored, token, row, 0);
    emit_add(emitter, store->header, 1);
    place_label(emitter, done);
}

static void put_listed(Lowering *lowering, const Store *store, Token token) {
    Emitter *emitter = &lowering->emitter;
    Token outer = lowering->token;
    lowering->token = token;
    Word key = store_key(store) ? lower_key(lowering, store_key(store)) : integer_word(emitter, 0);
    lowering->token = outer;

    ListOrder order = store_is_lifo(store) && !store_key(store) ? LIST_LIFO : LIST_BY_KEY;
    put_in_list(lowering, (Listing){store->list, store->stored, order, key}, token);
    emit_add(emitter, store->header, 1);
}

static void put_one(Lowering *lowering, const Store *store, Token token) {
    Emitter *emitter = &lowering->emitter;
    emitter->site = &store->owner->location;
    if (store->kind == STORE_SINK) lower_output(lowering, store->owner->channel, token);
    else if (store->kind == STORE_INDEX) put_in_views(lowering, store, token);
    else if (store->kind == STORE_LIST) put_listed(lowering, store, token);
    else if (store->kind == STORE_PASSAGE) put_in_passage(lowering, store, token);
    else if (store->kind == STORE_RING)
        save_token(lowering, store->stored, token, COMPUTE(emitter, DO_RING_PUSH, row_width(store), .a = store->header),
                   0);
    else {
        save_token(lowering, store->stored, token, store->header + 1, IN_WORDS);
        EMIT(emitter, DO_MOVE, .d = store->header, .a = integer_word(emitter, 1));
    }
}

/* A key is worked out for its errors too, where the order of the tokens cannot matter. */
static void try_key(Lowering *lowering, const Store *store, Token token, Word copies) {
    const Expression *key = store_key(store);
    if (!key || (!key->count && key->op != OP_GATE) || store->kind >= STORE_INDEX || lowering->options.counts_only)
        return;

    Label none = new_label(&lowering->emitter);
    Token outer = lowering->token;
    emit_jump_if_zero(&lowering->emitter, copies, none);
    lowering->token = token;
    lower_value(lowering, key);
    lowering->token = outer;
    place_label(&lowering->emitter, none);
}

void store_put(Lowering *lowering, const Store *store, Token token, Word copies) {
    Emitter *emitter = &lowering->emitter;
    if (store->kind == STORE_SINK && (lowering->options.counts_only || store->owner->channel->dropped)) return;

    raise_signal(emitter, element_signal(store->owner, is_position(store->owner) ? GAIN : OWN));
    try_key(lowering, store, token, copies);

    int64_t known = 0;
    if (store->kind == STORE_COUNTER) {
        emitter->site = &store->owner->location;
        bool safe =
            is_known(emitter, copies, &known) && known < 8 && marking_size(&store->owner->initial) < INT64_MAX / 2;
        EMIT(emitter, safe ? DO_PLUS : DO_ADD, .d = store->header, .a = store->header, .b = copies);
        return;
    }
    Repeat repeat = begin_repeat(emitter, copies);
    if (repeat.left && store->kind == STORE_SINK) EMIT(emitter, DO_COUNT_TURN, .a = integer_word(emitter, 1));
    put_one(lowering, store, token);
    end_repeat(emitter, repeat);
}

void store_remove(Lowering *lowering, const Store *store, Token token) {
    Emitter *emitter = &lowering->emitter;
    if (store->kind < STORE_INDEX) {
        store_take(lowering, store, integer_word(emitter, 1));
        return;
    }

    raise_signal(emitter, element_signal(store->owner, LOSS));
    if (store->kind == STORE_INDEX) remove_from_views(lowering, store, token);
    else {
        emit_move(emitter, store->list, ASK(lowering, ASK_REMOVE, store->list, token.row));
        emit_add(emitter, store->header, -1);
    }
}

void store_take(Lowering *lowering, const Store *store, Word count) {
    Emitter *emitter = &lowering->emitter;
    raise_signal(emitter, element_signal(store->owner, LOSS));
    if (store->kind == STORE_INDEX) {
        Repeat repeat = begin_repeat(emitter, count);
        store_remove(lowering, store, store_first(lowering, store));
        end_repeat(emitter, repeat);
    } else if (store->kind == STORE_RING && !store_is_lifo(store))
        EMIT(emitter, DO_RING_DROP_FRONT, .a = store->header, .b = count);
    else EMIT(emitter, DO_MINUS, .d = store->header, .a = store->header, .b = count);

    if (store->kind == STORE_LIST) emit_move(emitter, store->list, ASK(lowering, ASK_DROP, store->list, count));
    if (store->kind == STORE_PASSAGE)
        EMIT(emitter, DO_RING_MOVE_FRONT, row_width(store), .a = ring_behind_cell(store), .b = store->header + 1,
             .c = store->header);
}
