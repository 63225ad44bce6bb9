#include "engine/lanes/masking.h"

/* Steps of this size would take days to make a wide int too large, and more than a turn to overflow a narrow one. */
enum { SMALL_STEP = 64 };

/* Words have no type, so a constant shows its own, and what is read as another type is unfit. */
typedef enum { UNSET, HOLDS_ZERO, HOLDS_INTEGER, HOLDS_REAL } Content;

typedef struct {
    Content content;
    Term term;
} Typed;

/* One pass through a fragment. */
typedef struct {
    Masker *masker;
    Terms *terms;
    const Fragment *fragment;
    Typed *temporaries; /* by word */
    Term *arriving;     /* by instruction: the lanes that jump there */
    Term lanes;         /* those for which the pass is made */
    Term active;        /* those that come to the present instruction, as far as the fragment's jumps go */
    uint32_t open_jumps, *jumps_to;
    bool is_retest; /* the test is known to pass */
} Pass;

/* ---- Columns ---- */

uint32_t new_column(Masker *masker, Column column) {
    Terms *terms = &masker->terms;
    uint32_t number = masker->step->columns.count;
    PUSH(terms->arena, masker->step->columns, column);
    Term value = new_term(terms, (LaneInstruction){IN_LANES_LOAD, column.kind, number});
    PUSH(terms->arena, masker->values, value);
    return number;
}

LaneKind integer_kind(const Masker *masker) { return masker->numbers == NUMBERS_NARROW ? KIND_INTEGER : KIND_DOUBLE; }

static void give_column(Masker *masker, Word word, Type type) {
    double size = fabs((double)masker->fragments->program->words.items[word].integer);
    bool may_be_narrow = type != TYPE_REAL && type != TYPE_TIME && size <= LARGEST_NARROW_INTEGER;
    Column column = {type == TYPE_REAL ? COLUMN_REAL : COLUMN_INTEGER,
                     may_be_narrow ? integer_kind(masker) : KIND_DOUBLE, word};
    if (!masker->columns[word]) masker->columns[word] = new_column(masker, column);
    masker->is_unfit |= type != TYPE_REAL && size > LARGEST_LANE_INTEGER;
}

static void give_count_column(Masker *masker, Word word) {
    give_column(masker, word, TYPE_INT);
    PUSH(masker->terms.arena, masker->counts, word);
}

static void give_tally_columns(Masker *masker, Word tally) {
    masker->columns[tally + TALLY_COUNT] =
        new_column(masker, (Column){COLUMN_INCREASE, integer_kind(masker), tally + TALLY_COUNT});
    for (Word word = TALLY_SUM; word <= TALLY_MOST; word++) give_column(masker, tally + word, TYPE_REAL);
}

static void mark_counts(Masker *masker) {
    Terms *terms = &masker->terms;
    EACH (word, masker->counts) {
        Facts *facts = facts_of(terms, *word_value(masker, word));
        facts->never_negative = facts->is_count = true;
    }
}

Term *word_value(Masker *masker, Word word) { return &masker->values.items[masker->columns[word]]; }

Masker masker_start(const Fragments *fragments, LaneNumbers numbers, LaneStep *step, Arena *arena) {
    const Program *program = fragments->program;
    Masker masker = {terms_start(arena), fragments, step, numbers,
                     .columns = NEW_ARRAY(arena, uint32_t, program->words.count)};
    const LaneKind fixed_kinds[FIXED_COLUMNS] = {[COLUMN_TICKS_LEFT] = KIND_DOUBLE,
                                                 [COLUMN_FIRINGS] = integer_kind(&masker)};
    for (int i = 0; i < FIXED_COLUMNS; i++) new_column(&masker, (Column){COLUMN_OWN, fixed_kinds[i]});

    EACH (element, program->net->elements) {
        Word first = program->counts[element->id];
        if (first && element->kind != ELEMENT_REGISTER) give_count_column(&masker, first);
        for (uint32_t i = 0; element->kind == ELEMENT_REGISTER && i < MAX(element->length, 1); i++)
            give_column(&masker, first + i, element->type);
    }
    EACH (event, fragments->events)
        if (event.ripe) give_count_column(&masker, event.ripe);

    EACH (channel, program->net->channels)
        if (!channel->dropped && !channel->watched) give_tally_columns(&masker, program->tallies[channel->id]);
    mark_counts(&masker);
    return masker;
}

