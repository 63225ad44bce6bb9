/* The grammar of files, declarations, clauses and statements. */
#include "model/formats/lan/parser.h"
#include "model/requirements.h"
#include "support/budget.h"

/* A keyword, the node that it starts, and how to read the rest. */
typedef struct {
    const char *keyword;
    NodeKind kind;
    void (*parse)(Parser *parser, Node *node);
} Form;

enum { BLOCK_DEPTH = 12 }; /* a block weighs this many levels, which keeps scopes shallow */

static const Nesting blocks = {200 * BLOCK_DEPTH, "blocks are nested over the limit of 200 levels"};
static const Nesting alternatives = {
    2100, "this chain of `else if` is over the limit of 2000 links\nlook the value up in an array"};

static Node *parse_form(Parser *parser, const Form *forms, const char *what) {
    for (const Form *form = forms; form->keyword; form++) {
        if (!parser_at(parser, form->keyword)) continue;
        Node *node = parser_node(parser, form->kind);
        lexer_advance(&parser->lexer);
        if (form->parse) form->parse(parser, node);
        return node;
    }
    Word word = parser->lexer.word;
    if (word.kind == WORD_NAME) {
        Suggestion suggestion = {.wanted = word_text(parser->arena, word)};
        const char *advice = "write one of:";
        for (const Form *form = forms; form->keyword; form++) {
            suggestion_offer(&suggestion, form->keyword);
            advice = arena_printf(parser->arena, "%s %s", advice, form->keyword);
        }
        fail_unknown(parser->lexer.error, word.location, what, &suggestion, advice);
    }
    parser_refuse(parser, arena_join(parser->arena, "a ", what));
    return parser_node(parser, NODE_BLOCK);
}

static void skip_ends(Parser *parser) {
    while (parser->lexer.word.kind == WORD_END) lexer_advance(&parser->lexer);
}

static bool at_item_end(const Parser *parser) { return parser->lexer.word.kind <= WORD_END || parser_at(parser, "}"); }

static void parse_items(Parser *parser, Node *block, ParseItem *item) {
    Node **end = &block->child;
    for (skip_ends(parser); !at_item_end(parser); skip_ends(parser)) {
        *end = item(parser);
        end = &(*end)->next;
        if (parser_at(parser, "="))
            fail(parser->lexer.error, parser->lexer.word.location, "unexpected `=`\nto compare, write `==`");
        if (!at_item_end(parser) && !parser->lexer.after_brace) parser_refuse(parser, "a line end or `;`");
    }
}

/* block: "{" items "}" */
static Node *parse_block(Parser *parser, ParseItem *item) {
    Node *block = parser_node(parser, NODE_BLOCK);
    unsigned depth = parser->depth;
    parser->depth += BLOCK_DEPTH - 1;
    parser_descend(parser, &blocks);
    parser_expect(parser, "{");
    parse_items(parser, block, item);
    if (!parser_accept(parser, "}")) fail(parser->lexer.error, block->location, "this `{` is never closed\nadd a `}`");
    parser->depth = depth;
    return block;
}

static void add_expression(Parser *parser, Node *node) { node_add(node, parse_expression(parser)); }

static void add_name(Parser *parser, Node *node) { node_add(node, parse_name(parser)); }

static void add_definition(Parser *parser, Node *node) {
    add_name(parser, node);
    parser_expect(parser, "=");
    add_expression(parser, node);
}

static void add_setting(Parser *parser, Node *node) {
    node->text = parse_identifier(parser);
    parser_expect(parser, "=");
    add_expression(parser, node);
}

static Node *parse_setting(Parser *parser) {
    Node *setting = parser_node(parser, NODE_SETTING);
    add_setting(parser, setting);
    return setting;
}

static Node *parse_optional_settings(Parser *parser) {
    return parser_accept(parser, "(") ? parse_list(parser, NODE_BLOCK, parse_setting, ")")
                                      : parser_node(parser, NODE_BLOCK);
}

static Node *parse_type(Parser *parser) {
    Node *node = parser_node(parser, NODE_TYPE);
    Suggestion suggestion = {.wanted = parse_identifier(parser)};
    for (Type type = 0; type <= TYPE_TIME; type++) {
        node->type = type;
        if (g_str_equal(suggestion.wanted, type_name(type))) return node;
        suggestion_offer(&suggestion, type_name(type));
    }
    fail_unknown(parser->lexer.error, node->location, "type", &suggestion, "the types are int, real, bool and time");
    return node;
}

