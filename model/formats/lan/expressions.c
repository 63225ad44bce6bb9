/* The grammar of names and expressions. */
#include "model/formats/lan/parser.h"

#include <string.h>

enum { MOST_COPIES = 1000000000 };

/* This leaves room for a few blocks around the deepest expression. */
static const Nesting expressions = {2600,
                                    "this expression is nested over the limit of 2500 levels\n"
                                    "split it up; each operator of a chain counts, and so do the blocks around it"};

static Node *parse_member(Parser *parser) {
    Node *member = node_open(parser, NODE_MEMBER);
    member->text = parse_identifier(parser);
    return node_close(parser, member);
}

static Node *parse_index(Parser *parser) {
    Node *index = node_open(parser, NODE_INDEX);
    parser_advance(parser);
    index->child = parse_expression(parser);
    parser_expect(parser, "]");
    return node_close(parser, index);
}

/* name: IDENTIFIER { "[" expression "]" | "." IDENTIFIER } */
Node *parse_name(Parser *parser) {
    Node *name = node_open(parser, NODE_NAME);
    name->text = parse_identifier(parser);
    for (Node **end = &name->child;; end = &(*end)->next) {
        if (parser_accept(parser, ".")) *end = parse_member(parser);
        else if (parser_at(parser, "[")) *end = parse_index(parser);
        else return node_close(parser, name);
    }
}

Node *parse_number(Parser *parser) {
    Node *literal = node_open(parser, NODE_LITERAL);
    const char *text = lexeme_text(parser->arena, parser->lexer.lexeme);
    bool fits = value_parse_any(text, &literal->type, &literal->value);
    if (!fits || (literal->type == TYPE_REAL && !strpbrk(text, ".eE")))
        parser_fail(parser, "this number is too large\nan int has 64 bits, and a real goes up to 1.7e308");

    parser_advance(parser);
    return node_close(parser, literal);
}

/* stream: "@" STRING [ "[" NUMBER "]" ] */
Node *parse_stream(Parser *parser) {
    if (!parser_at(parser, "@")) return nullptr;

    Node *stream = node_open(parser, NODE_STREAM);
    parser_advance(parser);
    stream->text = parse_string(parser);
    if (!parser_accept(parser, "[")) return node_close(parser, stream);

    const Node *number =
        parser_at_kind(parser, LEXEME_NUMBER) ? node_add(stream, parse_number(parser))->child : nullptr;
    if (!number || number->type != TYPE_INT || number->value.integer < 1 || number->value.integer > MOST_COPIES)
        parser_fail(parser, "the number of a copy of a stream lies between 1 and 1000000000");
    parser_expect(parser, "]");
    return node_close(parser, stream);
}

Node *parse_parenthesized(Parser *parser) {
    Node *parentheses = parser->keeps_parentheses ? node_open(parser, NODE_PARENTHESES) : nullptr;
    parser_advance(parser);
    Node *inner = parse_expression(parser);
    parser_expect(parser, ")");
    return parentheses ? node_close(parser, node_add(parentheses, inner)) : inner;
}

/* each: item "for" IDENTIFIER "in" expression ".." expression [ "if" expression ] */
Node *parse_repeatable(Parser *parser, ParseItem *parse) {
    uint32_t start = parser->lexer.lexeme.location.offset;
    Node *item = parse(parser);
    if (!parser_at(parser, "for")) return item;

    Node *each = node_add(node_open(parser, NODE_EACH), item);
    each->start = start;
    parser_advance(parser);
    parse_range(parser, each);
    if (parser_accept(parser, "if")) node_add(each, parse_expression(parser));
    return node_close(parser, each);
}

void parse_range(Parser *parser, Node *loop) {
    loop->text = parse_identifier(parser);
    parser_expect(parser, "in");
    node_add(loop, parse_expression(parser));
    parser_expect(parser, "..");
    node_add(loop, parse_expression(parser));
}

static Node *parse_list_item(Parser *parser) { return parse_repeatable(parser, parse_expression); }

static Node *parse_argument(Parser *parser) {
    if (!parser_at_kind(parser, LEXEME_STRING)) return parse_list_item(parser);

    Node *string = node_open(parser, NODE_STRING);
    string->text = parse_string(parser);
    return node_close(parser, string);
}

/* pick: "[" items "]" { "[" expression "]" } */
static Node *parse_list_or_pick(Parser *parser) {
    Node *pick = node_open(parser, NODE_PICK), *list = parse_list(parser, NODE_LIST, "[]", parse_list_item);
    if (!parser_at(parser, "[")) return list;

    node_add(pick, list);
    while (parser_at(parser, "[")) node_add(pick, parse_index(parser));
    return node_close(parser, pick);
}

/* `let` is no reserved word. */
static bool at_let(const Parser *parser) {
    if (!parser_at(parser, "let")) return false;

    Lexer ahead = parser->lexer;
    lexer_advance(&ahead);
    return lexeme_is_name(ahead.lexeme) && lexeme_is(lexer_peek(&ahead), "=");
}

