#include "model/formats/lan/printer.h"

#include "model/formats/lan/lexer.h"
#include "model/inspect.h"

#include <string.h>

Printer printer_for_showing(const Net *net, GString *out) {
    Arena *arena = arena_new();
    Printer printer = {.net = net, .out = out, .arena = arena, .taken = arena_name_table(arena)};
    printer.locals = arena_pointer_table(arena);
    printer.local_names = arena_name_table(arena);
    printer.all_local_names = arena_name_table(arena);
    printer.binds_parameters = true;
    return printer;
}

Printer printer_start(const Net *net, GString *out) {
    Printer printer = printer_for_showing(net, out);
    printer.binds_parameters = false;
    EACH (element, net->elements) g_hash_table_insert(printer.taken, (void *)element->name, element);
    EACH (parameter, net->parameters)
        if (!parameter->frozen) g_hash_table_insert(printer.taken, (void *)parameter->name, nullptr);
    return printer;
}

void printer_end(Printer *printer) { arena_release(printer->arena); }

void printer_enter(Printer *printer, const Element *element) {
    printer->element = element;
    printer->draws = 0;
    g_hash_table_remove_all(printer->locals);
    g_hash_table_remove_all(printer->local_names);
}

void print_text(Printer *printer, const char *text) { g_string_append(printer->out, text); }

void print_line_break(Printer *printer, unsigned indent) {
    g_string_append_c(printer->out, '\n');
    for (unsigned i = 0; i < indent; i++) print_text(printer, "  ");
}

static const char *quoted(Printer *printer, const char *text, char quote) {
    char *result = arena_allocate(printer->arena, 2 * strlen(text) + 3), *out = result;
    for (*out++ = quote; *text; *out++ = *text++)
        if (*text == quote) *out++ = quote;
    *out = quote;
    return result;
}

static size_t identifier_length(const char *text) {
    size_t length = name_length(text);
    return lexeme_is_reserved((Lexeme){LEXEME_WORD, (uint32_t)length, text}) ? 0 : length;
}

/* The length of an index as reading would spell it, such as `[-12]`. */
static size_t index_length(const char *text) {
    if (*text != '[') return 0;
    const char *digits = text + 1 + (text[1] == '-');
    size_t count = strspn(digits, "0123456789");
    bool canonical =
        count && count < 19 && digits[count] == ']' && (digits[0] != '0' || (count == 1 && text[1] != '-'));
    return canonical ? (size_t)(digits - text) + count + 1 : 0;
}

void print_name(Printer *printer, const char *name) {
    size_t length = identifier_length(name), suffix = length;
    while (suffix && name[length]) {
        suffix = name[length] == '.' ? identifier_length(name + length + 1) : index_length(name + length);
        if (suffix) length += suffix + (name[length] == '.');
    }
    print_text(printer, suffix ? name : quoted(printer, name, '`'));
}

void print_identifier(Printer *printer, const char *name) {
    print_text(printer, name[identifier_length(name)] ? quoted(printer, name, '`') : name);
}

/* Whether the word means something in the element that is being printed. */
static bool is_in_use(const Printer *printer, const char *word) {
    return g_hash_table_contains(printer->taken, word) || net_find_attribute(printer->net, word) ||
           g_hash_table_contains(printer->local_names, word);
}

static void print_local(Printer *printer, const Local *local) {
    const char *name = g_hash_table_lookup(printer->locals, local);
    if (!name) {
        name = local->name;
        for (unsigned i = 2; is_in_use(printer, name); i++)
            name = arena_printf(printer->arena, "%s_%u", local->name, i);
        g_hash_table_insert(printer->locals, (void *)local, (void *)name);
        g_hash_table_add(printer->local_names, (void *)name);
        g_hash_table_add(printer->all_local_names, (void *)name);
    }
    print_identifier(printer, name);
}

static void print_attribute(Printer *printer, const Attribute *attribute) {
    void *found = nullptr;
    bool taken = g_hash_table_lookup_extended(printer->taken, attribute->name, nullptr, &found);
    const Element *element = found;
    if (taken && (!element || element->kind == ELEMENT_GATE || element->kind == ELEMENT_REGISTER))
        print_text(printer, "token.");
    print_identifier(printer, attribute->name);
}

