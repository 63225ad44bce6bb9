/* The parser's means: nodes, lexemes, errors and lists. */
#include "model/formats/lan/parser.h"

#include "support/budget.h"

#include <string.h>

enum { LONGEST_QUOTED = 60 };

Parser parser_start(Arena *arena, const Source *source, Mistakes *mistakes) {
    return (Parser){.lexer = lexer_start(source), .arena = arena, .mistakes = mistakes, .budget = reading_budget()};
}

/* The lexeme keeps its place, which tells recovery how far the parser came. */
static void stop(Parser *parser) { parser->lexer.lexeme.kind = LEXEME_END_OF_TEXT; }

Node *node_open(Parser *parser, NodeKind kind) {
    Node *node = NEW(parser->arena, Node);
    node->kind = kind;
    node->location = parser->lexer.lexeme.location;
    node->start = node->end = node->location.offset;

    size_t used = arena_size(parser->arena) + node->start;
    if (used > parser->budget && !is_within_budget(parser->mistakes, used, parser->budget, node->location))
        stop(parser);
    return node;
}

Node *node_close(const Parser *parser, Node *node) {
    node->end = parser->lexer.passed_end;
    return node;
}

Node *node_implied(Parser *parser, NodeKind kind) {
    Node *node = node_open(parser, kind);
    node->implied = true;
    return node;
}

Node *node_add(Node *parent, Node *child) {
    Node **end = &parent->child;
    while (*end) end = &(*end)->next;
    *end = child;
    return parent;
}

bool lexeme_is_name(Lexeme lexeme) {
    if (lexeme.kind == LEXEME_QUOTED_NAME) return lexeme.length > 2;
    return lexeme.kind == LEXEME_WORD && !lexeme_is_reserved(lexeme);
}

bool parser_at_name(const Parser *parser) { return lexeme_is_name(parser->lexer.lexeme); }

void parser_advance(Parser *parser) {
    if (parser_has_failed(parser)) stop(parser);
    else lexer_advance(&parser->lexer);
}

bool parser_accept(Parser *parser, const char *text) {
    if (!parser_at(parser, text)) return false;
    parser_advance(parser);
    return true;
}

void parser_skip_ends(Parser *parser) {
    while (parser_at_kind(parser, LEXEME_END)) parser_advance(parser);
}

void parser_fail(Parser *parser, const char *message) {
    fail(&parser->mistakes->pending, parser->lexer.lexeme.location, "%s", message);
    stop(parser);
}

static void refuse_stray(Lexeme stray, LanError **error) {
    gunichar character = g_utf8_get_char(stray.text);
    const char *advice =
        strchr("&|!", *stray.text) ? "write `and`, `or` or `not`" : "write a name that holds it in backticks";

    if (character == '`' || character == '"')
        fail(error, stray.location,
             "this %c is never closed\nclose it on the same line, with no tab or control character inside",
             *stray.text);
    else if (g_unichar_isgraph(character))
        fail(error, stray.location, "unexpected character `%.*s`\n%s", (int)stray.length, stray.text, advice);
    else fail(error, stray.location, "unexpected character U+%04X\ndelete it", character);
}

void parser_refuse(Parser *parser, const char *wanted) {
    Lexeme found = parser->lexer.lexeme;
    LanError **error = &parser->mistakes->pending;

    if (found.kind == LEXEME_STRAY) refuse_stray(found, error);
    else if (found.kind == LEXEME_END_OF_TEXT)
        fail(error, found.location, "expected %s, but the text ends here", wanted);
    else if (!found.length) fail(error, found.location, "expected %s, but the line ends here", wanted);
    else
        fail(error, found.location, "expected %s, found `%.*s`%s", wanted, (int)MIN(found.length, LONGEST_QUOTED),
             found.text, lexeme_is_reserved(found) ? "\nit is a reserved word; as a name, write it in backticks" : "");
    stop(parser);
}

void parser_expect(Parser *parser, const char *text) {
    if (!parser_accept(parser, text)) parser_refuse(parser, arena_printf(parser->arena, "`%s`", text));
}

bool parser_descend(Parser *parser, const Nesting *nesting) {
    if (++parser->depth <= nesting->deepest) return true;
    fail_over_limit(parser->mistakes, parser->lexer.lexeme.location, "%s", nesting->refusal);
    stop(parser);
    return false;
}

static const char *take_text(Parser *parser, bool there, const char *wanted) {
    if (!there) {
        parser_refuse(parser, wanted);
        return "";
    }

    const char *text = lexeme_text(parser->arena, parser->lexer.lexeme);
    parser_advance(parser);
    return text;
}

const char *parse_identifier(Parser *parser) { return take_text(parser, parser_at_name(parser), "a name"); }

const char *parse_string(Parser *parser) {
    return take_text(parser, parser_at_kind(parser, LEXEME_STRING), "a text in double quotes");
}

Node *parse_list(Parser *parser, NodeKind kind, const char *brackets, ParseItem *item) {
    const char open[] = {brackets[0], '\0'}, *close = brackets + 1;
    Node *list = node_open(parser, kind), **end = &list->child;
    parser_expect(parser, open);
    list->location = parser->lexer.lexeme.location;

    while (!parser_has_failed(parser) && !parser_accept(parser, close)) {
        *end = item(parser);
        end = &(*end)->next;
        if (parser_at_kind(parser, LEXEME_END)) parser_skip_ends(parser);
        else if (!parser_accept(parser, ",") && !parser_at(parser, close))
            parser_refuse(parser, arena_printf(parser->arena, "`,` or `%s`", close));
    }
    return node_close(parser, list);
}
