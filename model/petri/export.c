/* From a Net to a Petri net with the same behaviour, if it is one. */
#include "model/inspect.h"
#include "model/petri/formula.h"

#include <string.h>

/* With its escapes, it stays within the length of tag that the reader takes. */
enum { LONGEST_FORMULA = 100 << 10 };

typedef struct {
    PetriNet petri;
    const Net *net;
    PetriNode **nodes; /* by element id */
    GHashTable *names; /* of the nodes */
    const Element *owner;
    GString *text;
} Exporter;

static void refuse(Exporter *exporter, const char *what) {
    const Element *owner = exporter->owner;
    fail(exporter->petri.error, owner->location, "%s cannot hold %s `%s`%s%s\nwrite the net as .lan",
         exporter->petri.dialect == DIALECT_PNML ? "PNML" : "PNPRO", element_keyword(owner), owner->name,
         *what ? ": " : "", what);
}

static void print_formula(Exporter *exporter, const Expression *node);

/* In the pattern, `$n` stands for the n-th operand. */
static void print_pattern(Exporter *exporter, const char *pattern, const Expression *node) {
    for (; *pattern; pattern++) {
        if (*pattern == '$') print_formula(exporter, node->operands[*++pattern - '0']);
        else g_string_append_c(exporter->text, *pattern);
    }
}

static void print_constant(Exporter *exporter, const Expression *node) {
    if (node->type == TYPE_BOOL) {
        g_string_append(exporter->text, node->value.integer ? "True" : "False");
        return;
    }
    Numeral numeral = value_numeral(node->value, node->type, exporter->net->resolution);
    if (node->type == TYPE_REAL && !isfinite(node->value.real)) refuse(exporter, "a number in it is not finite");
    g_string_append_printf(exporter->text, numeral.text[0] == '-' ? "(%s%s)" : "%s%s", numeral.text,
                           node->type != TYPE_INT && !strpbrk(numeral.text, ".e") ? ".0" : "");
}

static void print_formula(Exporter *exporter, const Expression *node) {
    static const char *const patterns[OPERATOR_COUNT] = {[OP_IF] = "If[$0, $1, $2]",
                                                         [OP_OR] = "($0 || $1)",
                                                         [OP_AND] = "($0 && $1)",
                                                         [OP_NOT] = "!($0)",
                                                         [OP_EQUAL] = "($0 == $1)",
                                                         [OP_UNEQUAL] = "($0 != $1)",
                                                         [OP_LESS] = "($0 < $1)",
                                                         [OP_AT_MOST] = "($0 <= $1)",
                                                         [OP_GREATER] = "($0 > $1)",
                                                         [OP_AT_LEAST] = "($0 >= $1)",
                                                         [OP_ADD] = "($0 + $1)",
                                                         [OP_SUBTRACT] = "($0 - $1)",
                                                         [OP_MULTIPLY] = "($0 * $1)",
                                                         [OP_DIVIDE] = "Fract[$0, $1]",
                                                         [OP_NEGATE] = "(-$0)",
                                                         [OP_POWER] = "Pow[$0, $1]",
                                                         [OP_MIN] = "Min[$0, $1]",
                                                         [OP_MAX] = "Max[$0, $1]",
                                                         [OP_ABS] = "Abs[$0]",
                                                         [OP_FLOOR] = "Floor[$0]",
                                                         [OP_CEIL] = "Ceil[$0]",
                                                         [OP_ROUND] = "Round[$0]",
                                                         [OP_SQRT] = "Sqrt[$0]",
                                                         [OP_EXP] = "Exp[$0]",
                                                         [OP_SIN] = "Sin[$0]",
                                                         [OP_COS] = "Cos[$0]",
                                                         [OP_TO_REAL] = "$0",
                                                         [OP_QUOTIENT] = "Floor[Fract[$0, $1]]",
                                                         [OP_REMAINDER] = "($0 - $1 * Floor[Fract[$0, $1]])"};
    if (*exporter->petri.error) return;
    if (exporter->text->len > LONGEST_FORMULA) refuse(exporter, "a formula is too long");
    else if (is_constant(node)) print_constant(exporter, node);
    else if (node->op == OP_GATE) print_formula(exporter, node->element->condition);
    else if (node->op == OP_COUNT)
        g_string_append_printf(exporter->text, "#%s", exporter->nodes[node->element->id]->id);
    else if (node->op == OP_EQUAL && node->operands[0]->type == TYPE_BOOL) print_pattern(exporter, "($0 <-> $1)", node);
    else if (patterns[node->op]) print_pattern(exporter, patterns[node->op], node);
    else refuse(exporter, "a formula reads more than the numbers of tokens");
}

