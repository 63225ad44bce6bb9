#include "tests/support/laws.h"

#include "verify/verifier.h"

LanVerdictKind chain_verdict(const Net *first, const Net *second) {
    Arena *arena = arena_new();
    LanError *error = nullptr;
    LanVerdict verdict = {};
    Verifier verifier = {&(LanVerifyOptions){.max_states = 3000, .same_chain = true},
                         &verdict,
                         arena,
                         arena,
                         &error,
                         .pairing.nets = {first, second}};
    assert_true(pair_nets(&verifier.pairing, verifier.options, arena, &verdict.witness, &error));

    bool is_settled = compare_chains(&verifier);
    arena_release(arena);
    if (!is_settled) return LAN_INCONCLUSIVE;
    return verdict.proved ? LAN_EQUIVALENT : LAN_DIFFERENT;
}

static const char *text_after(const char *rule, const char *source, LanError **error) {
    LanRewriter *rewriter = lan_rewriter_new(parse(source));
    g_auto(GStrv) names = g_strsplit(rule, " ", -1);
    for (GStrv name = names; *name && !*error; name++) lan_rewriter_apply(rewriter, *name, nullptr, error);
    g_autoptr(LanNet) result = lan_rewriter_finish(rewriter);
    return written(result);
}

const char *applied(const char *rule, const char *source) {
    g_autoptr(LanError) error = nullptr;
    const char *result = text_after(rule, source, &error);
    if (error) FAIL("%s\n%s", error->message, source);
    return result;
}

const char *assert_keeps_chain(const char *rule, const char *source) {
    const char *result = applied(rule, source);
    if (chain_verdict(parse(source), parse(result)) != LAN_EQUIVALENT)
        FAIL("the chains are not the same:\n%s\n%s", source, result);
    return result;
}

void assert_refrains(const char *rule, const char *source, const char *reason) {
    g_autoptr(LanError) error = nullptr;
    const char *result = text_after(rule, source, &error);
    if (!error) FAIL("%s fired on:\n%s\n%s", rule, source, result);
    if (!strstr(error->message, "declined") || !strstr(error->message, reason))
        FAIL("expected \"%s\", but %s\n%s", reason, error->message, source);
}
