/* Rows are the places' changes and columns the moves. One more column, the reach, says how far the marking gets from
 * the initial one toward the wanted one. Maximising it is always feasible, and the dual values are the weighting. */
#include "analyzer/linear/equation.h"

#include <glpk.h>
#include <setjmp.h>

__extension__ typedef __int128 Wide;

struct Equation {
    const Incidence *incidence;
    Arena *arena;
    glp_prob *problem; /* Null before the first question */
    unsigned failures; /* as they stood when the problem was made */
    double budget, size;
    int reach;
    int *indices; /* for GLPK, which counts from 1 */
    double *values, *witness;
    int64_t *weights, *least, *most; /* by place */
    jmp_buf failure;
};

/* A failure of GLPK takes all of the thread's problems with it, those of other equations too. */
static thread_local unsigned failures;

static bool has_problem(const Equation *equation) { return equation->problem && equation->failures == failures; }

static void free_problem(void *data) {
    Equation *equation = data;
    if (has_problem(equation)) glp_delete_prob(equation->problem);
}

Equation *equation_new(const Incidence *incidence, double budget, Arena *arena) {
    size_t places = incidence->places.count;
    Equation *equation = arena_own(arena, NEW(arena, Equation), free_problem);
    *equation = (Equation){.incidence = incidence,
                           .arena = arena,
                           .budget = places ? budget : 0,
                           .size = (double)places + incidence->moves.count,
                           .reach = (int)incidence->moves.count + 1,
                           .indices = NEW_ARRAY(arena, int, places + 1),
                           .values = NEW_ARRAY(arena, double, places + 1),
                           .witness = NEW_ARRAY(arena, double, places),
                           .weights = NEW_ARRAY(arena, int64_t, places),
                           .least = NEW_ARRAY(arena, int64_t, places),
                           .most = arena_duplicate(arena, incidence->capacities, places * sizeof(int64_t))};
    EACH (move, incidence->moves) equation->size += move.effect.count;
    return equation;
}

bool equation_is_spent(const Equation *equation) { return equation->budget <= 0 && equation->incidence->places.count; }

static void bound_row(Equation *equation, uint32_t place, double low, double high) {
    int kind = low < high ? GLP_DB : GLP_FX;
    if (isinf(high)) kind = GLP_LO;
    if (isinf(low)) kind = GLP_UP;
    glp_set_row_bnds(equation->problem, (int)place + 1, kind, low, high);
}

static void bound_by_range(Equation *equation, uint32_t place) {
    double initial = (double)equation->incidence->initial[place];
    bound_row(equation, place, (double)equation->least[place] - initial,
              equation->most[place] == UNLIMITED ? INFINITY : (double)equation->most[place] - initial);
}

static void set_column(Equation *equation, int column, Sparse entries) {
    for (uint32_t i = 0; i < entries.count; i++)
        equation->indices[i + 1] = (int)entries.items[i].index + 1,
                              equation->values[i + 1] = (double)entries.items[i].value;
    glp_set_mat_col(equation->problem, column, (int)entries.count, equation->indices, equation->values);
}

static void make_problem(Equation *equation) {
    const Incidence *incidence = equation->incidence;
    equation->problem = glp_create_prob();
    equation->failures = failures;
    glp_set_obj_dir(equation->problem, GLP_MAX);
    glp_add_rows(equation->problem, (int)incidence->places.count);
    glp_add_cols(equation->problem, equation->reach);
    for (uint32_t place = 0; place < incidence->places.count; place++) bound_by_range(equation, place);
    for (int column = 1; column <= equation->reach; column++) {
        glp_set_col_bnds(equation->problem, column, GLP_LO, 0, 0);
        if (column < equation->reach) set_column(equation, column, incidence->moves.items[column - 1].effect);
    }
    glp_set_obj_coef(equation->problem, equation->reach, 1);
}

/* Starting from the initial marking takes fewer steps than starting from the last answer. */
static bool maximise(Equation *equation) {
    glp_smcp options;
    glp_init_smcp(&options);
    options.msg_lev = GLP_MSG_OFF;
    options.it_lim = (int)fmin(equation->budget / equation->size + 1, 1e9);
    glp_std_basis(equation->problem);
    glp_set_it_cnt(equation->problem, 0);
    bool solved = !glp_simplex(equation->problem, &options) && glp_get_status(equation->problem) == GLP_OPT;
    equation->budget -= (equation->size + 100) * (20 + glp_get_it_cnt(equation->problem));
    return solved;
}

/* The denominator of the simplest fraction that is very near. */
static int64_t denominator_of(double value) {
    int64_t before = 0, denominator = 1;
    for (double rest = value - floor(value);
         denominator < 1000000 && fabs(value * (double)denominator - round(value * (double)denominator)) > 1e-7;) {
        double whole = floor(1 / rest);
        int64_t next = (int64_t)fmin(whole, 1e7) * denominator + before;
        rest = 1 / rest - whole;
        before = denominator;
        denominator = next;
    }
    return denominator;
}

static bool no_move_increases(const Equation *equation) {
    EACH (move, equation->incidence->moves) {
        Wide change = 0;
        EACH (entry, move.effect) change += (Wide)equation->weights[entry.index] * entry.value;
        if (change > 0) return false;
    }
    return true;
}

