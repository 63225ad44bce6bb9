/* From a goal that fails to the simplest state in which it does. */
#include "verify/proof/prover.h"

/* Values up to this, in model units, are ordinary: short runs reach them. */
enum { ORDINARY = 1000, MOST_NAMED = 4, MOST_SIMPLIFIED = 40 };

typedef struct {
    const Goal *goal;
    Solver *solver;
    const Net *net;
    Terms variables;
} Inspection;

static const Variable *variable_of(const Inspection *inspection, Term term) {
    return g_hash_table_lookup(inspection->goal->encoding->prover->variables, term);
}

static bool list_variable(void *context, Term part) {
    Inspection *inspection = context;
    if (variable_of(inspection, part)) PUSH(inspection->solver->arena, inspection->variables, part);
    return true;
}

static Inspection inspect(const Goal *goal) {
    const Encoding *encoding = goal->encoding;
    Inspection inspection = {goal, encoding->solver, encoding->prover->counterparts->nets[0]};
    visit_terms(encoding->solver, goal->conclusion, list_variable, &inspection);

    Terms own = inspection.variables;
    inspection.variables = (Terms){};
    visit_terms(encoding->solver, goal->premise, list_variable, &inspection);
    EACH (term, own) PUSH(encoding->solver->arena, inspection.variables, term);
    return inspection;
}

static Term in_units(const Inspection *inspection, Type type, int64_t units) {
    Value value = {units};
    if (type == TYPE_REAL) value.real = (double)units;
    if (type == TYPE_TIME && !integer_to_ticks(units, inspection->net->resolution, &value.integer))
        value.integer = units * (NEVER / ORDINARY);
    return constant(inspection->solver, type, value);
}

static Term is_ordinary(const Inspection *inspection, Term term) {
    Solver *solver = inspection->solver;
    const Variable *variable = variable_of(inspection, term);
    double chance = variable->chance;
    if (chance > 0 && fmin(chance, 1 - chance) < 1.0 / ORDINARY)
        return identical(solver, term, integer(solver, chance > 0.5));
    return between(solver, in_units(inspection, variable->type, -ORDINARY), term,
                   in_units(inspection, variable->type, ORDINARY));
}

bool fails_only_rarely(const Goal *goal) {
    Inspection inspection = inspect(goal);
    Term failure = failure_of(goal);
    EACH (term, inspection.variables) failure = conjunction(inspection.solver, failure, is_ordinary(&inspection, term));

    g_auto(Query) query = query_about(inspection.solver, goal->encoding->facts, failure);
    return query_ask(&query, failure) == IMPOSSIBLE;
}

bool is_left_to_runs(const Goal *goal) {
    if (!goal->encoding) return false;
    if (goal->kind == GOAL_OF_DELAY && goal->conclusion == goal->encoding->solver->no) return true;

    Inspection inspection = inspect(goal);
    g_autoptr(GHashTable) draws = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (term, inspection.variables) {
        const Variable *variable = variable_of(&inspection, term), *other = g_hash_table_lookup(draws, variable->label);
        if (other && other->law != variable->law) return true;
        g_hash_table_insert(draws, (void *)variable->label, (void *)variable);
    }
    return false;
}

static bool try_fact(Query *query, Term fact) {
    if (query_ask(query, fact) != POSSIBLE) return false;
    query_add(query, fact);
    return true;
}

/* Fixes it as near to zero as it can be. */
static void shrink(const Inspection *inspection, Query *query, Term term, Type type) {
    Solver *solver = inspection->solver;
    if (type == TYPE_REAL) {
        try_fact(query, is_ordinary(inspection, term));
        query_add(query, identical(solver, term, constant(solver, type, query_value(query, term))));
        return;
    }

    bool is_negative = !try_fact(query, less(solver, integer(solver, 0), term));
    Term size = is_negative ? Z3(solver, mk_unary_minus, term) : term;
    for (int64_t too_small = 0, enough = INT64_MAX; enough - too_small > 1 && has_time_left(solver);) {
        int64_t middle = too_small + (enough - too_small) / 2;
        if (try_fact(query, at_most(solver, size, integer(solver, middle)))) enough = query_value(query, size).integer;
        else too_small = middle;
    }
    query_add(query, identical(solver, term, constant(solver, type, query_value(query, term))));
}

/* A variable that can be one, or a time that can be zero, is nothing special. */
static bool is_special(const Inspection *inspection, Query *query, Term term) {
    Solver *solver = inspection->solver;
    Type type = variable_of(inspection, term)->type;
    if (type == TYPE_TIME && try_fact(query, identical(solver, term, integer(solver, 0)))) return false;
    if (try_fact(query, identical(solver, term, in_units(inspection, type, 1)))) return false;
    if (!try_fact(query, identical(solver, term, in_units(inspection, type, 0)))) shrink(inspection, query, term, type);
    return true;
}

static void add_condition(const Inspection *inspection, Query *query, GString *text, Doubt *doubt, Arena *arena) {
    g_autoptr(GHashTable) seen = g_hash_table_new(nullptr, nullptr);
    unsigned named = 0;
    EACH (term, inspection->variables) {
        const Variable *variable = variable_of(inspection, term);
        if (g_hash_table_size(seen) == MOST_SIMPLIFIED || !g_hash_table_add(seen, term) ||
            !is_special(inspection, query, term))
            continue;

        Value value = query_value(query, term);
        if (variable->attribute) PUSH(arena, doubt->attributes, (AimedValue){variable->attribute, value});
        if (!variable->slot && variable->type == TYPE_TIME) doubt->time = MAX(doubt->time, value.integer);
        if (named++ < MOST_NAMED)
            g_string_append_printf(text, "%s%s = %s", named > 1 ? " and " : ", as when ", variable->label,
                                   value_numeral(value, variable->type, inspection->net->resolution).text);
    }
}

Doubt describe_doubt(const Goal *goal, Arena *arena) {
    Doubt doubt = {};
    g_autoptr(GString) text = g_string_new(nullptr);
    g_string_printf(text, "`%s` may differ in %s", goal->subject, goal->what);
    if (goal->encoding) {
        Inspection inspection = inspect(goal);
        allow_time(inspection.solver, 1);
        Term failure = failure_of(goal);
        g_auto(Query) query = query_about(inspection.solver, goal->encoding->facts, failure);
        if (try_fact(&query, failure)) add_condition(&inspection, &query, text, &doubt, arena);
        else g_string_append(text, ", which the solver could not decide in its time");
    }
    doubt.text = arena_join(arena, "", text->str);
    return doubt;
}
