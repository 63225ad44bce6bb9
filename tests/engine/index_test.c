/* Indexes and tables of groups against plain lists, in patterns that take them from one way of working to another. */
#include "engine/runtime/groups.h"
#include "tests/support/support.h"

enum { MOST_ENTRIES = 700, TURNS = 24000, PHASE = 1500 };

typedef enum { RISING, FALLING, FEW_CLASSES, RANDOM, NEARLY_RISING, EXTREME, PATTERNS } Pattern;

static Machine *empty_machine(void) {
    Machine *machine = machine_new(&(Value){}, 1, nullptr);
    if (!machine) FAIL("no memory");
    return machine;
}

static int64_t pattern_value(Pattern pattern, int64_t turn, uint64_t *random) {
    uint64_t bits = spawn_bits(random);
    switch (pattern) {
    case RISING: return turn;
    case FALLING: return TURNS - turn;
    case FEW_CLASSES: return (int64_t)(bits % 4);
    case RANDOM: return (int64_t)(bits % TURNS);
    case NEARLY_RISING: return turn + (int64_t)(bits % 12);
    default: return (const int64_t[]){INT64_MIN, -1, 0, NEVER}[bits % 4];
    }
}

/* An index, and an array of its entries in the order that it should have. */
typedef struct {
    Machine *machine;
    IndexMode mode;
    Value index[INDEX_WORDS], pool[POOL_WORDS];
    Value *listed[MOST_ENTRIES];
    size_t count;
    uint64_t random;
} Twins;

static void put_in_both(Twins *twins, int64_t key, int64_t summary) {
    Value *entry = pool_take(twins->machine, twins->pool, INDEX_ENTRY_WORDS);
    if (twins->mode & INDEX_SORTED) entry[ENTRY_KEY].bits = (uint64_t)key;
    if (twins->mode & INDEX_BY_SERIAL) entry[ENTRY_SERIAL].bits = spawn_bits(&twins->random);
    if (twins->mode & INDEX_SUMMARISED) entry[ENTRY_SUMMARY].integer = summary;
    index_insert(twins->machine, twins->index, entry, twins->mode);

    size_t at = twins->count++;
    for (; at && (twins->mode & INDEX_LIFO || entry_precedes(entry, twins->listed[at - 1])); at--)
        twins->listed[at] = twins->listed[at - 1];
    twins->listed[at] = entry;
}

static void take_from_both(Twins *twins, size_t at) {
    index_remove(twins->index, twins->listed[at], twins->mode);
    pool_give(twins->pool, twins->listed[at]);
    for (twins->count--; at < twins->count; at++) twins->listed[at] = twins->listed[at + 1];
}

static void assert_same_order(const Twins *twins) {
    const Value *entry = twins->index + INDEX_ENDS;
    for (size_t i = 0; i < twins->count; i++)
        assert_ptr_equal(entry = index_next(twins->index, entry), twins->listed[i]);
    assert_null(index_next(twins->index, entry));
    assert_int_equal(twins->index[INDEX_COUNT].bits, twins->count);
}

static void assert_same_find(Twins *twins, size_t start, int64_t bound) {
    size_t at = start;
    int64_t skipped = NEVER;
    for (; at < twins->count && twins->listed[at][ENTRY_SUMMARY].integer > bound; at++)
        skipped = MIN(skipped, twins->listed[at][ENTRY_SUMMARY].integer);

    Value *from = start ? twins->listed[start - 1] : twins->index + INDEX_ENDS;
    assert_ptr_equal(index_seek(twins->machine, twins->index, from, bound),
                     at < twins->count ? twins->listed[at] : nullptr);
    assert_true(twins->index[INDEX_SKIPPED].integer <= skipped);
    assert_true(twins->index[INDEX_SKIPPED].integer > bound || bound == NEVER);
}

/* Mostly just below or at the least summary, as for a deadline. */
static int64_t some_bound(Twins *twins) {
    uint64_t bits = spawn_bits(&twins->random);
    int64_t bound = twins->count ? twins->listed[bits / 8 % twins->count][ENTRY_SUMMARY].integer : 0;
    for (size_t i = 0; bits % 4 && i < twins->count; i++) bound = MIN(bound, twins->listed[i][ENTRY_SUMMARY].integer);
    return clamped_difference(bound, bits % 8 < 4);
}

