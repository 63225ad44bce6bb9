/* Putting a recurrence in the place of its line, if that pays.
 *
 * If only one step is reported, one activity does it all: its start works out a round, and its delay is what is left
 * until that step. Behind an inlet it does so whenever a token comes, and otherwise whenever the step has fired. It
 * keeps the place of the step's event in the order.
 *
 * With several, a transition works out a round whenever the earliest of them has fired, and hands each to an activity
 * of its own. It goes before all else in its instant, so those are due in time for their turns.
 *
 * A piece before an unbounded stage becomes a transition that takes no time. It fills a queue, in the order in which
 * the tokens are due, until no later token could be due before the first. Then the next piece may take that. */
#include "transforms/rules/exact/lines/schedule.h"
#include "transforms/rules/takeover.h"

#include <string.h>

/* A piece, once it is written. */
typedef struct {
    const Round *round;
    Draft draft;
    const Report *reports;
    Element *queue; /* that it hands over to */
} Piece;

typedef struct {
    Rewrite *rewrite;
    const Line *line;
    GHashTable *counts;  /* by position or activity: the register that watches read in its place */
    GHashTable *feeders; /* by unbounded stage: the piece before it */
    const Attribute *due;
    Draft *draft; /* of the last piece */
} Replacement;

static void count_tokens(Replacement *replacement, const Element *holder, Operator change) {
    Draft *draft = replacement->draft;
    if (!is_watched(draft->survey, holder)) return;

    if (!g_hash_table_contains(replacement->counts, holder))
        g_hash_table_insert(
            replacement->counts, (void *)holder,
            (void *)new_scalar(draft, holder, ".count", make_int(draft->builder, marking_size(&holder->initial))));
    const Expression *count = g_hash_table_lookup(replacement->counts, holder);
    add_assignment(draft, count, combine(draft, change, count, make_int(draft->builder, 1)));
}

static void count_links_of(Replacement *replacement, Arcs arcs, Operator change) {
    EACH_AT (arc, arcs)
        if (is_link_of(replacement->line, arc)) count_tokens(replacement, arc->position, change);
}

/* The activity that does, at the step's time, what the rest of the net sees of it. */
static Element reporter_of(Replacement *replacement, const Step *step, const Report *report) {
    Draft *draft = replacement->draft;
    const Element *event = step->phase.event, *holder = step->stage->place_holder;
    Element reporter = {ELEMENT_ACTIVITY,      holder->id,   holder->name,
                        event->location,       holder->part, .priority = holder->priority,
                        .start = report->loads};
    draft->builder->at = event->location;
    reporter.delay = combine(draft, OP_SUBTRACT, report->time, make_clock(draft->builder, OP_NOW));
    if (step->is_replayed) reporter.finish = copy_block(draft->builder->net->arena, *phase_block(step->phase));

    draft->block = &reporter.finish;
    if (takes_tokens(step->phase)) count_links_of(replacement, event->from, OP_SUBTRACT);
    if (event->kind == ELEMENT_ACTIVITY) count_tokens(replacement, event, step->phase.start ? OP_ADD : OP_SUBTRACT);
    if (step->phase.start) return reporter;

    count_links_of(replacement, event->to, OP_ADD);
    EACH_AT (arc, event->to)
        if (!is_link_of(replacement->line, arc)) PUSH(draft->builder->net->arena, reporter.to, *arc);
    return reporter;
}

static const Expression *read_count(void *context, const Expression *node) {
    const Expression *count = node->op == OP_COUNT ? g_hash_table_lookup(context, node->element) : nullptr;
    return count ? count : node;
}

static void add_registers(Rewrite *rewrite, const Draft *draft) {
    EACH (added, draft->registers) {
        Element *variable = added.variable;
        variable->name = rewrite_fresh_name(rewrite, variable->name, added.suffix);
        variable->id = rewrite->net->elements.count;
        PUSH(rewrite->net->arena, rewrite->net->elements, variable);
        rewrite_changed(rewrite, variable);
    }
}

static void remove_line(Rewrite *rewrite, const Line *line) {
    EACH (stage, line->stages) {
        rewrite_remove(rewrite, stage->event);
        EACH_AT (arc, stage->event->to)
            if (is_link_of(line, arc)) rewrite_remove(rewrite, arc->position);
    }
}

/* In the place of the event that it was made from. */
static Element *install(Rewrite *rewrite, Element reporter) {
    Element *event = rewrite->net->elements.items[reporter.id];
    memcpy(reporter.required, event->required, sizeof reporter.required);
    *event = reporter;
    net_restore_element(rewrite->net, event);
    return event;
}

static Element *add_element(Rewrite *rewrite, ElementKind kind, const Element *owner, const char *suffix) {
    Element *element =
        net_add_element(rewrite->net, kind, rewrite_fresh_name(rewrite, owner->name, suffix), owner->location);
    rewrite_changed(rewrite, element);
    return element;
}

