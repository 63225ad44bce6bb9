/* Makes one place of those among which a token moves freely: by silent transitions that each move one token from one
 * of them to another, and that lead from each to each.
 *
 * Any spread of the tokens over them can turn into any other unseen, so only their sum matters. Those transitions stay,
 * as loops, since while a token is there the net cannot deadlock. The places are a strongly connected component, so
 * cycles that overlap are one case.
 *
 * The loops keep divergence too: it is possible just while a token is there. */
#include "analyzer/structure/igraph_bridge.h"
#include "transforms/rules/rules.h"
#include "transforms/rules/traces/token_vectors.h"

static bool is_one_token(Sparse weights) { return weights.count == 1 && weights.items[0].value == 1; }

bool fuse_free_cycles(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    uint32_t count = rewrite->net->elements.count;
    bool *is_free = NEW_ARRAY(rewrite->scratch, bool, count);
    EACH_PRESENT (place, rewrite->net) is_free[place->id] = is_free_place(rewrite, place);

    Transfers transfers = countable_transfers(rewrite);
    Links links = {};
    EACH (transfer, transfers)
        if (is_one_token(transfer.takes) && is_one_token(transfer.puts) && is_free[transfer.takes.items[0].index] &&
            is_silent(rewrite, transfer))
            PUSH(rewrite->scratch, links,
                 (Link){transfer.takes.items[0].index, transfer.puts.items[0].index, LAN_LINK_NET});

    const uint32_t *components = connected_components(count, links, IGRAPH_STRONG, rewrite->scratch, &rewrite->error);
    Element **first = NEW_ARRAY(rewrite->scratch, Element *, count);
    for (uint32_t id = 0; components && id < count; id++) {
        if (first[components[id]]) merge_places(rewrite, first[components[id]], element_at(rewrite, id));
        else first[components[id]] = element_at(rewrite, id);
    }
    return rewrite->touched.count || decline(rewrite, "no token can go round a cycle unseen");
}
