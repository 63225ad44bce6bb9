/* Finding the largest lines. All events that can be stages start out in one, and those that break a condition leave it,
 * which may make their neighbours break one.
 *
 * What the rest of the net sees of a stage still happens at its time. It must also keep its turn within the instant,
 * or else be such that nothing can tell. */
#include "transforms/rules/exact/lines/lines.h"

#include <stdlib.h>

/* Those of an inlet all start in one instant. */
enum { MOST_INITIAL_TOKENS = 100000 };

/* How much a reason explains. */
typedef enum { BLAME_NONE, BLAME_EDGE, BLAME_TURN, BLAME_FLAW, BLAME_FOLD } Blame;

typedef struct {
    Blame blame;
    const char *reason;
} Obstacle;

typedef struct {
    Survey survey;
    Rewrite *rewrite;
    uint32_t size; /* of the net when the search began; the arrays go by element id */
    Stage **stages;
    bool *can_link;
    Obstacle *obstacles;

    Shape shape;
    bool *is_in; /* a stage or a link of a line */
    Elements waiting;
} Search;

static void blame(Search *search, const Element *element, Blame blame) {
    Obstacle *obstacle = &search->obstacles[element->id];
    if (blame > obstacle->blame) *obstacle = (Obstacle){blame, search->rewrite->reason};
}

static Element *end_of(const Search *search, const Element *link, UseKind end) {
    return only_user(search->rewrite->uses, link, end);
}

static bool is_between_two_events(const Search *search, const Element *position) {
    return end_of(search, position, USE_PUTS) && end_of(search, position, USE_TAKES);
}

static void examine_elements(Search *search) {
    EACH_PRESENT (element, search->rewrite->net) {
        if (is_event(element)) search->stages[element->id] = stage_of(&search->survey, element);
        if (is_position(element)) search->can_link[element->id] = can_be_a_link(&search->survey, element);

        if (is_event(element) && !search->stages[element->id]) blame(search, element, BLAME_FLAW);
        if (is_position(element) && !search->can_link[element->id])
            blame(search, element, is_between_two_events(search, element) ? BLAME_FLAW : BLAME_EDGE);
    }
}

static void cut(Search *search, Arcs arcs) {
    EACH (arc, arcs) {
        if (!search->is_in[arc.position->id]) continue;
        search->is_in[arc.position->id] = false;
        PUSH(search->rewrite->scratch, search->waiting, end_of(search, arc.position, USE_PUTS));
        PUSH(search->rewrite->scratch, search->waiting, end_of(search, arc.position, USE_TAKES));
    }
}

/* The line takes each token as it comes. Nothing can tell, as nothing else takes from the queue, sees it or waits for
 * room in it. */
static bool can_be_an_inlet(Search *search, const Element *queue) {
    return element_capacity(queue) == UNLIMITED && marking_size(&queue->initial) <= MOST_INITIAL_TOKENS &&
           is_private_queue(search->rewrite, queue);
}

static bool is_fed(Search *search, const Stage *stage) {
    Arcs from = stage->event->from;
    bool is_from_outside = false;
    EACH (arc, from) is_from_outside |= !search->is_in[arc.position->id];
    if (search->shape.is_straight && from.count > 1) return false;
    if (stage->is_unbounded && !search->shape.passes_unbounded) return false;
    if (!search->shape.has_inlet) return !is_from_outside;

    /* Which token leaves next may depend on those that have not come yet. */
    return from.count && !stage->overtakes &&
           (!is_from_outside || (from.count == 1 && can_be_an_inlet(search, from.items[0].position)));
}

static bool can_start(Search *search, const Stage *stage) {
    Rewrite *rewrite = search->rewrite;
    const Element *event = stage->event;
    if (stage->start.is_silent) return search->shape.reports_midway || !is_watched(&search->survey, event);
    if (stage->start.is_private && stage->start.has_shadow) return search->shape.reports_midway;

    decline(rewrite, "the start of `%s` cannot run ahead", event->name);
    blame(search, event, BLAME_FLAW);
    return false;
}

/* Where a stage's tokens go. */
typedef struct {
    uint32_t links, exits;
    bool can_block, exits_can_block, exits_are_private;
} Ways;

