#include "analyzer/effects/graph.h"

#include "analyzer/effects/effects.h"
#include "model/inspect.h"

typedef struct {
    Graph *graph;
    Arena *arena;
    GArray *links;
    bool too_large;
} GraphBuilder;

/* Follows what an expression reads into one vertex. */
typedef struct {
    GraphBuilder *builder;
    const Element *event; /* whose statements and first `from` are meant */
    uint32_t reader;
    const Expression *assigned; /* the register whose new value is being computed, or null */
    bool is_gate;
    GHashTable *followed; /* the variables that have been followed into this reader */
} Reading;

static uint32_t vertex_of(const GraphBuilder *builder, const Element *element) {
    return builder->graph->first_vertex[element->id];
}

static void add_link(GraphBuilder *builder, uint32_t from, uint32_t to, LanLinkKind kind) {
    builder->too_large |= builder->links->len >= MOST_LINKS;
    Link link = {from, to, kind};
    if (!builder->too_large) g_array_append_val(builder->links, link);
}

typedef struct {
    uint32_t first, end;
} Cells;

/* An index that is not constant may mean any cell. */
static Cells cells_of(const GraphBuilder *builder, const Expression *access) {
    uint32_t first = vertex_of(builder, access->element), length = MAX(access->element->length, 1);
    if (access->op != OP_CELL || !is_constant(access->operands[0]) || access->operands[0]->value.bits >= length)
        return (Cells){first, first + length};
    first += (uint32_t)access->operands[0]->value.bits;
    return (Cells){first, first + 1};
}

static void read_register(Reading *reading, const Expression *access) {
    GraphBuilder *builder = reading->builder;
    Cells read = cells_of(builder, access),
          written = reading->assigned ? cells_of(builder, reading->assigned) : (Cells){};
    bool same_cell = expression_equal(access, reading->assigned);
    for (uint32_t cell = read.first; cell < read.end && !builder->too_large; cell++) {
        if (!reading->assigned) add_link(builder, cell, reading->reader, LAN_LINK_READ);
        else if (same_cell) add_link(builder, cell, cell, LAN_LINK_DATA);
        else
            for (uint32_t target = written.first; target < written.end; target++)
                add_link(builder, cell, target, LAN_LINK_DATA);
    }
}

static void link_read(void *context, const Effect *effect);

typedef struct {
    Reading *reading;
    const Local *local;
} Following;

static void read_if_it_defines(void *context, Statement *statement) {
    Following *following = context;
    if (statement->kind != STATEMENT_FOR && statement->target && statement->target->op == OP_LOCAL &&
        statement->target->local == following->local)
        visit_expression_effects(statement->value, (EffectVisitor){link_read, following->reading});
}

static void read_first_token(Reading *reading, uint32_t gate) {
    if (reading->event && reading->event->from.count)
        add_link(reading->builder, vertex_of(reading->builder, reading->event->from.items[0].position), gate,
                 LAN_LINK_NET);
}

static void note_attribute(void *context, const Effect *effect) { *(bool *)context |= effect->subject == OF_ATTRIBUTE; }

/* A named gate reads the token of each event that uses it. */
static void lend_token(void *context, const Effect *effect) {
    Reading *reading = context;
    if (effect->subject != OF_GATE) return;

    bool reads_attributes = false;
    visit_effects(effect->element, (EffectVisitor){note_attribute, &reads_attributes});
    if (reads_attributes) read_first_token(reading, vertex_of(reading->builder, effect->element));
}

static void follow_local(Reading *reading, const Local *local) {
    if (!reading->followed) reading->followed = g_hash_table_new(nullptr, nullptr);
    if (g_hash_table_add(reading->followed, (void *)local))
        visit_statements(reading->event, read_if_it_defines, &(Following){reading, local});
}

static void link_read(void *context, const Effect *effect) {
    Reading *reading = context;
    if (effect->subject == OF_REGISTER) read_register(reading, effect->node);
    else if (effect->element)
        add_link(reading->builder, vertex_of(reading->builder, effect->element), reading->reader, LAN_LINK_NET);
    else if (effect->subject == OF_ATTRIBUTE && reading->is_gate) read_first_token(reading, reading->reader);
    else if (effect->subject == OF_LOCAL) follow_local(reading, effect->local);

    if (effect->subject == OF_GATE && effect->node->traits & READS_TOKEN)
        visit_expression_effects(effect->node, (EffectVisitor){lend_token, reading, .enters_gates = true});
}

static void read_expression(Reading reading, const Expression *expression) {
    visit_expression_effects(expression, (EffectVisitor){link_read, &reading});
    if (reading.followed) g_hash_table_unref(reading.followed);
}

