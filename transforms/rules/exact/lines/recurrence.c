/* The code of one round. For each step in turn:
 *
 *   time = max(the times of the firings that it waits for)
 *
 * A finish also waits for the delay that began at its start.
 *
 * The working token stands for each token in turn. Times and attributes go through registers where they are needed in a
 * later round, or after something else has taken their place. */
#include "transforms/rules/exact/lines/schedule.h"

#include <assert.h>

enum { LARGEST_REPEATED = 9 };

/* A time. It is steady if it has the same value for the rest of the round. */
typedef struct {
    const Expression *expression;
    bool is_steady;
} Moment;

/* The times of a step's firings, or those at which its tokens are due. */
typedef struct {
    History history;
    Moment latest;
    uint32_t readers;
} Series;

/* The attributes of the tokens on their way to one step, or to its report. */
typedef struct {
    const AttributeSet *needed;
    uint32_t rounds;
    bool is_stored;
    History *histories; /* by attribute */
    const Step *taker;
} Carry;

typedef struct {
    Series time, due;
    Block ahead; /* its statements, with `now` still in them */
    Carry taken, reported;
    VECTOR(Carry *) given;
    uint32_t version; /* of the token that it leaves in the working token */
} Work;

typedef struct {
    Draft *draft;
    const Line *line;
    const Round *round;
    Work *works; /* by place */
    Work entry;  /* stands for the inlet */
    const Expression *arrival;
    const Step *pacer;     /* the only step that is reported, if the round is worked out when it has fired */
    bool ends_with_report; /* nothing comes between the last step and the delay until its report */
} Writer;

static Work *work_of(const Writer *writer, const Step *step) { return &writer->works[step->place]; }

static bool comes_after(const Step *step, const Step *other) { return step->place > other->place; }

/* ---- Times ---- */

/* The firing of the round before is what has just happened. */
static bool is_now(const Writer *writer, const Step *step, Wait wait) {
    assert(wait.from);
    return wait.from == writer->pacer && !wait.is_stay && rounds_since(wait.from, wait.tokens, step) == 1;
}

static Series *series_of(const Writer *writer, Wait wait) {
    return wait.is_stay ? &work_of(writer, wait.from)->due : &work_of(writer, wait.from)->time;
}

static void plan_times(Writer *writer) {
    EACH (step, writer->round->steps) {
        EACH (wait, step->waits) {
            if (is_now(writer, step, wait)) continue;

            Series *series = series_of(writer, wait);
            uint32_t rounds = rounds_since(wait.from, wait.tokens, step);
            series->readers++;

            /* Before its first round a step has no time of its own, and initial tokens and places have the time 0. */
            if (rounds || wait.tokens > 0) plan_read(&series->history, rounds, comes_after(step, wait.from));
        }
    }

    EACH (step, writer->round->steps) {
        Work *work = work_of(writer, step);
        bool is_read_between_rounds = step->is_reported ? writer->round->reported.count > 1 || step->lag
                                                        : step->phase.start && step->stage->is_unbounded;
        if (is_read_between_rounds) plan_read(&work->time.history, 0, true);
        if (work->time.history.cells)
            make_history(writer->draft, &work->time.history, step->phase.event,
                         step->phase.start ? ".started" : ".done", TYPE_TIME);
        if (work->due.history.cells)
            make_history(writer->draft, &work->due.history, step->phase.event, ".due", TYPE_TIME);
    }
}

static Moment waited_for(const Writer *writer, const Step *step, Wait wait) {
    if (is_now(writer, step, wait)) return (Moment){make_clock(writer->draft->builder, OP_NOW), true};

    const Series *series = series_of(writer, wait);
    uint32_t rounds = rounds_since(wait.from, wait.tokens, step);
    bool is_written = comes_after(step, wait.from);
    return rounds || wait.tokens > 0
               ? (Moment){read_history(writer->draft, &series->history, rounds, is_written), is_written}
               : series->latest;
}