void add_to(Masker *masker, Term *sum, Term lanes, Term amount) {
    Terms *terms = &masker->terms;
    double known;
    bool falls = is_constant_term(terms, amount, &known) && known < 0;
    if (falls) amount = constant_term(terms, -known);
    *sum = term_of(terms, falls ? IN_LANES_SUBTRACT : IN_LANES_ADD, *sum, both(terms, lanes, amount));
}

void require(Masker *masker, Term lanes, Term condition) {
    Terms *terms = &masker->terms;
    masker->faults = any_of(terms, masker->faults, both(terms, lanes, negation(terms, condition)));
}

/* ---- Words ---- */

static Term acting(Pass *pass) { return both(pass->terms, pass->lanes, pass->active); }

static void check(Pass *pass, Term condition) {
    if (!pass->is_retest) require(pass->masker, acting(pass), condition);
}

static void check_at_least(Pass *pass, Term value, double least) {
    if (least == 0 && facts_of(pass->terms, value)->never_negative) return;
    check(pass, term_of(pass->terms, IN_LANES_AT_MOST, constant_term(pass->terms, least), value));
}

static void check_at_most(Pass *pass, Term value, double most) {
    check(pass, term_of(pass->terms, IN_LANES_AT_MOST, value, constant_term(pass->terms, most)));
}

static void check_size(Pass *pass, Term value, double largest) {
    if (!facts_of(pass->terms, value)->never_negative) check_at_least(pass, value, -largest);
    check_at_most(pass, value, largest);
}

static Term checked_integer(Pass *pass, Term value) {
    check_size(pass, value, LARGEST_LANE_INTEGER);
    return value;
}

static bool has_narrow_column(const Pass *pass, Word word) {
    return pass->masker->step->columns.items[pass->masker->columns[word]].kind == KIND_INTEGER;
}

static Term narrowed(Pass *pass, Term integer) {
    check_size(pass, integer, LARGEST_NARROW_INTEGER);
    return as_kind(pass->terms, integer, KIND_INTEGER);
}

/* The lanes in which it changes must have been checked. */
static void set_narrow_column(Pass *pass, Word word, Term value) {
    Facts *facts = facts_of(pass->terms, value);
    facts->most = fmin(facts->most, 2.0 * LARGEST_NARROW_INTEGER);
    *word_value(pass->masker, word) = value;
}

static bool is_constant_word(const Pass *pass, Word word) {
    return !pass->masker->columns[word] && !pass->temporaries[word].content;
}

static Value initial_value(const Pass *pass, Word word) { return pass->masker->fragments->program->words.items[word]; }

static Typed read_word(Pass *pass, Word word) {
    Masker *masker = pass->masker;
    uint32_t column = masker->columns[word];
    if (column) {
        bool is_real = masker->step->columns.items[column].role == COLUMN_REAL;
        return (Typed){is_real ? HOLDS_REAL : HOLDS_INTEGER, masker->values.items[column]};
    }
    if (!is_constant_word(pass, word)) return pass->temporaries[word];

    Value value = initial_value(pass, word);
    masker->is_unfit |= word == WORD_NOW;
    if (!value.bits) return (Typed){HOLDS_ZERO, NO_LANES};
    if (fabs((double)value.integer) > LARGEST_LANE_INTEGER)
        return (Typed){HOLDS_REAL, constant_term(pass->terms, value.real)};
    return (Typed){HOLDS_INTEGER, constant_term(pass->terms, (double)value.integer)};
}

static Term read_as(Pass *pass, Word word, Content content) {
    Typed typed = read_word(pass, word);
    pass->masker->is_unfit |= typed.content != content && typed.content != HOLDS_ZERO;
    return typed.term;
}

