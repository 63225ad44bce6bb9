#include "analyzer/effects/uses.h"

#include "analyzer/effects/effects.h"

typedef struct {
    Uses *uses;
    Element *user;
    ElementUses *own;
} Recorder;

static ElementUses *entry(Uses *uses, const Element *element) {
    while (uses->elements.count <= element->id) PUSH(uses->arena, uses->elements, NEW(uses->arena, ElementUses));
    return uses->elements.items[element->id];
}

/* A user's uses are recorded in one go, so a repeated one is at the front of its list. */
static void record(Recorder *recorder, Element *target, UseKind kind) {
    ElementUses *of_target = entry(recorder->uses, target);
    Use **first = &of_target->first[kind];
    if (*first && (*first)->user == recorder->user) return;
    Use *use = NEW(recorder->uses->arena, Use);
    *use = (Use){recorder->user, target, kind, *first, first, recorder->own->own};
    if (*first) (*first)->link = &use->next;
    *first = recorder->own->own = use;
    of_target->count[kind]++;
}

static void record_effect(void *context, const Effect *effect) {
    static const UseKind kinds[] = {
        [ACCESS_READ] = USE_READS, [ACCESS_TAKE] = USE_TAKES, [ACCESS_PUT] = USE_PUTS, [ACCESS_WRITE] = USE_WRITES};
    Recorder *recorder = context;
    if (!effect->element || is_stay(effect)) return;

    bool tests = recorder->user && is_in_test(recorder->user, effect);
    record(recorder, effect->element, tests ? USE_TESTS : kinds[effect->access]);
}

static void forget(Uses *uses, ElementUses *own) {
    for (Use *use = own->own; use; use = use->sibling) {
        *use->link = use->next;
        if (use->next) use->next->link = use->link;
        entry(uses, use->target)->count[use->kind]--;
    }
    own->own = nullptr;
}

void uses_update(Uses *uses, Element *user) {
    Recorder recorder = {uses, user, entry(uses, user)};
    forget(uses, recorder.own);
    if (is_present(uses->whole, user))
        visit_effects(user, (EffectVisitor){record_effect, &recorder, .enters_gates = true});
}

void uses_update_net(Uses *uses, const Net *net) {
    forget(uses, &uses->net);
    visit_net_effects(net,
                      (EffectVisitor){record_effect, &(Recorder){uses, nullptr, &uses->net}, .enters_gates = true});
}

Uses *uses_new(const Net *net, Arena *arena) {
    Uses *uses = NEW(arena, Uses);
    *uses = (Uses){.arena = arena, .whole = net};
    EACH (element, net->elements) uses_update(uses, element);
    uses_update_net(uses, net);
    return uses;
}
