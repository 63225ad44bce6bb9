/* Sets of numbers that give up their lowest in constant time. */
#pragma once

#include "engine/runtime/machine.h"

/* `words` words of bits. If there are several, two further levels say which are not empty. */
typedef struct {
    uint32_t at, words;
} Agenda;

static ALWAYS_INLINE uint32_t words_for(uint32_t bits) { return (bits + 63) / 64; }

static inline uint32_t agenda_words(uint32_t members) {
    return words_for(members) + words_for(words_for(members)) + words_for(words_for(words_for(members)));
}

static ALWAYS_INLINE Agenda agenda_at(const Machine *machine, const Value *first, int32_t members) {
    return (Agenda){(uint32_t)(first - machine->words), words_for((uint32_t)members)};
}

static ALWAYS_INLINE void agenda_add(Machine *machine, Agenda agenda, uint32_t word, uint64_t mask) {
    Value *bits = machine->words + agenda.at, *middle = bits + agenda.words, *top = middle + words_for(agenda.words);
    bits[word].bits |= mask;
    if (agenda.words > 1) middle[word / 64].bits |= UINT64_C(1) << word % 64;
    if (agenda.words > 64) top[word / 4096].bits |= UINT64_C(1) << word / 64 % 64;
}

static ALWAYS_INLINE void agenda_enter(Machine *machine, Agenda agenda, uint32_t member) {
    agenda_add(machine, agenda, member / 64, UINT64_C(1) << member % 64);
}

static ALWAYS_INLINE bool agenda_is_empty(const Machine *machine, Agenda agenda) {
    const Value *bits = machine->words + agenda.at, *middle = bits + agenda.words,
                *top = middle + words_for(agenda.words);
    const Value *highest_level = agenda.words > 1 ? middle : bits;
    if (agenda.words <= 64) return !agenda.words || !highest_level->bits;

    for (uint32_t i = 0; i < words_for(words_for(agenda.words)); i++)
        if (top[i].bits) return false;
    return true;
}

static ALWAYS_INLINE uint32_t lowest_bit(const Value *words, uint32_t index) {
    return 64 * index + (uint32_t)__builtin_ctzll(words[index].bits);
}

static ALWAYS_INLINE bool clear_lowest_bit(Value *word) { return !(word->bits &= word->bits - 1); }

/* Takes out the lowest. */
static ALWAYS_INLINE bool agenda_take(Machine *machine, Agenda agenda, uint32_t *routine) {
    if (agenda_is_empty(machine, agenda)) return false;

    Value *bits = machine->words + agenda.at, *middle = bits + agenda.words, *top = middle + words_for(agenda.words);
    uint32_t high = 0;
    while (agenda.words > 64 * 64 && !top[high].bits) high++;
    uint32_t group = agenda.words > 64 ? lowest_bit(top, high) : 0,
             word = agenda.words > 1 ? lowest_bit(middle, group) : 0;
    *routine = lowest_bit(bits, word);
    if (clear_lowest_bit(bits + word) && agenda.words > 1 && clear_lowest_bit(middle + group) && agenda.words > 64)
        clear_lowest_bit(top + high);
    return true;
}
