#include "model/formats/lan/writer.h"

#include "model/formats/lan/outline.h"
#include "model/requirements.h"
#include "model/walk.h"

enum { LINE_WIDTH = 116 };

/* The clauses of one event, on one line or one to a line. */
typedef struct {
    Printer *printer;
    bool broken, started;
} Clauses;

static void start_clause(Clauses *clauses, const char *keyword) {
    if (clauses->broken) print_line_break(clauses->printer, 2);
    else print_text(clauses->printer, clauses->started ? "; " : " ");
    clauses->started = true;
    print_text(clauses->printer, keyword);
}

static void write_clause(Clauses *clauses, const char *keyword, const Expression *expression) {
    if (!expression) return;
    start_clause(clauses, keyword);
    print_expression(clauses->printer, expression);
}

static void write_statements(Clauses *clauses, const char *keyword, Block block) {
    if (!block.count) return;
    start_clause(clauses, keyword);
    print_block(clauses->printer, block, clauses->broken ? 2 : 0);
}

static void write_suffix(Printer *printer, const char *keyword, const Expression *expression) {
    if (!expression) return;
    print_text(printer, keyword);
    print_expression(printer, expression);
}

static bool is_plain_number(const Printer *printer, const Expression *count) {
    return is_constant(count) && !is_symbolic(printer, count) && count->value.integer >= 0;
}

static void write_picking(Printer *printer, const Expression *where) {
    bool is_ranked = where && where->op == OP_RANKED;
    const Expression *condition = is_ranked ? where->operands[0] : where;
    bool goes_unsaid = is_ranked && is_plain_number(printer, condition) && condition->value.integer;
    if (!goes_unsaid) write_suffix(printer, " where ", condition);
    if (is_ranked) write_suffix(printer, " by ", where->operands[1]);
}

static void write_arc(Printer *printer, const Arc *arc) {
    const Expression *count = arc->count;
    bool has_condition = is_late(arc) && count->op == OP_IF && is_plain_number(printer, count->operands[2]) &&
                         !count->operands[2]->value.integer && count->operands[0]->traits &&
                         (count->operands[1]->traits || is_plain_number(printer, count->operands[1]));
    if (has_condition) count = count->operands[1];

    bool is_number = is_plain_number(printer, count);
    if (!is_number || count->value.integer != 1) {
        print_text(printer, is_number ? "" : "(");
        print_expression(printer, count);
        print_text(printer, is_number ? " " : ") ");
    }
    print_name(printer, arc->position->name);
    write_picking(printer, arc->where);
    if (has_condition) write_suffix(printer, " if ", arc->count->operands[0]);
}

static void write_arcs(Clauses *clauses, const char *keyword, Arcs arcs) {
    EACH_AT (arc, arcs) {
        if (arc == arcs.items) start_clause(clauses, keyword);
        else print_text(clauses->printer, ", ");
        write_arc(clauses->printer, arc);
    }
}

static void write_marking(Printer *printer, const Marking *marking) {
    if (marking->count) {
        print_expression(printer, marking->count);
        return;
    }
    EACH_AT (token, marking->tokens) {
        print_text(printer, token == marking->tokens.items ? "[{" : ", {");
        EACH_AT (field, *token) {
            print_text(printer, field == token->items ? "" : ", ");
            print_identifier(printer, field->attribute->name);
            print_text(printer, " = ");
            print_convertible(printer, field->value);
        }
        print_text(printer, "}");
    }
    print_text(printer, "]");
}

static bool is_marked(const Printer *printer, const Marking *marking) {
    return marking_size(marking) || (marking->count && is_symbolic(printer, marking->count));
}

static void write_choice(Clauses *clauses, const Element *event) {
    Printer *printer = clauses->printer;
    if (event->match) {
        start_clause(clauses, "match ");
        print_identifier(printer, event->match->name);
    }
    write_clause(clauses, "when ", event->condition);
    write_clause(clauses, "priority ", event->priority);
    if (!event->weight) return;
    start_clause(clauses, "weight ");
    print_convertible(printer, event->weight);
    if (g_str_equal(event->group, event_default_group(event))) return;
    print_text(printer, " among ");
    print_name(printer, event->group);
}

static void write_clauses(Printer *printer, const Element *event, bool broken) {
    Clauses clauses = {printer, broken, false};
    bool activity = event->kind == ELEMENT_ACTIVITY;
    printer_enter(printer, event);
    write_arcs(&clauses, "from ", event->from);
    write_arcs(&clauses, "to ", event->to);
    write_choice(&clauses, event);
    write_clause(&clauses, "servers ", event->capacity);
    if (is_marked(printer, &event->initial)) {
        start_clause(&clauses, "initial ");
        write_marking(printer, &event->initial);
    }
    write_statements(&clauses, "start", event->start);
    write_clause(&clauses, activity ? "delay " : "after ", event->delay);
    if (event->rate) {
        start_clause(&clauses, "rate ");
        print_convertible(printer, event->rate);
        print_text(printer, printer_next_stream(printer, event->rate_stream));
    }
    write_clause(&clauses, "pause when ", event->pause);
    write_clause(&clauses, "until ", event->until);
    write_statements(&clauses, activity ? "finish" : "do", event->finish);
    if (broken) print_line_break(printer, 1);
    print_text(printer, broken ? "}" : " }");
}

