#include "engine/backends/payoff.h"

NativeRun *payoff_look_up(Payoff *payoff, NativeSource source, Arena *arena) {
    payoff->source = source;
    NativeRun *native = native_from_cache(arena, source);
    if (!native) payoff->seconds_before = seconds_interpreted(source);
    return native;
}

double payoff_seconds_left(const Payoff *payoff, double done, double expected) {
    return payoff->seconds * (expected / (done + 1) - 1);
}

static bool has_spent(const Payoff *payoff, double share) {
    return payoff->seconds_before + payoff->seconds >= share * native_compile_cost(payoff->source.instructions);
}

bool compiling_pays(const Payoff *payoff, double seconds_left, double share_saved, double patience) {
    double saved = (payoff->seconds_before + seconds_left) * share_saved;
    return saved >= native_compile_cost(payoff->source.instructions) && has_spent(payoff, patience);
}

void payoff_remember(const Payoff *payoff, double share) {
    if (payoff->source.text && has_spent(payoff, share))
        note_seconds_interpreted(payoff->source, payoff->seconds_before + payoff->seconds);
}

void payoff_clear(Payoff *payoff) {
    if (payoff->source.text) g_string_free(payoff->source.text, true);
}
