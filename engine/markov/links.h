/* Sparse rows for chains of millions of states, in a few bytes for each entry. */
#pragma once

#include "support/arena.h"

/* A growable array of numbers, each as wide as the largest needs. All zeroes is the empty one. */
typedef struct {
    void *items;
    size_t count, capacity;
    uint32_t most;  /* that the width holds */
    unsigned width; /* 1, 2 or 4 bytes */
} Codes;

/* With that many zeroes, and wide enough for `most`. */
Codes codes_new(size_t count, uint32_t most);
void codes_make_room(Codes *codes, uint32_t code);
void codes_clear(Codes *codes);

static inline uint32_t code_at(const Codes *codes, size_t index) {
    if (codes->width == 1) return ((const uint8_t *)codes->items)[index];
    return codes->width == 2 ? ((const uint16_t *)codes->items)[index] : ((const uint32_t *)codes->items)[index];
}

static inline void set_code(Codes *codes, size_t index, uint32_t code) {
    if (codes->width == 1) ((uint8_t *)codes->items)[index] = (uint8_t)code;
    else if (codes->width == 2) ((uint16_t *)codes->items)[index] = (uint16_t)code;
    else ((uint32_t *)codes->items)[index] = code;
}

static inline void push_code(Codes *codes, uint32_t code) {
    if (G_UNLIKELY(codes->count == codes->capacity || code > codes->most)) codes_make_room(codes, code);
    set_code(codes, codes->count++, code);
}

/* Each link has a target and the code of its rate. The first two arrays are four bytes wide. */
typedef struct {
    Codes firsts; /* by row, and one more */
    Codes targets, codes;
} Links;

Links links_new(void);
void links_clear(Links *links);
size_t links_size(const Links *links);

static inline uint32_t first_link(const Links *links, uint32_t row) { return ((uint32_t *)links->firsts.items)[row]; }
static inline uint32_t link_target(const Links *links, uint32_t link) {
    return ((uint32_t *)links->targets.items)[link];
}

static inline void push_link(Links *links, uint32_t target, uint32_t code) {
    push_code(&links->targets, target);
    push_code(&links->codes, code);
}

static inline void end_row(Links *links) { push_code(&links->firsts, (uint32_t)links->targets.count); }

#define EACH_LINK(link, links, row) \
    for (uint32_t link = first_link(links, row), link##_end = first_link(links, (row) + 1); link < link##_end; link++)

/* Zeroed, in large pages if it is large; for g_free. */
void *large_array(size_t count, size_t size);
#define LARGE_ARRAY(Type, count) ((Type *)large_array(count, sizeof(Type)))

/* Adds up the entries of one sparse row. */
typedef struct {
    double *sums; /* by column */
    uint32_t *columns, count;
} RowSum;

RowSum row_sum_new(size_t columns);
void row_sum_reset(RowSum *sum);
void row_sum_clear(RowSum *sum);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RowSum, row_sum_clear)

/* The amount is not negative. */
static inline void add_to_row(RowSum *sum, uint32_t column, double amount) {
    if (sum->sums[column] == 0 && amount > 0) sum->columns[sum->count++] = column;
    sum->sums[column] += amount;
}