static Term integer_in(Pass *pass, Word word) { return read_as(pass, word, HOLDS_INTEGER); }

static Term real_in(Pass *pass, Word word) { return read_as(pass, word, HOLDS_REAL); }

/* A constant of any size will do as a bound. */
static Term bound_in(Pass *pass, Word word) {
    if (word == WORD_NOW || !is_constant_word(pass, word)) return integer_in(pass, word);
    return constant_term(pass->terms, (double)initial_value(pass, word).integer);
}

static Typed select_typed(Pass *pass, Term mask, Typed then, Typed otherwise) {
    pass->masker->is_unfit |= then.content + otherwise.content == HOLDS_INTEGER + HOLDS_REAL;
    return (Typed){MAX(then.content, otherwise.content), selection(pass->terms, mask, then.term, otherwise.term)};
}

/* Lanes for which the pass is not made may have anything in a temporary. */
static void write_word(Pass *pass, Word word, Typed value) {
    Typed *temporary = &pass->temporaries[word];
    if (!pass->masker->columns[word]) {
        *temporary = temporary->content ? select_typed(pass, pass->active, value, *temporary) : value;
        return;
    }

    bool is_narrow = has_narrow_column(pass, word);
    if (is_narrow) value.term = narrowed(pass, value.term);

    Term written = select_typed(pass, acting(pass), value, read_word(pass, word)).term;
    if (is_narrow) set_narrow_column(pass, word, written);
    else *word_value(pass->masker, word) = written;
}

/* ---- Arithmetic ---- */

static Typed integer_of(Term term) { return (Typed){HOLDS_INTEGER, term}; }

static Typed real_of(Term term) { return (Typed){HOLDS_REAL, term}; }

static Typed truth_of(Pass *pass, Term mask) {
    return integer_of(both(pass->terms, mask, constant_term(pass->terms, 1)));
}

static Term is_true(Pass *pass, Word word) {
    return term_of(pass->terms, IN_LANES_UNEQUAL, integer_in(pass, word), NO_LANES);
}

/* `relation` counts from DO_EQUAL. */
static Term compare(Terms *terms, unsigned relation, Term a, Term b) {
    static const LaneOpcode ops[] = {IN_LANES_EQUAL,   IN_LANES_UNEQUAL, IN_LANES_LESS,
                                     IN_LANES_AT_MOST, IN_LANES_LESS,    IN_LANES_AT_MOST};
    bool is_reversed = relation >= DO_GREATER - DO_EQUAL;
    return term_of(terms, ops[relation], is_reversed ? b : a, is_reversed ? a : b);
}

static Term compare_integers(Pass *pass, Opcode relation, Instruction instruction) {
    Term a = bound_in(pass, instruction.a), b = bound_in(pass, instruction.b);
    return compare(pass->terms, relation - DO_EQUAL, a, b);
}

static bool is_small_step(const Pass *pass, Term amount) {
    double known;
    return is_constant_term(pass->terms, amount, &known) && fabs(known) <= SMALL_STEP;
}

static Term quotient(Pass *pass, Term a, Term b) {
    check(pass, term_of(pass->terms, IN_LANES_UNEQUAL, b, NO_LANES));
    return term_of(pass->terms, IN_LANES_DIVIDE, a, b);
}

static Term size_of(Terms *terms, Term value) {
    Term is_positive = term_of(terms, IN_LANES_LESS, NO_LANES, value);
    return selection(terms, is_positive, value, term_of(terms, IN_LANES_SUBTRACT, NO_LANES, value));
}

static Term opposite(Terms *terms, Term value) {
    return term_of(terms, IN_LANES_MULTIPLY, value, constant_term(terms, -1));
}

