#include "model/formats/lan/tree.h"

#include "model/formats/lan/lexer.h"
#include "model/formats/lan/source.h"
#include "support/budget.h"
#include "support/files.h"

#include <assert.h>
#include <string.h>

/* A node holds its kind as one of these addresses. */
/* clang-format off */
static const char *const node_names[NODE_KINDS] = {
    [NODE_ERROR] = "error", [NODE_FILE] = "file", [NODE_LITERAL] = "literal", [NODE_NAME] = "name",
    [NODE_INDEX] = "index", [NODE_MEMBER] = "member", [NODE_CALL] = "call", [NODE_STREAM] = "stream",
    [NODE_OPERATION] = "operation", [NODE_PARENTHESES] = "parentheses", [NODE_ARGUMENTS] = "arguments",
    [NODE_LIST] = "list", [NODE_BLOCK] = "block", [NODE_SETTINGS] = "settings", [NODE_SETTING] = "setting",
    [NODE_TYPE] = "type", [NODE_IMPORT] = "import", [NODE_NET] = "net", [NODE_TOKEN] = "token",
    [NODE_ATTRIBUTE] = "attribute", [NODE_CONST] = "const", [NODE_PLACE] = "place", [NODE_QUEUE] = "queue",
    [NODE_INPUT] = "input", [NODE_OUTPUT] = "output", [NODE_TRANSITION] = "transition",
    [NODE_ACTIVITY] = "activity", [NODE_REGISTER] = "register", [NODE_GATE] = "gate", [NODE_PART] = "part",
    [NODE_INLINE_PART] = "inline_part", [NODE_BINDING] = "binding", [NODE_ORDER] = "order",
    [NODE_WATCH] = "watch", [NODE_CHANNEL] = "channel", [NODE_STOP] = "stop", [NODE_ASSUME] = "assume", [NODE_RESOLUTION] = "resolution",
    [NODE_UNTIMED] = "untimed", [NODE_RESAMPLED] = "resampled", [NODE_STEP] = "step", [NODE_REQUIRES] = "requires",
    [NODE_REQUIRES_CLOCK] = "requires_clock", [NODE_EXTERN] = "extern", [NODE_FOR] = "for", [NODE_IF] = "if",
    [NODE_ASSIGN] = "assign", [NODE_LET] = "let", [NODE_OBSERVE] = "observe", [NODE_FROM] = "from",
    [NODE_TO] = "to", [NODE_ARC] = "arc", [NODE_MATCH] = "match", [NODE_LIFO] = "lifo", [NODE_WEIGHT] = "weight",
    [NODE_RATE] = "rate", [NODE_START] = "start", [NODE_FINISH] = "finish", [NODE_INITIAL] = "initial",
    [NODE_CAPACITY] = "capacity", [NODE_BY] = "by", [NODE_WHEN] = "when", [NODE_PRIORITY] = "priority",
    [NODE_DELAY] = "delay", [NODE_UNTIL] = "until", [NODE_PAUSE] = "pause", [NODE_FLOW] = "flow",
    [NODE_STRING] = "text", [NODE_PICK] = "pick", [NODE_EACH] = "each", [NODE_LET_IN] = "let_in",
    [NODE_FUNCTION] = "function", [NODE_WHILE] = "while", [NODE_BORROW] = "borrow", [NODE_LOAD] = "load", [NODE_UNLOAD] = "unload",
};

static const char *const lexeme_names[LEXEME_KINDS] = {
    [LEXEME_END] = "semicolon", [LEXEME_WORD] = "word", [LEXEME_QUOTED_NAME] = "quoted_name",
    [LEXEME_NUMBER] = "number", [LEXEME_STRING] = "string", [LEXEME_SYMBOL] = "symbol", [LEXEME_STRAY] = "stray",
    [LEXEME_BLANK] = "blank", [LEXEME_LINE_END] = "line_end", [LEXEME_COMMENT] = "comment",
    [LEXEME_BYTE_ORDER_MARK] = "byte_order_mark",
};
/* clang-format on */

bool syntax_is(const LanSyntaxNode *node, NodeKind kind) { return node->kind == node_names[kind]; }

static bool is_lexeme(const LanSyntaxNode *node, LexemeKind kind) { return node && node->kind == lexeme_names[kind]; }

