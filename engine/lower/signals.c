/* Listening and raising. */
#include "engine/lower/emit.h"

#include <assert.h>

enum { FEW_LISTENERS = 6, MOST_REMEMBERED = 16 };

Signal new_signal(Emitter *emitter) { return emitter->signals++; }

static void listen_always(Emitter *emitter, Signal signal) {
    if (emitter->hearing != DEAF) PUSH(emitter->scratch, emitter->listeners, (Listener){signal, emitter->routine});
}

static Word new_block(Emitter *emitter, size_t words) {
    begin_block(emitter);
    Word first = new_state(emitter, words);
    begin_block(emitter);
    return first;
}

/* Their latest subscription is for the word of the agenda that the routine is in. */
static const Subscribers *subscribers_with_room(Emitter *emitter, Signal signal) {
    Subscribers *subscribers = g_hash_table_lookup(emitter->subscribers, GUINT_TO_POINTER(signal));
    if (!subscribers) {
        subscribers = NEW(emitter->scratch, Subscribers);
        subscribers->first = new_block(emitter, 1);
        g_hash_table_insert(emitter->subscribers, GUINT_TO_POINTER(signal), subscribers);
    }

    uint32_t word = emitter->routine.index / 64;
    if (subscribers->latest &&
        emitter->program->words.items[subscribers->latest + SUBSCRIPTION_AGENDA_WORD].bits == word)
        return subscribers;
    subscribers->latest = new_block(emitter, SUBSCRIPTION_WORDS);
    emitter->program->words.items[subscribers->latest + SUBSCRIPTION_AGENDA_WORD].bits = word;
    return subscribers;
}

/* A check that has failed earlier in its test does not care for this signal, and a long list of such would be slow. */
static void listen_among_many(Emitter *emitter, Signal signal) {
    if (emitter->hearing == DEAF || !emitter->may_subscribe || !emitter->has_branched) {
        listen_always(emitter, signal);
        return;
    }

    EACH (known, emitter->subscribed)
        if (known == signal) return;
    if (emitter->subscribed.count < MOST_REMEMBERED) PUSH(emitter->scratch, emitter->subscribed, signal);

    const Subscribers *subscribers = subscribers_with_room(emitter, signal);
    Word bit = own_integer(emitter, (int64_t)(UINT64_C(1) << emitter->routine.index % 64));
    EMIT(emitter, DO_SUBSCRIBE, .a = subscribers->first, .b = subscribers->latest, .c = bit);
    emitter->has_subscribed = true;
}

/* A check that is woken by each gain of an element has little to save on its losses. */
void listen_to(Emitter *emitter, Signal signal) {
    uint32_t element = signal / SIGNALS_PER_ELEMENT;
    bool is_of_crowd = element < emitter->program->net->elements.count && emitter->is_crowded[element] &&
                       signal % SIGNALS_PER_ELEMENT != OWN;
    if (!is_of_crowd || emitter->hearing == DEAF) listen_always(emitter, signal);
    else if (emitter->has_branched && emitter->always_heard != element + 1) listen_among_many(emitter, signal);
    else {
        listen_always(emitter, signal);
        emitter->always_heard = element + 1;
    }
}

void listen_to_tokens(Emitter *emitter, const Element *holder) {
    listen_to(emitter, element_signal(holder, GAIN));
    listen_to(emitter, element_signal(holder, LOSS));
}

void listen_for(Emitter *emitter, const Element *holder, Change enabling) {
    if (emitter->hearing == TO_ALL) listen_to_tokens(emitter, holder);
    else listen_to(emitter, element_signal(holder, enabling));
}

void raise_signal(Emitter *emitter, Signal signal) { PUSH(emitter->scratch, emitter->raised, signal); }

static KeyedSignal *keyed_signal(Emitter *emitter, Keys *keys, int64_t value) {
    if (!keys->by_value) keys->by_value = arena_integer_table(emitter->scratch);
    KeyedSignal *known = g_hash_table_lookup(keys->by_value, &value);
    if (known) return known;

    KeyedSignal *keyed = NEW(emitter->scratch, KeyedSignal);
    *keyed = (KeyedSignal){value, new_signal(emitter)};
    g_hash_table_add(keys->by_value, keyed);
    PUSH(emitter->scratch, keys->signals, keyed);
    return keyed;
}

void listen_to_value(Emitter *emitter, Keys *keys, int64_t value) {
    KeyedSignal *keyed = keyed_signal(emitter, keys, value);
    if (++keyed->listeners > FEW_LISTENERS && !keys->is_by_token) listen_among_many(emitter, keyed->signal);
    else listen_always(emitter, keyed->signal);
}

void raise_value(Emitter *emitter, Keys *keys, int64_t value) {
    raise_signal(emitter, keyed_signal(emitter, keys, value)->signal);
}

Word emit_raise_keys(Emitter *emitter, Keys *keys, Word least, Word most) {
    if (!keys->table) {
        keys->table = new_state(emitter, 1);
        PUSH(emitter->scratch, emitter->tables, keys);
    }
    return COMPUTE(emitter, DO_WAKE_KEYS, .a = keys->table, .b = least, .c = most);
}

void raise_one_of(Emitter *emitter, Word index, const Signal *signals, uint32_t count) {
    assert(!emitter->one_of.count);
    emitter->one_of.index = index;
    emitter->one_of.signals = signals;
    emitter->one_of.count = count;
}

/* An alarm is never put off or cancelled: one that rings early only makes its routine look again. */
void emit_alarm(Emitter *emitter, Word due) {
    if (emitter->alarm < 0) {
        emitter->alarm = (int32_t)emitter->alarm_signals.count;
        PUSH(emitter->scratch, emitter->alarm_signals, emitter->own_signal);
    }
    EMIT(emitter, DO_SET_ALARM, emitter->alarm, .a = due);
}
