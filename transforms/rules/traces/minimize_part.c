/* Explores a small part on its own, and replaces it by the smallest state machine with the same behaviour at its
 * boundary, if that is smaller.
 *
 * A part is a set of free places, with the transitions that use them. It is explored as if the rest of the net always
 * had the tokens that those need. What a transition does outside the part, with its condition and observations, is its
 * label. The state machine is branching bisimilar to that graph and has the same silent loops, so in any surroundings
 * it has the same traces and deadlocks.
 *
 * Those loops keep divergence too. */
#include "engine/states/bisimulation.h"
#include "engine/states/space.h"
#include "support/cleanup.h"
#include "transforms/rules/rules.h"
#include "transforms/rules/traces/token_vectors.h"

enum { MOST_PLACES = 160, MOST_TRANSITIONS = 600, MOST_STATES = 200 };

typedef struct {
    Transfer inside, outside;
    uint32_t label;
} Member;

typedef struct {
    Rewrite *rewrite;
    uint32_t *stamps, stamp; /* by element id: it is in the part */
    Elements places;
    VECTOR(Member) members;
    VECTOR(const Member *) labels; /* the first of each; there may be none for the silent one */
} Subnet;

static bool is_inside(const Subnet *part, uint32_t id) { return part->stamps[id] == part->stamp; }

static void add_place(Subnet *part, Element *place) {
    part->stamps[place->id] = part->stamp;
    PUSH(part->rewrite->scratch, part->places, place);
}

static uint32_t degree(const Uses *uses, const Element *place) {
    return use_count(uses, place, USE_TAKES) + use_count(uses, place, USE_PUTS);
}

/* Takes in the least busy place that makes up for what the transition adds to the part or takes from it. */
static void balance(Subnet *part, Element *transition) {
    Transfer transfer = transfer_of(part->rewrite, transition);
    int64_t gain = 0;
    EACH (change, transfer.effect) gain += is_inside(part, change.index) ? change.value : 0;
    Element *best = nullptr;
    EACH (change, transfer.effect) {
        Element *place = element_at(part->rewrite, change.index);
        if (gain && (change.value < 0) == (gain > 0) && !is_inside(part, place->id) &&
            (!best || degree(part->rewrite->uses, place) < degree(part->rewrite->uses, best)) &&
            degree(part->rewrite->uses, place) <= MOST_TRANSITIONS && is_free_place(part->rewrite, place))
            best = place;
    }
    if (best) add_place(part, best);
}

/* Follows the token of the seed. */
static bool grow(Subnet *part, Element *seed) {
    Elements transitions = {};
    add_place(part, seed);
    for (uint32_t i = 0; i < part->places.count; i++) {
        for (UseKind kind = USE_TAKES; kind <= USE_PUTS; kind++) {
            EACH_USE (use, part->rewrite->uses, part->places.items[i], kind) {
                if (part->places.count > MOST_PLACES || transitions.count > MOST_TRANSITIONS)
                    return false; /* only saves time */
                if (!is_inside(part, use->user->id)) PUSH(part->rewrite->scratch, transitions, use->user);
                part->stamps[use->user->id] = part->stamp;
                balance(part, use->user);
            }
        }
    }
    EACH (transition, transitions)
        PUSH(part->rewrite->scratch, part->members, (Member){.inside.transition = transition});
    return true;
}

static Sparse share(const Subnet *part, Sparse weights, bool inside) {
    Sparse kept = {};
    EACH (weight, weights)
        if (is_inside(part, weight.index) == inside) PUSH(part->rewrite->scratch, kept, weight);
    return kept;
}

static bool has_label_of(const Member *a, const Member *b) {
    return sparse_equal(a->outside.takes, b->outside.takes) && sparse_equal(a->outside.puts, b->outside.puts) &&
           look_alike(a->inside.transition, b->inside.transition);
}

static void label_members(Subnet *part) {
    PUSH(part->rewrite->scratch, part->labels, nullptr);
    EACH_AT (member, part->members) {
        Transfer whole = transfer_of(part->rewrite, member->inside.transition);
        member->inside = (Transfer){whole.transition, share(part, whole.takes, true), share(part, whole.puts, true)};
        member->outside = (Transfer){whole.transition, share(part, whole.takes, false), share(part, whole.puts, false)};
        bool silent = !member->outside.takes.count && !member->outside.puts.count && is_silent(part->rewrite, whole);
        member->label = silent ? SILENT_LABEL : 1;
        while (!silent && member->label < part->labels.count &&
               !has_label_of(part->labels.items[member->label], member))
            member->label++;
        if (member->label == part->labels.count) PUSH(part->rewrite->scratch, part->labels, member);
        if (silent) part->labels.items[SILENT_LABEL] = member;
    }
}