/* for: "for" IDENTIFIER "in" expression ".." expression block */
static void add_for(Parser *parser, Node *node, ParseItem *item) {
    node->text = parse_identifier(parser);
    parser_expect(parser, "in");
    add_expression(parser, node);
    parser_expect(parser, "..");
    add_expression(parser, node);
    node_add(node, parse_block(parser, item));
}

/* if: "if" expression block [ "else" (block | if) ] */
static void add_if(Parser *parser, Node *node, ParseItem *item) {
    add_expression(parser, node);
    node_add(node, parse_block(parser, item));
    Node *otherwise = parser_node(parser, NODE_BLOCK);
    if (parser_accept(parser, "else")) {
        if (!parser_at(parser, "if")) otherwise = parse_block(parser, item);
        else if (parser_descend(parser, &alternatives)) node_add(otherwise, item(parser)), parser->depth--;
    }
    node_add(node, otherwise);
}

static Node *parse_statement(Parser *parser);

static void add_statement_for(Parser *parser, Node *node) { add_for(parser, node, parse_statement); }

static void add_statement_if(Parser *parser, Node *node) { add_if(parser, node, parse_statement); }

/* Keywords are contextual: `let = 1` assigns to a register named `let`. */
static bool at_assignment(const Parser *parser) {
    Parser ahead = *parser;
    lexer_advance(&ahead.lexer);
    return parser_at_name(parser) && !parser_at_name(&ahead);
}

static Node *parse_statement(Parser *parser) {
    static const Form forms[] = {{"let", NODE_LET, add_setting},
                                 {"observe", NODE_OBSERVE, add_definition},
                                 {"if", NODE_IF, add_statement_if},
                                 {"for", NODE_FOR, add_statement_for},
                                 {0}};
    if (!at_assignment(parser)) return parse_form(parser, forms, "statement");
    Node *node = parser_node(parser, NODE_ASSIGN);
    add_name(parser, node);
    node->op = parser_accept(parser, "+=") ? OP_ADD : parser_accept(parser, "-=") ? OP_SUBTRACT : OP_CONSTANT;
    if (!node->op) parser_expect(parser, "=");
    add_expression(parser, node);
    return node;
}

static void add_statements(Parser *parser, Node *node) { node_add(node, parse_block(parser, parse_statement)); }

static Node *parse_arc_count(Parser *parser) {
    if (parser->lexer.word.kind == WORD_NUMBER) return parse_number(parser);
    if (parser_accept(parser, "(")) {
        Node *count = parse_expression(parser);
        parser_expect(parser, ")");
        return count;
    }
    Node *one = parser_node(parser, NODE_LITERAL);
    one->value.integer = 1;
    return one;
}

/* arc: [ NUMBER | "(" expression ")" ] name [ "where" expression ] */
static void add_arcs(Parser *parser, Node *node) {
    Node **end = &node->child;
    do {
        Node *arc = *end = parser_node(parser, NODE_ARC);
        end = &arc->next;
        node_add(arc, parse_arc_count(parser));
        add_name(parser, arc);
        if (node->kind == NODE_FROM && parser_accept(parser, "where")) add_expression(parser, arc);
        else if (parser_at_name(parser))
            fail(parser->lexer.error, parser->lexer.word.location,
                 "expected `,`, `;` or a line end after the position\n"
                 "separate clauses with `;`, and put a count that is not a number in parentheses: `from (n) parts`");
    } while (parser_accept(parser, ","));
}

static Node *parse_initial_token(Parser *parser) {
    parser_expect(parser, "{");
    return parse_list(parser, NODE_BLOCK, parse_setting, "}");
}

static void add_marking(Parser *parser, Node *node) {
    if (parser_accept(parser, "[")) node_add(node, parse_list(parser, NODE_LIST, parse_initial_token, "]"));
    else add_expression(parser, node);
}

static void add_identifier(Parser *parser, Node *node) { node->text = parse_identifier(parser); }

static void add_weight(Parser *parser, Node *node) {
    add_expression(parser, node);
    if (parser_accept(parser, "among")) add_name(parser, node);
}

static void add_rate(Parser *parser, Node *node) {
    add_expression(parser, node);
    node_add(node, parse_stream(parser));
}

static void add_when(Parser *parser, Node *node) {
    parser_expect(parser, "when");
    add_expression(parser, node);
}

