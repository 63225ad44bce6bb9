/* Lists of tokens that never change, each with a number. Like tokens in a row are one run, and list 0 is empty. */
#pragma once

#include "engine/program/questions.h"
#include "model/arithmetic.h"
#include "support/arena.h"

typedef struct {
    uint32_t number, width, runs;
    Value *words;
} List;

typedef struct {
    Arena *arena;
    GHashTable *known;
    VECTOR(const List *) all;
    VECTOR(Value) draft;
} Lists;

Lists lists_new(Arena *arena);

static inline const List *list_at(const Lists *lists, uint64_t number) { return lists->all.items[number]; }
static inline Value *run_at(const List *list, size_t run) { return list->words + run * list->width; }

/* Each returns the number of the list that results. Runs count from 0. */
uint32_t list_with(Lists *lists, const List *list, ListOrder order, uint32_t width, const Value *run);
uint32_t list_without(Lists *lists, const List *list, uint32_t run);
uint32_t list_without_first(Lists *lists, const List *list, int64_t count);