static void write_event(Printer *printer, const Element *event, size_t line_start) {
    print_text(printer, " {");
    size_t clauses_start = printer->out->len;
    write_clauses(printer, event, false);
    if (printer->out->len - line_start <= LINE_WIDTH) return;
    g_string_truncate(printer->out, clauses_start);
    write_clauses(printer, event, true);
}

static void write_position(Printer *printer, const Element *position) {
    write_suffix(printer, " capacity ", position->capacity);
    print_text(printer, position->lifo ? " lifo" : "");
    write_suffix(printer, " by ", position->key);
    if (!is_marked(printer, &position->initial)) return;
    print_text(printer, " initial ");
    write_marking(printer, &position->initial);
}

static void write_register(Printer *printer, const Element *variable) {
    if (variable->type != TYPE_INT || variable->length)
        g_string_append_printf(printer->out, ": %s", type_name(variable->type));
    if (variable->length) g_string_append_printf(printer->out, "[%u]", variable->length);
    print_text(printer, variable->values.count > 1 ? " = [" : " = ");
    EACH_AT (value, variable->values) {
        print_text(printer, value == variable->values.items ? "" : ", ");
        print_convertible(printer, *value);
    }
    print_text(printer, variable->values.count > 1 ? "]" : "");
    write_suffix(printer, " flow ", variable->flow);
}

static void start_declaration(Printer *printer, const char *keyword, const char *name) {
    print_line_break(printer, 1);
    print_text(printer, keyword);
    print_text(printer, " ");
    if (name) print_name(printer, name);
}

void write_element(Printer *printer, const Element *element) {
    size_t line_start = printer->out->len;
    start_declaration(printer, element_keyword(element), element->name);
    if (is_event(element)) write_event(printer, element, line_start);
    else if (is_position(element)) write_position(printer, element);
    else if (element->kind == ELEMENT_REGISTER) write_register(printer, element);
    else write_suffix(printer, " = ", element->condition);
}

/* A part's net has the same parameters as the whole, and is handed their values. */
static void write_parameters(Printer *printer, bool as_arguments) {
    bool listed = false;
    EACH (parameter, printer->net->parameters) {
        if (parameter->frozen) continue;
        print_text(printer, listed ? ", " : "(");
        listed = true;
        print_identifier(printer, parameter->name);
        print_text(printer, " = ");
        if (as_arguments) print_identifier(printer, parameter->name);
        else print_expression(printer, parameter->value);
    }
    print_text(printer, listed ? ")" : "");
}

static void write_external(Printer *printer, const External *external) {
    start_declaration(printer, "extern", nullptr);
    print_identifier(printer, external->name);
    print_text(printer, "(");
    EACH_AT (type, external->parameters)
        g_string_append_printf(printer->out, "%s%s", type == external->parameters.items ? "" : ", ", type_name(*type));
    g_string_append_printf(printer->out, "): %s", type_name(external->result));
}

static void write_preamble(Printer *printer) {
    const Net *net = printer->net;
    if (!resolution_equal(net->resolution, DEFAULT_RESOLUTION)) {
        start_declaration(printer, "resolution", nullptr);
        print_text(printer, real_numeral(units_of(1, net->resolution)).text);
    }
    if (net->untimed) print_line_break(printer, 1), print_text(printer, "untimed");
    if (net->resamplings) print_line_break(printer, 1), print_text(printer, "resampled");
    if (net->step) {
        start_declaration(printer, "step", nullptr);
        print_convertible(printer, &(Expression){.type = TYPE_TIME, .value.integer = net->step});
    }
    EACH (external, net->externals) write_external(printer, external);
    EACH (attribute, net->attributes) {
        if (attribute->index) print_text(printer, ", ");
        else start_declaration(printer, "token {", nullptr);
        print_text(printer, attribute->is_hidden ? "hidden " : "");
        print_identifier(printer, attribute->name);
        g_string_append_printf(printer->out, ": %s", type_name(attribute->type));
    }
    print_text(printer, net->attributes.count ? " }" : "");
}

static void mark_fed(void *context, Statement *statement) {
    bool *fed = context;
    if (statement->channel) fed[statement->channel->id] = true;
}

static void write_channels(Printer *printer) {
    const Net *net = printer->net;
    bool *fed = NEW_ARRAY(printer->arena, bool, net->channels.count);
    EACH (element, net->elements) visit_statements(element, mark_fed, fed);
    EACH (channel, net->channels) {
        if (channel->kind == LAN_CHANNEL_OUTPUT || fed[channel->id]) continue;
        start_declaration(printer, channel->watched ? "watch" : "channel", channel->name);
        if (channel->watched) write_suffix(printer, " = ", channel->watched);
        else g_string_append_printf(printer->out, ": %s", type_name(channel->type));
    }
    EACH (stop, net->stops) {
        start_declaration(printer, "stop when", nullptr);
        print_expression(printer, stop);
    }
    EACH (assumed, net->assumptions) {
        start_declaration(printer, "assume", nullptr);
        print_expression(printer, assumed);
    }
}

