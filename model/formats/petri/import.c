/* From a Petri net to a Net with the same behaviour, which watches every place and observes every transition. */
#include "model/formats/petri/formula.h"
#include "model/inspect.h"
#include "model/settings.h"
#include "model/walk.h"

typedef struct {
    PetriNet *petri;
    Builder *builder;
    Net *net;
    const Expression *one;
    uint32_t *slots; /* by place: where it stands in the arcs being built, counted from 1 */
} Importer;

static const char *clean_name(PetriNet *petri, const char *text, uint32_t line) {
    char *name = arena_join(petri->builder.net->arena, "", text);
    if (strlen(name) > LONGEST_NAME)
        fail(petri->error, petri_line(petri, line), "this name is over the limit of %d bytes", LONGEST_NAME);
    for (char *at = name; *at; at++)
        if (g_ascii_iscntrl(*at)) *at = ' ';
    return name;
}

static bool names_are_distinct(const PetriNet *petri) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    EACH (node, petri->nodes)
        if (!node->name || !g_hash_table_add(seen, g_strdelimit(g_strdup(node->name), "\t\r\n", ' '))) return false;
    return true;
}

/* PIPE saves a node whose name was cleared with an empty id. */
static const char *usable_id(const PetriNet *petri, const PetriNode *node) {
    if (*node->id) return node->id;
    const char *id = "unnamed";
    for (unsigned i = 2; g_hash_table_contains(petri->ids, id); i++) id = arena_printf(petri->arena, "unnamed%u", i);
    return id;
}

static void declare_nodes(Importer *importer) {
    PetriNet *petri = importer->petri;
    bool by_name = names_are_distinct(petri);
    EACH (node, petri->nodes) {
        const char *name = clean_name(petri, by_name ? node->name : usable_id(petri, node), node->line);
        node->element = net_add_element(importer->net, node->is_place ? ELEMENT_QUEUE : ELEMENT_TRANSITION, name,
                                        petri_line(petri, node->line));
    }
}

static const Expression *read_amount(Importer *importer, const char *text, const PetriNode *owner, const char *what) {
    const Expression *amount = require_constant(
        importer->builder, read_formula(importer->petri, text, TYPE_INT, owner->element->name, owner->line), what);
    if (amount->value.integer < 0)
        fail(importer->petri->error, owner->element->location, "%s of `%s` is negative", what, owner->element->name);
    return amount;
}

static void import_place(Importer *importer, const PetriNode *node) {
    Element *place = node->element;
    importer->builder->at = place->location;
    if (node->marking) place->initial.count = read_amount(importer, node->marking, node, "the marking");
    const Expression *capacity = node->capacity ? read_amount(importer, node->capacity, node, "the capacity") : nullptr;
    if (capacity && capacity->value.integer) place->capacity = capacity;
    if (marking_size(&place->initial) > element_capacity(place))
        fail(importer->petri->error, place->location, "`%s` starts with more tokens than its capacity", place->name);
    Channel *channel = net_add_channel(importer->net, LAN_CHANNEL_WATCH, place->name, place->location);
    channel->watched = make_count(importer->builder, place);
}

static void require(Importer *importer, Element *transition, const Expression *condition) {
    if (is_integer(condition, true) && !condition->formula) return;
    transition->condition =
        transition->condition ? make_binary(importer->builder, OP_AND, transition->condition, condition) : condition;
}

static void require_count(Importer *importer, Element *transition, Element *place, Operator op,
                          const Expression *count) {
    require(importer, transition, make_binary(importer->builder, op, make_count(importer->builder, place), count));
}

/* Arcs between the same two nodes add up. */
static Arc *arc_to(Importer *importer, Arcs *arcs, Element *place, const Expression *count) {
    uint32_t *slot = &importer->slots[place->id];
    if (*slot && *slot <= arcs->count && arcs->items[*slot - 1].position == place) {
        Arc *arc = &arcs->items[*slot - 1];
        arc->count = make_binary(importer->builder, OP_ADD, arc->count, count);
        return arc;
    }
    PUSH(importer->net->arena, *arcs, (Arc){place, count, nullptr});
    *slot = arcs->count;
    return &LAST(*arcs);
}

/* PIPE holds the tokens against a weight with its fraction, and drops the fraction only when it moves them. */
static const Expression *read_arc_count(Importer *importer, Element *transition, PetriArc arc) {
    PetriNet *petri = importer->petri;
    if (!arc.count) return importer->one;
    if (petri->dialect == DIALECT_PIPE) {
        const Expression *weight = read_formula(petri, arc.count, TYPE_REAL, transition->name, arc.line);
        bool whole = is_constant(weight) ? weight->value.real == floor(weight->value.real) : weight->op == OP_TO_REAL;
        if (!whole && arc.kind == ARC_INPUT)
            require_count(importer, transition, arc.place->element, OP_AT_LEAST, weight);
        if (!whole) return make_unary(importer->builder, OP_FLOOR, weight);
    }
    return read_formula(petri, arc.count, TYPE_INT, transition->name, arc.line);
}

