#include "model/formats/lan/lexer.h"

#include <string.h>

bool word_is(Word word, const char *text) {
    return (word.kind == WORD_NAME || word.kind == WORD_SYMBOL) && word.text[0] == text[0] &&
           !strncmp(word.text, text, word.length) && !text[word.length];
}

bool word_is_reserved(Word word) {
    static const char *const reserved[] = {"now", "true", "false", "and", "or", "not", "if", "then", "else"};
    for (size_t i = 0; i < G_N_ELEMENTS(reserved); i++)
        if (word_is(word, reserved[i])) return true;
    return false;
}

const char *word_text(Arena *arena, Word word) {
    if (word.kind != WORD_QUOTED_NAME && word.kind != WORD_STRING) return arena_text(arena, word.text, word.length);
    char *text = arena_allocate(arena, word.length), *out = text;
    for (size_t i = 1; i + 1 < word.length; i += word.text[i] == word.text[0] ? 2 : 1) *out++ = word.text[i];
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
    for (size_t i = 1; !g_ascii_iscntrl(text[i]); i++)
        if (text[i] == text[0] && text[++i] != text[0]) return i;
    return 0;
}

static size_t symbol_length(const char *text) {
    if ((text[1] == '=' && strchr("=!<>+-", text[0])) || (text[0] == '.' && text[1] == '.')) return 2;
    return strchr("{}()[],:=<>+-*/%^@.", text[0]) ? 1 : 0;
}

/* Passes spaces and comments. Returns whether a line ended, and where. */
static bool skip_blanks(Lexer *lexer, Location *line_end) {
    bool ended = false;
    for (;;) {
        const char *at = lexer->at;
        lexer->location.offset = (uint32_t)(at - lexer->location.source->text);
        if (*at == '\n' || *at == '\r') {
            if (!ended) *line_end = lexer->location;
            ended = true;
            lexer->at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
            lexer->location.line++;
        } else if (*at == '#') lexer->at += strcspn(at, "\r\n");
        else if (g_ascii_isspace(*at)) lexer->at++;
        else if ((unsigned char)*at >= 0x80 &&
                 (g_unichar_isspace(g_utf8_get_char(at)) || g_utf8_get_char(at) == 0xFEFF))
            lexer->at = g_utf8_next_char(at);
        else return ended;
    }
}

static void refuse_character(Lexer *lexer) {
    const char *at = lexer->at, *advice = "write a name that holds it in backticks";
    if (*at == '`' || *at == '"') {
        fail(lexer->error, lexer->location,
             "this %c is never closed\nclose it on the same line, with no tab or control character inside", *at);
        return;
    }
    if (strchr("&|!", *at)) advice = "write `and`, `or` or `not`";
    if (g_unichar_isgraph(g_utf8_get_char(at)))
        fail(lexer->error, lexer->location, "unexpected character `%.*s`\n%s", (int)(g_utf8_next_char(at) - at), at,
             advice);
    else fail(lexer->error, lexer->location, "unexpected character U+%04X\ndelete it", g_utf8_get_char(at));
}

static Word scan_word(Lexer *lexer) {
    const char *at = lexer->at;
    Word word = {WORD_NAME, at, name_length(at), lexer->location};
    if (word.length) return word;
    if (!*at) word.kind = WORD_END_OF_TEXT;
    else if (*at == ';') word = (Word){WORD_END, at, 1, word.location};
    else if (g_ascii_isdigit(at[at[0] == '.'])) word = (Word){WORD_NUMBER, at, number_length(at), word.location};
    else if (*at == '`') word = (Word){WORD_QUOTED_NAME, at, quoted_length(at), word.location};
    else if (*at == '"') word = (Word){WORD_STRING, at, quoted_length(at), word.location};
    else word = (Word){WORD_SYMBOL, at, symbol_length(at), word.location};
    if (*at && !word.length) refuse_character(lexer);
    return word;
}

static bool carries_on(Word before, Word after) {
    if (before.kind == WORD_END || word_is(after, "else") || word_is(after, "then") || word_is(after, "{")) return true;
    if (before.kind == WORD_SYMBOL) return !strchr(")]}", before.text[0]);
    return word_is_reserved(before) && !word_is(before, "now") && !word_is(before, "true") && !word_is(before, "false");
}

void lexer_advance(Lexer *lexer) {
    Location line_end = NOWHERE;
    bool ended = skip_blanks(lexer, &line_end);
    Word word = scan_word(lexer);
    if (*lexer->error) word.kind = WORD_END_OF_TEXT;
    else if (ended && !lexer->brackets && !carries_on(lexer->word, word)) word = (Word){WORD_END, "", 0, line_end};
    if (word_is(word, "(") || word_is(word, "[")) lexer->brackets++;
    if (lexer->brackets && (word_is(word, ")") || word_is(word, "]"))) lexer->brackets--;
    lexer->at += word.length;
    lexer->after_brace = word_is(lexer->word, "}");
    lexer->word = word;
}

Lexer lexer_start(const Source *source, LanError **error) {
    Lexer lexer = {.at = source->text, .location = {source, 1, 0}, .word.kind = WORD_END, .error = error};
    lexer_advance(&lexer);
    return lexer;
}
