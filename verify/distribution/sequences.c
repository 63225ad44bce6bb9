/* A chain is a weighted automaton. It has a matrix of rates for each sign, and a silent one with the other jumps and,
 * negated on its diagonal, the rates of leaving. The density of any sequence of signs at any times is a power series
 * whose coefficients are the weights of the words over these matrices. So two chains have one law just if they give
 * each word one weight. The vectors that words lead to span a space of at most as many dimensions as there are states,
 * and it is enough to test a basis of it, which is found breadth first.
 *
 * No rounding can tell a small number from none, so the basis is worked out exactly: each rate is taken as a simple
 * fraction close to it, modulo a large prime. A word with two weights may then be due to that choice of fractions. It
 * counts only once real arithmetic finds a clear difference in the chance of its signs. That only adds and multiplies
 * positive numbers, so its error is a tiny share of the result, however small that is. */
#include "verify/distribution/sequences.h"

#include "engine/markov/chain.h"

#include <assert.h>
#include <gsl/gsl_cdf.h>

static constexpr uint64_t PRIME = (UINT64_C(1) << 62) - 57;
/* Shares: by which a fraction may miss its rate, and by which two chances must differ. */
static constexpr long double FRACTION_TOLERANCE = 1e-14L;
static constexpr double CLEAR_DIFFERENCE = 1e-6;
/* A chain that was cut short lacks chances far below this power of ten. */
static constexpr double LEAST_SURE_DECADE = -20;
/* The limits that are tried double so many times. */
enum { LIMITS = 12 };
/* In powers of ten: a longer limit is not worth so little. */
static constexpr double SLIGHT_GAIN = 0.02;
/* The number of the sign that shows nothing. */
enum { SILENCE };

typedef struct {
    uint32_t sign, target;
    double rate;
    uint64_t residue;
} Edge;

typedef struct {
    VECTOR(Edge) edges;
    double leaving;
    uint64_t diagonal;
} Node;

typedef struct {
    uint32_t sign, node;
    uint64_t residue;
} Term;

/* A vector, sorted by node; or those of several signs, sorted by sign first. */
typedef VECTOR(Term) Terms;

typedef struct Trail {
    const struct Trail *before;
    uint32_t sign;
    Terms vector;
} Trail;

/* The states of both chains as one automaton. */
typedef struct {
    Arena *arena;
    VECTOR(Node) nodes;
    uint32_t second_start;
    RowSet *signs;
    double pace; /* twice the highest rate of leaving */
    bool is_cut;
    int64_t budget;

    Terms *basis; /* by its first node, at which it is 1 */
    Terms spares[2];
    VECTOR(const Trail *) trails;
    double *weights; /* by node; all zero between two steps */
} Automaton;

/* ---- Residues ---- */

static uint64_t plus(uint64_t a, uint64_t b) { return a + b >= PRIME ? a + b - PRIME : a + b; }

static uint64_t negated(uint64_t a) { return a ? PRIME - a : 0; }

static uint64_t times(uint64_t a, uint64_t b) { return (uint64_t)(__extension__(unsigned __int128) a * b % PRIME); }

static uint64_t inverse(uint64_t base) {
    uint64_t power = 1;
    for (uint64_t exponent = PRIME - 2; exponent; exponent /= 2, base = times(base, base))
        if (exponent % 2) power = times(power, base);
    return power;
}

/* Of the first convergent of the rate's continued fraction that is close enough. */
static uint64_t residue_of(double rate) {
    long double rest = rate, above[] = {0, 1}, below[] = {1, 0};
    for (;;) {
        long double whole = floorl(rest), top = whole * above[1] + above[0], bottom = whole * below[1] + below[0];
        if (rest == whole || fabsl(top / bottom - rate) <= FRACTION_TOLERANCE * rate)
            return times((uint64_t)fmodl(top, PRIME), inverse((uint64_t)fmodl(bottom, PRIME)));

        above[0] = above[1], above[1] = top;
        below[0] = below[1], below[1] = bottom;
        rest = 1 / (rest - whole);
    }
}