static void import_arc(Importer *importer, Element *transition, PetriArc arc) {
    Builder *builder = importer->builder;
    Element *place = arc.place->element;
    const Expression *count = read_arc_count(importer, transition, arc);
    if (is_constant(count) && count->value.integer < 0)
        fail(builder->error, petri_line(importer->petri, arc.line), "the arc's weight is negative");
    if (arc.kind == ARC_OUTPUT) arc_to(importer, &transition->to, place, count);
    else if (arc.kind == ARC_INHIBITOR) require_count(importer, transition, place, OP_LESS, count);
    else if (arc.kind == ARC_READ) require_count(importer, transition, place, OP_AT_LEAST, count);
    else if (arc.kind == ARC_INPUT) {
        arc_to(importer, &transition->from, place, count);
        if (importer->petri->dialect == DIALECT_PIPE && (!is_constant(count) || !count->value.integer))
            require_count(importer, transition, place, OP_AT_LEAST, importer->one);
    } else {
        Arc *taken = arc_to(importer, &transition->from, place, make_int(builder, 0));
        if (!is_integer(taken->count, 0)) require_count(importer, transition, place, OP_AT_LEAST, taken->count);
        taken->count = make_count(builder, place);
    }
}

/* How many times over the transition is enabled; null if no arc limits that. */
static const Expression *enabling_degree(Importer *importer, const Element *transition) {
    Builder *builder = importer->builder;
    const Expression *degree = nullptr, *limited = nullptr;
    bool always_limited = false;
    EACH (arc, transition->from) {
        if (is_integer(arc.count, 0)) continue;
        const Expression *times = make_count(builder, arc.position);
        if (!is_integer(arc.count, 1) || arc.count->formula)
            times = make_binary(builder, OP_QUOTIENT, times, arc.count);
        if (!is_constant(arc.count)) {
            const Expression *counts = make_binary(builder, OP_GREATER, arc.count, make_int(builder, 0));
            times = make_if(builder, counts, times, make_int(builder, INT32_MAX));
            limited = limited ? make_binary(builder, OP_OR, limited, counts) : counts;
        }
        always_limited |= is_constant(arc.count);
        degree = degree ? make_binary(builder, OP_MIN, degree, times) : times;
    }
    return degree && !always_limited ? make_if(builder, limited, degree, importer->one) : degree;
}

static bool is_bare(const PetriNet *petri, const char *rate) {
    g_autofree char *text = g_strstrip(g_strdup(rate));
    const PetriConstant *constant = g_hash_table_lookup(petri->constant_names, text);
    Value value;
    return constant ? constant->type == TYPE_REAL : value_parse(text, TYPE_REAL, DEFAULT_RESOLUTION, &value);
}

static void import_rate(Importer *importer, const PetriNode *node) {
    Builder *builder = importer->builder;
    Element *transition = node->element;
    transition->rate = read_intensity(importer->petri, node->delay, node);
    transition->rate_stream = default_stream(importer->net->arena, transition, 1);
    if (!node->servers || g_str_equal(node->servers, "1") || g_str_equal(node->servers, "Single")) return;
    const Expression *busy = enabling_degree(importer, transition);
    if (!busy) return;
    if (importer->petri->dialect == DIALECT_GREATSPN && !is_bare(importer->petri, node->delay)) {
        if (is_constant(transition->rate))
            petri_note(importer->petri, "`%s` has one server, as in GreatSPN's solvers, because its rate is a formula",
                       transition->name);
        return;
    }
    if (g_ascii_strcasecmp(node->servers, "Infinite"))
        busy = make_binary(builder, OP_MIN, busy, read_amount(importer, node->servers, node, "the number of servers"));
    bool unit = is_constant(transition->rate) && !transition->rate->formula && transition->rate->value.real == 1;
    transition->rate =
        unit ? make_converted(builder, busy, TYPE_REAL) : make_binary(builder, OP_MULTIPLY, transition->rate, busy);
}

/* All immediate transitions of one priority compete, whether or not they share a place. */
static void import_choice(Importer *importer, const PetriNode *node) {
    Element *transition = node->element;
    if (node->priority) transition->priority = read_amount(importer, node->priority, node, "the priority");
    /* Where priorities start at 0, they must still put immediate transitions ahead of timed ones when time is ignored.
     */
    if (importer->petri->dialect != DIALECT_GREATSPN)
        transition->priority = make_int(importer->builder, MIN(event_priority(transition), INT64_MAX - 1) + 1);
    transition->weight = read_intensity(importer->petri, node->weight, node);
    transition->group = "immediate";
}

static void import_delay(Importer *importer, const PetriNode *node) {
    PetriNet *petri = importer->petri;
    LanError **outer = petri->error, *problem = nullptr;
    if (petri->options->ignores_timing && !*outer) petri->error = petri->builder.error = &problem;
    const Expression *delay = read_density(petri, node->delay, node->element, node->line);
    petri->error = petri->builder.error = outer;

    node->element->delay = problem ? importer->one : delay;
    if (problem) petri_lose_timing(petri, node->line, "%s", problem->message);
    lan_error_free(problem);
}