/* By halves, so that a wide fork or join gives a shallow expression. */
static Moment latest_of(Draft *draft, const Moment *moments, uint32_t count) {
    if (count < 2) return count ? moments[0] : (Moment){ticks(draft, 0), true};

    uint32_t half = (count + 1) / 2;
    Moment first = latest_of(draft, moments, half), second = latest_of(draft, moments + half, count - half);
    return (Moment){combine(draft, OP_MAX, first.expression, second.expression), first.is_steady && second.is_steady};
}

static Moment after(Draft *draft, Moment moment, const Expression *span) {
    const Expression *time = moment.expression;
    if (!span) return moment;
    if (is_constant(span) && time->op == OP_ADD && is_constant(time->operands[1])) {
        span = combine(draft, OP_ADD, time->operands[1], span);
        time = time->operands[0];
    }
    return (Moment){combine(draft, OP_ADD, time, span), moment.is_steady && is_constant(span)};
}

typedef struct {
    Builder *builder;
    const Expression *time;
} Clock;

static const Expression *replace_now(void *context, const Expression *node) {
    return node->op == OP_NOW ? ((Clock *)context)->time : node;
}

static const Expression *as_of(Draft *draft, const Expression *expression, const Expression *time) {
    return map_expression(draft->builder, expression, replace_now, &(Clock){draft->builder, time});
}

/* Makes the moment known to its readers. `is_passed_on` allows it to stay an expression for the one that comes next. */
static void publish(Writer *writer, const Step *step, Series *series, Moment moment, bool is_passed_on) {
    Draft *draft = writer->draft;
    bool can_be_repeated = moment.is_steady && moment.expression->size <= LARGEST_REPEATED;
    series->latest = moment;
    if (!series->history.cells && (can_be_repeated || is_passed_on)) return;

    if (!series->history.cells) {
        plan_read(&series->history, 0, true);
        make_history(draft, &series->history, step->phase.event,
                     series == &work_of(writer, step)->due ? ".due" : (step->phase.start ? ".started" : ".done"),
                     TYPE_TIME);
    }
    write_history(draft, &series->history, moment.expression);
    series->latest = (Moment){read_history(draft, &series->history, 0, true), true};
}

/* ---- Attributes ---- */

enum { UNKNOWN_TOKEN, NEW_TOKEN, INLET_TOKEN };

static bool is_empty(const AttributeSet *set) {
    uint64_t any = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(set->bits); i++) any |= set->bits[i];
    return !any;
}

static void note_attribute_write(void *context, Statement *statement) {
    *(bool *)context |= statement->target && statement->target->op == OP_ATTRIBUTE;
}

static bool changes_token(const Writer *writer, const Step *step) {
    bool changes = step->phase.start && step->stage->overtakes;
    visit_block(work_of(writer, step)->ahead, note_attribute_write, &changes);
    return changes;
}

static bool has_initial_tokens(const Step *step) { return step->giver && step->given_ahead > 0; }

static void fill_with_initial_tokens(Draft *draft, const Step *taker, const Attribute *attribute, History *history) {
    Expressions *values = &history->variable->values;
    while (values->count < history->cells) PUSH(draft->builder->net->arena, *values, values->items[0]);

    int64_t round = taker->giver->lag - taker->given_ahead;
    EACH (token, taker->holder->initial.tokens) {
        EACH (field, token)
            if (field.attribute == attribute) values->items[(uint64_t)round % history->cells] = field.value;
        round++;
    }
}

static void make_carry(Writer *writer, Carry *carry, const Element *owner, bool is_written, const char *word) {
    Draft *draft = writer->draft;
    const Net *net = draft->builder->net;
    const Step *taker = carry->taker;
    bool is_filled = taker && has_initial_tokens(taker) && taker->holder->initial.tokens.count;
    carry->is_stored = true;
    carry->histories = NEW_ARRAY(draft->survey->rewrite->scratch, History, net->attributes.count);
    EACH (attribute, net->attributes) {
        if (!has_attribute(carry->needed, attribute)) continue;

        History *history = &carry->histories[attribute->index];
        *history = (History){is_filled ? (uint32_t)taker->given_ahead : 1, .is_ring = is_filled};
        plan_read(history, carry->rounds, is_written);
        make_history(draft, history, owner,
                     arena_printf(draft->survey->rewrite->scratch, ".%s%s", word, attribute->name), attribute->type);
        if (is_filled) fill_with_initial_tokens(draft, taker, attribute, history);
    }
}

