/* Z3, which is loaded only once a proof needs it, and the few kinds of term that are made with it. */
#pragma once

#include "model/value.h"

#include <z3.h>

// clang-format off
#define Z3_FUNCTIONS(X) \
    X(mk_config) X(del_config) X(mk_context) X(del_context) X(set_error_handler) X(get_error_code) \
    X(mk_simple_solver) X(solver_inc_ref) X(solver_dec_ref) X(solver_assert) X(solver_check_assumptions) \
    X(solver_get_model) X(solver_set_params) X(mk_params) X(params_inc_ref) X(params_dec_ref) X(params_set_uint) \
    X(model_inc_ref) X(model_dec_ref) X(model_eval) X(get_numeral_int64) X(get_numeral_uint64) X(simplify) \
    X(mk_string_symbol) X(mk_bool_sort) X(mk_int_sort) X(mk_bv_sort) X(mk_fpa_sort_double) X(mk_array_sort) \
    X(get_sort) X(get_ast_id) X(get_ast_kind) X(to_app) X(get_app_num_args) X(get_app_arg) X(mk_func_decl) X(mk_app) \
    X(get_app_decl) X(get_decl_kind) X(mk_true) X(mk_false) X(mk_not) X(mk_and) X(mk_or) X(mk_ite) X(mk_eq) \
    X(mk_int64) X(mk_unsigned_int64) X(mk_add) X(mk_sub) X(mk_mul) X(mk_div) X(mk_mod) X(mk_unary_minus) X(mk_lt) \
    X(mk_le) X(mk_select) X(mk_store) X(mk_fpa_to_fp_bv) X(mk_fpa_to_ieee_bv) X(mk_fpa_rne) X(mk_fpa_add) \
    X(mk_fpa_mul) X(mk_fpa_div) X(mk_fpa_sqrt) X(mk_fpa_neg) X(mk_fpa_abs) X(mk_fpa_lt) X(mk_fpa_leq) X(mk_fpa_eq) \
    X(mk_fpa_is_nan)
// clang-format on

#define Z3_POINTER(name) typeof(&Z3_##name) name;
typedef struct {
    Z3_FUNCTIONS(Z3_POINTER)
} Z3Library;

/* Equal terms are the same pointer. Ints, times and bools are integers, which code keeps within 64 bits. */
typedef Z3_ast Term;
typedef VECTOR(Term) Terms;

typedef struct {
    Term condition, then, otherwise;
    unsigned constants;
} Fork;

typedef struct {
    const Z3Library *z3;
    Z3_context context;
    Arena *arena;
    Z3_sort truths, integers, reals;
    Term yes, no;
    GHashTable *values;     /* by constant */
    GHashTable *conditions; /* by the integer that stands for one */
    GHashTable *wholes;     /* by a real: the int that it was made from */
    GHashTable *forks;      /* by a choice among a few constants */
    double deadline;        /* of thread_seconds */
} Solver;

#define Z3(solver, function, ...) (solver)->z3->function((solver)->context __VA_OPT__(, ) __VA_ARGS__)

/* Null if Z3 is not installed. It lasts as long as the arena, and answers for so many seconds. */
Solver *solver_new(Arena *arena, double seconds);

/* From now on. */
void allow_time(Solver *solver, double seconds);
bool has_time_left(const Solver *solver);

Z3_sort sort_of(const Solver *solver, Type type);
Term constant(Solver *solver, Type type, Value value);
Term integer(Solver *solver, int64_t value);
Term real(Solver *solver, double value);
/* Null unless the term is a constant. */
const Value *value_of(const Solver *solver, Term term);
/* A function of which nothing is known but its name. Without arguments it is a variable. */
Term unknown(Solver *solver, const char *name, Z3_sort sort, const Term *arguments, uint32_t count);

Term denial(Solver *solver, Term condition);
Term conjunction(Solver *solver, Term first, Term second);
Term disjunction(Solver *solver, Term first, Term second);
Term implication(Solver *solver, Term premise, Term conclusion);
Term choice(Solver *solver, Term condition, Term then, Term otherwise);
/* Of reals: the same bits, or both NaN. */
Term identical(Solver *solver, Term first, Term second);
/* These two compare reals as IEEE does. */
Term less(Solver *solver, Term first, Term second);
Term at_most(Solver *solver, Term first, Term second);
Term between(Solver *solver, Term least, Term term, Term most);
Term plus(Solver *solver, Term first, Term second);
Term minus(Solver *solver, Term first, Term second);
/* From a condition to 0 or 1, and back. */
Term as_number(Solver *solver, Term condition);
Term as_condition(Solver *solver, Term number);

/* Calls `visit` once for each part of the term, and goes into those for which it returns true. */
void visit_terms(Solver *solver, Term term, bool (*visit)(void *context, Term part), void *context);

typedef enum { IMPOSSIBLE, POSSIBLE, UNDECIDED } Answer;

/* Some facts, and the latest state that was found to satisfy them. */
typedef struct {
    Solver *solver;
    Z3_solver handle;
    Z3_model model;
} Query;

/* With those of the facts that bear on the term. */
Query query_about(Solver *solver, Terms facts, Term term);
void query_clear(Query *query);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Query, query_clear)
void query_add(Query *query, Term fact);
Answer query_ask(Query *query, Term condition);
/* In that state. The first is true too where the solver cannot work the condition out. */
bool query_may_hold(Query *query, Term condition);
Value query_value(Query *query, Term term);
