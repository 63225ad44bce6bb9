#include "cli/commands.h"
#include "cli/run/progress.h"

#include <inttypes.h>
#include <math.h>

enum { FEWEST_DIGITS = 7, BAR_WIDTH = 40, MOST_BARS = 100 };

static LanSolveOptions solve_options(Call *call) {
    LanEngineOptions engine = engine_options(call);
    return (LanSolveOptions){.has_time = has_option(call, OPTION_AT_TIME),
                             .at = option_number(call, OPTION_AT_TIME, 0),
                             .precision = option_share(call, OPTION_FINE_PRECISION),
                             .max_states = option_count(call, OPTION_MAX_STATES, 0, 1, INT32_MAX),
                             .max_memory = option_count(call, OPTION_CHAIN_MEMORY, 0, 1, 1U << 30) << 20,
                             .jobs = (unsigned)option_count(call, OPTION_JOBS, 0, 1, 4096),
                             .plugins = engine.plugins,
                             .plugin_count = engine.plugin_count,
                             .progress = follow_progress};
}

static void start_row(Table *table, const LanSweep *sweep, size_t point) {
    table_row(table);
    for (size_t i = 0; i < sweep->parameters.count; i++)
        table_cell(table, "%s", sweep->points[point].settings[i].value);
}

static void add_figure(Table *table, LanFigure figure, int digits) {
    table_number(table, figure.value, digits);
    table_number(table, figure.error, 2);
}

