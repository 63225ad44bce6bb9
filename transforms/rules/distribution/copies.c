#include "transforms/rules/distribution/copies.h"

#include "model/walk.h"
#include "transforms/rules/distribution/events.h"

#include <assert.h>

/* ---- Families ---- */

static bool is_shared(const Uses *uses, const Element *position, uint32_t crowd) {
    return position->port || MAX(use_count(uses, position, USE_TAKES), use_count(uses, position, USE_PUTS)) >= crowd;
}

/* Gives the number to all that arcs lead to from the element, without passing a shared position. */
static void number_piece(Rewrite *rewrite, Element *first, uint32_t crowd, uint32_t *pieces, uint32_t number) {
    const Uses *uses = rewrite->uses;
    Elements waiting = {};
    PUSH(rewrite->scratch, waiting, first);
    while (waiting.count) {
        Element *element = waiting.items[--waiting.count];
        if (pieces[element->id] || (is_position(element) && is_shared(uses, element, crowd))) continue;

        pieces[element->id] = number;
        if (is_event(element)) {
            EACH (arc, element->from) PUSH(rewrite->scratch, waiting, arc.position);
            EACH (arc, element->to) PUSH(rewrite->scratch, waiting, arc.position);
        } else {
            for (UseKind kind = USE_TAKES; kind <= USE_PUTS; kind++)
                EACH_USE (use, uses, element, kind) PUSH(rewrite->scratch, waiting, use->user);
        }
    }
}

typedef VECTOR(Elements) Pieces;

static Pieces find_pieces(Rewrite *rewrite, uint32_t crowd, uint32_t *roles) {
    uint32_t *numbers = NEW_ARRAY(rewrite->scratch, uint32_t, rewrite->net->elements.count);
    Pieces pieces = {};
    EACH_PRESENT (event, rewrite->net) {
        if (!is_event(event) || numbers[event->id]) continue;

        PUSH(rewrite->scratch, pieces, (Elements){});
        number_piece(rewrite, event, crowd, numbers, pieces.count);
    }

    EACH_PRESENT (element, rewrite->net) {
        if (!numbers[element->id]) continue;

        assert(pieces.items);
        Elements *piece = &pieces.items[numbers[element->id] - 1];
        PUSH(rewrite->scratch, *piece, element);
        roles[element->id] = piece->count;
    }
    return pieces;
}

static void append_piece(GString *text, Elements piece, const uint32_t *roles) {
    EACH (element, piece) {
        if (is_event(element)) {
            append_behaviour(text, element, roles);
            append_formula(text, element->rate);
        }
        g_string_append_c(text, '|');
    }
}

Families find_families(Rewrite *rewrite, uint32_t crowd) {
    Arena *scratch = rewrite->scratch;
    uint32_t *roles = NEW_ARRAY(scratch, uint32_t, rewrite->net->elements.count);
    uint32_t *copy_numbers = NEW_ARRAY(scratch, uint32_t, rewrite->net->elements.count);
    const Family **family_of = NEW_ARRAY(scratch, const Family *, rewrite->net->elements.count);
    GHashTable *by_text = arena_name_table(scratch);
    g_autoptr(GString) text = g_string_new(nullptr);

    Families families = {};
    Pieces pieces = find_pieces(rewrite, crowd, roles);
    EACH (piece, pieces) {
        if (piece.count == 1) continue;

        append_piece(g_string_truncate(text, 0), piece, roles);
        Family *family = g_hash_table_lookup(by_text, text->str);
        if (!family) {
            family = arena_duplicate(scratch,
                                     &(Family){.family_of = family_of, .roles = roles, .copy_numbers = copy_numbers},
                                     sizeof *family);
            g_hash_table_insert(by_text, arena_join(scratch, "", text->str), family);
        }

        EACH (element, piece) {
            family_of[element->id] = family;
            copy_numbers[element->id] = family->copies.count;
        }
        PUSH(scratch, family->copies, piece);
        if (family->copies.count == 2) PUSH(scratch, families, family);
    }
    return families;
}

/* ---- Sums ---- */

/* Small enough that no sum of them overflows. */
enum { LARGEST_FACTOR = 1 << 20, LARGEST_TERM = 100 };

static bool is_sum(const Expression *node) { return node->op == OP_ADD || node->op == OP_SUBTRACT; }

static bool is_family_count(const Family *family, const Expression *node) {
    return node->op == OP_COUNT && is_in_family(family, node->element);
}

typedef struct {
    const Family *family;
    const Elements *copy;
    bool reads_more;
} TermSurvey;