/* Starts a paragraph, unless it would be empty or the first. */
static void separate(Printer *printer, size_t start, size_t paragraph) {
    if (paragraph > start && printer->out->len > paragraph) g_string_insert_c(printer->out, (gssize)paragraph, '\n');
}

/* Returns where its declarations start. */
static size_t open_net(Printer *printer, const char *name) {
    print_text(printer, "net ");
    print_identifier(printer, name);
    write_parameters(printer, false);
    print_text(printer, " {");
    size_t start = printer->out->len;
    write_preamble(printer);
    return start;
}

static void write_section(Printer *printer, const Section *section) {
    size_t start = open_net(printer, section->net_name);
    EACH (port, section->ports) {
        if (is_position(port)) {
            start_declaration(printer, g_hash_table_contains(section->taken, port) ? "input" : "output", port->name);
            continue;
        }
        Element still = *port;
        still.flow = nullptr;
        write_element(printer, &still);
    }
    EACH (member, section->members)
        if (!is_event(member)) write_element(printer, member);
    size_t paragraph = printer->out->len;
    EACH (member, section->members)
        if (is_event(member)) write_element(printer, member);
    separate(printer, start, paragraph);
    declare_used_tables(printer, start);
    print_text(printer, "\n}\n\n");
}

/* Breaks a long list after a comma. */
static void write_separator(Printer *printer, size_t *line_start) {
    print_text(printer, ",");
    if (printer->out->len - *line_start < LINE_WIDTH - 30) print_text(printer, " ");
    else *line_start = printer->out->len, print_line_break(printer, 2);
}

static void write_part(Printer *printer, const Section *section) {
    size_t line_start = printer->out->len;
    start_declaration(printer, "inline part", section->name);
    print_text(printer, " = ");
    print_identifier(printer, section->net_name);
    write_parameters(printer, true);
    EACH_AT (port, section->ports) {
        if (port == section->ports.items) print_text(printer, " { ");
        else write_separator(printer, &line_start);
        print_name(printer, (*port)->name);
        print_text(printer, " = ");
        print_name(printer, (*port)->name);
    }
    print_text(printer, section->ports.count ? " }" : "");
}

static void write_events(Printer *printer, const Outline *outline) {
    GHashTable *written = arena_pointer_table(printer->arena);
    EACH (event, printer->net->elements) {
        Section *home = outline->homes[event->id];
        if (is_event(event) && !home) write_element(printer, event);
        else if (is_event(event) && g_hash_table_add(written, home)) write_part(printer, home);
    }
    EACH (section, outline->sections)
        if (!g_hash_table_contains(written, section)) write_part(printer, section);
    size_t line_start = printer->out->len;
    EACH_AT (event, outline->events) {
        if (event == outline->events.items) start_declaration(printer, "order", nullptr);
        else write_separator(printer, &line_start);
        print_name(printer, (*event)->name);
    }
}

/* Whether a bare `requires sealed` can stand for all but the ports. */
static bool is_sealed_inside(const Net *net) {
    bool any = false;
    EACH (element, net->elements) {
        if (is_port(element)) continue;
        if (!element->required[REQUIRE_SEALED]) return false;
        any = true;
    }
    return any;
}

static void write_requirement(Printer *printer, Requirement requirement, bool only_ports) {
    size_t line_start = printer->out->len;
    bool listed = false;
    EACH (element, printer->net->elements) {
        if (!element->required[requirement] || (only_ports && !is_port(element))) continue;
        if (listed) write_separator(printer, &line_start);
        else {
            start_declaration(printer, "requires", nullptr);
            g_string_append_printf(printer->out, "%s ", requirement_word(requirement));
        }
        listed = true;
        print_name(printer, element->name);
    }
}

static void write_requirements(Printer *printer) {
    if (printer->net->requires_next_event_clock) start_declaration(printer, "requires", "next_event_clock");
    write_requirement(printer, REQUIRE_UNBLOCKED, false);
    write_requirement(printer, REQUIRE_PRIVATE, false);

    bool bare = is_sealed_inside(printer->net);
    if (bare) start_declaration(printer, "requires", requirement_word(REQUIRE_SEALED));
    write_requirement(printer, REQUIRE_SEALED, bare);
}

void write_lan(const Net *net, GString *out) {
    Printer printer = printer_start(net, out);
    Outline outline = outline_of(net, printer.arena);
    EACH (section, outline.sections) write_section(&printer, section);
    size_t start = open_net(&printer, net->name);
    EACH (element, net->elements)
        if (!is_event(element) && !outline.homes[element->id]) write_element(&printer, element);
    size_t paragraph = out->len;
    write_events(&printer, &outline);
    separate(&printer, start, paragraph);
    paragraph = out->len;
    write_channels(&printer);
    separate(&printer, start, paragraph);
    paragraph = out->len;
    write_requirements(&printer);
    separate(&printer, start, paragraph);
    declare_used_tables(&printer, start);
    print_text(&printer, "\n}\n");
    printer_end(&printer);
}