static Arcs arcs_to_copies(Builder *builder, const Subnet *part, Sparse weights) {
    Arcs arcs = {};
    EACH (weight, weights) {
        uint32_t place = 0;
        while (part->places.items[place]->id != weight.index) place++;
        PUSH(builder->net->arena, arcs, (Arc){builder->net->elements.items[place], make_int(builder, weight.value)});
    }
    return arcs;
}

/* The part as a net of its own: its places, and then a transition for each member. */
static Net *cut_out(const Subnet *part, LanError **error) {
    Builder builder = {net_new(), error};
    EACH (place, part->places) {
        Element *copy = net_add_element(builder.net, ELEMENT_QUEUE, place->name, place->location);
        copy->initial.count = make_int(&builder, marking_size(&place->initial));
    }

    EACH (member, part->members) {
        const Element *original = member.inside.transition;
        Element *copy = net_add_element(builder.net, ELEMENT_TRANSITION, original->name, original->location);
        copy->from = arcs_to_copies(&builder, part, member.inside.takes);
        copy->to = arcs_to_copies(&builder, part, member.inside.puts);
    }
    return builder.net;
}

typedef struct {
    const Subnet *part;
    LabelledGraph *graph;
    uint32_t from;
} Drawing;

static void on_state(void *context, uint32_t state, [[maybe_unused]] const Value *marking) {
    Drawing *drawing = context;
    drawing->from = state;
    if (!state) drawing->graph->edges.count = 0;
}

static void on_successor(void *context, Successor successor) {
    Drawing *drawing = context;
    Edge edge = {drawing->from, drawing->part->members.items[successor.move].label, successor.target};
    PUSH(drawing->part->rewrite->scratch, drawing->graph->edges, edge);
}

static bool explore(const Subnet *part, LabelledGraph *graph) {
    g_autoptr(LanError) overflow = nullptr;
    g_autoptr(LanNet) net = cut_out(part, &overflow);
    Space *space = space_new(net, MOST_STATES, net->arena, &overflow);

    Exploration found;
    if (!space_explore(space, &(SpaceVisitor){on_state, on_successor, &(Drawing){part, graph}}, &found, &overflow))
        return false;
    graph->states = (uint32_t)found.states;
    return found.complete;
}

/* An observed transition stays one, so that it can keep the name of its channel. */
static bool is_better(const Subnet *part, LabelledGraph graph) {
    bool *used = NEW_ARRAY(part->rewrite->scratch, bool, part->labels.count);
    EACH (edge, graph.edges) {
        if (used[edge.label] && part->labels.items[edge.label]->inside.transition->finish.count) return false;
        used[edge.label] = true;
    }
    return graph.states + graph.edges.count < part->places.count + part->members.count;
}

static Sparse with_token(Rewrite *rewrite, Sparse weights, const Element *place) {
    return sparse_sum(rewrite->scratch, weights, 1, (Sparse){&(Entry){place->id, 1}, 1, 0});
}

static void replace(Subnet *part, LabelledGraph graph) {
    Rewrite *rewrite = part->rewrite;
    EACH (member, part->members) rewrite_remove(rewrite, member.inside.transition);
    EACH (place, part->places) rewrite_remove(rewrite, place);
    Element **states = NEW_ARRAY(rewrite->scratch, Element *, graph.states);
    for (uint32_t i = 0; i < graph.states; i++) {
        const char *name =
            rewrite_fresh_name(rewrite, part->places.items[0]->name, arena_printf(rewrite->scratch, "_%u", i));
        states[i] = net_add_element(rewrite->net, ELEMENT_QUEUE, name, part->places.items[0]->location);
        set_marking(rewrite, states[i], !i);
    }
    EACH (edge, graph.edges) {
        Transfer outside = part->labels.items[edge.label]->outside;
        Element *transition = is_present(rewrite->net, outside.transition)
                                  ? clone_transition(rewrite, outside.transition, "_")
                                  : outside.transition;
        net_restore_element(rewrite->net, transition);
        set_arcs(rewrite, transition, with_token(rewrite, outside.takes, states[edge.from]),
                 with_token(rewrite, outside.puts, states[edge.to]));
    }
}

bool minimize_part(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    Numbers stamps = {};
    for (uint32_t id = 0, count = rewrite->net->elements.count; id < count; id++) {
        Element *seed = element_at(rewrite, id);
        if (!is_present(rewrite->net, seed) || !marking_size(&seed->initial) || !is_free_place(rewrite, seed)) continue;
        while (!stamps.items || stamps.count < rewrite->net->elements.count) PUSH(rewrite->scratch, stamps, 0);

        Subnet part = {rewrite, stamps.items, id + 1};
        LabelledGraph graph = {};
        if (!grow(&part, seed)) continue;
        label_members(&part);
        if (!explore(&part, &graph)) continue;

        graph = minimal_graph(graph, rewrite->scratch);
        if (is_better(&part, graph)) replace(&part, graph);
    }
    return rewrite->touched.count || decline(rewrite, "no small part has a smaller equivalent");
}
