#include "verify/proof/solver.h"
#include "support/stopwatch.h"

#include <dlfcn.h>

enum { WIDEST_FORK = 16, WORK_PER_MICROSECOND = 2 };

#define LOAD_FUNCTION(name) is_whole &= (library.name = (typeof(library.name))dlsym(handle, "Z3_" #name)) != nullptr;

static void *load_library([[maybe_unused]] void *nothing) {
    static Z3Library library;
    void *handle = dlopen(LANFOLD_Z3_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    if (!handle) return nullptr;

    bool is_whole = true;
    Z3_FUNCTIONS(LOAD_FUNCTION)
    return is_whole ? &library : nullptr;
}

static void solver_free(void *solver) {
    Solver *own = solver;
    Z3(own, del_context);
    g_free(own);
}

Solver *solver_new(Arena *arena, double seconds) {
    static GOnce loading = G_ONCE_INIT;
    const Z3Library *z3 = g_once(&loading, load_library, nullptr);
    if (!z3) return nullptr;

    Z3_config configuration = z3->mk_config();
    Solver *solver = arena_own(arena, g_new(Solver, 1), solver_free);
    *solver = (Solver){z3,
                       z3->mk_context(configuration),
                       arena,
                       .values = arena_pointer_table(arena),
                       .conditions = arena_pointer_table(arena),
                       .wholes = arena_pointer_table(arena),
                       .forks = arena_pointer_table(arena)};
    allow_time(solver, seconds);
    z3->del_config(configuration);

    Z3(solver, set_error_handler, nullptr);
    solver->truths = Z3(solver, mk_bool_sort);
    solver->integers = Z3(solver, mk_int_sort);
    solver->reals = Z3(solver, mk_fpa_sort_double);
    solver->yes = Z3(solver, mk_true);
    solver->no = Z3(solver, mk_false);
    return solver;
}

void allow_time(Solver *solver, double seconds) { solver->deadline = thread_seconds() + fmin(seconds, 1e6); }

bool has_time_left(const Solver *solver) { return thread_seconds() < solver->deadline; }

/* ---- Terms ---- */

Z3_sort sort_of(const Solver *solver, Type type) { return type == TYPE_REAL ? solver->reals : solver->integers; }

static bool is_real(Solver *solver, Term term) { return Z3(solver, get_sort, term) == solver->reals; }

Term constant(Solver *solver, Type type, Value value) {
    Term term = type == TYPE_REAL ? Z3(solver, mk_unsigned_int64, value.bits, Z3(solver, mk_bv_sort, 64))
                                  : Z3(solver, mk_int64, value.integer, solver->integers);
    if (type == TYPE_REAL) term = Z3(solver, simplify, Z3(solver, mk_fpa_to_fp_bv, term, solver->reals));

    if (!value_of(solver, term))
        g_hash_table_insert(solver->values, term, arena_duplicate(solver->arena, &value, sizeof value));
    return term;
}

Term integer(Solver *solver, int64_t value) { return constant(solver, TYPE_INT, (Value){value}); }

Term real(Solver *solver, double value) { return constant(solver, TYPE_REAL, (Value){.real = value}); }

const Value *value_of(const Solver *solver, Term term) { return g_hash_table_lookup(solver->values, term); }

Term unknown(Solver *solver, const char *name, Z3_sort sort, const Term *arguments, uint32_t count) {
    g_autofree Z3_sort *sorts = g_new(Z3_sort, count + 1);
    for (uint32_t i = 0; i < count; i++) sorts[i] = Z3(solver, get_sort, arguments[i]);

    Z3_func_decl function = Z3(solver, mk_func_decl, Z3(solver, mk_string_symbol, name), count, sorts, sort);
    return Z3(solver, mk_app, function, count, arguments);
}

static Term truth(const Solver *solver, bool holds) { return holds ? solver->yes : solver->no; }

Term denial(Solver *solver, Term condition) {
    if (condition == solver->yes || condition == solver->no) return truth(solver, condition == solver->no);
    return Z3(solver, mk_not, condition);
}

Term conjunction(Solver *solver, Term first, Term second) {
    if (first == solver->yes || second == solver->no || first == second) return second;
    if (second == solver->yes || first == solver->no) return first;
    return Z3(solver, mk_and, 2, (Term[]){first, second});
}

Term disjunction(Solver *solver, Term first, Term second) {
    if (first == solver->no || second == solver->yes || first == second) return second;
    if (second == solver->no || first == solver->yes) return first;
    return Z3(solver, mk_or, 2, (Term[]){first, second});
}

Term implication(Solver *solver, Term premise, Term conclusion) {
    return premise == conclusion ? solver->yes : disjunction(solver, denial(solver, premise), conclusion);
}

/* More than any fork has, if it is no choice among constants. */
static unsigned constants_in(const Solver *solver, Term term) {
    const Fork *fork = g_hash_table_lookup(solver->forks, term);
    if (fork) return fork->constants;
    return value_of(solver, term) ? 1 : WIDEST_FORK + 1;
}

Term choice(Solver *solver, Term condition, Term then, Term otherwise) {
    if (condition == solver->yes || then == otherwise) return then;
    if (condition == solver->no) return otherwise;

    Term term = Z3(solver, mk_ite, condition, then, otherwise);
    Fork fork = {condition, then, otherwise, constants_in(solver, then) + constants_in(solver, otherwise)};
    if (fork.constants <= WIDEST_FORK)
        g_hash_table_insert(solver->forks, term, arena_duplicate(solver->arena, &fork, sizeof fork));
    return term;
}

Term identical(Solver *solver, Term first, Term second) {
    if (first == second || (value_of(solver, first) && value_of(solver, second))) return truth(solver, first == second);
    return Z3(solver, mk_eq, first, second);
}

Term less(Solver *solver, Term first, Term second) {
    const Value *a = value_of(solver, first), *b = value_of(solver, second);
    if (is_real(solver, first)) return a && b ? truth(solver, a->real < b->real) : Z3(solver, mk_fpa_lt, first, second);
    return a && b ? truth(solver, a->integer < b->integer) : Z3(solver, mk_lt, first, second);
}

Term at_most(Solver *solver, Term first, Term second) {
    const Value *a = value_of(solver, first), *b = value_of(solver, second);
    if (is_real(solver, first))
        return a && b ? truth(solver, a->real <= b->real) : Z3(solver, mk_fpa_leq, first, second);
    return a && b ? truth(solver, a->integer <= b->integer) : Z3(solver, mk_le, first, second);
}

Term between(Solver *solver, Term least, Term term, Term most) {
    return conjunction(solver, at_most(solver, least, term), at_most(solver, term, most));
}

Term plus(Solver *solver, Term first, Term second) {
    const Value *a = value_of(solver, first), *b = value_of(solver, second);
    int64_t sum = 0;
    if (a && b && !__builtin_add_overflow(a->integer, b->integer, &sum)) return integer(solver, sum);
    if (a && !a->integer) return second;
    return b && !b->integer ? first : Z3(solver, mk_add, 2, (Term[]){first, second});
}

Term minus(Solver *solver, Term first, Term second) {
    const Value *subtracted = value_of(solver, second);
    return subtracted && !subtracted->integer ? first : Z3(solver, mk_sub, 2, (Term[]){first, second});
}

Term as_number(Solver *solver, Term condition) {
    Term number = choice(solver, condition, integer(solver, 1), integer(solver, 0));
    g_hash_table_insert(solver->conditions, number, condition);
    return number;
}

Term as_condition(Solver *solver, Term number) {
    Term condition = g_hash_table_lookup(solver->conditions, number);
    return condition ? condition : denial(solver, identical(solver, number, integer(solver, 0)));
}

void visit_terms(Solver *solver, Term term, bool (*visit)(void *context, Term part), void *context) {
    g_autoptr(GHashTable) seen = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_ptr_array_add(waiting, term);

    while (waiting->len) {
        Term part = g_ptr_array_steal_index(waiting, waiting->len - 1);
        if (!g_hash_table_add(seen, part) || !visit(context, part) || Z3(solver, get_ast_kind, part) != Z3_APP_AST)
            continue;

        Z3_app application = Z3(solver, to_app, part);
        for (unsigned i = Z3(solver, get_app_num_args, application); i-- > 0;)
            g_ptr_array_add(waiting, Z3(solver, get_app_arg, application, i));
    }
}

/* ---- Questions ---- */

typedef struct {
    Solver *solver;
    GHashTable *unknowns;
    bool is_met;
} Relevance;

static bool is_unknown(Solver *solver, Term part) {
    if (Z3(solver, get_ast_kind, part) != Z3_APP_AST) return false;
    return Z3(solver, get_decl_kind, Z3(solver, get_app_decl, Z3(solver, to_app, part))) == Z3_OP_UNINTERPRETED;
}

static bool add_unknown(void *context, Term part) {
    Relevance *relevance = context;
    if (is_unknown(relevance->solver, part)) g_hash_table_add(relevance->unknowns, part);
    return true;
}

/* A fact about a function's value or a real bears on nothing else, so all of those in it must be met. */
static bool check_unknown(void *context, Term part) {
    Relevance *relevance = context;
    Solver *solver = relevance->solver;
    bool is_costly =
        is_unknown(solver, part) && (is_real(solver, part) || Z3(solver, get_app_num_args, Z3(solver, to_app, part)));
    relevance->is_met &= !is_costly || g_hash_table_contains(relevance->unknowns, part);
    return relevance->is_met;
}

Query query_about(Solver *solver, Terms facts, Term term) {
    Query query = {solver, Z3(solver, mk_simple_solver)};
    Z3(solver, solver_inc_ref, query.handle);

    g_autoptr(GHashTable) unknowns = g_hash_table_new(nullptr, nullptr);
    visit_terms(solver, term, add_unknown, &(Relevance){solver, unknowns});
    EACH (fact, facts) {
        Relevance relevance = {solver, unknowns, true};
        visit_terms(solver, fact, check_unknown, &relevance);
        if (relevance.is_met) query_add(&query, fact);
    }
    return query;
}

void query_clear(Query *query) {
    if (query->model) Z3(query->solver, model_dec_ref, query->model);
    Z3(query->solver, solver_dec_ref, query->handle);
}

void query_add(Query *query, Term fact) { Z3(query->solver, solver_assert, query->handle, fact); }

/* Z3's own timeout needs threads, which get in the way of a process that forks. Its count of work does not. One
 * question may take half of the time that is left. */
static bool limit_work(Query *query) {
    Solver *solver = query->solver;
    double work = (solver->deadline - thread_seconds()) / 2 * 1e6 * WORK_PER_MICROSECOND;
    if (work < 1) return false;

    Z3_params limits = Z3(solver, mk_params);
    Z3(solver, params_inc_ref, limits);
    Z3(solver, params_set_uint, limits, Z3(solver, mk_string_symbol, "rlimit"), (unsigned)fmin(work, INT32_MAX));
    Z3(solver, solver_set_params, query->handle, limits);
    Z3(solver, params_dec_ref, limits);
    return true;
}

Answer query_ask(Query *query, Term condition) {
    Solver *solver = query->solver;
    if (condition == solver->no) return IMPOSSIBLE;
    if (!limit_work(query)) return UNDECIDED;

    Z3_lbool answer = Z3(solver, solver_check_assumptions, query->handle, 1, &condition);
    if (answer == Z3_L_UNDEF || Z3(solver, get_error_code) != Z3_OK) return UNDECIDED;
    if (answer == Z3_L_FALSE) return IMPOSSIBLE;

    if (query->model) Z3(solver, model_dec_ref, query->model);
    query->model = Z3(solver, solver_get_model, query->handle);
    Z3(solver, model_inc_ref, query->model);
    return POSSIBLE;
}

static Term evaluated(Query *query, Term term) {
    Z3(query->solver, model_eval, query->model, term, true, &term);
    return term;
}

bool query_may_hold(Query *query, Term condition) { return evaluated(query, condition) != query->solver->no; }

Value query_value(Query *query, Term term) {
    Solver *solver = query->solver;
    Value value = {};
    if (!is_real(solver, term)) Z3(solver, get_numeral_int64, evaluated(query, term), &value.integer);
    else if (query_may_hold(query, Z3(solver, mk_fpa_is_nan, term))) value.real = NAN;
    else Z3(solver, get_numeral_uint64, evaluated(query, Z3(solver, mk_fpa_to_ieee_bv, term)), &value.bits);
    return value;
}