static Ways ways_of(const Search *search, const Element *event) {
    Ways ways = {.exits_are_private = true};
    EACH (arc, event->to) {
        bool is_link = search->is_in[arc.position->id], is_bounded = element_capacity(arc.position) != UNLIMITED;
        *(is_link ? &ways.links : &ways.exits) += 1;
        *(is_link ? &ways.can_block : &ways.exits_can_block) |= is_bounded;
        ways.exits_are_private &=
            is_link || (arc.position->port == PORT_OUTPUT && end_of(search, arc.position, USE_PUTS));
    }
    return ways;
}

/* The stage whose finish keeps its turn and sets off this transition, which nothing holds up, each time. Or null. */
static const Element *trigger_of(const Search *search, const Stage *stage) {
    const Element *event = stage->event;
    if (event->kind != ELEMENT_TRANSITION || is_timed_transition(event) || stage->opening || event->from.count != 1)
        return nullptr;

    const Element *link = event->from.items[0].position;
    if (!search->is_in[link->id] || marking_size(&link->initial) || is_watched(&search->survey, link)) return nullptr;

    const Stage *giver = search->stages[end_of(search, link, USE_PUTS)->id];
    bool is_unseen =
        giver->finish.is_silent && giver->event->to.count == 1 && !is_watched(&search->survey, giver->event);
    return giver->keeps_turn && is_unseen ? giver->event : nullptr;
}

/* May make it the last stage. */
static bool can_finish(Search *search, Stage *stage) {
    const Element *event = stage->event;
    Ways ways = ways_of(search, event);
    if (ways.exits_can_block) return false;

    bool is_seen = ways.exits || !stage->finish.is_silent;
    bool is_private = stage->finish.is_private && ways.exits_are_private;
    const Element *trigger = is_private ? nullptr : trigger_of(search, stage);
    stage->place_holder = trigger ? trigger : event;

    bool is_untold = is_private || ((stage->keeps_turn || trigger) && !ways.can_block);
    bool can_go_on = !is_seen || (is_untold && search->shape.reports_midway && stage->finish.has_shadow);
    if (ways.links && !can_go_on) {
        decline(search->rewrite, ways.exits ? "`%s` puts tokens elsewhere too" : "the finish of `%s` cannot run ahead",
                event->name);
        blame(search, event, ways.exits ? BLAME_EDGE : BLAME_FLAW);
    }
    if (ways.links && (!can_go_on || (search->shape.is_straight && ways.links > 1))) {
        cut(search, event->to);
        return true;
    }
    if (!is_seen || is_untold) return true;

    decline(search->rewrite, "`%s` would lose its turn among simultaneous events", event->name);
    blame(search, event, BLAME_TURN);
    return false;
}

static bool starts_as_link(const Search *search, const Element *position) {
    if (!search->can_link[position->id] || (is_watched(&search->survey, position) && !search->shape.reports_midway))
        return false;
    return search->stages[end_of(search, position, USE_PUTS)->id] &&
           search->stages[end_of(search, position, USE_TAKES)->id];
}

static void weed_out(Search *search) {
    EACH_PRESENT (element, search->rewrite->net) {
        search->is_in[element->id] =
            is_position(element) ? starts_as_link(search, element) : search->stages[element->id] != nullptr;
        if (search->stages[element->id]) PUSH(search->rewrite->scratch, search->waiting, element);
    }

    while (search->waiting.count) {
        const Element *event = search->waiting.items[--search->waiting.count];
        Stage *stage = search->stages[event->id];
        if (!search->is_in[event->id]) continue; /* only saves time */
        if (is_fed(search, stage) && can_start(search, stage) && can_finish(search, stage)) continue;

        search->is_in[event->id] = false;
        cut(search, event->from);
        cut(search, event->to);
    }
}

/* The events that the positions for which `joins` is set connect with this one. Marks them as `seen`. */
static Elements connected_events(const Search *search, Element *first, const bool *joins, bool *seen) {
    Elements events = {};
    PUSH(search->rewrite->scratch, events, first);
    seen[first->id] = true;
    for (uint32_t i = 0; i < events.count; i++) {
        for (UseKind end = USE_TAKES; end <= USE_PUTS; end++) {
            EACH (arc, end == USE_TAKES ? events.items[i]->to : events.items[i]->from) {
                Element *next = joins[arc.position->id] ? end_of(search, arc.position, end) : nullptr;
                if (!next || seen[next->id]) continue;
                seen[next->id] = true;
                PUSH(search->rewrite->scratch, events, next);
            }
        }
    }
    return events;
}