static Typed integer_result(Pass *pass, Opcode op, Term a, Term b) {
    Terms *terms = pass->terms;
    switch (op) {
    case DO_ADD:
    case DO_PLUS:
    case DO_CLAMPED_PLUS:
    case DO_SUBTRACT:
    case DO_MINUS:
    case DO_CLAMPED_MINUS: {
        bool adds = op == DO_ADD || op == DO_PLUS || op == DO_CLAMPED_PLUS;
        Term sum = term_of(terms, adds ? IN_LANES_ADD : IN_LANES_SUBTRACT, a, b);
        return integer_of(is_small_step(pass, a) || is_small_step(pass, b) ? sum : checked_integer(pass, sum));
    }
    case DO_MULTIPLY: return integer_of(checked_integer(pass, term_of(terms, IN_LANES_MULTIPLY, a, b)));
    case DO_QUOTIENT: return integer_of(floor_of(terms, quotient(pass, a, b)));
    case DO_REMAINDER: {
        Term whole_part = term_of(terms, IN_LANES_MULTIPLY, floor_of(terms, quotient(pass, a, b)), b);
        return integer_of(term_of(terms, IN_LANES_SUBTRACT, a, whole_part));
    }
    case DO_MIN: return integer_of(least_of(terms, a, b));
    case DO_MAX: return integer_of(most_of(terms, a, b));
    default: return (Typed){};
    }
}

static Typed real_result(Pass *pass, Opcode op, Term a, Term b) {
    Terms *terms = pass->terms;
    switch (op) {
    case DO_ADD_REAL: return real_of(term_of(terms, IN_LANES_ADD, a, b));
    case DO_SUBTRACT_REAL: return real_of(term_of(terms, IN_LANES_SUBTRACT, a, b));
    case DO_MULTIPLY_REAL: return real_of(term_of(terms, IN_LANES_MULTIPLY, a, b));
    case DO_DIVIDE_REAL: return real_of(quotient(pass, a, b));
    case DO_MIN_REAL: return real_of(least_of(terms, a, b));
    case DO_MAX_REAL: return real_of(most_of(terms, a, b));
    default: return (Typed){};
    }
}

/* ---- Delays and draws ---- */

static Term in_ticks(Pass *pass, Term units) {
    Resolution resolution = pass->masker->fragments->program->net->resolution;
    Term scaled =
        term_of(pass->terms, IN_LANES_MULTIPLY, units, constant_term(pass->terms, (double)resolution.denominator));
    return term_of(pass->terms, IN_LANES_DIVIDE, scaled, constant_term(pass->terms, (double)resolution.numerator));
}

static Term delay_in(Pass *pass, Word word) {
    Term ticks = bound_in(pass, word);
    check_at_least(pass, ticks, 0);
    return is_constant_word(pass, word) ? constant_term(pass->terms, lane_ticks(initial_value(pass, word).integer))
                                        : ticks;
}

static Term delay_of_real(Pass *pass, Term units) {
    Terms *terms = pass->terms;
    check_at_least(pass, units, 0);
    Term ticks = least_of(terms, constant_term(terms, ENDLESS_TICKS), whole_ticks(terms, in_ticks(pass, units)));
    return both(terms, term_of(terms, IN_LANES_LESS, NO_LANES, units), ticks);
}

/* Stricter than the ordinary engine, which has the last word. */
static Term is_coarse(Pass *pass, Term units) {
    Terms *terms = pass->terms;
    Term is_long = term_of(terms, IN_LANES_AT_MOST, constant_term(terms, FINEST_DELAY), in_ticks(pass, units));
    return any_of(terms, is_long, term_of(terms, IN_LANES_EQUAL, units, NO_LANES));
}

/* A new column, with the amount added in the lanes that are acting. */
static Term running_sum(Pass *pass, Term amount) {
    uint32_t column = new_column(pass->masker, (Column){COLUMN_OWN, KIND_DOUBLE});
    Term *sum = &pass->masker->values.items[column];
    add_to(pass->masker, sum, acting(pass), amount);
    return *sum;
}

