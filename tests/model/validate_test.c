/* Each invariant of a net is caught when it is broken, and no reader breaks one. */
#include "model/validate.h"
#include "tests/support/generator.h"
#include "tests/support/support.h"

#include <glob.h>

static const char sound[] =
    "net sound(size = 2) {\n"
    "  step 0.5; token { job: int; born: time }; extern twice(real): real\n"
    "  input in; output out; place spot; queue line capacity size initial [{job = 1, born = 2}]; queue sorted by job\n"
    "  register n = 0; register cells: int[3] = [1, 2, 3]; register level: real = 0 flow 1\n"
    "  gate low = n < 5; gate open = low and now > 2; gate urgent = job > 3\n"
    "  transition pick { from in where job > 0; to line; when open; priority 1; weight 2 }\n"
    "  transition pair { from line, sorted; to spot; match job; rate 3 }\n"
    "  activity work { from spot; to out; servers 1; delay exponential(1); until n > 0; pause when n > 9\n"
    "    start { let x = n + 1; cells[x] = head(line).job; if low { let y = 1; n = y } else { n = 2 } }\n"
    "    finish { for i in 1..2 { n = i }; observe seen = twice(level) } }\n"
    "  activity source { to sorted; servers 1; delay 1 }\n"
    "  const table = [[1, 2], [3]]\n"
    "  transition route { from line, sorted where job > line.job by born; to sorted if goes; rate 1\n"
    "    do { let goes = sorted.job > 1; n = table[n][0]; n = [n, 2][n]; n = let d = poisson(1) in d * d } }\n"
    "  watch waiting = blocked(work); stop when n > 100\n"
    "}";

static Net *net, *other;
static Builder *build;

static void start_afresh(void) {
    static LanError *error;
    static Builder builder;
    assert_no_error(error);
    net = parse(sound);
    other = parse(sound);
    builder = (Builder){net, &error, NOWHERE};
    build = &builder;
}

static Element *at(const char *name) { return net_find_element(net, name); }
static Channel *channel(const char *name) { return net_find_channel(net, name); }
static Statement *starting(uint32_t index) { return &at("work")->start.items[index]; }
static Statement *finishing(uint32_t index) { return &at("work")->finish.items[index]; }
static Statement *routing(uint32_t index) { return &at("route")->finish.items[index]; }
static const Expression *number(int64_t value) { return make_int(build, value); }
static const Expression *reading(const char *name) { return make_read(build, at(name)); }
static const Expression *positive(const Expression *value) { return make_binary(build, OP_GREATER, value, number(0)); }

/* Puts a copy of the node in its slot, to be tampered with. */
static Expression *own(const Expression **slot) {
    Expression *copy = expression_clone(net->arena, *slot);
    *slot = copy;
    return copy;
}

static void assert_caught(const char *name, const char *invariant) {
    g_autoptr(LanError) error = nullptr;
    if (validate_net(net, "the test", &error)) FAIL("`%s` got past: %s", name, invariant);
    assert_contains(error->message, "internal error after the test: ");
    assert_contains(error->message, text("`%s` breaks the invariant that %s", name, invariant));
}

#define CAUGHT(name, invariant, ...) (start_afresh(), (void)(__VA_ARGS__), assert_caught(name, invariant))

static void assert_valid(const Net *valid) {
    LanError *error = nullptr;
    if (!validate_net(valid, "reading", &error)) FAIL("%s\n%s", error->message, written(valid));
}

TEST(ids_and_names) {
    CAUGHT("sound", "the resolution is above zero", net->resolution.numerator = 0);
    CAUGHT("sound", "the resolution is above zero, and the step is not below", net->step = -1);

    const char *indexed = "an id is the index";
    CAUGHT("line", indexed, at("line")->id++);
    CAUGHT("waiting", indexed, channel("waiting")->id = 99);
    CAUGHT("job", indexed, ((Attribute *)net->attributes.items[0])->index = 1);
    CAUGHT("twice", indexed, ((External *)net->externals.items[0])->index = 1);

    CAUGHT("a\tb", "a name can be written", at("line")->name = "a\tb");
    CAUGHT("", "a name can be written", channel("seen")->name = "");
    CAUGHT("spot", "names are unique", at("line")->name = "spot");
    CAUGHT("size", "names are unique", at("line")->name = "size");
    CAUGHT("seen", "names are unique", channel("waiting")->name = "seen");
    CAUGHT("job", "names are unique", ((Attribute *)net->attributes.items[1])->name = "job");
}

