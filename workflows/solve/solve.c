#include "workflows/solve/solve.h"

static constexpr double DEFAULT_PRECISION = 1e-6;
static constexpr double FINEST_PRECISION = 1e-12;
enum { DEFAULT_STATES = 20000000, MOST_NAMED = 4 };
static constexpr size_t DEFAULT_BYTES = (size_t)4 << 30;

/* A channel's figures, with those of the piece that it is in. */
typedef struct {
    const ColumnFigures *column;
    const Figures *piece;
} Found;

typedef struct {
    LanSolution *solution;
    Arena *arena; /* of the solution */
    Arena *scratch;
    Effort *effort;
    SweepMemory *memory;
    LanError **error;
    Names notes;

    GHashTable *ages;  /* by the name of a channel whose values are continuous; null where the law cannot hold */
    GHashTable *found; /* by name */
    bool wants_flows, is_rough;
    uint32_t pieces;
    const Figures *last_piece;
    bool all_can_die; /* each piece so far */
    Names cut_off;
} Task;

#define ADD_NOTE(task, ...) PUSH((task)->arena, (task)->notes, arena_printf((task)->arena, __VA_ARGS__))

/* The registers of probes are left out. */
static const char *listed(Task *task, Names names) {
    const char *text = "";
    uint32_t count = 0;
    EACH (name, names) {
        if (g_str_has_prefix(name, PROBE_PREFIX) || ++count > MOST_NAMED) continue;
        text = arena_printf(task->scratch, "%s%s`%s`", text, *text ? ", " : "", name);
    }
    return count > MOST_NAMED ? arena_printf(task->scratch, "%s and %u more", text, count - MOST_NAMED) : text;
}

/* ---- Continuous values ---- */

typedef struct {
    const Continuous *continuous;
    GHashTable *channels;
    Builder *builder; /* to blank their values; null to find them */
} Blanking;

static void visit_observation(void *context, Statement *statement) {
    const Blanking *blanking = context;
    if (statement->kind != STATEMENT_OBSERVE) return;

    if (blanking->builder && g_hash_table_contains(blanking->channels, statement->channel))
        *statement = observation_of(blanking->builder, statement->channel);
    else if (is_continuous_value(blanking->continuous, statement->value))
        g_hash_table_add(blanking->channels, statement->channel);
}

static void visit_observations(const Net *net, Blanking *blanking) {
    EACH (event, net->elements)
        if (is_event(event)) visit_statements(event, visit_observation, blanking);
}

/* If that leaves no channel, they stay, so that the refusal names what is at fault. */
static void set_aside_continuous(Task *task, Net *net, bool with_flows) {
    Continuous continuous = find_continuous(net, task->scratch);
    if (g_hash_table_size(continuous.channels) == net->channels.count) return;

    Blanking blanking = {&continuous, arena_pointer_table(task->scratch)};
    visit_observations(net, &blanking);
    for (uint32_t id = 0, count = net->channels.count; id < count; id++) {
        Channel *channel = net->channels.items[id];
        channel->dropped = g_hash_table_contains(continuous.channels, channel);
        if (!channel->dropped && g_hash_table_contains(blanking.channels, channel)) {
            const Age *age = task->effort->options.has_time
                                 ? nullptr
                                 : follow_age(net, channel, &continuous, with_flows, task->scratch);
            g_hash_table_insert(task->ages, (void *)channel->name, (void *)age);
        }
    }

    blanking.builder = &(Builder){net, task->error, net->location};
    visit_observations(net, &blanking);
}

/* ---- Pieces ---- */

static KnownStates *known_states_of(const Task *task, uint32_t piece) {
    if (!task->memory) return nullptr;

    while (task->memory->known->len <= piece) g_ptr_array_add(task->memory->known, known_states_new());
    return task->memory->known->pdata[piece];
}

static void explain_budget(Task *task, const Answer *answer) {
    const char *names = listed(task, answer->cut_off);
    if (answer->is_unstable)
        ADD_NOTE(task, "there seems to be no steady state, as something grows without bound among %s", names);
    else
        ADD_NOTE(task,
                 "the chain is too large for the budget%s%s; raise it with the option `max_states` or the option "
                 "`max_memory`, or keep fewer channels",
                 *names ? ", and has no bound on " : "", names);
}

