/* The expression parser: the input is a condition of the debugger, and the value of a parameter of each type. */
#include "tests/fuzz/support.h"

#include <math.h>
#include <string.h>

static const char model[] = "net shop(count = 2, mean = 1.5, open = true) {\n"
                            "  token { size: int, weight: real, born: time }\n"
                            "  queue waiting initial 3\n"
                            "  place idle initial 1\n"
                            "  register served: int = count\n"
                            "  register levels: real[4] = mean\n"
                            "  gate ready = open and served < 5\n"
                            "  activity serve { from waiting; when ready; delay mean; finish { served += size } }\n"
                            "}\n";

static LanNet *read_model(const LanReadOptions *options) {
    return read_input((const uint8_t *)model, strlen(model), options);
}

static void try_condition(const char *text) {
    g_autoptr(LanNet) net = read_model(nullptr);
    LanError *error = nullptr;
    LanStepper *stepper = net ? lan_stepper_new(net, nullptr, 1, &error) : nullptr;
    if (!stepper) finding("the target's own model is refused", model);
    int condition = lan_stepper_add_condition(stepper, text, &error);
    expect_one_of(condition >= 0, &error);
    LanFiring firing;
    while (condition >= 0 && !lan_stepper_holds(stepper, condition))
        if (!lan_stepper_next(stepper, INFINITY, &firing, &error)) break;
    lan_error_free(error);
    lan_stepper_free(stepper);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const parameters[] = {"count", "mean", "open"};
    g_autofree char *text = g_strndup((const char *)data, size);
    try_condition(text);
    LanSetting setting = {parameters[size % G_N_ELEMENTS(parameters)], text};
    lan_net_free(read_model(&(LanReadOptions){.settings = &setting, .setting_count = 1}));
    return 0;
}
