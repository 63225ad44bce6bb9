#include "verify/exact/lockstep.h"

#define ENDLESS (((Moment)1) << 126)

/* The entries of one channel that one net has made and the other has not. */
typedef struct {
    Value *words;
    size_t first, end, capacity;
    int side;
    bool listed, differs;
} Backlog;

typedef struct {
    Machine *machine;
    RunState state;
    Moment known; /* all its entries before this are in */
    Moment ended; /* when it stopped or failed; ENDLESS if it has not */
} Side;

typedef struct {
    const Pairing *pairing;
    Arena *arena;
    Side sides[2];
    Backlog *backlogs;
    GArray *listed; /* the pairs that may have a backlog */
    Moment difference;
    int64_t slices;
    TrialResult result;
} Lockstep;

static Moment moment_of(const Lockstep *lockstep, int side, int64_t ticks) {
    return (Moment)ticks * lockstep->pairing->scales[side];
}

static Resolution resolution_of(const Lockstep *lockstep, int side) {
    return lockstep->pairing->nets[side]->resolution;
}

static bool is_endless(Value value, Type type) {
    return type == TYPE_REAL ? value.real == INFINITY : type == TYPE_TIME && value.integer == NEVER;
}

static bool same_value(const Lockstep *lockstep, const Value *values, const Type *types) {
    bool first_is_endless = is_endless(values[0], types[0]), second_is_endless = is_endless(values[1], types[1]);
    if (first_is_endless || second_is_endless) return first_is_endless && second_is_endless;

    if (types[0] == types[1] && types[0] == TYPE_TIME)
        return moment_of(lockstep, 0, values[0].integer) == moment_of(lockstep, 1, values[1].integer);
    if (types[0] == types[1])
        return values[0].bits == values[1].bits ||
               (types[0] == TYPE_REAL && isnan(values[0].real) && isnan(values[1].real));
    double reals[2];
    for (int side = 0; side < 2; side++)
        reals[side] = value_as_real(values[side], types[side], resolution_of(lockstep, side));
    return reals[0] == reals[1] && (fabs(reals[0]) < 0x1p53 ||
                                    g_str_equal(value_numeral(values[0], types[0], resolution_of(lockstep, 0)).text,
                                                value_numeral(values[1], types[1], resolution_of(lockstep, 1)).text));
}

/* An attribute that a net lacks counts as zero there. */
static bool same_token(const Lockstep *lockstep, const Value *const *entries) {
    for (uint32_t i = 0; i < lockstep->pairing->attributes[0].count; i++) {
        Value values[2];
        Type types[2];
        for (int side = 0; side < 2; side++) {
            const Attribute *attribute = lockstep->pairing->attributes[side].items[i];
            values[side] = attribute ? entries[side][ENTRY_VALUES + attribute->index] : (Value){};
            types[side] = attribute ? attribute->type : TYPE_INT;
        }
        if (!same_value(lockstep, values, types)) return false;
    }
    return true;
}

static bool same_entry(const Lockstep *lockstep, const ChannelPair *pair, const Value *const *entries) {
    if (moment_of(lockstep, 0, entries[0][ENTRY_TIME].integer) !=
        moment_of(lockstep, 1, entries[1][ENTRY_TIME].integer))
        return false;
    if (pair->channels[0]->kind == LAN_CHANNEL_OUTPUT) return same_token(lockstep, entries);
    return same_value(lockstep, (Value[]){entries[0][ENTRY_VALUES], entries[1][ENTRY_VALUES]},
                      (Type[]){pair->channels[0]->type, pair->channels[1]->type});
}

static const char *describe_entry(Lockstep *lockstep, int side, const Channel *channel, const Value *entry) {
    if (!entry) return "no entry by then";
    const Net *net = lockstep->pairing->nets[side];
    g_autoptr(GString) text = g_string_new(
        channel->kind == LAN_CHANNEL_OUTPUT ? "{"
                                            : value_numeral(entry[ENTRY_VALUES], channel->type, net->resolution).text);
    if (channel->kind == LAN_CHANNEL_OUTPUT) {
        EACH (attribute, net->attributes)
            g_string_append_printf(
                text, "%s%s = %s", attribute->index ? ", " : "", attribute->name,
                value_numeral(entry[ENTRY_VALUES + attribute->index], attribute->type, net->resolution).text);
        g_string_append_c(text, '}');
    }
    return arena_printf(lockstep->arena, "%s at time %s", text->str,
                        time_numeral(entry[ENTRY_TIME].integer, net->resolution).text);
}

