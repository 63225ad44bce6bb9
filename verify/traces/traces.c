/* The levels `traces` and `divergence`. Each net's reachable markings become a graph whose edges are labelled by what
 * they show. The sets of markings that a sequence of labels can lead to are then followed in both graphs at once,
 * breadth first. At the second level, two such sets must also agree in whether they hold a dead marking, and a silent
 * cycle. */
#include "engine/states/space.h"
#include "verify/verifier.h"

#include <stdlib.h>

enum { DEFAULT_STATES = 2000000, SET_BUDGET = 100 };

/* Texts are interned, so that equal ones are the same pointer. */
typedef struct {
    const char *observed; /* "" if nothing is */
    uint32_t target;
} Edge;

typedef struct {
    Verifier *verifier;
    int side;
    GStringChunk *texts;
    Space *space;
    const Value *marking;
    GString *text;
    GPtrArray *watched; /* by state: the watched values */
    GArray *first_edges, *edges;
    uint32_t *stamps, stamp;
    bool *closes_cycle; /* by state: one of its edges does, in a search along the silent ones */
    Exploration found;
} Behaviour;

static Value value_of(Behaviour *net, const Expression *expression) {
    Value value = {};
    Fault fault =
        reads_only_counts(expression) ? evaluate_on(net->space, net->marking, expression, &value) : FAULT_STOP;
    if (fault)
        fail(net->verifier->error, expression->location, "%s",
             fault == FAULT_STOP ? "at the level `traces`, a channel may read only counts of tokens"
                                 : fault_text(fault));
    return value;
}

static void append_value(Behaviour *net, const char *name, const Expression *expression) {
    g_string_append_printf(net->text, "%s%s=%s", net->text->len ? " " : "", name,
                           value_numeral(value_of(net, expression), expression->type, DEFAULT_RESOLUTION).text);
}

static const char *take_text(Behaviour *net) {
    const char *text = g_string_chunk_insert_const(net->texts, net->text->str);
    g_string_truncate(net->text, 0);
    return text;
}

static void on_state(void *context, uint32_t state, const Value *marking) {
    Behaviour *net = context;
    if (!state) g_ptr_array_set_size(net->watched, 0), net->first_edges->len = net->edges->len = 0;
    net->marking = marking;
    EACH (pair, net->verifier->pairing.pairs)
        if (pair.channels[0]->watched) append_value(net, pair.channels[0]->name, pair.channels[net->side]->watched);
    g_ptr_array_add(net->watched, (void *)take_text(net));
    g_array_append_val(net->first_edges, net->edges->len);
}

static const char *shared_name(const Behaviour *net, const Channel *channel) {
    const Pairing *pairing = &net->verifier->pairing;
    return pairing->pairs.items[pairing->pair_of[net->side][channel->id]].channels[0]->name;
}

static void on_edge(void *context, Successor successor) {
    Behaviour *net = context;
    Phase phase = space_incidence(net->space)->moves.items[successor.move].phase;
    EACH (statement, *phase_block(phase)) {
        if (statement.channel && !statement.channel->dropped)
            append_value(net, shared_name(net, statement.channel), statement.value);
        if (statement.body.count || statement.otherwise.count)
            fail(net->verifier->error, statement.location, "at the level `traces`, statements cannot branch or loop");
    }
    EACH (arc, phase.event->to) {
        const Channel *output = phase.start ? nullptr : arc.position->channel;
        if (output && !output->dropped && value_of(net, arc.count).integer)
            append_value(net, shared_name(net, output), arc.count);
    }
    g_array_append_vals(net->edges, &(Edge){take_text(net), successor.target}, 1);
}

typedef struct {
    const char *observed, *watched; /* the second is null if no watched value changes */
    int side;
    uint32_t target;
} Step;

/* A pair of sets, as the first's size followed by both. */
typedef struct Visit {
    GBytes *sets;
    const struct Visit *before;
    Step step;
} Visit;

