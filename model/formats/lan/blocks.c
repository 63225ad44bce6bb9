/* Blocks of items, whatever the items are. An item that fails becomes an ERROR, and the block goes on after it. */
#include "model/formats/lan/parser.h"

#include <string.h>

enum { BLOCK_DEPTH = 12 }; /* a block weighs this many levels, which keeps scopes shallow */

static const Nesting blocks = {200 * BLOCK_DEPTH, "blocks are nested over the limit of 200 levels"};

bool parser_at_item_end(const Parser *parser) {
    return parser_at_kind(parser, LEXEME_END) || parser_at_kind(parser, LEXEME_END_OF_TEXT) || parser_at(parser, "}");
}

const Form *form_of(const Items *items, Lexeme lexeme) {
    for (const Form *form = items->forms; form->keyword; form++)
        if (lexeme_is(lexeme, form->keyword)) return form;
    return nullptr;
}

static void refuse_keyword(Parser *parser, const Items *items) {
    Lexeme word = parser->lexer.lexeme;
    Suggestion suggestion = {.wanted = lexeme_text(parser->arena, word)};
    g_autoptr(GString) advice = g_string_new("write one of:");
    for (const Form *form = items->forms; form->keyword; form++) {
        suggestion_offer(&suggestion, form->keyword);
        g_string_append_printf(advice, " %s", form->keyword);
    }

    fail_unknown(&parser->mistakes->pending, word.location, items->what, &suggestion, advice->str);
    if (!suggestion.nearest) return;
    doubt_word(parser->mistakes, suggestion.nearest);
    parser->recovery.hint_at = word.location.offset;
}

Node *parse_form(Parser *parser, const Items *items) {
    const Form *form = form_of(items, parser->lexer.lexeme);
    if (!form) {
        if (parser_at_kind(parser, LEXEME_WORD)) refuse_keyword(parser, items);
        parser_refuse(parser, arena_join(parser->arena, "a ", items->what));
        return node_open(parser, NODE_ERROR);
    }

    Node *node = node_open(parser, form->kind);
    parser_advance(parser);
    if (form->parse) form->parse(parser, node);
    return node_close(parser, node);
}

Node *parse_item(Parser *parser, const Items *items) {
    return items->parse ? items->parse(parser) : parse_form(parser, items);
}

static void expect_item_end(Parser *parser) {
    if (parser_at(parser, "=")) parser_fail(parser, "unexpected `=`\nto compare, write `==`");
    if (!parser_at_item_end(parser) && !parser->lexer.after_brace) parser_refuse(parser, "a line end or `;`");
}

/* In the file itself, a `}` is an item that fails. */
static bool at_block_end(const Parser *parser) {
    return parser_at_kind(parser, LEXEME_END_OF_TEXT) || (parser->block->outer && parser_at(parser, "}"));
}

/* Null if the block turns out to have ended before it. */
static Node *parse_item_or_error(Parser *parser) {
    Lexer start = parser->lexer;
    if (parser_at(parser, "}")) parser_refuse(parser, "`net` or `import`");
    Node *item = parse_item(parser, parser->block->items);
    expect_item_end(parser);
    return parser_has_failed(parser) ? recover_from_item(parser, start) : item;
}

/* Returns whether a `}` should follow. */
static bool parse_items(Parser *parser, Node *parent, const Items *items) {
    OpenBlock block = {.items = items, .outer = parser->block};
    parser->block = &block;

    Node **last = &parent->child;
    for (parser_skip_ends(parser); !at_block_end(parser); parser_skip_ends(parser)) {
        Node *item = parse_item_or_error(parser);
        if (!item) break;

        bool follows = *last && !(item->kind == NODE_ERROR && absorb_previous_item(parser, item, *last));
        if (follows) last = &(*last)->next;
        *last = item;
    }

    parser->block = block.outer;
    return !block.is_cut_short;
}

static void expect_open(Parser *parser, Node *block) {
    if (parser_has_failed(parser) || parser_accept(parser, "{")) return;

    Lexer here = parser->lexer;
    parser_expect(parser, "{");
    recover_from_missing_open(parser, here);
    if (parser_has_failed(parser)) return;

    parser_skip_ends(parser);
    block->start = parser->lexer.lexeme.location.offset;
}

static void expect_close(Parser *parser, const Node *block) {
    if (parser_has_failed(parser) || parser_accept(parser, "}")) return;

    fail(&parser->mistakes->pending, block->location, "this `{` is never closed\nadd a `}`");
    recover_from_missing_close(parser);
}

/* block: "{" items "}" */
Node *parse_block(Parser *parser, const Items *items) {
    Node *block = node_open(parser, NODE_BLOCK);
    unsigned depth = parser->depth;
    parser->depth += BLOCK_DEPTH - 1;
    parser_descend(parser, &blocks);

    expect_open(parser, block);
    if (!parser_has_failed(parser) && parse_items(parser, block, items)) expect_close(parser, block);

    parser->depth = depth;
    node_close(parser, block);
    block->implied = block->end <= block->start; /* it lacks both braces, and holds nothing */
    return block;
}

Node *parse_whole_text(Parser *parser, const Items *items) {
    Node *file = node_open(parser, NODE_FILE);
    parse_items(parser, file, items);
    mistakes_report(parser->mistakes);

    file->start = 0;
    file->end = (uint32_t)strlen(file->location.source->text);
    return file;
}
