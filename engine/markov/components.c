/* Tarjan's search, with a stack of its own. igraph has one too, but would need a copy of the links that is six times
 * as large. */
#include "engine/markov/chain.h"

typedef struct {
    uint32_t state, link, number;
} Frame;

typedef struct {
    const Chain *chain;
    unsigned flags;
    /* By state: 0 until it is seen, then the lowest number that it reaches, and in the end UINT32_MAX less its
     * component. */
    uint32_t *marks;
    Frame *frames;
    uint32_t *open;
    uint32_t depth, open_count, numbers, components;
} Search;

static void enter(Search *search, uint32_t state) {
    const Chain *chain = search->chain;
    bool has_links = (state_flags(chain, state) & search->flags) == search->flags;
    search->marks[state] = ++search->numbers;
    search->open[search->open_count++] = state;
    search->frames[search->depth++] = (Frame){state, first_link(&chain->jumps, state + !has_links), search->numbers};
}

static void close_component(Search *search, uint32_t root) {
    uint32_t member;
    do {
        member = search->open[--search->open_count];
        search->marks[member] = UINT32_MAX - search->components;
    } while (member != root);
    search->components++;
}

/* A link that leads down is looked at again on the way back. */
static void search_from(Search *search, uint32_t root) {
    const Links *jumps = &search->chain->jumps;
    uint32_t *marks = search->marks;
    enter(search, root);
    while (search->depth) {
        Frame *frame = &search->frames[search->depth - 1];
        uint32_t end = first_link(jumps, frame->state + 1), link = frame->link, lowest = marks[frame->state];
        for (; link < end && marks[link_target(jumps, link)]; link++)
            lowest = MIN(lowest, marks[link_target(jumps, link)]);
        marks[frame->state] = lowest;
        frame->link = link;

        if (link < end) enter(search, link_target(jumps, link));
        else if (search->depth--, lowest == frame->number) close_component(search, frame->state);
    }
}

static void list_members(Components *components, uint32_t states) {
    uint32_t *firsts = components->firsts = LARGE_ARRAY(uint32_t, components->count + 2);
    for (uint32_t state = 0; state < states; state++) {
        components->of_state[state] = UINT32_MAX - components->of_state[state];
        firsts[components->of_state[state] + 2]++;
    }

    for (uint32_t i = 2; i <= components->count; i++) firsts[i] += firsts[i - 1];
    for (uint32_t state = 0; state < states; state++)
        components->members[firsts[components->of_state[state] + 1]++] = state;
}

/* Whether the start leads to one state, and all others lead back to that. Most chains are so, and sweeps in the order
 * of the states show it several times as fast as the search. */
static bool is_irreducible(const Chain *chain, uint32_t *waiting) {
    enum { MOST_VISITS = 8 };
    const Links *jumps = &chain->jumps;
    if (first_link(jumps, START + 1) != 1) return false;

    g_autofree bool *returns = LARGE_ARRAY(bool, chain->states);
    uint32_t count = 0;
    returns[link_target(jumps, 0)] = true;
    for (uint32_t state = START + 1; state < chain->states; state++) waiting[count++] = state;

    /* Those that are left come out in the opposite order, so the sweeps go there and back. */
    for (uint64_t visits = 0, before = 0; count && count != before && visits < (uint64_t)MOST_VISITS * chain->states;) {
        visits += before = count;
        count = 0;
        for (uint32_t i = 0; i < before; i++) {
            uint32_t state = waiting[i];
            for (uint32_t link = first_link(jumps, state); link < first_link(jumps, state + 1) && !returns[state];
                 link++)
                returns[state] = returns[link_target(jumps, link)];
            if (!returns[state]) waiting[count++] = state;
        }

        for (uint32_t i = 0; i < count / 2; i++) {
            uint32_t state = waiting[i];
            waiting[i] = waiting[count - 1 - i];
            waiting[count - 1 - i] = state;
        }
    }
    return !count;
}

Components find_components(const Chain *chain, unsigned flags) {
    g_autofree Frame *frames = LARGE_ARRAY(Frame, chain->states);
    Search search = {chain, flags, LARGE_ARRAY(uint32_t, chain->states), frames, LARGE_ARRAY(uint32_t, chain->states)};
    if (!flags && is_irreducible(chain, search.open)) {
        memset(search.marks + 1, UINT8_MAX, (chain->states - 1) * sizeof *search.marks);
        search.components = 1;
    }

    for (uint32_t state = 0; state < chain->states; state++)
        if (!search.marks[state]) search_from(&search, state);

    Components components = {search.components, search.marks, .members = search.open};
    list_members(&components, chain->states);
    return components;
}

void components_clear(Components *components) {
    g_free(components->of_state);
    g_free(components->firsts);
    g_free(components->members);
}