static void survey_term(void *context, const Expression *node) {
    TermSurvey *survey = context;
    const Family *family = survey->family;
    if (!is_family_count(family, node)) {
        survey->reads_more |= reads_element(node);
        return;
    }

    const Elements *copy = &family->copies.items[family->copy_numbers[node->element->id]];
    survey->reads_more |= survey->copy && survey->copy != copy;
    survey->copy = copy;
}

static Value count_with_token_in(const void *holder, const Expression *count) {
    return (Value){count->element == holder};
}

const Expression *as_sum_of_counts(Builder *builder, const Family *family, const Expression *node) {
    if (node->type != TYPE_INT || node->traits != READS_STATE || node->size > LARGEST_TERM) return node;
    if (node->op == OP_COUNT || is_sum(node)) return node;

    TermSurvey survey = {family};
    visit_nodes(node, survey_term, &survey);
    if (survey.reads_more) return node;
    assert(survey.copy);

    const Expression *sum = make_int(builder, 0);
    EACH (holder, *survey.copy) {
        if (holder->kind == ELEMENT_TRANSITION) continue;

        Value value = {};
        Evaluation evaluation = {builder->net->resolution, count_with_token_in, holder};
        if (expression_evaluate(node, &evaluation, &value)) return node;
        if (!value.integer) continue;

        const Expression *term =
            make_binary(builder, OP_MULTIPLY, make_int(builder, value.integer), make_count(builder, holder));
        sum = make_binary(builder, OP_ADD, sum, term);
    }
    return sum;
}

typedef struct {
    Builder *builder;
    const Family *family;
    bool tells_apart;
} SumCheck;

static void check_node(SumCheck *check, const Expression *node);

/* `factors` is by element. */
static void gather_terms(SumCheck *check, const Expression *node, intptr_t sign, GHashTable *factors) {
    if (is_sum(node)) {
        gather_terms(check, node->operands[0], sign, factors);
        gather_terms(check, node->operands[1], node->op == OP_ADD ? sign : -sign, factors);
        return;
    }

    bool is_multiple = node->op == OP_MULTIPLY && is_constant(node->operands[0]) &&
                       fabs((double)node->operands[0]->value.integer) <= LARGEST_FACTOR;
    const Expression *count = is_multiple ? node->operands[1] : node;
    if (!is_family_count(check->family, count)) return check_node(check, node);

    intptr_t factor = (intptr_t)g_hash_table_lookup(factors, count->element);
    factor += sign * (is_multiple ? node->operands[0]->value.integer : 1);
    g_hash_table_insert(factors, count->element, GSIZE_TO_POINTER((size_t)factor));
}

static void check_sum(SumCheck *check, const Expression *sum) {
    g_autoptr(GHashTable) factors = g_hash_table_new(nullptr, nullptr);
    gather_terms(check, sum, 1, factors);
    if (!g_hash_table_size(factors)) return; /* only saves time */

    Elements first = check->family->copies.items[0];
    EACH (copy, check->family->copies)
        for (uint32_t role = 0; role < copy.count; role++)
            check->tells_apart |=
                g_hash_table_lookup(factors, copy.items[role]) != g_hash_table_lookup(factors, first.items[role]);
}

static void check_node(SumCheck *check, const Expression *node) {
    if (check->tells_apart) return;
    if (is_sum(node)) return check_sum(check, node);

    check->tells_apart = reads_element(node) && is_in_family(check->family, node->element);
    for (uint32_t i = 0; i < node->count; i++) check_node(check, node->operands[i]);
}

static const Expression *map_to_sum(void *context, const Expression *node) {
    const SumCheck *check = context;
    return as_sum_of_counts(check->builder, check->family, node);
}

static void check_expression(SumCheck *check, const Expression *expression) {
    if (expression) check_node(check, map_expression(check->builder, expression, map_to_sum, check));
}

static void check_clause(void *context, [[maybe_unused]] Role role, const Expression **slot) {
    check_expression(context, *slot);
}

static void check_statement(void *context, Statement *statement) {
    check_expression(context, statement->target);
    check_expression(context, statement->value);
    check_expression(context, statement->last);
}

bool reads_only_sums(Builder *builder, const Family *family, const Element *reader) {
    SumCheck check = {builder, family, false};
    if (reader) {
        visit_clauses((Element *)reader, check_clause, &check);
        visit_statements(reader, check_statement, &check);
    } else {
        EACH (channel, builder->net->channels) check_expression(&check, channel->watched);
        EACH (stop, builder->net->stops) check_expression(&check, stop);
    }
    return !check.tells_apart;
}
