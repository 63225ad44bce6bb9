#include "analyzer/linear/sparse.h"

#include <stdckdint.h>
#include <stdlib.h>

static int by_index(const void *a, const void *b) {
    uint32_t first = ((const Entry *)a)->index, second = ((const Entry *)b)->index;
    return (first > second) - (first < second);
}

void sparse_tidy(Sparse *vector) {
    if (vector->count > 1) qsort(vector->items, vector->count, sizeof(Entry), by_index);
    uint32_t kept = 0;
    EACH (entry, *vector) {
        Entry *last = kept ? &vector->items[kept - 1] : nullptr;
        if (!last || last->index != entry.index) vector->items[kept++] = entry;
        else if (ckd_add(&last->value, last->value, entry.value))
            last->value = entry.value > 0 ? INT64_MAX : -INT64_MAX;
        else if (!last->value) kept--;
    }
    vector->count = kept;
}

int64_t sparse_at(Sparse vector, uint32_t index) {
    const Entry *found =
        vector.count ? bsearch(&(Entry){.index = index}, vector.items, vector.count, sizeof(Entry), by_index) : nullptr;
    return found ? found->value : 0;
}

Sparse sparse_sum(Arena *arena, Sparse a, int64_t factor, Sparse b) {
    Sparse sum = {NEW_ARRAY(arena, Entry, (size_t)a.count + b.count), 0, a.count + b.count};
    for (uint32_t i = 0, k = 0; i < a.count || k < b.count;) {
        Entry entry = {MIN(i < a.count ? a.items[i].index : UINT32_MAX, k < b.count ? b.items[k].index : UINT32_MAX),
                       0};
        if (i < a.count && a.items[i].index == entry.index) entry.value += a.items[i++].value;
        if (k < b.count && b.items[k].index == entry.index) entry.value += factor * b.items[k++].value;
        if (entry.value) sum.items[sum.count++] = entry;
    }
    return sum;
}

bool sparse_at_most(Sparse a, Sparse b) {
    EACH (entry, a)
        if (entry.value > sparse_at(b, entry.index)) return false;
    return true;
}

bool sparse_equal(Sparse a, Sparse b) {
    bool equal = a.count == b.count;
    for (uint32_t i = 0; equal && i < a.count; i++)
        equal = a.items[i].index == b.items[i].index && a.items[i].value == b.items[i].value;
    return equal;
}

static uint64_t index_hash(uint32_t index) {
    uint64_t bits = (index + UINT64_C(1)) * UINT64_C(0x9e3779b97f4a7c15);
    return (bits ^ bits >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> 3;
}

uint64_t sparse_hash(Sparse vector) {
    uint64_t hash = 0;
    EACH (entry, vector) hash += (uint64_t)entry.value * index_hash(entry.index);
    return hash;
}

int64_t greatest_divisor(int64_t a, int64_t b) { return b ? greatest_divisor(b, a % b) : llabs(a); }
