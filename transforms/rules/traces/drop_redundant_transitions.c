/* Drops each transition that others can stand in for: a duplicate, a multiple of another, two others in a row, or one
 * that changes nothing.
 *
 * Whenever the transition is enabled, the others can fire, show the same and lead to the same marking. So the reachable
 * markings, the traces and the deadlocks stay. Under priorities only a duplicate of the same priority can stand in,
 * since anything could come between two firings.
 *
 * To keep divergence, a transition that changes nothing goes only if others can return to the same marking unseen. */
#include "transforms/rules/rules.h"
#include "transforms/rules/traces/token_vectors.h"

/* How many transitions are tried as a stand-in, or as the first of two. */
enum { MOST_TRIES = 64 };

/* The transitions whose effects have one hash. */
typedef struct {
    uint64_t hash;
    VECTOR(const Transfer *) members;
} Bucket;

typedef struct {
    Rewrite *rewrite;
    GHashTable *buckets;
    Transfer **transfers; /* by element id */
} Survey;

static bool can_stand_in(const Survey *survey, const Transfer *other, const Transfer *transfer) {
    return other != transfer && is_present(survey->rewrite->net, other->transition);
}

/* Its priority and observations are those of the other, and its condition is the same or there is none. */
static bool is_as_free(const Element *stand_in, const Element *transition) {
    Element conditional = *stand_in;
    if (!conditional.condition) conditional.condition = transition->condition;
    return look_alike(&conditional, transition);
}

static bool has_duplicate(const Survey *survey, const Transfer *transfer) {
    const Bucket *bucket = g_hash_table_lookup(survey->buckets, &(uint64_t){sparse_hash(transfer->effect)});
    for (uint32_t i = 0; i < MIN(bucket->members.count, MOST_TRIES * MOST_TRIES); i++) {
        const Transfer *other = bucket->members.items[i];
        if (can_stand_in(survey, other, transfer) && sparse_at_most(other->takes, transfer->takes) &&
            sparse_equal(other->effect, transfer->effect) && is_as_free(other->transition, transfer->transition))
            return true;
    }
    return false;
}

static bool can_go_first(const Survey *survey, const Transfer *other, const Transfer *transfer, Sparse marking) {
    return can_stand_in(survey, other, transfer) && sparse_at_most(other->takes, marking) &&
           needs_only_tokens(survey->rewrite, *other);
}

/* The tokens that the first leaves are enough for the rest, be that the same again or another. */
static bool can_finish(const Survey *survey, const Transfer *first, const Transfer *transfer) {
    Arena *arena = survey->rewrite->scratch;
    if (!transfer->effect.count && survey->rewrite->level != LAN_DIVERGENCE) return true;
    if (!first->effect.count || !is_quiet(survey->rewrite, *first)) return false;

    int64_t times = transfer->effect.count ? transfer->effect.items[0].value / first->effect.items[0].value : 0;
    if (times > 1 && sparse_equal(sparse_sum(arena, (Sparse){}, times, first->effect), transfer->effect) &&
        sparse_at_most(first->takes, sparse_sum(arena, transfer->takes, times - 1, first->effect)))
        return true;

    const Bucket *bucket =
        g_hash_table_lookup(survey->buckets, &(uint64_t){sparse_hash(transfer->effect) - sparse_hash(first->effect)});
    for (uint32_t i = 0; bucket && i < MIN(bucket->members.count, MOST_TRIES); i++) {
        const Transfer *second = bucket->members.items[i];
        if (can_go_first(survey, second, transfer, sparse_sum(arena, transfer->takes, 1, first->effect)) &&
            is_quiet(survey->rewrite, *second) &&
            sparse_equal(sparse_sum(arena, first->effect, 1, second->effect), transfer->effect))
            return true;
    }
    return false;
}

static bool is_composed(const Survey *survey, const Transfer *transfer) {
    if (survey->rewrite->has_priorities || !is_quiet(survey->rewrite, *transfer)) return false;

    EACH (taken, transfer->takes) {
        unsigned tries = 0;
        EACH_USE (use, survey->rewrite->uses, element_at(survey->rewrite, taken.index), USE_TAKES) {
            const Transfer *first = survey->transfers[use->user->id];
            if (first && can_go_first(survey, first, transfer, transfer->takes) && can_finish(survey, first, transfer))
                return true;
            if (++tries == MOST_TRIES) break; /* only saves time */
        }
    }
    return false;
}

bool drop_redundant_transitions(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    g_autoptr(GHashTable) buckets = g_hash_table_new(g_int64_hash, g_int64_equal);
    Survey survey = {rewrite, buckets, NEW_ARRAY(rewrite->scratch, Transfer *, rewrite->net->elements.count)};
    Transfers transfers = countable_transfers(rewrite);

    EACH_AT (transfer, transfers) {
        uint64_t hash = sparse_hash(transfer->effect);
        Bucket *bucket = g_hash_table_lookup(buckets, &hash);
        if (!bucket) {
            bucket = arena_duplicate(rewrite->scratch, &(Bucket){hash}, sizeof(Bucket));
            g_hash_table_add(buckets, bucket);
        }
        PUSH(rewrite->scratch, bucket->members, transfer);
        survey.transfers[transfer->transition->id] = transfer;
    }

    for (uint32_t i = transfers.count; i-- > 0;)
        if (has_duplicate(&survey, &transfers.items[i]) || is_composed(&survey, &transfers.items[i]))
            rewrite_remove(rewrite, transfers.items[i].transition);
    return rewrite->touched.count || decline(rewrite, "no transition can be done without");
}
