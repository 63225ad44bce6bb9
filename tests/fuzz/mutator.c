/* Changes whole words and lines. Most changes to single bytes end at the first syntax error, and these get further. */
#include "tests/fuzz/support.h"

#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

#define LETTERS G_CSET_a_2_z G_CSET_A_2_Z "_"

typedef struct {
    size_t start, length;
} Span;

static const char *const numbers[] = {"0",
                                      "1",
                                      "2",
                                      "3",
                                      "-1",
                                      "0.0",
                                      "-0.0",
                                      "0.5",
                                      "1e-9",
                                      "1e-18",
                                      "5e-324",
                                      "1e9",
                                      "9.2e9",
                                      "1e14",
                                      "1e308",
                                      "(1e308 * 10)",
                                      "sqrt(-1)",
                                      "65536",
                                      "2147483648",
                                      "4294967296",
                                      "4611686018427387904",
                                      "9223372036854775807",
                                      "(-9223372036854775807 - 1)",
                                      "now",
                                      "exponential(1)",
                                      "uniform_int(0, 2)"};

static size_t below(GRand *random, size_t limit) { return g_rand_int(random) % limit; }

/* A run of these characters, from a random place on; empty if there is none. */
static Span pick_run(const GString *text, const char *characters, GRand *random) {
    size_t start = below(random, text->len);
    start += strcspn(text->str + start, characters);
    while (start && text->str[start - 1] && strchr(characters, text->str[start - 1])) start--;
    return (Span){start, strspn(text->str + start, characters)};
}

/* A line or a clause, with the character that ends it. */
static Span pick_clause(const GString *text, GRand *random) {
    size_t start = below(random, text->len);
    while (start && !strchr("\n;{", text->str[start - 1])) start--;
    size_t length = strcspn(text->str + start, g_rand_boolean(random) ? "\n" : "\n;}");
    return (Span){start, length + (text->str[start + length] && text->str[start + length] != '}')};
}

static void replace(GString *text, Span span, const char *with) {
    g_string_insert(g_string_erase(text, (gssize)span.start, (gssize)span.length), (gssize)span.start, with);
}

static void copy_over(GString *text, Span from, Span to) {
    g_autofree char *copy = g_strndup(text->str + from.start, from.length);
    replace(text, to, copy);
}

static void change_words(GString *text, GRand *random) {
    Span word = pick_run(text, LETTERS, random), clause = pick_clause(text, random);
    Span number = pick_run(text, G_CSET_DIGITS ".", random);
    switch (below(random, 6)) {
    case 0: copy_over(text, word, pick_run(text, LETTERS, random)); break;
    case 1: copy_over(text, word, number); break;
    case 2: copy_over(text, clause, (Span){pick_clause(text, random).start, 0}); break;
    case 3: replace(text, clause, ""); break;
    default: replace(text, number, numbers[below(random, G_N_ELEMENTS(numbers))]);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    if (!size || seed % 3 == 0) return LLVMFuzzerMutate(data, size, most);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
    change_words(text, random);
    if (!text->len || text->len > most) return LLVMFuzzerMutate(data, size, most);
    memcpy(data, text->str, text->len);
    return text->len;
}