const char *printer_next_stream(Printer *printer, const char *stream) {
    if (!printer->element) return "";

    if (g_str_equal(stream, default_stream(printer->arena, printer->element, ++printer->draws))) return "";

    const char *name = quoted(printer, stream_original(printer->arena, stream), '"');
    unsigned copy = stream_copy_number(stream);
    return copy ? arena_printf(printer->arena, " @ %s[%u]", name, copy) : arena_join(printer->arena, " @ ", name);
}

bool is_symbolic(const Printer *printer, const Expression *constant) {
    if (printer->binds_parameters) return false;
    if (constant->op == OP_PARAMETER) return !constant->parameter->frozen;
    if (is_constant(constant)) return constant->formula && is_symbolic(printer, constant->formula);
    for (uint32_t i = 0; i < constant->count; i++)
        if (is_symbolic(printer, constant->operands[i])) return true;
    return false;
}

static const Expression *as_written(const Printer *printer, const Expression *node) {
    return is_constant(node) && is_symbolic(printer, node) ? node->formula : node;
}

/* A number that becomes exactly this many ticks; null if a double has too few digits for one. */
static const char *time_as_number(Printer *printer, int64_t ticks) {
    Resolution resolution = printer->net->resolution;
    Numeral numeral = time_numeral(ticks, resolution);
    Type type = TYPE_INT;
    Value number = {}, back = {};
    value_parse_any(numeral.text, &type, &number);
    bool exact = !primitive_apply(operator_primitive(OP_TO_TIME, type), number, number, resolution, &back) &&
                 back.integer == ticks && (type == TYPE_INT || strchr(numeral.text, '.'));
    return exact ? arena_join(printer->arena, "", numeral.text) : nullptr;
}

static const char *time_text(Printer *printer, int64_t ticks) {
    const char *number = time_as_number(printer, ticks);
    if (number) return arena_printf(printer->arena, "time(%s)", number);
    int64_t near = 0;
    double units = units_of((double)ticks * 0.9999999, printer->net->resolution);
    real_to_ticks(units, printer->net->resolution, &near);

    /* An int would become other ticks. */
    Numeral real = real_numeral(units);
    return arena_printf(printer->arena, "(time(%s%s) + %s)", real.text, strpbrk(real.text, ".e") ? "" : ".0",
                        time_text(printer, ticks - near));
}

/* `loose` allows a number of a narrower type. */
static const char *constant_text(Printer *printer, const Expression *constant, bool loose) {
    Value value = constant->value;
    if (constant->type == TYPE_BOOL) return value.integer ? "true" : "false";
    if (constant->type == TYPE_TIME && value.integer == NEVER)
        return is_in_use(printer, "never") ? "time(exp(1000))" : "never";
    if (constant->type == TYPE_REAL && value.real == INFINITY && !is_in_use(printer, "inf")) return "inf";
    if (constant->type == TYPE_TIME) {
        const char *number = loose ? time_as_number(printer, value.integer) : nullptr;
        return number ? number : time_text(printer, value.integer);
    }
    if (constant->type == TYPE_INT && value.integer == INT64_MIN) return "(-9223372036854775807 - 1)";
    if (constant->type == TYPE_REAL && !isfinite(value.real))
        return isnan(value.real) ? "sqrt(-1)" : value.real > 0 ? "exp(1000)" : "-exp(1000)";
    Numeral numeral = value_numeral(value, constant->type, printer->net->resolution);
    bool needs_point =
        constant->type == TYPE_REAL && !strpbrk(numeral.text, ".e") && (!loose || g_str_equal(numeral.text, "-0"));
    return arena_join(printer->arena, numeral.text, needs_point ? ".0" : "");
}

static void print_node(Printer *printer, const Expression *node, Precedence least, bool loose);

/* Whether the operand's conversion can go unsaid beside an operand that has the common type already. */
static bool converts_by_itself(const Expression *parent, const Expression *operand) {
    if (is_constant(operand)) return true;
    return is_conversion(operand->op) &&
           (operand->operands[0]->type != TYPE_TIME || operator_facts(parent->op)->signature != TAKES_TIMES);
}

