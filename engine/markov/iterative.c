/* BiCGSTAB, preconditioned by symmetric Gauss-Seidel. With Eisenstat's rearrangement, a product with the
 * preconditioned matrix costs no more than one with the matrix itself: a sweep back and a sweep forth.
 *
 * All vectors are measured against the sizes of the states, so a small probability converges like a large one. */
#include "engine/markov/stationary.h"

#include "engine/runtime/random.h"

#include <sched.h>
#include <stdatomic.h>

/* Those of one block. They are added up in order, so the number of threads changes no bit. */
typedef struct {
    double with_shadow, with_input, square, largest;
} Products;

typedef struct {
    Corrector corrector; /* first, so that the two share an address */
    const Balance *balance;
    Effort *effort;
    unsigned iterations_left, jobs;
    double shadow[BLOCK_STATES]; /* random, and the same in each block */

    /* By block: the last block before it, and the first after it, that it reads; or its own number. */
    uint32_t *needs[2];
    atomic_bool *is_swept;
    Products *products;

    const double *amounts;
    double *solution, *residual, *direction, *turned_direction, *turned_residual, *forward;
    double alpha, beta, omega;
    double *input, *output; /* of the product that is being made */
} Iterator;

enum { FORTH, BACK };

/* ---- Sweeps ---- */

static void wait_for_sources(const Iterator *iterator, StateBlock block, int way) {
    if (iterator->jobs == 1) return;

    int step = way == FORTH ? -1 : 1;
    int64_t other = iterator->needs[way][block.number], count = block_count(iterator->balance->size);
    if (other == block.number) return;

    for (; other >= 0 && other < count; other += step)
        while (!atomic_load_explicit(&iterator->is_swept[other], memory_order_acquire)) sched_yield();
}

static void sweep(Iterator *iterator, int way, BlockTask *task) {
    for (uint32_t block = 0; block < block_count(iterator->balance->size); block++) iterator->is_swept[block] = false;
    share_blocks(iterator->balance->size, iterator->jobs, way == BACK, task, iterator);
}

static void end_block(const Iterator *iterator, StateBlock block) {
    atomic_store_explicit(&iterator->is_swept[block.number], true, memory_order_release);
}

/* First brings its input up to date, while that is in the cache. */
static void sweep_back(void *context, StateBlock block) {
    const Iterator *iterator = context;
    const Links upper = iterator->balance->upper;
    const double *rates = iterator->balance->rates, *outflows = iterator->balance->outflows.near;
    const double alpha = iterator->alpha, beta = iterator->beta, omega = iterator->omega;
    double *input = iterator->input, *output = iterator->output;
    if (input == iterator->direction)
        for (uint32_t i = block.first; i < block.end; i++)
            input[i] = iterator->residual[i] + beta * (input[i] - omega * output[i]);
    else if (input == iterator->residual)
        for (uint32_t i = block.first; i < block.end; i++) input[i] -= alpha * iterator->turned_direction[i];

    wait_for_sources(iterator, block, BACK);
    for (uint32_t i = block.end; i-- > block.first;)
        output[i] = input[i] + 1 / outflows[i] * inflow(&upper, rates, i, output);
    end_block(iterator, block);
}

static void sweep_forth(void *context, StateBlock block) {
    const Iterator *iterator = context;
    const Links lower = iterator->balance->lower;
    const double *rates = iterator->balance->rates, *outflows = iterator->balance->outflows.near;
    const double *input = iterator->input, *amounts = iterator->amounts;
    double *forward = iterator->forward, *output = iterator->output;
    Products products = {};
    wait_for_sources(iterator, block, FORTH);
    for (uint32_t i = block.first; i < block.end; i++) {
        forward[i] = input[i] - output[i] + 1 / outflows[i] * inflow(&lower, rates, i, forward);

        double weight = 1 / size_of(amounts[i]), weighed = (output[i] += forward[i]) * weight;
        products.with_shadow += weighed * iterator->shadow[i - block.first];
        products.with_input += weighed * input[i] * weight;
        products.square += weighed * weighed;
    }

    iterator->products[block.number] = products;
    end_block(iterator, block);
}

static Products all_products(const Iterator *iterator) {
    Products all = {};
    for (uint32_t block = 0; block < block_count(iterator->balance->size); block++) {
        Products own = iterator->products[block];
        all = (Products){all.with_shadow + own.with_shadow, all.with_input + own.with_input, all.square + own.square,
                         fmax(all.largest, own.largest)};
    }
    return all;
}

static Products turn(Iterator *iterator, double *input, double *output) {
    iterator->input = input;
    iterator->output = output;
    sweep(iterator, BACK, sweep_back);
    sweep(iterator, FORTH, sweep_forth);
    return all_products(iterator);
}

static void take_step(void *context, StateBlock block) {
    const Iterator *iterator = context;
    const double alpha = iterator->alpha, omega = iterator->omega;
    double *residual = iterator->residual;
    Products products = {};
    for (uint32_t i = block.first; i < block.end; i++) {
        iterator->solution[i] += alpha * iterator->direction[i] + omega * residual[i];
        double weighed = (residual[i] -= omega * iterator->turned_residual[i]) / size_of(iterator->amounts[i]);
        products.with_shadow += weighed * iterator->shadow[i - block.first];
        products.largest = fabs(weighed) > products.largest ? fabs(weighed) : products.largest;
    }
    iterator->products[block.number] = products;
}

