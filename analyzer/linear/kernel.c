/* Fraction-free Gaussian elimination. Each row carries, behind its columns, the combination that it has become. The
 * column with the fewest and shortest rows goes first, which keeps the rows sparse. */
#include "analyzer/linear/kernel.h"

#include <stdckdint.h>
#include <stdlib.h>

typedef struct {
    uint64_t cost;
    uint32_t column;
} Candidate;

typedef struct {
    Arena *scratch;
    Sparse *rows; /* emptied once a row has been a pivot */
    uint32_t columns;
    Numbers *members; /* by column: the rows that have or had an entry in it */
    VECTOR(Candidate) heap;
    uint32_t *stamps, stamp;
} Elimination;

bool sparse_combine(int64_t a, Sparse first, int64_t b, Sparse second, Sparse *result) {
    *result = (Sparse){g_new(Entry, (size_t)first.count + second.count), 0, 0};
    int64_t divisor = 0;
    bool overflow = false;
    for (uint32_t i = 0, j = 0; i < first.count || j < second.count;) {
        uint32_t left = i < first.count ? first.items[i].index : UINT32_MAX,
                 right = j < second.count ? second.items[j].index : UINT32_MAX;
        int64_t from_first = 0, from_second = 0, sum = 0;
        if (left <= right) overflow |= ckd_mul(&from_first, a, first.items[i++].value);
        if (right <= left) overflow |= ckd_mul(&from_second, b, second.items[j++].value);
        overflow |= ckd_add(&sum, from_first, from_second) || sum == INT64_MIN;
        if (overflow || !sum) continue;
        result->items[result->count++] = (Entry){MIN(left, right), sum};
        if (divisor != 1) divisor = greatest_divisor(sum, divisor);
    }
    for (uint32_t i = 0; divisor > 1 && i < result->count; i++) result->items[i].value /= divisor;
    return !overflow;
}

static void push_candidate(Elimination *elimination, Candidate candidate) {
    PUSH(elimination->scratch, elimination->heap, candidate);
    Candidate *heap = elimination->heap.items;
    uint32_t gap = elimination->heap.count - 1;
    for (; gap && heap[(gap - 1) / 2].cost > candidate.cost; gap = (gap - 1) / 2) heap[gap] = heap[(gap - 1) / 2];
    heap[gap] = candidate;
}

static Candidate pop_candidate(Elimination *elimination) {
    Candidate *heap = elimination->heap.items, first = heap[0], last = heap[--elimination->heap.count];
    uint32_t gap = 0;
    for (uint32_t child; (child = 2 * gap + 1) < elimination->heap.count; gap = child) {
        child += child + 1 < elimination->heap.count && heap[child + 1].cost < heap[child].cost;
        if (heap[child].cost >= last.cost) break;
        heap[gap] = heap[child];
    }
    heap[gap] = last;
    return first;
}

/* Drops the rows that have left the column. Returns the work that eliminating it would take. */
static uint64_t column_cost(Elimination *elimination, uint32_t column) {
    Numbers *members = &elimination->members[column];
    uint32_t kept = 0;
    uint64_t total = 0, shortest = UINT32_MAX;
    elimination->stamp++;
    EACH (row, *members) {
        if (elimination->stamps[row] == elimination->stamp || !sparse_at(elimination->rows[row], column)) continue;
        elimination->stamps[row] = elimination->stamp;
        members->items[kept++] = row;
        total += elimination->rows[row].count;
        shortest = MIN(shortest, elimination->rows[row].count);
    }
    members->count = kept;
    return kept > 1 ? total + (kept - 2) * shortest : 0;
}

/* A pivot of size 1 keeps the numbers small. */
static uint32_t choose_pivot(const Elimination *elimination, uint32_t column) {
    uint32_t best = 0;
    double least = INFINITY;
    EACH (row, elimination->members[column]) {
        double cost =
            (double)elimination->rows[row].count * (llabs(sparse_at(elimination->rows[row], column)) == 1 ? 1 : 16);
        if (cost < least) best = row, least = cost;
    }
    return best;
}

static bool eliminate(Elimination *elimination, uint32_t column) {
    uint32_t chosen = choose_pivot(elimination, column);
    Sparse pivot = elimination->rows[chosen];
    int64_t size = sparse_at(pivot, column);
    bool exact = true;
    EACH (index, elimination->members[column]) {
        if (index == chosen || !exact) continue;
        Sparse *row = &elimination->rows[index], old = *row;
        int64_t value = sparse_at(old, column), divisor = greatest_divisor(value, size);
        EACH (entry, pivot)
            if (entry.index < elimination->columns && entry.index != column)
                PUSH(elimination->scratch, elimination->members[entry.index], index);
        exact = sparse_combine(llabs(size) / divisor, old, (size < 0 ? value : -value) / divisor, pivot, row);
        g_free(old.items);
    }
    g_free(pivot.items);
    elimination->rows[chosen] = (Sparse){};
    return exact;
}

static bool eliminate_all(Elimination *elimination) {
    for (uint32_t column = 0; column < elimination->columns; column++)
        push_candidate(elimination, (Candidate){column_cost(elimination, column), column});
    while (elimination->heap.count) {
        Candidate candidate = pop_candidate(elimination);
        uint64_t cost = column_cost(elimination, candidate.column);
        if (cost > candidate.cost + candidate.cost / 4)
            push_candidate(elimination, (Candidate){cost, candidate.column});
        else if (elimination->members[candidate.column].count && !eliminate(elimination, candidate.column))
            return false;
    }
    return true;
}

bool kernel_basis(const Sparse *rows, uint32_t count, uint32_t columns, const bool *skipped, Arena *arena, Basis *basis,
                  LanError **error) {
    Arena *scratch = arena_new();
    Elimination elimination = {.scratch = scratch,
                               .rows = NEW_ARRAY(scratch, Sparse, count),
                               .columns = columns,
                               .members = NEW_ARRAY(scratch, Numbers, columns),
                               .stamps = NEW_ARRAY(scratch, uint32_t, count)};
    for (uint32_t row = 0; row < count; row++) {
        if (skipped && skipped[row]) continue;
        sparse_combine(1, rows[row], 1, (Sparse){&(Entry){columns + row, 1}, 1, 0}, &elimination.rows[row]);
        EACH (entry, rows[row]) PUSH(scratch, elimination.members[entry.index], row);
    }
    bool exact = eliminate_all(&elimination);
    *basis = (Basis){};
    for (uint32_t row = 0; row < count; row++) {
        Sparse vector = elimination.rows[row];
        if (exact && vector.count) {
            UNSHARE(arena, vector);
            EACH_AT (entry, vector) entry->index -= columns;
            PUSH(arena, basis->vectors, vector);
            PUSH(arena, basis->own, row);
        }
        g_free(elimination.rows[row].items);
    }
    arena_release(scratch);
    return exact ||
           fail(error, NOWHERE,
                "a flow's coefficients are over the limit of 64 bits\nthe arcs' weights multiply along a path");
}