static bool is_loose_operand(const Printer *printer, const Expression *parent, uint32_t index) {
    Signature signature = operator_facts(parent->op)->signature;
    if (signature == TAKES_REALS || parent->op == OP_EXTERNAL) return true;
    if ((signature != TAKES_NUMBERS && signature != TAKES_TIMES) || is_extreme_index(parent->op)) return false;
    const Expression *operand = as_written(printer, parent->operands[index]);
    if (parent->count == 1)
        return signature == TAKES_NUMBERS && operand->op == OP_TO_REAL && operand->operands[0]->type == TYPE_TIME;
    const Expression *other = as_written(printer, parent->operands[1 - index]);
    if (!converts_by_itself(parent, operand)) return false;
    if (!converts_by_itself(parent, other)) return true;
    return is_constant(operand) == is_constant(other) ? index == 1 : is_constant(other) == (operand->type == TYPE_REAL);
}

static void print_call(Printer *printer, const Expression *node) {
    const char *stream = is_draw(node->op) ? printer_next_stream(printer, node->stream) : "";
    print_identifier(printer, node->op == OP_EXTERNAL ? node->external->name : operator_facts(node->op)->spelling);
    print_text(printer, "(");
    if (node->op == OP_EMPIRICAL) print_table_name(printer, node->table);
    for (uint32_t i = 0; i < node->count && node->op != OP_EMPIRICAL; i++) {
        print_text(printer, i ? ", " : "");
        print_node(printer, node->operands[i], BINDS_IF, is_loose_operand(printer, node, i));
    }
    print_text(printer, ")");
    print_text(printer, stream);
}

static void print_operation(Printer *printer, const Expression *node) {
    const OperatorFacts *facts = operator_facts(node->op);
    if (node->op == OP_IF) {
        static const char *const words[] = {"if ", " then ", " else "};
        for (uint32_t i = 0; i < 3; i++) {
            print_text(printer, words[i]);
            print_node(printer, node->operands[i], i < 2 ? BINDS_OR : BINDS_IF, false);
        }
    } else if (node->count == 1) {
        print_text(printer, node->op == OP_NOT ? "not " : "-");
        print_node(printer, node->operands[0], facts->precedence + 1, false);
    } else {
        bool groups_left = node->op != OP_POWER && !is_comparison(node->op);
        print_node(printer, node->operands[0], facts->precedence + !groups_left, is_loose_operand(printer, node, 0));
        g_string_append_printf(printer->out, " %s ", facts->spelling);
        print_node(printer, node->operands[1], facts->precedence + 1, is_loose_operand(printer, node, 1));
    }
}

static void print_index(Printer *printer, const Expression *index) {
    print_text(printer, "[");
    print_expression(printer, index);
    print_text(printer, "]");
}

static void print_form(Printer *printer, const Expression *node) {
    const Expression *const *operands = node->operands;
    switch (node->op) {
    case OP_LOOKUP:
        print_table_name(printer, node->table);
        for (uint32_t i = 0; i < node->count; i++) print_index(printer, operands[i]);
        break;
    case OP_SELECT:
        for (uint32_t i = 1; i < node->count; i++) {
            print_text(printer, i == 1 ? "[" : ", ");
            print_expression(printer, operands[i]);
        }
        print_text(printer, "]");
        print_index(printer, operands[0]);
        break;
    case OP_LET:
        print_text(printer, "let ");
        print_local(printer, node->local);
        print_text(printer, " = ");
        print_node(printer, operands[0], BINDS_OR, false);
        print_text(printer, " in ");
        print_expression(printer, operands[1]);
        break;
    default:
        print_expression(printer, operands[0]);
        print_text(printer, " by ");
        print_expression(printer, operands[1]);
    }
}

static void print_leaf(Printer *printer, const Expression *node) {
    switch (node->op) {
    case OP_PARAMETER: print_identifier(printer, node->parameter->name); break;
    case OP_NOW: print_text(printer, "now"); break;
    case OP_GRID_TIME: print_text(printer, "grid_time()"); break;
    case OP_ATTRIBUTE: print_attribute(printer, node->attribute); break;
    case OP_LOCAL: print_local(printer, node->local); break;
    case OP_COUNT:
    case OP_BLOCKED:
        print_text(printer, node->op == OP_COUNT ? "count(" : "blocked(");
        print_name(printer, node->element->name);
        print_text(printer, ")");
        break;
    case OP_HEAD:
    case OP_TAKEN:
        print_text(printer, node->op == OP_HEAD ? "head(" : "taken(");
        print_name(printer, node->element->name);
        print_text(printer, ").");
        print_identifier(printer, node->attribute->name);
        break;
    default:
        print_name(printer, node->element->name);
        if (node->op == OP_CELL) print_index(printer, node->operands[0]);
    }
}