/* let_in: "let" IDENTIFIER "=" expression "in" expression */
static Node *parse_let(Parser *parser) {
    Node *let = node_open(parser, NODE_LET_IN);
    parser_advance(parser);
    let->text = parse_identifier(parser);
    parser_expect(parser, "=");
    node_add(let, parse_expression(parser));
    parser_expect(parser, "in");
    return node_close(parser, node_add(let, parse_expression(parser)));
}

/* call: IDENTIFIER "(" expressions ")" [ "." IDENTIFIER | "@" STRING ] */
static Node *parse_name_or_call(Parser *parser) {
    Node *node = parse_name(parser);
    if (node->child || !parser_at(parser, "(")) return node;

    node->kind = NODE_CALL;
    node_add(node, parse_list(parser, NODE_ARGUMENTS, "()", parse_argument));
    if (parser_accept(parser, ".")) node_add(node, parse_member(parser));
    else if (is_draw(operator_named(node->text))) node_add(node, parse_stream(parser));
    return node_close(parser, node);
}

static Node *open_operation(Parser *parser, Operator op) {
    Node *node = node_open(parser, NODE_OPERATION);
    node->op = op;
    parser_advance(parser);
    return node;
}

static Node *parse_if(Parser *parser) {
    Node *node = open_operation(parser, OP_IF);
    node_add(node, parse_expression(parser));
    parser_expect(parser, "then");
    node_add(node, parse_expression(parser));
    parser_expect(parser, "else");
    return node_close(parser, node_add(node, parse_expression(parser)));
}

static Node *parse_binding_at_least(Parser *parser, Precedence least);

static Node *parse_unary(Parser *parser, Operator op) {
    Node *node = open_operation(parser, op);
    return node_close(parser, node_add(node, parse_binding_at_least(parser, operator_facts(op)->precedence)));
}

static Node *parse_truth(Parser *parser) {
    Node *literal = node_open(parser, NODE_LITERAL);
    literal->type = TYPE_BOOL;
    literal->value.integer = parser_accept(parser, "true");
    if (!literal->value.integer && !parser_accept(parser, "false")) parser_refuse(parser, "an expression");
    return node_close(parser, literal);
}

static Node *parse_operand(Parser *parser) {
    if (parser_at_kind(parser, LEXEME_NUMBER)) return parse_number(parser);
    if (at_let(parser)) return parse_let(parser);
    if (parser_at_name(parser)) return parse_name_or_call(parser);
    if (parser_at(parser, "now")) return node_close(parser, open_operation(parser, OP_NOW));
    if (parser_at(parser, "if")) return parse_if(parser);
    if (parser_at(parser, "not")) return parse_unary(parser, OP_NOT);
    if (parser_at(parser, "-")) return parse_unary(parser, OP_NEGATE);
    if (parser_at(parser, "(")) return parse_parenthesized(parser);
    if (parser_at(parser, "[")) return parse_list_or_pick(parser);
    return parse_truth(parser);
}

/* OP_CONSTANT if there is none. */
static Operator binary_operator_here(const Parser *parser) {
    if (parser_at_item_end(parser) || parser_at(parser, "]") || parser_at(parser, ")")) return OP_CONSTANT;

    for (Operator op = OP_OR; op <= OP_POWER; op++)
        if (operator_facts(op)->arity == 2 && parser_at(parser, operator_facts(op)->spelling)) return op;
    return OP_CONSTANT;
}

/* From the operator on. */
static Node *parse_binary(Parser *parser, Operator op, Node *left, uint32_t start) {
    Node *node = node_add(open_operation(parser, op), left);
    node->start = start;
    Precedence right = op == OP_POWER ? BINDS_NEGATION : operator_facts(op)->precedence + 1;
    node_close(parser, node_add(node, parse_binding_at_least(parser, right)));

    if (is_comparison(op) && is_comparison(binary_operator_here(parser)))
        parser_fail(parser, "comparisons do not chain\nwrite `a < b and b < c`");
    return node;
}

static Node *parse_binding_at_least(Parser *parser, Precedence least) {
    unsigned depth = parser->depth;
    uint32_t start = parser->lexer.lexeme.location.offset;
    Node *left = parser_descend(parser, &expressions) ? parse_operand(parser) : node_implied(parser, NODE_LITERAL);

    Operator op = binary_operator_here(parser);
    while (op && operator_facts(op)->precedence >= least) {
        left = parse_binary(parser, op, left, start);
        parser_descend(parser, &expressions); /* a long chain makes a deep tree too */
        op = binary_operator_here(parser);
    }
    parser->depth = depth;
    return left;
}

Node *parse_expression(Parser *parser) { return parse_binding_at_least(parser, BINDS_IF); }

const Node *parse_lone_expression(Arena *arena, const Source *source, Mistakes *mistakes) {
    Parser parser = parser_start(arena, source, mistakes);
    const Node *expression = parse_expression(&parser);
    if (!parser_at_kind(&parser, LEXEME_END_OF_TEXT)) parser_refuse(&parser, "the end of the expression");
    return parser_has_failed(&parser) ? nullptr : expression;
}
