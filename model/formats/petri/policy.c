/* ProM's execution policies. A Net's timers have enabling memory, so each of the others takes elements of its own,
 * which have no channels. Their transitions have priority 0, and so wait for the net's immediate ones. */
#include "model/formats/petri/formula.h"

typedef struct {
    PetriNet *petri;
    Builder *builder;
    Arena *arena;      /* of the net */
    GHashTable *names; /* of its elements and parameters */
} Machinery;

static Element *add_element(Machinery *machinery, ElementKind kind, const char *stem, const char *suffix) {
    const char *name = arena_join(machinery->arena, stem, suffix);
    for (unsigned i = 2; !g_hash_table_add(machinery->names, (void *)name); i++)
        name = arena_printf(machinery->arena, "%s%s%u", stem, suffix, i);
    return net_add_element(machinery->builder->net, kind, name, machinery->builder->at);
}

static void add_arc(Machinery *machinery, Arcs *arcs, Element *place) {
    PUSH(machinery->arena, *arcs, (Arc){place, make_int(machinery->builder, 1), nullptr});
}

static const Expression *both(Builder *builder, const Expression *first, const Expression *second) {
    return first ? make_binary(builder, OP_AND, first, second) : second;
}

/* Null if it always is. */
static const Expression *is_enabled(Builder *builder, const Element *transition) {
    const Expression *enabled = transition->condition;
    EACH (arc, transition->from)
        enabled =
            both(builder, enabled, make_binary(builder, OP_AT_LEAST, make_count(builder, arc.position), arc.count));
    return enabled;
}

/* The delay passes in an activity that pauses while the transition is disabled. */
static void keep_age(Machinery *machinery, Element *transition) {
    Builder *builder = machinery->builder;
    const Expression *enabled = is_enabled(builder, transition);
    if (!transition->delay || !enabled) return;

    Element *due = add_element(machinery, ELEMENT_QUEUE, transition->name, ".due");
    Element *clock = add_element(machinery, ELEMENT_ACTIVITY, transition->name, ".clock");
    clock->capacity = make_int(builder, 1);
    clock->delay = g_steal_pointer(&transition->delay);
    clock->pause = make_unary(builder, OP_NOT, enabled);
    add_arc(machinery, &clock->to, due);
    add_arc(machinery, &transition->from, due);
}

/* Each timed firing disables all delays for a moment, which drops their timers. */
static void resample(Machinery *machinery, Elements timed) {
    Builder *builder = machinery->builder;
    Element *fired = add_element(machinery, ELEMENT_QUEUE, "policy", ".fired");
    add_arc(machinery, &add_element(machinery, ELEMENT_TRANSITION, "policy", ".resample")->from, fired);

    const Expression *settled = make_binary(builder, OP_LESS, make_count(builder, fired), make_int(builder, 1));
    EACH (transition, timed) {
        add_arc(machinery, &transition->to, fired);
        if (transition->delay) transition->condition = both(builder, transition->condition, settled);
    }
}

/* A single token, the turn, goes by weight to one of the enabled timed transitions, and comes back when that fires. */
static void preselect(Machinery *machinery, const PetriNode *node, Element *turn) {
    Element *transition = node->element;
    Element *chosen = add_element(machinery, ELEMENT_QUEUE, transition->name, ".chosen");
    Element *choice = add_element(machinery, ELEMENT_TRANSITION, transition->name, ".choose");
    choice->condition = is_enabled(machinery->builder, transition);
    choice->weight = read_intensity(machinery->petri, node->weight, node);
    choice->group = "preselection";

    add_arc(machinery, &choice->from, turn);
    add_arc(machinery, &choice->to, chosen);
    add_arc(machinery, &transition->from, chosen);
    add_arc(machinery, &transition->to, turn);
}

static void preselect_all(Machinery *machinery) {
    Element *turn = add_element(machinery, ELEMENT_QUEUE, "policy", ".turn");
    turn->initial.count = make_int(machinery->builder, 1);
    EACH (node, machinery->petri->nodes)
        if (is_timed_transition(node->element)) preselect(machinery, node, turn);
}

/* With time ignored, all that is left of a policy is that preselection never picks a weight of 0. */
static void forget_policy(PetriNet *petri) {
    Builder *builder = &petri->builder;
    petri->untimed = true;
    EACH (node, petri->nodes) {
        if (petri->policy != POLICY_PRESELECTION || !is_timed_transition(node->element)) continue;
        const Expression *weight = read_intensity(petri, node->weight, node);
        const Expression *can_be_picked = make_binary(builder, OP_GREATER, weight, make_int(builder, 0));
        if (!is_integer(can_be_picked, true))
            node->element->condition = both(builder, node->element->condition, can_be_picked);
    }
}

void petri_apply_policy(PetriNet *petri) {
    if (petri->policy == POLICY_ENABLING) return;
    Net *net = petri->builder.net;
    Machinery machinery = {petri, &petri->builder, net->arena, arena_name_table(petri->arena)};
    Elements timed = {};
    bool has_delays = false, has_capacities = false;
    EACH (parameter, net->parameters) g_hash_table_add(machinery.names, (void *)parameter->name);
    EACH (element, net->elements) {
        g_hash_table_add(machinery.names, (void *)element->name);
        has_capacities |= is_position(element) && element->capacity;
        if (!is_timed_transition(element)) continue;
        PUSH(petri->arena, timed, element);
        has_delays |= element->delay != nullptr;
    }

    /* A rate has no memory to keep or to lose. */
    if (petri->policy == POLICY_PRESELECTION ? !timed.count : !has_delays) return;
    petri->builder.at = net->location;
    if (petri->options->ignores_timing) forget_policy(petri);
    else if (has_capacities)
        petri_lose_timing(petri, petri->line, "Lanfold cannot represent capacities under this execution policy");
    else if (petri->policy == POLICY_RESAMPLING) resample(&machinery, timed);
    else if (petri->policy == POLICY_PRESELECTION) preselect_all(&machinery);
    else
        EACH (transition, timed) keep_age(&machinery, transition);
}
