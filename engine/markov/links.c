#include "engine/markov/links.h"

#include "support/huge_pages.h"

#include <assert.h>

void *large_array(size_t count, size_t size) {
    void *array = g_malloc0_n(count + 1, size);
    assert(array);
    prefer_huge_pages(array, count * size);
    return array;
}

static Codes codes_with_room(size_t capacity, uint32_t most) {
    unsigned width = most <= UINT8_MAX ? 1 : most <= UINT16_MAX ? 2 : 4;
    return (Codes){large_array(capacity, width), 0, capacity, UINT32_MAX >> (32 - 8 * width), width};
}

Codes codes_new(size_t count, uint32_t most) {
    Codes codes = codes_with_room(count, most);
    codes.count = count;
    return codes;
}

void codes_make_room(Codes *codes, uint32_t code) {
    size_t capacity = codes->count < codes->capacity ? codes->capacity : MAX(2 * codes->count, 64);
    if (codes->width && code <= codes->most) {
        codes->items = g_realloc_n(codes->items, capacity, codes->width);
        codes->capacity = capacity;
        return;
    }

    Codes wider = codes_with_room(capacity, code);
    wider.count = codes->count;
    for (size_t index = 0; index < wider.count; index++) set_code(&wider, index, code_at(codes, index));
    codes_clear(codes);
    *codes = wider;
}

void codes_clear(Codes *codes) {
    g_free(codes->items);
    *codes = (Codes){};
}

Links links_new(void) { return (Links){codes_new(1, UINT32_MAX), codes_new(0, UINT32_MAX)}; }

void links_clear(Links *links) {
    codes_clear(&links->firsts);
    codes_clear(&links->targets);
    codes_clear(&links->codes);
}

size_t links_size(const Links *links) {
    return sizeof(uint32_t) * (links->firsts.count + links->targets.count) + links->codes.width * links->codes.count;
}

RowSum row_sum_new(size_t columns) { return (RowSum){LARGE_ARRAY(double, columns), LARGE_ARRAY(uint32_t, columns)}; }

void row_sum_reset(RowSum *sum) {
    while (sum->count) sum->sums[sum->columns[--sum->count]] = 0;
}

void row_sum_clear(RowSum *sum) {
    g_free(sum->sums);
    g_free(sum->columns);
}
