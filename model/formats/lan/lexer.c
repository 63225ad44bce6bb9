#include "model/formats/lan/lexer.h"

#include <string.h>

enum { BYTE_ORDER_MARK = 0xFEFF };

bool lexeme_is_reserved(Lexeme lexeme) {
    static const char *const reserved[] = {"now", "true", "false", "and", "or", "not", "if", "then", "else"};
    if (lexeme.kind != LEXEME_WORD) return false;

    for (size_t i = 0; i < G_N_ELEMENTS(reserved); i++)
        if (lexeme_is(lexeme, reserved[i])) return true;
    return false;
}

const char *lexeme_text(Arena *arena, Lexeme lexeme) {
    if (lexeme.kind != LEXEME_QUOTED_NAME && lexeme.kind != LEXEME_STRING)
        return arena_text(arena, lexeme.text, lexeme.length);

    char quote = lexeme.text[0], *text = arena_allocate(arena, lexeme.length), *out = text;
    for (size_t i = 1; i + 1 < lexeme.length; i += lexeme.text[i] == quote ? 2 : 1) *out++ = lexeme.text[i];
    return text;
}

size_t name_length(const char *text) {
    const char *at = text;
    for (;;) {
        if (g_ascii_isalpha(*at) || *at == '_' || (at != text && g_ascii_isdigit(*at))) {
            at++;
            continue;
        }
        gunichar letter = (unsigned char)*at < 0x80 ? 0 : g_utf8_get_char(at);
        if (!g_unichar_isalpha(letter) && (at == text || !(g_unichar_isdigit(letter) || g_unichar_ismark(letter))))
            return (size_t)(at - text);
        at = g_utf8_next_char(at);
    }
}

static size_t number_length(const char *text) {
    static const char digits[] = "0123456789";
    const char *at = text + strspn(text, digits);
    if (at[0] == '.' && at[1] != '.') at += 1 + strspn(at + 1, digits);
    if (g_ascii_tolower(*at) != 'e') return (size_t)(at - text);
    const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
    return (size_t)((g_ascii_isdigit(*exponent) ? exponent + strspn(exponent, digits) : at) - text);
}

/* A quote inside is written twice. Returns 0 if the line ends first. */
static size_t quoted_length(const char *text) {
    for (size_t i = 1; !g_ascii_iscntrl(text[i]); i++) {
        if (text[i] != text[0]) continue;
        i++;
        if (text[i] != text[0]) return i;
    }
    return 0;
}

static size_t symbol_length(const char *text) {
    if ((text[1] == '=' && strchr("=!<>+-", text[0])) || (text[0] == '.' && text[1] == '.')) return 2;
    return strchr("{}()[],:=<>+-*/%^@.", text[0]) ? 1 : 0;
}

static size_t character_length(const char *text) { return (size_t)(g_utf8_next_char(text) - text); }

static bool is_blank(const char *text) {
    if ((unsigned char)*text < 0x80) return g_ascii_isspace(*text) && *text != '\n' && *text != '\r';
    return g_unichar_isspace(g_utf8_get_char(text));
}

static size_t blanks_length(const char *text) {
    const char *at = text;
    while (is_blank(at)) at = g_utf8_next_char(at);
    return (size_t)(at - text);
}

typedef struct {
    LexemeKind kind;
    size_t length;
} Shape;

/* Has no length if something else stands here. */
static inline Shape trivia_shape(const char *at) {
    if (*at == '\n' || *at == '\r') return (Shape){LEXEME_LINE_END, at[0] == '\r' && at[1] == '\n' ? 2 : 1};
    if (*at == '#') return (Shape){LEXEME_COMMENT, strcspn(at, "\r\n")};
    if ((unsigned char)*at >= 0x80 && g_utf8_get_char(at) == BYTE_ORDER_MARK)
        return (Shape){LEXEME_BYTE_ORDER_MARK, character_length(at)};
    return (Shape){LEXEME_BLANK, blanks_length(at)};
}

static Shape token_shape(const char *at) {
    Shape shape = {LEXEME_WORD, name_length(at)};
    if (shape.length) return shape;
    if (!*at) return (Shape){LEXEME_END_OF_TEXT, 0};

    if (*at == ';') shape = (Shape){LEXEME_END, 1};
    else if (g_ascii_isdigit(at[at[0] == '.'])) shape = (Shape){LEXEME_NUMBER, number_length(at)};
    else if (*at == '`') shape = (Shape){LEXEME_QUOTED_NAME, quoted_length(at)};
    else if (*at == '"') shape = (Shape){LEXEME_STRING, quoted_length(at)};
    else shape = (Shape){LEXEME_SYMBOL, symbol_length(at)};
    return shape.length ? shape : (Shape){LEXEME_STRAY, character_length(at)};
}

static inline Lexeme take(Location *place) {
    const char *at = place->source->text + place->offset;
    Shape shape = trivia_shape(at);
    if (!shape.length) shape = token_shape(at);

    Lexeme lexeme = {shape.kind, (uint32_t)shape.length, at, *place};
    place->offset += lexeme.length;
    place->line += lexeme.kind == LEXEME_LINE_END;
    return lexeme;
}

Lexeme lexeme_take(Location *place) { return take(place); }

/* Whether a line end between the two is only a blank. */
static bool carries_on(Lexeme before, Lexeme after) {
    if (before.kind == LEXEME_END || lexeme_is(after, "else") || lexeme_is(after, "then") || lexeme_is(after, "{"))
        return true;
    if (before.kind == LEXEME_SYMBOL) return !strchr(")]}", before.text[0]);

    bool is_value = lexeme_is(before, "now") || lexeme_is(before, "true") || lexeme_is(before, "false");
    return lexeme_is_reserved(before) && !is_value;
}

void lexer_advance(Lexer *lexer) {
    if (lexer->lexeme.kind > LEXEME_END) lexer->passed_end = lexer->rest.offset;
    lexer->after_brace = lexeme_is(lexer->lexeme, "}");

    Location line_end = NOWHERE;
    Lexeme next;
    do {
        next = take(&lexer->rest);
        if (next.kind == LEXEME_LINE_END && !line_end.source) line_end = next.location;
    } while (next.kind >= FIRST_TRIVIA);

    if (line_end.source && !lexer->brackets && !carries_on(lexer->lexeme, next)) {
        lexer->rest = next.location;
        next = (Lexeme){LEXEME_END, 0, "", line_end};
    }
    if (lexeme_is(next, "(") || lexeme_is(next, "[")) lexer->brackets++;
    if (lexer->brackets && (lexeme_is(next, ")") || lexeme_is(next, "]"))) lexer->brackets--;
    lexer->lexeme = next;
}

Lexer lexer_start(const Source *source) {
    Lexer lexer = {.lexeme.kind = LEXEME_END, .rest = {source, 1, 0}};
    lexer_advance(&lexer);
    return lexer;
}

Lexeme lexer_peek(const Lexer *lexer) {
    Lexer ahead = *lexer;
    lexer_advance(&ahead);
    return ahead.lexeme;
}