static int compare_steps(const void *first, const void *second) {
    const Step *a = first, *b = second;
    int order = a->observed == b->observed ? 0 : strcmp(a->observed, b->observed);
    if (order || a->watched == b->watched) return order;
    return g_strcmp0(a->watched, b->watched);
}

static int compare_states(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static Step step_along(const Behaviour *net, uint32_t state, uint32_t edge) {
    Edge taken = g_array_index(net->edges, Edge, edge);
    return (Step){taken.observed,
                  net->watched->pdata[state] == net->watched->pdata[taken.target] ? nullptr
                                                                                  : net->watched->pdata[taken.target],
                  net->side, taken.target};
}

static bool is_silent(Step step) { return !*step.observed && !step.watched; }

static uint32_t first_edge(const Behaviour *net, uint32_t state) {
    return g_array_index(net->first_edges, uint32_t, state);
}

#define EACH_EDGE(edge, net, state) \
    for (uint32_t edge = first_edge(net, state); edge < first_edge(net, (state) + 1); edge++)

/* Depth first. Each silent cycle gets a state that closes it, which is in every set that can reach the cycle unseen. */
static void find_silent_cycles(Behaviour *net, Arena *arena) {
    enum { UNSEEN, ON_PATH, DONE };
    typedef struct {
        uint32_t state, edge;
    } Frame;

    uint8_t *progress = NEW_ARRAY(arena, uint8_t, net->found.states);
    VECTOR(Frame) path = {};
    net->closes_cycle = NEW_ARRAY(arena, bool, net->found.states);
    for (uint32_t root = 0; root < net->found.states; root++) {
        if (progress[root] == UNSEEN) PUSH(arena, path, (Frame){root, first_edge(net, root)});
        while (path.count) {
            Frame *frame = &LAST(path);
            if (frame->edge == first_edge(net, frame->state + 1)) {
                progress[frame->state] = DONE;
                path.count--;
                continue;
            }

            progress[frame->state] = ON_PATH;
            Step step = step_along(net, frame->state, frame->edge++);
            if (!is_silent(step)) continue;
            net->closes_cycle[frame->state] |= progress[step.target] == ON_PATH;
            if (progress[step.target] == UNSEEN) PUSH(arena, path, (Frame){step.target, first_edge(net, step.target)});
        }
    }
}

static void add_once(Behaviour *net, GArray *set, uint32_t state) {
    if (net->stamps[state] != net->stamp) g_array_append_val(set, state);
    net->stamps[state] = net->stamp;
}

/* Appends the steps' targets on this side, and all that follows from them unseen. */
static void append_closure(Behaviour *net, const Step *steps, size_t count, GArray *sets) {
    guint first = sets->len;
    net->stamp++;
    for (size_t i = 0; i < count; i++)
        if (steps[i].side == net->side) add_once(net, sets, steps[i].target);
    for (guint i = first; i < sets->len; i++) {
        uint32_t state = g_array_index(sets, uint32_t, i);
        EACH_EDGE (edge, net, state) {
            Step step = step_along(net, state, edge);
            if (is_silent(step)) add_once(net, sets, step.target);
        }
    }
    qsort(&g_array_index(sets, uint32_t, first), sets->len - first, sizeof(uint32_t), compare_states);
}

typedef struct {
    Verifier *verifier;
    Behaviour nets[2];
    GHashTable *seen;
    VECTOR(Visit *) visits;
    int64_t budget;
    const char *remark; /* for a verdict of equivalence */
} Product;

static const char *sequence_text(const Visit *last, Arena *arena) {
    const char *sequence = "";
    for (const Visit *visit = last; visit->before; visit = visit->before)
        sequence = arena_printf(arena, "%s%s%s%s%s", visit->step.observed,
                                *visit->step.observed && visit->step.watched ? " " : "",
                                visit->step.watched ? visit->step.watched : "", *sequence ? "; " : "", sequence);
    return sequence;
}

static void report_ability(Verifier *verifier, int able, const char *can, const char *cannot) {
    verifier->verdict->verdict = LAN_DIFFERENT;
    verifier->verdict->witness = (LanWitness){.first = able ? cannot : can, .second = able ? can : cannot};
}

static void report_sequence(Verifier *verifier, const Visit *last, int able) {
    const char *can = arena_join(verifier->arena, "can show: ", sequence_text(last, verifier->arena));
    report_ability(verifier, able, can, "cannot show the last of these");
}

static const char *ability_after(const char *ability, const Visit *visit, Arena *arena) {
    return visit->before ? arena_printf(arena, "can %s after showing %s", ability, sequence_text(visit, arena))
                         : arena_printf(arena, "can %s before it shows anything", ability);
}

/* The ways in which a reaction can end here. The level `traces` only remarks on the first divergence. */
static void compare_ends(Product *product, const Visit *visit) {
    Verifier *verifier = product->verifier;
    bool diverges[2] = {}, deadlocks[2] = {};
    gsize size = 0;
    const uint32_t *sets = g_bytes_get_data(visit->sets, &size);
    for (size_t i = 1; i < size / sizeof *sets; i++) {
        const Behaviour *net = &product->nets[i > sets[0]];
        diverges[net->side] |= net->closes_cycle[sets[i]];
        deadlocks[net->side] |= first_edge(net, sets[i]) == first_edge(net, sets[i] + 1);
    }

    bool counts = verifier->options->preserve == LAN_DIVERGENCE;
    if (diverges[0] != diverges[1] && !product->remark) {
        const char *can = ability_after("fire silently without end", visit, verifier->arena);
        if (counts) report_ability(verifier, diverges[1], can, "cannot do so then");
        product->remark = arena_printf(
            verifier->arena, "divergence is not kept: only the %s net %s; the option `preserve = divergence` keeps it",
            diverges[0] ? "first" : "second", can);
    } else if (counts && deadlocks[0] != deadlocks[1]) {
        report_ability(verifier, deadlocks[1], ability_after("deadlock", visit, verifier->arena), "cannot do so then");
    }
}

/* All of the steps have one label. */
static void follow(Product *product, const Visit *before, const Step *steps, size_t count) {
    g_autoptr(GArray) sets = g_array_set_size(g_array_new(false, false, sizeof(uint32_t)), 1);
    append_closure(&product->nets[0], steps, count, sets);
    uint32_t first_size = g_array_index(sets, uint32_t, 0) = sets->len - 1;
    append_closure(&product->nets[1], steps, count, sets);
    product->budget -= sets->len;
    Visit visit = {g_bytes_new(sets->data, sets->len * sizeof(uint32_t)), before, steps[0]};
    if (!first_size || first_size == sets->len - 1) report_sequence(product->verifier, &visit, !first_size);
    if (g_hash_table_contains(product->seen, visit.sets)) g_bytes_unref(visit.sets);
    else if (g_hash_table_add(product->seen, visit.sets))
        PUSH(product->verifier->scratch, product->visits,
             arena_duplicate(product->verifier->scratch, &visit, sizeof visit));
}

static void expand_visit(Product *product, const Visit *visit) {
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(Step));
    gsize size = 0;
    const uint32_t *sets = g_bytes_get_data(visit->sets, &size);
    compare_ends(product, visit);
    for (size_t i = 1; i < size / sizeof *sets; i++) {
        const Behaviour *net = &product->nets[i > sets[0]];
        EACH_EDGE (edge, net, sets[i]) {
            Step step = step_along(net, sets[i], edge);
            if (!is_silent(step)) g_array_append_val(steps, step);
        }
    }
    g_array_sort(steps, compare_steps);
    const Step *all = (const Step *)steps->data;
    for (guint first = 0, end = 0; first < steps->len && product->verifier->verdict->verdict != LAN_DIFFERENT;
         first = end) {
        while (end < steps->len && !compare_steps(&all[first], &all[end])) end++;
        follow(product, visit, all + first, end - first);
    }
}