#define EVENT_CLAUSES \
    {"from", NODE_FROM, add_arcs}, {"to", NODE_TO, add_arcs}, {"match", NODE_MATCH, add_identifier}, \
        {"when", NODE_WHEN, add_expression}, {"priority", NODE_PRIORITY, add_expression}, \
        {"weight", NODE_WEIGHT, add_weight},

static Node *parse_transition_clause(Parser *parser) {
    static const Form forms[] = {EVENT_CLAUSES{"do", NODE_FINISH, add_statements},
                                 {"after", NODE_DELAY, add_expression},
                                 {"rate", NODE_RATE, add_rate},
                                 {0}};
    return parse_form(parser, forms, "clause of a transition");
}

static Node *parse_activity_clause(Parser *parser) {
    static const Form forms[] = {EVENT_CLAUSES{"servers", NODE_CAPACITY, add_expression},
                                 {"delay", NODE_DELAY, add_expression},
                                 {"until", NODE_UNTIL, add_expression},
                                 {"pause", NODE_PAUSE, add_when},
                                 {"start", NODE_START, add_statements},
                                 {"finish", NODE_FINISH, add_statements},
                                 {"initial", NODE_INITIAL, add_marking},
                                 {0}};
    return parse_form(parser, forms, "clause of an activity");
}

static void add_event(Parser *parser, Node *node) {
    add_name(parser, node);
    ParseItem *clause = node->kind == NODE_ACTIVITY ? parse_activity_clause : parse_transition_clause;
    node_add(node, parse_block(parser, clause)->child);
}

static void add_position(Parser *parser, Node *node) {
    static const Form forms[] = {{"capacity", NODE_CAPACITY, add_expression},
                                 {"lifo", NODE_LIFO, NULL},
                                 {"by", NODE_BY, add_expression},
                                 {"initial", NODE_INITIAL, add_marking},
                                 {0}};
    add_name(parser, node);
    for (Node *last = node->child; !at_item_end(parser); last = last->next)
        last->next = node->kind == NODE_QUEUE ? parse_form(parser, forms, "clause of a queue")
                                              : parse_form(parser, forms + 3, "clause of a place");
}

/* register: "register" name [ ":" type [ "[" expression "]" ] ] "=" (expression | list) [ "flow" expression ] */
static void add_register(Parser *parser, Node *node) {
    add_name(parser, node);
    Node *type = parser_accept(parser, ":") ? parse_type(parser) : NULL;
    if (type && parser_accept(parser, "[")) {
        add_expression(parser, type);
        parser_expect(parser, "]");
    }
    parser_expect(parser, "=");
    if (parser_accept(parser, "[")) node_add(node, parse_list(parser, NODE_LIST, parse_expression, "]"));
    else add_expression(parser, node);
    node_add(node, type);
    Node *flow = parser_node(parser, NODE_FLOW);
    if (parser_accept(parser, "flow")) node_add(node, node_add(flow, parse_expression(parser)));
}

static void add_type(Parser *parser, Node *node) {
    parser_expect(parser, ":");
    node_add(node, parse_type(parser));
}

static Node *parse_attribute(Parser *parser) {
    Node *attribute = parser_node(parser, NODE_ATTRIBUTE);
    add_identifier(parser, attribute);
    add_type(parser, attribute);
    return attribute;
}

static void add_attributes(Parser *parser, Node *node) {
    parser_expect(parser, "{");
    node->child = parse_list(parser, NODE_BLOCK, parse_attribute, "}")->child;
}

static Node *parse_bindings(Parser *parser);

/* binding: name "=" name | "for" IDENTIFIER "in" expression ".." expression "{" bindings "}" */
static Node *parse_binding(Parser *parser) {
    Node *node = parser_node(parser, NODE_BINDING);
    if (!at_assignment(parser) && parser_accept(parser, "for")) {
        node->kind = NODE_FOR;
        add_for(parser, node, parse_bindings);
        return node;
    }
    add_name(parser, node);
    parser_expect(parser, "=");
    add_name(parser, node);
    return node;
}

/* One line of bindings. */
static Node *parse_bindings(Parser *parser) {
    Node *line = parser_node(parser, NODE_BLOCK), **end = &line->child;
    do {
        *end = parse_binding(parser);
        end = &(*end)->next;
    } while (parser_accept(parser, ",") && !at_item_end(parser));
    return line;
}

