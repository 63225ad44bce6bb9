/* The grammar of files, declarations, clauses and statements. */
#include "model/formats/lan/parser.h"
#include "model/requirements.h"

static const Nesting alternatives = {
    2100, "this chain of `else if` is over the limit of 2000 links\nlook the value up in an array"};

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

/* A node that no keyword starts. */
static Node *parse_node(Parser *parser, NodeKind kind, void (*add)(Parser *parser, Node *node)) {
    Node *node = node_open(parser, kind);
    add(parser, node);
    return node_close(parser, node);
}

static Node *parse_setting(Parser *parser) { return parse_node(parser, NODE_SETTING, add_setting); }

static Node *parse_optional_settings(Parser *parser) {
    if (!parser_at(parser, "(")) return node_implied(parser, NODE_SETTINGS);
    return parse_list(parser, NODE_SETTINGS, "()", parse_setting);
}

static Node *parse_type(Parser *parser) {
    Node *node = node_open(parser, NODE_TYPE);
    Suggestion suggestion = {.wanted = parse_identifier(parser)};
    for (Type type = 0; type <= TYPE_TIME; type++) {
        node->type = type;
        if (g_str_equal(suggestion.wanted, type_name(type))) return node_close(parser, node);
        suggestion_offer(&suggestion, type_name(type));
    }

    if (!parser_at_kind(parser, LEXEME_STRAY))
        fail_unknown(&parser->mistakes->pending, node->location, "type", &suggestion,
                     "the types are int, real, bool and time");
    parser_refuse(parser, "a type");
    return node;
}

/* The blocks of a `for` and an `if` hold the same kind of items as the block around them. */
static Node *parse_inner_block(Parser *parser) { return parse_block(parser, parser->block->items); }

/* for: "for" IDENTIFIER "in" expression ".." expression block */
static void add_for(Parser *parser, Node *node) {
    parse_range(parser, node);
    node_add(node, parse_inner_block(parser));
}

static Node *parse_else(Parser *parser) {
    if (!parser_accept(parser, "else")) return node_implied(parser, NODE_BLOCK);
    if (!parser_at(parser, "if")) return parse_inner_block(parser);

    Node *block = node_implied(parser, NODE_BLOCK);
    if (parser_descend(parser, &alternatives)) node_add(block, parse_item(parser, parser->block->items));
    parser->depth--;
    return node_close(parser, block);
}

/* if: "if" expression block [ "else" (block | if) ] */
static void add_if(Parser *parser, Node *node) {
    add_expression(parser, node);
    node_add(node, parse_inner_block(parser));
    node_add(node, parse_else(parser));
}

/* while: "while" expression block */
static void add_while(Parser *parser, Node *node) {
    add_expression(parser, node);
    node_add(node, parse_inner_block(parser));
}

/* Keywords are contextual: `let = 1` assigns to a register named `let`. */
static bool at_assignment(const Parser *parser) {
    Lexeme next = lexer_peek(&parser->lexer);
    if (!parser_at(parser, "while")) return parser_at_name(parser) && !lexeme_is_name(next);
    return lexeme_is(next, "=") || lexeme_is(next, "+=") || lexeme_is(next, "-=") || lexeme_is(next, "[") ||
           lexeme_is(next, ".");
}

/* assignment: name ("=" | "+=" | "-=") expression */
static void add_assignment(Parser *parser, Node *node) {
    add_name(parser, node);
    if (parser_accept(parser, "+=")) node->op = OP_ADD;
    else if (parser_accept(parser, "-=")) node->op = OP_SUBTRACT;
    else parser_expect(parser, "=");
    add_expression(parser, node);
}

static Node *parse_statement(Parser *parser);

static const Form statement_forms[] = {{"let", NODE_LET, add_setting},   {"observe", NODE_OBSERVE, add_definition},
                                       {"if", NODE_IF, add_if},          {"for", NODE_FOR, add_for},
                                       {"while", NODE_WHILE, add_while}, {0}};
static const Items statements = {"statement", statement_forms, parse_statement};

static Node *parse_statement(Parser *parser) {
    return at_assignment(parser) ? parse_node(parser, NODE_ASSIGN, add_assignment) : parse_form(parser, &statements);
}

static void add_statements(Parser *parser, Node *node) { node_add(node, parse_block(parser, &statements)); }

static Node *parse_arc_count(Parser *parser) {
    if (parser_at_kind(parser, LEXEME_NUMBER)) return parse_number(parser);
    if (parser_at(parser, "(")) return parse_parenthesized(parser);

    Node *one = node_implied(parser, NODE_LITERAL);
    one->value.integer = 1;
    return one;
}

static void add_optional(Parser *parser, Node *parent, const char *keyword, NodeKind kind) {
    if (!parser_at(parser, keyword)) return;

    Node *node = node_open(parser, kind);
    parser_advance(parser);
    add_expression(parser, node);
    node_add(parent, node_close(parser, node));
}