static bool fold_connected(Search *search, Elements events) {
    Line line = {.is_link = search->is_in};
    uint32_t inlets = 0;
    EACH (event, events) {
        PUSH(search->rewrite->scratch, line.stages, search->stages[event->id]);
        if (!event->from.count || is_link_of(&line, event->from.items)) continue;
        line.inlet = event->from.items[0].position;
        inlets++;
    }
    if (events.count < 2 || inlets != search->shape.has_inlet) return false;
    if (fold_stages(&search->survey, &line)) return true;

    blame(search, events.items[0], BLAME_FOLD);
    return false;
}

static bool fold_all(Search *search) {
    weed_out(search);

    bool *seen = NEW_ARRAY(search->rewrite->scratch, bool, search->size), has_folded = false;
    for (uint32_t id = 0; id < search->size; id++)
        if (search->stages[id] && !seen[id])
            has_folded |=
                fold_connected(search, connected_events(search, search->stages[id]->event, search->is_in, seen));
    return has_folded;
}

/* What would be lines if only the shape of the net counted: their events, and the positions that those take from. */
static BlockedLines lines_in_sight(const Search *search) {
    Rewrite *rewrite = search->rewrite;
    bool *joins = NEW_ARRAY(rewrite->scratch, bool, search->size),
         *seen = NEW_ARRAY(rewrite->scratch, bool, search->size);
    EACH_PRESENT (position, rewrite->net) joins[position->id] = is_between_two_events(search, position);

    BlockedLines lines = {};
    EACH_PRESENT (first, rewrite->net) {
        if (!is_event(first)) continue;
        if (seen[first->id]) continue; /* only saves time */

        Elements events = connected_events(search, first, joins, seen);
        BlockedLine line = {{2 * events.count - 1, rewrite->attempt.rule, first->name}};
        EACH (event, events) {
            PUSH(rewrite->arena, line.members, event);
            EACH (arc, event->from) PUSH(rewrite->arena, line.members, arc.position);
        }
        PUSH(rewrite->arena, lines, line);
    }
    return lines;
}

static int compare_lines(const void *first, const void *second) {
    const Prospect *a = first, *b = second;
    return a->elements != b->elements ? (a->elements < b->elements) - (a->elements > b->elements)
                                      : g_strcmp0(a->subject, b->subject);
}

/* Keeps those that something is in the way of, the largest first. */
static void name_obstacles(const Search *search, BlockedLines *lines) {
    uint32_t kept = 0;
    EACH (line, *lines) {
        Obstacle worst = {};
        EACH (member, line.members)
            if (search->obstacles[member->id].blame > worst.blame) worst = search->obstacles[member->id];
        line.prospect.reason = worst.reason;
        if (worst.reason) lines->items[kept++] = line;
    }

    lines->count = kept;
    if (kept) qsort(lines->items, kept, sizeof *lines->items, compare_lines);
}

bool fold_lines(Rewrite *rewrite, bool for_speed, const Shape *shapes, size_t count) {
    Arena *arena = rewrite->scratch;
    uint32_t size = rewrite->net->elements.count;
    Search search = {survey_net(rewrite, for_speed),
                     rewrite,
                     size,
                     NEW_ARRAY(arena, Stage *, size),
                     NEW_ARRAY(arena, bool, size),
                     NEW_ARRAY(arena, Obstacle, size),
                     .is_in = NEW_ARRAY(arena, bool, size)};

    /* Later searches see what the first has made, which a user would not know. */
    bool explained = rewrite->explains, is_first = rewrite->seeks_prospects && !rewrite->has_sought_lines,
         has_folded = false;
    rewrite->explains |= is_first;
    rewrite->prospect.elements = 0;
    BlockedLines lines = rewrite->explains ? lines_in_sight(&search) : (BlockedLines){};

    examine_elements(&search);
    for (size_t i = 0; i < count && !has_folded; i++) {
        search.shape = shapes[i];
        has_folded = fold_all(&search);
    }

    name_obstacles(&search, &lines);
    if (is_first) rewrite->blocked_lines = lines;
    rewrite->has_sought_lines = true;
    rewrite->explains = explained;
    if (has_folded) rewrite_refresh(rewrite);
    return has_folded ||
           decline(rewrite, "%s", lines.count ? lines.items[0].prospect.reason : "the net has no such line");
}
