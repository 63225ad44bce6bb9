/* Making a difference easy to understand: fewest arrivals, earliest time, and the firings that led to it. */
#include "verify/verifier.h"

enum { SHRINKING_EFFORT = 20000000, OTHER_SEEDS = 24, FIRINGS_SHOWN = 8 };

/* A check with less than a quarter of the usual effort spends less on its witness too. */
enum { BRIEFEST_CHECK = 4, LONGEST_RETRACED = 4000000 };

typedef struct {
    Verifier *verifier;
    Probe probe;
    TrialResult found;
    GPtrArray *lines; /* of the arrivals, with the header first */
    int64_t budget;
} Shrinker;

Trial probe_trial(Verifier *verifier, Probe probe, Arena *arena) {
    Trial trial = make_trial(verifier, probe.seed, probe.input, arena);
    for (int side = 0; side < 2 && probe.ties; side++)
        trial.runs[side].grains =
            tie_grains(verifier->ties, simulator_program(verifier->pairing.simulators[side]), probe.seed, arena);
    return trial;
}

static GString *join_lines(const GPtrArray *lines, guint skip_from, guint skip_count, Resolution resolution,
                           int64_t earlier) {
    GString *text = g_string_new(nullptr);
    for (guint i = 0; i < lines->len; i++) {
        const char *line = lines->pdata[i];
        g_autofree char *time = g_strndup(line, strcspn(line, ","));
        Value ticks = {};
        if (i - skip_from < skip_count) continue;
        if (i && value_parse(time, TYPE_TIME, resolution, &ticks))
            g_string_append(text, time_numeral(MAX(ticks.integer - earlier, 0), resolution).text), line += strlen(time);
        g_string_append_c(g_string_append(text, line), '\n');
    }
    return text;
}

static void take_lines(Shrinker *shrinker, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_ptr_array_set_size(shrinker->lines, 0);
    for (char **line = lines; *line && **line; line++) g_ptr_array_add(shrinker->lines, g_strdup(*line));
}

/* Takes the probe if it shows a difference by the time `until`. */
static bool try_probe(Shrinker *shrinker, Probe probe, int64_t until) {
    if (shrinker->budget < 0 || until < 0) return false;
    Verifier *verifier = shrinker->verifier;
    Arena *arena = arena_new();
    Trial trial = probe_trial(verifier, probe, arena);
    trial.until = until;
    trial.budget = shrinker->budget / 8;
    TrialResult result = compare_entries(&verifier->pairing, &trial, verifier->arena);
    arena_release(arena);
    lan_error_free(result.error);
    shrinker->budget -= result.effort + (probe.input ? (int64_t)probe.input->len : 0);
    if (result.end != TRIAL_DIFFERENT) return false;
    shrinker->found = result;
    shrinker->probe = probe;
    return true;
}

static bool try_arrivals(Shrinker *shrinker, guint skip_from, guint skip_count, int64_t earlier) {
    g_autoptr(GString) text =
        join_lines(shrinker->lines, skip_from, skip_count, shrinker->verifier->pairing.nets[0]->resolution, earlier);
    int64_t until = shrinker->found.ticks;
    if (!try_probe(shrinker, (Probe){shrinker->probe.seed, shrinker->probe.ties, text},
                   earlier ? until : MIN(clamped_sum(until, until), shrinker->verifier->until)))
        return false;
    take_lines(shrinker, text->str);
    return true;
}

/* Leaves out ever smaller runs of arrivals. */
static void thin_arrivals(Shrinker *shrinker) {
    for (guint size = shrinker->lines->len; size; size = size == 1 ? 0 : (size + 1) / 2)
        for (guint end = shrinker->lines->len; end > 1;) {
            guint count = MIN(size, end - 1);
            try_arrivals(shrinker, end -= count, count, 0);
        }
}

/* Moves the arrivals up to that line to time 0, and the later ones by as much. */
static bool hasten_arrivals(Shrinker *shrinker, guint line) {
    if (!line || line >= shrinker->lines->len) return false;
    g_autofree char *time = g_strndup(shrinker->lines->pdata[line], strcspn(shrinker->lines->pdata[line], ","));
    Value ticks = {};
    return value_parse(time, TYPE_TIME, shrinker->verifier->pairing.nets[0]->resolution, &ticks) && ticks.integer &&
           try_arrivals(shrinker, 0, 0, ticks.integer);
}

/* Arrivals that come closer together often make others needless. */
static void shrink_arrivals(Shrinker *shrinker) {
    do thin_arrivals(shrinker);
    while (hasten_arrivals(shrinker, shrinker->lines->len - 1) || hasten_arrivals(shrinker, 1));
}

