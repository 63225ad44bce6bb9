#include "engine/markov/lists.h"

#include "engine/states/store.h"

#include <string.h>

static size_t words_of(const List *list) { return (size_t)list->runs * list->width; }

static guint hash_list(const void *pointer) {
    const List *list = pointer;
    uint64_t hash = 0;
    for (size_t i = 0; i < words_of(list); i++) hash = hash_step(hash, list->words[i].bits);
    return (guint)(hash >> 32);
}

static gboolean are_equal(const void *first, const void *second) {
    const List *a = first, *b = second;
    return a->width == b->width && a->runs == b->runs && !memcmp(a->words, b->words, words_of(a) * sizeof(Value));
}

Lists lists_new(Arena *arena) {
    Lists lists = {arena, arena_own(arena, g_hash_table_new(hash_list, are_equal), (GDestroyNotify)g_hash_table_unref)};
    PUSH(arena, lists.all, NEW(arena, List));
    return lists;
}

/* By key, and then by the bits of the attributes. */
static int compare_tokens(const Value *a, const Value *b, uint32_t width) {
    for (uint32_t i = RUN_KEY; i < width; i++)
        if (a[i].integer != b[i].integer) return a[i].integer < b[i].integer ? -1 : 1;
    return 0;
}

static void add_run(Lists *lists, uint32_t width, const Value *run, int64_t copies) {
    if (!copies) return;

    uint32_t last = lists->draft.count - width;
    if (lists->draft.count && !compare_tokens(lists->draft.items + last, run, width)) {
        lists->draft.items[last + RUN_COPIES].integer += copies;
        return;
    }

    PUSH(lists->arena, lists->draft, (Value){copies});
    for (uint32_t i = RUN_KEY; i < width; i++) PUSH(lists->arena, lists->draft, run[i]);
}

static uint32_t take_draft(Lists *lists, uint32_t width) {
    if (!lists->draft.count) return 0;

    List list = {lists->all.count, width, lists->draft.count / width, lists->draft.items};
    lists->draft.count = 0;
    const List *known = g_hash_table_lookup(lists->known, &list);
    if (known) return known->number;

    list.words = arena_duplicate(lists->arena, list.words, words_of(&list) * sizeof(Value));
    PUSH(lists->arena, lists->all, arena_duplicate(lists->arena, &list, sizeof list));
    g_hash_table_add(lists->known, (void *)LAST(lists->all));
    return list.number;
}

static bool goes_before(const Value *run, const Value *other, ListOrder order, uint32_t width) {
    if (order == LIST_LIFO) return true;

    bool keeps_its_turn = order == LIST_BY_KEY || run[RUN_KEY].integer == PLAN_DUE;
    return compare_tokens(run, other, keeps_its_turn ? RUN_VALUES : width) < 0;
}

uint32_t list_with(Lists *lists, const List *list, ListOrder order, uint32_t width, const Value *run) {
    uint32_t place = 0;
    while (place < list->runs && !goes_before(run, run_at(list, place), order, width)) place++;

    for (uint32_t i = 0; i <= list->runs; i++) {
        const Value *next = i == place ? run : run_at(list, i - (i > place));
        add_run(lists, width, next, next[RUN_COPIES].integer);
    }
    return take_draft(lists, width);
}

uint32_t list_without(Lists *lists, const List *list, uint32_t run) {
    for (uint32_t i = 0; i < list->runs; i++)
        add_run(lists, list->width, run_at(list, i), run_at(list, i)[RUN_COPIES].integer - (i == run));
    return take_draft(lists, list->width);
}

uint32_t list_without_first(Lists *lists, const List *list, int64_t count) {
    for (uint32_t i = 0; i < list->runs; i++) {
        int64_t copies = run_at(list, i)[RUN_COPIES].integer, dropped = MIN(copies, count);
        add_run(lists, list->width, run_at(list, i), copies - dropped);
        count -= dropped;
    }
    return take_draft(lists, list->width);
}
