/* Drawing a net. Part of <lanfold.h>. */
#ifndef LANFOLD_DRAW_H
#define LANFOLD_DRAW_H

#include "net.h"

LAN_BEGIN_DECLARATIONS

typedef struct {
    bool dependencies; /* the dependency graph, with its four kinds of link, in place of the net */
    bool as_dot;       /* Graphviz's input, not its SVG */
    LanNames folded;   /* parts that are drawn as one box each */
    bool fold_parts;   /* all of them are */
    const char *focus; /* only what lies around this element */
} LanDrawOptions;

#define LAN_NOT_DRAWN UINT32_MAX

typedef struct {
    const char *text;
    const char *remark;    /* how a net that was too large has been cut down, or NULL */
    const uint32_t *nodes; /* by element: the number N of the node that shows it, whose id is "nN" */
    size_t node_count;
} LanDrawing;

/* SVG needs Graphviz's `dot` on the PATH. */
LanDrawing *lan_draw(const LanNet *net, const LanDrawOptions *options, LanError **error);
void lan_drawing_free(LanDrawing *drawing);

LAN_END_DECLARATIONS

#endif
