/* The whole job on each study of the benchmark. */
#include "tests/support/support.h"

/* The options on a study's first line give a run of about a second. This share of it has thousands of entries. */
static constexpr double share_of_horizon = 0.002;

/* Compiling is the cost, so only these get the flags that users do, unless LANFOLD_SAMPLES is set. */
static const char *const fully_compiled[] = {"call_centre", "pallets", nullptr};

static void assert_whole_job(const char *name) {
    if (!g_strv_contains(fully_compiled, name)) skip_if_brief();

    const char *model = text(SOURCE_DIR "/tests/bench/studies/%s.lan", name);
    char kept[64], horizon[32];
    assert_int_equal(sscanf(file_text(model), "# --keep %63s --until %31s", kept, horizon), 2);
    double until = strtod(horizon, nullptr) * share_of_horizon;

    double complexity = json_number_value(json_at(shell_json("lanfold analyze '%s' --json", model), "complexity"));
    json_t *sizes = shell_json("lanfold optimize '%s' --keep %s --no-verify -o small.lan --json", model, kept);
    assert_int_equal(shell("lanfold optimize '%s' --keep %s --for speed --no-verify -o fast.lan", model, kept).code, 0);
    assert_true(complexity > 0);
    assert_true(json_number_value(json_at(sizes, "after/complexity")) <= complexity);

    json_t *check = shell_json("lanfold verify '%s' fast.lan --keep %s --effort 0.1 --json", model, kept);
    assert_string_equal(json_string_value(json_at(check, "verdict")), "equivalent");

    /* As written with every channel, and optimized with the kept ones. */
    const char *nets[] = {model, scratch_path("fast.lan")};
    compile_quickly(!sample_count(0) && !g_strv_contains(fully_compiled, name));
    for (size_t i = 0; i < G_N_ELEMENTS(nets); i++) {
        const Net *net = read_net(nets[i], "");
        const char *scanned = reaction(net, LAN_ENGINE_SCAN, until);
        assert_lacks(scanned, "error: ");
        assert_true(strlen(scanned) > 1000);
        if (strcmp(reaction(net, LAN_ENGINE_NATIVE, until), scanned) != 0) FAIL("%s differs when native", nets[i]);
    }
    compile_quickly(false);
}

#define STUDY(name) \
    TEST(name) { assert_whole_job(#name); }

STUDY(assembly)
STUDY(call_centre)
STUDY(cellular)
STUDY(desks)
STUDY(emergency)
STUDY(fleet)
STUDY(inventory)
STUDY(job_shop)
STUDY(kanban)
STUDY(microservice)
STUDY(pallets)
STUDY(port)
STUDY(time_shared)
STUDY(two_servers)

RUN_TESTS(T(assembly), T(call_centre), T(cellular), T(desks), T(emergency), T(fleet), T(inventory), T(job_shop),
          T(kanban), T(microservice), T(pallets), T(port), T(time_shared), T(two_servers))
