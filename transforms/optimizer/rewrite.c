#include "transforms/optimizer/rewrite.h"

#include "model/validate.h"
#include "model/walk.h"
#include "transforms/optimizer/assumptions.h"
#include "transforms/optimizer/audit.h"
#include "transforms/rules/traces/token_vectors.h"

#include <assert.h>

/* The users of a busier element wait for the next round, which keeps the optimizer near linear. */
enum { MOST_NEIGHBOURS = 16 };
/* So are linear programs: they are for nets up to this size, and have a budget. */
enum { LARGEST_LINEAR_NET = 10000, LINEAR_BUDGET = 40000000 };
enum { LEAST_ALLOWANCE = 32, ALLOWANCE_PER_ELEMENT = 4 };

static const Expression *bind_parameters(void *context, const Expression *node) {
    return is_constant(node) && node->formula ? make_constant(context, node->type, node->value) : node;
}

static void forget_linear_facts(Rewrite *rewrite) {
    if (rewrite->linear.arena) arena_release(rewrite->linear.arena);
    rewrite->linear = (LinearFacts){};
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

bool has_always_room(Rewrite *rewrite, const Element *holder) {
    const LinearFacts *facts = rewrite_linear_facts(rewrite);
    return facts->bounds && capacity_never_binds(facts->bounds, (uint32_t)facts->incidence->place_of[holder->id]);
}

void set_roomy(Rewrite *rewrite, const Element *queue, bool is_roomy) {
    while (rewrite->roomy_places.count <= queue->id) PUSH(rewrite->arena, rewrite->roomy_places, false);
    rewrite->roomy_places.items[queue->id] = is_roomy;
}

/* Rules need not mind a capacity that never binds, so they see such a place as a queue. It turns back in the end, since
 * a place weighs less, unless a rule has said that it may now hold more. */
static void open_roomy_places(Rewrite *rewrite) {
    EACH_PRESENT (place, rewrite->net) {
        if (place->kind != ELEMENT_PLACE || !has_always_room(rewrite, place)) continue;

        set_roomy(rewrite, place, true);
        place->kind = ELEMENT_QUEUE;
    }
    forget_linear_facts(rewrite);
}

ElementKind final_kind(const Rewrite *rewrite, const Element *element) {
    bool is_roomy = element->id < rewrite->roomy_places.count && rewrite->roomy_places.items[element->id];
    return is_roomy ? ELEMENT_PLACE : element->kind;
}

double rewrite_complexity(const Rewrite *rewrite, LanError **error) {
    LanComplexity measured;
    if (!lan_complexity(rewrite->net, nullptr, &measured, error)) return NAN;

    LanWeights weights = lan_default_weights();
    EACH_PRESENT (element, rewrite->net)
        measured.complexity += weights.elements[final_kind(rewrite, element)] - weights.elements[element->kind];
    return measured.complexity;
}

static bool have_different_priorities(const Net *net) {
    const Element *first = nullptr;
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
    rewrite->attempt = (Attempt){"a rule", MEASURE_WEIGHTS, false};

    rewrite->net = lan_net_copy(net);
    rewrite->builder = (Builder){rewrite->net, &rewrite->error, NOWHERE};
    rewrite->net->parameters.count = rewrite->net->notes.count = 0;
    map_net(&rewrite->builder, bind_parameters, &rewrite->builder);
    net_strip_dropped_channels(rewrite->net);
    open_roomy_places(rewrite);

    rewrite->allowance = LEAST_ALLOWANCE + ALLOWANCE_PER_ELEMENT * rewrite->net->elements.count;
    rewrite->open = net_has_inputs(rewrite->net);
    rewrite->shows_ties = shows_ties(rewrite->net);
    rewrite->uses = uses_new(rewrite->net, arena);
    rewrite_refresh(rewrite);

    audit_begin(rewrite);
    rewrite->progress = progress_new(rewrite->net, rewrite->audit, arena);
    return rewrite;
}

void rewrite_abandon(Rewrite *rewrite) {
    forget_linear_facts(rewrite);
    lan_net_free(rewrite->net);
    lan_error_free(rewrite->error);
    arena_release(rewrite->arena);
}

Net *rewrite_end(Rewrite *rewrite) {
    /* Rules move statements and arcs across the borders of parts, so the parts are not written apart any more. */
    EACH_PRESENT (element, rewrite->net) {
        element->kind = final_kind(rewrite, element);
        if (may_change(rewrite, element)) element->part = nullptr;
    }
    record_assumptions(rewrite);

    Net *net = lan_net_copy(rewrite->net);
    rewrite_abandon(rewrite);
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
    if (!element || !is_present(rewrite->net, element)) return;
    while (rewrite->queued.count <= element->id) PUSH(rewrite->arena, rewrite->queued, false);
    if (!rewrite->queued.items[element->id]) PUSH(rewrite->arena, rewrite->worklist, element);
    rewrite->queued.items[element->id] = true;
}

/* A gate is written out in the uses of each reader. Bringing those up to date at each change would be cubic in a chain
 * of gates. */
static void update_readers_of_gates(Rewrite *rewrite) {
    if (!rewrite->changed_gates.count) return;

    g_autofree bool *is_behind = g_new0(bool, rewrite->net->elements.count);
    EACH (gate, rewrite->changed_gates)
        for (UseKind kind = USE_TESTS; kind <= USE_READS; kind++)
            EACH_USE (use, rewrite->uses, gate, kind)
                if (use->user) is_behind[use->user->id] = true;
    rewrite->changed_gates.count = 0;

    EACH_PRESENT (reader, rewrite->net)
        if (is_behind[reader->id]) uses_update(rewrite->uses, reader);
    uses_update_net(rewrite->uses, rewrite->net);
}

void rewrite_refresh(Rewrite *rewrite) {
    update_readers_of_gates(rewrite);

    arena_clear(rewrite->facts);
    rewrite->has_continuous_registers = net_has_flows(rewrite->net);
    rewrite->has_stream_copies = rewrite->level == LAN_DISTRIBUTION && has_stream_copies(rewrite->net);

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
    while (rewrite->worklist.count && !rewrite->error) {
        Element *element = rewrite->worklist.items[--rewrite->worklist.count];
        rewrite->queued.items[element->id] = false;
        if (is_present(rewrite->net, element)) return element;
    }
    return nullptr;
}

static void check_progress(Rewrite *rewrite, const Element *subject, bool applied) {
    if (rewrite->error) return;

    Attempt attempt = rewrite->attempt;
    Measure lowered = progress_made(rewrite->progress, &rewrite->changes);
    if (lowered == MEASURE_TIMING || (applied && lowered != MEASURE_NONE && lowered <= attempt.lowers)) return;

    const char *invariant = "a rule that declines changes nothing";
    if (applied)
        invariant =
            arena_printf(rewrite->scratch, "each step of this rule lowers the net's %s", measure_name(attempt.lowers));
    fail_invariant(rewrite->net, subject, invariant, attempt.rule, &rewrite->error);
    rewrite->has_fault = true;
}

bool rewrite_apply(Rewrite *rewrite, RuleFunction *rule, Element *subject) {
    assert(!subject || is_present(rewrite->net, subject));
    if (rewrite->error) return false;

    rewrite->touched = (Names){};
    rewrite->builder.at = subject ? subject->location : rewrite->net->location;
    rewrite->prospect.elements = 0;
    bool was_untimed = rewrite->untimed;
    bool applied = rule(rewrite, subject);

    Changes *changes = &rewrite->changes;
    if (applied || changes->elements.count || changes->watches_and_stops || rewrite->untimed != was_untimed) {
        changes->timing = rewrite->untimed && !was_untimed;
        forget_linear_facts(rewrite);
        audit_step(rewrite);
        check_progress(rewrite, subject, applied);

        changes->elements.count = 0;
        changes->watches_and_stops = changes->allowance = false;
    }
    arena_clear(rewrite->scratch);
    return applied;
}

bool spend_allowance(Rewrite *rewrite) {
    if (rewrite->changes.allowance) return true;
    if (!rewrite->allowance) return decline(rewrite, "the allowance of steps that do not shrink the net is spent");

    rewrite->allowance--;
    rewrite->changes.allowance = true;
    return true;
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

void rewrite_amended(Rewrite *rewrite, Element *element) {
    assert(element == rewrite->net->elements.items[element->id]);
    PUSH(rewrite->arena, rewrite->changes.elements, element);
}

void rewrite_changed_watches_or_stops(Rewrite *rewrite) {
    uses_update_net(rewrite->uses, rewrite->net);
    rewrite->changes.watches_and_stops = true;
}

void rewrite_changed(Rewrite *rewrite, Element *element) {
    if (element->id < rewrite->uses->elements.count) enqueue_neighbours(rewrite, element);
    uses_update(rewrite->uses, element);
    enqueue_neighbours(rewrite, element);
    enqueue(rewrite, element);
    if (element->kind == ELEMENT_GATE) PUSH(rewrite->arena, rewrite->changed_gates, element);

    rewrite_amended(rewrite, element);
    PUSH(rewrite->net->arena, rewrite->touched, element->name);
    if (rewrite->best_prospect.subject == element->name && rewrite->best_prospect.rule != rewrite->prospect.rule)
        rewrite->best_prospect = (Prospect){};
}

void rewrite_remove(Rewrite *rewrite, Element *element) {
    assert(is_present(rewrite->net, element));

    net_remove_element(rewrite->net, element);
    rewrite_changed(rewrite, element);
}

void rewrite_remove_with_arcs(Rewrite *rewrite, Element *position) {
    assert(is_position(position));

    rewrite_remove(rewrite, position);
    for (UseKind kind = USE_TAKES; kind <= USE_PUTS; kind++) {
        while (use_count(rewrite->uses, position, kind)) {
            Element *user = uses_of(rewrite->uses, position)->first[kind]->user;
            user->from = arcs_without(rewrite->net->arena, user->from, position);
            user->to = arcs_without(rewrite->net->arena, user->to, position);
            rewrite_changed(rewrite, user);
        }
    }
}

const char *rewrite_fresh_name(Rewrite *rewrite, const char *stem, const char *suffix) {
    if (!rewrite->names) {
        rewrite->names = arena_name_table(rewrite->arena);
        EACH (element, rewrite->net->elements) g_hash_table_add(rewrite->names, (void *)element->name);
    }

    const char *name = arena_join(rewrite->net->arena, stem, suffix);
    while (g_hash_table_contains(rewrite->names, name)) name = arena_join(rewrite->net->arena, name, "_");
    g_hash_table_add(rewrite->names, (void *)name);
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
