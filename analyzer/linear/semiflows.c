/* The double description method. A basis spans the cone in which only its own indices must be non-negative. Each other
 * index is then made non-negative in turn: rays that are negative there go, and each adjacent pair of a positive and a
 * negative ray gives a new one. */
#include "analyzer/linear/kernel.h"

enum { MOST_RAYS = 200000 };
static constexpr int64_t STEP_BUDGET = INT64_C(3000000000);

typedef struct {
    Sparse vector;
    uint64_t *support; /* among the indices that have been made non-negative */
    uint64_t sketch;   /* the same, folded into one word */
} Ray;

typedef struct {
    GArray *rays;
    uint32_t count, words;
    bool *settled;
    uint32_t *positives, *negatives; /* by index: how many rays have that sign */
    int64_t budget;
} Cone;

static void mark_support(Ray *ray, uint32_t index) {
    ray->support[index / 64] |= UINT64_C(1) << index % 64;
    ray->sketch |= UINT64_C(1) << (index * 2654435761U >> 26);
}

static void add_ray(Cone *cone, GArray *rays, Sparse vector) {
    Ray ray = {vector, g_new0(uint64_t, cone->words), 0};
    EACH (entry, vector) {
        (entry.value > 0 ? cone->positives : cone->negatives)[entry.index]++;
        if (cone->settled[entry.index]) mark_support(&ray, entry.index);
    }
    cone->budget -= 20 * (int64_t)vector.count;
    g_array_append_val(rays, ray);
}

static void drop_ray(Cone *cone, Ray ray) {
    EACH (entry, ray.vector) (entry.value > 0 ? cone->positives : cone->negatives)[entry.index]--;
    g_free(ray.vector.items);
    g_free(ray.support);
}

/* Two rays are adjacent unless a third lies within their joint support. */
static bool are_adjacent(Cone *cone, const Ray *a, const Ray *b) {
    const Ray *rays = (const Ray *)cone->rays->data, *end = rays + cone->rays->len;
    for (const Ray *ray = rays; ray < end; ray++) {
        cone->budget--;
        if (ray->sketch & ~(a->sketch | b->sketch) || ray == a || ray == b) continue;
        uint32_t word = 0;
        while (word < cone->words && !(ray->support[word] & ~(a->support[word] | b->support[word]))) word++;
        cone->budget -= 2 + word;
        if (word == cone->words) return false;
    }
    return true;
}

static void add_combinations(Cone *cone, const int64_t *values, GArray *made) {
    const Ray *rays = (const Ray *)cone->rays->data;
    for (guint negative = 0; negative < cone->rays->len; negative++) {
        for (guint positive = 0; values[negative] < 0 && positive < cone->rays->len && cone->budget > 0; positive++) {
            if (values[positive] <= 0 || !are_adjacent(cone, &rays[positive], &rays[negative])) continue;
            Sparse vector;
            if (!sparse_combine(-values[negative], rays[positive].vector, values[positive], rays[negative].vector,
                                &vector) ||
                made->len > MOST_RAYS)
                cone->budget = 0;
            add_ray(cone, made, vector);
        }
    }
}

static void settle(Cone *cone, uint32_t index) {
    g_autofree int64_t *values = g_new(int64_t, cone->rays->len + 1);
    Ray *rays = (Ray *)cone->rays->data;
    for (guint i = 0; i < cone->rays->len; i++) values[i] = sparse_at(rays[i].vector, index);
    GArray *next = g_array_new(false, false, sizeof(Ray));
    add_combinations(cone, values, next);
    cone->settled[index] = true;
    cone->budget -= 20 * (int64_t)cone->rays->len + cone->count;
    for (guint i = 0; i < cone->rays->len; i++) {
        if (values[i] > 0) mark_support(&rays[i], index);
        if (values[i] >= 0) g_array_append_val(next, rays[i]);
        else drop_ray(cone, rays[i]);
    }
    g_array_unref(cone->rays);
    cone->rays = next;
}

/* The index that adds the fewest rays, among those at which some are negative; -1 if there is none. */
static int64_t next_index(const Cone *cone) {
    int64_t best = -1, least = INT64_MAX;
    for (uint32_t index = 0; index < cone->count; index++) {
        int64_t growth = ((int64_t)cone->positives[index] - 1) * cone->negatives[index];
        if (cone->negatives[index] && growth < least) best = index, least = growth;
    }
    return best;
}

bool minimal_semiflows(const Basis *basis, uint32_t count, Arena *arena, Basis *semiflows) {
    Cone cone = {g_array_new(false, false, sizeof(Ray)),
                 count,
                 count / 64 + 1,
                 NEW_ARRAY(arena, bool, count),
                 NEW_ARRAY(arena, uint32_t, count),
                 NEW_ARRAY(arena, uint32_t, count),
                 STEP_BUDGET};
    EACH (index, basis->own) cone.settled[index] = true;
    EACH (vector, basis->vectors) {
        Sparse copy;
        sparse_combine(1, vector, 0, (Sparse){}, &copy);
        add_ray(&cone, cone.rays, copy);
    }
    for (int64_t index; cone.budget > 0 && cone.rays->len <= MOST_RAYS && (index = next_index(&cone)) >= 0;)
        settle(&cone, (uint32_t)index);
    bool complete = cone.budget > 0 && cone.rays->len <= MOST_RAYS;
    *semiflows = (Basis){};
    for (guint i = 0; i < cone.rays->len; i++) {
        Ray ray = g_array_index(cone.rays, Ray, i);
        Sparse vector = ray.vector;
        if (complete) PUSH(arena, semiflows->vectors, (UNSHARE(arena, vector), vector));
        drop_ray(&cone, ray);
    }
    g_array_unref(cone.rays);
    return complete;
}
