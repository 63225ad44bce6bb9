#include "engine/debug/stepper.h"

#include "engine/input/arrivals.h"
#include "model/formats/lan/reader.h"

void lan_stepper_free(LanStepper *stepper) {
    if (stepper) arena_release(stepper->arena);
}

LanStepper *stepper_new(const Net *net, const LanEngineOptions *options, LanError **error) {
    LanEngineOptions given = options ? *options : (LanEngineOptions){};
    given.engine = LAN_ENGINE_INTERPRET;
    Arena *arena = arena_new();
    LanStepper *stepper = NEW(arena, LanStepper);
    *stepper = (LanStepper){arena, arena_own(arena, arena_new(), (GDestroyNotify)arena_release),
                            arena_own(arena, lan_net_copy(net), (GDestroyNotify)lan_net_free)};
    stepper->simulator =
        arena_own(arena, simulator_new(stepper->net, &given, (LoweringOptions){.trace = true, .checking = true}, error),
                  (GDestroyNotify)simulator_free);
    if (!stepper->simulator) return lan_stepper_free(stepper), nullptr;
    stepper->program = simulator_program(stepper->simulator);
    stepper->holdings = NEW_ARRAY(arena, const Holding *, net->elements.count);
    for (const Holding *holding = stepper->program->holdings.items + stepper->program->holdings.count;
         holding != stepper->program->holdings.items; holding--)
        stepper->holdings[holding[-1].owner->id] = holding - 1;
    return stepper;
}

/* The initial tokens are put in place by checks of their own, which fire nothing. */
LanStepper *stepper_start(LanStepper *stepper, RunSetup setup, LanError **error) {
    if (*error) return lan_stepper_free(stepper), nullptr;
    setup.recording = true;
    stepper->machine = arena_own(stepper->arena, run_start(stepper->simulator, setup), (GDestroyNotify)machine_free);
    stepper->state = run_one_change(stepper->machine, 0);
    if (stepper->state != RUN_FAILED) return stepper;
    run_fail(stepper->simulator, stepper->machine, error);
    return lan_stepper_free(stepper), nullptr;
}

LanStepper *lan_stepper_new(const LanNet *net, const LanEngineOptions *options, uint64_t seed, LanError **error) {
    if (!is_given(net, "net", error)) return nullptr;

    g_autoptr(GString) input = arrivals_text(options, error);
    LanStepper *stepper = *error ? nullptr : stepper_new(net, options, error);
    if (!stepper) return nullptr;

    RunSetup setup = {.seed = seed};
    if (input)
        setup.arrivals = arrivals_parse(stepper->arena, net, nullptr, arrivals_name(options), input, options, error);
    return stepper_start(stepper, setup, error);
}

static const char *entry_text(LanStepper *stepper, const Channel *channel, const Value *values) {
    g_autoptr(GString) text = g_string_append(g_string_new(channel->name), " = ");
    if (channel->kind == LAN_CHANNEL_OUTPUT) append_token(text, stepper->net, values);
    else g_string_append(text, value_numeral(*values, channel->type, stepper->net->resolution).text);
    return arena_text(stepper->passing, text->str, text->len);
}

/* Returns whether the log holds a firing. */
static bool read_log(LanStepper *stepper, LanFiring *firing) {
    Names entries = {};
    EACH_ENTRY (entry, stepper->net, stepper->machine) {
        int64_t tag = entry[ENTRY_TAG].integer;
        const Channel *channel = tag < 0 ? nullptr : stepper->net->channels.items[tag];
        if (!channel)
            firing->element = firing_event(stepper->net, tag)->id, firing->event = firing_word(stepper->net, tag);
        else if (!channel->watched) PUSH(stepper->passing, entries, entry_text(stepper, channel, entry + ENTRY_VALUES));
    }
    firing->entries = (LanNames){entries.items, entries.count};
    return firing->event;
}

bool lan_stepper_next(LanStepper *stepper, double until, LanFiring *firing, LanError **error) {
    Machine *machine = stepper->machine;
    Value last = {NEVER};
    int64_t horizon =
        value_parse(real_numeral(until).text, TYPE_TIME, stepper->net->resolution, &last) ? last.integer : NEVER;
    arena_clear(stepper->passing);
    *firing = (LanFiring){};
    for (bool changed = false; !changed;) {
        if (stepper->state >= RUN_STOPPED || horizon < run_now(machine)) return false;
        const Value *arrival = machine->words[WORD_ARRIVAL].row;
        stepper->state = run_one_change(machine, horizon);
        if (stepper->state == RUN_FAILED) return run_fail(stepper->simulator, machine, error);
        if (stepper->state != RUN_PAUSED) return false;
        if (arrival != machine->words[WORD_ARRIVAL].row)
            *firing = (LanFiring){.element = arrival[ARRIVAL_INPUT].bits, .event = "arrive"};
        changed = read_log(stepper, firing);
    }
    firing->time = arena_join(stepper->passing, "", time_numeral(run_now(machine), stepper->net->resolution).text);
    firing->at = units_of((double)run_now(machine), stepper->net->resolution);
    return true;
}

int lan_stepper_add_condition(LanStepper *stepper, const char *text, LanError **error) {
    if (!is_given(stepper, "stepper", error) || !is_given(text, "condition", error)) return -1;

    const Expression *condition = read_condition(stepper->net, text, &(Element){.name = ""}, error);
    if (condition->traits & (DRAWS | READS_TOKEN | CALLS))
        fail(error, condition->location,
             "this condition may read only the state\nfor a token, write `head(POSITION).ATTRIBUTE`");
    if (*error) return -1;
    PUSH(stepper->arena, stepper->conditions, condition);
    return (int)stepper->conditions.count - 1;
}

bool lan_stepper_holds(const LanStepper *stepper, int condition) {
    if (!stepper || condition < 0 || (uint32_t)condition >= stepper->conditions.count) return false;

    Value value;
    return evaluate_now(stepper, stepper->conditions.items[condition], nullptr, &value) && value.integer;
}