static Products step_by(Iterator *iterator, double omega) {
    iterator->omega = omega;
    share_blocks(iterator->balance->size, iterator->effort->options.jobs, false, take_step, iterator);
    return all_products(iterator);
}

/* ---- The iteration ---- */

static void begin_solving(Iterator *iterator, double *excesses) {
    const Balance *balance = iterator->balance;
    iterator->solution = excesses;
    for (uint32_t i = 0; i < balance->size; i++) {
        iterator->residual[i] =
            (excesses[i] + inflow(&balance->lower, balance->rates, i, iterator->residual)) / balance->outflows.near[i];
        excesses[i] = iterator->direction[i] = iterator->turned_direction[i] = iterator->turned_residual[i] = 0;
    }
    iterator->alpha = iterator->beta = 0;
}

/* A breakdown just ends it, since the caller begins anew from what it has. */
static bool iterate(Corrector *corrector, double *excesses, const double *amounts, [[maybe_unused]] uint32_t pin,
                    double tolerance) {
    Iterator *iterator = (Iterator *)corrector;
    iterator->amounts = amounts;
    begin_solving(iterator, excesses);

    for (Products left = step_by(iterator, 0); left.largest > tolerance;) {
        if (!iterator->iterations_left || !goes_on(iterator->effort, NAN)) return false;
        iterator->iterations_left--;

        double rho = left.with_shadow;
        iterator->alpha = rho / turn(iterator, iterator->direction, iterator->turned_direction).with_shadow;
        if (!isfinite(iterator->alpha)) break;

        Products turned = turn(iterator, iterator->residual, iterator->turned_residual);
        double omega = turned.with_input / turned.square;
        left = step_by(iterator, isfinite(omega) ? omega : 0);
        iterator->beta = left.with_shadow / rho * iterator->alpha / omega;
        if (!isfinite(iterator->beta)) break;
    }

    iterator->input = iterator->output = excesses;
    sweep(iterator, BACK, sweep_back);
    return true;
}

static void free_iterator(Corrector *corrector) {
    Iterator *iterator = (Iterator *)corrector;
    void *const arrays[] = {iterator->needs[FORTH],     iterator->needs[BACK],     iterator->is_swept,
                            iterator->products,         iterator->residual,        iterator->direction,
                            iterator->turned_direction, iterator->turned_residual, iterator->forward};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) g_free(arrays[i]);
    g_free(iterator);
}

/* Returns how many blocks need the one next to them. */
static uint32_t find_needs(Iterator *iterator, int way) {
    const Links *links = way == FORTH ? &iterator->balance->lower : &iterator->balance->upper;
    uint32_t size = iterator->balance->size, neighbours = 0;
    uint32_t *needs = iterator->needs[way] = LARGE_ARRAY(uint32_t, block_count(size));
    for (uint32_t block = 0; block < block_count(size); block++) {
        uint32_t nearest = UINT32_MAX, end = first_link(links, MIN((block + 1) * BLOCK_STATES, size));
        for (uint32_t link = first_link(links, block * BLOCK_STATES); link < end; link++) {
            uint32_t source = link_target(links, link) / BLOCK_STATES;
            nearest = MIN(nearest, (way == FORTH ? block - source : source - block) - 1);
        }

        uint32_t distance = nearest + 1; /* 0 if it needs none */
        needs[block] = way == FORTH ? block - distance : block + distance;
        neighbours += distance == 1;
    }
    return neighbours;
}

Corrector *iterative_corrector(const Balance *balance, unsigned most_iterations, Effort *effort) {
    uint32_t size = balance->size, blocks = block_count(size);
    Iterator *iterator = g_new(Iterator, 1);
    *iterator = (Iterator){{iterate, free_iterator},
                           balance,
                           effort,
                           most_iterations,
                           effort->options.jobs,
                           .is_swept = LARGE_ARRAY(atomic_bool, blocks),
                           .products = LARGE_ARRAY(Products, blocks)};
    double **vectors[] = {&iterator->residual, &iterator->direction, &iterator->turned_direction,
                          &iterator->turned_residual, &iterator->forward};
    for (size_t i = 0; i < G_N_ELEMENTS(vectors); i++) *vectors[i] = LARGE_ARRAY(double, size);
    for (uint32_t i = 0; i < MIN(size, BLOCK_STATES); i++)
        iterator->shadow[i] = unit_of(scramble(i * GOLDEN_STEP, 1)) - 0.5;

    /* Threads that mostly wait for each other only waste time. */
    if (iterator->jobs > 1 && find_needs(iterator, FORTH) + find_needs(iterator, BACK) > blocks) iterator->jobs = 1;
    return &iterator->corrector;
}

void smooth(const Balance *balance, double *amounts) {
    for (uint32_t turn = 0; turn < 2 * balance->size; turn++) {
        uint32_t state = turn < balance->size ? turn : 2 * balance->size - 1 - turn;
        double in = inflow(&balance->lower, balance->rates, state, amounts) +
                    inflow(&balance->upper, balance->rates, state, amounts);
        amounts[state] = fmin(in / balance->outflows.near[state], 1e250);
    }
}