/* Keeps the earliest difference. */
static bool note_difference(Lockstep *lockstep, int side, int64_t ticks, const Channel *channel) {
    if (moment_of(lockstep, side, ticks) >= lockstep->difference) return false;
    lockstep->difference = moment_of(lockstep, side, ticks);
    lockstep->result.witness.channel = channel ? arena_join(lockstep->arena, "", channel->name) : nullptr;
    lockstep->result.witness.time =
        arena_join(lockstep->arena, "", time_numeral(ticks, resolution_of(lockstep, side)).text);
    return true;
}

static void note_entries(Lockstep *lockstep, uint32_t index, const Value *const *entries) {
    const ChannelPair *pair = &lockstep->pairing->pairs.items[index];
    int earlier = !entries[0] || (entries[1] && moment_of(lockstep, 1, entries[1][ENTRY_TIME].integer) <
                                                    moment_of(lockstep, 0, entries[0][ENTRY_TIME].integer));
    lockstep->backlogs[index].differs = true;
    if (!note_difference(lockstep, earlier, entries[earlier][ENTRY_TIME].integer, pair->channels[0])) return;
    lockstep->result.witness.first = describe_entry(lockstep, 0, pair->channels[0], entries[0]);
    lockstep->result.witness.second = describe_entry(lockstep, 1, pair->channels[1], entries[1]);
}

static void hold_back(Lockstep *lockstep, uint32_t index, int side, const Value *entry, size_t width) {
    Backlog *backlog = &lockstep->backlogs[index];
    if (backlog->end + width > backlog->capacity) {
        backlog->end -= backlog->first;
        if (backlog->first) memmove(backlog->words, backlog->words + backlog->first, backlog->end * sizeof(Value));
        backlog->first = 0;
        backlog->capacity = MAX(backlog->capacity, 2 * (backlog->end + width));
        backlog->words = g_renew(Value, backlog->words, backlog->capacity);
    }
    for (size_t i = 0; i < width; i++) backlog->words[backlog->end++] = entry[i];
    backlog->side = side;
    if (!backlog->listed) g_array_append_val(lockstep->listed, index);
    backlog->listed = true;
}

static void take_entry(Lockstep *lockstep, int side, const Value *entry) {
    const Pairing *pairing = lockstep->pairing;
    uint32_t index = pairing->pair_of[side][entry[ENTRY_TAG].integer];
    Backlog *backlog = &lockstep->backlogs[index];
    if (backlog->differs) return;
    if (backlog->first == backlog->end || backlog->side == side) {
        hold_back(lockstep, index, side, entry, ENTRY_VALUES + entry_width(pairing->nets[side], entry));
        return;
    }
    const Value *held = backlog->words + backlog->first, *entries[] = {side ? held : entry, side ? entry : held};
    backlog->first += ENTRY_VALUES + entry_width(pairing->nets[!side], held);
    if (same_entry(lockstep, &pairing->pairs.items[index], entries)) lockstep->result.compared++;
    else note_entries(lockstep, index, entries);
}

/* An entry is missing once the other net has passed its time. */
static void find_missing(Lockstep *lockstep) {
    guint kept = 0;
    for (guint i = 0; i < lockstep->listed->len; i++) {
        uint32_t index = g_array_index(lockstep->listed, uint32_t, i);
        Backlog *backlog = &lockstep->backlogs[index];
        backlog->listed = backlog->first < backlog->end && !backlog->differs;
        if (!backlog->listed) continue;
        g_array_index(lockstep->listed, uint32_t, kept++) = index;
        const Value *held = backlog->words + backlog->first;
        if (moment_of(lockstep, backlog->side, held[ENTRY_TIME].integer) < lockstep->sides[!backlog->side].known)
            note_entries(lockstep, index,
                         (const Value *[]){backlog->side ? nullptr : held, backlog->side ? held : nullptr});
    }
    g_array_set_size(lockstep->listed, kept);
}

static void advance(Lockstep *lockstep, int index, Moment limit) {
    Side *side = &lockstep->sides[index];
    const Pairing *pairing = lockstep->pairing;
    Machine *machine = side->machine;
    side->state = run_advance(pairing->simulators[index], machine, (int64_t)MIN(limit / pairing->scales[index], NEVER));
    if (side->state >= RUN_STOPPED) side->ended = moment_of(lockstep, index, run_now(machine));
    if (side->state == RUN_FAILED) side->known = side->ended;
    else
        side->known = side->state == RUN_STOPPED || machine->next_instant == NEVER
                          ? ENDLESS
                          : moment_of(lockstep, index, machine->next_instant);
    /* What a failing run did in its last instant is incomplete. */
    EACH_ENTRY (entry, pairing->nets[index], machine)
        if (side->state != RUN_FAILED || entry[ENTRY_TIME].integer < run_now(machine))
            take_entry(lockstep, index, entry);
    find_missing(lockstep);
}