/* Takes the net. Null if there are no figures. */
static const Answer *solve_piece(Task *task, Net *net, uint32_t piece, Effort *effort, LanError **error) {
    if (!net) return nullptr;

    arena_own(task->scratch, net, (GDestroyNotify)lan_net_free);
    Answer *answer = NEW(task->scratch, Answer);
    if (!solve_chain(net, known_states_of(task, piece), effort, task->scratch, answer, error)) return nullptr;

    if (effort->status == LAN_OVER_BUDGET && effort == task->effort) explain_budget(task, answer);
    if (effort->status >= LAN_OVER_BUDGET) return nullptr;

    task->is_rough |= effort->status == LAN_SOLVED_ROUGHLY;
    effort->status = LAN_SOLVED;
    return answer;
}

static void count_states(Task *task, const Answer *answer) {
    task->solution->states += answer->figures.states;
    task->solution->lumped_states += answer->figures.lumped_states;
    task->solution->has_reused_states |= answer->has_reused_states;
    EACH (name, answer->cut_off) PUSH(task->scratch, task->cut_off, name);
}

static bool solve_pieces(Task *task, Net *net) {
    Effort *effort = task->effort, whole = *effort;
    const uint32_t *pieces = pieces_of_channels(net, &task->pieces, task->scratch);
    task->all_can_die = true;
    for (uint32_t piece = 0; piece < task->pieces; piece++) {
        EACH (channel, net->channels) channel->dropped = pieces[channel->id] != piece;
        effort->share = whole.share / task->pieces;
        effort->done = whole.done + piece * effort->share;

        Net *own = sliced(net, task->error);
        const Answer *answer = solve_piece(task, own, piece, effort, task->error);
        if (!answer) return false;

        count_states(task, answer);
        task->last_piece = &answer->figures;
        task->all_can_die &= (answer->figures.endings & STATE_IS_DEAD) != 0;
        EACH (channel, own->channels)
            g_hash_table_insert(task->found, (void *)channel->name,
                                arena_duplicate(task->scratch,
                                                &(Found){&answer->figures.columns[channel->id], &answer->figures},
                                                sizeof(Found)));
    }
    return true;
}

/* ---- The end ---- */

static uint32_t count_events(const Net *net) {
    uint32_t count = 0;
    EACH (element, net->elements) count += is_event(element);
    return count;
}

/* Every event is observed by a probe, so that slicing keeps them all. */
static Net *with_all_events(const Net *whole, LanError **error) {
    g_autoptr(LanNet) net = lan_net_copy(whole);
    EACH (channel, net->channels) channel->dropped = true;
    Channel *probe = add_probe(net, nullptr);
    EACH (event, net->elements)
        if (is_event(event))
            PUSH(net->arena, event->finish, observation_of(&(Builder){net, error, event->location}, probe));

    g_autoptr(LanNet) probed = sliced(net, error);
    if (!probed) return nullptr;

    probed->channels.items[0]->dropped = true;
    net_strip_dropped_channels(probed);
    return lan_net_copy(probed);
}

/* A deadlock is one of the whole net, so where all pieces can die the rest of it counts too. Null if that is unknown.
 */
static const Figures *end_of_whole(Task *task, const Net *whole) {
    g_autoptr(LanError) refusal = nullptr;
    bool is_all = !task->pieces;
    Effort own = *task->effort, *effort = is_all ? task->effort : &own;
    LanError **error = is_all ? task->error : &refusal;

    const Answer *answer = solve_piece(task, with_all_events(whole, error), task->pieces, effort, error);
    if (answer && is_all) count_states(task, answer);
    if (effort->status == LAN_INTERRUPTED) task->effort->status = LAN_INTERRUPTED;
    else if (!answer && !is_all)
        ADD_NOTE(task,
                 "what the kept channels depend on can come to a standstill; whether the whole net can is unknown");
    return answer ? &answer->figures : nullptr;
}

/* One whose error has no bound is none. */
static LanFigure figure_of(Estimate estimate) {
    return isinf(estimate.error) && isfinite(estimate.value) ? (LanFigure){NAN, NAN}
                                                             : (LanFigure){estimate.value, estimate.error};
}

