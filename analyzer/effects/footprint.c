#include "analyzer/effects/footprint.h"

#include "model/walk.h"

typedef struct {
    Arena *arena;
    Phase phase;
    Footprint touches;
} Tracer;

static void touch(Tracer *tracer, Touch touched) { PUSH(tracer->arena, tracer->touches, touched); }

static void trace_node(void *context, const Expression *node) {
    if (node->op == OP_GATE) visit_nodes(node->element->condition, trace_node, context);
    else if (reads_element(node)) touch(context, (Touch){.access = ACCESS_READ, .element = node->element});
    else if (is_draw(node->op)) touch(context, (Touch){.access = ACCESS_WRITE, .stream = node->stream});
}

static void trace_clause(void *context, Role role, const Expression **slot) {
    Tracer *tracer = context;
    bool at_finish = role == ROLE_UNTIL || role == ROLE_PUT_COUNT;
    if (tracer->phase.event->kind == ELEMENT_TRANSITION || at_finish != tracer->phase.start)
        visit_nodes(*slot, trace_node, context);
}

static void trace_statement(void *context, Statement *statement) {
    visit_reads(statement, trace_node, context);
    if (statement->channel) touch(context, (Touch){.access = ACCESS_WRITE, .channel = statement->channel});
    if (statement->target && reads_element(statement->target))
        touch(context, (Touch){.access = ACCESS_WRITE, .element = statement->target->element});
}

Footprint footprint_of(Arena *arena, Phase phase) {
    Tracer tracer = {arena, phase, {0}};
    Element *event = phase.event;
    visit_clauses(event, trace_clause, &tracer);
    visit_block(*phase_block(phase), trace_statement, &tracer);
    if (event->kind == ELEMENT_ACTIVITY)
        touch(&tracer, (Touch){.access = phase.start ? ACCESS_PUT : ACCESS_TAKE, .element = event});
    if (takes_tokens(phase)) {
        EACH (arc, event->from) touch(&tracer, (Touch){.access = ACCESS_TAKE, .element = arc.position});
        if (event->weight) touch(&tracer, (Touch){.access = ACCESS_WRITE, .stream = event->group});
    }
    if (phase.start) return tracer.touches;
    EACH (arc, event->to) {
        touch(&tracer, (Touch){.access = ACCESS_PUT, .element = arc.position});
        visit_nodes(arc.position->key, trace_node, &tracer);
    }
    return tracer.touches;
}

const Touch *footprints_clash(Footprint a, Footprint b, const Element *ignored) {
    EACH_AT (first, a) {
        if (first->element && first->element == ignored) continue;
        EACH_AT (second, b)
            if ((first->access != ACCESS_READ || second->access != ACCESS_READ) && first->element == second->element &&
                first->channel == second->channel && !g_strcmp0(first->stream, second->stream))
                return first;
    }
    return NULL;
}

const char *touch_name(const Touch *touch) {
    return touch->element ? touch->element->name : touch->channel ? touch->channel->name : touch->stream;
}

const Element *read_after_move(Footprint first, Footprint second) {
    EACH (read, second)
        EACH (moved, first)
            if (read.access == ACCESS_READ && read.element == moved.element &&
                (moved.access == ACCESS_TAKE || moved.access == ACCESS_PUT))
                return read.element;
    return NULL;
}