/* ---- The automaton ---- */

static uint32_t sign_of(Automaton *automaton, const ReactionChain *chain, const ChainState *state, Jump jump) {
    uint32_t look = chain->states.items[jump.target].look;
    if (jump.burst == NO_ENTRIES && look == state->look) return SILENCE;
    return row_set_intern(automaton->signs, (uint64_t[]){jump.burst, look});
}

static void add_chain(Automaton *automaton, const ReactionChain *chain) {
    Arena *arena = automaton->arena;
    RowSet *rates = dictionary_new(arena, 1);
    VECTOR(uint64_t) residues = {};
    uint32_t start = automaton->nodes.count;
    EACH_AT (state, chain->states) {
        Node node = {};
        EACH (jump, state->jumps) {
            uint32_t rate = row_set_intern_word(rates, (Value){.real = jump.rate}.bits);
            if (rate == residues.count) PUSH(arena, residues, residue_of(jump.rate));
            assert(rate < residues.count);

            Edge edge = {sign_of(automaton, chain, state, jump), start + jump.target, jump.rate, residues.items[rate]};
            PUSH(arena, node.edges, edge);
            node.leaving += edge.rate;
            node.diagonal = plus(node.diagonal, negated(edge.residue));
        }

        if (automaton->nodes.count > start) automaton->pace = fmax(automaton->pace, 2 * node.leaving);
        PUSH(arena, automaton->nodes, node);
    }
    automaton->is_cut |= chain->is_cut;
}

/* ---- Chances ---- */

typedef struct {
    uint32_t node;
    double weight;
} Share;

typedef VECTOR(Share) Shares;

static void add_share(Automaton *automaton, Shares *shares, uint32_t node, double weight) {
    if (weight == 0) return;
    if (automaton->weights[node] == 0) PUSH(automaton->arena, *shares, (Share){node});
    automaton->weights[node] += weight;
}

static void close_shares(Automaton *automaton, Shares shares) {
    EACH_AT (share, shares) {
        share->weight = automaton->weights[share->node];
        automaton->weights[share->node] = 0;
    }
}

/* One tick of a clock of that pace. */
static void tick(Automaton *automaton, Shares from, uint32_t sign, double pace, Shares *to) {
    to->count = 0;
    EACH (share, from) {
        const Node *node = &automaton->nodes.items[share.node];
        if (sign == SILENCE) add_share(automaton, to, share.node, share.weight * (1 - node->leaving / pace));
        EACH (edge, node->edges)
            if (edge.sign == sign) add_share(automaton, to, edge.target, share.weight * edge.rate / pace);
        automaton->budget -= 1 + node->edges.count;
    }
    close_shares(automaton, *to);
}

/* The vectors of one computation, so that their memory is used again. */
typedef struct {
    Shares now, next, visits;
} Passage;

/* Takes `now` past the sign, where that is the next to come and does so within so many ticks on average. The series
 * ends at the same term for both chains, so what is left of it cannot set equal laws apart. */
static void pass_sign(Automaton *automaton, Passage *passage, uint32_t sign, double ticks) {
    passage->visits.count = 0;
    for (unsigned count = 0; count < ticks + 8 * sqrt(ticks) + 16 && automaton->budget > 0; count++) {
        double in_time = gsl_cdf_poisson_Q(count, ticks);
        tick(automaton, passage->now, sign, automaton->pace, &passage->next);
        EACH (share, passage->next)
            PUSH(automaton->arena, passage->visits, (Share){share.node, share.weight * in_time});

        tick(automaton, passage->now, SILENCE, automaton->pace, &passage->next);
        Shares spare = passage->now;
        passage->now = passage->next;
        passage->next = spare;
    }

    passage->now.count = 0;
    EACH (visit, passage->visits) add_share(automaton, &passage->now, visit.node, visit.weight);
    close_shares(automaton, passage->now);
}

/* Makes the weights add up to 1, and returns the logarithm of what they did. */
static double rescale(Shares shares) {
    double sum = 0;
    EACH (share, shares) sum += share.weight;
    EACH_AT (share, shares) share->weight /= sum;
    return log10(sum);
}

