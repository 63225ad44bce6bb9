/* The words of a `.lan` text. */
#pragma once

#include "support/diagnostic.h"

typedef enum {
    WORD_END_OF_TEXT, /* also what follows an error */
    WORD_END,         /* a `;`, or a line end that counts */
    WORD_NAME,
    WORD_QUOTED_NAME,
    WORD_NUMBER,
    WORD_STRING,
    WORD_SYMBOL,
} WordKind;

typedef struct {
    WordKind kind;
    const char *text; /* not terminated; quotes included */
    size_t length;
    Location location;
} Word;

typedef struct {
    const char *at;
    Location location;
    unsigned brackets;
    Word word;        /* the current one */
    bool after_brace; /* it follows a `}` */
    LanError **error;
} Lexer;

/* The source's text must be valid UTF-8. */
Lexer lexer_start(const Source *source, LanError **error);
void lexer_advance(Lexer *lexer);
/* Whether the word is this symbol or this unquoted name. */
bool word_is(Word word, const char *text);
bool word_is_reserved(Word word);
/* The word's text, with quoting undone. */
const char *word_text(Arena *arena, Word word);
/* The length of the unquoted name at the start of `text`; 0 if there is none. */
size_t name_length(const char *text);