/* arc: [ NUMBER | "(" expression ")" ] name [ "where" expression ] [ "by" expression ] [ "if" expression ] */
static Node *parse_arc(Parser *parser, NodeKind clause) {
    Node *arc = node_open(parser, NODE_ARC);
    node_add(arc, parse_arc_count(parser));
    add_name(parser, arc);
    if (clause != NODE_TO && clause != NODE_LOAD && parser_accept(parser, "where")) add_expression(parser, arc);
    if (clause == NODE_FROM || clause == NODE_BORROW) add_optional(parser, arc, "by", NODE_BY);
    if (clause == NODE_FROM || clause == NODE_TO) add_optional(parser, arc, "if", NODE_WHEN);
    return node_close(parser, arc);
}

static void add_arcs(Parser *parser, Node *node) {
    Node **end = &node->child;
    do {
        *end = parse_arc(parser, node->kind);
        bool ends_with_position = !(*end)->child->next->next;
        end = &(*end)->next;
        if (ends_with_position && parser_at_name(parser))
            parser_fail(
                parser,
                "expected `,`, `;` or a line end after the position\n"
                "separate clauses with `;`, and put a count that is not a number in parentheses: `from (n) parts`");
    } while (parser_accept(parser, ","));
}

/* load: "load" arc "into" name; unload: "unload" arc "to" name */
static void add_cargo(Parser *parser, Node *node) {
    node_add(node, parse_arc(parser, node->kind));
    parser_expect(parser, node->kind == NODE_LOAD ? "into" : "to");
    add_name(parser, node);
}

static Node *parse_initial_token(Parser *parser) { return parse_list(parser, NODE_SETTINGS, "{}", parse_setting); }

static Node *parse_initial_tokens(Parser *parser) { return parse_repeatable(parser, parse_initial_token); }

