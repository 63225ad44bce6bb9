/* What a drawing shows: nodes, the boxes of parts around them, and edges. */
#pragma once

#include "model/net.h"

typedef struct Box {
    const char *name;
    struct Box *parent;
    bool hidden;
} Box;

typedef struct {
    const char *name, *kind; /* an element's keyword, or "part" */
    Box *box;
    uint32_t members; /* the vertices that it stands for */
    int64_t tokens;
    bool hidden, cut; /* the second has hidden neighbours */
} ViewNode;

typedef struct {
    uint32_t from, to;
    const char *kind, *label; /* "arc" or a kind of link */
} ViewEdge;

typedef struct {
    VECTOR(Box *) boxes;
    VECTOR(ViewNode) nodes;
    VECTOR(ViewEdge) edges;
    uint32_t *node_of; /* by element id */
    const char *remark;
} View;

/* The most detailed one with at most so many nodes. Returns false after an error. */
bool view_of(const Net *net, const LanDrawOptions *options, uint32_t most_nodes, Arena *arena, View *view,
             LanError **error);

/* dot.c */
void write_view(const View *view, GString *out);
