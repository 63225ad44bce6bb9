/* The report, as a browser shows it. */
#include "tests/support/support.h"

#include <unistd.h>

enum { STEPS = 60 };

static const char *const probe =
    "const press = label => [...document.querySelectorAll('button')].find(b => b.textContent.includes(label)).click();"
    "const texts = (selector, root = document) => [...root.querySelectorAll(selector)].map(n => n.textContent);"
    "const marking = () => Object.fromEntries([...document.querySelectorAll('g.node')].map("
    "  node => [texts('text', node)[0], Number(texts('.badge', node)[0])]));"
    "const shown = () => ({marking: marking(), firings: texts('.firing')});"
    "const found = {};";

/* Runs the script in the page, and returns what it put in `found`. The page may neither log nor load anything. */
static json_t *drive(const char *arguments, const char *script) {
    if (shell("command -v chromium").code) skip();
    Execution made = shell("lanfold report %s -o page.html", arguments);
    assert_in_range(made.code, 0, 1);
    skip_if_brief();

    scratch_file(
        "driven.html",
        text("%s<script>%s%s; found.loads = performance.getEntriesByType('resource').length;"
             "document.documentElement.textContent = '@' + encodeURIComponent(JSON.stringify(found)) + '@'</script>",
             file_text(scratch_path("page.html")), probe, script));
    Execution done = shell("chromium --headless %s --disable-gpu --no-first-run --disable-background-networking "
                           "--disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile "
                           "--enable-logging=stderr --window-size=1366,768 --dump-dom \"file://$PWD/driven.html\"",
                           geteuid() ? "" : "--no-sandbox");
    assert_lacks(done.err, "CONSOLE"); /* the page's policy turns any attempt at a request into such a line */
    g_auto(GStrv) pieces = g_strsplit(done.out, "@", 3);
    assert_int_equal(g_strv_length(pieces), 3);
    g_autofree char *decoded = g_uri_unescape_string(pieces[1], nullptr);
    json_t *found = json_loads(decoded, 0, nullptr);
    assert_int_equal(json_integer_value(json_at(found, "loads")), 0);
    return arena_own(test_arena(), found, (GDestroyNotify)json_delete);
}

static const char *text_at(json_t *list, size_t index) { return json_string_value(json_array_get(list, index)); }

static bool holds(json_t *list, const char *wanted) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (g_str_equal(text_at(list, i), wanted)) return true;
    return false;
}

static void apply_firing(const Net *net, const char *name, const char *event, int64_t *counts) {
    EACH (element, net->elements) {
        if (!g_str_equal(element->name, name)) continue;
        bool takes = !g_str_equal(event, "finish"), gives = !g_str_equal(event, "start");
        EACH (arc, element->from) counts[arc.position->id] -= takes * arc.count->value.integer;
        EACH (arc, element->to) counts[arc.position->id] += gives * arc.count->value.integer;
        counts[element->id] += takes - gives;
    }
}

TEST(the_player_shows_the_markings_of_the_trace) {
    const char *path = scratch_file(
        "shop.lan", "net shop { token { born: time }\n queue waiting\n queue done\n queue tools initial 2\n"
                    "activity arrive { to waiting; servers 1; delay exponential(1); finish { born = now } }\n"
                    "activity work { from waiting, tools; to done, tools; delay exponential(2.5) }\n"
                    "transition ship { from 2 done; do { observe age = now - born } } }");
    const Net *net = read_net(path, "");
    json_t *found =
        drive("shop.lan --seed 7",
              text("found.steps = []; for (let i = 0; i < %d; i++) press('Step'), found.steps.push(shown());"
                   "press('Back'); found.back = shown();"
                   "const scrubber = document.querySelector('input'); scrubber.value = 10;"
                   "scrubber.dispatchEvent(new Event('input')); found.scrubbed = shown();"
                   "[...document.querySelectorAll('g.node')].find(n => n.textContent.includes('work'))"
                   ".dispatchEvent(new Event('click')); found.inspector = texts('.inspector')[0];"
                   "press('Play'); found.playing = shown(); press('Pause')",
                   STEPS));
    json_t *steps = json_at(found, "steps");
    g_auto(GStrv) trace = g_strsplit(shell("lanfold run shop.lan --seed 7 --until 100 --trace -").out, "\n", -1);
    int64_t *counts = NEW_ARRAY(test_arena(), int64_t, net->elements.count);
    EACH (element, net->elements) counts[element->id] = marking_size(&element->initial);
    for (size_t i = 0; i < STEPS; i++) {
        g_auto(GStrv) cells = g_strsplit(trace[i + 1], ",", -1);
        json_t *step = json_array_get(steps, i);
        apply_firing(net, cells[1], cells[2], counts);
        assert_contains(text_at(json_at(step, "firings"), 0), text("%s %s at %s", cells[1], cells[2], cells[0]));
        EACH (element, net->elements)
            assert_int_equal(json_integer_value(json_at(step, text("marking/%s", element->name))), counts[element->id]);
    }
    assert_true(json_equal(json_at(found, "back"), json_array_get(steps, STEPS - 2)));
    assert_true(json_equal(json_at(found, "scrubbed"), json_array_get(steps, 9)));
    assert_true(json_equal(json_at(found, "playing"), json_array_get(steps, 10)));
    assert_contains(json_string_value(json_at(found, "inspector")), "{born = ");
}

