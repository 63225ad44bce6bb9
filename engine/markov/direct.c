/* Sparse elimination by SuiteSparse's KLU. The pin's equation is replaced by one that holds its amount. */
#include "engine/markov/stationary.h"

#include <suitesparse/klu.h>

/* Its rows are the equations, so KLU is given the transpose. */
typedef struct {
    Corrector corrector; /* first, so that the two share an address */
    int *firsts, *columns;
    double *entries;
    klu_common common;
    klu_symbolic *order;
    klu_numeric *factors;
    uint32_t pin; /* of the factors */
} Eliminator;

/* Each row starts with its diagonal. */
static void write_matrix(Eliminator *eliminator, const Balance *balance) {
    g_auto(RowSum) row = row_sum_new(balance->size);
    int count = 0;
    for (uint32_t state = 0; state < balance->size; state++) {
        eliminator->columns[count] = (int)state;
        eliminator->entries[count++] = balance->outflows.near[state];
        for (int side = 0; side < 2; side++) {
            const Links *links = side ? &balance->upper : &balance->lower;
            EACH_LINK(link, links, state)
            add_to_row(&row, link_target(links, link), balance->rates[code_at(&links->codes, link)]);
        }

        for (uint32_t i = 0; i < row.count; i++) {
            eliminator->columns[count] = (int)row.columns[i];
            eliminator->entries[count++] = -row.sums[row.columns[i]];
        }
        eliminator->firsts[state + 1] = count;
        row_sum_reset(&row);
    }
}

static bool factor(Eliminator *eliminator, uint32_t pin) {
    int first = eliminator->firsts[pin] + 1;
    size_t bytes = (size_t)(eliminator->firsts[pin + 1] - first) * sizeof(double);
    g_autofree double *inflows = g_memdup2(eliminator->entries + first, bytes);
    memset(eliminator->entries + first, 0, bytes);

    klu_free_numeric(&eliminator->factors, &eliminator->common);
    eliminator->factors = klu_factor(eliminator->firsts, eliminator->columns, eliminator->entries, eliminator->order,
                                     &eliminator->common);
    eliminator->pin = pin;
    memcpy(eliminator->entries + first, inflows, bytes);
    return eliminator->factors;
}

static bool eliminate(Corrector *corrector, double *excesses, [[maybe_unused]] const double *amounts, uint32_t pin,
                      [[maybe_unused]] double tolerance) {
    Eliminator *eliminator = (Eliminator *)corrector;
    if (pin != eliminator->pin && !factor(eliminator, pin)) return false;

    excesses[pin] = 0;
    return klu_tsolve(eliminator->order, eliminator->factors, eliminator->order->n, 1, excesses, &eliminator->common);
}

static void free_eliminator(Corrector *corrector) {
    Eliminator *eliminator = (Eliminator *)corrector;
    klu_free_numeric(&eliminator->factors, &eliminator->common);
    klu_free_symbolic(&eliminator->order, &eliminator->common);
    g_free(eliminator->firsts);
    g_free(eliminator->columns);
    g_free(eliminator->entries);
    g_free(eliminator);
}

Corrector *direct_corrector(const Balance *balance, double most_operations, const Effort *effort) {
    enum { BYTES_FOR_AN_ENTRY = 16, BYTES_TO_PLAN_A_LINK = 60 };
    size_t entries = balance_links(balance) + balance->size,
           memory = MIN(effort->options.max_memory / 2, (size_t)16 << 30);
    if (entries * BYTES_TO_PLAN_A_LINK > memory) return nullptr;

    Eliminator *eliminator = g_new(Eliminator, 1);
    *eliminator = (Eliminator){{eliminate, free_eliminator},
                               LARGE_ARRAY(int, balance->size + 1),
                               LARGE_ARRAY(int, entries),
                               LARGE_ARRAY(double, entries),
                               .pin = NO_STATE};
    write_matrix(eliminator, balance);

    /* The diagonal makes the best pivots, and keeps the signs that let small probabilities come out right. */
    klu_defaults(&eliminator->common);
    eliminator->common.tol = 1e-300;
    eliminator->common.btf = eliminator->common.scale = 0;
    const klu_symbolic *order = eliminator->order =
        klu_analyze((int)balance->size, eliminator->firsts, eliminator->columns, &eliminator->common);
    if (order && order->est_flops <= most_operations &&
        (order->lnz + order->unz) * BYTES_FOR_AN_ENTRY <= (double)memory)
        return &eliminator->corrector;

    free_eliminator(&eliminator->corrector);
    return nullptr;
}
