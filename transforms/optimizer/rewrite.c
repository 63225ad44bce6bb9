#include "transforms/optimizer/rewrite.h"

#include "model/walk.h"
#include "transforms/optimizer/assumptions.h"
#include "transforms/rules/traces/token_vectors.h"

/* The users of a busier element wait for the next round, which keeps the optimizer near linear. */
enum { MOST_NEIGHBOURS = 16 };
/* So are linear programs: they are for nets up to this size, and have a budget. */
enum { LARGEST_LINEAR_NET = 10000, LINEAR_BUDGET = 40000000 };

static const Expression *bind_parameters(void *context, const Expression *node) {
    return is_constant(node) && node->formula ? make_constant(context, node->type, node->value) : node;
}

static void forget_linear_facts(Rewrite *rewrite) {
    if (rewrite->linear.arena) arena_release(rewrite->linear.arena);
    rewrite->linear = (LinearFacts){0};
}

const LinearFacts *rewrite_linear_facts(Rewrite *rewrite) {
    LinearFacts *facts = &rewrite->linear;
    if (facts->arena) return facts;
    facts->arena = arena_new();
    facts->incidence = incidence_new(rewrite->net, facts->arena);
    if (facts->incidence->places.count + facts->incidence->moves.count <= LARGEST_LINEAR_NET)
        facts->bounds = bounds_new(facts->incidence, LINEAR_BUDGET, facts->arena);
    return facts;
}

/* A place weighs less than a queue, so it stays one; but rules need not mind a capacity that never binds. No rule puts
 * more into a position than it could hold before. */
static void find_roomy_places(Rewrite *rewrite) {
    EACH (place, rewrite->net->elements) {
        const LinearFacts *facts =
            place->kind == ELEMENT_PLACE && !place->removed ? rewrite_linear_facts(rewrite) : NULL;
        if (facts && facts->bounds)
            place->roomy = capacity_never_binds(facts->bounds, (uint32_t)facts->incidence->place_of[place->id]);
    }
}

static bool have_different_priorities(const Net *net) {
    const Element *first = NULL;
    EACH_PRESENT (event, net) {
        if (is_event(event) && !first) first = event;
        if (is_event(event) && event_priority(event) != event_priority(first)) return true;
    }
    return false;
}

/* The events of a part that have one priority stand together in the order, so that no other event's turn lies between
 * them. What is left to see is the order among several inputs or several outputs. */
static bool shows_ties(const Net *net) {
    uint32_t inputs = 0, outputs = 0;
    EACH_PRESENT (element, net) {
        inputs += is_input(element);
        outputs += is_port(element) && !is_input(element);
    }
    return inputs > 1 || outputs > 1 || have_different_priorities(net);
}

Rewrite *rewrite_begin(const Net *net) {
    Arena *arena = arena_new();
    Rewrite *rewrite = NEW(arena, Rewrite);
    rewrite->arena = arena;
    rewrite->scratch = arena_own(arena, arena_new(), (GDestroyNotify)arena_release);
    rewrite->facts = arena_own(arena, arena_new(), (GDestroyNotify)arena_release);
    rewrite->net = lan_net_copy(net);
    rewrite->builder = (Builder){rewrite->net, &rewrite->error, NOWHERE};
    rewrite->net->parameters.count = rewrite->net->notes.count = 0;
    map_net(&rewrite->builder, bind_parameters, &rewrite->builder);
    net_strip_dropped_channels(rewrite->net);
    rewrite->open = net_has_inputs(rewrite->net);
    rewrite->shows_ties = shows_ties(rewrite->net);
    find_roomy_places(rewrite);
    forget_linear_facts(rewrite);
    rewrite->uses = uses_new(rewrite->net, arena);
    rewrite_refresh(rewrite);
    return rewrite;
}

Net *rewrite_end(Rewrite *rewrite) {
    record_assumptions(rewrite);

    /* Rules move statements and arcs across the borders of parts, so the parts are not written apart any more. */
    EACH (element, rewrite->net->elements) {
        if (may_change(rewrite, element)) element->part = NULL;
        if (is_position(element)) element->roomy = false;
    }
    forget_linear_facts(rewrite);
    Net *net = lan_net_copy(rewrite->net);
    lan_net_free(rewrite->net);
    lan_error_free(rewrite->error);
    arena_release(rewrite->arena);
    return net;
}

void rewrite_confine(Rewrite *rewrite, const bool *region) {
    rewrite->region = region;
    rewrite->region_size = rewrite->net->elements.count;
}

bool may_change(const Rewrite *rewrite, const Element *element) {
    return !rewrite->region || (element && (element->id >= rewrite->region_size || rewrite->region[element->id]));
}