static void find_end(Task *task, const Net *whole, const Net *slice) {
    bool is_whole = task->pieces == 1 && count_events(slice) == count_events(whole);
    const Figures *figures = task->all_can_die && !is_whole ? end_of_whole(task, whole)
                             : task->pieces == 1            ? task->last_piece
                                                            : nullptr;
    if (!figures || !(figures->endings || whole->stops.count)) return;

    task->solution->can_end = true;
    task->solution->end_probability = figure_of(figures->end[END_PROBABILITY]);
    task->solution->end_time = figure_of(figures->end[END_TIME]);
    if (!(figures->endings & STATE_IS_STOPPED) && whole->stops.count && task->cut_off.count)
        ADD_NOTE(task, "no `stop` holds within the cut-off, but one may beyond it");
}

/* ---- Channels ---- */

static const ColumnFigures *column_named(const Task *task, const char *name) {
    return ((const Found *)g_hash_table_lookup(task->found, name))->column;
}

static bool happens(const ColumnFigures *column) { return column->shares.count; }

static bool is_ever_positive(const ColumnFigures *column) {
    return column->figures[FIGURE_MEAN].size > 0 || column->figures[FIGURE_PASSING_SUM].size > 0;
}

/* Whether every token on the way is observed in the end. */
static bool is_drained(Task *task, const Age *age, const Figures *piece) {
    if (column_named(task, age->holding)->highest_least == 0) return true;
    if (!age->is_orderly || piece->closed_classes > 1 || piece->endings) return false;

    bool is_so = age->flows.count;
    task->wants_flows |= !is_so;
    EACH (flow, age->flows)
        is_so &= column_named(task, flow.event)->figures[FIGURE_RATE].value > 0 ||
                 column_named(task, flow.waiting)->figures[FIGURE_MEAN].value == 0;
    return is_so;
}

static Estimate mean_age(Task *task, const Age *age, const Found *observed) {
    if (!age) return NO_ESTIMATE;
    EACH (leak, age->leaks)
        if (happens(column_named(task, leak.event)) && is_ever_positive(column_named(task, leak.waiting)))
            return NO_ESTIMATE;
    if (!is_drained(task, age, observed->piece)) return NO_ESTIMATE;

    const Estimate *holding = column_named(task, age->holding)->figures, *entries = observed->column->figures;
    return entries[FIGURE_RATE].value > 0 ? ratio_of(holding[FIGURE_MEAN], entries[FIGURE_RATE])
                                          : ratio_of(holding[FIGURE_PASSING_SUM], entries[FIGURE_PASSING_COUNT]);
}

static LanSolvedChannel solved_channel(Task *task, const Channel *channel, Names *without_mean, Names *without_all) {
    LanSolvedChannel solved = {
        arena_join(task->arena, "", channel->name), channel->kind, {NAN, NAN}, {NAN, NAN}, NAN, NAN};
    const Found *found = g_hash_table_lookup(task->found, channel->name);
    if (!found) PUSH(task->scratch, *without_all, channel->name);
    if (!found) return solved;

    const ColumnFigures *column = found->column;
    solved.rate = figure_of(column->figures[FIGURE_RATE]);
    if (g_hash_table_contains(task->ages, channel->name)) {
        solved.mean = figure_of(mean_age(task, g_hash_table_lookup(task->ages, channel->name), found));
        if (isnan(solved.mean.value) && happens(column)) PUSH(task->scratch, *without_mean, channel->name);
    } else if (channel->kind != LAN_CHANNEL_OUTPUT) {
        solved.mean = figure_of(column->figures[FIGURE_MEAN]);
        solved.min = column->least;
        solved.max = column->most;
        solved.shares =
            arena_duplicate(task->arena, column->shares.items, column->shares.count * sizeof(LanValueShare));
        solved.share_count = column->shares.count;
    }
    return solved;
}

static void add_channels(Task *task, const Net *original) {
    LanSolvedChannel *channels = NEW_ARRAY(task->arena, LanSolvedChannel, original->channels.count);
    Names without_mean = {}, without_all = {};
    task->solution->channels = channels;
    EACH (channel, original->channels)
        if (!channel->dropped)
            channels[task->solution->channel_count++] = solved_channel(task, channel, &without_mean, &without_all);

    if (without_mean.count)
        ADD_NOTE(task,
                 "no mean for %s: of times and continuous draws, only `now - stamp` has one in the long run, "
                 "and only if each token that waits with that stamp is observed once",
                 listed(task, without_mean));
    if (without_all.count)
        ADD_NOTE(task, "no figures for %s, whose entries depend on the clock or on a continuous draw",
                 listed(task, without_all));
    if (task->cut_off.count)
        ADD_NOTE(task, "the states were cut off where %s would grow further; the errors allow for that",
                 listed(task, task->cut_off));
    if (task->is_rough) ADD_NOTE(task, "the precision was not reached; the errors show what was");
}

