#include "model/formats/lan/parser.h"

#include "support/budget.h"

#include <string.h>

/* This leaves room for a few blocks around the deepest expression. */
static const Nesting expressions = {2600,
                                    "this expression is nested over the limit of 2500 levels\n"
                                    "split it up; each operator of a chain counts, and so do the blocks around it"};

Node *parser_node(Parser *parser, NodeKind kind) {
    Node *node = NEW(parser->arena, Node);
    node->kind = kind;
    node->location = parser->lexer.word.location;
    if (arena_size(parser->arena) + node->location.offset <= parser->budget) return node;
    fail_over_budget(parser->lexer.error, node->location);
    parser->lexer.word.kind = WORD_END_OF_TEXT;
    return node;
}

Node *node_add(Node *parent, Node *child) {
    Node **end = &parent->child;
    while (*end) end = &(*end)->next;
    *end = child;
    return parent;
}

bool parser_at(const Parser *parser, const char *text) { return word_is(parser->lexer.word, text); }

bool parser_at_name(const Parser *parser) {
    Word word = parser->lexer.word;
    return word.kind == WORD_QUOTED_NAME ? word.length > 2 : word.kind == WORD_NAME && !word_is_reserved(word);
}

bool parser_accept(Parser *parser, const char *text) {
    if (!parser_at(parser, text)) return false;
    lexer_advance(&parser->lexer);
    return true;
}

void parser_refuse(Parser *parser, const char *wanted) {
    Word word = parser->lexer.word;
    LanError **error = parser->lexer.error;
    if (word.kind == WORD_END_OF_TEXT) fail(error, word.location, "expected %s, but the text ends here", wanted);
    else if (!word.length) fail(error, word.location, "expected %s, but the line ends here", wanted);
    else
        fail(error, word.location, "expected %s, found `%.*s`%s", wanted, (int)MIN(word.length, 60), word.text,
             word_is_reserved(word) ? "\nit is a reserved word; as a name, write it in backticks" : "");
    lexer_advance(&parser->lexer);
}

void parser_expect(Parser *parser, const char *text) {
    if (!parser_accept(parser, text)) parser_refuse(parser, arena_printf(parser->arena, "`%s`", text));
}

bool parser_descend(Parser *parser, const Nesting *nesting) {
    if (++parser->depth <= nesting->deepest) return true;
    fail(parser->lexer.error, parser->lexer.word.location, "%s", nesting->refusal);
    lexer_advance(&parser->lexer);
    return false;
}

static const char *take_text(Parser *parser, bool there, const char *wanted) {
    if (!there) {
        parser_refuse(parser, wanted);
        return "";
    }
    const char *text = word_text(parser->arena, parser->lexer.word);
    lexer_advance(&parser->lexer);
    return text;
}

const char *parse_identifier(Parser *parser) { return take_text(parser, parser_at_name(parser), "a name"); }

const char *parse_string(Parser *parser) {
    return take_text(parser, parser->lexer.word.kind == WORD_STRING, "a text in double quotes");
}

Node *parse_list(Parser *parser, NodeKind kind, ParseItem *item, const char *close) {
    Node *list = parser_node(parser, kind), **end = &list->child;
    while (!*parser->lexer.error && !parser_accept(parser, close)) {
        *end = item(parser);
        end = &(*end)->next;
        if (parser->lexer.word.kind == WORD_END)
            while (parser->lexer.word.kind == WORD_END) lexer_advance(&parser->lexer);
        else if (!parser_accept(parser, ",") && !parser_at(parser, close))
            parser_refuse(parser, arena_printf(parser->arena, "`,` or `%s`", close));
    }
    return list;
}

static Node *parse_member(Parser *parser) {
    Node *member = parser_node(parser, NODE_MEMBER);
    member->text = parse_identifier(parser);
    return member;
}

/* name: IDENTIFIER { "[" expression "]" | "." IDENTIFIER } */
Node *parse_name(Parser *parser) {
    Node *name = parser_node(parser, NODE_NAME);
    name->text = parse_identifier(parser);
    for (Node **end = &name->child;; end = &(*end)->next) {
        if (parser_accept(parser, ".")) *end = parse_member(parser);
        else if (parser_accept(parser, "[")) {
            *end = parser_node(parser, NODE_INDEX);
            (*end)->child = parse_expression(parser);
            parser_expect(parser, "]");
        } else return name;
    }
}

