#include "engine/states/space.h"

enum { DEFAULT_STATES = 20000000 };

typedef struct {
    LanExploration exploration; /* first, so that the two share an address */
    Arena *arena;
} Owned;

void lan_exploration_free(LanExploration *exploration) {
    if (exploration) arena_release(((Owned *)exploration)->arena);
}

LanExploration *lan_explore(const LanNet *net, uint64_t max_states, LanError **error) {
    if (!is_given(net, "net", error)) return nullptr;

    Arena *arena = arena_new();
    arena_retain(arena, net->arena);
    Space *space = space_new(net, max_states ? max_states : DEFAULT_STATES, arena, error);
    Exploration found;
    if (!space || !space_explore(space, nullptr, &found, error)) {
        arena_release(arena);
        return nullptr;
    }
    const Incidence *incidence = space_incidence(space);
    Names path = {}, dead = {};
    EACH (move, found.path) PUSH(arena, path, move_name(arena, &incidence->moves.items[move]));
    for (uint32_t move = 0; move < incidence->moves.count; move++)
        if (!found.fired[move] && incidence->moves.items[move].phase.event)
            PUSH(arena, dead, move_name(arena, &incidence->moves.items[move]));
    Owned *owned = NEW(arena, Owned);
    *owned = (Owned){{found.states,
                      found.edges,
                      found.complete,
                      found.deadlock,
                      found.max_in_place,
                      {path.items, path.count},
                      {dead.items, dead.count}},
                     arena};
    return &owned->exploration;
}
