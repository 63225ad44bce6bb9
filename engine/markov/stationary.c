/* A small residual is no small error: in a stiff chain they can be a factor of 1e12 apart. So each result is proved.
 *
 * Hold the amount x of one state, the pin, fixed. The equations of the others then have a matrix A whose inverse has no
 * negative entry. If the residual of each is at most w times its flow f, and A y >= f / 2 for some y, then each amount
 * is within 2 w y of the truth. Both conditions are checked in extended precision, whoever found x and y. */
#include "engine/markov/stationary.h"

enum { ALWAYS_DENSE = 48, MOST_DENSE = 2000, MOST_ROUNDS = 60, MOST_IDLE_ROUNDS = 4 };
enum { SMALL_CHAIN = 5000 };
static constexpr double FINE_ERROR = 1e-10;
enum { FIRST_ITERATIONS = 200, MOST_ITERATIONS = 20000 };
static constexpr double QUICK_OPERATIONS = 5e9;
static constexpr double MOST_OPERATIONS = 1e11;

typedef struct {
    const Balance *balance;
    Effort *effort;
    double needed, wanted; /* the second is finer where digits cost little */
    Precise amounts;
    double *reach;    /* y, once there is one for this pin */
    double *excesses; /* what flows in, less what flows out */
    uint32_t pin;
    double *worst; /* by block */

    double error; /* of the best result so far, as a share of each size */
    Shares best;
} Solver;

void shares_clear(Shares *shares) {
    g_clear_pointer(&shares->shares, g_free);
    g_clear_pointer(&shares->errors, g_free);
}

static double flow_of(const Solver *solver, uint32_t state) {
    return size_of(solver->amounts.near[state]) * solver->balance->outflows.near[state];
}

/* ---- The two checks ---- */

/* Without a `rest`, of plain doubles. */
static ALWAYS_INLINE long double precise_inflow(const Balance *balance, uint32_t state, Precise amounts) {
    long double sum = 0;
    for (int side = 0; side < 2; side++) {
        const Links *links = side ? &balance->upper : &balance->lower;
        EACH_LINK(link, links, state) {
            uint32_t source = link_target(links, link);
            sum += balance->rates[code_at(&links->codes, link)] *
                   (amounts.rest ? precise_at(amounts, source) : amounts.near[source]);
        }
    }
    return sum;
}

/* More than the rounding of the sums can be, as a share of a state's flows. */
static long double rounding(const Balance *balance, uint32_t state) {
    uint32_t links = first_link(&balance->lower, state + 1) - first_link(&balance->lower, state) +
                     first_link(&balance->upper, state + 1) - first_link(&balance->upper, state);
    return (links + 8) * LDBL_EPSILON;
}

static void check_amounts(void *context, StateBlock block) {
    Solver *solver = context;
    const Balance *balance = solver->balance;
    double worst = 0;
    for (uint32_t state = block.first; state < block.end; state++) {
        long double in = precise_inflow(balance, state, solver->amounts);
        long double out = precise_at(balance->outflows, state) * precise_at(solver->amounts, state);

        solver->excesses[state] = (double)(in - out);
        double residual = (double)(fabsl(in - out) + rounding(balance, state) * out) / flow_of(solver, state);
        if (state != solver->pin && !(residual <= worst)) worst = isnan(residual) ? INFINITY : residual;
    }
    solver->worst[block.number] = worst;
}

/* Leaves what A y lacks of f. */
static void check_reach(void *context, StateBlock block) {
    Solver *solver = context;
    const Balance *balance = solver->balance;
    double worst = 0;
    for (uint32_t state = block.first; state < block.end; state++) {
        long double in = precise_inflow(balance, state, (Precise){solver->reach});
        long double out = precise_at(balance->outflows, state) * solver->reach[state];

        double flow = flow_of(solver, state);
        solver->excesses[state] = (double)(flow + in - out);
        double lack = (solver->excesses[state] + (double)(rounding(balance, state) * (fabsl(in) + fabsl(out)))) / flow;
        if (state != solver->pin && !(lack <= worst)) worst = isnan(lack) ? INFINITY : lack;
    }
    solver->worst[block.number] = worst;
}

/* The pin gets the excess that makes all add up to 0. */
static double worst_of(Solver *solver, BlockTask *check) {
    uint32_t size = solver->balance->size;
    share_blocks(size, solver->effort->options.jobs, false, check, solver);

    long double sum = solver->excesses[solver->pin] = 0;
    for (uint32_t state = 0; state < size; state++) sum += solver->excesses[state];
    solver->excesses[solver->pin] = (double)-sum;

    double worst = 0;
    for (uint32_t block = 0; block < block_count(size); block++) worst = fmax(worst, solver->worst[block]);
    return worst;
}

/* The most that an error can be, as a share of a size, for each unit of residual. Infinite if no y is found. */
static double amplification(Solver *solver, Corrector *corrector) {
    enum { MOST_TRIES = 4 };
    uint32_t size = solver->balance->size, pin = solver->pin;
    if (!solver->reach) solver->reach = LARGE_ARRAY(double, size);

    for (int tries = 0; worst_of(solver, check_reach) > 0.5; tries++) {
        if (tries == MOST_TRIES || !corrector->solve(corrector, solver->excesses, solver->amounts.near, pin, 0.25))
            return INFINITY;

        long double surplus = solver->excesses[pin] / precise_at(solver->amounts, pin);
        for (uint32_t state = 0; state < size; state++)
            solver->reach[state] += (double)(solver->excesses[state] - surplus * precise_at(solver->amounts, state));
        solver->reach[pin] = 0;
    }

    double most = 0;
    for (uint32_t state = 0; state < size; state++)
        most = fmax(most, solver->reach[state] / size_of(solver->amounts.near[state]));
    return 2 * most;
}