static const char *take_text(Exporter *exporter) {
    const char *text = arena_text(exporter->petri.arena, exporter->text->str, exporter->text->len);
    g_string_truncate(exporter->text, 0);
    return text;
}

static const char *formula(Exporter *exporter, const Expression *expression) {
    print_formula(exporter, expression);
    return take_text(exporter);
}

static const char *draw_pattern(const Exporter *exporter, const Expression *node) {
    bool own = exporter->petri.dialect == DIALECT_PNML; /* our block in PNML knows more densities than GreatSPN */
    for (uint32_t i = 0; i < node->count; i++)
        if (!is_constant(node->operands[i])) return NULL;
    switch (node->op) {
    case OP_UNIFORM: return "Uniform[$0, $1]";
    case OP_EXPONENTIAL: return node->operands[0]->value.real == 0 ? "I[0.0]" : "Erlang[Fract[1, $0], 1]";
    case OP_ERLANG: return "Erlang[Fract[$0, $1], Round[$0]]";
    case OP_PARETO: return "Pareto[$1, $0]";
    case OP_TRIANGULAR:
        return node->operands[1]->value.real == (node->operands[0]->value.real + node->operands[2]->value.real) / 2
                   ? "Triangular[$0, $2]"
                   : NULL;
    case OP_LOGNORMAL: return own ? "LogNormal[$0, $1]" : NULL;
    case OP_GAMMA: return own ? "Gamma[$0, $1]" : NULL;
    case OP_WEIBULL: return own ? "Weibull[$0, $1]" : NULL;
    default: return NULL;
    }
}

static void print_density(Exporter *exporter, const Expression *node, double mass) {
    const Expression *first = node->count ? node->operands[0] : NULL;
    if (first && node->op == OP_IF && first->op == OP_BERNOULLI && is_constant(first->operands[0])) {
        double chance = first->operands[0]->value.real;
        print_density(exporter, node->operands[1], mass * chance);
        g_string_append(exporter->text, " + ");
        print_density(exporter, node->operands[2], mass * (1 - chance));
        return;
    }
    if (mass != 1) g_string_append_printf(exporter->text, "%s * ", real_numeral(mass).text);
    bool limited = first && node->count == 2 && is_constant(node->operands[1]);
    if (is_constant(node)) {
        g_string_append(exporter->text, "I[");
        print_formula(exporter, node);
        g_string_append(exporter->text, "]");
    } else if (limited && node->op == OP_MIN && first->op == OP_EXPONENTIAL && is_constant(first->operands[0])) {
        print_pattern(exporter, "TruncatedExp[Fract[1, $0], ", first);
        print_pattern(exporter, "$1]", node);
    } else if (draw_pattern(exporter, node)) print_pattern(exporter, draw_pattern(exporter, node), node);
    else refuse(exporter, "it has no density for this delay");
}

static void add_arc(Exporter *exporter, ArcKind kind, const Element *place, const Expression *count) {
    if (is_integer(count, 0) && kind != ARC_INHIBITOR) return;
    if (!is_constant(count) && exporter->petri.dialect == DIALECT_PNML)
        refuse(exporter, "an arc's count reads the marking");
    PetriArc arc = {kind, exporter->nodes[place->id], is_integer(count, 1) ? NULL : formula(exporter, count), 0};
    PUSH(exporter->petri.arena, exporter->nodes[exporter->owner->id]->arcs, arc);
}

static void add_inhibitor(Exporter *exporter, const Element *place, int64_t tokens) {
    add_arc(exporter, ARC_INHIBITOR, place, &(Expression){.value.integer = MAX(tokens, 0)});
}

/* The tokens that the arcs move to or from the place. */
static int64_t flow(Exporter *exporter, Arcs arcs, const Element *place) {
    int64_t tokens = 0;
    EACH (arc, arcs) {
        if (arc.position != place) continue;
        if (!is_constant(arc.count) || __builtin_add_overflow(tokens, arc.count->value.integer, &tokens))
            refuse(exporter, "a count that varies meets a capacity");
    }
    return tokens;
}

