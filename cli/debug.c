/* Stepping through a run, by commands on standard input. */
#include "cli/commands.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

enum { TOKENS_SHOWN = 20, TOKENS_IN_OVERVIEW = 3, LONGEST_RUN = 10000000 };

typedef struct {
    char *text;
    size_t element;
    int condition; /* -1 for a break on a firing */
    bool held;     /* a condition breaks only when it turns true */
} Breakpoint;

typedef struct {
    const LanNet *net;
    LanStepper *stepper;
    GArray *breakpoints;
    char *time;
    LanError *error; /* of the latest command */
} Debugger;

static volatile sig_atomic_t interrupted;

static void interrupt([[maybe_unused]] int number) { interrupted = true; }

static void complain(Debugger *debugger, const char *format, const char *word) {
    g_autofree char *message = g_strdup_printf(format, word);
    debugger->error = lan_error_new(message);
}

/* The name may stand in backticks. */
static bool find_element(const Debugger *debugger, const char *name, size_t *element) {
    size_t length = strlen(name);
    g_autofree char *bare =
        length > 2 && *name == '`' && name[length - 1] == '`' ? g_strndup(name + 1, length - 2) : g_strdup(name);
    for (*element = 0; lan_element_name(debugger->net, *element); ++*element)
        if (g_str_equal(lan_element_name(debugger->net, *element), bare)) return true;
    return false;
}

static bool require_element(Debugger *debugger, const char *name, size_t *element) {
    if (!find_element(debugger, name, element))
        complain(debugger, "unknown element `%s`\n`print all` lists them", name);
    return !debugger->error;
}

static void print_firing(const Debugger *debugger, const LanFiring *firing) {
    printf("%s  %s %s", firing->time, lan_element_name(debugger->net, firing->element), firing->event);
    for (size_t i = 0; i < firing->entries.count; i++) printf("  %s", firing->entries.items[i]);
    putchar('\n');
}

static const Breakpoint *breakpoint_hit(Debugger *debugger, const LanFiring *firing) {
    const Breakpoint *hit = nullptr;
    for (guint i = debugger->breakpoints->len; i-- > 0;) {
        Breakpoint *point = &g_array_index(debugger->breakpoints, Breakpoint, i);
        bool holds = point->condition < 0 ? point->element == firing->element
                                          : lan_stepper_holds(debugger->stepper, point->condition);
        if (holds && !point->held) hit = point;
        point->held = holds && point->condition >= 0;
    }
    return hit;
}

static void advance(Debugger *debugger, double until, double firings, bool shows_each) {
    interrupted = false;
    LanFiring firing;
    for (uint64_t done = 0; (double)done < firings; done++) {
        if (!lan_stepper_next(debugger->stepper, until, &firing, &debugger->error)) {
            if (!debugger->error && isfinite(until)) printf("nothing more happens up to time %.15g\n", until);
            else if (!debugger->error) puts("nothing more happens");
            return;
        }
        g_free(debugger->time);
        debugger->time = g_strdup(firing.time);
        const Breakpoint *hit = breakpoint_hit(debugger, &firing);
        if (shows_each || hit || interrupted) print_firing(debugger, &firing);
        if (hit) printf("break: %s\n", hit->text);
        if (hit || interrupted) return;
    }
    if (!shows_each) printf("no break in %.0f firings, up to time %s\n", firings, debugger->time);
}

static bool read_argument(Debugger *debugger, const char *text, double *number) {
    if (*text && (!read_number(text, number) || *number < 0))
        complain(debugger, "`%s` is not a number from 0 up", text);
    return !debugger->error;
}

static void step(Debugger *debugger, const char *argument) {
    double firings = 1;
    if (read_argument(debugger, argument, &firings)) advance(debugger, INFINITY, firings, true);
}

static void run_on(Debugger *debugger, const char *argument) {
    double until = INFINITY;
    if (read_argument(debugger, argument, &until)) advance(debugger, until, *argument ? INFINITY : LONGEST_RUN, false);
}

static void add_breakpoint(Debugger *debugger, const char *argument) {
    Breakpoint point = {.condition = -1};
    const char *keyword =
        find_element(debugger, argument, &point.element) ? lan_element_keyword(debugger->net, point.element) : "gate";
    if (g_str_equal(keyword, "gate") || g_str_equal(keyword, "register"))
        point.condition = lan_stepper_add_condition(
            debugger->stepper, argument + (g_str_has_prefix(argument, "when ") ? strlen("when ") : 0),
            &debugger->error);
    else if (!g_strv_contains((const char *[]){"transition", "activity", "input", nullptr}, keyword))
        complain(debugger, "`%s` never fires\nbreak on a condition, such as `count(...) > 0`", argument);
    if (debugger->error) return;
    point.text = g_strdup(argument);
    point.held = point.condition >= 0 && lan_stepper_holds(debugger->stepper, point.condition);
    g_array_append_val(debugger->breakpoints, point);
}

static void clear_breakpoints(Debugger *debugger, [[maybe_unused]] const char *argument) {
    g_array_set_size(debugger->breakpoints, 0);
}

