/* The elimination of Grassmann, Taksar and Heyman. A pivot is the sum of the rates that leave its state, so only
 * positive numbers are added, and each share is right to nearly all of its digits. */
#include "engine/markov/stationary.h"

#include <float.h>

typedef struct {
    size_t size;
    long double *rates; /* by source, then by target */
} Matrix;

static long double *row_of(Matrix matrix, size_t source) { return matrix.rates + source * matrix.size; }

/* Leaves in its column what each earlier state's amount adds to its own. */
static void eliminate_state(Matrix matrix, size_t state) {
    const long double *leaving = row_of(matrix, state);
    size_t first = 0;
    while (first < state && leaving[first] == 0) first++;

    long double outflow = 0;
    for (size_t target = first; target < state; target++) outflow += leaving[target];

    for (size_t source = 0; source < state; source++) {
        long double *row = row_of(matrix, source);
        if (row[state] == 0) continue;

        long double share = row[state] /= outflow;
        for (size_t target = first; target < state; target++) row[target] += share * leaving[target];
    }
}

Shares dense_steady_state(const Balance *balance) {
    size_t size = balance->size;
    g_autofree long double *rates = LARGE_ARRAY(long double, size *size), *amounts = LARGE_ARRAY(long double, size);
    Matrix matrix = {size, rates};
    for (uint32_t state = 0; state < size; state++) {
        for (int side = 0; side < 2; side++) {
            const Links *links = side ? &balance->upper : &balance->lower;
            EACH_LINK(link, links, state)
            row_of(matrix, link_target(links, link))[state] += balance->rates[code_at(&links->codes, link)];
        }
    }
    for (size_t state = size - 1; state > 0; state--) eliminate_state(matrix, state);

    long double all = amounts[0] = 1;
    for (size_t state = 1; state < size; state++) {
        for (size_t source = 0; source < state; source++)
            amounts[state] += amounts[source] * row_of(matrix, source)[state];
        all += amounts[state];
    }

    /* O'Cinneide's bound. */
    double error = isfinite(all) ? 4 * pow((double)size, 3) * (double)LDBL_EPSILON : INFINITY;
    Shares shares = {LARGE_ARRAY(double, size), LARGE_ARRAY(double, size)};
    for (size_t state = 0; state < size; state++) {
        shares.shares[state] = (double)(amounts[state] / all);
        shares.errors[state] = isinf(error) ? error : error * shares.shares[state];
    }
    return shares;
}
