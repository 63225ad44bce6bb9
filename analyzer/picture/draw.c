/* Laying a view out with Graphviz. Its time is hard to foresee, so it gets a limit, and then a smaller view. */
#include "analyzer/picture/view.h"

#include <glib/gstdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_NODES = 250, FEWEST_NODES = 20, LAYOUT_SECONDS = 4 };

typedef struct {
    LanDrawing drawing; /* first, so that the two share an address */
    Arena *arena;
} Owned;

static void limit_time(void *data G_GNUC_UNUSED) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){LAYOUT_SECONDS, LAYOUT_SECONDS});
}

/* NULL if Graphviz gave up, or after an error. */
static char *lay_out(const GString *dot, LanError **error) {
    g_autoptr(GError) problem = NULL;
    g_autofree char *path = NULL, *svg = NULL;
    int file = g_file_open_tmp("lanfold-XXXXXX.dot", &path, &problem), status = 0;
    if (file >= 0 && !close(file) &&
        g_file_set_contents_full(path, dot->str, (gssize)dot->len, G_FILE_SET_CONTENTS_NONE, 0600, &problem))
        g_spawn_sync(NULL, (char *[]){"dot", "-Tsvg", path, NULL}, NULL,
                     G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, limit_time, NULL, &svg, NULL, &status, &problem);
    if (path) g_unlink(path);
    if (problem) fail(error, NOWHERE, "cannot run Graphviz: %s\ninstall the package graphviz", problem->message);
    return problem || status ? NULL : g_steal_pointer(&svg);
}

static bool draw_within(const Net *net, const LanDrawOptions *options, uint32_t most_nodes, Owned *owned,
                        LanError **error) {
    View view;
    if (!view_of(net, options, most_nodes, owned->arena, &view, error)) return false;
    g_autoptr(GString) dot = g_string_new(NULL);
    write_view(&view, dot);
    char *text = options->as_dot ? g_strdup(dot->str) : lay_out(dot, error);
    EACH (element, net->elements)
        if (view.nodes.items[view.node_of[element->id]].hidden) view.node_of[element->id] = LAN_NOT_DRAWN;
    owned->drawing = (LanDrawing){arena_own(owned->arena, text, g_free), view.remark, view.node_of, view.nodes.count};
    return text;
}

LanDrawing *lan_draw(const LanNet *net, const LanDrawOptions *options, LanError **error) {
    static const LanDrawOptions defaults = {0};
    Arena *arena = arena_new();
    Owned *owned = NEW(arena, Owned);
    owned->arena = arena;
    for (uint32_t most = MOST_NODES; most >= FEWEST_NODES && !*error; most /= 3)
        if (draw_within(net, options ? options : &defaults, most, owned, error)) return &owned->drawing;
    fail(error, NOWHERE, "Graphviz could not lay the net out\ntry --focus, or write the drawing as .dot");
    arena_release(arena);
    return NULL;
}

void lan_drawing_free(LanDrawing *drawing) {
    if (drawing) arena_release(((Owned *)drawing)->arena);
}
