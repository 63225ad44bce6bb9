#include "workflows/script/operations.h"

static LanNet *flatten(const LanNet *net, [[maybe_unused]] const LanOperands *operands, LanError **error) {
    return lan_flatten(net, error);
}

static const NetOperation operations[] = {
    {"merge", lan_merge, nullptr, {"as"}, true},
    {"overlay", nullptr, lan_overlay, {"as"}},
    {"attach", nullptr, lan_attach, {"pair", "as"}},
    {"iterate", lan_iterate, nullptr, {"while", "pair"}},
    {"exclude", lan_exclude_elements, lan_exclude, {"elements", "pair", "as"}},
    {"section", lan_section, nullptr, {"at"}},
    {"convolve", lan_convolve, nullptr, {"elements", "as"}},
    {"flatten", flatten, nullptr},
};

const NetOperation *find_operation(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++)
        if (g_str_equal(name, operations[i].name)) return &operations[i];
    return nullptr;
}

LanNet *lan_operate(const char *name, const LanNet *first, const LanNet *second, const LanOperands *operands,
                    LanError **error) {
    if (!is_given(name, "operation's name", error)) return nullptr;

    const NetOperation *operation = find_operation(name);
    if (!operation) {
        Suggestion suggestion = {.wanted = name};
        for (size_t i = 0; i < G_N_ELEMENTS(operations); i++) suggestion_offer(&suggestion, operations[i].name);
        fail_unknown(error, NOWHERE, "operation", &suggestion, nullptr);
        return nullptr;
    }

    if (second && operation->on_two) return operation->on_two(first, second, operands, error);
    if (!second && operation->on_one) return operation->on_one(first, operands, error);
    fail(error, NOWHERE, "%s takes %s", name, second ? "one net" : "two nets");
    return nullptr;
}