static void check_mean_delay(Pass *pass, Term units) {
    Terms *terms = pass->terms;
    Term count = running_sum(pass, constant_term(terms, 1));
    Term surplus =
        running_sum(pass, term_of(terms, IN_LANES_SUBTRACT, in_ticks(pass, units), constant_term(terms, FINEST_DELAY)));

    Term is_early = term_of(terms, IN_LANES_LESS, count, constant_term(terms, SAMPLES_FOR_A_MEAN));
    Term has_coarse_mean = term_of(terms, IN_LANES_AT_MOST, NO_LANES, surplus);
    check(pass, any_of(terms, is_coarse(pass, units), any_of(terms, is_early, has_coarse_mean)));
}

/* Each use has a ring of its own, so that a turn takes no more than a ring holds. */
static Typed take_supply(Pass *pass, Supply supply) {
    Masker *masker = pass->masker;
    Ring ring = {supply, new_column(masker, (Column){COLUMN_OWN, KIND_INTEGER})};
    PUSH(pass->terms->arena, masker->step->rings, ring);

    Term *taken = &masker->values.items[ring.taken];
    Term value =
        new_term(pass->terms, (LaneInstruction){IN_LANES_FETCH, KIND_DOUBLE, masker->step->rings.count - 1, *taken});
    add_to(masker, taken, acting(pass), constant_term(pass->terms, 1));
    if (supply.type == TYPE_REAL) return real_of(value);
    return integer_of(supply.is_delay ? value : checked_integer(pass, value));
}

/* Its content is UNSET if lanes have no such instruction. */
static Typed result_of(Pass *pass, Instruction instruction) {
    Terms *terms = pass->terms;
    Opcode op = instruction.op;
    Word a = instruction.a, b = instruction.b;
    switch (op) {
    case DO_MOVE: return read_word(pass, a);
    case DO_CHOOSE:
    case DO_MOVE_IF: {
        Term mask = is_true(pass, op == DO_CHOOSE ? a : b);
        Typed then = read_word(pass, op == DO_CHOOSE ? b : a);
        return select_typed(pass, mask, then, read_word(pass, op == DO_CHOOSE ? instruction.c : instruction.d));
    }
    case DO_NOT: return truth_of(pass, negation(terms, is_true(pass, a)));
    case DO_NEGATE: return integer_of(opposite(terms, integer_in(pass, a)));
    case DO_NEGATE_REAL: return real_of(opposite(terms, real_in(pass, a)));
    case DO_ABS: return integer_of(size_of(terms, integer_in(pass, a)));
    case DO_ABS_REAL: return real_of(size_of(terms, real_in(pass, a)));
    case DO_INT_TO_REAL: return real_of(integer_in(pass, a));
    case DO_FLOOR: return integer_of(floor_of(terms, checked_integer(pass, real_in(pass, a))));
    case DO_CEIL:
        return integer_of(opposite(terms, floor_of(terms, opposite(terms, checked_integer(pass, real_in(pass, a))))));
    case DO_INT_TO_TIME: return integer_of(checked_integer(pass, in_ticks(pass, integer_in(pass, a))));
    case DO_DUE_AFTER_SPAN:
    case DO_DUE_AFTER_TICKS: return integer_of(delay_in(pass, b));
    case DO_DUE_AFTER_REAL: return integer_of(delay_of_real(pass, real_in(pass, b)));
    case DO_ASK: return take_supply(pass, pass->masker->fragments->supplies.items[instruction.n]);
    default: break;
    }

    if (op >= DO_EQUAL && op <= DO_AT_LEAST) return truth_of(pass, compare_integers(pass, op, instruction));

    bool compares_reals = op >= DO_EQUAL_REAL && op <= DO_AT_LEAST_REAL;
    bool is_real = compares_reals || (op >= DO_ADD_REAL && op <= DO_MAX_REAL);
    Term first = is_real ? real_in(pass, a) : integer_in(pass, a),
         second = is_real ? real_in(pass, b) : integer_in(pass, b);
    if (compares_reals) return truth_of(pass, compare(terms, op - DO_EQUAL_REAL, first, second));
    return is_real ? real_result(pass, op, first, second) : integer_result(pass, op, first, second);
}

/* ---- Effects ---- */