/* A capacity becomes an inhibitor arc on each transition that could exceed it. */
static void export_arcs(Exporter *exporter, const Element *transition) {
    EACH (arc, transition->from) {
        if (arc.where || transition->match) refuse(exporter, "it picks among tokens");
        add_arc(exporter, ARC_INPUT, arc.position, arc.count);
    }
    EACH (arc, transition->to) {
        add_arc(exporter, ARC_OUTPUT, arc.position, arc.count);
        if (element_capacity(arc.position) == UNLIMITED) continue;
        int64_t gain = flow(exporter, transition->to, arc.position) - flow(exporter, transition->from, arc.position);
        if (gain > 0) add_inhibitor(exporter, arc.position, element_capacity(arc.position) - gain + 1);
    }
}

static bool export_as_inhibitor(Exporter *exporter, const Expression *test) {
    if (test->op == OP_GATE) return export_as_inhibitor(exporter, test->element->condition);
    if (!is_comparison(test->op) || test->operands[0]->op != OP_COUNT || !is_constant(test->operands[1])) return false;
    int64_t limit = test->operands[1]->value.integer;
    bool inhibits =
        test->op == OP_LESS || (test->op == OP_AT_MOST && limit < UNLIMITED) || (test->op == OP_EQUAL && !limit);
    if (inhibits) add_inhibitor(exporter, test->operands[0]->element, limit + (test->op != OP_LESS));
    return inhibits;
}

static void export_condition(Exporter *exporter, const Element *transition, PetriNode *node) {
    Expressions tests = {0};
    collect_conjuncts(exporter->petri.arena, transition->condition, &tests);
    EACH (test, tests) {
        if (is_integer(test, true) || export_as_inhibitor(exporter, test)) continue;
        if (exporter->petri.dialect == DIALECT_PNML) refuse(exporter, "its condition is more than inhibitor arcs");
        const char *text = formula(exporter, test);
        node->guard = node->guard ? arena_printf(exporter->petri.arena, "%s && %s", node->guard, text) : text;
        if (strlen(node->guard) > LONGEST_FORMULA) refuse(exporter, "a formula is too long");
        if (*exporter->petri.error) return;
    }
}

/* Parameters that are out of range, which a run would only meet when it draws, give no density. */
static void check_density(Exporter *exporter, const char *density) {
    if (*exporter->petri.error) return;
    LanError *problem = NULL;
    Net *scratch = net_new();
    PetriNet reader = exporter->petri;
    reader.error = &problem;
    reader.builder = (Builder){scratch, &problem, NOWHERE};
    reader.constant_names = arena_name_table(scratch->arena);
    reader.budget = SIZE_MAX;
    read_density(&reader, density, exporter->owner, 0);
    if (problem) refuse(exporter, "it has no density for a delay with these parameters");
    lan_error_free(problem);
    lan_net_free(scratch);
}

static void export_transition(Exporter *exporter, const Element *transition) {
    PetriNode *node = exporter->nodes[transition->id];
    EACH (statement, transition->finish)
        if (statement.kind != STATEMENT_OBSERVE || !g_str_equal(statement.channel->name, transition->name) ||
            !is_integer(statement.value, 1) || transition->finish.count > 1)
            refuse(exporter, "it has statements (--keep \"\" drops observations)");
    export_arcs(exporter, transition);
    export_condition(exporter, transition, node);
    node->timing = transition->rate ? TIMING_EXPONENTIAL : transition->delay ? TIMING_GENERAL : TIMING_IMMEDIATE;
    if (transition->rate) node->delay = formula(exporter, transition->rate);
    if (transition->weight) node->weight = formula(exporter, transition->weight);
    if (!transition->delay) return;
    print_density(exporter, transition->delay, 1);
    node->delay = take_text(exporter);
    check_density(exporter, node->delay);
}

/* There, all immediate transitions of a priority compete. So each group, and each transition outside one, gets a
 * priority of its own. */
