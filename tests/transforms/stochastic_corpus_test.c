/* The level `distribution` on stochastic nets that other people wrote. */
#include "tests/support/corpus.h"
#include "tests/support/laws.h"

static Net *read_with_settings(const char *file, json_t *answers) {
    g_autoptr(GString) settings = g_string_new(nullptr);
    const char *name = nullptr;
    json_t *value = nullptr;
    json_object_foreach(json_object_get(answers, "set"), name, value)
        g_string_append_printf(settings, "%s%s=%g", settings->len ? " " : "", name, json_number_value(value));
    return read_net(corpus_path(text("gspn/%s", file)), settings->str);
}

static bool has_weights(const Net *net) {
    EACH (element, net->elements)
        if (is_event(element) && element->weight) return true;
    return false;
}

TEST(nets_with_immediate_transitions_lose_a_quarter_of_s) {
    json_t *all = json_load_file(corpus_path("gspn/exact.json"), 0, nullptr), *answers = nullptr;
    const char *file = nullptr;
    double lost = 0, nets = 0;
    json_object_foreach(all, file, answers) {
        Net *net = read_with_settings(file, answers);
        const char *kept = json_object_iter_key(json_object_iter(json_object_get(answers, "throughput")));
        EACH (channel, net->channels) channel->dropped = !g_str_equal(channel->name, kept);

        g_autoptr(LanError) error = nullptr;
        g_autoptr(LanChange) change = lan_optimize_checked(net, &(LanOptimizeOptions){LAN_DISTRIBUTION},
                                                           &(LanVerifyOptions){.effort = 0.01}, &error);
        assert_no_error(error);
        if (!has_weights(net)) continue;

        lost += 1 - change->after.complexity / change->before.complexity;
        nets++;
    }

    json_decref(all);
    assert_true(nets > 0 && lost / nets >= 0.25);
}

RUN_CORPUS_TESTS(T(nets_with_immediate_transitions_lose_a_quarter_of_s))
