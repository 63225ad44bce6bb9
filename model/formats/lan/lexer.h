/* The lexemes of a `.lan` text. Every byte of a valid UTF-8 text belongs to one, so the lexer never fails. */
#pragma once

#include "support/diagnostic.h"

#include <string.h>

typedef enum {
    LEXEME_END_OF_TEXT,
    LEXEME_END, /* a `;`, or with no length a line end that counts */
    LEXEME_WORD,
    LEXEME_QUOTED_NAME,
    LEXEME_NUMBER,
    LEXEME_STRING,
    LEXEME_SYMBOL,
    LEXEME_STRAY, /* a character that the language has no use for, or a quote that is never closed */

    /* Trivia, which the parser never sees. */
    LEXEME_BLANK,
    LEXEME_LINE_END,
    LEXEME_COMMENT,
    LEXEME_BYTE_ORDER_MARK,

    LEXEME_KINDS,
    FIRST_TRIVIA = LEXEME_BLANK,
} LexemeKind;

typedef struct {
    LexemeKind kind;
    uint32_t length;
    const char *text; /* not terminated; quotes included */
    Location location;
} Lexeme;

/* A copy is a place in the text that a parser can go back to. */
typedef struct {
    Lexeme lexeme;       /* the current one */
    Location rest;       /* where the text after it begins */
    uint32_t passed_end; /* the end of the lexeme before it, a LEXEME_END apart */
    unsigned brackets;   /* the open `(` and `[`, inside which line ends do not count */
    bool after_brace;    /* it follows a `}` */
} Lexer;

/* The lexeme at a place, trivia included. Moves the place past it. */
Lexeme lexeme_take(Location *place);

/* Whether the lexeme is this symbol or this word. */
static inline bool lexeme_is(Lexeme lexeme, const char *text) {
    return (lexeme.kind == LEXEME_WORD || lexeme.kind == LEXEME_SYMBOL) && lexeme.text[0] == text[0] &&
           !strncmp(lexeme.text, text, lexeme.length) && !text[lexeme.length];
}

bool lexeme_is_reserved(Lexeme lexeme);
/* Its text, with quoting undone. */
const char *lexeme_text(Arena *arena, Lexeme lexeme);
/* The length of the unquoted name at the start of `text`; 0 if there is none. */
size_t name_length(const char *text);

Lexer lexer_start(const Source *source);
/* On to the next lexeme that is not trivia. */
void lexer_advance(Lexer *lexer);
/* What lexer_advance would come to. */
Lexeme lexer_peek(const Lexer *lexer);