/* ---- Refining ---- */

/* Moves the pin if another flow is far larger. Returns the sum of all flows, as a multiple of the pin's. */
static double weigh_states(Solver *solver) {
    uint32_t size = solver->balance->size, busiest = 0;
    double *amounts = solver->amounts.near, largest = 0;
    for (uint32_t state = 0; state < size; state++) largest = fmax(largest, amounts[state]);

    /* A power of two keeps the residuals as they are. */
    double scale = ldexp(1, -ilogb(largest)), all = 0;
    for (uint32_t state = 0; state < size; state++) {
        amounts[state] *= scale;
        if (solver->reach) solver->reach[state] *= scale;
        all += flow_of(solver, state);
        if (flow_of(solver, state) > flow_of(solver, busiest)) busiest = state;
    }

    if (flow_of(solver, busiest) > 2 * flow_of(solver, solver->pin)) {
        solver->pin = busiest;
        g_clear_pointer(&solver->reach, g_free);
    }
    return all / flow_of(solver, solver->pin);
}

/* A correction that is too rough for a small amount may overshoot. */
static void apply_correction(Solver *solver) {
    for (uint32_t state = 0; state < solver->balance->size; state++) {
        long double corrected = fabsl(precise_at(solver->amounts, state) + solver->excesses[state]);
        if (corrected < DBL_MAX) set_precise(solver->amounts, state, corrected);
    }
}

static void keep_result(Solver *solver, double residual, double error) {
    uint32_t size = solver->balance->size;
    long double all = 0, all_errors = 0;
    for (uint32_t state = 0; state < size; state++) {
        all += solver->amounts.near[state];
        all_errors += solver->reach ? 2 * residual * solver->reach[state] : INFINITY;
    }

    shares_clear(&solver->best);
    solver->best = (Shares){LARGE_ARRAY(double, size), LARGE_ARRAY(double, size)};
    solver->error = error;
    for (uint32_t state = 0; state < size; state++) {
        long double share = solver->amounts.near[state] / all;
        bool is_shown = error < 0.5 && solver->reach;
        solver->best.shares[state] = (double)share;
        solver->best.errors[state] =
            is_shown ? (double)((2 * residual * solver->reach[state] + share * all_errors) / (all - all_errors))
                     : INFINITY;
    }
}

/* Takes the corrector. Returns whether the work is over. */
static bool refine(Solver *solver, Corrector *corrector) {
    if (!corrector) return false;

    double known_gain = 0, least = INFINITY, residual = INFINITY, error = INFINITY;
    for (int round = 0, idle = 0; round < MOST_ROUNDS; round++) {
        double gain = fmax(known_gain, 4 * weigh_states(solver)), enough = solver->wanted / gain;
        residual = worst_of(solver, check_amounts);
        idle = residual < least / 2 ? 0 : idle + 1;
        least = fmin(least, residual);

        bool is_stuck = idle >= MOST_IDLE_ROUNDS && (residual < 1e-3 || idle >= 4 * MOST_IDLE_ROUNDS);
        if (residual <= enough || is_stuck) {
            known_gain = amplification(solver, corrector);
            error = residual * known_gain;
            if (error <= solver->wanted || is_stuck || isinf(error)) break;

            enough = solver->wanted / known_gain;
            worst_of(solver, check_amounts);
        }

        error = INFINITY;
        if (!goes_on(solver->effort, log(fmin(least, 1)) / log(enough))) break;
        bool is_rough = residual > 0.01;
        if (!corrector->solve(corrector, solver->excesses, solver->amounts.near, solver->pin,
                              is_rough ? fmin(residual, 1) * 1e-3 : fmax(enough / 8, residual * 1e-13)))
            break;

        apply_correction(solver);
        if (is_rough) smooth(solver->balance, solver->amounts.near);
    }

    corrector->free(corrector);
    if (!(error >= solver->error) || !solver->best.shares) keep_result(solver, residual, error);
    return solver->error <= solver->needed || !goes_on(solver->effort, 0.5);
}

Shares steady_state(const Balance *balance, double needed, Effort *effort) {
    uint32_t size = balance->size;
    if (size <= ALWAYS_DENSE) return dense_steady_state(balance);

    g_autofree double *amounts = LARGE_ARRAY(double, size), *excesses = LARGE_ARRAY(double, size);
    g_autofree float *rests = LARGE_ARRAY(float, size);
    g_autofree double *worst = LARGE_ARRAY(double, block_count(size));
    double wanted = size <= SMALL_CHAIN ? fmin(needed, FINE_ERROR) : needed;
    Solver solver = {balance,        effort,           needed, wanted, {amounts, rests}, .excesses = excesses,
                     .worst = worst, .error = INFINITY};
    for (uint32_t state = 0; state < size; state++) amounts[state] = 1 / balance->outflows.near[state];
    smooth(balance, amounts);

    /* A short try at iteration settles most chains before their elimination could even be planned. */
    bool is_over = refine(&solver, iterative_corrector(balance, FIRST_ITERATIONS, effort)) ||
                   refine(&solver, direct_corrector(balance, QUICK_OPERATIONS, effort));
    if (!is_over && size <= MOST_DENSE) {
        shares_clear(&solver.best);
        solver.best = dense_steady_state(balance);
    } else if (!is_over && !refine(&solver, iterative_corrector(balance, MOST_ITERATIONS, effort)))
        refine(&solver, direct_corrector(balance, MOST_OPERATIONS, effort));

    g_free(solver.reach);
    if (effort->status >= LAN_OVER_BUDGET) shares_clear(&solver.best);
    return solver.best;
}
