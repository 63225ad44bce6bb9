/* What the parsers of expressions and of declarations share. After an error the lexer gives only the end of the text,
 * so every loop ends and no caller needs to check. */
#pragma once

#include "model/formats/lan/lexer.h"
#include "model/formats/lan/syntax.h"

typedef struct {
    Lexer lexer;
    Arena *arena;
    size_t budget; /* of memory */
    unsigned depth;
} Parser;

/* All kinds of nesting add to one depth, and each refuses at a depth of its own, so that the message names the cause.
 */
typedef struct {
    unsigned deepest;
    const char *refusal;
} Nesting;

typedef Node *ParseItem(Parser *parser);

/* A node at the current word. */
Node *parser_node(Parser *parser, NodeKind kind);
/* Appends a child, if there is one, and returns the parent. */
Node *node_add(Node *parent, Node *child);

bool parser_at(const Parser *parser, const char *text);
bool parser_at_name(const Parser *parser);
bool parser_accept(Parser *parser, const char *text);
void parser_expect(Parser *parser, const char *text);
/* Fails with "expected `wanted`, found ...". */
void parser_refuse(Parser *parser, const char *wanted);
/* Guards a recursion; the caller lowers `depth` again. */
bool parser_descend(Parser *parser, const Nesting *nesting);

const char *parse_identifier(Parser *parser);
const char *parse_string(Parser *parser);
/* Items separated by commas, up to and including the symbol `close`. */
Node *parse_list(Parser *parser, NodeKind kind, ParseItem *item, const char *close);
Node *parse_name(Parser *parser);
Node *parse_number(Parser *parser);
Node *parse_stream(Parser *parser);
Node *parse_expression(Parser *parser);
