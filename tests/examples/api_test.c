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
    LanError *error = nullptr;
    const LanOperands operands = {.elements = (const char *[]){"t"}, .element_count = 1};
    LanNet *(*const unary[])(const LanNet *, const LanOperands *,
                             LanError **) = {lan_merge, lan_iterate, lan_exclude_elements, lan_section, lan_convolve};
    for (size_t i = 0; i < G_N_ELEMENTS(unary); i++) {
        assert_null_refused(unary[i](nullptr, &operands, &error), &error);
        assert_null_refused(unary[i](net, &(LanOperands){.element_count = 1, .pair_count = 1}, &error), &error);
    }
    LanNet *(*const binary[])(const LanNet *, const LanNet *, const LanOperands *,
                              LanError **) = {lan_overlay, lan_attach, lan_exclude};
    for (size_t i = 0; i < G_N_ELEMENTS(binary); i++) {
        assert_null_refused(binary[i](nullptr, net, nullptr, &error), &error);
        assert_null_refused(binary[i](net, nullptr, nullptr, &error), &error);
    }

    assert_null_refused(lan_merge(net, nullptr, &error), &error);
    assert_null_refused(lan_flatten(nullptr, &error), &error);
    assert_null_refused(lan_piece(nullptr, 0, &error), &error);
    assert_null_refused(lan_optimize(nullptr, nullptr, &error), &error);
    assert_null_refused(lan_optimize(net, &(LanOptimizeOptions){.preserve = LAN_LEVELS}, &error), &error);
    assert_null_refused(lan_verify(net, nullptr, nullptr, &error), &error);
    assert_null_refused(lan_verify(net, net, &(LanVerifyOptions){.preserve = LAN_LEVELS}, &error), &error);
    assert_null_refused(lan_verify(net, net, &(LanVerifyOptions){.map_count = 1}, &error), &error);
    assert_null_refused(lan_net_c_program(nullptr, &error), &error);
    assert_false(lan_rewriter_apply(lan_rewriter_new(nullptr), nullptr, nullptr, &error));
    assert_null_refused(lan_rewriter_finish(nullptr), &error);

    assert_null(lan_element_keyword(net, 3));
    assert_null(lan_net_copy(nullptr));
    assert_null(lan_level_name(LAN_LEVELS));
    assert_null(lan_engine_name(LAN_ENGINES));
    assert_null(lan_verdict_text(nullptr, nullptr, nullptr));
    assert_false(lan_net_has_element(net, nullptr));
}

TEST(zeroed_options_are_as_none) {
    const Net *first = parse("transition t { after 1; do { observe x = uniform(0, 1) } }");
    const Net *second = parse("transition t { after 1; do { observe x = uniform(0, 2) } }");
    LanError *error = nullptr;
    g_autoptr(LanVerdict) none = lan_verify(first, second, nullptr, &error);
    g_autoptr(LanVerdict) zeroed = lan_verify(first, second, &(LanVerifyOptions){}, &error);
    assert_string_equal(none->witness.first, zeroed->witness.first);
}

static void assert_fails(bool succeeded, LanError **error) { assert_null_refused(succeeded ? error : nullptr, error); }

TEST(reading_and_writing_check_their_arguments) {
    Net *net = parse("queue q");
    LanError *error = nullptr;
    assert_null_refused(lan_net_parse(nullptr, 9, "a", nullptr, &error), &error);
    assert_null_refused(lan_net_parse("net {", 5, nullptr, nullptr, &error), &error);
    assert_null_refused(lan_net_parse("net a {}", 8, "a", &(LanReadOptions){.setting_count = 1}, &error), &error);
    assert_null_refused(lan_net_parse("net a(n = 1) {}", 15, "a",
                                      &(LanReadOptions){.settings = &(LanSetting){"n", nullptr}, .setting_count = 1},
                                      &error),
                        &error);
    assert_null_refused(lan_net_read(nullptr, nullptr, &error), &error);
    assert_null_refused(lan_text_read(nullptr, nullptr, &error), &error);
    assert_null_refused(lan_lines_read(nullptr, &error), &error);
    assert_null_refused(lan_output_open(nullptr, &error), &error);
    assert_null_refused(lan_net_text(nullptr, LAN_FORMAT_LAN, &error), &error);
    assert_fails(lan_net_write(net, nullptr, &error), &error);
    assert_fails(lan_net_keep(nullptr, nullptr, 0, &error), &error);
    assert_fails(lan_net_keep(net, (const char *[]){nullptr}, 1, &error), &error);

    assert_null(lan_element_text(net, 1));
    assert_null(lan_element_text(nullptr, 0));
    assert_null(lan_output_stream(nullptr));
    assert_null(lan_channel_kind_name((LanChannelKind)3));
    assert_null(lan_link_kind_name(LAN_LINK_KINDS));
    assert_false(lan_net_has_channel(net, nullptr));
}

TEST(analyses_check_their_arguments) {
    const Net *net = parse("queue q");
    LanError *error = nullptr;
    assert_fails(lan_complexity(nullptr, nullptr, &(LanComplexity){}, &error), &error);
    assert_fails(lan_complexity(net, nullptr, nullptr, &error), &error);
    assert_fails(lan_weights_read(nullptr, &(LanWeights){}, &error), &error);
    assert_fails(lan_graph_write(net, nullptr, &error), &error);
    assert_null_refused(lan_structure(nullptr, nullptr, &error), &error);
    assert_null_refused(lan_invariants(nullptr, nullptr, &error), &error);
    assert_null_refused(lan_explore(nullptr, 0, &error), &error);
    assert_null_refused(lan_draw(nullptr, nullptr, &error), &error);
    assert_null(lan_check(nullptr));
}

TEST(stepping_checks_its_arguments) {
    const Net *net = parse("queue q");
    LanError *error = nullptr;
    assert_null_refused(lan_stepper_new(nullptr, nullptr, 1, &error), &error);
    assert_null_refused(lan_simulation_new(nullptr, nullptr, 1, &error), &error);
    assert_null_refused(lan_stepper_of_witness((const Net *[]){net, net}, 2, nullptr, &(LanWitness){}, &error), &error);
    assert_true(isnan(lan_simulation_read(nullptr, "q")));

    LanStepper *stepper = lan_stepper_new(net, nullptr, 1, &error);
    assert_false(lan_stepper_holds(stepper, -1) || lan_stepper_holds(stepper, 0));
    assert_int_equal(lan_stepper_count(stepper, 1), -1);
    assert_null(lan_stepper_why(stepper, 1));
    assert_null(lan_stepper_contents(stepper, 1, 1));
    lan_stepper_free(stepper);
}

RUN_TESTS(T(operations_check_their_operands), T(zeroed_options_are_as_none),
          T(reading_and_writing_check_their_arguments), T(analyses_check_their_arguments),
          T(stepping_checks_its_arguments))