static void read_statement(void *context, Statement *statement) {
    Reading reading = *(Reading *)context;
    const Expression *target = statement->target;
    read_expression(reading, statement->last);
    if (target && target->op == OP_CELL) read_expression(reading, target->operands[0]);
    if (target && reads_element(target)) {
        Cells cells = cells_of(reading.builder, reading.assigned = target);
        for (uint32_t cell = cells.first; cell < cells.end; cell++)
            add_link(reading.builder, reading.reader, cell, LAN_LINK_WRITE);
    }
    /* What a variable is computed from counts where the variable is used. */
    if (statement->kind == STATEMENT_FOR || !target || target->op != OP_LOCAL)
        read_expression(reading, statement->value);
}

static void read_clause(void *context, Role role, const Expression **slot) {
    Reading reading = *(Reading *)context;
    GraphBuilder *builder = reading.builder;
    const Element *element = builder->graph->vertices.items[reading.reader].element;
    Expression itself = {.op = OP_REGISTER, .type = TYPE_REAL, .element = (Element *)element};
    if (role == ROLE_FLOW) reading.assigned = &itself;

    static const char *const keywords[ROLE_FLOW + 1] = {
        [ROLE_CONDITION] = "when", [ROLE_UNTIL] = "until", [ROLE_PAUSE] = "pause"};
    if (reading.event && keywords[role] && (*slot)->op != OP_GATE) {
        PUSH(builder->arena, builder->graph->vertices, (Vertex){element, LAN_GATE, 0, keywords[role]});
        add_link(builder, builder->graph->vertices.count - 1, reading.reader, LAN_LINK_NET);
        reading.reader = builder->graph->vertices.count - 1;
        reading.is_gate = true;
    }
    read_expression(reading, *slot);
}

static void link_arc(void *context, const Effect *effect) {
    const Reading *reading = context;
    if (!is_move(effect) || is_stay(effect)) return;

    uint32_t position = vertex_of(reading->builder, effect->element);
    if (effect->access == ACCESS_TAKE) add_link(reading->builder, position, reading->reader, LAN_LINK_NET);
    else add_link(reading->builder, reading->reader, position, LAN_LINK_NET);
}

static void link_element(GraphBuilder *builder, Element *element) {
    Reading reading = {
        .builder = builder, .event = is_event(element) ? element : nullptr, .reader = vertex_of(builder, element)};
    visit_clauses(element, read_clause, &reading);
    visit_statements(element, read_statement, &reading);
    if (reading.event) visit_arc_effects(element, (EffectVisitor){link_arc, &reading});
}

/* Groups the links by where they start, and keeps each pair once. */
static void keep_distinct(GraphBuilder *builder) {
    Graph *graph = builder->graph;
    const Link *found = (const Link *)builder->links->data;
    uint32_t count = builder->links->len;
    g_autofree uint32_t *next = g_new0(uint32_t, graph->vertices.count + 1),
                        *latest = g_new0(uint32_t, graph->vertices.count + 1);
    Link *sorted = graph->links.items = NEW_ARRAY(builder->arena, Link, count);
    for (uint32_t i = 0; i < count; i++) next[found[i].from + 1]++;
    for (uint32_t i = 0; i < graph->vertices.count; i++) next[i + 1] += next[i];
    for (uint32_t i = 0; i < count; i++) sorted[next[found[i].from]++] = found[i];
    for (uint32_t i = 0; i < count; i++) {
        if (latest[sorted[i].to] == sorted[i].from + 1) continue;
        latest[sorted[i].to] = sorted[i].from + 1;
        sorted[graph->links.count++] = sorted[i];
    }
}

const Graph *graph_new(const Net *net, Arena *arena, LanError **error) {
    g_autoptr(GArray) links = g_array_new(false, false, sizeof(Link));
    Graph *graph = NEW(arena, Graph);
    GraphBuilder builder = {graph, arena, links, false};
    graph->first_vertex = NEW_ARRAY(arena, uint32_t, net->elements.count);
    EACH (element, net->elements) {
        graph->first_vertex[element->id] = graph->vertices.count;
        if (!is_present(net, element)) continue;

        uint32_t cells = element->kind == ELEMENT_REGISTER ? MAX(element->length, 1) : 1;
        for (uint32_t cell = 0; cell < cells; cell++)
            PUSH(arena, graph->vertices, (Vertex){element, (LanElementKind)element->kind, cell, nullptr});
    }

    EACH_PRESENT (element, net)
        if (!builder.too_large) link_element(&builder, element);
    if (builder.too_large) {
        fail(error, net->location,
             "the dependency graph is over the limit of %d links\neach cell of an array counts, so use smaller arrays",
             MOST_LINKS);
        return nullptr;
    }
    keep_distinct(&builder);
    return graph;
}

const char *vertex_name(Arena *arena, const Vertex *vertex) {
    const Element *element = vertex->element;
    if (vertex->clause) return arena_printf(arena, "%s (%s)", element->name, vertex->clause);
    return element->kind == ELEMENT_REGISTER && element->length
               ? arena_printf(arena, "%s[%u]", element->name, vertex->cell)
               : element->name;
}

const char *lan_link_kind_name(LanLinkKind kind) {
    static const char *const names[] = {"net", "write", "read", "data"};
    return (size_t)kind < G_N_ELEMENTS(names) ? names[kind] : nullptr;
}
