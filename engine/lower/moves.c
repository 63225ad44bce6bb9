#include "engine/lower/moves.h"

#include "engine/lower/lowering.h"

static void plan_places(Mover *mover, const Incidence *incidence) {
    Lowering *lowering = &mover->lowering;
    Program *program = lowering->emitter.program;
    EACH_PRESENT (element, lowering->net) {
        int32_t place = incidence->place_of[element->id];
        Store *store = &plan_of(lowering, element)->store;
        *store = (Store){.kind = STORE_SINK, .owner = element};
        if (place == NO_PLACE) continue;

        store->kind = STORE_COUNTER;
        store->header = program->counts[element->id] = mover->words.marking + (Word)place;
    }
}

static bool is_place(const Mover *mover, Word word) { return word - mover->words.marking < mover->places; }

static void add_range(Mover *mover, LoweredMove *move, Word count, int64_t least, int64_t most) {
    Range range = {count - mover->words.marking, UINT64_MAX, 0};
    least = MAX(least, 0);
    if (least <= most) range = (Range){range.place, (uint64_t)least, (uint64_t)(most - least)};
    PUSH(mover->arena, move->ranges, range);
}

/* Returns false unless the instruction disables the move by comparing a count with a constant. */
static bool read_range(Mover *mover, LoweredMove *move, Instruction jump, Label disabled) {
    bool count_first = is_place(mover, jump.a);
    Word count = count_first ? jump.a : jump.b;
    int64_t bound = 0;
    if (!is_jump(jump.op) || (Label)jump.n != disabled || !is_place(mover, count)) return false;
    if (!is_known(&mover->lowering.emitter, count_first ? jump.b : jump.a, &bound)) return false;

    if (jump.op == DO_JUMP_IF_LESS && count_first) add_range(mover, move, count, bound, UNLIMITED);
    else if (jump.op == DO_JUMP_IF_LESS) add_range(mover, move, count, 0, bound);
    else if (jump.op == DO_JUMP_IF_AT_LEAST && count_first) add_range(mover, move, count, 0, MAX(bound, 0) - 1);
    else if (jump.op == DO_JUMP_IF_AT_LEAST && bound < UNLIMITED) add_range(mover, move, count, bound + 1, UNLIMITED);
    else if (jump.op == DO_JUMP_IF_UNEQUAL) add_range(mover, move, count, bound, bound);
    else if (jump.op == DO_JUMP_IF_EQUAL && !bound) add_range(mover, move, count, 1, UNLIMITED);
    else return false;
    return true;
}

/* Returns false unless the instruction adds a constant to a count. */
static bool read_change(Mover *mover, LoweredMove *move, Instruction change) {
    int64_t amount = 0;
    bool adds = change.op == DO_PLUS || change.op == DO_ADD;
    if ((!adds && change.op != DO_MINUS) || change.d != change.a || !is_place(mover, change.d)) return false;
    if (!is_known(&mover->lowering.emitter, change.b, &amount)) return false;

    PUSH(mover->arena, move->effect, (Entry){change.d - mover->words.marking, adds ? amount : -amount});
    return true;
}

/* Returns the firing, with the move's intensity as its weight. */
static Firing lower_move_test(Mover *mover, LoweredMove *move, Phase phase, Label disabled) {
    Lowering *lowering = &mover->lowering;
    Emitter *emitter = &lowering->emitter;
    const Element *event = phase.event;
    Firing firing = takes_tokens(phase) ? lower_test(lowering, event, disabled)
                                        : lower_finish_test(lowering, event, event->to, disabled);

    const Expression *intensity = event->rate ? event->rate : event->weight;
    if (!takes_tokens(phase)) intensity = nullptr;
    bool is_fixed = !intensity || is_fixed_weight(intensity);
    if (is_fixed) move->intensity = intensity ? intensity->value.real : 1;
    else if (event->rate) firing.weight = lower_rate(lowering, &firing, disabled);

    move->has_more_tests = !is_fixed;
    EACH (instruction, emitter->code) {
        if (read_range(mover, move, instruction, disabled)) continue;
        move->has_more_tests = true;
        break;
    }
    return firing;
}

void lower_move(Mover *mover, LoweredMove *move, Phase phase) {
    Lowering *lowering = &mover->lowering;
    Emitter *emitter = &lowering->emitter;
    begin_routine(emitter, ROUTINE_ITEM, DEAF);
    Label done = new_label(emitter);
    Firing firing = lower_move_test(mover, move, phase, done);
    EMIT(emitter, DO_MOVE, .d = mover->words.intensity,
         .a = move->intensity > 0 ? real_word(emitter, move->intensity) : firing.weight);
    emit_jump_if_zero(emitter, mover->words.fires, done);

    uint32_t first_change = emitter->code.count;
    if (takes_tokens(phase)) lower_effect(lowering, &firing);
    else {
        if (lowering->options.asks) store_remove(lowering, &plan_of(lowering, phase.event)->store, firing.working);
        lower_finish(lowering, &firing);
    }
    for (uint32_t i = first_change; i < emitter->code.count; i++)
        move->varies |= !read_change(mover, move, emitter->code.items[i]);
    sparse_tidy(&move->effect);
    if (move->varies) move->effect.count = 0;

    place_label(emitter, done);
    move->routine = emitter->routine.index;
    if (move->has_more_tests || move->varies) end_routine(emitter);
    else cancel_routine(emitter);
}

Mover mover_start(const Net *net, LoweringOptions options, Arena *arena, Arena *scratch) {
    Mover mover = {lowering_start(net, options, scratch), .arena = arena};
    Emitter *emitter = &mover.lowering.emitter;
    emitter->tests_singly = true;
    mover.words.program = arena_own(arena, emitter->program, (GDestroyNotify)program_free);
    mover.words.intensity = new_state(emitter, 1);
    mover.words.fires = new_state(emitter, 1);
    plan_listening(&mover.lowering);
    return mover;
}

LoweredMoves lower_moves(const Net *net, const Incidence *incidence, Arena *arena) {
    Arena *scratch = arena_new();
    Mover mover = mover_start(net, (LoweringOptions){.plain = true, .counts_only = true}, arena, scratch);
    mover.places = incidence->places.count;
    mover.words.marking = new_state(&mover.lowering.emitter, mover.places);
    plan_places(&mover, incidence);

    LoweredMove *moves = NEW_ARRAY(arena, LoweredMove, incidence->moves.count);
    for (uint32_t index = 0; index < incidence->moves.count; index++) {
        Phase phase = incidence->moves.items[index].phase;
        if (!phase.event) continue;
        if (takes_tokens(phase)) plan_event(&mover.lowering, phase.event);
        lower_move(&mover, &moves[index], phase);
    }

    emitter_finish(&mover.lowering.emitter, false);
    arena_release(scratch);
    return (LoweredMoves){mover.words, moves};
}