static const char *describe_deadlock(Verifier *verifier, const Behaviour *net) {
    if (!net->found.deadlock) return "cannot deadlock";

    g_autoptr(GString) text =
        g_string_new(net->found.path.count ? "can deadlock, after" : "is deadlocked from the start");
    EACH (move, net->found.path)
        g_string_append_printf(text, " %s",
                               move_name(verifier->scratch, &space_incidence(net->space)->moves.items[move]));
    return arena_join(verifier->arena, "", text->str);
}

static void compare_graphs(Product *product) {
    Verifier *verifier = product->verifier;
    LanVerdict *verdict = verifier->verdict;
    const Behaviour *nets = product->nets;
    const char *starts[] = {nets[0].watched->pdata[0], nets[1].watched->pdata[0]};
    if (starts[0] != starts[1])
        verdict->witness = (LanWitness){.first = arena_join(verifier->arena, "starts with ", starts[0]),
                                        .second = arena_join(verifier->arena, "starts with ", starts[1])};
    else follow(product, nullptr, (Step[]){{.side = 0}, {.side = 1}}, 2);
    for (uint32_t i = 0; i < product->visits.count && !verdict->witness.first && product->budget > 0; i++)
        expand_visit(product, product->visits.items[i]);
    if (!verdict->witness.first && nets[0].found.deadlock != nets[1].found.deadlock)
        verdict->witness = (LanWitness){.first = describe_deadlock(verifier, &nets[0]),
                                        .second = describe_deadlock(verifier, &nets[1])};
    if (verdict->witness.first) verdict->verdict = LAN_DIFFERENT;
    else if (product->budget <= 0)
        give_up(verifier, "the sets of markings to follow are over the budget; the option `max_states` raises it");
    verdict->proved = verdict->verdict == LAN_EQUIVALENT;
    if (verdict->proved) verdict->reason = product->remark;
}