static const char *describe_end(Lockstep *lockstep, int index, Moment moment) {
    const Side *side = &lockstep->sides[index];
    if (side->ended != moment) return "goes on";
    if (side->state == RUN_STOPPED) return "stops";
    LanError *error = nullptr;
    run_fail(lockstep->pairing->simulators[index], side->machine, &error);
    const char *text = arena_printf(lockstep->arena, "fails on line %u %s", error->line, error->message);
    lan_error_free(error);
    return text;
}

/* The first net may fail where the second does not. */
static void judge_ends(Lockstep *lockstep, const Trial *trial) {
    const Side *sides = lockstep->sides;
    int earlier = sides[1].ended < sides[0].ended;
    Moment moment = sides[earlier].ended;
    if (moment == ENDLESS || moment > lockstep->difference || sides[!earlier].known < moment) return;

    if (sides[0].state == RUN_FAILED && !earlier) {
        lockstep->result.end = TRIAL_FAILED;
        run_fail(lockstep->pairing->simulators[0], sides[0].machine, &lockstep->result.error);
        return;
    }

    /* Only coarse draws have a limit on turns. */
    bool is_excused = trial->second_may_fail || sides[1].machine->turns > sides[1].machine->most_turns;
    if (sides[1].state == RUN_FAILED && sides[1].ended == moment && is_excused) return;

    bool undecided = sides[!earlier].known == moment && sides[!earlier].ended != moment;
    if (undecided || (sides[0].ended == sides[1].ended && sides[0].state == sides[1].state)) return;
    lockstep->difference = ENDLESS;
    note_difference(lockstep, earlier, run_now(sides[earlier].machine), nullptr);
    lockstep->result.witness.first = describe_end(lockstep, 0, moment);
    lockstep->result.witness.second = describe_end(lockstep, 1, moment);
}

static void run_side_by_side(Lockstep *lockstep, const Trial *trial) {
    Side *sides = lockstep->sides;
    Moment until = moment_of(lockstep, 0, trial->until);
    for (;;) {
        Moment found = MIN(lockstep->difference, MIN(sides[0].ended, sides[1].ended)), limit = MIN(until, found);
        int behind = sides[0].ended != ENDLESS || (sides[1].ended == ENDLESS && sides[1].known < sides[0].known);
        bool spent =
            effort_of(sides[0].machine) + effort_of(sides[1].machine) + lockstep->slices * SLICE_COST > trial->budget;
        if (sides[behind].ended != ENDLESS || sides[behind].known > limit ||
            (spent && found == ENDLESS && sides[behind].known))
            return;
        lockstep->slices++;
        advance(lockstep, behind, limit);
    }
}

TrialResult compare_entries(const Pairing *pairing, const Trial *trial, Arena *arena) {
    g_autoptr(GArray) listed = g_array_new(false, false, sizeof(uint32_t));
    g_autofree Backlog *backlogs = g_new0(Backlog, pairing->pairs.count + 1);
    Lockstep lockstep = {
        .pairing = pairing, .arena = arena, .backlogs = backlogs, .listed = listed, .difference = ENDLESS};
    for (int side = 0; side < 2; side++) {
        RunSetup setup = trial->runs[side];
        setup.recording = true;
        lockstep.sides[side] = (Side){.machine = run_start(pairing->simulators[side], setup), .ended = ENDLESS};
    }
    run_side_by_side(&lockstep, trial);
    judge_ends(&lockstep, trial);
    if (lockstep.difference != ENDLESS && lockstep.result.end != TRIAL_FAILED) lockstep.result.end = TRIAL_DIFFERENT;
    lockstep.result.exhausted = lockstep.sides[0].known == ENDLESS && lockstep.sides[1].known == ENDLESS;
    lockstep.result.witness.seed = trial->runs[0].seed;
    for (uint32_t i = 0; i < pairing->pairs.count; i++) g_free(backlogs[i].words);
    lockstep.result.ticks = (int64_t)MIN((lockstep.difference + pairing->scales[0] - 1) / pairing->scales[0], NEVER);
    lockstep.result.effort = lockstep.slices * SLICE_COST;
    for (int side = 0; side < 2; side++) close_run(pairing, side, lockstep.sides[side].machine, &lockstep.result);
    return lockstep.result;
}