TEST(references) {
    const char *foreign = "an element that is referred to belongs to this net";
    CAUGHT("pick", foreign, at("pick")->to.items[0].position = net_find_element(other, "line"));
    CAUGHT("low", foreign, at("low")->condition = net_find_element(other, "low")->condition);
    CAUGHT("sound", foreign, net->stops = other->stops);
    CAUGHT("pair", "an element that is referred to is present", net_remove_element(net, at("spot")));
    CAUGHT("work", "an element that is referred to is present", net_remove_element(net, at("cells")));

    const char *attribute = "an attribute that is referred to belongs to this net";
    CAUGHT("pair", attribute, at("pair")->match = other->attributes.items[0]);
    CAUGHT("sorted", attribute, at("sorted")->key = make_attribute(build, other->attributes.items[0]));
    CAUGHT("line", attribute, at("line")->initial.tokens.items[0].items[0].attribute = other->attributes.items[0]);

    CAUGHT("work", "a channel that is referred to belongs", finishing(1)->channel = net_find_channel(other, "seen"));
    CAUGHT("out", "a channel that is referred to belongs", at("out")->channel = net_find_channel(other, "out"));
    CAUGHT("work", "a C function that is called belongs", net->externals = other->externals);
    CAUGHT("line", "a parameter stands only in the formula", at("line")->capacity = at("line")->capacity->formula);
}

TEST(scopes) {
    const char *scope = "a variable is used only in its scope";
    CAUGHT("work", scope, *starting(0) = *starting(1));
    CAUGHT("work", scope, starting(2)->otherwise.items[0] = starting(2)->body.items[1]);
    CAUGHT("work", scope, *finishing(1) = *starting(1));
    CAUGHT("work", scope, *finishing(1) = finishing(0)->body.items[0]);
    CAUGHT("work", scope, at("work")->delay = starting(0)->target);
    CAUGHT("work", "a variable is declared once", *starting(1) = *starting(0));
    CAUGHT("work", "`let` and `for` declare a variable", starting(0)->target = reading("n"));
}

TEST(expressions) {
    CAUGHT("low", "an expression that is needed is there", own(&at("low")->condition)->operands[1] = nullptr);
    CAUGHT("low", "an operator has as many operands", own(&at("low")->condition)->count = 1);
    CAUGHT("work", "an element is read as its kind allows", at("cells")->length = 0, at("cells")->values.count = 1);
    CAUGHT("low", "an element is read as its kind allows",
           at("low")->condition = positive(make_count(build, at("pick"))));
    CAUGHT("work", "a draw names its stream", own(&at("work")->delay)->stream = nullptr);

    const char *typed = "the type of an expression fits";
    CAUGHT("low", typed, own(&at("low")->condition)->operands[1] = make_real(build, 5));
    CAUGHT("work", typed, own(&starting(0)->value)->type = TYPE_REAL);
    CAUGHT("work", typed, own(&starting(1)->target)->operands[0] = make_real(build, 1));
    CAUGHT("work", typed, own(&finishing(1)->value)->operands[0] = reading("n"));
    CAUGHT("sorted", typed, own(&at("sorted")->key)->type = TYPE_TIME);

    CAUGHT("work", "the traits of an expression", own(&at("work")->delay)->traits = 0);
    CAUGHT("open", "the traits of an expression", at("low")->condition = reading("urgent"));
    CAUGHT("low", "the depth and size", own(&at("low")->condition)->depth++);
    CAUGHT("low", "the depth and size", own(&at("low")->condition)->size++);
    CAUGHT("low", "no gate depends on itself", at("low")->condition = reading("low"));
    CAUGHT("low", "no gate depends on itself", at("open")->condition = reading("low"),
           at("low")->condition = reading("open"));
}

