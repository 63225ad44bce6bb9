/* How many faults the default check finds, of those that a search 100 times as long can tell. LANFOLD_SAMPLES is the
 * number of mutants, and LANFOLD_EFFORT scales both searches; the test suite uses a small one. */
#include "engine/runtime/random.h"
#include "model/walk.h"
#include "tests/support/generator.h"
#include "tests/support/support.h"

typedef struct {
    Builder builder;
    uint64_t random;
    bool comparisons;
    int countdown; /* the node to change is the one at which this reaches 0 */
} Mutator;

static uint32_t below(Mutator *mutator, uint32_t limit) {
    return (uint32_t)(spawn_bits(&mutator->random) % MAX(limit, 1));
}

static const Expression *plus_one(Builder *builder, const Expression *value) {
    return value ? make_binary(builder, OP_ADD, value, make_int(builder, 1)) : make_int(builder, 1);
}

static const Expression *mutate_node(void *context, const Expression *node) {
    static const Operator neighbours[] = {OP_AT_LEAST, OP_LESS, OP_AT_MOST, OP_LESS, OP_AT_LEAST, OP_GREATER};
    Mutator *mutator = context;
    if (!(mutator->comparisons ? is_comparison(node->op) && node->operands[0]->type != TYPE_BOOL
                               : is_constant(node) && node->type != TYPE_BOOL) ||
        mutator->countdown--)
        return node;
    return mutator->comparisons
               ? make_binary(&mutator->builder, neighbours[node->op - OP_EQUAL], node->operands[0], node->operands[1])
               : plus_one(&mutator->builder, node);
}

static Element *any(Mutator *mutator, bool is_wanted(const Element *)) {
    Elements elements = mutator->builder.net->elements;
    for (;;) {
        Element *element = elements.items[below(mutator, elements.count)];
        if (is_wanted(element)) return element;
    }
}

static void swap_order(Net *net, Element *a, Element *b) {
    uint32_t id = a->id;
    net->elements.items[a->id = b->id] = a;
    net->elements.items[b->id = id] = b;
}

static void mutate(Mutator *mutator) {
    Builder *builder = &mutator->builder;
    Element *event = any(mutator, is_event), *position = any(mutator, is_position);
    const Attribute *attribute = builder->net->attributes.count ? builder->net->attributes.items[0] : nullptr;
    switch (below(mutator, 8)) {
    case 0: event->priority = plus_one(builder, event->priority); break;
    case 1: swap_order(builder->net, event, any(mutator, is_event)); break;
    case 2:
        if (position->kind == ELEMENT_QUEUE && !position->port)
            position->capacity = make_int(builder, position->capacity ? element_capacity(position) + 1
                                                                      : marking_size(&position->initial) + 3);
        break;
    case 3:
        if (event->kind == ELEMENT_ACTIVITY)
            event->capacity = event->capacity ? plus_one(builder, event->capacity)
                                              : make_int(builder, marking_size(&event->initial) + 3);
        break;
    case 4:
        if (event->to.count) event->to.items[below(mutator, event->to.count)].position = position;
        break;
    case 5:
        if (event->delay && attribute && attribute->type == TYPE_INT)
            event->delay = make_if(builder,
                                   make_binary(builder, OP_EQUAL, make_attribute(builder, attribute),
                                               make_int(builder, below(mutator, 12))),
                                   plus_one(builder, event->delay), event->delay);
        break;
    default:
        mutator->comparisons = below(mutator, 2);
        mutator->countdown = (int)below(mutator, mutator->comparisons ? 2 : 5);
        map_element(builder, event, mutate_node, mutator);
    }
}

typedef enum { TOLD_APART, NOT_TOLD_APART, PROVED_EQUAL } Outcome;

static Outcome compare(const Net *first, const Net *second, uint64_t seed, double effort) {
    LanError *error = nullptr;
    LanVerdict *verdict = lan_verify(
        first, second, &(LanVerifyOptions){.engine.max_firings = 20000, .seed = seed, .effort = effort}, &error);
    if (error) FAIL("%s\n%s\n%s", error->message, written(first), written(second));

    Outcome outcome = verdict->proved ? PROVED_EQUAL : NOT_TOLD_APART;
    if (verdict->verdict == LAN_DIFFERENT) outcome = TOLD_APART;
    lan_verdict_free(verdict);
    return outcome;
}

/* A mutant that the optimizer makes the same as the original needs no search. */
static bool long_search_tells(const Net *original, const Net *mutant, double effort) {
    return !g_str_equal(written(optimized(parse(written(original)))->net), written(optimized(mutant)->net)) &&
           compare(original, mutant, 1000000, 100 * effort) == TOLD_APART;
}

static Net *plain_net_or_example(uint64_t seed) {
    static const char *const examples[] = {
        "mm1", "centre", "line", "call_centre", "subnet", "philosophers", "styles/scanning", "styles/aggregates"};
    return seed % 4 == 3 ? read_net(text("examples/%s.lan", examples[seed / 4 % G_N_ELEMENTS(examples)]), "")
                         : parse(generate_plain_net(test_arena(), seed / 4 * 3 + seed % 4).source);
}

static Net *generated_net(uint64_t seed) { return parse(generate_net(test_arena(), seed).source); }

static void assert_mutants_caught(Net *original_for(uint64_t seed), unsigned count) {
    double effort = g_getenv("LANFOLD_EFFORT") ? g_ascii_strtod(g_getenv("LANFOLD_EFFORT"), nullptr) : 0.001;
    unsigned caught = 0, missed = 0;
    for (uint64_t seed = 0; seed < count; seed++) {
        const Net *original = original_for(seed);
        LanError *error = nullptr;
        Mutator mutator = {
            {arena_own(test_arena(), lan_net_copy(original), (GDestroyNotify)lan_net_free), &error, NOWHERE},
            scramble(seed, 3)};
        while (!error && g_str_equal(written(mutator.builder.net), written(original))) mutate(&mutator);
        const Net *mutant = error ? nullptr : try_parse(written(mutator.builder.net), nullptr, &(LanError *){nullptr});
        lan_error_free(error);
        Outcome outcome = mutant ? compare(original, mutant, 1, effort) : PROVED_EQUAL;
        caught += outcome == TOLD_APART;
        if (outcome == NOT_TOLD_APART && long_search_tells(original, mutant, effort))
            missed++, printf("missed the mutant of seed %" G_GUINT64_FORMAT ":\n%s\nof\n%s\nend\n", seed,
                             written(mutant), written(original));
        if (seed % 10 == 9)
            printf("%" G_GUINT64_FORMAT " nets: %u caught, %u missed\n", seed + 1, caught, missed), fflush(stdout);
        if (compare(original, optimized(original)->net, seed, MIN(effort, 0.01)) == TOLD_APART)
            FAIL("seed %" G_GUINT64_FORMAT ": the optimized twin differs\n%s", seed, written(original));
    }
    print_message("%u of %u mutants caught\n", caught, caught + missed);
    assert_true(caught > count / 4 && missed * 20 <= caught);
}

TEST(mutants_are_caught_and_twins_are_not) { assert_mutants_caught(plain_net_or_example, sample_count(150)); }

TEST(so_they_are_with_tables_schedules_and_the_like) { assert_mutants_caught(generated_net, sample_count(120)); }

RUN_TESTS(T(mutants_are_caught_and_twins_are_not), T(so_they_are_with_tables_schedules_and_the_like))
