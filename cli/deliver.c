/* How every command that makes a net ends: check it if asked, write it, and report S before and after. */
#include "cli/commands.h"

void check_change(Call *call, LanChange *change, const char *text) {
    LanVerifyOptions options = verify_options(call);
    if (!call->error) lan_change_check(change, writes_lan(call) ? text : nullptr, &options, &call->error);
    if (!change->unchecked) return;

    print_error(change->unchecked, "warning: ");
    note(call, "the check is inconclusive, because the original cannot be run to its end");
}

bool differs(const LanChange *change) { return change->verdict && change->verdict->verdict == LAN_DIFFERENT; }

FILE *report_stream(const Call *call) {
    return writes_to_file(call) && !has_option(call, OPTION_JSON) ? stdout : stderr;
}

static void report(Call *call, const LanChange *change) {
    const LanVerdict *verdict = change->verdict;
    if (has_option(call, OPTION_JSON)) print_json(lan_change_json(change, &as_flags));
    else print_comparison(&change->before, &change->after, "before", "after", report_stream(call));
    if (verdict && (!has_option(call, OPTION_JSON) || verdict->verdict != LAN_EQUIVALENT))
        print_verdict(call, verdict, "before", "after", report_stream(call));
    if (change->steps_proved && !change->verdict->proved && !has_option(call, OPTION_JSON))
        fprintf(report_stream(call), "%zu of the %zu steps are proved\n", change->steps_proved,
                change->optimized->step_count);
}

ExitCode deliver(Call *call, LanChange *change, bool checks) {
    if (!change) return EXIT_ERROR;

    g_autofree char *text = model_text(call, change->net);
    if (text && checks) check_change(call, change, text);
    if (call->error || (!differs(change) && !write_text(call, output_path(call), text))) return EXIT_ERROR;

    report(call, change);
    if (!differs(change)) return EXIT_DONE;
    note(call, "nothing was written");
    return EXIT_DIFFERENT;
}