TEST(what_may_stand_where) {
    const char *constant = "capacities, priorities and initial values are constants";
    CAUGHT("line", constant, at("line")->capacity = reading("n"));
    CAUGHT("pick", constant, at("pick")->priority = reading("n"));
    CAUGHT("cells", constant, at("cells")->values.items[1] = reading("n"));
    CAUGHT("size", constant, net->parameters.items[0]->value = reading("n"));

    const char *typed = "an expression has the type that its place needs";
    CAUGHT("pick", typed, at("pick")->condition = reading("n"));
    CAUGHT("pick", typed, at("pick")->weight = number(1));
    CAUGHT("pick", typed, at("pick")->priority = make_real(build, 1));
    CAUGHT("level", typed, at("level")->values.items[0] = number(0));
    CAUGHT("work", typed, starting(1)->value = make_real(build, 1));
    CAUGHT("work", typed, starting(2)->value = number(1));
    CAUGHT("work", typed, finishing(0)->last = make_real(build, 1));
    CAUGHT("work", typed, channel("seen")->type = TYPE_INT);
    CAUGHT("waiting", typed, channel("waiting")->type = TYPE_REAL);

    CAUGHT("pair", "only statements and delays draw", at("pair")->rate = at("work")->delay);
    CAUGHT("work", "attributes are read only where", at("work")->pause = reading("urgent"));
    CAUGHT("sound", "attributes are read only where", net->stops.items[0] = reading("urgent"));
    CAUGHT("work", "only a watch reads `blocked`", starting(0)->value = channel("waiting")->watched);
    CAUGHT("pair", "a condition reads `now` only",
           at("pair")->rate = make_converted(build, make_clock(build, OP_NOW), TYPE_REAL));
    CAUGHT("level", "only a net with a step", net->step = 0);
    CAUGHT("sorted", "only a net with a step", net->step = 0, at("sorted")->key = make_clock(build, OP_GRID_TIME));
}

TEST(statements) {
    const char *parts = "a statement has the parts of its kind";
    CAUGHT("work", parts, finishing(0)->last = nullptr);
    CAUGHT("work", parts, starting(1)->target = nullptr);
    CAUGHT("work", parts, starting(1)->channel = channel("seen"));
    CAUGHT("work", parts, starting(1)->body = starting(2)->otherwise);
    CAUGHT("work", "only registers, attributes and variables", starting(1)->target = make_count(build, at("line")));
}

TEST(positions_and_registers) {
    const char *clauses = "an element has the clauses of its kind";
    CAUGHT("spot", clauses, at("spot")->capacity = number(2));
    CAUGHT("line", clauses, at("line")->condition = reading("low"));
    CAUGHT("urgent", clauses, at("urgent")->condition = nullptr);
    CAUGHT("n", clauses, at("n")->initial.count = number(1));

    CAUGHT("line", "capacities and markings are not negative", at("line")->capacity = number(-1));
    CAUGHT("line", "a marking is a count or a list", at("line")->initial.count = number(1));
    CAUGHT("spot", "a marking is within the capacity", at("spot")->initial.count = number(2));
    CAUGHT("work", "a marking is within the capacity", at("work")->initial.count = number(2));
    CAUGHT("line", "an initial token sets each attribute once",
           at("line")->initial.tokens.items[0].items[1] = at("line")->initial.tokens.items[0].items[0]);
    CAUGHT("sorted", "a queue has one order", at("sorted")->lifo = true);

    CAUGHT("line", "a position has the shape", at("line")->required[REQUIRE_UNBLOCKED] = true);
    CAUGHT("sorted", "a position has the shape", at("sorted")->required[REQUIRE_PRIVATE] = true);
    CAUGHT("n", "only a position is `unblocked`", at("n")->required[REQUIRE_PRIVATE] = true);

    CAUGHT("cells", "a register has one initial value", at("cells")->values.count = 2);
    CAUGHT("n", "a register has one initial value", at("n")->values.count = 0);
    CAUGHT("n", "only a single real flows", at("n")->flow = at("level")->flow);
}

TEST(ports_and_channels) {
    CAUGHT("in", "a port is a plain queue", at("in")->capacity = number(1));
    CAUGHT("in", "a port is a plain queue", at("in")->initial.count = number(1));
    CAUGHT("out", "just the outputs have a channel", at("out")->channel = nullptr);
    CAUGHT("in", "just the outputs have a channel", at("in")->channel = channel("out"));
    CAUGHT("out", "an output's channel has its name", channel("out")->name = "exit");
    CAUGHT("work", "nothing takes from an output", at("work")->from = at("work")->to);

    const char *fed = "a channel is fed as its kind says";
    CAUGHT("work", fed, finishing(1)->channel = channel("waiting"));
    CAUGHT("waiting", fed, channel("waiting")->watched = nullptr);
    CAUGHT("seen", fed, channel("seen")->watched = reading("level"));
    CAUGHT("out", fed, at("out")->channel = nullptr, at("out")->port = PORT_NONE);
}

