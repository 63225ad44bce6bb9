/* Makes one place of two whose tokens have the same future.
 *
 * Each taker of either takes one token from it and none from the other, and has a partner that takes from the other
 * instead, but is the same in all else once the two places are one. A token then offers the same moves in either, so
 * only the sum of their tokens matters.
 *
 * Each firing still has one that matches it, so divergence stays. */
#include "transforms/rules/rules.h"
#include "transforms/rules/traces/token_vectors.h"

enum { MOST_TAKERS = 256 };

/* The place's entry goes to an index that no element has. */
static Sparse without(Rewrite *rewrite, Sparse weights, const Element *place) {
    Entry renaming[] = {{place->id, -1}, {UINT32_MAX - 1, 1}};
    return sparse_sum(rewrite->scratch, weights, sparse_at(weights, place->id), (Sparse){renaming, 2, 0});
}

/* Zero for a place that cannot be merged. */
static uint64_t future_hash(Rewrite *rewrite, const Element *place) {
    if (use_count(rewrite->uses, place, USE_TAKES) > MOST_TAKERS) return 0; /* only saves time */
    Transfers takers = transfers_at(rewrite, place, USE_TAKES);
    uint64_t hash = 0;
    EACH (taker, takers) {
        if (sparse_at(taker.takes, place->id) != 1) return 0;
        uint64_t own =
            sparse_hash(without(rewrite, taker.takes, place)) * 31 + sparse_hash(without(rewrite, taker.puts, place));
        hash += own ^ own >> 31;
    }
    return hash;
}

static bool are_partners(Rewrite *rewrite, Transfer a, const Element *first, Transfer b, const Element *second) {
    return sparse_at(a.takes, first->id) == 1 && look_alike(a.transition, b.transition) &&
           sparse_equal(without(rewrite, a.takes, first), without(rewrite, b.takes, second)) &&
           sparse_equal(without(rewrite, a.puts, first), without(rewrite, b.puts, second));
}

static bool each_has_a_partner(Rewrite *rewrite, const Element *first, const Element *second) {
    Transfers takers = transfers_at(rewrite, first, USE_TAKES), others = transfers_at(rewrite, second, USE_TAKES);
    EACH (taker, takers) {
        bool found = false;
        EACH (other, others) found = found || are_partners(rewrite, taker, first, other, second);
        if (!found) return false;
    }
    return true;
}

bool merge_equivalent_places(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    g_autoptr(GHashTable) by_future = g_hash_table_new(g_int64_hash, g_int64_equal);
    uint64_t *hashes = NEW_ARRAY(rewrite->scratch, uint64_t, rewrite->net->elements.count);

    EACH_PRESENT (place, rewrite->net) {
        hashes[place->id] = is_free_place(rewrite, place) ? future_hash(rewrite, place) : 0;
        if (!hashes[place->id]) continue;

        Element *earlier = g_hash_table_lookup(by_future, &hashes[place->id]);
        if (earlier && each_has_a_partner(rewrite, place, earlier) && each_has_a_partner(rewrite, earlier, place))
            merge_places(rewrite, earlier, place);
        else g_hash_table_insert(by_future, &hashes[place->id], place);
    }
    return rewrite->touched.count || decline(rewrite, "no two places have the same future");
}
