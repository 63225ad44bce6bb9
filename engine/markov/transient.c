/* The probabilities at a given time, by uniformization: the chain takes a Poisson number of steps, of which some change
 * nothing. Where a small chain would take very many, the matrix for a short time is squared instead. Both only add and
 * multiply positive numbers, so a small probability keeps its digits. */
#include "engine/markov/occupancy.h"

#include <float.h>

/* The Poisson weights that are left out add up to less than this. */
static constexpr double LEFT_OUT = 1e-30;
static constexpr double MOST_OPERATIONS = 1e13;
enum { MOST_SQUARED = 3000 };

typedef struct {
    const Balance *balance;
    Effort *effort;
    double rate;   /* of the steps */
    double *stays; /* by state: the chance that a step leaves it alone */
    double *now, *next, *sum;
    double weight;
} Stepper;

static void step_block(void *context, StateBlock block) {
    const Stepper stepper = *(const Stepper *)context;
    const Balance *balance = stepper.balance;
    for (uint32_t i = block.first; i < block.end; i++) {
        double in = inflow(&balance->lower, balance->rates, i, stepper.now) +
                    inflow(&balance->upper, balance->rates, i, stepper.now);
        double next = stepper.stays[i] * stepper.now[i] + in / stepper.rate;
        stepper.next[i] = next > 1e-280 ? next : 0; /* subnormal numbers are slow */
        stepper.sum[i] += stepper.weight * stepper.now[i];
    }
}

static double reach_of(double steps) { return 12 * sqrt(steps) + 30; }

/* From `now` into `sum`, in which they add up to 1 again. */
static void take_steps(Stepper *stepper, double mean, bool reports) {
    uint32_t size = stepper->balance->size;
    uint64_t first = (uint64_t)fmax(mean - reach_of(mean), 0), last = (uint64_t)(mean + reach_of(mean));
    uint64_t between_reports = 1 + (1 << 20) / size;
    long double weight = 1e-100;
    memset(stepper->sum, 0, size * sizeof(double));

    for (uint64_t step = 0; step <= last; step++) {
        if (reports && step % between_reports == 0 && !goes_on(stepper->effort, (double)step / (double)last)) return;

        stepper->weight = step < first ? 0 : (double)weight;
        if (step >= first) weight *= mean / (long double)(step + 1);
        share_blocks(size, stepper->effort->options.jobs, false, step_block, stepper);
        double *used = stepper->now;
        stepper->now = stepper->next;
        stepper->next = used;
    }

    long double all = 0;
    for (uint32_t i = 0; i < size; i++) all += stepper->sum[i];
    for (uint32_t i = 0; i < size; i++) stepper->sum[i] = (double)(stepper->sum[i] / all);
}

/* The sum of the rows, each with its weight. It is made to add up to 1, so that rounding does not build up. */
static void mix_rows(const double *restrict matrix, const double *restrict weights, double *restrict mixed,
                     size_t size) {
    memset(mixed, 0, size * sizeof *mixed);
    for (size_t row = 0; row < size; row++)
        for (size_t column = 0; weights[row] > 0 && column < size; column++)
            mixed[column] += weights[row] * matrix[row * size + column];

    long double all = 0;
    for (size_t column = 0; column < size; column++) all += mixed[column];
    for (size_t column = 0; column < size; column++)
        mixed[column] = mixed[column] > 1e-150 ? (double)(mixed[column] / all) : 0;
}

static void square_steps(Stepper *stepper, double mean, int squarings) {
    size_t size = stepper->balance->size;
    g_autofree double *first = g_memdup2(stepper->now, size * sizeof(double));
    g_autofree double *matrix = LARGE_ARRAY(double, size *size), *square = LARGE_ARRAY(double, size *size);
    for (size_t row = 0; row < size; row++) {
        for (size_t column = 0; column < size; column++) stepper->now[column] = column == row;
        take_steps(stepper, ldexp(mean, -squarings), false);
        memcpy(matrix + row * size, stepper->sum, size * sizeof(double));
    }

    for (int done = 0; done < squarings; done++) {
        for (size_t row = 0; row < size; row++) {
            if (!goes_on(stepper->effort, (double)done / squarings)) return;
            mix_rows(matrix, matrix + row * size, square + row * size, size);
        }
        memcpy(matrix, square, size * size * sizeof(double));
    }
    mix_rows(matrix, first, stepper->sum, size);
}

static void start_steps(Stepper *stepper) {
    const Balance *balance = stepper->balance;
    stepper->next[START] = 1;
    for (uint32_t i = 1; i < balance->size; i++) {
        stepper->now[i] = inflow(&balance->lower, balance->rates, i, stepper->next);
        stepper->rate = fmax(stepper->rate, 1.02 * balance->outflows.near[i]);
    }

    if (stepper->rate == 0) stepper->rate = 1;
    for (uint32_t i = 1; i < balance->size; i++)
        stepper->stays[i] = (double)(1 - precise_at(balance->outflows, i) / stepper->rate);
}

Occupancy at_time(const Chain *chain, double time, Effort *effort) {
    g_autofree uint32_t *states = LARGE_ARRAY(uint32_t, chain->states);
    for (uint32_t state = 0; state < chain->states; state++) states[state] = state;
    g_auto(Balance) balance = balance_of(chain, (Subchain){states, chain->states, states, .cut = CUT_SINKS});

    uint32_t size = balance.size;
    Occupancy occupancy = {{LARGE_ARRAY(double, size), LARGE_ARRAY(double, size)}, .end_time = {NAN, NAN}};
    g_autofree double *stays = LARGE_ARRAY(double, size), *now = LARGE_ARRAY(double, size),
                      *next = LARGE_ARRAY(double, size);
    Stepper stepper = {&balance, effort, 0, stays, now, next, occupancy.lasting.shares};
    start_steps(&stepper);

    double mean = stepper.rate * time, steps = mean + reach_of(mean);
    int squarings = isfinite(mean) ? (int)ceil(log2(fmax(mean, 1))) : INT_MAX;
    double for_steps = steps * (double)(balance_links(&balance) + 4 * (size_t)size + 20);
    double for_squares = size > MOST_SQUARED ? INFINITY : pow(size, 3) / 2 * (squarings + 1.0);
    if (!(fmin(for_steps, for_squares) <= MOST_OPERATIONS) || !isfinite(mean)) effort->status = LAN_OVER_BUDGET;
    else if (for_steps <= for_squares || !squarings) take_steps(&stepper, mean, true);
    else {
        square_steps(&stepper, mean, squarings);
        steps = (double)size * (squarings + 40);
    }

    for (uint32_t i = 1; i < size; i++)
        occupancy.lasting.errors[i] = 8 * DBL_EPSILON * steps * stepper.sum[i] + (time > 0 ? 2 * LEFT_OUT : 0);
    occupancy.cut_mass = stepper.sum[chain->states];
    return occupancy;
}