/* part: "part" name "=" IDENTIFIER [ "(" settings ")" ] [ "{" bindings "}" ] */
static void add_part(Parser *parser, Node *node) {
    if (node->kind == NODE_INLINE_PART) parser_expect(parser, "part");
    add_name(parser, node);
    parser_expect(parser, "=");
    Node *net = parser_node(parser, NODE_NAME);
    add_identifier(parser, net);
    node_add(node_add(node, net), parse_optional_settings(parser));
    node_add(node, parser_at(parser, "{") ? parse_block(parser, parse_bindings) : parser_node(parser, NODE_BLOCK));
}

static void add_names(Parser *parser, Node *node) {
    Node **end = &node->child;
    do {
        *end = parse_name(parser);
        end = &(*end)->next;
    } while (parser_accept(parser, ","));
}

/* requires: "requires" ( "next_event_clock" | ("unblocked" | "private") names | "sealed" [ names ] ) */
static void add_requirement(Parser *parser, Node *node) {
    if (parser_accept(parser, "next_event_clock")) {
        node->kind = NODE_REQUIRES_CLOCK;
        return;
    }

    for (Requirement requirement = 0; requirement < REQUIREMENTS; requirement++) {
        if (!parser_accept(parser, requirement_word(requirement))) continue;
        node->value.integer = requirement;
        if (requirement != REQUIRE_SEALED || !at_item_end(parser)) add_names(parser, node);
        return;
    }
    parser_refuse(parser, "`next_event_clock`, `unblocked`, `private` or `sealed`");
}

static void add_channel(Parser *parser, Node *node) {
    add_name(parser, node);
    add_type(parser, node);
}

static void add_extern(Parser *parser, Node *node) {
    add_identifier(parser, node);
    parser_expect(parser, "(");
    node_add(node, parse_list(parser, NODE_BLOCK, parse_type, ")"));
    add_type(parser, node);
}

static Node *parse_declaration(Parser *parser);

static void add_declaration_for(Parser *parser, Node *node) { add_for(parser, node, parse_declaration); }

static void add_declaration_if(Parser *parser, Node *node) { add_if(parser, node, parse_declaration); }

static Node *parse_declaration(Parser *parser) {
    static const Form forms[] = {{"queue", NODE_QUEUE, add_position},
                                 {"transition", NODE_TRANSITION, add_event},
                                 {"activity", NODE_ACTIVITY, add_event},
                                 {"place", NODE_PLACE, add_position},
                                 {"input", NODE_INPUT, add_name},
                                 {"output", NODE_OUTPUT, add_name},
                                 {"register", NODE_REGISTER, add_register},
                                 {"gate", NODE_GATE, add_definition},
                                 {"token", NODE_TOKEN, add_attributes},
                                 {"const", NODE_CONST, add_definition},
                                 {"part", NODE_PART, add_part},
                                 {"inline", NODE_INLINE_PART, add_part},
                                 {"order", NODE_ORDER, add_names},
                                 {"watch", NODE_WATCH, add_definition},
                                 {"channel", NODE_CHANNEL, add_channel},
                                 {"stop", NODE_STOP, add_when},
                                 {"resolution", NODE_RESOLUTION, add_expression},
                                 {"step", NODE_STEP, add_expression},
                                 {"untimed", NODE_UNTIMED, NULL},
                                 {"requires", NODE_REQUIRES, add_requirement},
                                 {"extern", NODE_EXTERN, add_extern},
                                 {"for", NODE_FOR, add_declaration_for},
                                 {"if", NODE_IF, add_declaration_if},
                                 {0}};
    return parse_form(parser, forms, "declaration");
}

static void add_net(Parser *parser, Node *node) {
    add_identifier(parser, node);
    node_add(node, parse_optional_settings(parser));
    node_add(node, parse_block(parser, parse_declaration));
}

static void add_import(Parser *parser, Node *node) { node->text = parse_string(parser); }

static Node *parse_top(Parser *parser) {
    static const Form forms[] = {{"net", NODE_NET, add_net}, {"import", NODE_IMPORT, add_import}, {0}};
    return parse_form(parser, forms, "top-level declaration");
}

const Node *parse_file(Arena *arena, const Source *source, LanError **error) {
    Parser parser = {lexer_start(source, error), arena, reading_budget(), 0};
    Node *file = parser_node(&parser, NODE_BLOCK);
    parse_items(&parser, file, parse_top);
    if (parser.lexer.word.kind != WORD_END_OF_TEXT) parser_refuse(&parser, "`net` or `import`");
    return *error ? NULL : file;
}
