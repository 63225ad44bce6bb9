#include "engine/lanes/turns.h"

#include "engine/backends/payoff.h"
#include "support/cleanup.h"
#include "support/stopwatch.h"

/* Of the time that compiling would take, how much the interpreter spends first. */
static constexpr double PATIENCE = 0.02;
static constexpr double PATIENCE_IF_IT_MAY_STOP = 0.5;

struct Turner {
    Arena *arena;
    const LaneStep *step;
    Vectors vectors;
    NativeTurn *_Atomic native;
    Payoff payoff;

    GMutex lock;
    _Atomic bool is_undecided;
    bool must_compile, may_stop;
    double ticks_done;
    _Atomic double ticks_expected;
};

static NativeTurn *as_turn(NativeRun *function) { return (NativeTurn *)(void (*)(void))function; }

static void find_in_cache(Turner *turner) {
    enum { AS_DEAR_AS_ONE_INSTRUCTION = 3 };
    NativeSource source = {g_string_new(nullptr), turner->step->code.count / AS_DEAR_AS_ONE_INSTRUCTION};
    print_turn(turner->step, turner->vectors, source.text);
    turner->native = as_turn(payoff_look_up(&turner->payoff, source, turner->arena));
}

/* Without a compiler the interpreter goes on, and gives the same. */
static void compile(Turner *turner) {
    g_autoptr(LanError) ignored = nullptr;
    if (!turner->native) turner->native = as_turn(native_compile(turner->arena, turner->payoff.source, &ignored));
    turner->is_undecided = false;
}

static void turner_free(void *memory) {
    Turner *turner = memory;
    if (turner->is_undecided) payoff_remember(&turner->payoff, PATIENCE);

    payoff_clear(&turner->payoff);
    g_mutex_clear(&turner->lock);
    arena_release(turner->arena);
}

Turner *turner_new(const LaneStep *step, LanEngine engine, Vectors vectors, bool may_stop, Arena *arena) {
    Arena *own = arena_new();
    Turner *turner = arena_own(arena, NEW(own, Turner), turner_free);
    *turner = (Turner){own,
                       step,
                       vectors,
                       .is_undecided = engine == LAN_ENGINE_AUTO || engine == LAN_ENGINE_NATIVE,
                       .must_compile = engine == LAN_ENGINE_NATIVE,
                       .may_stop = may_stop};
    g_mutex_init(&turner->lock);
    return turner;
}

LanEngine turner_engine(const Turner *turner) { return turner->native ? LAN_ENGINE_NATIVE : LAN_ENGINE_INTERPRET; }

void turner_expect(Turner *turner, double ticks) { turner->ticks_expected = turner->ticks_expected + ticks; }

static void weigh_compiling(Turner *turner) {
    constexpr double SHARE_SAVED = 0.7;
    double seconds_left = payoff_seconds_left(&turner->payoff, turner->ticks_done, turner->ticks_expected);
    double printing_cost = 1e-3 + 2e-6 * turner->step->code.count;
    bool is_worth_a_look = turner->payoff.seconds > printing_cost && seconds_left > 2 * printing_cost;
    if (!turner->payoff.source.text && (is_worth_a_look || turner->must_compile)) find_in_cache(turner);
    if (!turner->payoff.source.text) return;

    double patience = turner->may_stop ? PATIENCE_IF_IT_MAY_STOP : PATIENCE;
    bool pays = compiling_pays(&turner->payoff, seconds_left, SHARE_SAVED, patience);
    if (turner->native || turner->must_compile || pays) compile(turner);
}

static void interpret_and_weigh(Turner *turner, const Pack *pack, double ticks) {
    double began = thread_seconds();
    interpret_turn(turner->step, pack, turner->vectors);
    double seconds = thread_seconds() - began;
    if (!turner->is_undecided || !g_mutex_trylock(&turner->lock)) return; /* another thread may be compiling */

    turner->ticks_done += ticks;
    if (turner->is_undecided) weigh_compiling(turner);
    turner->payoff.seconds += seconds;
    g_mutex_unlock(&turner->lock);
}

void take_turn(Turner *turner, const Pack *pack, double ticks) {
    NativeTurn *native = turner->native;
    draw_for_turn(pack, turner->step->draws, turner->vectors);
    if (native) native(pack->columns, pack->constants, pack->draws, pack->supplies, pack->terms, pack->lanes);
    else interpret_and_weigh(turner, pack, ticks);
    check_narrow_integers(turner->step, pack);
}
