/* Listening and raising. */
#include "engine/lower/emit.h"

Signal new_signal(Emitter *emitter) { return emitter->signals++; }

static void listen_always(Emitter *emitter, Signal signal) {
    if (emitter->hearing != DEAF) PUSH(emitter->scratch, emitter->listeners, (Listener){signal, emitter->routine});
}

/* A check that has failed earlier in its test does not care for this signal, and a long list of such would be slow. */
void listen_among_many(Emitter *emitter, Signal signal) {
    if (emitter->hearing == DEAF || emitter->routine.kind != ROUTINE_CHECK || !emitter->has_branched) {
        listen_always(emitter, signal);
        return;
    }

    Word first = GPOINTER_TO_UINT(g_hash_table_lookup(emitter->subscribers, GUINT_TO_POINTER(signal)));
    if (!first) {
        begin_block(emitter);
        first = new_state(emitter, 1);
        begin_block(emitter);
        g_hash_table_insert(emitter->subscribers, GUINT_TO_POINTER(signal), GUINT_TO_POINTER(first));
    }

    Word subscription = NEW_STATE(emitter, Subscription);
    ((Subscription *)&emitter->program->words.items[subscription])->check.bits = emitter->routine.index;
    emitter->has_subscribed = true;
    EMIT(emitter, DO_SUBSCRIBE, .a = first, .b = subscription);
}

void listen_to(Emitter *emitter, Signal signal) {
    uint32_t element = signal / SIGNALS_PER_ELEMENT;
    bool is_of_crowd = element < emitter->program->net->elements.count && emitter->is_crowded[element] &&
                       signal % SIGNALS_PER_ELEMENT != OWN;
    if (is_of_crowd) listen_among_many(emitter, signal);
    else listen_always(emitter, signal);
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

Signal keyed_signal(Emitter *emitter, Keys *keys, int64_t value) {
    if (!keys->by_value) keys->by_value = arena_integer_table(emitter->scratch);
    const KeyedSignal *known = g_hash_table_lookup(keys->by_value, &value);
    if (known) return known->signal;

    KeyedSignal *keyed = NEW(emitter->scratch, KeyedSignal);
    *keyed = (KeyedSignal){value, new_signal(emitter)};
    g_hash_table_add(keys->by_value, keyed);
    PUSH(emitter->scratch, keys->signals, keyed);
    return keyed->signal;
}

void emit_raise_keys(Emitter *emitter, Keys *keys, Word least, Word most) {
    if (!keys->table) {
        keys->table = new_state(emitter, 1);
        PUSH(emitter->scratch, emitter->tables, keys);
    }
    EMIT(emitter, DO_WAKE_KEYS, .a = keys->table, .b = least, .c = most);
}

/* An alarm is never put off or cancelled: one that rings early only makes its routine look again. */
void emit_alarm(Emitter *emitter, Word due) {
    if (emitter->alarm < 0) {
        emitter->alarm = (int32_t)emitter->alarm_signals.count;
        PUSH(emitter->scratch, emitter->alarm_signals, emitter->own_signal);
    }
    EMIT(emitter, DO_SET_ALARM, emitter->alarm, .a = due);
}