static void add_marking(Parser *parser, Node *node) {
    if (parser_at(parser, "[")) node_add(node, parse_list(parser, NODE_LIST, "[]", parse_initial_tokens));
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
        {"weight", NODE_WEIGHT, add_weight}, {"load", NODE_LOAD, add_cargo}, {"unload", NODE_UNLOAD, add_cargo},

static const Form transition_forms[] = {EVENT_CLAUSES{"do", NODE_FINISH, add_statements},
                                        {"after", NODE_DELAY, add_expression},
                                        {"rate", NODE_RATE, add_rate},
                                        {0}};
static const Items transition_clauses = {"clause of a transition", transition_forms};

static const Form activity_forms[] = {EVENT_CLAUSES{"servers", NODE_CAPACITY, add_expression},
                                      {"delay", NODE_DELAY, add_expression},
                                      {"borrow", NODE_BORROW, add_arcs},
                                      {"until", NODE_UNTIL, add_expression},
                                      {"pause", NODE_PAUSE, add_when},
                                      {"start", NODE_START, add_statements},
                                      {"finish", NODE_FINISH, add_statements},
                                      {"initial", NODE_INITIAL, add_marking},
                                      {0}};
static const Items activity_clauses = {"clause of an activity", activity_forms};

static void add_event(Parser *parser, Node *node) {
    add_name(parser, node);
    node_add(node, parse_block(parser, node->kind == NODE_ACTIVITY ? &activity_clauses : &transition_clauses)->child);
}

static const Form queue_forms[] = {{"capacity", NODE_CAPACITY, add_expression},
                                   {"lifo", NODE_LIFO, nullptr},
                                   {"by", NODE_BY, add_expression},
                                   {"initial", NODE_INITIAL, add_marking},
                                   {0}};
static const Items queue_clauses = {"clause of a queue", queue_forms};

static const Form place_forms[] = {{"initial", NODE_INITIAL, add_marking}, {0}};
static const Items place_clauses = {"clause of a place", place_forms};

static void add_position(Parser *parser, Node *node) {
    add_name(parser, node);
    for (Node *last = node->child; !parser_at_item_end(parser); last = last->next)
        last->next = parse_form(parser, node->kind == NODE_QUEUE ? &queue_clauses : &place_clauses);
}

static Node *parse_register_type(Parser *parser) {
    Node *type = parse_type(parser);
    if (!parser_accept(parser, "[")) return type;

    add_expression(parser, type);
    parser_expect(parser, "]");
    return node_close(parser, type);
}

static const Form register_forms[] = {{"flow", NODE_FLOW, add_expression}, {0}};
static const Items register_clauses = {"clause of a register", register_forms};

/* register: "register" name [ ":" type [ "[" expression "]" ] ] "=" (expression | list) [ "flow" expression ] */
static void add_register(Parser *parser, Node *node) {
    add_name(parser, node);
    if (parser_accept(parser, ":")) node_add(node, parse_register_type(parser));

    parser_expect(parser, "=");
    add_expression(parser, node);
    if (form_of(&register_clauses, parser->lexer.lexeme)) node_add(node, parse_form(parser, &register_clauses));
}

static void add_type(Parser *parser, Node *node) {
    parser_expect(parser, ":");
    node_add(node, parse_type(parser));
}

static void add_attribute(Parser *parser, Node *node) {
    add_identifier(parser, node);
    add_type(parser, node);
}

static Node *parse_attribute(Parser *parser) { return parse_node(parser, NODE_ATTRIBUTE, add_attribute); }

/* attribute: [ "hidden" ] IDENTIFIER ":" type */
static Node *parse_token_attribute(Parser *parser) {
    Node *node = node_open(parser, NODE_ATTRIBUTE);
    node->hidden = lexeme_is_name(lexer_peek(&parser->lexer)) && parser_accept(parser, "hidden");
    add_attribute(parser, node);
    return node_close(parser, node);
}

static void add_attributes(Parser *parser, Node *node) {
    node->child = parse_list(parser, NODE_LIST, "{}", parse_token_attribute)->child;
}

static void add_binding(Parser *parser, Node *node) {
    add_name(parser, node);
    parser_expect(parser, "=");
    add_name(parser, node);
}

static Node *parse_binding_line(Parser *parser);

static const Form binding_forms[] = {{"for", NODE_FOR, add_for}, {0}};
static const Items bindings = {"binding", binding_forms, parse_binding_line};

/* binding: name "=" name | for */
static Node *parse_binding(Parser *parser) {
    bool is_loop = parser_at(parser, "for") && !at_assignment(parser);
    return is_loop ? parse_form(parser, &bindings) : parse_node(parser, NODE_BINDING, add_binding);
}

static Node *parse_binding_line(Parser *parser) {
    Node *line = node_implied(parser, NODE_BLOCK), **end = &line->child;
    do {
        *end = parse_binding(parser);
        end = &(*end)->next;
    } while (parser_accept(parser, ",") && !parser_at_item_end(parser));
    return node_close(parser, line);
}

/* part: "part" name "=" IDENTIFIER [ "(" settings ")" ] [ "{" bindings "}" ] */
static void add_part(Parser *parser, Node *node) {
    if (node->kind == NODE_INLINE_PART) parser_expect(parser, "part");
    add_name(parser, node);
    parser_expect(parser, "=");
    node_add(node, parse_node(parser, NODE_NAME, add_identifier));
    node_add(node, parse_optional_settings(parser));
    node_add(node, parser_at(parser, "{") ? parse_block(parser, &bindings) : node_implied(parser, NODE_BLOCK));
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
        if (requirement != REQUIRE_SEALED || !parser_at_item_end(parser)) add_names(parser, node);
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
    node_add(node, parse_list(parser, NODE_ARGUMENTS, "()", parse_type));
    add_type(parser, node);
}

/* function: "function" IDENTIFIER "(" attributes ")" [ ":" type ] "=" expression */
static void add_function(Parser *parser, Node *node) {
    add_identifier(parser, node);
    node_add(node, parse_list(parser, NODE_ARGUMENTS, "()", parse_attribute));
    if (parser_at(parser, ":")) add_type(parser, node);
    parser_expect(parser, "=");
    add_expression(parser, node);
}

static const Form declaration_forms[] = {{"queue", NODE_QUEUE, add_position},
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
                                         {"assume", NODE_ASSUME, add_expression},
                                         {"resolution", NODE_RESOLUTION, add_expression},
                                         {"step", NODE_STEP, add_expression},
                                         {"untimed", NODE_UNTIMED, nullptr},
                                         {"resampled", NODE_RESAMPLED, nullptr},
                                         {"requires", NODE_REQUIRES, add_requirement},
                                         {"extern", NODE_EXTERN, add_extern},
                                         {"function", NODE_FUNCTION, add_function},
                                         {"for", NODE_FOR, add_for},
                                         {"if", NODE_IF, add_if},
                                         {0}};
static const Items declarations = {"declaration", declaration_forms, .declares = true};

/* A mistake among them must not hide the whole net. */
static Node *parse_parameters(Parser *parser) {
    if (parser_has_failed(parser)) return nullptr;

    Lexer start = parser->lexer;
    Node *parameters = parse_optional_settings(parser);
    return parser_has_failed(parser) ? recover_before_block(parser, start) : parameters;
}

/* net: "net" IDENTIFIER [ "(" settings ")" ] block */
static void add_net(Parser *parser, Node *node) {
    parser->recovery.net = node;
    parser->recovery.is_lost = false;

    add_identifier(parser, node);
    node_add(node, parse_parameters(parser));
    node_add(node, parse_block(parser, &declarations));
}

static void add_import(Parser *parser, Node *node) { node->text = parse_string(parser); }

static const Form top_level_forms[] = {{"net", NODE_NET, add_net}, {"import", NODE_IMPORT, add_import}, {0}};
static const Items top_level = {"top-level declaration", top_level_forms};

const Node *parse_file(Arena *arena, const Source *source, bool keeps_parentheses, Mistakes *mistakes) {
    Parser parser = parser_start(arena, source, mistakes);
    parser.keeps_parentheses = keeps_parentheses;
    return parse_whole_text(&parser, &top_level);
}