TEST(events) {
    CAUGHT("pick", "an element has the clauses of its kind", at("pick")->until = reading("low"));
    CAUGHT("pick", "an element has the clauses of its kind", at("pick")->start = at("work")->start);
    CAUGHT("work", "an element has the clauses of its kind", at("work")->rate = at("pair")->rate);

    CAUGHT("pick", "an arc has a position and a count", at("pick")->to.items[0].position = at("work"));
    CAUGHT("pick", "an arc has a position and a count", at("pick")->to.items[0].count = nullptr);
    CAUGHT("pick", "an arc's count is not negative", at("pick")->to.items[0].count = number(-1));
    CAUGHT("pick", "only an arc that takes has a `where`", at("pick")->to.items[0].where = reading("low"));

    const char *picks = "`where` and `match` each pick one token";
    CAUGHT("pick", picks, at("pick")->from.items[0].count = number(2));
    CAUGHT("pair", picks, at("pair")->from.items[0].where = reading("low"));
    CAUGHT("pair", picks, at("pair")->from.items[0].position = at("sorted"));
    CAUGHT("pair", picks, at("pair")->from.count = 1);

    CAUGHT("source", "an activity that takes nothing has servers", at("source")->capacity = nullptr);
    CAUGHT("pair", "a transition has at most one of", at("pair")->delay = number(1));
    CAUGHT("pick", "a transition has at most one of", at("pick")->delay = number(1));
    CAUGHT("pair", "a rate names its stream", at("pair")->rate_stream = nullptr);
    CAUGHT("pick", "a rate names its stream, and a weight its group", at("pick")->group = nullptr);
}

TEST(what_is_removed_or_dropped_does_not_count) {
    start_afresh();
    Element *gate = at("urgent");
    net_remove_element(net, gate);
    gate->name = "low";
    gate->condition = nullptr;
    channel("waiting")->dropped = true;
    channel("waiting")->name = "seen";

    LanError *error = nullptr;
    validate_net(net, "the test", &error);
    assert_no_error(error);
}

TEST(parts_are_validated_alone) {
    start_afresh();
    at("pair")->rate_stream = nullptr;
    g_autoptr(LanError) error = nullptr;
    assert_true(validate_element(net, at("work"), "the test", &error));
    assert_true(validate_watches_and_stops(net, "the test", &error));
    assert_false(validate_element(net, at("pair"), "the test", &error));
    assert_int_equal(error->line, 7);
}

/* Returns in how many of the Petri net formats it could be written. */
static unsigned assert_valid_in_every_format(const char *source) {
    LanError *error = nullptr;
    Net *read = lan_net_parse(source, strlen(source), "generated", nullptr, &error);
    assert_no_error(error);
    assert_valid(read);

    unsigned formats = 0;
    for (LanFormat format = LAN_FORMAT_PNML; format <= LAN_FORMAT_PNPRO; format++) {
        g_autoptr(LanError) refusal = nullptr;
        g_autofree char *saved = lan_net_text(read, format, &refusal);
        if (!saved) continue;

        Net *reread = lan_net_parse(saved, strlen(saved), "saved", nullptr, &error);
        assert_no_error(error);
        assert_valid(reread);
        lan_net_free(reread);
        formats++;
    }

    lan_net_watch_all(read);
    assert_valid(read);
    lan_net_free(read);
    return formats;
}

TEST(generated_nets_are_read_as_valid) {
    unsigned petri_files = 0;
    for (uint64_t seed = first_sample(); seed < first_sample() + sample_count(300); seed++) {
        Arena *arena = arena_new();
        petri_files += assert_valid_in_every_format(generate_net(arena, seed).source);
        petri_files += assert_valid_in_every_format(generate_petri_net(arena, seed));
        petri_files += assert_valid_in_every_format(generate_process_net(arena, seed));
        arena_release(arena);
    }
    assert_true(petri_files >= sample_count(300));
}

