/* A view as input for Graphviz. Each node and edge has its kind as its class, so that a page can colour them anew. */
#include "support/dot_text.h"
#include "workflows/picture/view.h"

#include <inttypes.h>

enum { LONGEST_ROW = 9, LONGEST_LABEL = 60 };

static const char *const looks[][2] = {
    {"place", "shape=ellipse, peripheries=2, fillcolor=\"#ffffff\""},
    {"queue", "shape=ellipse, fillcolor=\"#ffffff\""},
    {"input", "shape=invhouse, fillcolor=\"#e7f6ec\""},
    {"output", "shape=house, fillcolor=\"#e7f6ec\""},
    {"gate", "shape=hexagon, fillcolor=\"#fdf3d7\""},
    {"transition", "shape=box, height=0.24, fillcolor=\"#44546a\", fontcolor=\"#ffffff\""},
    {"activity", "shape=box, penwidth=1.6, color=\"#2563eb\", fillcolor=\"#e3edff\""},
    {"register", "shape=note, fillcolor=\"#f3e9fb\""},
    {"part", "shape=box3d, fillcolor=\"#eef1f6\""},
    {"arc", ""},
    {"net", ""},
    {"write", "color=\"#c2410c\", style=bold"},
    {"read", "color=\"#8b5cf6\", style=dashed"},
    {"data", "color=\"#0d9488\", style=dotted, penwidth=1.6"},
};

static const char *look_of(const char *kind) {
    size_t i = 0;
    while (!g_str_equal(looks[i][0], kind)) i++;
    return looks[i][1];
}

/* Without the name of the box that it stands in. */
static void append_name(GString *out, const char *name, const Box *box) {
    size_t prefix =
        box && g_str_has_prefix(name, box->name) && name[strlen(box->name)] == '.' ? strlen(box->name) + 1 : 0;
    g_autofree char *start = g_utf8_substring(name + prefix, 0, MIN(g_utf8_strlen(name + prefix, -1), LONGEST_LABEL));
    append_dot_text(out, start);
    if (strlen(start) < strlen(name + prefix)) g_string_append(out, "…");
}

static void write_node(const View *view, const ViewNode *node, GString *out) {
    ptrdiff_t number = node - view->nodes.items;
    g_string_append_printf(out, "n%td [id=n%td, class=\"%s\", %s, style=\"filled%s%s\", label=\"", number, number,
                           node->kind, look_of(node->kind), g_str_equal(node->kind, "activity") ? ",rounded" : "",
                           node->cut ? ",dashed" : "");
    append_name(out, node->name, node->box);
    if (node->members > 1 && !g_str_equal(node->kind, "part")) g_string_append_printf(out, " ×%u", node->members);
    if (node->tokens) g_string_append_printf(out, "\\n● %" PRId64, node->tokens);
    g_string_append(out, "\"];\n");
}

static void write_box(const View *view, const Box *box, GString *out) {
    EACH_AT (node, view->nodes)
        if (node->box == box && !node->hidden) write_node(view, node, out);
    for (uint32_t i = 0; i < view->boxes.count; i++) {
        if (view->boxes.items[i]->parent != box || view->boxes.items[i]->hidden) continue;
        g_string_append_printf(out, "subgraph cluster_%u {\nlabel=\"", i);
        append_name(out, view->boxes.items[i]->name, box);
        g_string_append(out, "\";\n");
        write_box(view, view->boxes.items[i], out);
        g_string_append(out, "}\n");
    }
}

/* Labels are wide, so a long net takes less room from top to bottom. */
void write_view(const View *view, GString *out) {
    g_string_append_printf(out,
                           "digraph net {\n"
                           "graph [rankdir=%s, nodesep=0.25, ranksep=0.28, pad=0.2, fontname=Helvetica, fontsize=10, "
                           "fontcolor=\"#5b6b82\", labeljust=l, style=\"rounded,filled\", "
                           "color=\"#c5cedb\", fillcolor=\"#64748b0f\", mclimit=0.5, nslimit=20];\n"
                           "node [fontname=Helvetica, fontsize=11, height=0.3, width=0.5, margin=\"0.1,0.03\", "
                           "color=\"#44546a\", fontcolor=\"#1b2433\"];\n"
                           "edge [fontname=Helvetica, fontsize=10, arrowsize=0.6, color=\"#64748b\"];\n",
                           view->nodes.count <= LONGEST_ROW ? "LR" : "TB");
    write_box(view, nullptr, out);
    EACH (edge, view->edges) {
        g_string_append_printf(out, "n%u -> n%u [class=\"%s\"", edge.from, edge.to, edge.kind);
        if (edge.label) g_string_append_printf(out, ", label=\" %s\"", edge.label);
        g_string_append_printf(out, " %s];\n", look_of(edge.kind));
    }
    g_string_append(out, "}\n");
}