TEST(a_witness_is_played_up_to_the_difference) {
    const char *source = "net n { register k: int = 0\n activity tick { servers 1; delay 1; finish { k = k + 1; "
                         "observe seen = min(k, %d) } } }";
    scratch_file("a.lan", text(source, 9));
    scratch_file("b.lan", text(source, 4));
    json_t *found = drive("a.lan b.lan",
                          "found.tiles = texts('.tiles')[0]; found.pairs = [];"
                          "for (let i = 0; i < 20; i++) found.pairs.push(texts('.firing').join(' | ')), press('Back')");
    assert_contains(json_string_value(json_at(found, "tiles")), "different");
    assert_true(holds(json_at(found, "pairs"), "tick finish at 5 · seen = 5 | tick finish at 5 · seen = 4"));
    assert_true(holds(json_at(found, "pairs"), "tick finish at 4 · seen = 4 | tick finish at 4 · seen = 4"));
    assert_true(holds(json_at(found, "pairs"), "The initial state | The initial state"));
}

TEST(an_optimized_net_stands_beside_its_original) {
    json_t *found = drive("$ROOT/examples/line.lan --optimize --effort 0.1 --until 100 --sweep machines=2,3",
                          "found.text = texts('header, section').join(' '); found.faded = texts('.gone').length;"
                          "found.charts = texts('.chart').length;"
                          "for (const view of document.querySelectorAll('.picture select')) view.value = "
                          "'Dependencies', view.dispatchEvent(new Event('change'))");
    static const char *const expected[] = {"Verdictequivalent", "What the optimizer did", "fuse-transition",
                                           "branches covered",  "What S is made of",      "±"};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_contains(json_string_value(json_at(found, "text")), expected[i]);
    assert_true(json_integer_value(json_at(found, "faded")) > 0);
    assert_int_equal(json_integer_value(json_at(found, "charts")), 3);
}

TEST(names_stay_text) {
    static const char *const names[] = {"<b>\"x\"</b> & \\", "Очередь", "</script><!--", "@DATA@", "__proto__"};
    GString *source = g_string_new("net n {\n");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_string_append_printf(source, "place `%s` initial 1\n watch `%s.n` = count(`%s`)\n", names[i], names[i],
                               names[i]);
    scratch_file("odd.lan", text("%s activity a { servers 1; delay 1 } }", source->str));
    g_string_free(source, true);
    json_t *found =
        drive("odd.lan",
              "found.names = texts('g.node > text'); found.cells = texts('td'); found.bold = texts('svg b, td b')");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        assert_true(holds(json_at(found, "names"), names[i]));
        assert_true(holds(json_at(found, "cells"), text("%s.n", names[i])));
    }
    assert_false(holds(json_at(found, "bold"), "\"x\""));
}

RUN_TESTS(T(the_player_shows_the_markings_of_the_trace), T(a_witness_is_played_up_to_the_difference),
          T(an_optimized_net_stands_beside_its_original), T(names_stay_text))