static void free_text(void *text) { g_string_free(text, true); }

static bool explore_side(Verifier *verifier, Behaviour *net, uint64_t most) {
    Arena *arena = verifier->scratch;
    net->text = arena_own(arena, g_string_new(nullptr), free_text);
    net->watched = arena_own(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    net->first_edges = arena_own(arena, g_array_new(false, false, sizeof(uint32_t)), (GDestroyNotify)g_array_unref);
    net->edges = arena_own(arena, g_array_new(false, false, sizeof(Edge)), (GDestroyNotify)g_array_unref);
    net->space = space_new(verifier->pairing.nets[net->side], most, arena, verifier->error);
    if (!net->space ||
        !space_explore(net->space, &(SpaceVisitor){on_state, on_edge, net}, &net->found, verifier->error))
        return false;
    g_array_append_val(net->first_edges, net->edges->len);
    net->stamps = NEW_ARRAY(arena, uint32_t, net->found.states);
    verifier->verdict->compared += (int64_t)net->found.states;
    if (net->found.complete) find_silent_cycles(net, arena);
    else give_up(verifier, "a net has more markings than the budget; the option `max_states` raises it");
    return net->found.complete;
}

void compare_traces(Verifier *verifier) {
    uint64_t most = verifier->options->max_states ? verifier->options->max_states : DEFAULT_STATES;
    GStringChunk *texts =
        arena_own(verifier->scratch, g_string_chunk_new(1 << 12), (GDestroyNotify)g_string_chunk_free);
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, nullptr);
    Product product = {.verifier = verifier,
                       .nets = {{verifier, 0, texts}, {verifier, 1, texts}},
                       .seen = seen,
                       .budget = SET_BUDGET * (int64_t)most};
    if (explore_side(verifier, &product.nets[0], most) && explore_side(verifier, &product.nets[1], most))
        compare_graphs(&product);
}
