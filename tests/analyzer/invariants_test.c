#include "analyzer/linear/bounds.h"
#include "engine/states/space.h"
#include "tests/support/generator.h"
#include "tests/support/support.h"

static const char *analysed(const char *body, const char *options) {
    scratch_file("net.lan", text("net test { %s }", body));
    return shell("lanfold analyze net.lan %s", options).out;
}

TEST(flows_are_equations_in_the_models_names) {
    const char *out = analysed("queue idle initial 3; queue pairs; activity work { from 2 idle; to pairs; delay 1 }; "
                               "transition split { from pairs; to 2 idle }",
                               "--semiflows");
    assert_contains(out, "Minimal place semiflows (1)\n  idle + 2*pairs + 2*work = 3\n");
    assert_contains(out, "Minimal transition semiflows (1)\n  work.start + work.finish + split\n");
    assert_contains(out, "  idle   3\n  pairs  1\n  work   1\n");
}

TEST(what_varies_or_comes_from_outside_has_no_bound) {
    const char *out =
        analysed("input in; queue a initial 1; queue b; transition t { from a; to (count(in)) b }", "--invariants");
    assert_contains(out, "never change (0)");
    assert_contains(out, "  in  none found\n  a            1\n  b   none found\n");
}

TEST(implicit_unmarked_and_dead_parts_are_found) {
    const char *out =
        analysed("queue a initial 1; queue b; queue spare initial 2; queue s; queue t\n"
                 "transition go { from a, spare; to b; rate 1 }; transition back { from b; to a, spare; rate 1 }\n"
                 "transition both { from a, b; to a, b }; transition x { from s; to t }; transition y { from t; to s }",
                 "--invariants");
    assert_contains(out, "Implicit positions: spare\nNever marked: s, t\nNever enabled: both, x, y\n");
}

TEST(an_overflow_is_an_error) {
    scratch_file("net.lan", "net a { for i in 0..9 { queue q[i] }; for i in 1..9 { transition t[i] { from 1000003 q[i "
                            "- 1]; to 999983 q[i] } } }");
    assert_contains(shell("lanfold analyze net.lan --invariants").err, "limit of 64 bits");
}

TEST(structure_shows_loops_dependencies_and_loads) {
    json_t *report = shell_json(
        "lanfold analyze $ROOT/examples/line.lan --structure --json --set machines=2 --keep 'station[1].meter.leg'");
    assert_near(json_number_value(json_at(report, "loads/station[2].work.travel")), 0.8, 1e-9);
    assert_int_equal(json_array_size(json_at(report, "components")), 1);
    assert_int_equal(json_array_size(json_at(report, "loops")), 2);
    assert_null(strstr(arena_own(test_arena(), json_dumps(json_at(report, "depends_on"), 0), free), "station[2]"));
    assert_true(json_number_value(json_at(report, "largest_parts/station[1]")) >
                json_number_value(json_at(report, "largest_parts/conveyor[1]")));
    report = shell_json("lanfold analyze $ROOT/tests/bench/central.lan --structure --json");
    assert_string_equal(json_string_value(json_at(report, "bottleneck")), "cpu");
    assert_near(json_number_value(json_at(report, "loads/disk1")), 0.8, 1e-9);
    assert_near(
        json_number_value(json_at(shell_json("lanfold analyze $ROOT/examples/mm1.lan $ROOT/tests/bench/mm1.lan --json"),
                                  "after/complexity")),
        24, 0);
}

static const LanExploration *explored(const Net *net, uint64_t most) {
    LanError *error = nullptr;
    LanExploration *found = lan_explore(net, most, &error);
    assert_no_error(error);
    return arena_own(test_arena(), found, (GDestroyNotify)lan_exploration_free);
}