static void print_node(Printer *printer, const Expression *node, Precedence least, bool loose) {
    node = as_written(printer, node);
    if (loose && is_conversion(node->op)) {
        print_node(printer, node->operands[0], least, false);
        return;
    }
    const char *constant = is_constant(node) ? constant_text(printer, node, loose) : nullptr;
    Precedence own = node->op >= OP_IF ? operator_facts(node->op)->precedence : BINDS_ATOM;
    if (constant && *constant == '-') own = BINDS_NEGATION;
    print_text(printer, own < least ? "(" : "");
    if (constant) print_text(printer, constant);
    else if (node->op == OP_EXTERNAL || node->op >= FIRST_FUNCTION) print_call(printer, node);
    else if (is_form(node->op)) print_form(printer, node);
    else if (node->op >= OP_IF) print_operation(printer, node);
    else print_leaf(printer, node);
    print_text(printer, own < least ? ")" : "");
}

void print_expression(Printer *printer, const Expression *expression) {
    print_node(printer, expression, BINDS_IF, false);
}

void print_convertible(Printer *printer, const Expression *expression) {
    print_node(printer, expression, BINDS_IF, true);
}

static void print_assignment(Printer *printer, const Statement *statement) {
    const Expression *value = statement->value, *target = statement->target;
    print_expression(printer, target);
    if ((value->op == OP_ADD || value->op == OP_SUBTRACT) && !(target->traits & DRAWS) &&
        expression_equal(target, value->operands[0]) &&
        (target->op != OP_CELL || !is_symbolic(printer, value->operands[0]))) {
        print_text(printer, value->op == OP_ADD ? " += " : " -= ");
        print_node(printer, value->operands[1], BINDS_IF, is_loose_operand(printer, value, 1));
        return;
    }
    print_text(printer, " = ");
    print_node(printer, value, BINDS_IF, statement->kind == STATEMENT_ASSIGN);
}

static void print_if(Printer *printer, const Statement *statement, unsigned indent) {
    print_text(printer, "if ");
    print_expression(printer, statement->value);
    print_block(printer, statement->body, indent);
    if (!statement->otherwise.count) return;
    bool chained = statement->otherwise.count == 1 && statement->otherwise.items[0].kind == STATEMENT_IF;
    print_text(printer, chained ? " else " : " else");
    if (chained) print_if(printer, statement->otherwise.items, indent);
    else print_block(printer, statement->otherwise, indent);
}

/* `while [` would begin an assignment to an array of that name. */
static void print_while(Printer *printer, const Statement *loop, unsigned indent) {
    print_text(printer, "while ");
    size_t start = printer->out->len;
    print_expression(printer, loop->value);
    if (printer->out->str[start] == '[') g_string_append_c(g_string_insert_c(printer->out, (gssize)start, '('), ')');
    print_block(printer, loop->body, indent);
}

static void print_statement(Printer *printer, const Statement *statement, unsigned indent) {
    switch (statement->kind) {
    case STATEMENT_IF: print_if(printer, statement, indent); break;
    case STATEMENT_OBSERVE:
        print_text(printer, "observe ");
        print_name(printer, statement->channel->name);
        print_text(printer, " = ");
        print_expression(printer, statement->value);
        break;
    case STATEMENT_WHILE: print_while(printer, statement, indent); break;
    case STATEMENT_FOR:
        print_text(printer, "for ");
        print_expression(printer, statement->target);
        print_text(printer, " in ");
        print_expression(printer, statement->value);
        print_text(printer, "..");
        print_expression(printer, statement->last);
        print_block(printer, statement->body, indent);
        break;
    default: print_text(printer, statement->kind == STATEMENT_LET ? "let " : ""); print_assignment(printer, statement);
    }
}

void print_block(Printer *printer, Block block, unsigned indent) {
    if (block.count == 1 && !block.items[0].body.count) indent = 0;
    print_text(printer, " {");
    EACH_AT (statement, block) {
        if (indent) print_line_break(printer, indent + 1);
        else print_text(printer, statement == block.items ? " " : "; ");
        print_statement(printer, statement, indent ? indent + 1 : 0);
    }
    if (indent) print_line_break(printer, indent);
    print_text(printer, indent ? "}" : " }");
}
