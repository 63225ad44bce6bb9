/* The explorer and the debugger's `why`, held against what the engine does. */
#include "engine/states/space.h"
#include "tests/support/generator.h"
#include "tests/support/support.h"

#include <math.h>

static const char *dead_transitions(const char *source) {
    g_autoptr(LanError) error = nullptr;
    const LanExploration *found =
        arena_own(test_arena(), lan_explore(parse(source), 0, &error), (GDestroyNotify)lan_exploration_free);
    assert_no_error(error);

    const char *names = found->deadlock ? "deadlock;" : "";
    for (size_t i = 0; i < found->dead_transitions.count; i++)
        names = text("%s %s", names, found->dead_transitions.items[i]);
    return names;
}

TEST(what_takes_time_holds_nothing_back) {
    assert_string_equal(dead_transitions("queue p initial 1; transition slow { from p; to p; rate 1; priority 1 }\n"
                                         "transition quick { from p }"),
                        "deadlock;");
    assert_string_equal(dead_transitions("queue p initial 1; transition slow { from p; to p; after 9; priority 2 }\n"
                                         "transition fast { from p; after 1 }"),
                        "deadlock;");
    assert_string_equal(dead_transitions("activity work { servers 1; delay 5; priority 1 }\n"
                                         "queue p initial 1; transition meanwhile { from p; after 1 }"),
                        "");
    assert_string_equal(dead_transitions("queue p initial 1; activity first { from p; priority 1 }\n"
                                         "transition late { from p; rate 1; priority 2 }; transition low { from p }"),
                        "deadlock; late low");
}

static void list_state(void *context, uint32_t state, [[maybe_unused]] const Value *marking) {
    const char **listing = context;
    *listing = text("%s[%u]", state ? *listing : "", state);
}

static void list_successor(void *context, Successor successor) {
    const char **listing = context;
    *listing = text("%s %u:%g>%u ", *listing, successor.move, successor.intensity, successor.target);
}

TEST(successors_have_their_rates_and_weights) {
    const Net *net = parse("queue up initial 2; place choice; queue down\n"
                           "transition fail { from up; to choice; rate 0.5 * count(up) }\n"
                           "transition restart { from choice; to up; weight 3; priority 1 }\n"
                           "transition give_up { from choice; to down; weight count(up); priority 1 }");
    g_autoptr(LanError) error = nullptr;
    const char *listing = "";
    Exploration found;
    space_explore(space_new(net, 100, test_arena(), &error), &(SpaceVisitor){list_state, list_successor, &listing},
                  &found, &error);
    assert_no_error(error);
    assert_string_equal(listing, "[0] 0:1>1 [1] 1:3>0  2:1>2 [2] 0:0.5>3 [3] 1:3>2 ");
}

static const char *pick(GRand *random, const char *const *choices, size_t count) {
    return choices[g_rand_int_range(random, 0, (gint32)count)];
}