/* Returns the version of the token that the step takes, if the working token holds it by then. */
static uint32_t plan_taking(Writer *writer, const Step *step, uint32_t *held) {
    Carry *carry = &work_of(writer, step)->taken;
    Work *giver = step->giver ? work_of(writer, step->giver) : &writer->entry;
    carry->taker = step;
    carry->rounds = step->giver ? rounds_since(step->giver, step->given_ahead, step) : 0;
    uint32_t version = step->holder ? giver->version : NEW_TOKEN;
    if (carry->rounds || has_initial_tokens(step)) version = UNKNOWN_TOKEN;
    if ((version && version == *held) || is_empty(carry->needed)) return version;

    if (step->holder) {
        make_carry(writer, carry, step->holder, !step->giver || comes_after(step, step->giver), "");
        PUSH(writer->draft->survey->rewrite->scratch, giver->given, carry);
    } else carry->is_stored = true;
    return *held = version ? version : 2 * step->place + INLET_TOKEN + 1;
}

/* Follows which token the working token stands for, and stores those that would be lost. */
static void plan_carries(Writer *writer) {
    Survey *survey = writer->draft->survey;
    const Step *first_reported = writer->round->reported.items[0];
    uint32_t held = writer->round->entry ? INLET_TOKEN : NEW_TOKEN, reported = UNKNOWN_TOKEN;
    writer->entry.version = INLET_TOKEN;

    EACH (step, writer->round->steps) {
        Work *work = work_of(writer, step);
        AttributeSet *needed = NEW(survey->rewrite->scratch, AttributeSet);
        *needed = takes_tokens(step->phase) ? attributes_needed_by(step->phase.event, survey->live)
                                            : survey->live[step->phase.event->id];
        work->taken.needed = work->reported.needed = needed;

        work->version = plan_taking(writer, step, &held);
        if (step == first_reported) reported = work->version;
        if (changes_token(writer, step)) held = work->version = 2 * step->place + INLET_TOKEN + 2;
    }

    EACH (step, writer->round->reported) {
        Carry *carry = &work_of(writer, step)->reported;
        bool is_at_hand = writer->round->reported.count == 1 && reported && reported == held;
        if (step->is_replayed && !is_at_hand && !is_empty(carry->needed))
            make_carry(writer, carry, step->phase.event, true, step->phase.start ? "at_start." : "at_end.");
    }
}

static void store(Draft *draft, const Carry *carry) {
    EACH (attribute, draft->builder->net->attributes)
        if (carry->is_stored && has_attribute(carry->needed, attribute))
            write_history(draft, &carry->histories[attribute->index], make_attribute(draft->builder, attribute));
}

static void load(Draft *draft, const Carry *carry, bool is_written) {
    EACH (attribute, draft->builder->net->attributes) {
        if (!carry->is_stored || !has_attribute(carry->needed, attribute)) continue;

        const Expression *value =
            carry->histories ? read_history(draft, &carry->histories[attribute->index], carry->rounds, is_written)
                             : make_constant(draft->builder, attribute->type, (Value){});
        add_assignment(draft, make_attribute(draft->builder, attribute), value);
    }
}

/* ---- Steps ---- */

typedef struct {
    Draft *draft;
    const Expression *time;
    unsigned copy;         /* of the streams, or 0 for themselves */
    GHashTable *variables; /* by those of the original, which stays if there is a copy */
} Transfer;

static const Expression *replace_variable(void *context, const Expression *node) {
    const Expression *own = node->op == OP_LOCAL ? g_hash_table_lookup(context, node->local) : nullptr;
    return own ? own : node;
}

