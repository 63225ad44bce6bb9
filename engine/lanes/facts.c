#include "engine/lanes/facts.h"

static Facts facts_of_either(Facts a, Facts b) {
    return (Facts){fmin(a.least, b.least), fmax(a.most, b.most), a.never_negative && b.never_negative};
}

Facts arithmetic_facts(LaneOpcode op, Facts a, Facts b) {
    bool never_negative = a.never_negative && b.never_negative;
    switch (op) {
    case IN_LANES_ADD: return (Facts){never_negative ? fmin(a.least, b.least) : 0, a.most + b.most, never_negative};
    case IN_LANES_SUBTRACT: return (Facts){0, a.most + b.most};
    case IN_LANES_MULTIPLY: return (Facts){a.least * b.least, a.most * b.most, never_negative};
    default: return facts_of_either(a, b);
    }
}

static Facts derived_facts(const Terms *terms, LaneInstruction instruction) {
    double value;
    const Facts *facts = terms->facts.items;
    switch (instruction.op) {
    case IN_LANES_CONSTANT:
        value = terms->constants.items[instruction.n];
        return (Facts){value == 0 ? INFINITY : fabs(value), fabs(value), value >= 0};
    case IN_LANES_LOAD: return (Facts){0, instruction.kind == KIND_INTEGER ? 2.0 * LARGEST_NARROW_INTEGER : INFINITY};
    case IN_LANES_ADD:
    case IN_LANES_SUBTRACT:
    case IN_LANES_MULTIPLY:
    case IN_LANES_LEAST:
    case IN_LANES_MOST:
    case IN_LANES_LEAST_UNSIGNED: return arithmetic_facts(instruction.op, facts[instruction.a], facts[instruction.b]);
    case IN_LANES_DIVIDE:
        if (!is_constant_term(terms, instruction.b, &value)) break;
        return (Facts){facts[instruction.a].least / fabs(value), facts[instruction.a].most / fabs(value),
                       facts[instruction.a].never_negative && value > 0};
    case IN_LANES_AND: return facts_of_either(facts[instruction.b], facts[NO_LANES]);
    case IN_LANES_SELECT: return facts_of_either(facts[instruction.b], facts[instruction.c]);
    case IN_LANES_INTEGER_TO_SINGLE:
    case IN_LANES_INTEGER_TO_DOUBLE:
    case IN_LANES_SINGLE_TO_DOUBLE:
    case IN_LANES_DOUBLE_TO_INTEGER:
    case IN_LANES_DOUBLE_TO_SINGLE: return facts_of_either(facts[instruction.a], facts[NO_LANES]);
    default: break;
    }
    return (Facts){0, INFINITY};
}

Facts facts_for(const Terms *terms, LaneInstruction instruction) {
    Facts facts = derived_facts(terms, instruction);
    if (isnan(facts.most) || isnan(facts.least)) return (Facts){0, INFINITY};
    if (instruction.kind != KIND_INTEGER) return facts;

    return (Facts){fmax(facts.least, 1), fmin(facts.most, 0x1p31), facts.never_negative};
}

bool fits_single(const Terms *terms, Term number) {
    return facts_of(terms, number)->least > 1e-15 && facts_of(terms, number)->most < 1e15;
}

/* Both are NAN if it may be no number. */
typedef struct {
    double low, high;
} Range;

static Range range_of(const Terms *terms, Term number) {
    double value;
    if (is_constant_term(terms, number, &value)) return (Range){value, value};

    Facts facts = *facts_of(terms, number);
    return isfinite(facts.most) ? (Range){facts.never_negative ? 0 : -facts.most, facts.most} : (Range){NAN, NAN};
}

bool surely_holds(const Terms *terms, LaneOpcode op, Term a, Term b) {
    Range first = range_of(terms, a), second = range_of(terms, b);
    switch (op) {
    case IN_LANES_LESS: return first.high < second.low;
    case IN_LANES_AT_MOST: return first.high <= second.low;
    case IN_LANES_EQUAL: return first.high <= second.low && second.high <= first.low;
    default: return first.high < second.low || second.high < first.low;
    }
}

bool surely_fails(const Terms *terms, LaneOpcode op, Term a, Term b) {
    static const LaneOpcode mirrored_opposites[] = {IN_LANES_AT_MOST, IN_LANES_LESS, IN_LANES_UNEQUAL, IN_LANES_EQUAL};
    return surely_holds(terms, mirrored_opposites[op - IN_LANES_LESS], b, a);
}