static void import_transition(Importer *importer, const PetriNode *node) {
    Element *transition = node->element;
    importer->builder->at = transition->location;
    /* Kind by kind, so that all arcs into one list come together and resets come last. */
    for (ArcKind kind = ARC_OUTPUT; kind <= ARC_RESET; kind++)
        EACH (arc, node->arcs)
            if (arc.kind == kind) import_arc(importer, transition, arc);
    if (node->guard)
        require(importer, transition,
                read_formula(importer->petri, node->guard, TYPE_BOOL, transition->name, node->line));
    if (node->timing == TIMING_IMMEDIATE) import_choice(importer, node);
    else if (node->timing == TIMING_EXPONENTIAL) import_rate(importer, node);
    else import_delay(importer, node);
    Channel *channel = net_add_channel(importer->net, LAN_CHANNEL_OBSERVE, transition->name, transition->location);
    PUSH(importer->net->arena, transition->finish,
         (Statement){
             .kind = STATEMENT_OBSERVE, .location = transition->location, .value = importer->one, .channel = channel});
}

typedef struct {
    Builder *builder;
    double tokens, shortest, longest;
} TimeScales;

static const Expression *assume_marking(void *context, const Expression *node) {
    TimeScales *scales = context;
    if (is_draw(node->op) && node->type == TYPE_REAL)
        return make_real(scales->builder, expression_mean(node, DEFAULT_RESOLUTION));
    return node->op == OP_COUNT ? make_int(scales->builder, (int64_t)scales->tokens) : node;
}

static void note_mean(void *context, const Expression *node) {
    TimeScales *scales = context;
    if (node->op == OP_IF) note_mean(context, node->operands[1]), note_mean(context, node->operands[2]);
    double mean = is_constant(node) ? expression_mean(node, DEFAULT_RESOLUTION) : NAN;
    if (!(mean > 0 && isfinite(mean))) return;
    scales->shortest = fmin(scales->shortest, mean);
    scales->longest = fmax(scales->longest, mean);
}

/* The default, unless the longest mean delay asks for more room (a million of them) or the shortest for finer ticks (a
 * hundred thousand of them). Rates are tried with one token and with all tokens in every place. */
static void choose_resolution(Importer *importer) {
    TimeScales scales = {importer->builder, 1, INFINITY, 0};
    double tokens[] = {1, 0};
    EACH (element, importer->net->elements) tokens[1] = fmin(tokens[1] + (double)marking_size(&element->initial), 1e9);
    EACH (element, importer->net->elements) {
        if (!is_timed_transition(element) || !petri_may_go_on(importer->petri, element->location.line)) continue;
        const Expression *mean =
            element->rate ? make_binary(scales.builder, OP_DIVIDE, importer->one, element->rate) : element->delay;
        for (size_t i = 0; i < G_N_ELEMENTS(tokens); i++) {
            scales.tokens = tokens[i];
            note_mean(&scales, map_expression(scales.builder, mean, assume_marking, &scales));
        }
    }
    if (scales.longest == 0) return;
    double exponent = fmin(fmax(-9, ceil(log10(scales.longest)) - 12), floor(log10(scales.shortest)) - 5);
    Resolution *resolution = &importer->net->resolution;
    *resolution = (Resolution){1, 1};
    integer_power(10, (int64_t)fmin(fabs(exponent), exponent < 0 ? 18 : 14),
                  exponent < 0 ? &resolution->denominator : &resolution->numerator);
}

static void import_constants(PetriNet *petri) {
    Names names = {};
    EACH (constant, petri->constants) PUSH(petri->arena, names, constant->name);
    settings_are_known(petri->options, names, petri_line(petri, petri->line), petri->error);
    Net *net = petri->builder.net;
    EACH (constant, petri->constants) constant_value(petri, constant);
    /* One name cannot stand for both a parameter and an element in `.lan`. */
    EACH (parameter, net->parameters)
        if (net_find_element(net, parameter->name)) freeze_parameters(make_parameter(&petri->builder, parameter));
}

void petri_import(PetriNet *petri) {
    Net *net = petri->builder.net;
    net->name = clean_name(petri, petri->name, petri->line);
    net->location = petri->builder.at = petri_line(petri, petri->line);
    Importer importer = {petri, &petri->builder, net, make_int(&petri->builder, 1),
                         NEW_ARRAY(petri->arena, uint32_t, petri->nodes.count)};
    declare_nodes(&importer);
    EACH (node, petri->nodes)
        if (node->is_place) import_place(&importer, node);
    import_constants(petri);
    EACH (node, petri->nodes)
        if (!node->is_place && petri_may_go_on(petri, node->line)) import_transition(&importer, node);
    if (*petri->error) return;

    choose_resolution(&importer);
    petri_apply_policy(petri);
    net->untimed = petri->untimed;
}
