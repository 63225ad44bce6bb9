/* The public tree: the parser's nodes, with a leaf for each lexeme between them. Reading a net never builds it. */
#pragma once

#include "model/formats/lan/syntax.h"

struct LanSyntaxNode {
    const char *kind;
    const LanSyntaxNode *parent, *children;
    uint32_t child_count, line, start, end;
};

struct LanSyntax {
    Arena *arena;
    const char *text;
    LanError *errors;
    LanSyntaxNode root;
};

bool syntax_is(const LanSyntaxNode *node, NodeKind kind);
