/* The text of a model as a tree, and the way back from a net to that text. Part of <lanfold.h>. docs/syntax.md lists
 * the kinds of node. */
#ifndef LANFOLD_SYNTAX_H
#define LANFOLD_SYNTAX_H

#include "net.h"

LAN_BEGIN_DECLARATIONS

/* ---- The tree ---- */

typedef struct LanSyntax LanSyntax;
/* A node lasts as long as its tree. Its children cover its span without a gap, so the leaves spell the whole text. */
typedef struct LanSyntaxNode LanSyntaxNode;

/* Bytes of the tree's text, from `start` up to but not including `end`. */
typedef struct {
    size_t start, end;
} LanSpan;

/* Text with mistakes gives a tree too, so this fails only for NULL or a text that is too large. Imports are not read.
 * `name` stands for the file in messages, and may be NULL. */
LanSyntax *lan_syntax_parse(const char *text, size_t length, const char *name, LanError **error);
void lan_syntax_free(LanSyntax *syntax);

/* The first syntax error, which leads to the others; or NULL. The tree owns them. */
const LanError *lan_syntax_errors(const LanSyntax *syntax);
/* The text that was given, byte for byte, but UTF-16 as UTF-8. `length` may be NULL. */
const char *lan_syntax_text(const LanSyntax *syntax, size_t *length);
const LanSyntaxNode *lan_syntax_root(const LanSyntax *syntax);
/* The leaf that holds this byte; NULL past the last. */
const LanSyntaxNode *lan_syntax_node_at(const LanSyntax *syntax, size_t offset);

/* "activity", "call", "comment", "error" and so on. */
const char *lan_syntax_kind(const LanSyntaxNode *node);
LanSpan lan_syntax_span(const LanSyntaxNode *node);
/* The line on which it starts, from 1. */
unsigned lan_syntax_line(const LanSyntaxNode *node);
/* Whether it is a comment, a blank, a line end or a byte order mark. */
bool lan_syntax_is_trivia(const LanSyntaxNode *node);
const LanSyntaxNode *lan_syntax_parent(const LanSyntaxNode *node);
size_t lan_syntax_child_count(const LanSyntaxNode *node);
/* In the order of the text; NULL past the last. */
const LanSyntaxNode *lan_syntax_child(const LanSyntaxNode *node, size_t index);
/* The comments of a declaration, clause or statement: the lines of comment right above it if it starts its line, and
 * then the one after it if it ends its line. NULL past the last. */
const LanSyntaxNode *lan_syntax_comment(const LanSyntaxNode *node, size_t index);

/* ---- From a net back to its text ---- */

/* An instance of a part, or a turn of a `for`. */
typedef struct LanExpansion {
    const char *file;
    const LanSyntaxNode *node;        /* the `part` or the `for` */
    const char *part;                 /* the instance's full name; NULL for a turn */
    int64_t turn;                     /* the value of the loop's variable */
    const struct LanExpansion *outer; /* the one that it stands in, or NULL */
} LanExpansion;

typedef struct {
    const char *file;
    const LanSyntax *syntax;   /* of that file, as it was read */
    const LanSyntaxNode *node; /* the declaration; for an observed channel that has none, the first `observe` */
    LanSpan span;
    const LanExpansion *expansion; /* the innermost of those that made it, or NULL */
} LanDeclaration;

typedef struct LanSourceMap LanSourceMap;

/* For the net as it is now. Takes the time of parsing its files again, and may outlast the net. */
LanSourceMap *lan_net_source_map(const LanNet *net, LanError **error);
void lan_source_map_free(LanSourceMap *map);
/* Both give NULL for what no `.lan` text declared under this name: what was imported from XML, or made or renamed by a
 * transformation. */
const LanDeclaration *lan_element_declaration(const LanSourceMap *map, size_t element);
const LanDeclaration *lan_channel_declaration(const LanSourceMap *map, const char *name);

LAN_END_DECLARATIONS

#endif
