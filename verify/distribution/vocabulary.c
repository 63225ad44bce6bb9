#include "verify/distribution/vocabulary.h"

#include "engine/markov/chain.h"
#include "verify/distribution/chain_form.h"

Vocabulary vocabulary_new(const Pairing *pairing, Arena *arena) {
    Vocabulary vocabulary = {dictionary_new(arena, BURST_WORDS), dictionary_new(arena, 1 + pairing->pairs.count)};
    row_set_intern(vocabulary.bursts, (uint64_t[BURST_WORDS]){});
    return vocabulary;
}

/* ---- Values ---- */

typedef struct {
    uint64_t track;
    double value;
} Shown;

static int compare_shown(const void *a, const void *b) {
    const Shown *first = a, *second = b;
    if (first->track != second->track) return first->track < second->track ? -1 : 1;
    return (first->value > second->value) - (first->value < second->value);
}

static RowSet *shown_values(Vocabulary vocabulary, Arena *arena) {
    RowSet *values = dictionary_new(arena, 2);
    for (uint32_t burst = NO_ENTRIES + 1; burst < vocabulary.bursts->count; burst++)
        row_set_intern(values, row_set_row(vocabulary.bursts, burst) + BURST_TRACK);

    for (uint32_t look = 0; look < vocabulary.looks->count; look++) {
        const uint64_t *row = row_set_row(vocabulary.looks, look);
        for (size_t pair = 0; row[0] != LOOK_OF_START && 1 + pair < vocabulary.looks->words; pair++)
            row_set_intern(values, (uint64_t[]){pair, row[1 + pair]});
    }
    return values;
}

bool has_close_values(Vocabulary vocabulary, Arena *arena) {
    const RowSet *values = shown_values(vocabulary, arena);
    Shown *sorted = NEW_ARRAY(arena, Shown, values->count);
    size_t count = 0;
    for (uint32_t i = 0; i < values->count; i++)
        if (isfinite(real_in(values, i, 1)))
            sorted[count++] = (Shown){row_set_row(values, i)[0], real_in(values, i, 1)};
    qsort(sorted, count, sizeof *sorted, compare_shown);

    for (size_t i = 1; i < count; i++)
        if (sorted[i].track == sorted[i - 1].track &&
            sorted[i].value - sorted[i - 1].value <= 1e-12 * fmax(fabs(sorted[i].value), 1))
            return true;
    return false;
}

/* ---- In words ---- */

typedef struct {
    const Pairing *pairing;
    Vocabulary vocabulary;
    Arena *arena;
    GPtrArray *parts; /* of the sign in hand */
} Wording;

static void add_entry(Wording *wording, uint32_t track, double value) {
    const Pairing *pairing = wording->pairing;
    const char *name = track_name(pairing, track, wording->arena);
    bool is_token = track < pairing->pairs.count && pairing->pairs.items[track].channels[0]->kind == LAN_CHANNEL_OUTPUT;
    g_ptr_array_add(wording->parts, is_token ? arena_join(wording->arena, "a token at ", name)
                                             : arena_printf(wording->arena, "%s = %s", name, real_numeral(value).text));
}

static void add_burst(Wording *wording, uint32_t burst) {
    if (burst == NO_ENTRIES) return;

    const uint64_t *row = row_set_row(wording->vocabulary.bursts, burst);
    add_burst(wording, (uint32_t)row[BURST_BEFORE]);
    add_entry(wording, (uint32_t)row[BURST_TRACK], real_in(wording->vocabulary.bursts, burst, BURST_VALUE));
}

static const char *sign_text(Wording *wording, const Sign *sign, bool is_first) {
    const RowSet *looks = wording->vocabulary.looks;
    const uint64_t *look = row_set_row(looks, sign->look);
    g_ptr_array_set_size(wording->parts, 0);
    add_burst(wording, sign->burst);

    for (uint32_t pair = 0; pair < wording->pairing->pairs.count; pair++)
        if (wording->pairing->pairs.items[pair].channels[0]->watched &&
            (is_first || look[1 + pair] != row_set_row(looks, sign[-1].look)[1 + pair]))
            add_entry(wording, pair, real_in(looks, sign->look, 1 + pair));
    if (look[0] == LOOK_OF_STOP) g_ptr_array_add(wording->parts, (void *)"the stop");
    if (!wording->parts->len) return "no entry";

    g_ptr_array_add(wording->parts, nullptr);
    return arena_own(wording->arena, g_strjoinv(", ", (char **)wording->parts->pdata), g_free);
}

const char *signs_text(const Pairing *pairing, Vocabulary vocabulary, Signs signs, Arena *arena) {
    enum { SHOWN_AT_EACH_END = 4 };
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    g_autoptr(GString) text = g_string_new(nullptr);
    Wording wording = {pairing, vocabulary, arena, parts};
    for (uint32_t i = 0; i < signs.count; i++) {
        if (i == SHOWN_AT_EACH_END && signs.count > 2 * SHOWN_AT_EACH_END + 1) {
            g_string_append_printf(text, "; (%u more)", signs.count - 2 * SHOWN_AT_EACH_END);
            i = signs.count - SHOWN_AT_EACH_END;
        }
        g_string_append_printf(text, "%s%s%s", i ? "; " : "", sign_text(&wording, &signs.items[i], !i),
                               i ? "" : " at time 0");
    }
    return arena_join(arena, "", text->str);
}
