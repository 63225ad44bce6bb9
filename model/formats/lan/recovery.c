/* Where the parser goes on after a syntax error, and which errors only follow from an earlier one.
 *
 * An item that fails is passed over up to the next item of its block. That is safe while the braces match, so they are
 * counted at the first error. If one is missing, and it is clear where, it is made up for. If it is not clear, the
 * parser is lost: it still builds a tree, but says no more about that net. */
#include "model/formats/lan/parser.h"

#include <string.h>

static int brace_change(Lexeme lexeme) { return lexeme_is(lexeme, "{") - lexeme_is(lexeme, "}"); }

static int count_unclosed(const Source *source) {
    int unclosed = 0;
    for (Lexer lexer = lexer_start(source); lexer.lexeme.kind != LEXEME_END_OF_TEXT; lexer_advance(&lexer))
        unclosed += brace_change(lexer.lexeme);
    return unclosed;
}

static void begin_recovery(Parser *parser) {
    Recovery *recovery = &parser->recovery;
    if (parser->mistakes->dropped >= MOST_DROPPED) parser->mistakes->halted = true;
    if (parser->mistakes->halted || recovery->has_counted) return;

    recovery->unclosed = count_unclosed(parser->lexer.rest.source);
    recovery->has_counted = true;
}

static void settle_error(Parser *parser, bool follows_from_another) {
    if (parser->recovery.is_lost || follows_from_another) mistakes_drop(parser->mistakes);
    else mistakes_report(parser->mistakes);
}

static void get_lost(Parser *parser) {
    parser->recovery.is_lost = true;
    if (parser->recovery.net) parser->recovery.net->unsound = true;
}

/* Keywords are contextual, so in `rate = 2` the first word is a name. */
static bool begins_form(const Lexer *lexer, const Items *items) {
    if (!form_of(items, lexer->lexeme)) return false;

    Lexeme next = lexer_peek(lexer);
    return next.kind != LEXEME_SYMBOL || strchr("{(", next.text[0]);
}

static bool begins_outer_form(const Lexer *lexer, const OpenBlock *block) {
    if (form_of(block->items, lexer->lexeme)) return false;
    for (const OpenBlock *outer = block->outer; outer; outer = outer->outer)
        if (begins_form(lexer, outer->items)) return true;
    return false;
}

/* The item at `start` belongs to a block further out, so this is where the missing `}` should be. */
static void cut_block_short(Parser *parser, Lexer start) {
    settle_error(parser, start.lexeme.location.offset == parser->recovery.cut_at);
    parser->recovery.unclosed--;
    parser->recovery.cut_at = start.lexeme.location.offset;
    parser->block->is_cut_short = true;
    parser->lexer = start;
    parser->lexer.after_brace = true;

    /* Any block of the net may be the one that lacks it. */
    if (!parser->block->outer->outer) get_lost(parser);
}

/* A walk over an item that has failed. */
typedef struct {
    Lexer lexer;
    Lexeme previous;
    int depth; /* of the braces that the item has opened */
    bool met_brace;
    uint32_t opened_at; /* its last `{` */
} Walk;

static void walk_on(Walk *walk) {
    int change = brace_change(walk->lexer.lexeme);
    walk->depth += change;
    walk->met_brace |= change != 0;
    if (change > 0) walk->opened_at = walk->lexer.lexeme.location.offset;
    walk->previous = walk->lexer.lexeme;
    lexer_advance(&walk->lexer);
}

static bool at_next_item(const Parser *parser, const Walk *walk) {
    const Lexer *lexer = &walk->lexer;
    bool is_first_on_line = lexer->lexeme.location.line > walk->previous.location.line;

    /* A keyword that starts a line ends the item, even if a bracket is open, or a brace that the text lacks. */
    bool may_leave_braces = walk->depth <= MAX(parser->recovery.unclosed, 0);
    if (is_first_on_line && may_leave_braces && begins_form(lexer, parser->block->items)) return true;

    /* What stands outside any net is passed over in one piece. */
    if (!parser->block->outer || walk->depth > 0) return false;
    return lexer->lexeme.kind == LEXEME_END || lexeme_is(lexer->lexeme, "}");
}

static Walk walk_over_item(const Parser *parser, Lexer start, uint32_t failed_at) {
    Walk walk = {.lexer = start};
    for (walk_on(&walk); walk.lexer.lexeme.kind != LEXEME_END_OF_TEXT; walk_on(&walk))
        if (walk.lexer.lexeme.location.offset >= failed_at && at_next_item(parser, &walk)) break;

    walk.lexer.brackets = 0;
    return walk;
}

/* From `start` up to where the parser is now. */
static Node *error_node(Parser *parser, Lexer start) {
    Node *node = node_close(parser, node_open(parser, NODE_ERROR));
    node->location = start.lexeme.location;
    node->start = node->location.offset;
    doubt_text(parser->mistakes, node->location.source, node->start, node->end);
    return node;
}