static void export_priorities(Exporter *exporter) {
    Arena *arena = exporter->petri.arena;
    Elements events = net_events_in_order(exporter->net, arena);
    GHashTable *finished = arena_name_table(arena);
    const Element *later = NULL;
    unsigned level = 0;
    for (uint32_t i = events.count; i-- > 0;) {
        const Element *event = exporter->owner = events.items[i];
        if (is_timed_transition(event)) continue;
        bool same_priority = later && event_priority(later) == event_priority(event);
        if (!same_priority) g_hash_table_remove_all(finished);
        if (!same_priority || !event->weight || g_strcmp0(later->group, event->group)) {
            level++;
            if (event->weight && !g_hash_table_add(finished, (void *)event->group))
                refuse(exporter, "other transitions stand between the members of its group");
        }
        exporter->nodes[event->id]->priority = arena_printf(arena, "%u", level);
        later = event;
    }
}

/* Ids and GreatSPN's names are C-like identifiers. */
static const char *identifier(Exporter *exporter, const char *name) {
    Arena *arena = exporter->petri.arena;
    g_autofree char *ascii = g_str_to_ascii(name, "C");
    char *plain = arena_join(arena, g_ascii_isalpha(*ascii) || *ascii == '_' ? "" : "n", ascii), *id = plain;
    g_strcanon(plain, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    while (g_hash_table_contains(exporter->petri.ids, id))
        id = arena_printf(arena, "%s_%u", id, exporter->petri.nodes.count);
    return id;
}

static void export_node(Exporter *exporter, const Element *element) {
    exporter->owner = element;
    if (element->kind == ELEMENT_GATE) return;
    if (is_position(element) ? element->port : element->kind != ELEMENT_TRANSITION) refuse(exporter, "");
    PetriNode *node = petri_add_node(&exporter->petri, is_position(element), identifier(exporter, element->name), 0);
    exporter->nodes[element->id] = node;
    node->name = element->name;
    g_hash_table_add(exporter->names, (void *)element->name);
    if (marking_size(&element->initial))
        node->marking = formula(exporter, &(Expression){.value.integer = marking_size(&element->initial)});
}

/* What the optimizer leaves of a place whose count never changes. */
static bool export_as_lone_place(Exporter *exporter, const Channel *channel) {
    const Expression *watched = channel->watched;
    if (!is_constant(watched) || watched->type != TYPE_INT || watched->value.integer < 0 ||
        g_hash_table_contains(exporter->names, channel->name))
        return false;
    PetriNode *node = petri_add_node(&exporter->petri, true, identifier(exporter, channel->name), 0);
    node->name = channel->name;
    if (watched->value.integer) node->marking = formula(exporter, watched);
    return true;
}

static void export_channels(Exporter *exporter) {
    EACH (channel, exporter->net->channels) {
        const Expression *watched = channel->watched;
        if (watched && !export_as_lone_place(exporter, channel) &&
            (watched->op != OP_COUNT || !g_str_equal(watched->element->name, channel->name)))
            fail(exporter->petri.error, channel->location,
                 "this format cannot hold watch `%s`\nleave it out with --keep, or write the net as .lan",
                 channel->name);
    }
    EACH (stop, exporter->net->stops)
        fail(exporter->petri.error, stop->location, "this format cannot hold `stop`\nwrite the net as .lan");
}

bool write_petri(const Net *net, Dialect dialect, GString *out, LanError **error) {
    Arena *arena = arena_new();
    g_autoptr(GString) text = g_string_new(NULL);
    Exporter exporter = {.petri = {.arena = arena,
                                   .error = error,
                                   .dialect = dialect,
                                   .untimed = net->untimed,
                                   .name = net->name,
                                   .ids = arena_name_table(arena)},
                         .net = net,
                         .nodes = NEW_ARRAY(arena, PetriNode *, net->elements.count),
                         .names = arena_name_table(arena),
                         .text = text};
    if (net->untimed && dialect != DIALECT_PNML)
        fail(error, net->location, "PNPRO cannot mark a net as `untimed`\nwrite it as .pnml or .lan");
    EACH (element, net->elements) export_node(&exporter, element);
    export_channels(&exporter);
    EACH (element, net->elements)
        if (is_event(element) && !*error) export_transition(&exporter, exporter.owner = element);
    if (!*error) export_priorities(&exporter);
    if (!*error) (dialect == DIALECT_PNML ? write_pnml : write_pnpro)(&exporter.petri, out);
    arena_release(arena);
    return !*error;
}