static void print_channels(const LanSolvedSweep *solved, int digits) {
    static const char *const columns[] = {"channel", "kind", "rate", "+-", "mean", "+-", "min", "max"};
    const LanSweep *sweep = solved->sweep;
    g_autofree char *swept = g_strnfill(sweep->parameters.count, 'r'), *alignment = g_strconcat(swept, "llr", nullptr);
    Table table = table_new(alignment);
    table_row(&table);
    for (size_t i = 0; i < sweep->parameters.count; i++) table_cell(&table, "%s", sweep->parameters.items[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) table_cell(&table, "%s", columns[i]);

    for (size_t point = 0; point < sweep->point_count; point++) {
        const LanSolution *solution = solved->solutions[point];
        for (const LanSolvedChannel *channel = solution->channels;
             channel && channel < solution->channels + solution->channel_count; channel++) {
            start_row(&table, sweep, point);
            table_cell(&table, "%s", channel->name);
            table_cell(&table, "%s", lan_channel_kind_name(channel->kind));
            add_figure(&table, channel->rate, digits);
            add_figure(&table, channel->mean, digits);
            table_number(&table, channel->min, 6);
            table_number(&table, channel->max, 6);
        }
    }
    table_print(&table, table.rows->len > 1 ? stdout : nullptr);
}

static void print_end(const LanSolution *solution, const char *label, const LanSolveOptions *options, int digits) {
    LanFigure chance = solution->end_probability, time = solution->end_time;
    printf("%sthe net %s with probability %.*g +- %.2g", label, options->has_time ? "has ended" : "ends", digits,
           chance.value, chance.error);
    if (!isnan(time.value)) printf(", after a mean time of %.*g +- %.2g", digits, time.value, time.error);
    putchar('\n');
}

static void print_footer(const LanSolvedSweep *solved, const LanSolveOptions *options) {
    uint64_t states = 0, lumped = 0;
    for (size_t point = 0; point < solved->sweep->point_count; point++) {
        if (solved->solutions[point]->status >= LAN_OVER_BUDGET) continue;
        states += solved->solutions[point]->states;
        lumped += solved->solutions[point]->lumped_states;
    }
    if (!states) return;

    printf("%" PRIu64 " state%s", states, states == 1 ? "" : "s");
    if (lumped < states) printf(" (%" PRIu64 " after lumping)", lumped);
    if (solved->sweep->point_count > 1) printf(" at %zu points", solved->sweep->point_count);
    if (options->has_time) printf(", at time %.15g", options->at);
    else printf(", in the long run");
    puts("; +- bounds the error");
}

static void print_shares(const LanSolvedChannel *channel, const char *label, int digits) {
    double tallest = 0;
    for (size_t i = 0; i < channel->share_count; i++) tallest = fmax(tallest, channel->shares[i].share);

    printf("\n%s%s\n", label, channel->name);
    Table table = table_new("rrl");
    table_heading(&table, "value", channel->kind == LAN_CHANNEL_WATCH ? "share of time" : "share", nullptr);
    for (size_t i = 0; i < MIN(channel->share_count, MOST_BARS); i++) {
        g_autofree char *bar =
            g_strnfill(tallest > 0 ? (gsize)lround(BAR_WIDTH * channel->shares[i].share / tallest) : 0, '#');
        table_row(&table);
        table_number(&table, channel->shares[i].value, 9);
        table_number(&table, channel->shares[i].share, digits);
        table_cell(&table, "%s", bar);
    }
    table_print(&table, stdout);
    if (channel->share_count > MOST_BARS)
        printf("and %zu more values, which --json lists\n", channel->share_count - MOST_BARS);
}

static void print_solutions(const Call *call, const LanSolvedSweep *solved, const LanSolveOptions *options) {
    int digits = options->precision > 0 ? MAX(FEWEST_DIGITS, 1 + (int)ceil(-log10(options->precision))) : FEWEST_DIGITS;
    const LanSweep *sweep = solved->sweep;
    print_channels(solved, digits);
    for (size_t point = 0; point < sweep->point_count; point++)
        if (solved->solutions[point]->can_end)
            print_end(solved->solutions[point], sweep->points[point].label, options, digits);
    print_footer(solved, options);

    for (size_t point = 0; has_option(call, OPTION_HISTOGRAM) && point < sweep->point_count; point++) {
        const LanSolution *solution = solved->solutions[point];
        for (size_t i = 0; i < solution->channel_count; i++)
            if (solution->channels[i].share_count)
                print_shares(&solution->channels[i], sweep->points[point].label, digits);
    }
}

/* A note that holds at several points is given at the first. */
static LanSolveStatus print_notes(const Call *call, const LanSolvedSweep *solved) {
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    LanSolveStatus worst = LAN_SOLVED;
    for (size_t point = 0; point < solved->sweep->point_count; point++) {
        const LanSolution *solution = solved->solutions[point];
        const char *label = solved->sweep->points[point].label;
        for (size_t i = 0; i < solution->notes.count; i++)
            if (g_hash_table_add(said, (void *)solution->notes.items[i]) || solution->status)
                note(call, "%s%s", label, solution->notes.items[i]);
        if (solution->has_reused_states && has_option(call, OPTION_REUSE))
            note(call, "%sthe states of the point before were used again", label);
        worst = MAX(worst, solution->status);
    }

    if (worst == LAN_INTERRUPTED) note(call, "interrupted");
    return worst;
}

static ExitCode solve(Call *call) {
    LanSolveOptions options = solve_options(call);
    LanModel model = model_of(call, operand(call, 0));
    const char *path = option_text(call, OPTION_CSV);
    LanOutput *file = path && !call->error ? lan_output_open(path, &call->error) : nullptr;
    if (call->error) return EXIT_ERROR;

    bool has_summary = g_strcmp0(path, "-") != 0;
    progress_begin(!has_summary);
    LanSolvedSweep *solved = lan_solve_sweep(&model, option_values(call, OPTION_SWEEP),
                                             has_option(call, OPTION_WATCH_ALL), &options, &call->error);
    progress_erase();

    g_autofree char *csv = file ? lan_solved_sweep_csv(solved) : nullptr;
    if (csv) fputs(csv, lan_output_stream(file));
    if (solved && has_summary && has_option(call, OPTION_JSON)) print_json(lan_solved_sweep_json(solved, &as_flags));
    else if (solved && has_summary) print_solutions(call, solved, &options);

    /* An older file is worth more than one without any figure. */
    LanSolveStatus status = solved ? print_notes(call, solved) : LAN_SOLVED;
    bool has_figures = false;
    for (size_t point = 0; solved && point < solved->sweep->point_count; point++)
        has_figures |= solved->solutions[point]->status < LAN_OVER_BUDGET;
    lan_output_close(file, has_figures && status != LAN_INTERRUPTED, &call->error);
    lan_solved_sweep_free(solved);

    if (status == LAN_INTERRUPTED) return EXIT_INTERRUPTED;
    return status == LAN_SOLVED ? EXIT_DONE : EXIT_INCONCLUSIVE;
}

const Command solve_command = {"solve",
                               "MODEL",
                               "Gives the exact figures of a Markovian net, without a run",
                               "lanfold solve examples/mm1.lan --sweep load=0.5:0.9:0.1",
                               1,
                               1,
                               solve,
                               {OPTION_AT_TIME, OPTION_FINE_PRECISION, OPTION_SWEEP, OPTION_WATCH_ALL, OPTION_HISTOGRAM,
                                OPTION_CSV, OPTION_JOBS, OPTION_MAX_STATES, OPTION_CHAIN_MEMORY, OPTION_PLUGIN,
                                OPTION_REUSE, READING_OPTIONS}};