/* ---- The whole ---- */

static void carry_out(Task *task, const Net *original, bool with_flows) {
    g_autoptr(LanNet) whole = in_markov_form(original, task->error);
    g_autoptr(LanNet) slice = whole && !*task->error ? sliced(whole, task->error) : nullptr;
    if (!slice) return;

    set_aside_continuous(task, slice, with_flows);
    g_autoptr(LanNet) discrete = *task->error ? nullptr : sliced(slice, task->error);
    if (g_hash_table_size(task->ages)) task->effort->options.precision /= 2;
    if (!discrete || !solve_pieces(task, discrete)) return;

    find_end(task, whole, discrete);
    if (task->effort->status < LAN_OVER_BUDGET) add_channels(task, original);
}

/* The probes of flows would only hinder lumping in a net that is sometimes empty, so they come in a second go. */
LanSolution *solve_net(const Net *net, Effort *whole, SweepMemory *memory, LanError **error) {
    if (!has_timing(net, error)) return nullptr;

    for (bool with_flows = memory && memory->needs_flows;; with_flows = true) {
        LanSolution *solution = NEW_RESULT(LanSolution);
        solution->end_probability = solution->end_time = (LanFigure){NAN, NAN};
        Arena *scratch = arena_new();
        Effort effort = *whole;
        Task task = {solution,
                     result_arena(solution),
                     scratch,
                     &effort,
                     memory,
                     error,
                     .ages = arena_name_table(scratch),
                     .found = arena_name_table(scratch)};
        carry_out(&task, net, with_flows);

        solution->notes = public_names(task.notes);
        solution->status = effort.status || !task.is_rough ? effort.status : LAN_SOLVED_ROUGHLY;
        whole->shown = effort.shown;
        arena_release(scratch);
        if (memory) memory->needs_flows = with_flows;
        if (!*error && (with_flows || !task.wants_flows)) return solution;

        result_free(solution);
        if (*error) return nullptr;
    }
}

bool start_effort(const LanSolveOptions *options, Effort *effort, LanError **error) {
    *effort = (Effort){options ? *options : (LanSolveOptions){}, .share = 1};
    LanSolveOptions *own = &effort->options;
    if (own->precision == 0) own->precision = DEFAULT_PRECISION;
    if (!own->max_states) own->max_states = DEFAULT_STATES;
    if (!own->max_memory) own->max_memory = DEFAULT_BYTES;
    if (!own->jobs) own->jobs = g_get_num_processors();
    own->max_states = MIN(own->max_states, INT32_MAX / 2);

    if (!(own->precision >= FINEST_PRECISION && own->precision < 1))
        return fail(error, NOWHERE, "the option `precision` must lie between %g and 1", FINEST_PRECISION);
    return !own->has_time || (own->at >= 0 && isfinite(own->at)) ||
           fail(error, NOWHERE, "the option `at` must be a time that is not negative");
}

LanSolution *lan_solve(const LanNet *net, const LanSolveOptions *options, LanError **error) {
    Effort effort;
    return is_given(net, "net", error) && start_effort(options, &effort, error)
               ? solve_net(net, &effort, nullptr, error)
               : nullptr;
}

void lan_solution_free(LanSolution *solution) { result_free(solution); }

LanSolution *solve_if_small(const Net *net, const LanEngineOptions *engine, uint64_t most_states) {
    enum { STATES_FOR_AN_ELEMENT = 20 };
    bool is_as_written = engine->step == 0 && !engine->input && !engine->arrivals;
    if (!is_as_written || (uint64_t)net->elements.count * STATES_FOR_AN_ELEMENT > most_states) return nullptr;

    g_autoptr(LanError) refusal = nullptr;
    LanSolveOptions options = {
        .max_states = most_states, .jobs = 1, .plugins = engine->plugins, .plugin_count = engine->plugin_count};
    LanSolution *solution = lan_solve(net, &options, &refusal);
    if (solution && solution->status != LAN_SOLVED) g_clear_pointer(&solution, lan_solution_free);
    return solution;
}