/* After a limit, nothing more is read. */
static Node *give_up(Parser *parser, Lexer start) {
    mistakes_report(parser->mistakes);
    Node *node = error_node(parser, start);
    if (!parser->block->outer) node->end = node->start + (uint32_t)strlen(start.lexeme.text);
    parser->lexer.lexeme.kind = LEXEME_END_OF_TEXT;
    return node;
}

/* The rest of an item that a line end has cut short is no mistake of its own. Nor is each further clause of an activity
 * that was declared as a transition. */
static bool follows_from_another(Parser *parser, uint32_t start, bool is_foreign) {
    bool repeats = is_foreign && parser->block->has_foreign_item;
    parser->block->has_foreign_item |= is_foreign;
    return repeats || (start && start == parser->recovery.cut_at);
}

/* Whether the item may be where a brace went wrong. */
static bool may_hide_brace(const Parser *parser, const Walk *walk, uint32_t began_at, Location failure) {
    Lexeme last = walk->previous, next = walk->lexer.lexeme;
    if (!parser->recovery.unclosed) return false;

    /* A `}` too many shows as an item in the wrong block, or as an item that seems to end its block. */
    if (parser->recovery.unclosed < 0) return walk->met_brace || failure.offset == began_at || lexeme_is(next, "}");

    /* The item may have taken the `}` of its block, or what failed at its very end may stand for one. */
    bool may_have_taken = walk->met_brace && (walk->opened_at >= failure.offset || last.location.line > failure.line);
    bool may_stand_for = last.location.offset == failure.offset && !lexeme_is(last, "}");
    return may_have_taken || may_stand_for || next.kind == LEXEME_END_OF_TEXT;
}

/* A declaration that lacks its name could have declared any, as an inline part can. */
static void doubt_missing_name(Parser *parser, const Lexer *start, uint32_t failed_at) {
    const OpenBlock *block = parser->block;
    bool is_declaration = block->items->declares && form_of(block->items, start->lexeme);
    if (is_declaration && lexer_peek(start).location.offset == failed_at) doubt_word(parser->mistakes, "inline");
}

Node *recover_from_item(Parser *parser, Lexer start) {
    Recovery *recovery = &parser->recovery;
    begin_recovery(parser);
    if (parser->mistakes->halted) return give_up(parser, start);
    if (recovery->unclosed > 0 && begins_outer_form(&start, parser->block)) {
        cut_block_short(parser, start);
        return nullptr;
    }

    Location failure = parser->lexer.lexeme.location;
    uint32_t began_at = start.lexeme.location.offset, failed_at = failure.offset;
    bool is_foreign = failed_at == began_at && recovery->hint_at != began_at;
    settle_error(parser, follows_from_another(parser, began_at, is_foreign));
    doubt_missing_name(parser, &start, failed_at);

    Walk walk = walk_over_item(parser, start, failed_at);
    Lexeme next = walk.lexer.lexeme;
    parser->lexer = walk.lexer;
    if (next.kind == LEXEME_END && next.location.offset == failed_at)
        recovery->cut_at = lexer_peek(&walk.lexer).location.offset;

    if (walk.depth > 0 && next.kind != LEXEME_END_OF_TEXT) recovery->unclosed -= walk.depth;
    else if (may_hide_brace(parser, &walk, began_at, failure)) get_lost(parser);
    return error_node(parser, start);
}

bool absorb_previous_item(Parser *parser, Node *error, const Node *previous) {
    const char *text = error->location.source->text;
    bool continues = strchr("([.,=<>+-*/%^@", text[error->start]) && text[previous->end - 1] != '}';
    if (!continues || !parser->block->outer) return false;

    if (previous->kind != NODE_ERROR)
        doubt_text(parser->mistakes, error->location.source, previous->start, previous->end);
    error->start = previous->start;
    return true;
}

Node *recover_before_block(Parser *parser, Lexer start) {
    if (parser->mistakes->halted) return nullptr;

    Walk walk = {.lexer = start};
    while (walk.lexer.lexeme.kind > LEXEME_END && !brace_change(walk.lexer.lexeme)) walk_on(&walk);
    if (!lexeme_is(walk.lexer.lexeme, "{")) return nullptr;

    /* Where braces do not match, this one may itself be the mistake, or belong to a later item. */
    begin_recovery(parser);
    if (parser->recovery.unclosed && !lexeme_is(walk.previous, ")")) return nullptr;

    settle_error(parser, false);
    parser->lexer = walk.lexer;
    parser->lexer.brackets = 0;
    return error_node(parser, start);
}

void recover_from_missing_open(Parser *parser, Lexer here) {
    begin_recovery(parser);
    if (parser->mistakes->halted || parser->recovery.unclosed >= 0) return;

    settle_error(parser, false);
    parser->recovery.unclosed++;
    parser->lexer = here;

    /* Something else stands in its place. */
    if (here.lexeme.kind != LEXEME_END && here.lexeme.kind != LEXEME_WORD) get_lost(parser);
}

void recover_from_missing_close(Parser *parser) {
    begin_recovery(parser);
    if (parser->mistakes->halted) return;

    settle_error(parser, parser->lexer.lexeme.location.offset == parser->recovery.cut_at);
    get_lost(parser);
}