static void enqueue(Rewrite *rewrite, Element *element) {
    if (!element || element->removed) return;
    while (rewrite->queued.count <= element->id) PUSH(rewrite->arena, rewrite->queued, false);
    if (!rewrite->queued.items[element->id]) PUSH(rewrite->arena, rewrite->worklist, element);
    rewrite->queued.items[element->id] = true;
}

void rewrite_refresh(Rewrite *rewrite) {
    arena_clear(rewrite->facts);
    rewrite->has_flows = net_has_flows(rewrite->net);
    if (rewrite->untimed) {
        rewrite->has_priorities = have_different_priorities(rewrite->net);
        rewrite->never_deadlocks = find_perpetual_transition(rewrite);
    } else {
        rewrite->sharing = sharing_of(rewrite->net, rewrite->facts);
        rewrite->cascades = cascades_new(rewrite->net, rewrite->uses, rewrite->facts);
    }
    for (uint32_t id = rewrite->net->elements.count; id-- > 0;) enqueue(rewrite, rewrite->net->elements.items[id]);
}

Element *rewrite_next(Rewrite *rewrite) {
    while (rewrite->worklist.count) {
        Element *element = rewrite->worklist.items[--rewrite->worklist.count];
        rewrite->queued.items[element->id] = false;
        if (!element->removed) return element;
    }
    return NULL;
}

bool rewrite_apply(Rewrite *rewrite, RuleFunction *rule, Element *subject) {
    rewrite->touched = (Names){0};
    rewrite->builder.at = subject ? subject->location : rewrite->net->location;
    rewrite->prospect.elements = 0;
    bool applied = rule(rewrite, subject);
    if (applied) forget_linear_facts(rewrite);
    arena_clear(rewrite->scratch);
    return applied;
}

static void enqueue_users(Rewrite *rewrite, const Element *target) {
    for (UseKind kind = 0; kind < USE_KINDS; kind++)
        if (use_count(rewrite->uses, target, kind) <= MOST_NEIGHBOURS)
            EACH_USE (use, rewrite->uses, target, kind) enqueue(rewrite, use->user);
}

static void enqueue_neighbours(Rewrite *rewrite, const Element *element) {
    enqueue_users(rewrite, element);
    EACH_OWN_USE (use, rewrite->uses, element) {
        enqueue(rewrite, use->target);
        enqueue_users(rewrite, use->target);
    }
}

void rewrite_changed(Rewrite *rewrite, Element *element) {
    if (element->id < rewrite->uses->elements.count) enqueue_neighbours(rewrite, element);
    uses_update(rewrite->uses, element);
    enqueue_neighbours(rewrite, element);
    enqueue(rewrite, element);
    PUSH(rewrite->net->arena, rewrite->touched, element->name);
    if (rewrite->best_prospect.subject == element->name && rewrite->best_prospect.rule != rewrite->prospect.rule)
        rewrite->best_prospect = (Prospect){0};
}

void rewrite_remove(Rewrite *rewrite, Element *element) {
    element->removed = true;
    rewrite_changed(rewrite, element);
}

void rewrite_remove_with_arcs(Rewrite *rewrite, Element *position) {
    rewrite_remove(rewrite, position);
    for (UseKind kind = USE_TAKES; kind <= USE_PUTS; kind++) {
        for (const Use *use; (use = uses_of(rewrite->uses, position)->first[kind]);) {
            use->user->from = arcs_without(rewrite->net->arena, use->user->from, position);
            use->user->to = arcs_without(rewrite->net->arena, use->user->to, position);
            rewrite_changed(rewrite, use->user);
        }
    }
}

const char *rewrite_fresh_name(Rewrite *rewrite, const char *stem, const char *suffix) {
    if (!rewrite->names) {
        rewrite->names = arena_name_table(rewrite->arena);
        EACH (element, rewrite->net->elements) g_hash_table_add(rewrite->names, (void *)element->name);
    }
    const char *name = arena_join(rewrite->net->arena, stem, suffix);
    while (!g_hash_table_add(rewrite->names, (void *)name)) name = arena_join(rewrite->net->arena, name, "_");
    return name;
}

void sight_fold(Rewrite *rewrite, const Element *subject, uint32_t elements) {
    rewrite->prospect.elements = elements;
    rewrite->prospect.subject = subject->name;
}

static bool is_best_prospect(const Rewrite *rewrite) {
    return rewrite->seeks_prospects && rewrite->prospect.elements > rewrite->best_prospect.elements;
}

bool wants_reason(const Rewrite *rewrite) { return rewrite->explains || is_best_prospect(rewrite); }

bool decline(Rewrite *rewrite, const char *format, ...) {
    if (!wants_reason(rewrite)) return false;
    va_list arguments;
    va_start(arguments, format);
    rewrite->reason = rewrite->prospect.reason = arena_own(rewrite->arena, g_strdup_vprintf(format, arguments), g_free);
    va_end(arguments);
    if (is_best_prospect(rewrite)) rewrite->best_prospect = rewrite->prospect;
    return false;
}
