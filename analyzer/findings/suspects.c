/* What is legal but seldom meant. */
#include "analyzer/findings/findings.h"
#include "model/inspect.h"
#include "model/walk.h"

typedef struct {
    bool *elements, *attributes;
    const Expression *target; /* reading a thing only to update it is no use of it */
} Reads;

static void note_read(void *context, const Expression *node) {
    Reads *reads = context;
    const Expression *target = reads->target;
    if (reads_element(node) && !(target && reads_element(target) && target->element == node->element))
        reads->elements[node->element->id] = true;
    if (node->op == OP_HEAD || node->op == OP_TAKEN || (node->op == OP_ATTRIBUTE && !expression_equal(node, target)))
        reads->attributes[node->attribute->index] = true;
}

static void note_clause(void *context, [[maybe_unused]] Role role, const Expression **slot) {
    visit_nodes(*slot, note_read, context);
}

static void note_statement(void *context, Statement *statement) {
    Reads reads = *(Reads *)context;
    reads.target = statement->target;
    visit_reads(statement, note_read, &reads);
}

void find_unread_state(Checker *checker) {
    const Net *net = checker->net;
    Reads reads = {NEW_ARRAY(checker->arena, bool, net->elements.count),
                   NEW_ARRAY(checker->arena, bool, net->attributes.count), nullptr};
    bool reports_tokens = false;
    EACH (channel, net->channels)
        visit_nodes(channel->watched, note_read, &reads), reports_tokens |= channel->kind == LAN_CHANNEL_OUTPUT;
    EACH (stop, net->stops) visit_nodes(stop, note_read, &reads);
    EACH (element, net->elements) {
        visit_clauses(element, note_clause, &reads);
        visit_statements(element, note_statement, &reads);
        if (is_event(element) && element->match) reads.attributes[element->match->index] = true;
    }
    EACH (element, net->elements)
        if ((element->kind == ELEMENT_REGISTER || element->kind == ELEMENT_GATE) && !reads.elements[element->id])
            report_style(checker, element->location, "nothing reads %s `%s`\nwatch it, use it, or remove it",
                         element_keyword(element), element->name);
    EACH (attribute, net->attributes)
        if (!reads.attributes[attribute->index] && !reports_tokens)
            report_style(checker, attribute->location, "nothing reads attribute `%s`\nobserve it, use it, or remove it",
                         attribute->name);
}

void find_blocking_sources(Checker *checker) {
    EACH (event, checker->net->elements) {
        if (!is_event(event) || event->from.count || !event->delay || checker->dead[event->id]) continue;
        EACH (arc, event->to) {
            if (element_capacity(arc.position) == UNLIMITED) continue;
            report_finding(checker, LAN_SUSPECT, event->location,
                           "source `%s` blocks while `%s` is full, so arrivals are put off and not lost\nlet it feed a "
                           "plain queue, and admit or drop tokens from there",
                           event->name, arc.position->name);
        }
    }
}

static bool picks_tokens(const Element *event) {
    bool picks = event->match;
    EACH (arc, event->from) picks |= arc.where != nullptr;
    return picks;
}

/* A condition on the first shows that the second is meant to get what it leaves. So does one on the second, if the
 * first has few servers. */
static bool only_order_decides(const Element *first, const Element *second) {
    if (event_priority(first) != event_priority(second) ||
        (first->weight && second->weight && g_str_equal(first->group, second->group)))
        return false;
    bool overflows = first->capacity && !first->condition && second->condition;
    return !picks_tokens(first) && !picks_tokens(second) && !overflows &&
           (!first->condition || expression_equal(first->condition, second->condition));
}

void find_silent_conflicts(Checker *checker) {
    const Element **previous = NEW_ARRAY(checker->arena, const Element *, checker->net->elements.count);
    Elements events = net_events_in_order(checker->net, checker->arena);
    EACH (event, events) {
        if (is_timed_transition(event) || checker->dead[event->id]) continue;
        bool reported = false;
        EACH (arc, event->from) {
            const Element *rival = previous[arc.position->id];
            previous[arc.position->id] = event;
            if (reported || !rival || rival == event || !only_order_decides(rival, event)) continue;

            reported = true;
            report_style(checker, event->location,
                         "`%s` and `%s` both take from `%s`, and only the order of declaration lets `%s` win\nsay "
                         "what you mean with `priority`, `weight` or `when`",
                         rival->name, event->name, arc.position->name, rival->name);
        }
    }
}

static bool is_unstable(Station station) {
    if (station.is_measured) return station.grows;

    bool is_random = station.event->rate || station.event->delay->traits & DRAWS;
    return element_capacity(station.queue) == UNLIMITED && station.load > (is_random ? 1 - 1e-9 : 1 + 1e-9);
}

void find_unstable_queues(Checker *checker) {
    if (checker->loads.closed) return;

    bool *reported = NEW_ARRAY(checker->arena, bool, checker->net->elements.count);
    EACH (station, checker->loads.stations) {
        if (!is_unstable(station) || reported[station.queue->id]) continue;
        reported[station.queue->id] = true;
        report_finding(
            checker, LAN_SUSPECT, station.event->location,
            station.is_measured
                ? "`%s` is offered a load of %.3g in a short run, in which `%s` is unstable and keeps growing\n%s"
                : "`%s` is offered a load of %.3g, so `%s` is unstable and grows without bound\n%s",
            station.event->name, station.load, station.queue->name,
            "add servers, shorten the delay, or send fewer tokens");
    }
}
