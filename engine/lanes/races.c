/* A single has seven digits, so it would get a chance near 1e-7 quite wrong. A race is therefore run in singles only
 * while no racer's chance can be under 1 / WIDEST_SPREAD. The slowest go first, where the sums have the finest steps.
 */
#include "engine/lanes/races.h"

#include "engine/lanes/facts.h"

/* The margin is for counts by which speeds are multiplied. Without it a run would soon be at fault. */
enum { WIDEST_SPREAD = 1 << 14, MARGIN = 8 };

void enter_race(Terms *terms, Race *race, Racer racer) {
    if (racer.speed != NO_LANES) PUSH(terms->arena, *race, racer);
}

static int slowest_first(const void *a, const void *b, void *terms) {
    double first = facts_of(terms, ((const Racer *)a)->speed)->least;
    double second = facts_of(terms, ((const Racer *)b)->speed)->least;
    return (first > second) - (first < second);
}

static bool suits_singles(const Terms *terms, const Race *race) {
    double slowest = INFINITY, sum = 0;
    EACH (racer, *race) {
        if (!fits_single(terms, racer.speed)) return false;

        slowest = fmin(slowest, facts_of(terms, racer.speed)->least);
        sum += facts_of(terms, racer.speed)->least;
    }
    return sum * MARGIN <= slowest * WIDEST_SPREAD;
}

Term line_up(Masker *masker, Race *race, Term lanes, double highest) {
    Terms *terms = &masker->terms;
    LaneKind kind = masker->numbers == NUMBERS_NARROW && suits_singles(terms, race) ? KIND_SINGLE : KIND_DOUBLE;
    if (kind == KIND_SINGLE && race->count > 1) {
        g_qsort_with_data(race->items, (int)race->count, sizeof(Racer), slowest_first, terms);
        highest = fmin(highest, WIDEST_SPREAD * facts_of(terms, race->items[0].speed)->least);
    }

    Term total = NO_LANES;
    EACH_AT (racer, *race) racer->sum = total = term_of(terms, IN_LANES_ADD, total, as_kind(terms, racer->speed, kind));
    if (isfinite(highest))
        require(masker, lanes, term_of(terms, IN_LANES_AT_MOST, total, constant_term(terms, highest)));
    return total;
}

static Term scaled_draw(Masker *masker, LaneKind kind, double scale) {
    Terms *terms = &masker->terms;
    Term bits = new_term(terms, (LaneInstruction){IN_LANES_DRAW, KIND_INTEGER, masker->step->draws++});
    return term_of(terms, IN_LANES_MULTIPLY, as_kind(terms, bits, kind), constant_term(terms, scale));
}

/* From 0 to just under 1, however it is rounded. */
static Term draw_unit(Masker *masker, LaneKind kind) {
    if (kind == KIND_SINGLE) return scaled_draw(masker, kind, 0x1p-31 * (1 - 0x1p-24));

    Term coarse = scaled_draw(masker, kind, 0x1p-31), fine = scaled_draw(masker, kind, 0x1p-62 * (1 - 0x1p-21));
    return term_of(&masker->terms, IN_LANES_ADD, coarse, fine);
}

void draw_winners(Masker *masker, Race *race, Term lanes) {
    Terms *terms = &masker->terms;
    Term point = NO_LANES;
    if (race->count > 1) {
        Term total = LAST(*race).sum, unit = draw_unit(masker, kind_of(terms, total));
        point = only_in(terms, lanes, term_of(terms, IN_LANES_MULTIPLY, unit, total));
    }

    Term earlier = NO_LANES;
    EACH_AT (racer, *race) {
        Term reached = racer == &LAST(*race) ? lanes : term_of(terms, IN_LANES_LESS, point, racer->sum);
        racer->wins = only_one_of(terms, reached, earlier);
        earlier = reached;
    }
}