static void transfer_statement(void *context, Statement *statement) {
    const Transfer *transfer = context;
    Builder *builder = transfer->draft->builder;
    if (transfer->copy && (statement->kind == STATEMENT_LET || statement->kind == STATEMENT_FOR)) {
        const Local *local = statement->target->local;
        g_hash_table_insert(transfer->variables, (void *)local,
                            (void *)fresh_variable(transfer->draft, local->name, local->type));
    }

    const Expression **slots[] = {&statement->target, &statement->value, &statement->last};
    for (size_t i = 0; i < G_N_ELEMENTS(slots); i++) {
        *slots[i] = as_of(transfer->draft, *slots[i], transfer->time);
        if (!transfer->copy) continue;

        *slots[i] = map_expression(builder, *slots[i], replace_variable, transfer->variables);
        *slots[i] = drawing_from_copies(builder, *slots[i], transfer->copy);
    }
}

static bool passes_tokens_on(const Writer *writer, const Step *step) {
    bool passes = step->phase.start;
    EACH_AT (arc, step->phase.event->to) passes |= is_link_of(writer->line, arc);
    return passes;
}

static Block code_ahead(const Writer *writer, const Step *step) {
    Arena *arena = writer->draft->builder->net->arena;
    if (step->hands_over || !passes_tokens_on(writer, step)) return (Block){};
    return step->is_replayed ? shadow_of(arena, *phase_block(step->phase))
                             : copy_block(arena, *phase_block(step->phase));
}

/* Statements that are also run at their own time draw the same values twice. */
static void run_ahead(Writer *writer, const Step *step, const Expression *time) {
    Draft *draft = writer->draft;
    Block ahead = work_of(writer, step)->ahead;
    g_autoptr(GHashTable) variables = g_hash_table_new(nullptr, nullptr);
    visit_block(ahead, transfer_statement,
                &(Transfer){draft, time, step->is_replayed && ahead.count ? ++draft->survey->copies : 0, variables});
    EACH (statement, ahead) PUSH(draft->builder->net->arena, *draft->block, statement);
}

/* With several servers a token may start before the last is done, so they are due by the time that is worked. */
static bool counts_working_time(const Stage *stage) { return stage->pause && stage->servers > 1; }

static Moment ready_time(Writer *writer, const Step *step) {
    Draft *draft = writer->draft;
    Moment *moments = NEW_ARRAY(draft->survey->rewrite->scratch, Moment, step->waits.count + 1);
    uint32_t count = 0;
    if (is_entry(step)) moments[count++] = (Moment){writer->arrival, true};

    EACH (wait, step->waits) {
        Moment *moment = &moments[count++];
        *moment = waited_for(writer, step, wait);
        if (wait.is_stay && counts_working_time(step->stage))
            *moment = (Moment){clock_time(draft, step->stage, moment->expression)};
    }
    return latest_of(draft, moments, count);
}

static bool is_followed_by_its_finish(const Writer *writer, const Step *start) {
    const Step *next =
        start->place + 1 < writer->round->steps.count ? writer->round->steps.items[start->place + 1] : nullptr;
    return next && next->giver == start && !work_of(writer, next)->taken.is_stored && next->lag == start->lag &&
           !start->stage->overtakes;
}

static void write_stay(Writer *writer, const Step *step, Inside inside) {
    Draft *draft = writer->draft;
    const Stage *stage = step->stage;
    Work *work = work_of(writer, step);
    Moment start = work->time.latest;
    const Expression *span = as_of(draft, stage->span, start.expression);
    if (counts_working_time(stage)) start = (Moment){working_time(draft, stage, start.expression)};

    Moment due = stage->pause && !counts_working_time(stage)
                     ? (Moment){end_of_work(draft, stage, start.expression, span)}
                     : after(draft, start, span);
    if (stage->overtakes) due = (Moment){first_to_leave(draft, inside, due.expression)};
    publish(writer, step, &work->due, due, is_followed_by_its_finish(writer, step));
}

