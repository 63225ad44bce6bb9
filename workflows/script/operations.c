#include "workflows/script/operations.h"

static LanNet *flatten(const LanNet *net, const LanOperands *operands G_GNUC_UNUSED, LanError **error) {
    return lan_flatten(net, error);
}

static const NetOperation operations[] = {
    {"merge", lan_merge, NULL, {"as"}, true},
    {"overlay", NULL, lan_overlay, {"as"}},
    {"attach", NULL, lan_attach, {"pair", "as"}},
    {"iterate", lan_iterate, NULL, {"while", "pair"}},
    {"exclude", lan_exclude_elements, lan_exclude, {"elements", "pair", "as"}},
    {"section", lan_section, NULL, {"at"}},
    {"convolve", lan_convolve, NULL, {"elements", "as"}},
    {"flatten", flatten, NULL},
};

const NetOperation *find_operation(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++)
        if (g_str_equal(name, operations[i].name)) return &operations[i];
    return NULL;
}

LanNet *lan_operate(const char *name, const LanNet *first, const LanNet *second, const LanOperands *operands,
                    LanError **error) {
    if (!is_given(name, "operation's name", error)) return NULL;

    const NetOperation *operation = find_operation(name);
    if (!operation) {
        Suggestion suggestion = {.wanted = name};
        for (size_t i = 0; i < G_N_ELEMENTS(operations); i++) suggestion_offer(&suggestion, operations[i].name);
        fail_unknown(error, NOWHERE, "operation", &suggestion, NULL);
        return NULL;
    }

    if (second && operation->on_two) return operation->on_two(first, second, operands, error);
    if (!second && operation->on_one) return operation->on_one(first, operands, error);
    fail(error, NOWHERE, "%s takes %s", name, second ? "one net" : "two nets");
    return NULL;
}