/* Weights stay under 2^40, so that sums of their products with counts fit in 128 bits. */
static bool take_weights(Equation *equation) {
    uint32_t places = equation->incidence->places.count;
    double least = INFINITY, scale = 1;
    for (uint32_t place = 0; place < places; place++) {
        equation->values[place] = -glp_get_row_dual(equation->problem, (int)place + 1);
        if (fabs(equation->values[place]) > 1e-9) least = fmin(least, fabs(equation->values[place]));
    }
    for (uint32_t place = 0; place < places && scale < 1e9; place++)
        scale *= (double)denominator_of(fabs(equation->values[place]) / least * scale);
    for (uint32_t place = 0; place < places; place++) {
        double weight = round(equation->values[place] / least * scale);
        if (!(fabs(weight) < 0x1p40)) return false;
        equation->weights[place] = (int64_t)weight;
    }
    return no_move_increases(equation);
}

static void leave_glpk(void *data) { longjmp(((Equation *)data)->failure, 1); }

static int swallow_output([[maybe_unused]] void *data, [[maybe_unused]] const char *text) { return 1; }

typedef bool Question(Equation *equation, const void *context);

/* GLPK aborts on an error unless it is left by a long jump, after which none of its objects can be used. */
static bool ask(Equation *equation, Question *question, const void *context) {
    if (equation->budget <= 0) return false;
    glp_term_hook(swallow_output, nullptr);
    glp_error_hook(leave_glpk, equation);
    if (setjmp(equation->failure)) {
        glp_free_env();
        failures++;
        equation->budget = 0;
        return false;
    }
    if (!has_problem(equation)) make_problem(equation);
    bool answer = question(equation, context);
    glp_error_hook(nullptr, nullptr);
    glp_term_hook(nullptr, nullptr);
    return answer;
}

/* How far the weighted sum's least value within the ranges lies above its initial value; negative if it has none. */
static Wide shortfall(const Equation *equation) {
    Wide sum = 0;
    for (uint32_t place = 0; place < equation->incidence->places.count; place++) {
        int64_t weight = equation->weights[place];
        if (weight < 0 && equation->most[place] == UNLIMITED) return -1;
        sum += (Wide)weight *
               ((weight > 0 ? equation->least : equation->most)[place] - equation->incidence->initial[place]);
    }
    return sum;
}

static bool is_out_of_reach(Equation *equation, const void *context) {
    const Sparse *limits = context;
    g_autofree Entry *entries = g_new(Entry, (size_t)limits[0].count + limits[1].count + 1);
    Sparse direction = {entries, 0, 0};
    for (int upper = 0; upper < 2; upper++) {
        EACH (limit, limits[upper]) {
            int64_t way =
                (upper ? equation->most : equation->least)[limit.index] - equation->incidence->initial[limit.index];
            if (upper ? way >= 0 : way <= 0) continue;
            direction.items[direction.count++] = (Entry){limit.index, -way};
        }
        EACH (limit, limits[upper]) bound_by_range(equation, limit.index);
    }
    EACH (entry, direction)
        bound_row(equation, entry.index, entry.value < 0 ? 0 : -INFINITY, entry.value < 0 ? INFINITY : 0);
    set_column(equation, equation->reach, direction);
    glp_set_col_bnds(equation->problem, equation->reach, GLP_DB, 0, 1);
    bool solved = direction.count && maximise(equation);
    if (solved && glp_get_obj_val(equation->problem) < 1 - 1e-9)
        return take_weights(equation) && shortfall(equation) > 0;
    for (uint32_t place = 0; place < equation->incidence->places.count; place++)
        equation->witness[place] = (double)equation->incidence->initial[place] +
                                   (solved ? glp_get_row_prim(equation->problem, (int)place + 1) : 0);
    EACH (entry, direction) equation->witness[entry.index] -= (double)entry.value;
    return false;
}

bool equation_rules_out(Equation *equation, Sparse least, Sparse most) {
    const Sparse limits[] = {least, most};
    bool contradictory = false;
    EACH (limit, least) equation->least[limit.index] = limit.value;
    EACH (limit, most) equation->most[limit.index] = MIN(equation->most[limit.index], limit.value);
    for (int upper = 0; upper < 2; upper++)
        EACH (limit, limits[upper]) contradictory |= equation->least[limit.index] > equation->most[limit.index];
    bool ruled_out = contradictory || ask(equation, is_out_of_reach, limits);
    for (int upper = 0; upper < 2; upper++) {
        EACH (limit, limits[upper]) {
            equation->least[limit.index] = 0;
            equation->most[limit.index] = equation->incidence->capacities[limit.index];
            if (has_problem(equation)) bound_by_range(equation, limit.index);
        }
    }
    return ruled_out;
}

const double *equation_witness(const Equation *equation) { return equation->witness; }

/* The reach is the number of tokens in the place. */
static bool limits_growth(Equation *equation, const void *context) {
    uint32_t place = *(const uint32_t *)context;
    set_column(equation, equation->reach, (Sparse){&(Entry){place, -1}, 1, 0});
    glp_set_col_bnds(equation->problem, equation->reach, GLP_LO, 0, 0);
    bound_row(equation, place, -(double)equation->incidence->initial[place], INFINITY);
    bool solved = maximise(equation) && take_weights(equation);
    bound_by_range(equation, place);
    return solved;
}

bool equation_ceiling(Equation *equation, uint32_t bounded, Ceiling *ceiling) {
    if (!ask(equation, limits_growth, &bounded)) return false;
    Wide limit = -shortfall(equation);
    *ceiling = (Ceiling){.limit = (int64_t)limit};
    for (uint32_t place = 0; place < equation->incidence->places.count; place++) {
        if (equation->weights[place] < 0 && equation->most[place] == UNLIMITED) return false;
        if (equation->weights[place] > 0)
            PUSH(equation->arena, ceiling->weights, (Entry){place, equation->weights[place]});
    }
    return limit < UNLIMITED;
}
