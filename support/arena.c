#include "support/arena.h"

#include "support/huge_pages.h"

#include <locale.h>
#include <string.h>

#ifndef __has_feature
#define __has_feature(feature) 0 // NOLINT(bugprone-reserved-identifier)
#endif

/* A gap after each allocation lets the address sanitizer see an overrun inside a block. */
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
enum { GAP = 8 };
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
enum { GAP = 0 };
#endif

enum { FIRST_BLOCK = 1 << 11, LARGEST_BLOCK = 1 << 24 };

typedef struct {
    void *object;
    GDestroyNotify destroy;
} Owned;

struct Arena {
    char *next;
    size_t left, block_size, size;
    GArray *owned;
};

Arena *arena_new(void) {
    Arena *arena = g_atomic_rc_box_new0(Arena);
    arena->block_size = FIRST_BLOCK;
    arena->owned = g_array_new(false, false, sizeof(Owned));
    return arena;
}

void arena_clear(Arena *arena) {
    for (guint i = arena->owned->len; i-- > 0;) {
        Owned owned = g_array_index(arena->owned, Owned, i);
        owned.destroy(owned.object);
    }
    arena->owned->len = 0;
    arena->left = arena->size = 0;
    arena->block_size = FIRST_BLOCK;
}

static void destroy_owned(void *data) {
    Arena *arena = data;
    arena_clear(arena);
    g_array_unref(arena->owned);
}

void arena_release(Arena *arena) { g_atomic_rc_box_release_full(arena, destroy_owned); }

void arena_retain(Arena *arena, Arena *other) {
    arena_own(arena, g_atomic_rc_box_acquire(other), (GDestroyNotify)arena_release);
}

void *arena_own(Arena *arena, void *object, GDestroyNotify destroy) {
    Owned owned = {object, destroy};
    g_array_append_val(arena->owned, owned);
    return object;
}

size_t arena_size(const Arena *arena) { return arena->size; }

static void *new_block(Arena *arena, size_t size) {
    arena->size += size;
    void *block = g_malloc0(size);
    prefer_huge_pages(block, size);
    return arena_own(arena, block, g_free);
}

void *arena_allocate(Arena *arena, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (size > arena->block_size / 4) return new_block(arena, size);
    size += GAP;
    if (size >= arena->left) {
        arena->left = arena->block_size;
        arena->next = new_block(arena, arena->left);
        if (arena->block_size < LARGEST_BLOCK) arena->block_size *= 2;
    }

    char *start = arena->next;
    arena->next += size;
    arena->left -= size;
    ASAN_POISON_MEMORY_REGION(arena->next - GAP, GAP);
    return start;
}

void *arena_duplicate(Arena *arena, const void *data, size_t size) {
    void *copy = arena_allocate(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_text(Arena *arena, const char *text, size_t length) {
    return memcpy(arena_allocate(arena, length + 1), text, length);
}

char *arena_join(Arena *arena, const char *first, const char *second) {
    char *joined = arena_allocate(arena, strlen(first) + strlen(second) + 1);
    g_stpcpy(g_stpcpy(joined, first), second);
    return joined;
}

char *text_vprintf(const char *format, va_list arguments) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr), outer = uselocale(plain);
    char *text = g_strdup_vprintf(format, arguments);
    uselocale(outer);
    if (plain) freelocale(plain);
    return text;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = text_vprintf(format, arguments);
    va_end(arguments);
    return arena_text(arena, text, strlen(text));
}

GHashTable *arena_name_table(Arena *arena) {
    return arena_own(arena, g_hash_table_new(g_str_hash, g_str_equal), (GDestroyNotify)g_hash_table_unref);
}

GHashTable *arena_pointer_table(Arena *arena) {
    return arena_own(arena, g_hash_table_new(nullptr, nullptr), (GDestroyNotify)g_hash_table_unref);
}

void *vector_grow(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t item_size) {
    *capacity = count ? 2 * count : 1;
    void *grown = arena_allocate(arena, *capacity * item_size);
    return count ? memcpy(grown, items, count * item_size) : grown;
}

/* GLib's own looks only at the low half, which is zero in most reals. */
static guint hash_integer(gconstpointer key) {
    return (guint)(*(const uint64_t *)key * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

GHashTable *arena_integer_table(Arena *arena) {
    return arena_own(arena, g_hash_table_new(hash_integer, g_int64_equal), (GDestroyNotify)g_hash_table_unref);
}