/* Returns by which share of the larger the two chances differ. */
static double weigh(Automaton *automaton, Passage *passage, Numbers signs, Discrepancy *trial) {
    Shares starts = {(Share[]){{0, 1}, {automaton->second_start, 1}}, 2};
    tick(automaton, starts, signs.items[0], 1, &passage->now);
    double decade = rescale(passage->now);
    for (uint32_t i = 1; i < signs.count; i++) {
        pass_sign(automaton, passage, signs.items[i], trial->limit * automaton->pace);
        decade += rescale(passage->now);
    }

    double sums[2] = {};
    EACH (share, passage->now) sums[share.node >= automaton->second_start] += share.weight;
    for (int side = 0; side < 2; side++) trial->decades[side] = decade + log10(sums[side]);

    bool is_sure = automaton->budget > 0 && isfinite(decade) && (!automaton->is_cut || decade > LEAST_SURE_DECADE);
    return is_sure ? fabs(sums[0] - sums[1]) / fmax(sums[0], sums[1]) : 0;
}

static Numbers signs_along(const Trail *last, Arena *arena) {
    Numbers signs = {};
    for (const Trail *trail = last; trail->before; trail = trail->before) signs.count += trail->sign != SILENCE;

    signs.items = NEW_ARRAY(arena, uint32_t, signs.count);
    uint32_t *place = signs.items + signs.count;
    for (const Trail *trail = last; trail->before; trail = trail->before)
        if (trail->sign != SILENCE) *--place = trail->sign;
    return signs;
}

static double rounded_to_one_digit(double number) {
    double unit = pow(10, floor(log10(number)));
    return round(number / unit) * unit;
}

/* Lets the limit grow while that draws the chances further apart. */
static bool shows_discrepancy(Automaton *automaton, const Trail *last, Discrepancy *found) {
    Numbers signs = signs_along(last, automaton->arena);
    Passage passage = {};
    double widest = -INFINITY;
    for (int doublings = 0; doublings < LIMITS && automaton->budget > 0; doublings++) {
        Discrepancy trial = {.limit = rounded_to_one_digit(ldexp(1 / automaton->pace, doublings))};
        double share = weigh(automaton, &passage, signs, &trial);
        double gap = share > CLEAR_DIFFERENCE ? log10(share) + fmax(trial.decades[0], trial.decades[1]) : -INFINITY;
        if (gap <= widest + SLIGHT_GAIN && isfinite(widest)) break;

        widest = gap;
        *found = trial;
    }
    if (!isfinite(widest)) return false;

    EACH (sign, signs) {
        const uint64_t *row = row_set_row(automaton->signs, sign);
        PUSH(automaton->arena, found->signs, (Sign){(uint32_t)row[0], (uint32_t)row[1]});
    }
    return true;
}

/* ---- The basis ---- */

static int compare_terms(const void *a, const void *b) {
    const Term *first = a, *second = b;
    if (first->sign != second->sign) return first->sign < second->sign ? -1 : 1;
    return (first->node > second->node) - (first->node < second->node);
}

/* For terms that come in their order. */
static void add_term(Arena *arena, Terms *terms, Term term) {
    if (terms->count && !compare_terms(&LAST(*terms), &term))
        term.residue = plus(term.residue, terms->items[--terms->count].residue);
    if (term.residue) PUSH(arena, *terms, term);
}

/* The vector times each matrix. */
static Terms successors(Automaton *automaton, Terms vector) {
    Terms *terms = &automaton->spares[0], sums = {};
    terms->count = 0;
    EACH (term, vector) {
        const Node *node = &automaton->nodes.items[term.node];
        PUSH(automaton->arena, *terms, (Term){SILENCE, term.node, times(term.residue, node->diagonal)});
        EACH (edge, node->edges)
            PUSH(automaton->arena, *terms, (Term){edge.sign, edge.target, times(term.residue, edge.residue)});
    }

    automaton->budget -= 8 * (int64_t)terms->count; /* for the sorting */
    qsort(terms->items, terms->count, sizeof(Term), compare_terms);
    EACH (term, *terms) add_term(automaton->arena, &sums, term);
    return sums;
}

