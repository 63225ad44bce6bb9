/* Which events can be the stages of a line. Code can run ahead of its time if it reads nothing that others change,
 * changes nothing that others read, and cannot fail. Each stream still serves the tokens of one stage in order. */
#include "model/inspect.h"
#include "model/service.h"
#include "transforms/rules/exact/lines/lines.h"

/* A token that overtakes is compared with all others inside, which costs more than a timer from about here on. */
enum { MOST_SORTED = 48 };
/* A longer buffer needs too many registers to lower S. */
enum { LONGEST_SMALL_BUFFER = 16 };

typedef struct {
    const Survey *survey;
    Phase phase;
    bool may_own; /* registers, and streams that it draws from in several places */
    bool holds;
} Scrutiny;

static void note_foreseeable(void *context, const Effect *effect) {
    Scrutiny *scrutiny = context;
    const Survey *survey = scrutiny->survey;
    switch (effect->subject) {
    case OF_ATTRIBUTE:
    case OF_LOCAL:
    case OF_CLOCK: return;
    case OF_STREAM:
        scrutiny->holds &= !g_hash_table_contains(survey->rewrite->sharing.streams, effect->stream) ||
                           (scrutiny->may_own && is_owned_by(survey, effect, scrutiny->phase));
        return;
    case OF_REGISTER: {
        bool is_own = scrutiny->may_own && survey->for_speed && is_owned_by(survey, effect, scrutiny->phase) &&
                      !is_watched(survey, effect->element);
        scrutiny->holds &= is_own || is_fixed_register(survey, effect->element);
        return;
    }
    default: scrutiny->holds = false;
    }
}

static void note_private(void *context, const Effect *effect) {
    Scrutiny *scrutiny = context;
    Subject subject = effect->subject;
    bool is_fixed = subject == OF_REGISTER && is_fixed_register(scrutiny->survey, effect->element);
    if (subject == OF_REGISTER || subject == OF_STREAM || subject == OF_CHANNEL)
        scrutiny->holds &= is_fixed || is_owned_by(scrutiny->survey, effect, scrutiny->phase);
    else scrutiny->holds &= subject == OF_ATTRIBUTE || subject == OF_LOCAL || subject == OF_CLOCK || subject == OF_GATE;
}

static void visit_one_statement(void *context, Statement *statement) {
    visit_statement_effects(statement, *(EffectVisitor *)context);
}

static bool block_passes(void (*note)(void *context, const Effect *effect), Scrutiny scrutiny, Block block) {
    visit_block(block, visit_one_statement, &(EffectVisitor){note, &scrutiny, .enters_gates = true});
    return scrutiny.holds;
}

/* Only the run can tell whether times whose mean is unknown are too fine. A fold for speed lets it tell sooner. */
static bool is_safe(const Survey *survey, const SpanWalk *walk) {
    if (survey->rewrite->may_add_errors) return true;
    return !walk->can_fail && (survey->for_speed || !walk->may_be_too_fine);
}

static bool can_run_ahead(Scrutiny scrutiny, Block block) {
    if (!block_passes(note_foreseeable, scrutiny, block)) return false;

    SpanWalk walk = walk_from(scrutiny.survey->spans, scrutiny.phase);
    walk_statements(&walk, block);
    return is_safe(scrutiny.survey, &walk);
}

static bool concerns_token([[maybe_unused]] void *context, Statement *statement) {
    if (statement->kind == STATEMENT_IF || is_loop(statement))
        return statement->body.count || statement->otherwise.count;
    return statement->target && !reads_element(statement->target);
}

Block shadow_of(Arena *arena, Block block) {
    Block shadow = copy_block(arena, block);
    filter_block(&shadow, concerns_token, nullptr);
    return shadow;
}

static Code code_of(const Survey *survey, Phase phase) {
    Block block = *phase_block(phase);
    Scrutiny scrutiny = {survey, phase, .holds = true};
    Code code = {true, true, !survey->rewrite->net->stops.count};
    if (!phase.start)
        EACH (arc, phase.event->to)
            visit_expression_effects(arc.count, (EffectVisitor){note_private, &scrutiny, .enters_gates = true});
    code.is_private &= block_passes(note_private, scrutiny, block);
    if (!block.count) return code; /* only saves time */

    code.is_silent = can_run_ahead((Scrutiny){survey, phase, .may_own = true, .holds = true}, block);
    code.has_shadow = survey->for_speed && can_run_ahead((Scrutiny){survey, phase, .holds = true},
                                                         shadow_of(survey->rewrite->scratch, block));
    return code;
}

