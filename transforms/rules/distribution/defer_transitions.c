/* Turns seize / `rate` / release into one `rate` transition on the waiting tokens.
 *
 * The seize is an immediate transition that alone takes from its inputs and alone feeds one position. It competes with
 * nothing and enables only `rate` transitions, which are tested at rest. So its tokens can stay in the inputs until one
 * of those fires, as seizure.h has it: each is enabled in the same states, at the same rate, and gets the same tokens.
 */
#include "transforms/rules/distribution/seizure.h"
#include "transforms/rules/rules.h"

static bool only_seizes(Rewrite *rewrite, const Element *seize) {
    if (seize->finish.count) return decline(rewrite, "`%s` has statements", seize->name);

    const Element *holder = seize->to.count ? seize->to.items[0].position : nullptr;
    if (seize->to.count != 1 || !moves_one(seize->to, holder) || !only_user(rewrite->uses, holder, USE_PUTS) ||
        tokens_moved(seize->from, holder))
        return decline(rewrite, "`%s` does not alone put one token into one other position", seize->name);

    EACH_USE (use, rewrite->uses, holder, USE_TAKES)
        if (!has_rate(use->user) || use->user->match || tokens_moved(use->user->from, holder) == NOT_FIXED)
            return decline(rewrite, "`%s` is no `rate` transition that takes the first tokens", use->user->name);
    return true;
}

/* The seize goes with its arcs and its position, and each taker of that gets an arc from each input. */
static double saving_of(const Rewrite *rewrite, Seizure seizure) {
    LanWeights weights = lan_default_weights();
    double inputs = seizure.taker->from.count, takers = use_count(rewrite->uses, seizure.holder, USE_TAKES);
    return weights.elements[ELEMENT_TRANSITION] + position_weight(rewrite, seizure.holder) +
           weights.links[LAN_LINK_NET] * (inputs + 1 - takers * (inputs - 1));
}

static void take_from_inputs(Rewrite *rewrite, Element *taker, Seizure seizure) {
    Arena *arena = rewrite->net->arena;
    Arcs arcs = {};
    EACH (arc, taker->from) {
        if (arc.position != seizure.holder) PUSH(arena, arcs, arc);
        else
            EACH (input, seizure.taker->from) PUSH(arena, arcs, (Arc){input.position, arc.count});
    }

    taker->from = arcs;
    rewrite_changed(rewrite, taker);
}

static void defer(Rewrite *rewrite, Element *seize, const bool *is_anonymous) {
    if (!only_seizes(rewrite, seize)) return;

    Seizure seizure = {seize, seize->to.items[0].position, UNLIMITED};
    if (!can_leave_in_inputs(rewrite, seizure, is_anonymous, saving_of(rewrite, seizure))) return;

    leave_in_inputs(rewrite, seizure);
    Elements takers = users_of(rewrite, JUST(seizure.holder), USE_TAKES, USE_TAKES);
    EACH (taker, takers) take_from_inputs(rewrite, taker, seizure);
    rewrite_remove(rewrite, seize);
    rewrite_remove(rewrite, seizure.holder);
}

bool defer_transitions(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    const bool *is_anonymous = anonymous_holders(rewrite);
    decline(rewrite, "no immediate transition takes tokens");

    EACH_PRESENT (seize, rewrite->net)
        if (seize->kind == ELEMENT_TRANSITION && !is_timed_transition(seize) && seize->from.count)
            defer(rewrite, seize, is_anonymous);
    return rewrite->touched.count;
}