static void assert_space(const char *source, const char *expected) {
    const LanExploration *found = explored(parse(source), 0);
    const char *summary = text("%d states, %d edges, max %d, %d dead", (int)found->states, (int)found->edges,
                               (int)found->max_in_place, (int)found->dead_transitions.count);
    for (size_t i = 0; i < found->path.count; i++) summary = text("%s %s", summary, found->path.items[i]);
    assert_string_equal(summary, expected);
}

TEST(explore_follows_inhibitors_priorities_and_varying_arcs) {
    assert_space("queue q; transition t { to q; when count(q) < 300 }; transition u { from 300 q }",
                 "301 states, 301 edges, max 300, 0 dead");
    assert_space("queue q initial 1; transition low { from q }; transition high { from q; priority 1 }",
                 "2 states, 1 edges, max 1, 1 dead high");
    assert_space("queue q initial 3; place p; activity a { from q; to p; servers 1 }",
                 "4 states, 3 edges, max 3, 0 dead a.start a.finish a.start");
    assert_space("queue a initial 3; queue b; transition one { from a; to b }; transition all { from (count(b)) b; "
                 "when count(b) % 2 == 0 and count(b) > 0 }",
                 "6 states, 5 edges, max 3, 0 dead one one one");
    assert_contains(shell("echo 'net a { register r = 0; transition t { when r < 1 } }' | lanfold explore -").err,
                    "because of transition `t`");
    assert_int_equal(
        shell("echo 'net a { queue q; transition t { to q } }' | lanfold explore - --max-states 1000").code, 3);
}

typedef struct {
    const Incidence *incidence;
    Bounds *bounds;
    const bool *implicit;
} Claims;

static void check_marking(void *context, [[maybe_unused]] uint32_t state, const Value *marking) {
    const Claims *claims = context;
    for (uint32_t place = 0; place < claims->incidence->places.count; place++)
        assert_true(marking[place].integer <= place_bounds(claims->bounds)[place]);
    EACH (move, claims->incidence->moves) {
        unsigned lacking = 0, implicit = 0;
        EACH (need, move.needs)
            lacking += marking[need.index].integer < need.value,
                implicit += marking[need.index].integer < need.value && claims->implicit[need.index];
        assert_false(lacking == 1 && implicit == 1);
    }
}

static void pass_over([[maybe_unused]] void *context, [[maybe_unused]] Successor successor) {}

TEST(what_the_state_equation_claims_holds_in_every_reachable_marking) {
    unsigned dead = 0, implicit_count = 0;
    for (uint64_t seed = 0; seed < sample_count(600); seed++) {
        Arena *arena = arena_new();
        Space *space = space_new(parse(generate_petri_net(arena, seed)), 2000, arena, &(LanError *){nullptr});
        const Incidence *incidence = space_incidence(space);
        bool *implicit = NEW_ARRAY(arena, bool, incidence->places.count);
        Claims claims = {incidence, bounds_new(incidence, 1e9, arena), implicit};
        for (uint32_t place = 0; place < incidence->places.count; place++)
            implicit_count += implicit[place] = place_is_implicit(claims.bounds, place);
        Exploration found;
        assert_true(
            space_explore(space, &(SpaceVisitor){check_marking, pass_over, &claims}, &found, &(LanError *){nullptr}));
        for (uint32_t move = 0; move < incidence->moves.count; move++)
            if (move_is_dead(claims.bounds, move)) assert_false(found.fired[move] || !++dead);
        arena_release(arena);
    }
    assert_true(dead > sample_count(600) / 6 && implicit_count > sample_count(600) / 6);
}

RUN_TESTS(T(flows_are_equations_in_the_models_names), T(what_varies_or_comes_from_outside_has_no_bound),
          T(implicit_unmarked_and_dead_parts_are_found), T(an_overflow_is_an_error),
          T(structure_shows_loops_dependencies_and_loads), T(explore_follows_inhibitors_priorities_and_varying_arcs),
          T(what_the_state_equation_claims_holds_in_every_reachable_marking))