typedef struct {
    Arena *arena;
    Location place; /* all before it is in the tree */
    GArray *open;   /* the children so far of each node that is being built, the innermost last */
    size_t budget;  /* of memory */
    LanError **error;
} TreeBuilder;

static void add_leaves(TreeBuilder *builder, uint32_t end) {
    while (builder->place.offset < end && !*builder->error) {
        Lexeme lexeme = lexeme_take(&builder->place);
        LanSyntaxNode leaf = {.kind = lexeme_names[lexeme.kind],
                              .line = lexeme.location.line,
                              .start = lexeme.location.offset,
                              .end = builder->place.offset};
        g_array_append_val(builder->open, leaf);

        /* The array may have twice the room that it needs, and is copied once. */
        if (arena_size(builder->arena) + 3 * sizeof leaf * builder->open->len > builder->budget)
            fail_over_budget(builder->error, lexeme.location);
    }
    assert(builder->place.offset == end || *builder->error);
}

/* For a node that has come to its lasting address. */
static void adopt_children(LanSyntaxNode *parent) {
    LanSyntaxNode *children = (LanSyntaxNode *)parent->children;
    for (uint32_t i = 0; i < parent->child_count; i++) children[i].parent = parent;
}

static LanSyntaxNode build_node(TreeBuilder *builder, const Node *node);

static void add_children(TreeBuilder *builder, const Node *parent) {
    EACH_CHILD (child, parent) {
        if (child->implied) {
            add_children(builder, child);
            continue;
        }
        add_leaves(builder, child->start);
        LanSyntaxNode built = build_node(builder, child);
        g_array_append_val(builder->open, built);
    }
}

static LanSyntaxNode build_node(TreeBuilder *builder, const Node *node) {
    assert(node_names[node->kind]);
    LanSyntaxNode built = {
        .kind = node_names[node->kind], .line = builder->place.line, .start = node->start, .end = node->end};
    guint first = builder->open->len;
    add_children(builder, node);
    add_leaves(builder, node->end);

    built.child_count = builder->open->len - first;
    LanSyntaxNode *children = NEW_ARRAY(builder->arena, LanSyntaxNode, built.child_count);
    for (uint32_t i = 0; i < built.child_count; i++) {
        children[i] = g_array_index(builder->open, LanSyntaxNode, first + i);
        adopt_children(&children[i]);
    }
    g_array_set_size(builder->open, first);
    built.children = children;
    return built;
}

static void build_tree(LanSyntax *syntax, const Source *source, LanError **error) {
    Arena *scratch = arena_new();
    Mistakes mistakes = mistakes_new(scratch);
    const Node *file = parse_file(scratch, source, true, &mistakes);
    mistakes_hand_over(&mistakes, &syntax->errors);

    g_autoptr(GArray) open = g_array_new(false, false, sizeof(LanSyntaxNode));
    size_t budget = reading_budget() - MIN(reading_budget(), arena_size(scratch));
    syntax->text = source->text;
    syntax->root = build_node(&(TreeBuilder){syntax->arena, {source, 1, 0}, open, budget, error}, file);
    arena_release(scratch);
}

/* Bytes that are no text have no lexemes, and make one ERROR. */
static void keep_bytes(LanSyntax *syntax, const char *bytes, size_t length) {
    LanSyntaxNode *all = NEW(syntax->arena, LanSyntaxNode);
    *all = (LanSyntaxNode){.kind = node_names[NODE_ERROR], .line = 1, .end = (uint32_t)length};
    syntax->text = arena_text(syntax->arena, bytes, length);
    syntax->root =
        (LanSyntaxNode){node_names[NODE_FILE], .children = all, .child_count = 1, .line = 1, .end = all->end};
}

LanSyntax *lan_syntax_parse(const char *text, size_t length, const char *name, LanError **error) {
    if (!name) name = UNNAMED_TEXT;
    if (!is_given(text, "text", error) || !has_readable_length(name, length, error)) return nullptr;

    Arena *arena = arena_new();
    LanSyntax *syntax = NEW(arena, LanSyntax);
    syntax->arena = arena;
    const Source *source = source_new(arena, name, text, length, &syntax->errors);
    if (source) build_tree(syntax, source, error);
    else keep_bytes(syntax, text, length);
    adopt_children(&syntax->root);

    if (*error) g_clear_pointer(&syntax, lan_syntax_free);
    return syntax;
}