/* Lets the event that works out a round take the token for its entry. */
static void feed(const Replacement *replacement, const Round *round, Element *event) {
    Builder *builder = &replacement->rewrite->builder;
    if (!round->entry) return;

    const Piece *feeder = g_hash_table_lookup(replacement->feeders, round->entry->stage);
    PUSH(builder->net->arena, event->from,
         (Arc){feeder ? feeder->queue : replacement->line->inlet, make_int(builder, 1)});
    if (!feeder) return;

    const Expression *is_first =
        make_binary(builder, OP_AT_MOST, make_attribute(builder, replacement->due), feeder->reports->started);
    event->condition = event->condition ? make_binary(builder, OP_AND, event->condition, is_first) : is_first;
}

/* The arcs of a transition are counted before its round is. */
static Arc arc_after_round(Draft *draft, const Step *step, Element *queue) {
    Builder *builder = draft->builder;
    const Expression *one = make_int(builder, 1);
    if (!step->lag) return (Arc){queue, one};
    return (Arc){queue, make_if(builder, combine(draft, OP_AT_LEAST, draft->counter, make_int(builder, step->lag - 1)),
                                one, make_int(builder, 0))};
}

static void install_handover(const Replacement *replacement, Piece *piece) {
    Rewrite *rewrite = replacement->rewrite;
    Draft *draft = &piece->draft;
    Builder *builder = draft->builder;
    Element *generator = add_element(rewrite, ELEMENT_TRANSITION, draft->owner, ".ahead");
    const Expression *is_empty = combine(draft, OP_EQUAL, make_count(builder, piece->queue), make_int(builder, 0));
    generator->condition = combine(
        draft, OP_OR, is_empty,
        combine(draft, OP_GREATER, make_head(builder, piece->queue, replacement->due), piece->reports->started));
    feed(replacement, piece->round, generator);

    draft->block = &draft->round;
    EACH (load, piece->reports->loads) PUSH(rewrite->net->arena, draft->round, load);
    add_assignment(draft, make_attribute(builder, replacement->due), piece->reports->time);
    generator->finish = draft->round;
    PUSH(rewrite->net->arena, generator->to, arc_after_round(draft, piece->round->reported.items[0], piece->queue));
    rewrite_changed(rewrite, generator);
}

/* The first rounds have no firing of a step that lags, and its time is 0 in them. */
static void skip_first_rounds(Draft *draft, Element *reporter, int64_t lag) {
    Builder *builder = draft->builder;
    Block statements = reporter->finish;
    reporter->finish = (Block){};
    const Expression *test = combine(draft, OP_AT_LEAST, draft->counter, make_int(builder, lag)), *has_fired = test;

    /* An arc can read only the outermost variables, and nothing else with them. */
    bool has_late_arcs = false;
    EACH_AT (arc, reporter->to) has_late_arcs |= is_late(arc);
    if (has_late_arcs) has_fired = add_let(builder, &reporter->finish, "has_fired", test);

    append_if(builder, &reporter->finish, has_fired, statements, reporter->to);
    EACH_AT (arc, reporter->to)
        arc->count = make_if(builder, is_late(arc) ? has_fired : test, arc->count, make_int(builder, 0));
}

static void install_alone(const Replacement *replacement, const Round *round, Element reporter) {
    Rewrite *rewrite = replacement->rewrite;
    Block start = replacement->draft->round;
    EACH (statement, reporter.start) PUSH(rewrite->net->arena, start, statement);
    reporter.start = start;
    if (round->reported.items[0]->lag) skip_first_rounds(replacement->draft, &reporter, round->reported.items[0]->lag);

    feed(replacement, round, &reporter);
    if (!replacement->line->inlet) reporter.capacity = make_int(&rewrite->builder, 1);
    rewrite_changed(rewrite, install(rewrite, reporter));
}

static void install_several(const Replacement *replacement, const Piece *piece, Element *reporters) {
    Rewrite *rewrite = replacement->rewrite;
    Draft *draft = replacement->draft;
    Builder *builder = draft->builder;
    const Expression *earliest = nullptr;
    Element *generator = add_element(rewrite, ELEMENT_TRANSITION, draft->owner, ".ahead");

    for (uint32_t i = 0; i < piece->round->reported.count; i++) {
        const Step *step = piece->round->reported.items[i];
        Element *queue = add_element(rewrite, ELEMENT_QUEUE, &reporters[i], step->phase.start ? ".starts" : ".ends");
        if (step->phase.start) {
            const Element *twin = add_element(rewrite, ELEMENT_ACTIVITY, &reporters[i], ".start");
            reporters[i].id = twin->id;
            reporters[i].name = twin->name;
        }
        PUSH(rewrite->net->arena, reporters[i].from, (Arc){queue, make_int(builder, 1)});
        rewrite_changed(rewrite, install(rewrite, reporters[i]));

        PUSH(rewrite->net->arena, generator->to, arc_after_round(draft, step, queue));
        earliest = combine(draft, OP_MIN, earliest, piece->reports[i].time);
    }

    feed(replacement, piece->round, generator);
    generator->priority = make_int(builder, draft->survey->highest_priority + 1);
    generator->delay = combine(draft, OP_SUBTRACT, earliest, make_clock(builder, OP_NOW));
    generator->finish = draft->round;
    rewrite_changed(rewrite, generator);
}

