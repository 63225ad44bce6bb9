/* Whether the recurrence of a line can be run in its place, and whether that pays. */
#include "model/inspect.h"
#include "transforms/rules/exact/lines/schedule.h"

static const char *name_of(const Line *line) { return line->stages.items[0]->event->name; }

/* ---- Whether it pays ---- */

/* Rough nanoseconds for each token, from native runs of the studies. A timer costs a jump that is mispredicted. */
static constexpr double TIMER_COST = 14;
static constexpr double HANDOVER_COST = 16;
static constexpr double LONE_TIMER_COST = 5;
static constexpr double OBSERVING_COST = 4;
static constexpr double COUNTING_COST = 10;
static constexpr double FIRING_COST = 2;
static constexpr double STEP_COST = 0.5;
static constexpr double SORTING_COST = 0.4;
static constexpr double WORTHWHILE_SHARE = 0.85;

static uint32_t attributes_inside(const Survey *survey, const Element *activity) {
    uint32_t count = 0;
    EACH (attribute, survey->rewrite->net->attributes) count += has_attribute(&survey->live[activity->id], attribute);
    return count;
}

/* The engine needs no timer for what only reports, unless that ties many counts together. */
static double report_cost(const Step *step) {
    const Code *code = step->phase.start ? &step->stage->start : &step->stage->finish;
    if (!code->is_private || step->counts > 1) return TIMER_COST;
    return step->counts ? COUNTING_COST : OBSERVING_COST;
}

static bool is_faster(Survey *survey, const Line *line, Rounds rounds) {
    double before = 0, after = (rounds.count - 1) * HANDOVER_COST;
    EACH (round, rounds) after += STEP_COST * round.steps.count;
    EACH (stage, line->stages) {
        before +=
            stage->event->kind == ELEMENT_TRANSITION && !is_timed_transition(stage->event) ? FIRING_COST : TIMER_COST;
        if (!stage->overtakes) continue;
        before += log2((double)stage->servers) * FIRING_COST;
        after += SORTING_COST * (double)(stage->servers - 1) * (1 + attributes_inside(survey, stage->event));
    }

    uint32_t reports = LAST(rounds).reported.count;
    after += line->inlet ? TIMER_COST : LONE_TIMER_COST;
    if (reports > 1)
        EACH (step, LAST(rounds).reported) after += report_cost(step);
    return after < WORTHWHILE_SHARE * before ||
           decline(survey->rewrite, "so much of the line of `%s` is kept that a fold would not be faster",
                   name_of(line));
}

static void count_new_register(void *context, const Expression *node) {
    *(uint32_t *)context += reads_element(node) && node->element->id == UINT32_MAX;
}

static void count_links(void *context, Statement *statement) {
    visit_reads(statement, count_new_register, context);
    if (statement->target) count_new_register(context, statement->target);
}

/* Each mention of a new register makes at most one link. */
bool lowers_complexity(const Draft *draft, const Line *line, const Report *report) {
    Rewrite *rewrite = draft->survey->rewrite;
    LanWeights weights = lan_default_weights();
    double gain = -weights.elements[LAN_ACTIVITY];
    EACH (stage, line->stages) {
        gain += weights.elements[stage->event->kind];
        EACH_AT (arc, stage->event->to)
            if (is_link_of(line, arc))
                gain += weights.elements[final_kind(rewrite, arc->position)] + 2 * weights.links[LAN_LINK_NET];
    }

    uint32_t links = 0;
    visit_block(draft->round, count_links, &links);
    visit_block(report->loads, count_links, &links);
    visit_nodes(report->time, count_new_register, &links);
    gain -=
        links * fmax(weights.links[LAN_LINK_DATA], fmax(weights.links[LAN_LINK_READ], weights.links[LAN_LINK_WRITE]));
    EACH (added, draft->registers) gain -= weights.elements[LAN_REGISTER] * MAX(added.variable->length, 1);

    return gain > 0 || decline(rewrite, "the buffers around `%s` are too large to lower S by it", name_of(line));
}

/* ---- Whether it can be done ---- */

/* A cursor passes all phases of a delay in one instant, and a piece makes all tokens that enter an unbounded stage
 * during one stay. Both must stay well under the limit of an instant. */