static uint32_t entries_column(Masker *masker, Word tally, double value) {
    EACH_AT (column, masker->step->columns)
        if (column->role == COLUMN_ENTRIES && column->word == tally && column->value == value)
            return (uint32_t)(column - masker->step->columns.items);
    return new_column(masker, (Column){COLUMN_ENTRIES, integer_kind(masker), tally, value});
}

static void observe(Pass *pass, Word tally, Term value) {
    Masker *masker = pass->masker;
    Terms *terms = pass->terms;
    Term lanes = acting(pass), one = constant_term(terms, 1);
    double known;
    if (is_constant_term(terms, value, &known)) {
        uint32_t column = entries_column(masker, tally, known);
        add_to(masker, &masker->values.items[column], lanes, one);
        return;
    }

    Term entry = only_in(terms, lanes, as_kind(terms, value, KIND_DOUBLE));
    Term *least = word_value(masker, tally + TALLY_LEAST), *most = word_value(masker, tally + TALLY_MOST);
    add_to(masker, word_value(masker, tally + TALLY_COUNT), lanes, one);
    add_to(masker, word_value(masker, tally + TALLY_SUM), lanes, value);
    *least = least_of(terms, *least, entry);
    *most = most_of(terms, *most, entry);
}

/* Returns false unless the instruction adds to a column, which is cheaper than a selection. */
static bool add_in_place(Pass *pass, Instruction instruction) {
    bool adds = instruction.op == DO_PLUS || instruction.op == DO_ADD;
    bool subtracts = instruction.op == DO_MINUS || instruction.op == DO_SUBTRACT;
    if ((!adds && !subtracts) || instruction.d != instruction.a || !pass->masker->columns[instruction.d]) return false;

    Terms *terms = pass->terms;
    Term amount = integer_in(pass, instruction.b), *sum = word_value(pass->masker, instruction.d);
    if (adds) add_to(pass->masker, sum, acting(pass), amount);
    else *sum = term_of(terms, IN_LANES_SUBTRACT, *sum, both(terms, acting(pass), amount));
    if (is_small_step(pass, amount)) return true;

    if (has_narrow_column(pass, instruction.d)) set_narrow_column(pass, instruction.d, narrowed(pass, *sum));
    else checked_integer(pass, *sum);
    return true;
}

static void mask_statement(Pass *pass, Instruction instruction) {
    Masker *masker = pass->masker;
    switch (instruction.op) {
    case DO_COUNT_FIRING: return; /* the step counts them for less */
    case DO_FAIL: return check(pass, NO_LANES);
    case DO_TALLY_OBSERVE: return observe(pass, instruction.a, real_in(pass, instruction.b));
    case DO_CHECK_COUNT: return check_at_least(pass, integer_in(pass, instruction.a), 0);
    case DO_CHECK_INDEX:
        check_at_least(pass, integer_in(pass, instruction.a), 0);
        return check(pass, compare_integers(pass, DO_LESS, instruction));
    case DO_CHECK_WEIGHT:
        check_at_least(pass, real_in(pass, instruction.a), 0);
        return check_at_most(pass, real_in(pass, instruction.a), 1e299);
    case DO_CHECK_NOT_NEGATIVE: return check_at_least(pass, real_in(pass, instruction.a), 0);
    case DO_CHECK_DELAY: return check(pass, is_coarse(pass, real_in(pass, instruction.a)));
    case DO_CHECK_MEAN_DELAY: return check_mean_delay(pass, real_in(pass, instruction.b));
    default: break;
    }
    if (add_in_place(pass, instruction)) return;

    Typed result = result_of(pass, instruction);
    if (result.content) write_word(pass, instruction.d, result);
    else masker->is_unfit = true;
}

/* ---- Jumps ---- */

typedef struct {
    Term taken, passed;
} Branch;