#define PICK(random, ...) \
    pick(random, (const char *[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))
#define PLACE(random) PICK(random, "a", "b", "c", "d")

/* Bounded, with every kind of event, priority, count and condition that the explorer accepts. */
static const char *counting_net(uint32_t seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const char *source =
        "queue a capacity 4 initial 3; queue b capacity 3 initial 1; place c; queue d capacity 2; output out\n";
    for (int i = 0; i < 6; i++) {
        bool is_activity = g_rand_int_range(random, 0, 3) == 0;
        const char *timing = is_activity ? PICK(random, "servers 1; delay 1", "servers 2; delay exponential(1)",
                                                "servers 1", "servers 2; delay 2; until count(b) < 2")
                                         : PICK(random, "after 1", "after 2", "rate 1", "rate count(a)", "weight 1",
                                                "weight count(b)", "");
        const char *taken = PICK(random, "", "", "", "2 ", "(count(d)) "), *from = PLACE(random);
        const char *put = PICK(random, "", "", "", "2 ", "(count(c)) ", "out, "), *to = PLACE(random);
        const char *condition = PICK(random, "true", "true", "count(d) < 1", "count(a) >= 2", "count(b) == 1",
                                     "count(c) != 0", "2 > count(a)", "count(a) + count(d) != 3");
        source = text("%s%s e%d { from %s%s; to %s%s; when %s; priority %d; %s }\n", source,
                      is_activity ? "activity" : "transition", i, taken, from, put, to, condition,
                      g_rand_int_range(random, -1, 2), timing);
    }
    return source;
}

/* What the explorer found. */
typedef struct {
    const Incidence *incidence;
    GPtrArray *markings;
    GArray *edges;
} Drawn;

typedef struct {
    uint32_t from;
    Successor successor;
} DrawnEdge;

static void note_state(void *context, uint32_t state, const Value *marking) {
    Drawn *drawn = context;
    if (!state) drawn->markings->len = drawn->edges->len = 0;

    const char *counts = "";
    for (uint32_t place = 0; place < drawn->incidence->places.count; place++)
        counts = text("%s %d", counts, (int)marking[place].integer);
    g_ptr_array_add(drawn->markings, (void *)counts);
}

static void note_successor(void *context, Successor successor) {
    Drawn *drawn = context;
    g_array_append_vals(drawn->edges, &(DrawnEdge){drawn->markings->len - 1, successor}, 1);
}

static uint32_t follow(const Drawn *drawn, uint32_t from, LanFiring firing, const char *source) {
    for (guint i = 0; i < drawn->edges->len; i++) {
        DrawnEdge edge = g_array_index(drawn->edges, DrawnEdge, i);
        Phase phase = drawn->incidence->moves.items[edge.successor.move].phase;
        if (edge.from == from && phase.event->id == firing.element && phase.start == g_str_equal(firing.event, "start"))
            return edge.successor.target;
    }
    FAIL("the explorer lacks the %s of element %zu at %s in\n%s", firing.event, firing.element, firing.time, source);
}

TEST(every_run_is_a_path_of_the_explorer) {
    unsigned firings = 0;
    for (uint32_t seed = (uint32_t)first_sample(); seed < first_sample() + sample_count(400); seed++) {
        const char *source = counting_net(seed);
        const Net *net = parse(source);
        g_autoptr(LanError) error = nullptr;
        g_autoptr(GPtrArray) markings = g_ptr_array_new();
        g_autoptr(GArray) edges = g_array_new(false, false, sizeof(DrawnEdge));
        Space *space = space_new(net, 100000, test_arena(), &error);
        Drawn drawn = {space_incidence(space), markings, edges};
        Exploration found;
        assert_true(space_explore(space, &(SpaceVisitor){note_state, note_successor, &drawn}, &found, &error) &&
                    found.complete);

        g_autoptr(LanStepper) stepper = lan_stepper_new(net, nullptr, seed, &error);
        LanFiring firing;
        uint32_t at = 0;
        for (int step = 0; step < 40 && lan_stepper_next(stepper, INFINITY, &firing, &error); step++, firings++) {
            at = follow(&drawn, at, firing, source);
            const char *counts = "";
            EACH (place, drawn.incidence->places)
                counts = text("%s %d", counts, (int)lan_stepper_count(stepper, place->id));
            assert_string_equal(markings->pdata[at], counts);
        }
        assert_no_error(error);
    }
    assert_true(firings > 10 * sample_count(400));
}

static const char *why(const LanStepper *stepper, const Element *event) {
    return arena_own(test_arena(), lan_stepper_why(stepper, event->id), g_free);
}

TEST(the_working_token_comes_from_the_first_arc_that_takes_one) {
    const Net *net = parse("token { k: int }; register n = 0; queue a initial [{k = 1}]; queue b initial [{k = 2}]\n"
                           "transition t { from (n) a, b; when k == 1 }");
    g_autoptr(LanError) error = nullptr;
    g_autoptr(LanStepper) stepper = lan_stepper_new(net, nullptr, 1, &error);
    assert_string_equal(why(stepper, net_find_element(net, "t")), "`when k == 1` does not hold; k is 2");
}

TEST(every_hindrance_is_named) {
    const Net *net = parse(
        "token { k: int }; queue a initial [{k = 1}]; queue b initial [{k = 2}]; queue none; place full initial 1\n"
        "transition short { from 2 a, none; to full }; transition odd { from a, b; match k }\n"
        "transition broken { from a; when 1 / count(none) > 0 }");
    g_autoptr(LanError) error = nullptr;
    g_autoptr(LanStepper) stepper = lan_stepper_new(net, nullptr, 1, &error);
    assert_string_equal(
        why(stepper, net_find_element(net, "short")),
        "`a` has 1 of the 2 tokens that it needs\n`none` is empty\n`full` has no room: it holds 1 of 1");
    assert_string_equal(why(stepper, net_find_element(net, "odd")), "no tokens of its positions have the same `k`");
    assert_contains(why(stepper, net_find_element(net, "broken")), "cannot be worked out");
}

TEST(why_tells_never_from_a_pause_and_gives_what_is_taken) {
    const Net *net = parse("token { k: int }; queue a initial [{k = 1}]; queue b initial [{k = 7}, {k = 2}]\n"
                           "activity stuck { servers 1; initial 1; delay never }; transition late { after never }\n"
                           "activity held { servers 1; initial 1; delay 1; pause when count(a) > 0 }\n"
                           "transition pair { from a, b by k; when b.k < k }; transition tick { after 1 }");
    g_autoptr(LanError) error = nullptr;
    g_autoptr(LanStepper) stepper = lan_stepper_new(net, nullptr, 1, &error);
    assert_true(lan_stepper_next(stepper, INFINITY, &(LanFiring){}, &error));

    assert_contains(why(stepper, net_find_element(net, "stuck")), "finish: what is inside never ripens");
    assert_contains(why(stepper, net_find_element(net, "held")), "finish: it is paused");
    assert_string_equal(why(stepper, net_find_element(net, "late")), "it is enabled, but its timer never ends");
    assert_contains(why(stepper, net_find_element(net, "pair")), "taken(b).k is 2; k is 1");
}

/* The first start or untimed transition in order that `why` calls enabled, or null. */
static const Element *first_enabled(const LanStepper *stepper, Elements events) {
    EACH (event, events) {
        const char *enabled = event->kind == ELEMENT_ACTIVITY ? "start: it is enabled" : "it is enabled";
        if (!is_timed_transition(event) && g_str_has_prefix(why(stepper, event), enabled)) return event;
    }
    return nullptr;
}

TEST(what_why_calls_enabled_fires_in_its_turn) {
    unsigned foretold = 0;
    for (uint64_t seed = first_sample(); seed < first_sample() + sample_count(300); seed++) {
        const char *source = generate_net(test_arena(), seed).source;
        const Net *net = parse(source);
        Elements events = net_events_in_order(net, test_arena());
        g_autoptr(LanError) error = nullptr;
        g_autoptr(LanStepper) stepper = lan_stepper_new(net, nullptr, seed, &error);

        double now = 0;
        for (int step = 0; step < 30; step++) {
            const Element *expected = first_enabled(stepper, events);
            LanFiring firing;
            bool goes_on = lan_stepper_next(stepper, INFINITY, &firing, &error);
            if (!goes_on && expected && !error && !net->stops.count)
                FAIL("`%s` did not fire in\n%s", expected->name, source);
            if (!goes_on) break;

            /* Only a finish, or a rival by weight, can get ahead of it. And only the clock enables anything unseen. */
            const Element *fired = net->elements.items[firing.element];
            bool takes_turn = !is_timed_transition(fired) && !g_str_equal(firing.event, "finish");
            bool is_right = expected ? firing.at == now && !is_timed_transition(fired) : !takes_turn || firing.at > now;
            if (expected && takes_turn) is_right &= fired == expected || (fired->weight && expected->weight);
            if (!is_right)
                FAIL("`%s` fired at %s, and `why` had %s, in\n%s", fired->name, firing.time,
                     expected ? expected->name : "none", source);
            foretold += fired == expected;
            now = firing.at;
        }
    }
    assert_true(foretold > 5 * sample_count(300));
}

RUN_TESTS(T(what_takes_time_holds_nothing_back), T(successors_have_their_rates_and_weights),
          T(every_run_is_a_path_of_the_explorer), T(the_working_token_comes_from_the_first_arc_that_takes_one),
          T(every_hindrance_is_named), T(why_tells_never_from_a_pause_and_gives_what_is_taken),
          T(what_why_calls_enabled_fires_in_its_turn))