/* The fewest ticks that it can last, or NAN if it cannot be worked out ahead. */
static double shortest_span(const Survey *survey, Element *event, const Expression *span, bool may_own) {
    Phase phase = taking_phase(event);
    Scrutiny scrutiny = {survey, phase, may_own, true};
    visit_expression_effects(span, (EffectVisitor){note_foreseeable, &scrutiny});

    SpanWalk walk = walk_from(survey->spans, phase);
    walk_statements(&walk, event->start);
    walk.can_fail = walk.may_be_too_fine = false;
    double low = walk_value(&walk, span).low;
    return scrutiny.holds && is_safe(survey, &walk) ? low : NAN;
}

bool is_foreseeable_length(const Survey *survey, Element *event, const Expression *length) {
    return !(length->traits & (READS_TOKEN | READS_NOW)) && shortest_span(survey, event, length, false) > 0;
}

static const Expression *span_of(Builder *builder, const Element *event) {
    if (event->rate) return is_constant(event->rate) ? wait_of(builder, event->rate_stream, event->rate) : nullptr;
    return event->delay ? make_converted(builder, event->delay, TYPE_TIME) : nullptr;
}

static bool plan_rate(Survey *survey, Stage *stage) {
    Rewrite *rewrite = survey->rewrite;
    const Element *event = stage->event;
    if (g_hash_table_contains(rewrite->sharing.streams, event->rate_stream))
        return decline(rewrite, "`%s` shares its stream", event->name);
    if (is_constant(event->rate))
        return is_usable_rate(event->rate->value.real, rewrite->net->resolution) ||
               decline(rewrite, "the rate of `%s` is out of range", event->name);

    bool is_free_source = !event->from.count && !activity_can_block(event);
    if (!is_free_source) return decline(rewrite, "the rate of `%s` changes", event->name);
    if (!is_worth_it_for_speed(survey, event, "has a rate that changes")) return false;
    stage->rate = timetable_of(survey, event->rate, event);
    if (!stage->rate) return false;

    const Table *rates = stage->rate->values;
    bool is_usable =
        stage->rate->recurs_other && stage->rate->calendars.count == 1 && stage->rate->calendars.items[0]->is_schedule;
    for (uint32_t i = 0; i < rates->count; i++)
        is_usable &= rates->values[i].real == 0 || is_usable_rate(rates->values[i].real, rewrite->net->resolution);
    return is_usable || decline(rewrite, "the rate of `%s` does not follow one schedule that goes on", event->name);
}

/* The same span, or an error if it has fewer ticks. */
static const Expression *at_least(Builder *builder, const Expression *span, int64_t ticks) {
    const Expression *least = make_constant(builder, TYPE_TIME, (Value){ticks});
    return make_binary(builder, OP_ADD,
                       make_unary(builder, OP_DURATION, make_binary(builder, OP_SUBTRACT, span, least)), least);
}

static bool plan_span(Survey *survey, Stage *stage) {
    Rewrite *rewrite = survey->rewrite;
    Element *event = stage->event;
    if (event->rate && !plan_rate(survey, stage)) return false;

    rewrite->builder.at = event->location;
    stage->span = span_of(&rewrite->builder, event);
    bool may_own = event->kind == ELEMENT_ACTIVITY && stage->start.is_silent;
    double shortest = event->rate ? 1 : 0;
    if (event->delay)
        shortest =
            can_stand_as(rewrite, ROLE_DELAY, event->delay) ? shortest_span(survey, event, stage->span, may_own) : NAN;

    /* What cannot be shown is tested in the run. A pause needs a delay above zero, and so does a finish whose turn
     * shows. */
    bool is_seldom_zero = event->delay && event->delay->type == TYPE_REAL && !is_constant(event->delay);
    bool needs_turn = event->pause || !(stage->finish.is_silent || stage->finish.is_private);
    double needed = needs_turn && is_seldom_zero ? 1 : 0;
    if (rewrite->may_add_errors && shortest < needed) {
        stage->span = at_least(&rewrite->builder, stage->span, (int64_t)needed);
        shortest = needed;
    }

    stage->keeps_turn = shortest > 0;
    return shortest >= 0 || decline(rewrite, "the delay of `%s` cannot be worked out ahead", event->name);
}

