/* Memory that dies together, and the vectors and tables that live in it. */
#pragma once

#include <glib.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_release(Arena *arena);
/* Frees everything in the arena, which can then be used again. */
void arena_clear(Arena *arena);
/* Keeps `other` alive for as long as `arena` is, so that a derived net can share names and sources. */
void arena_retain(Arena *arena, Arena *other);
/* Calls `destroy(object)` when the arena dies. Returns `object`. */
void *arena_own(Arena *arena, void *object, GDestroyNotify destroy);

/* The bytes of its blocks. */
size_t arena_size(const Arena *arena);

/* Zeroed memory, aligned to 8 bytes. */
void *arena_allocate(Arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_duplicate(Arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));
char *arena_text(Arena *arena, const char *text, size_t length);
char *arena_join(Arena *arena, const char *first, const char *second);
/* With decimal points, whatever locale the calling program has set. The caller frees it. */
char *text_vprintf(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);
char *arena_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
GHashTable *arena_name_table(Arena *arena);
GHashTable *arena_pointer_table(Arena *arena);
/* Its keys point to an int64_t. */
GHashTable *arena_integer_table(Arena *arena);

#define NEW(arena, Type) ((Type *)arena_allocate(arena, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_allocate(arena, sizeof(Type) * (count)))

/* A growable array; all zeroes is the empty one. */
#define VECTOR(Type) \
    struct { \
        Type *items; \
        uint32_t count, capacity; \
    }

void *vector_grow(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));

#define PUSH(arena, vector, ...) \
    do { \
        typeof(*(vector).items) pushed_item = __VA_ARGS__; \
        if ((vector).count >= (vector).capacity) \
            (vector).items = \
                vector_grow(arena, (vector).items, (vector).count, &(vector).capacity, sizeof pushed_item); \
        (vector).items[(vector).count++] = pushed_item; \
    } while (0)

/* For an empty vector that may grow large: memory that is never touched costs nothing, unlike what it would outgrow. */
#define RESERVE(arena, vector, most) \
    ((vector).capacity = (uint32_t)(most), \
     (vector).items = arena_allocate(arena, (vector).capacity * sizeof *(vector).items))

/* Gives the vector storage of its own, where it shared that of another. */
#define UNSHARE(arena, vector) \
    ((vector).capacity = (vector).count, \
     (vector).items = arena_duplicate(arena, (vector).items, (vector).count * sizeof *(vector).items))

#define LAST(vector) ((vector).items[(vector).count - 1])

/* Loop over copies of the items, or over pointers to them. The vector must not grow meanwhile. */
#define EACH(item, vector) \
    for (typeof(*(vector).items) item, *item##_at = (vector).items; \
         item##_at && item##_at < (vector).items + (vector).count && (item = *item##_at, true); item##_at++)
#define EACH_AT(item, vector) \
    for (typeof(&*(vector).items) item = (vector).items; item && item < (vector).items + (vector).count; item++)

typedef VECTOR(const char *) Names;
typedef VECTOR(uint32_t) Numbers;