static void print_element(const Debugger *debugger, size_t element, size_t most, bool even_empty) {
    int64_t count = lan_stepper_count(debugger->stepper, element);
    g_autofree char *contents = lan_stepper_contents(debugger->stepper, element, most);
    if (count <= 0 && !*contents && !even_empty) return;
    g_auto(GStrv) lines = g_strsplit(contents, "\n", -1);
    printf("%s:", lan_element_name(debugger->net, element));
    if (count >= 0) printf(" %" G_GINT64_FORMAT " token%s", count, count == 1 ? "" : "s");
    for (char **line = lines; *line; line++) printf(count < 0 && !lines[1] ? " %s" : "\n  %s", *line);
    putchar('\n');
}

static void print_state(Debugger *debugger, const char *argument) {
    size_t element = 0;
    if (find_element(debugger, argument, &element) || (*argument && !g_str_equal(argument, "all"))) {
        if (require_element(debugger, argument, &element)) print_element(debugger, element, TOKENS_SHOWN, true);
        return;
    }
    printf("time %s\n", debugger->time);
    for (element = 0; lan_element_name(debugger->net, element); element++)
        print_element(debugger, element, TOKENS_IN_OVERVIEW, *argument);
}

static void say_why(Debugger *debugger, const char *argument) {
    size_t element = 0;
    g_autofree char *reasons =
        require_element(debugger, argument, &element) ? lan_stepper_why(debugger->stepper, element) : nullptr;
    if (reasons) puts(reasons);
}

static void print_help(Debugger *debugger, const char *argument);

static const struct {
    const char *name, *argument, *help;
    void (*act)(Debugger *debugger, const char *argument);
} actions[] = {
    {"step", "[N]", "makes the next N firings, and shows each", step},
    {"run", "[TIME]", "runs up to that time, or to a break", run_on},
    {"break", "EVENT | CONDITION", "stops a run after a firing of it, or when it turns true", add_breakpoint},
    {"clear", "", "removes all breaks", clear_breakpoints},
    {"print", "[NAME | all]", "shows the state, or that of one element", print_state},
    {"why", "EVENT", "says what keeps it from firing", say_why},
    {"help", "", "lists the commands; their first letters will do", print_help},
    {"quit", "", "ends", nullptr},
};

static void print_help([[maybe_unused]] Debugger *debugger, [[maybe_unused]] const char *argument) {
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        printf("  %-5s %-18s %s\n", actions[i].name, actions[i].argument, actions[i].help);
}

/* Returns whether to go on. */
static bool obey(Debugger *debugger, char *line) {
    char *rest = g_strstrip(line), *word = strsep(&rest, " \t");
    if (!*word || *word == '#') return true;
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
        if (g_ascii_strncasecmp(actions[i].name, word, strlen(word))) continue;
        if (actions[i].act) actions[i].act(debugger, rest ? g_strchug(rest) : "");
        return actions[i].act;
    }
    complain(debugger, "unknown command `%s`\n`help` lists them", word);
    return true;
}

static void clear_breakpoint(void *point) { g_free(((Breakpoint *)point)->text); }

/* A mistake in a script makes the exit code 2; at a terminal it is only shown. */
static ExitCode debug(Call *call) {
    if (g_str_equal(operand(call, 0), "-") || !g_strcmp0(option_text(call, OPTION_INPUT), "-"))
        return refuse(
            call, "the debugger reads its commands from standard input\ngive it the model and the arrivals as files");
    LanEngineOptions options = engine_options(call);
    uint64_t seed = option_count(call, OPTION_SEED, 1, 0, UINT64_MAX);
    g_autoptr(LanNet) net = read_model(call, operand(call, 0));
    g_autoptr(LanStepper) stepper = net ? lan_stepper_new(net, &options, seed, &call->error) : nullptr;
    if (!stepper) return EXIT_ERROR;
    g_autoptr(GArray) breakpoints = g_array_new(false, false, sizeof(Breakpoint));
    g_array_set_clear_func(breakpoints, clear_breakpoint);
    Debugger debugger = {net, stepper, breakpoints, g_strdup("0"), nullptr};
    bool prompts = isatty(STDIN_FILENO), failed = false;
    if (prompts) signal(SIGINT, interrupt), print_help(&debugger, "");
    char *line = nullptr;
    for (size_t size = 0; (!prompts || printf("(%s) ", debugger.time)) && !fflush(stdout) &&
                          getline(&line, &size, stdin) > 0 && obey(&debugger, line);) {
        g_autoptr(LanError) error = g_steal_pointer(&debugger.error);
        if (error) print_error(error, ""), failed = true;
    }
    free(line);
    g_free(debugger.time);
    return failed && !prompts ? EXIT_ERROR : EXIT_DONE;
}

const Command debug_command = {"debug",
                               "MODEL",
                               "Steps through a run, and says why an event does not fire",
                               "lanfold debug examples/mm1.lan",
                               1,
                               1,
                               debug,
                               {OPTION_SEED, OPTION_SET, OPTION_NET, OPTION_KEEP, OPTION_INPUT, OPTION_STEP,
                                OPTION_PLUGIN, OPTION_MAX_FIRINGS, OPTION_MAX_MEMORY}};