static Moment firing_time(Writer *writer, const Step *step, Inside inside) {
    Draft *draft = writer->draft;
    const Stage *stage = step->stage;
    Moment time = ready_time(writer, step);
    if (stage->opening && takes_tokens(step->phase))
        return (Moment){
            opening_time(draft, stage, time.expression, stage->has_changing_servers ? inside.dues : nullptr)};
    if (stage->rate) return (Moment){next_at_rate(draft, stage, time.expression)};
    return is_timed_transition(stage->event) ? after(draft, time, as_of(draft, stage->span, time.expression)) : time;
}

static void write_step(Writer *writer, const Step *step) {
    Draft *draft = writer->draft;
    Work *work = work_of(writer, step);
    load(draft, &work->taken, !step->giver || comes_after(step, step->giver));
    store(draft, &work->reported);

    Inside inside = step->phase.start && step->stage->overtakes ? inside_of(draft, step->stage) : (Inside){};
    Moment time = firing_time(writer, step, inside);
    bool is_for_itself = step->phase.start && !step->is_reported && !work->time.readers;
    bool is_for_report = writer->ends_with_report && step->is_reported && !work->time.readers &&
                         !(time.expression->traits & READS_LOCAL);
    publish(writer, step, &work->time, time, is_for_itself || is_for_report);

    run_ahead(writer, step, work->time.latest.expression);
    if (step->phase.start) write_stay(writer, step, inside);
    EACH (carry, work->given) store(draft, carry);
}

/* Steps with the same lag share the test whether their first round has come. */
static void write_steps(Writer *writer) {
    Draft *draft = writer->draft;
    Block *all = draft->block = &draft->round;
    int64_t lag = 0;
    if (writer->arrival && writer->arrival->op == OP_ATTRIBUTE) {
        const Expression *kept = new_scalar(draft, writer->round->entry->phase.event, ".left", ticks(draft, 0));
        add_assignment(draft, kept, writer->arrival);
        writer->arrival = kept;
    }
    EACH (carry, writer->entry.given) store(draft, carry);

    EACH (step, writer->round->steps) {
        draft->builder->at = step->phase.event->location;
        if (step->lag != lag) draft->block = all;
        if (step->lag != lag && step->lag)
            open_statement(draft, (Statement){STATEMENT_IF, .value = combine(draft, OP_AT_LEAST, round_counter(draft),
                                                                             make_int(draft->builder, step->lag))});
        lag = step->lag;
        write_step(writer, step);
    }
    draft->block = all;
}

static void count_rounds(Draft *draft) {
    if (!draft->counter) return;

    Block steps = draft->round;
    draft->round = (Block){};
    add_assignment(draft, draft->counter, combine(draft, OP_ADD, draft->counter, make_int(draft->builder, 1)));
    EACH (statement, steps) PUSH(draft->builder->net->arena, draft->round, statement);
}

const Report *write_round(Draft *draft, const Line *line, const Round *round, const Expression *arrival) {
    Survey *survey = draft->survey;
    Arena *scratch = survey->rewrite->scratch;

    const Step *only = round->reported.count == 1 ? round->reported.items[0] : nullptr;
    Writer writer = {draft, line, round, NEW_ARRAY(scratch, Work, round->steps.count), .arrival = arrival};
    if (only && !line->inlet && !only->hands_over) writer.pacer = only;
    EACH (step, round->steps) {
        work_of(&writer, step)->ahead = code_ahead(&writer, step);

        if (step->lag) round_counter(draft);
    }

    plan_times(&writer);
    plan_carries(&writer);
    writer.ends_with_report = only == LAST(round->steps) && !only->lag && !only->phase.start &&
                              !work_of(&writer, only)->ahead.count && !work_of(&writer, only)->reported.is_stored;
    write_steps(&writer);
    count_rounds(draft);

    Report *reports = NEW_ARRAY(scratch, Report, round->reported.count), *report = reports;
    EACH (step, round->reported) {
        report->time = work_of(&writer, step)->time.latest.expression;
        if (step->hands_over) report->started = work_of(&writer, step->giver)->time.latest.expression;
        draft->block = &report++->loads;
        load(draft, &work_of(&writer, step)->reported, true);
    }
    return reports;
}