/* It joins the net only if the fold is made. One that an earlier fold has added will do again, as it matters only
 * between two pieces. */
static const Attribute *due_attribute(const Survey *survey, Location location) {
    const Net *net = survey->rewrite->net;
    const char *name = "due_ahead";
    if (survey->due) return survey->due;

    while (net_find_attribute(net, name)) name = arena_join(net->arena, name, "_");
    return arena_duplicate(net->arena,
                           &(Attribute){name, TYPE_TIME, net->attributes.count, location, .is_hidden = true},
                           sizeof(Attribute));
}

static bool write_piece(Survey *survey, const Replacement *replacement, Piece *piece) {
    Builder *builder = &survey->rewrite->builder;
    const Step *entry = piece->round->entry, *end = piece->round->reported.items[0];
    const Expression *arrival = nullptr;
    if (entry)
        arrival = entry->stage->is_unbounded ? make_attribute(builder, replacement->due) : make_clock(builder, OP_NOW);
    if (end->hands_over) g_hash_table_insert(replacement->feeders, end->stage, piece);

    piece->draft = (Draft){survey, builder, .owner = end->phase.event};
    piece->reports = write_round(&piece->draft, replacement->line, piece->round, arrival);
    return is_within_limits(survey->rewrite, piece->draft.round, piece->reports->time);
}

static void replace_line(Replacement *replacement, Piece *pieces, uint32_t count) {
    Rewrite *rewrite = replacement->rewrite;
    Piece *last = &pieces[count - 1];
    StepList reported = last->round->reported;
    Element *reporters = NEW_ARRAY(rewrite->scratch, Element, reported.count);
    for (uint32_t i = 0; i < reported.count; i++)
        reporters[i] = reporter_of(replacement, reported.items[i], &last->reports[i]);

    if (replacement->due && replacement->due->index == rewrite->net->attributes.count)
        PUSH(rewrite->net->arena, rewrite->net->attributes, replacement->due);
    for (Piece *piece = pieces; piece <= last; piece++) add_registers(rewrite, &piece->draft);
    if (g_hash_table_size(replacement->counts)) {
        map_watches_and_stops(&rewrite->builder, read_count, replacement->counts);
        rewrite_changed_watches_or_stops(rewrite);
    }
    remove_line(rewrite, replacement->line);

    for (Piece *piece = pieces; piece < last; piece++) {
        piece->queue = add_element(rewrite, ELEMENT_QUEUE, piece->draft.owner, ".inside");
        piece->queue->key = make_attribute(&rewrite->builder, replacement->due);
    }
    for (Piece *piece = pieces; piece < last; piece++) install_handover(replacement, piece);
    if (reported.count == 1) install_alone(replacement, last->round, reporters[0]);
    else install_several(replacement, last, reporters);
}

bool fold_stages(Survey *survey, const Line *line) {
    Rewrite *rewrite = survey->rewrite;
    Rounds rounds = {};
    if (!survey->live) survey->live = live_attributes(rewrite->net, rewrite->uses, rewrite->scratch);
    if (!plan_rounds(survey, line, &rounds) || !is_worth_folding(survey, line, rounds)) return false;

    g_autoptr(GHashTable) counts = g_hash_table_new(nullptr, nullptr), feeders = g_hash_table_new(nullptr, nullptr);
    Piece *pieces = NEW_ARRAY(rewrite->scratch, Piece, rounds.count), *last = &pieces[rounds.count - 1];
    Replacement replacement = {rewrite, line, counts, feeders, .draft = &last->draft};
    if (rounds.count > 1) replacement.due = due_attribute(survey, line->stages.items[0]->event->location);
    for (uint32_t i = 0; i < rounds.count; i++) {
        pieces[i].round = &rounds.items[i];
        if (!write_piece(survey, &replacement, &pieces[i])) return false;
    }

    if (!(survey->for_speed ? spend_allowance(rewrite) : lowers_complexity(&last->draft, line, last->reports)))
        return false;

    replace_line(&replacement, pieces, rounds.count);
    if (replacement.due) survey->due = replacement.due;
    return true;
}