static constexpr double MOST_PHASES_IN_A_DELAY = 1000;
static constexpr double MOST_TOKENS_IN_A_DELAY = 10000;

/* In ticks. */
static double longest_span(const Survey *survey, const Stage *stage) {
    SpanWalk walk = walk_from(survey->spans, taking_phase(stage->event));
    walk_statements(&walk, stage->event->start);
    return walk_value(&walk, stage->span).high;
}

static double typical_delay(const Survey *survey, const Stage *stage) {
    const Element *event = stage->event;
    Resolution resolution = survey->rewrite->net->resolution;
    if (event->rate) return 1 / (stage->rate ? stage->rate->values->most.real : event->rate->value.real);
    if (!event->delay) return 0;
    if (event->delay->traits & DRAWS) return expression_mean(event->delay, resolution);
    return units_of(longest_span(survey, stage), resolution);
}

/* Where the mean is unknown, it will do that the delay ends within the clock. */
static bool is_short_enough(const Survey *survey, const Stage *stage, double limit) {
    double typical = typical_delay(survey, stage);
    return isnan(typical) ? longest_span(survey, stage) < 0x1p63 : typical <= limit;
}

/* Tokens come no faster than the slowest stage of the first piece lets them. */
static bool keeps_up_with_overtaking(const Survey *survey, const Line *line, Rounds rounds) {
    double gap = 0;
    EACH_AT (round, rounds) {
        EACH (step, round->steps)
            if (!round->entry && step->stage->servers != UNLIMITED)
                gap = fmax(gap, typical_delay(survey, step->stage) / (double)step->stage->servers);
    }

    EACH (stage, line->stages)
        if (stage->is_unbounded && !is_short_enough(survey, stage, MOST_TOKENS_IN_A_DELAY * gap))
            return decline(survey->rewrite, "too many tokens can be inside `%s` to work them out ahead",
                           stage->event->name);
    return true;
}

static bool keeps_up_with_calendars(const Survey *survey, const Line *line) {
    double longest = 0, shortest = INFINITY;
    EACH (stage, line->stages) {
        const Timetable *timetables[] = {stage->pause, stage->opening, stage->rate};
        for (size_t i = 0; i < G_N_ELEMENTS(timetables); i++) {
            if (!timetables[i]) continue;
            EACH (calendar, timetables[i]->calendars) shortest = fmin(shortest, calendar->mean_phase);
        }
    }

    EACH (stage, line->stages) longest = isinf(shortest) ? 0 : fmax(longest, typical_delay(survey, stage));
    return longest <= MOST_PHASES_IN_A_DELAY * shortest ||
           decline(survey->rewrite, "the breakdowns or shifts around `%s` are far shorter than its delays",
                   name_of(line));
}

/* The token that comes is then the one that is reported, with whatever attributes it has, and not before it comes. */
static bool reports_what_comes(Rewrite *rewrite, const Line *line, const Round *round) {
    const Step *step = round->reported.items[0];
    while (step->giver && !step->given_ahead) step = step->giver;
    return (round->reported.count == 1 && step->holder == line->inlet) ||
           decline(rewrite, "more is seen of the line behind `%s` than the end of each token's way", line->inlet->name);
}

enum { MOST_REPORTS = 200 };

bool is_worth_folding(Survey *survey, const Line *line, Rounds rounds) {
    Rewrite *rewrite = survey->rewrite;
    const Round *round = &LAST(rounds);
    if (line->inlet && !reports_what_comes(rewrite, line, round)) return false;
    if (rounds.count > 1 && rewrite->net->attributes.count == MOST_ATTRIBUTES)
        return decline(rewrite, "tokens have no room for another attribute");

    uint32_t most_reports = survey->for_speed && survey->highest_priority < INT64_MAX ? MOST_REPORTS : 1;
    if (round->reported.count > most_reports)
        return decline(rewrite, "the line of `%s` has several ends", name_of(line));
    return keeps_up_with_calendars(survey, line) && keeps_up_with_overtaking(survey, line, rounds) &&
           (!survey->for_speed || is_faster(survey, line, rounds));
}