static LanNames last_firings(Verifier *verifier, const Pairing *traced, int side, RunSetup setup, int64_t ticks) {
    const Net *net = traced->nets[side];
    Value latest[FIRINGS_SHOWN][ENTRY_VALUES];
    uint64_t count = 0;
    setup.recording = true;
    Machine *machine = run_start(traced->simulators[side], setup);
    for (RunState state = RUN_PAUSED; state == RUN_PAUSED;) {
        state = run_advance(traced->simulators[side], machine,
                            (int64_t)((Moment)ticks * traced->scales[0] / traced->scales[side]));
        EACH_ENTRY (entry, net, machine)
            if (entry[ENTRY_TAG].integer < 0) memcpy(latest[count++ % FIRINGS_SHOWN], entry, sizeof *latest);
    }
    machine_free(machine);
    Names names = {};
    for (uint64_t i = count - MIN(count, FIRINGS_SHOWN); i < count; i++) {
        const Value *entry = latest[i % FIRINGS_SHOWN];
        const Element *event = firing_event(net, entry[ENTRY_TAG].integer);
        PUSH(verifier->arena, names,
             arena_printf(verifier->arena, "%s %s %s", time_numeral(entry[ENTRY_TIME].integer, net->resolution).text,
                          event->name, firing_word(net, entry[ENTRY_TAG].integer)));
    }
    return (LanNames){names.items, names.count};
}

/* Each once, and by the names of their originals. */
static Names streams_missing_from(const Program *program, const Program *other, Arena *arena) {
    GHashTable *known = arena_name_table(arena);
    Names missing = {};
    EACH (stream, other->streams) g_hash_table_add(known, (void *)stream_original(arena, stream.name));
    EACH (stream, program->streams) {
        const char *name = stream_original(arena, stream.name);
        if (g_hash_table_add(known, (void *)name)) PUSH(arena, missing, name);
    }
    return missing;
}

static const char *remark_on_streams(Verifier *verifier) {
    const Program *first = simulator_program(verifier->pairing.simulators[0]),
                  *second = simulator_program(verifier->pairing.simulators[1]);
    Names firsts = streams_missing_from(first, second, verifier->scratch),
          seconds = streams_missing_from(second, first, verifier->scratch);
    if (!firsts.count || !seconds.count) return nullptr;

    return arena_printf(verifier->arena,
                        "they draw from different streams, such as \"%s\" and \"%s\"; pair those with the option `map "
                        "= A=B`, or compare "
                        "with the option `preserve = distribution`",
                        firsts.items[0], seconds.items[0]);
}

void report_difference(Verifier *verifier, Probe probe, TrialResult found) {
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    double effort = verifier->options->effort > 0 ? fmin(verifier->options->effort * BRIEFEST_CHECK, 1) : 1;
    Shrinker shrinker = {verifier, probe, found, lines, (int64_t)(SHRINKING_EFFORT * effort)};
    bool is_long = found.effort > LONGEST_RETRACED;
    Pairing *pairing = &verifier->pairing;
    bool draws = simulator_program(pairing->simulators[0])->streams.count ||
                 simulator_program(pairing->simulators[1])->streams.count;
    for (unsigned i = 1; i <= OTHER_SEEDS && draws && !verifier->options->seeds && !is_long; i++)
        try_probe(&shrinker, (Probe){probe.seed + i, probe.ties, probe.input}, shrinker.found.ticks - 1);
    if (verifier->generates_input) take_lines(&shrinker, probe.input->str), shrink_arrivals(&shrinker);
    g_autoptr(GString) arrivals =
        verifier->generates_input ? join_lines(lines, 0, 0, pairing->nets[0]->resolution, 0) : nullptr;
    shrinker.probe.input = arrivals ? arrivals : probe.input;
    LanWitness *witness = &verifier->verdict->witness;
    verifier->verdict->verdict = LAN_DIFFERENT;
    *witness = shrinker.found.witness;
    witness->ties = probe.ties;
    witness->input = arrivals ? arena_join(verifier->arena, "", arrivals->str) : nullptr;
    Trial trial = probe_trial(verifier, shrinker.probe, verifier->scratch);
    verifier->verdict->reason = remark_on_streams(verifier);
    if (is_long && !verifier->options->seeds) return;

    Pairing traced = *pairing;
    for (int side = 0; side < 2 && (side || prepare_simulators(verifier, &traced,
                                                               (LoweringOptions){.checking = true, .trace = true}));
         side++)
        witness->firings[side] = last_firings(verifier, &traced, side, trial.runs[side], shrinker.found.ticks);
}