enum { ENDS_BEFORE = 1, ENDS_AFTER = 2 };

/* On which sides of the stage, in the order, the events stand that end the calendar's phases; or only those that begin
 * a pause. */
static unsigned sides_of(const Calendar *calendar, const Element *stage, const Table *pauses) {
    unsigned sides = calendar->is_schedule ? ENDS_BEFORE : 0;
    for (uint32_t phase = 1; phase < calendar->enders.count; phase++) {
        const Element *ender = calendar->enders.items[phase];
        if (ender && !(pauses && pauses->values[phase].integer))
            sides |= event_compare_order(ender, stage) < 0 ? ENDS_BEFORE : ENDS_AFTER;
    }
    return sides;
}

/* A delay above zero cannot both begin and end in the instant in which a pause begins. */
static bool plan_pause(Survey *survey, Stage *stage) {
    Rewrite *rewrite = survey->rewrite;
    const Element *event = stage->event;
    if (!is_worth_it_for_speed(survey, event, "can be paused")) return false;
    if (!stage->keeps_turn) return decline(rewrite, "`%s` can be paused, and its delay can be zero", event->name);
    const Timetable *pause = stage->pause = timetable_of(survey, event->pause, event);
    if (!pause) return false;
    if (!pause->recurs_zero) return decline(rewrite, "`%s` is paused for good in the end", event->name);

    unsigned all_sides = 0;
    for (uint32_t i = 0; i < pause->calendars.count; i++) {
        unsigned sides =
            sides_of(pause->calendars.items[i], event, pause->calendars.count == 1 ? pause->values : nullptr);
        if (sides == (ENDS_BEFORE | ENDS_AFTER))
            return decline(rewrite, "what pauses `%s` stands both before and after it in the order", event->name);
        stage->is_held_at_tie[i] = sides == ENDS_BEFORE;
        all_sides |= sides_of(pause->calendars.items[i], event, nullptr);
    }

    stage->keeps_turn = all_sides != (ENDS_BEFORE | ENDS_AFTER);
    return true;
}

/* The limit on servers is the first of the tests. */
static const Expression *without_limit(Builder *builder, const Expression *test) {
    if (test->op != OP_AND) return make_bool(builder, true);
    return make_binary(builder, OP_AND, without_limit(builder, test->operands[0]), test->operands[1]);
}

/* Only a schedule has changed before any token of that instant can come. */
static bool plan_opening(Survey *survey, Stage *stage) {
    Rewrite *rewrite = survey->rewrite;
    Builder *builder = &rewrite->builder;
    Element *event = stage->event;
    const Expression *staff = event->kind == ELEMENT_ACTIVITY ? changing_servers(event, event) : nullptr;
    const Expression *rest = staff ? without_limit(builder, event->condition) : event->condition;
    bool is_simple = !is_timed_transition(event) && !(staff && (event->pause || activity_can_block(event)));
    const Timetable *opening =
        is_simple
            ? timetable_of(survey, make_if(builder, rest, staff ? staff : make_int(builder, 1), make_int(builder, 0)),
                           event)
            : nullptr;

    const Calendar *only = opening && opening->calendars.count == 1 ? opening->calendars.items[0] : nullptr;
    bool is_timely = only && only->is_schedule && event_compare_order(only->first_event, event) < 0;
    if (!is_timely || !opening->recurs_other || opening->values->least.integer < 0)
        return decline(rewrite, "something other than a schedule can hold `%s` up", event->name);

    stage->opening = opening;
    stage->has_changing_servers = staff;
    if (staff) stage->servers = MIN(stage->servers, opening->values->most.integer);
    return is_worth_it_for_speed(survey, event, "follows a schedule");
}