Node *parse_number(Parser *parser) {
    Node *literal = parser_node(parser, NODE_LITERAL);
    const char *text = word_text(parser->arena, parser->lexer.word);
    if (!value_parse_any(text, &literal->type, &literal->value) ||
        (literal->type == TYPE_REAL && !strpbrk(text, ".eE")))
        fail(parser->lexer.error, literal->location,
             "this number is too large\nan int has 64 bits, and a real goes up to 1.7e308");
    lexer_advance(&parser->lexer);
    return literal;
}

Node *parse_stream(Parser *parser) {
    if (!parser_accept(parser, "@")) return NULL;
    Node *stream = parser_node(parser, NODE_STREAM);
    stream->text = parse_string(parser);
    return stream;
}

/* call: IDENTIFIER "(" expressions ")" [ "." IDENTIFIER | "@" STRING ] */
static Node *parse_name_or_call(Parser *parser) {
    Node *node = parse_name(parser);
    if (node->child || !parser_accept(parser, "(")) return node;
    node->kind = NODE_CALL;
    node_add(node, parse_list(parser, NODE_BLOCK, parse_expression, ")"));
    if (parser_accept(parser, ".")) return node_add(node, parse_member(parser));
    return is_draw(operator_named(node->text)) ? node_add(node, parse_stream(parser)) : node;
}

static Node *start_operation(Parser *parser, Operator op) {
    Node *node = parser_node(parser, NODE_OPERATION);
    node->op = op;
    lexer_advance(&parser->lexer);
    return node;
}

static Node *parse_if(Parser *parser) {
    Node *node = start_operation(parser, OP_IF);
    node_add(node, parse_expression(parser));
    parser_expect(parser, "then");
    node_add(node, parse_expression(parser));
    parser_expect(parser, "else");
    return node_add(node, parse_expression(parser));
}

static Node *parse_binding_at_least(Parser *parser, Precedence least);

static Node *parse_operand(Parser *parser) {
    if (parser->lexer.word.kind == WORD_NUMBER) return parse_number(parser);
    if (parser_at_name(parser)) return parse_name_or_call(parser);
    if (parser_at(parser, "now")) return start_operation(parser, OP_NOW);
    if (parser_at(parser, "if")) return parse_if(parser);
    if (parser_at(parser, "not") || parser_at(parser, "-")) {
        Node *node = start_operation(parser, parser_at(parser, "-") ? OP_NEGATE : OP_NOT);
        return node_add(node, parse_binding_at_least(parser, operator_facts(node->op)->precedence));
    }
    if (parser_accept(parser, "(")) {
        Node *inner = parse_expression(parser);
        parser_expect(parser, ")");
        return inner;
    }
    Node *literal = parser_node(parser, NODE_LITERAL);
    literal->type = TYPE_BOOL;
    literal->value.integer = parser_accept(parser, "true");
    if (!literal->value.integer && !parser_accept(parser, "false")) parser_refuse(parser, "an expression");
    return literal;
}

static Operator binary_operator_here(const Parser *parser) {
    for (Operator op = OP_OR; op <= OP_POWER; op++)
        if (operator_facts(op)->arity == 2 && parser_at(parser, operator_facts(op)->spelling)) return op;
    return OP_CONSTANT;
}

static Node *parse_binding_at_least(Parser *parser, Precedence least) {
    unsigned depth = parser->depth;
    Node *left = parser_descend(parser, &expressions) ? parse_operand(parser) : parser_node(parser, NODE_LITERAL);
    for (Operator op; (op = binary_operator_here(parser)) && operator_facts(op)->precedence >= least;) {
        Node *node = node_add(start_operation(parser, op), left);
        left = node_add(
            node, parse_binding_at_least(parser, op == OP_POWER ? BINDS_NEGATION : operator_facts(op)->precedence + 1));
        if (is_comparison(op) && is_comparison(binary_operator_here(parser)))
            fail(parser->lexer.error, parser->lexer.word.location, "comparisons do not chain\nwrite `a < b and b < c`");
        parser_descend(parser, &expressions); /* a long chain makes a deep tree too */
    }
    parser->depth = depth;
    return left;
}

Node *parse_expression(Parser *parser) { return parse_binding_at_least(parser, BINDS_IF); }

const Node *parse_lone_expression(Arena *arena, const Source *source, LanError **error) {
    Parser parser = {lexer_start(source, error), arena, reading_budget(), 0};
    const Node *expression = parse_expression(&parser);
    if (parser.lexer.word.kind != WORD_END_OF_TEXT) parser_refuse(&parser, "the end of the expression");
    return *error ? NULL : expression;
}