static void add_multiple(Automaton *automaton, Terms vector, uint64_t factor, Terms other, Terms *sum) {
    sum->count = 0;
    for (uint32_t i = 0, k = 0; i < vector.count || k < other.count;) {
        bool is_own = k == other.count || (i < vector.count && vector.items[i].node <= other.items[k].node);
        Term term = is_own ? vector.items[i++] : other.items[k++];
        add_term(automaton->arena, sum, (Term){0, term.node, is_own ? term.residue : times(factor, term.residue)});
    }
    automaton->budget -= vector.count + other.count;
}

/* Returns whether the vector has added a dimension. */
static bool extend_basis(Automaton *automaton, Terms vector) {
    for (int turn = 0; vector.count && automaton->basis[vector.items[0].node].count; turn = !turn) {
        Term first = vector.items[0];
        add_multiple(automaton, vector, negated(first.residue), automaton->basis[first.node], &automaton->spares[turn]);
        vector = automaton->spares[turn];
    }
    if (!vector.count) return false;

    uint64_t factor = inverse(vector.items[0].residue);
    UNSHARE(automaton->arena, vector);
    EACH_AT (term, vector) term->residue = times(term->residue, factor);
    automaton->basis[vector.items[0].node] = vector;
    automaton->budget -= 100; /* for the inverse */
    return true;
}

static bool has_one_weight(const Automaton *automaton, Terms vector) {
    uint64_t sums[2] = {};
    EACH (term, vector) {
        bool side = term.node >= automaton->second_start;
        sums[side] = plus(sums[side], term.residue);
    }
    return sums[0] == sums[1];
}

/* A word that ends in silence needs no test, as its weight is minus the sum of those that end in a sign instead. */
static LanVerdictKind search(Automaton *automaton, Discrepancy *found) {
    Arena *arena = automaton->arena;
    Trail empty = {.vector = {(Term[]){{0, 0, 1}, {0, automaton->second_start, 1}}, 2}};
    extend_basis(automaton, empty.vector);
    PUSH(arena, automaton->trails, arena_duplicate(arena, &empty, sizeof empty));

    bool all_agree = true;
    for (uint32_t i = 0; i < automaton->trails.count; i++) {
        Terms all = successors(automaton, automaton->trails.items[i]->vector);
        for (uint32_t first = 0, end = 0; first < all.count; first = end) {
            if (automaton->budget <= 0) return LAN_INCONCLUSIVE;

            while (end < all.count && all.items[end].sign == all.items[first].sign) end++;
            Trail trail = {automaton->trails.items[i], all.items[first].sign, {all.items + first, end - first}};
            bool agrees = trail.sign == SILENCE || has_one_weight(automaton, trail.vector);
            if (!agrees && shows_discrepancy(automaton, &trail, found)) return LAN_DIFFERENT;

            all_agree &= agrees;
            if (extend_basis(automaton, trail.vector))
                PUSH(arena, automaton->trails, arena_duplicate(arena, &trail, sizeof trail));
        }
    }
    return all_agree ? LAN_EQUIVALENT : LAN_INCONCLUSIVE;
}

LanVerdictKind compare_sequences(const ReactionChain *chains, int64_t budget, Discrepancy *found, Arena *arena) {
    Automaton automaton = {arena, .second_start = chains[0].states.count, .signs = dictionary_new(arena, 2),
                           .budget = budget};
    row_set_intern(automaton.signs, (uint64_t[]){UINT64_MAX, UINT64_MAX}); /* SILENCE */
    add_chain(&automaton, &chains[0]);
    add_chain(&automaton, &chains[1]);
    if (automaton.pace == 0) automaton.pace = 1;

    automaton.basis = NEW_ARRAY(arena, Terms, automaton.nodes.count);
    automaton.weights = NEW_ARRAY(arena, double, automaton.nodes.count);
    return isfinite(automaton.pace) ? search(&automaton, found) : LAN_INCONCLUSIVE;
}