static bool plan_servers(Survey *survey, Stage *stage) {
    const Element *event = stage->event;
    bool varies = stage->has_changing_servers || (stage->span && !is_constant(stage->span));
    if (varies && stage->servers > 1) stage->servers = MIN(stage->servers, most_inside(survey, event));
    stage->overtakes = varies && stage->servers > 1 && stage->servers <= MOST_SORTED;
    stage->is_unbounded = varies && stage->servers > MOST_SORTED;

    bool is_free_delay = stage->servers == UNLIMITED && !stage->pause && !stage->opening;
    if (stage->is_unbounded && is_free_delay) return is_worth_it_for_speed(survey, event, "lets tokens overtake");
    if (stage->is_unbounded)
        return decline(survey->rewrite, "too many tokens can overtake each other in `%s`", event->name);
    bool is_simple = stage->servers == 1 || stage->servers == UNLIMITED;
    return is_simple || is_worth_it_for_speed(survey, event, "has several servers");
}

/* Whether only watches read it, and only its count. A stage's own limit on its servers is no reader. */
static bool is_only_counted(Survey *survey, const Element *holder, const Element *excused) {
    Rewrite *rewrite = survey->rewrite;
    bool is_read_by_others =
        g_hash_table_contains(survey->peeked, holder) || (is_watched(survey, holder) && rewrite->net->stops.count);
    EACH_USE (use, rewrite->uses, holder, USE_TESTS) is_read_by_others |= use->user != excused;
    EACH_USE (use, rewrite->uses, holder, USE_READS) is_read_by_others |= use->user != nullptr;

    return (survey->for_speed && !is_read_by_others) || is_unread(rewrite, holder);
}

static bool has_plain_clauses(Rewrite *rewrite, const Element *event) {
    bool takes_simply = true;
    EACH (arc, event->from) takes_simply &= is_integer(arc.count, 1) && !arc.where;
    if (!takes_simply) return decline(rewrite, "`%s` does not simply take one token from each position", event->name);
    if (event->weight) return decline(rewrite, "`%s` is chosen by weight", event->name);
    if (event->match || event->until || !element_capacity(event))
        return decline(rewrite, "something can hold `%s` up", event->name);
    return starts_empty(rewrite, event) && is_in_subnet(rewrite, event);
}

Stage *stage_of(Survey *survey, Element *event) {
    Rewrite *rewrite = survey->rewrite;
    if (!has_plain_clauses(rewrite, event)) return nullptr;

    bool is_activity = event->kind == ELEMENT_ACTIVITY;
    Stage *stage = NEW(rewrite->scratch, Stage);
    *stage = (Stage){event, is_timed_transition(event) ? 1 : element_capacity(event), .start = {true, true, true},
                     .finish = code_of(survey, putting_phase(event))};
    if (is_activity) stage->start = code_of(survey, taking_phase(event));

    bool is_planned = (!event->condition || plan_opening(survey, stage)) && plan_span(survey, stage) &&
                      (!event->pause || plan_pause(survey, stage)) && plan_servers(survey, stage);
    if (!is_planned || !is_only_counted(survey, event, stage->has_changing_servers ? event : nullptr)) return nullptr;

    bool is_endless = !event->from.count && stage->servers == UNLIMITED;
    return !is_endless || decline(rewrite, "`%s` takes nothing and has no limit", event->name) ? stage : nullptr;
}

bool can_be_a_link(Survey *survey, const Element *position) {
    Rewrite *rewrite = survey->rewrite;
    const Element *putter = only_user(rewrite->uses, position, USE_PUTS),
                  *taker = only_user(rewrite->uses, position, USE_TAKES);
    if (!putter || !taker || is_input(position))
        return decline(rewrite, "`%s` does not lead from one event to one other", position->name);
    if (!moves_one(putter->to, position) || !moves_one(taker->from, position))
        return decline(rewrite, "tokens do not pass `%s` one at a time", position->name);
    if (position->lifo || position->key) return decline(rewrite, "`%s` reorders its tokens", position->name);
    if (!element_capacity(position)) return decline(rewrite, "`%s` has no room", position->name);
    if (!is_only_counted(survey, position, nullptr) || !is_in_subnet(rewrite, position)) return false;

    bool is_long = element_capacity(position) != UNLIMITED && element_capacity(position) > LONGEST_SMALL_BUFFER;
    return (!is_long || is_worth_it_for_speed(survey, position, "is a long buffer")) &&
           (!marking_size(&position->initial) || is_worth_it_for_speed(survey, position, "starts with tokens"));
}
