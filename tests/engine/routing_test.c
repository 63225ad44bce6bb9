/* Computed arcs of every width, on every engine against the reference interpreter. */
#include "engine/program/program.h"
#include "tests/support/reference.h"
#include "tests/support/support.h"

enum { UNTIL = 60 };

/* One for each kind of store, and a family whose members differ. */
static const char *const lanes[] = {
    "queue lane[i]; activity run[i] { from lane[i]; servers 1; delay 2; finish { observe left = 100 * id + i } }",
    "queue lane[i] by -id; activity run[i] { from lane[i]; servers 1; delay 9; start { observe left = id } }",
    "queue lane[i]; transition run[i] { from lane[i]; do { observe left = 100 * id + i } }",
    "queue lane[i]; transition run[i] { from 2 lane[i]; do { observe left = i } }",
    "queue lane[i] capacity 2; activity run[i] { from lane[i]; servers 1; delay 9; start { observe left = id } }",
    ("if i % 2 == 0 { output lane[i] } else { queue lane[i] capacity 2\n"
     "  transition run[i] { from lane[i]; after 3; do { observe left = id } } }")};
static const char *const ways[] = {"lane[goal]", "(id % 3) lane[goal] if id % 5 != 0",
                                   "lane[goal], lane[(goal + id) % width]"};
static const int widths[] = {3, 8, 9, 70};

static const Net *routing_net(const char *lane, const char *way, int width) {
    return parse(text("const width = %d; token { id: int, goal: int }; register ids = 0\n"
                      "activity send { to %s; servers 2; delay exponential(0.2)\n"
                      "  start { ids += 1; id = ids; goal = uniform_int(0, width - 1) } }\n"
                      "for i in 0..width - 1 { %s }",
                      width, way, lane));
}

static void assert_agrees(const Net *net, bool also_natively) {
    const char *expected =
        reaction_from_csv(reference_run(test_arena(), net, (ReferenceOptions){UNTIL, .seed = 1}).events);
    assert_contains(expected, "left: ");
    assert_string_equal(reaction(net, LAN_ENGINE_INTERPRET, UNTIL), expected);
    if (also_natively) assert_string_equal(reaction(net, LAN_ENGINE_NATIVE, UNTIL), expected);
}

TEST(a_token_reaches_the_lane_that_its_index_picks) {
    compile_quickly(true);
    unsigned variant = 0;
    for (size_t lane = 0; lane < G_N_ELEMENTS(lanes); lane++)
        for (size_t way = 0; way < G_N_ELEMENTS(ways); way++)
            for (size_t width = 0; width < G_N_ELEMENTS(widths); width++)
                assert_agrees(routing_net(lanes[lane], ways[way], widths[width]), variant++ % 7 == 2);
}

TEST(a_token_comes_from_the_lane_that_its_index_picks) {
    static const char *const sources[] = {"lane[argmax(count(lane[i]) for i in 0..width - 1)]", "2 lane[ids % width]",
                                          "order, lane[goal] if id % 3 != 0",
                                          "lane[ids % width] if ids % 2 == 0, order"};
    compile_quickly(true);
    for (size_t source = 0; source < G_N_ELEMENTS(sources); source++)
        for (size_t width = 0; width < G_N_ELEMENTS(widths); width++) {
            const char *lane = text("queue lane[i]; if i == 0 { queue order\n"
                                    "activity run { from %s; servers 1; delay 0.3; start { observe left = id } } }",
                                    sources[source]);
            assert_agrees(routing_net(lane, "lane[goal], order", widths[width]), source == width);
        }
}

static uint32_t code_size(int width) {
    Program *program = program_lower(
        parse(text("token { born: time }; for i in 1..%d { queue line[i] initial 1\n"
                   "activity serve[i] { from line[i]; to line[uniform_int(1, %d)]; servers 1; delay exponential(1)\n"
                   "  finish { observe stay = now - born; born = now } } }",
                   width, width)),
        (LoweringOptions){});
    EACH (shape, program->shapes) assert_false(shape.is_wide);

    uint32_t size = program->code.count;
    program_free(program);
    return size;
}

TEST(the_code_does_not_grow_with_the_number_of_lanes) { assert_int_equal(code_size(100), code_size(20)); }

RUN_TESTS(T(a_token_reaches_the_lane_that_its_index_picks), T(a_token_comes_from_the_lane_that_its_index_picks),
          T(the_code_does_not_grow_with_the_number_of_lanes))
