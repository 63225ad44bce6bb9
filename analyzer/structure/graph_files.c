/* The dependency graph as DOT and as GraphML. */
#include "analyzer/structure/igraph_bridge.h"
#include "support/dot_text.h"
#include "support/files.h"

static void write_dot_text(FILE *file, const char *text) {
    g_autoptr(GString) quoted = g_string_new(nullptr);
    append_dot_text(quoted, text);
    fprintf(file, "\"%s\"", quoted->str);
}

static void write_dot(const Net *net, const Graph *graph, Arena *arena, FILE *file) {
    static const char *const shapes[LAN_ELEMENT_KINDS] = {"circle", "ellipse", "diamond", "box", "box3d", "note"};
    static const char *const styles[LAN_LINK_KINDS] = {"solid", "bold", "dashed", "dotted"};
    fputs("digraph ", file);
    write_dot_text(file, net->name);
    fputs(" {\n  rankdir=LR;\n", file);
    EACH_AT (vertex, graph->vertices) {
        fprintf(file, "  n%td [label=", vertex - graph->vertices.items);
        write_dot_text(file, vertex_name(arena, vertex));
        fprintf(file, ", kind=%s, shape=%s];\n", lan_element_kind_name(vertex->kind), shapes[vertex->kind]);
    }
    EACH (link, graph->links)
        fprintf(file, "  n%u -> n%u [kind=%s, style=%s];\n", link.from, link.to, lan_link_kind_name(link.kind),
                styles[link.kind]);
    fputs("}\n", file);
}

static bool write_graphml(const Graph *graph, Arena *arena, FILE *file, LanError **error) {
    IgraphSession session;
    bool good = igraph_begin(&session, graph->vertices.count, graph->links);
    for (uint32_t i = 0; good && i < graph->vertices.count; i++)
        good = !SETVAS(&session.graph, "name", i, vertex_name(arena, &graph->vertices.items[i])) &&
               !SETVAS(&session.graph, "kind", i, lan_element_kind_name(graph->vertices.items[i].kind));
    for (uint32_t i = 0; good && i < graph->links.count; i++)
        good = !SETEAS(&session.graph, "kind", i, lan_link_kind_name(graph->links.items[i].kind));
    return igraph_end(&session, good && !igraph_write_graph_graphml(&session.graph, file, true), error);
}

bool lan_graph_write(const LanNet *net, const char *path, LanError **error) {
    if (!is_given(net, "net", error) || !is_given(path, "path", error)) return false;

    bool graphml = has_extension(path, "graphml");
    if (!graphml && !has_extension(path, "dot") && !has_extension(path, "gv") && !g_str_equal(path, "-"))
        return fail(error, NOWHERE, "cannot tell the format of %s\nend its name in .dot or .graphml", path);
    Arena *arena = arena_new();
    const Graph *graph = graph_new(net, arena, error);
    LanOutput *output = graph ? lan_output_open(path, error) : nullptr;
    if (output && graphml) write_graphml(graph, arena, lan_output_stream(output), error);
    else if (output) write_dot(net, graph, arena, lan_output_stream(output));
    lan_output_close(output, !*error, error);
    arena_release(arena);
    return !*error;
}