/* Returns how often the treap came or went. */
static unsigned swell_and_ebb(IndexMode mode, uint64_t seed) {
    Twins twins = {.machine = empty_machine(), .mode = mode, .random = seed};
    Pattern keys = RISING, summaries = RISING;
    unsigned changes = 0;
    for (int64_t turn = 0; turn < TURNS; turn++) {
        bool had_treap = index_has_treap(twins.index);
        uint64_t bits = spawn_bits(&twins.random), chance_to_put = turn / PHASE % 2 ? 25 : 72;
        if (turn % (PHASE - 400) == 0) {
            keys = spawn_bits(&twins.random) % PATTERNS;
            summaries = spawn_bits(&twins.random) % PATTERNS;
        }

        if (!twins.count || (twins.count < MOST_ENTRIES && bits % 100 < chance_to_put)) {
            int64_t key = pattern_value(keys, turn, &twins.random);
            put_in_both(&twins, key, pattern_value(summaries, turn, &twins.random));
        } else take_from_both(&twins, bits / 100 % 2 ? 0 : bits / 200 % twins.count);

        if (turn % 16 == 0) assert_same_order(&twins);
        if (mode & INDEX_SUMMARISED)
            assert_same_find(&twins, turn % 4 ? 0 : bits / 7 % (twins.count + 1), some_bound(&twins));
        changes += had_treap != index_has_treap(twins.index);
    }
    machine_free(twins.machine);
    return changes;
}

TEST(an_index_finds_what_a_scan_finds) {
    static const IndexMode orders[] = {0, INDEX_LIFO, INDEX_KEYED, INDEX_BY_SERIAL};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(orders); i++) {
        IndexMode mode = orders[i / 2] | (i % 2 ? INDEX_SUMMARISED : 0);
        unsigned changes = 0;
        for (uint64_t seed = 0; seed < sample_count(6); seed++) changes += swell_and_ebb(mode, seed);
        assert_true(mode & INDEX_WALKED ? changes >= 4 : changes == 0);
    }
}

TEST(usual_keys_need_no_treap) {
    for (Pattern pattern = RISING; pattern < PATTERNS; pattern++) {
        Twins twins = {.machine = empty_machine(), .mode = INDEX_KEYED};
        for (int64_t turn = 0; turn < TURNS; turn++) {
            if (twins.count == MOST_ENTRIES) take_from_both(&twins, spawn_bits(&twins.random) % MOST_ENTRIES);
            put_in_both(&twins, pattern_value(pattern, turn, &twins.random), 0);
        }
        assert_int_equal(index_has_treap(twins.index), pattern == RANDOM);
        assert_true(twins.machine->walked < UINT64_C(4) * TURNS);
        machine_free(twins.machine);
    }
}

/* Each entry leaves at its deadline, from among some hundreds. */
TEST(random_deadlines_need_no_treap) {
    Twins twins = {.machine = empty_machine(), .mode = INDEX_KEYED | INDEX_SUMMARISED};
    for (int64_t now = 0; now < TURNS; now++) {
        int64_t deadline = 100 * now + (int64_t)(spawn_bits(&twins.random) % 60000);
        put_in_both(&twins, pattern_value(FEW_CLASSES, now, &twins.random), deadline);

        for (int64_t bound = MIN(twins.index[INDEX_LEAST].integer, 100 * now); bound <= 100 * now;) {
            assert_same_find(&twins, 0, bound);
            size_t at = 0;
            while (at < twins.count && twins.listed[at][ENTRY_SUMMARY].integer > bound) at++;
            if (at < twins.count) take_from_both(&twins, at);
            else bound = twins.index[INDEX_SKIPPED].integer;
        }
    }
    assert_false(index_has_treap(twins.index));
    assert_true(twins.machine->walked < UINT64_C(20) * TURNS);
    machine_free(twins.machine);
}

/* A window of values slides on, and each has its own count of tokens. */
TEST(groups_keep_values_apart_at_any_stride) {
    enum { WINDOW = 3000, VALUES = 40000 };
    static const uint64_t strides[] = {1, UINT64_MAX, 3, 16, 1000000000, UINT64_C(1) << 44, GOLDEN_STEP};
    for (size_t i = 0; i < G_N_ELEMENTS(strides); i++) {
        Machine *machine = empty_machine();
        Value table[GROUPS_WORDS] = {};
        assert_null(groups_find(table, 0));
        for (uint64_t n = 0; n < VALUES; n++) {
            Value *group = groups_open(machine, table, n * strides[i], GROUP_WORDS);
            assert_int_equal(group[GROUP_FILLED].bits, 0);
            group[GROUP_FILLED].bits = n + 1;

            uint64_t earlier = n - scramble(n, 0) % MIN(n + 1, WINDOW);
            assert_int_equal(groups_open(machine, table, earlier * strides[i], GROUP_WORDS)[GROUP_FILLED].bits,
                             earlier + 1);
            if (n < WINDOW) continue;

            group = groups_find(table, (n - WINDOW) * strides[i]);
            assert_int_equal(group[GROUP_FILLED].bits, n - WINDOW + 1);
            group[GROUP_FILLED].bits = 0;
        }
        assert_true(table[GROUPS_POOL + POOL_ROWS].bits < UINT64_C(5) * WINDOW);
        assert_true(machine->walked < (i < 3 ? 1U : 5U) * (uint64_t)VALUES);
        machine_free(machine);
    }
}

RUN_TESTS(T(an_index_finds_what_a_scan_finds), T(usual_keys_need_no_treap), T(random_deadlines_need_no_treap),
          T(groups_keep_values_apart_at_any_stride))
