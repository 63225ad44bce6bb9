#include "verify/structure/outline.h"

#include <string.h>

typedef struct {
    GString *text;
    const Legend *legend;
    GHashTable *variables; /* numbered as they are met; null until one is */
} Outliner;

static void add_number(Outliner *outliner, uint64_t number) {
    g_string_append_len(outliner->text, (const char *)&number, sizeof number);
}

static void add_word(Outliner *outliner, const char *word) {
    g_string_append_len(outliner->text, word, (gssize)strlen(word) + 1);
}

static void add_stream(Outliner *outliner, const char *stream) {
    if (outliner->legend->has_streams) add_word(outliner, stream);
}

static void add_variable(Outliner *outliner, const Local *variable) {
    if (!outliner->variables) outliner->variables = g_hash_table_new(nullptr, nullptr);
    if (!g_hash_table_contains(outliner->variables, variable))
        g_hash_table_insert(outliner->variables, (void *)variable,
                            GUINT_TO_POINTER(g_hash_table_size(outliner->variables)));
    add_number(outliner, GPOINTER_TO_UINT(g_hash_table_lookup(outliner->variables, variable)));
}

static void digest_cells(GChecksum *checksum, const Table *table) {
    const uint32_t shape[] = {table->type, table->depth, table->count};
    g_checksum_update(checksum, (const guchar *)shape, sizeof shape);
    if (table->values)
        g_checksum_update(checksum, (const guchar *)table->values, (gssize)(table->count * sizeof(Value)));
    for (uint32_t i = 0; table->rows && i < table->count; i++) digest_cells(checksum, table->rows[i]);
}

const char *table_digest(const Legend *legend, const Table *table) {
    char *digest = g_hash_table_lookup(legend->digests, table);
    if (digest) return digest;

    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    digest_cells(checksum, table);
    digest = arena_join(legend->arena, "", g_checksum_get_string(checksum));
    g_hash_table_insert(legend->digests, (void *)table, digest);
    return digest;
}

static void add_expression(Outliner *outliner, const Expression *node) {
    const Legend *legend = outliner->legend;
    while (node && node->op == OP_GATE) node = node->element->condition;
    add_number(outliner, node ? node->op | node->type << 8 | (uint64_t)node->count << 16 : UINT64_MAX);
    if (!node) return;

    if (is_constant(node)) add_number(outliner, node->value.bits);
    if (reads_element(node)) add_number(outliner, legend->elements[node->element->id]);
    if (reads_attribute(node)) add_number(outliner, legend->attributes[node->attribute->index]);
    if (names_variable(node)) add_variable(outliner, node->local);
    if (node->op == OP_EXTERNAL) add_word(outliner, node->external->name);
    if (has_table(node)) add_word(outliner, table_digest(legend, node->table));
    if (is_draw(node->op)) add_stream(outliner, node->stream);
    for (uint32_t i = 0; i < node->count; i++) add_expression(outliner, node->operands[i]);
}

static void add_block(Outliner *outliner, Block block);

static void add_statement(Outliner *outliner, const Statement *statement) {
    add_number(outliner, statement->kind);
    if (statement->channel) add_number(outliner, outliner->legend->channels[statement->channel->id]);
    add_expression(outliner, statement->target);
    add_expression(outliner, statement->value);
    add_expression(outliner, statement->last);
    add_block(outliner, statement->body);
    add_block(outliner, statement->otherwise);
}

static void add_block(Outliner *outliner, Block block) {
    add_number(outliner, block.count);
    EACH_AT (statement, block) add_statement(outliner, statement);
}

static void add_arcs(Outliner *outliner, Arcs arcs) {
    add_number(outliner, arcs.count);
    EACH (arc, arcs) {
        add_number(outliner, outliner->legend->elements[arc.position->id]);
        add_expression(outliner, arc.count);
        add_expression(outliner, arc.where);
    }
}

static void add_holding(Outliner *outliner, const Element *holder) {
    add_number(outliner, (uint64_t)element_capacity(holder));
    add_number(outliner, (uint64_t)marking_size(&holder->initial));
    add_number(outliner, holder->initial.tokens.count);
    EACH (token, holder->initial.tokens) {
        add_number(outliner, token.count);
        EACH (field, token) {
            add_number(outliner, outliner->legend->attributes[field.attribute->index]);
            add_expression(outliner, field.value);
        }
    }
}

static void add_event(Outliner *outliner, const Element *event) {
    const Expression *clauses[] = {event->condition, event->weight, event->rate,
                                   event->until,     event->pause,  event->delay};
    for (size_t i = 0; i < G_N_ELEMENTS(clauses); i++) add_expression(outliner, clauses[i]);
    if (event->weight) add_stream(outliner, event->group);
    if (event->rate) add_stream(outliner, event->rate_stream);

    add_number(outliner, event->match != nullptr);
    if (event->match) add_number(outliner, outliner->legend->attributes[event->match->index]);
    add_arcs(outliner, event->from);
    add_block(outliner, event->start);
    add_block(outliner, event->finish);
    add_arcs(outliner, event->to);
}

static void add_position(Outliner *outliner, const Element *position) {
    add_number(outliner, position->port);
    add_number(outliner, position->lifo);
    if (position->channel) add_number(outliner, outliner->legend->channels[position->channel->id]);
    add_expression(outliner, position->key);
}

static void add_register(Outliner *outliner, const Element *variable) {
    add_number(outliner, variable->length);
    add_number(outliner, variable->values.count);
    EACH (value, variable->values) add_expression(outliner, value);
    add_expression(outliner, variable->flow);
}

static void finish(Outliner *outliner) { g_clear_pointer(&outliner->variables, g_hash_table_unref); }

void outline_element(GString *text, const Legend *legend, const Element *element) {
    Outliner outliner = {text, legend};
    add_number(&outliner, is_position(element) ? ELEMENT_QUEUE : element->kind);
    if (is_position(element) || element->kind == ELEMENT_ACTIVITY) add_holding(&outliner, element);

    if (is_event(element)) add_event(&outliner, element);
    else if (is_position(element)) add_position(&outliner, element);
    else if (element->kind == ELEMENT_REGISTER) add_register(&outliner, element);
    finish(&outliner);
}

void outline_statement(GString *text, const Legend *legend, const Statement *statement) {
    Outliner outliner = {text, legend};
    add_statement(&outliner, statement);
    finish(&outliner);
}

void outline_expression(GString *text, const Legend *legend, const Expression *expression) {
    Outliner outliner = {text, legend};
    add_expression(&outliner, expression);
    finish(&outliner);
}
