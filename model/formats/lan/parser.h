/* What the parts of the parser share. While an error is pending the parser sees only the end of the text, so every loop
 * ends and no rule of the grammar needs to check. The block around the item then recovers. */
#pragma once

#include "model/formats/lan/lexer.h"
#include "model/formats/lan/syntax.h"

typedef struct Parser Parser;
typedef Node *ParseItem(Parser *parser);

/* A keyword, the node that it starts, and how to read the rest. */
typedef struct {
    const char *keyword;
    NodeKind kind;
    void (*parse)(Parser *parser, Node *node);
} Form;

/* What a block can hold. */
typedef struct {
    const char *what;
    const Form *forms; /* up to one without a keyword */
    ParseItem *parse;  /* if not all items are forms */
    bool declares;     /* names of the net */
} Items;

typedef struct OpenBlock {
    const Items *items;
    struct OpenBlock *outer; /* Null for the file */
    bool has_foreign_item;   /* one that resembles none of its forms */
    bool is_cut_short;       /* its `}` is missing */
} OpenBlock;

/* What recovery.c keeps from one error to the next. */
typedef struct {
    bool has_counted; /* the braces */
    int unclosed;     /* the text's `{` less its `}`, but for those that have been made up for */
    bool is_lost;     /* in a net whose braces do not match, where further errors would mean nothing */
    uint32_t cut_at;  /* where the text goes on after an item that its line's end cut short */
    uint32_t hint_at; /* the last word that was taken for a misspelt keyword */
    Node *net;        /* the latest */
} Recovery;

struct Parser {
    Lexer lexer;
    Arena *arena;
    Mistakes *mistakes;
    size_t budget; /* of memory */
    unsigned depth;
    bool keeps_parentheses;
    OpenBlock *block;
    Recovery recovery;
};

/* All kinds of nesting add to one depth, and each refuses at its own, so that the message names the cause. */
typedef struct {
    unsigned deepest;
    const char *refusal;
} Nesting;

/* parser.c */
Parser parser_start(Arena *arena, const Source *source, Mistakes *mistakes);
/* A node that starts at the current lexeme. */
Node *node_open(Parser *parser, NodeKind kind);
/* Ends its span after the last lexeme that was passed, and returns it. */
Node *node_close(const Parser *parser, Node *node);
Node *node_implied(Parser *parser, NodeKind kind);
/* Appends a child, if there is one, and returns the parent. */
Node *node_add(Node *parent, Node *child);

static inline bool parser_has_failed(const Parser *parser) { return parser->mistakes->pending; }

static inline bool parser_at(const Parser *parser, const char *text) { return lexeme_is(parser->lexer.lexeme, text); }

static inline bool parser_at_kind(const Parser *parser, LexemeKind kind) { return parser->lexer.lexeme.kind == kind; }

bool lexeme_is_name(Lexeme lexeme);
bool parser_at_name(const Parser *parser);
void parser_advance(Parser *parser);
bool parser_accept(Parser *parser, const char *text);
void parser_expect(Parser *parser, const char *text);
void parser_skip_ends(Parser *parser);
/* Fails at the current lexeme. */
void parser_fail(Parser *parser, const char *message);
/* Fails with "expected `wanted`, found ...". */
void parser_refuse(Parser *parser, const char *wanted);
/* Guards a recursion; the caller lowers `depth` again. */
bool parser_descend(Parser *parser, const Nesting *nesting);

const char *parse_identifier(Parser *parser);
const char *parse_string(Parser *parser);
/* Items separated by commas, between the two symbols of `brackets`, such as "()". */
Node *parse_list(Parser *parser, NodeKind kind, const char *brackets, ParseItem *item);

/* expressions.c */
Node *parse_name(Parser *parser);
Node *parse_number(Parser *parser);
/* Null if there is no `@`. */
Node *parse_stream(Parser *parser);
/* An item, or an EACH around it. */
Node *parse_repeatable(Parser *parser, ParseItem *parse);
/* What follows a `for`: its variable and its bounds. */
void parse_range(Parser *parser, Node *loop);
Node *parse_parenthesized(Parser *parser);
Node *parse_expression(Parser *parser);

/* blocks.c */
bool parser_at_item_end(const Parser *parser);
/* The form whose keyword the lexeme is, or null. */
const Form *form_of(const Items *items, Lexeme lexeme);
Node *parse_form(Parser *parser, const Items *items);
Node *parse_item(Parser *parser, const Items *items);
Node *parse_block(Parser *parser, const Items *items);
Node *parse_whole_text(Parser *parser, const Items *items);

/* recovery.c: to recover is to report the pending error, and leave the parser where it can go on. */
/* For an item that began at `start`. Returns an ERROR, or null if the item turns out to lie after its block's end. */
Node *recover_from_item(Parser *parser, Lexer start);
/* An ERROR that starts with an operator was meant to go on from the item before. Returns whether it now spans both. */
bool absorb_previous_item(Parser *parser, Node *error, const Node *previous);
/* For what began at `start` and should end at a `{`. Returns an ERROR; or null, and does nothing, if none follows. */
Node *recover_before_block(Parser *parser, Lexer start);
/* Where `here` should be a `{`. Does nothing unless the text lacks one. */
void recover_from_missing_open(Parser *parser, Lexer here);
void recover_from_missing_close(Parser *parser);
