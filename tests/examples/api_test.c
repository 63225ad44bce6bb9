/* Misuse of the C API gives an error or an empty answer, never a crash. */
#include "tests/support/support.h"

#include <math.h>

static void assert_null_refused(const void *result, LanError **error) {
    assert_null(result);
    assert_non_null(*error);
    g_clear_pointer(error, lan_error_free);
}

TEST(operations_check_their_operands) {
    const Net *net = parse("input in; output out; transition t { from in; to out }");
    LanError *error = NULL;
    const LanOperands operands = {.elements = (const char *[]){"t"}, .element_count = 1};
    LanNet *(*const unary[])(const LanNet *, const LanOperands *,
                             LanError **) = {lan_merge, lan_iterate, lan_exclude_elements, lan_section, lan_convolve};
    for (size_t i = 0; i < G_N_ELEMENTS(unary); i++) {
        assert_null_refused(unary[i](NULL, &operands, &error), &error);
        assert_null_refused(unary[i](net, &(LanOperands){.element_count = 1, .pair_count = 1}, &error), &error);
    }
    LanNet *(*const binary[])(const LanNet *, const LanNet *, const LanOperands *,
                              LanError **) = {lan_overlay, lan_attach, lan_exclude};
    for (size_t i = 0; i < G_N_ELEMENTS(binary); i++) {
        assert_null_refused(binary[i](NULL, net, NULL, &error), &error);
        assert_null_refused(binary[i](net, NULL, NULL, &error), &error);
    }

    assert_null_refused(lan_merge(net, NULL, &error), &error);
    assert_null_refused(lan_flatten(NULL, &error), &error);
    assert_null_refused(lan_piece(NULL, 0, &error), &error);
    assert_null_refused(lan_optimize(NULL, NULL, &error), &error);
    assert_null_refused(lan_optimize(net, &(LanOptimizeOptions){.preserve = LAN_LEVELS}, &error), &error);
    assert_null_refused(lan_verify(net, NULL, NULL, &error), &error);
    assert_null_refused(lan_verify(net, net, &(LanVerifyOptions){.preserve = LAN_LEVELS}, &error), &error);
    assert_null_refused(lan_verify(net, net, &(LanVerifyOptions){.map_count = 1}, &error), &error);
    assert_null_refused(lan_net_c_program(NULL, &error), &error);
    assert_false(lan_rewriter_apply(lan_rewriter_new(NULL), NULL, NULL, &error));
    assert_null_refused(lan_rewriter_finish(NULL), &error);

    assert_null(lan_element_keyword(net, 3));
    assert_null(lan_net_copy(NULL));
    assert_null(lan_level_name(LAN_LEVELS));
    assert_null(lan_engine_name(LAN_ENGINES));
    assert_null(lan_verdict_text(NULL, NULL, NULL));
    assert_false(lan_net_has_element(net, NULL));
}

TEST(zeroed_options_are_as_none) {
    const Net *first = parse("transition t { after 1; do { observe x = uniform(0, 1) } }");
    const Net *second = parse("transition t { after 1; do { observe x = uniform(0, 2) } }");
    LanError *error = NULL;
    g_autoptr(LanVerdict) none = lan_verify(first, second, NULL, &error);
    g_autoptr(LanVerdict) zeroed = lan_verify(first, second, &(LanVerifyOptions){0}, &error);
    assert_string_equal(none->witness.first, zeroed->witness.first);
}

static void assert_fails(bool succeeded, LanError **error) { assert_null_refused(succeeded ? error : NULL, error); }

TEST(reading_and_writing_check_their_arguments) {
    Net *net = parse("queue q");
    LanError *error = NULL;
    assert_null_refused(lan_net_parse(NULL, 9, "a", NULL, &error), &error);
    assert_null_refused(lan_net_parse("net {", 5, NULL, NULL, &error), &error);
    assert_null_refused(lan_net_parse("net a {}", 8, "a", &(LanReadOptions){.setting_count = 1}, &error), &error);
    assert_null_refused(lan_net_parse("net a(n = 1) {}", 15, "a",
                                      &(LanReadOptions){.settings = &(LanSetting){"n", NULL}, .setting_count = 1},
                                      &error),
                        &error);
    assert_null_refused(lan_net_read(NULL, NULL, &error), &error);
    assert_null_refused(lan_text_read(NULL, NULL, &error), &error);
    assert_null_refused(lan_lines_read(NULL, &error), &error);
    assert_null_refused(lan_output_open(NULL, &error), &error);
    assert_null_refused(lan_net_text(NULL, LAN_FORMAT_LAN, &error), &error);
    assert_fails(lan_net_write(net, NULL, &error), &error);
    assert_fails(lan_net_keep(NULL, NULL, 0, &error), &error);
    assert_fails(lan_net_keep(net, (const char *[]){NULL}, 1, &error), &error);

    assert_null(lan_element_text(net, 1));
    assert_null(lan_element_text(NULL, 0));
    assert_null(lan_output_stream(NULL));
    assert_null(lan_channel_kind_name((LanChannelKind)3));
    assert_null(lan_link_kind_name(LAN_LINK_KINDS));
    assert_false(lan_net_has_channel(net, NULL));
}

TEST(analyses_check_their_arguments) {
    const Net *net = parse("queue q");
    LanError *error = NULL;
    assert_fails(lan_complexity(NULL, NULL, &(LanComplexity){0}, &error), &error);
    assert_fails(lan_complexity(net, NULL, NULL, &error), &error);
    assert_fails(lan_weights_read(NULL, &(LanWeights){0}, &error), &error);
    assert_fails(lan_graph_write(net, NULL, &error), &error);
    assert_null_refused(lan_structure(NULL, NULL, &error), &error);
    assert_null_refused(lan_invariants(NULL, NULL, &error), &error);
    assert_null_refused(lan_explore(NULL, 0, &error), &error);
    assert_null_refused(lan_draw(NULL, NULL, &error), &error);
    assert_null(lan_check(NULL));
}

TEST(stepping_checks_its_arguments) {
    const Net *net = parse("queue q");
    LanError *error = NULL;
    assert_null_refused(lan_stepper_new(NULL, NULL, 1, &error), &error);
    assert_null_refused(lan_simulation_new(NULL, NULL, 1, &error), &error);
    assert_null_refused(lan_stepper_of_witness((const Net *[]){net, net}, 2, NULL, &(LanWitness){0}, &error), &error);
    assert_true(isnan(lan_simulation_read(NULL, "q")));

    LanStepper *stepper = lan_stepper_new(net, NULL, 1, &error);
    assert_false(lan_stepper_holds(stepper, -1) || lan_stepper_holds(stepper, 0));
    assert_int_equal(lan_stepper_count(stepper, 1), -1);
    assert_null(lan_stepper_why(stepper, 1));
    assert_null(lan_stepper_contents(stepper, 1, 1));
    lan_stepper_free(stepper);
}

RUN_TESTS(T(operations_check_their_operands), T(zeroed_options_are_as_none),
          T(reading_and_writing_check_their_arguments), T(analyses_check_their_arguments),
          T(stepping_checks_its_arguments))
