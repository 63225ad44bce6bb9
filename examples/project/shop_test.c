#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <lanfold/cmocka.h>

static int load(void **state) {
    LanError *error = NULL;
    LanNet *net = *state = lan_net_read("detailed.lan", NULL, &error);
    return net && lan_net_keep(net, (const char *[]){"visit"}, 1, &error) ? 0 : -1;
}

static int unload(void **state) {
    lan_net_free(*state);
    return 0;
}

static void optimizing_keeps_the_visits(void **state) {
    LanError *error = NULL;
    LanOptimized *optimized = lan_optimize(*state, NULL, &error);
    assert_null(error);
    assert_nets_equivalent(*state, optimized->net);
    assert_nets_equivalent_with(*state, optimized->net, &(LanVerifyOptions){.seed = 7, .seeds = 2, .effort = 0.1});
    lan_optimized_free(optimized);
}

static void a_visit_takes_two_on_average(void **state) {
    LanError *error = NULL;
    LanResults *results = lan_run(*state, &(LanRunOptions){.until = 1e6, .seed = 1}, &error);
    assert_null(error);
    assert_true(results->channels[0].mean > 1.9 && results->channels[0].mean < 2.1);
    lan_results_free(results);
}

static void the_till_serves_one_at_a_time(void **state) {
    LanError *error = NULL;
    LanSimulation *simulation = lan_simulation_new(*state, NULL, 1, &error);
    LanInstant instant = {0};
    size_t visits = 0;
    while (visits < 100 && lan_simulation_step(simulation, &instant, &error)) {
        assert_true(lan_simulation_read(simulation, "pay") + lan_simulation_read(simulation, "till") == 1);
        visits += instant.entry_count;
    }
    assert_int_equal(visits, 100);
    lan_simulation_free(simulation);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(optimizing_keeps_the_visits),
                                       cmocka_unit_test(a_visit_takes_two_on_average),
                                       cmocka_unit_test(the_till_serves_one_at_a_time)};
    return cmocka_run_group_tests(tests, load, unload);
}