/* Returns how many of the files are models. */
static unsigned assert_files_valid(const char *pattern) {
    glob_t found = {};
    glob(pattern, GLOB_BRACE, nullptr, &found);

    unsigned models = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        g_autoptr(LanError) refusal = nullptr;
        Net *read = lan_net_read(found.gl_pathv[i], nullptr, &refusal);
        if (read) assert_valid(read);
        models += read != nullptr;
        lan_net_free(read);
    }
    globfree(&found);
    return models;
}

TEST(files_are_read_as_valid) {
    assert_true(assert_files_valid(SOURCE_DIR "/{examples,examples/*,tests/cases,tests/bench/studies}/*.lan") > 30);

    const char *corpus = g_getenv("LANFOLD_CORPUS");
    if (corpus) assert_true(assert_files_valid(text("%s/{gspn,pnml}/*.{pnml,PNPRO,xml,tapn}", corpus)) > 30);
}

static const Expression *job_taken_from(const char *name) {
    return make_taken(build, at(name), net->attributes.items[0]);
}

TEST(taken_tokens) {
    const char *chosen = "`taken` reads a token that is sure to be chosen";
    CAUGHT("route", chosen, routing(1)->value = job_taken_from("spot"));
    CAUGHT("route", chosen, at("route")->from.items[0].count = reading("n"));
    CAUGHT("route", chosen, at("route")->from.items[0].where = positive(job_taken_from("line")));
    CAUGHT("route", chosen, at("route")->from.items[0].where = positive(job_taken_from("sorted")));
    CAUGHT("work", chosen, at("work")->until = positive(job_taken_from("spot")));
    CAUGHT("work", chosen, finishing(0)->last = job_taken_from("spot"));
    CAUGHT("work", chosen, at("work")->to.items[0].count = job_taken_from("spot"));
    CAUGHT("urgent", chosen, at("urgent")->condition = positive(job_taken_from("line")));
    CAUGHT("sound", chosen, net->stops.items[0] = positive(job_taken_from("line")));

    start_afresh();
    starting(0)->value = at("work")->delay = job_taken_from("spot");
    assert_valid(net);
}

TEST(keys_tables_and_options) {
    const char *top = "a key stands only at the top of a `where`";
    CAUGHT("route", top, at("route")->condition = at("route")->from.items[1].where);
    CAUGHT("route", top,
           at("route")->from.items[1].where = make_unary(build, OP_NOT, at("route")->from.items[1].where));
    CAUGHT("route", "a table is read down to a cell", own(&routing(1)->value)->count = 1);

    const char *typed = "the type of an expression fits";
    CAUGHT("route", typed, own(&routing(1)->value)->operands[1] = make_real(build, 0));
    CAUGHT("route", typed, own(&routing(2)->value)->operands[2] = make_real(build, 2));
    CAUGHT("route", typed, own(&routing(2)->value)->count = 1);
    CAUGHT("route", typed, own(&routing(3)->value)->operands[0] = make_real(build, 1));
    CAUGHT("route", typed, own(&at("route")->from.items[1].where)->operands[0] = number(1));
    CAUGHT("route", "a variable is used only in its scope", routing(3)->value = routing(3)->value->operands[1]);
}

TEST(late_arcs) {
    CAUGHT("route", "a count that reads variables reads nothing else",
           at("route")->to.items[0].count = make_binary(build, OP_ADD, at("route")->to.items[0].count, reading("n")));
    CAUGHT("route", "a count that reads variables is for a position that always has room",
           at("sorted")->capacity = number(9));

    const char *scope = "a variable is used only in its scope";
    CAUGHT("route", scope, *routing(0) = *routing(1));
    CAUGHT("work", scope, at("work")->to.items[0].count = starting(0)->target);
    CAUGHT("work", scope, at("work")->to.items[0].count = finishing(0)->target);
    CAUGHT("route", scope, at("route")->condition = routing(0)->target);
}

RUN_TESTS(T(ids_and_names), T(references), T(scopes), T(expressions), T(what_may_stand_where), T(statements),
          T(positions_and_registers), T(ports_and_channels), T(events), T(what_is_removed_or_dropped_does_not_count),
          T(parts_are_validated_alone), T(generated_nets_are_read_as_valid), T(files_are_read_as_valid),
          T(taken_tokens), T(keys_tables_and_options), T(late_arcs))