static Branch branch_of(Pass *pass, Instruction jump) {
    static const Opcode relations[][2] = {[DO_JUMP_IF_EQUAL - DO_JUMP] = {DO_EQUAL, DO_UNEQUAL},
                                          [DO_JUMP_IF_UNEQUAL - DO_JUMP] = {DO_UNEQUAL, DO_EQUAL},
                                          [DO_JUMP_IF_LESS - DO_JUMP] = {DO_LESS, DO_AT_LEAST},
                                          [DO_JUMP_IF_AT_LEAST - DO_JUMP] = {DO_AT_LEAST, DO_LESS}};
    if (jump.op == DO_JUMP) return (Branch){ALL_LANES, NO_LANES};
    if (jump.op <= DO_JUMP_IF_AT_LEAST) {
        Term taken = compare_integers(pass, relations[jump.op - DO_JUMP][0], jump);
        return (Branch){taken, compare_integers(pass, relations[jump.op - DO_JUMP][1], jump)};
    }

    /* The same real is only ever sought with 0, where it means an equal one. */
    bool seeks_zero = jump.op == DO_JUMP_IF_SAME_REAL && read_word(pass, jump.b).content == HOLDS_ZERO;
    pass->masker->is_unfit |= !seeks_zero && jump.op != DO_JUMP_IF_LESS_REAL;
    Term a = real_in(pass, jump.a), b = real_in(pass, jump.b);
    Term taken = term_of(pass->terms, seeks_zero ? IN_LANES_EQUAL : IN_LANES_LESS, a, b);
    return (Branch){taken, negation(pass->terms, taken)};
}

static void mask_jump(Pass *pass, Instruction jump, uint32_t at) {
    Terms *terms = pass->terms;
    uint32_t target = pass->fragment->labels[jump.n];
    bool disables = (Label)jump.n == pass->fragment->disabled;
    pass->masker->is_unfit |= target <= at;
    if (disables && pass->is_retest) return;

    Branch branch = branch_of(pass, jump);
    Term leaving = both(terms, pass->active, branch.taken);
    pass->active = both(terms, pass->active, branch.passed);
    if (leaving == NO_LANES) return;

    pass->open_jumps++;
    if (disables) return;

    pass->arriving[target] = any_of(terms, pass->arriving[target], leaving);
    pass->jumps_to[target]++;
}

static void arrive_at(Pass *pass, uint32_t at) {
    pass->open_jumps -= pass->jumps_to[at];
    pass->active = pass->open_jumps ? any_of(pass->terms, pass->active, pass->arriving[at]) : ALL_LANES;
}

static Pass make_pass(Masker *masker, const Fragment *fragment, Term lanes, bool fires, Arena *arena) {
    uint32_t end = fires ? fragment->count : fragment->tested;
    Pass pass = {masker,
                 &masker->terms,
                 fragment,
                 NEW_ARRAY(arena, Typed, masker->fragments->program->words.count),
                 NEW_ARRAY(arena, Term, fragment->count + 1),
                 lanes,
                 .jumps_to = NEW_ARRAY(arena, uint32_t, fragment->count + 1)};
    for (uint32_t at = 0; at < end && !masker->is_unfit; at++) {
        Instruction instruction = fragment->code[at];
        arrive_at(&pass, at);
        pass.is_retest = fires && at < fragment->tested;
        if (pass.active == NO_LANES) continue;

        if (is_jump(instruction.op)) mask_jump(&pass, instruction, at);
        else mask_statement(&pass, instruction);
    }
    arrive_at(&pass, end);
    return pass;
}

Tested masked_test(Masker *masker, const Fragment *fragment, Term lanes) {
    Arena *scratch = arena_new();
    Pass pass = make_pass(masker, fragment, lanes, false, scratch);
    Typed result = fragment->result ? read_word(&pass, fragment->result) : (Typed){};
    arena_release(scratch);
    return (Tested){pass.active, result.term, result.content == HOLDS_REAL};
}

void masked_firing(Masker *masker, const Fragment *fragment, Term lanes) {
    Arena *scratch = arena_new();
    if (lanes != NO_LANES) make_pass(masker, fragment, lanes, true, scratch);
    mark_counts(masker);
    arena_release(scratch);
}
