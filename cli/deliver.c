/* How every command that makes a net ends: check it if asked, write it, and report S before and after. */
#include "cli/commands.h"

#include <string.h>

/* The check at the level `traces` explores both nets, for so many markings times their elements. */
enum { EXPLORING_BUDGET = 4000000, FEWEST_STATES = 200 };

size_t element_total(const LanComplexity *complexity) {
    size_t total = 0;
    for (size_t kind = 0; kind < LAN_ELEMENT_KINDS; kind++) total += complexity->elements[kind];
    return total;
}

/* What is checked is the text that will be written, where that is `.lan`. A run that fails proves nothing either way.
 */
LanVerdict *check_result(Call *call, const LanNet *net, const LanComplexity *size, const LanNet *result,
                         const char *text) {
    LanVerifyOptions options = verify_options(call);
    if (lan_net_is_untimed(result)) options.preserve = LAN_TRACES;
    if (!options.max_states) options.max_states = FEWEST_STATES + EXPLORING_BUDGET / (1 + element_total(size));
    g_autoptr(LanError) problem = NULL;
    g_autoptr(LanNet) reread = text && writes_lan(call) && !call->error
                                   ? lan_net_parse(text, strlen(text), "<result>", NULL, &call->error)
                                   : NULL;
    LanVerdict *verdict = call->error ? NULL : lan_verify(net, reread ? reread : result, &options, &problem);
    if (problem && !problem->in_run) call->error = g_steal_pointer(&problem);
    if (!problem) return verdict;
    print_error(problem, "warning: ");
    note(call, "the check is inconclusive, because the original cannot be run to its end");
    return NULL;
}

FILE *report_stream(const Call *call) {
    return writes_to_file(call) && !has_option(call, OPTION_JSON) ? stdout : stderr;
}

static void report(Call *call, const LanComplexity *before, const LanComplexity *after, const LanVerdict *verdict,
                   json_t *steps) {
    if (has_option(call, OPTION_JSON))
        json_print(json_pack("{s:o, s:o, s:O*, s:o}", "before", complexity_json(before), "after",
                             complexity_json(after), "steps", steps, "check",
                             verdict ? verdict_json(verdict) : json_null()));
    else print_comparison(before, after, "before", "after", report_stream(call));
    if (verdict && (!has_option(call, OPTION_JSON) || verdict->verdict != LAN_EQUIVALENT))
        print_verdict(call, verdict, "before", "after", report_stream(call));
}

ExitCode deliver(Call *call, const LanNet *original, const LanNet *result, bool checks, json_t *steps) {
    LanComplexity before, after;
    if (call->error || !lan_complexity(original, NULL, &before, &call->error) ||
        !lan_complexity(result, NULL, &after, &call->error))
        return EXIT_ERROR;
    g_autofree char *text = model_text(call, result);
    g_autoptr(LanVerdict) verdict = text && checks ? check_result(call, original, &before, result, text) : NULL;
    bool differs = verdict && verdict->verdict == LAN_DIFFERENT;
    if (call->error || (!differs && !write_text(call, output_path(call), text))) return EXIT_ERROR;
    report(call, &before, &after, verdict, steps);
    if (differs) note(call, "nothing was written");
    return differs ? EXIT_DIFFERENT : EXIT_DONE;
}