void lan_syntax_free(LanSyntax *syntax) {
    if (!syntax) return;
    lan_error_free(syntax->errors);
    arena_release(syntax->arena);
}

const LanError *lan_syntax_errors(const LanSyntax *syntax) { return syntax ? syntax->errors : nullptr; }

const char *lan_syntax_text(const LanSyntax *syntax, size_t *length) {
    if (length) *length = syntax ? syntax->root.end : 0;
    return syntax ? syntax->text : nullptr;
}

const LanSyntaxNode *lan_syntax_root(const LanSyntax *syntax) { return syntax ? &syntax->root : nullptr; }

const char *lan_syntax_kind(const LanSyntaxNode *node) { return node ? node->kind : nullptr; }

LanSpan lan_syntax_span(const LanSyntaxNode *node) { return node ? (LanSpan){node->start, node->end} : (LanSpan){}; }

unsigned lan_syntax_line(const LanSyntaxNode *node) { return node ? node->line : 0; }

bool lan_syntax_is_trivia(const LanSyntaxNode *node) {
    for (LexemeKind kind = FIRST_TRIVIA; kind < LEXEME_KINDS; kind++)
        if (is_lexeme(node, kind)) return true;
    return false;
}

const LanSyntaxNode *lan_syntax_parent(const LanSyntaxNode *node) { return node ? node->parent : nullptr; }

size_t lan_syntax_child_count(const LanSyntaxNode *node) { return node ? node->child_count : 0; }

const LanSyntaxNode *lan_syntax_child(const LanSyntaxNode *node, size_t index) {
    return index < lan_syntax_child_count(node) ? &node->children[index] : nullptr;
}

static int compare_offset(const void *key, const void *item) {
    size_t offset = *(const size_t *)key;
    const LanSyntaxNode *node = item;
    return (offset >= node->end) - (offset < node->start);
}

/* Starts from any node of the tree. */
static const LanSyntaxNode *leaf_at(const LanSyntaxNode *node, size_t offset) {
    while (node && compare_offset(&offset, node)) node = node->parent;
    while (node && node->child_count)
        node = bsearch(&offset, node->children, node->child_count, sizeof *node, compare_offset);
    return node;
}

const LanSyntaxNode *lan_syntax_node_at(const LanSyntax *syntax, size_t offset) {
    return leaf_at(lan_syntax_root(syntax), offset);
}

static bool is_blank(const LanSyntaxNode *leaf) {
    return is_lexeme(leaf, LEXEME_BLANK) || is_lexeme(leaf, LEXEME_BYTE_ORDER_MARK);
}

/* These two pass over blanks, and give null at the text's edge. */
static const LanSyntaxNode *leaf_before(const LanSyntaxNode *node) {
    do node = node->start ? leaf_at(node, node->start - 1) : nullptr;
    while (is_blank(node));
    return node;
}

static const LanSyntaxNode *leaf_after(const LanSyntaxNode *node) {
    do node = leaf_at(node, node->end);
    while (is_blank(node));
    return node;
}

/* The comment that fills the line above a node that starts its own line; else null. */
static const LanSyntaxNode *comment_above(const LanSyntaxNode *node) {
    const LanSyntaxNode *line_end = leaf_before(node);
    const LanSyntaxNode *comment = is_lexeme(line_end, LEXEME_LINE_END) ? leaf_before(line_end) : nullptr;
    if (!is_lexeme(comment, LEXEME_COMMENT)) return nullptr;

    const LanSyntaxNode *before = leaf_before(comment);
    return !before || is_lexeme(before, LEXEME_LINE_END) ? comment : nullptr;
}

static const LanSyntaxNode *comment_after(const LanSyntaxNode *node) {
    const LanSyntaxNode *next = leaf_after(node);
    while (is_lexeme(next, LEXEME_END)) next = leaf_after(next);
    return is_lexeme(next, LEXEME_COMMENT) ? next : nullptr;
}

const LanSyntaxNode *lan_syntax_comment(const LanSyntaxNode *node, size_t index) {
    if (!lan_syntax_child_count(node)) return nullptr;

    size_t above = 0;
    for (const LanSyntaxNode *comment = comment_above(node); comment; comment = comment_above(comment)) above++;
    if (index >= above) return index == above ? comment_after(node) : nullptr;

    for (size_t steps = above - index; steps && node; steps--) node = comment_above(node);
    return node;
}
