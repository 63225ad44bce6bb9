/* Laying a view out with Graphviz. Its time is hard to foresee, so it gets a limit, and then a smaller view. */
#include "workflows/picture/view.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_NODES = 250, FEWEST_NODES = 20, LAYOUT_SECONDS = 4 };

typedef struct {
    LanDrawing drawing; /* first, so that the two share an address */
    Arena *arena;
} Owned;

static void prepare_child(void *input) {
    dup2(*(const int *)input, STDIN_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){LAYOUT_SECONDS, LAYOUT_SECONDS});
}

/* Null if Graphviz gave up, or after an error. */
static char *lay_out(const GString *dot, LanError **error) {
    g_autoptr(GError) problem = nullptr;
    g_autofree char *svg = nullptr;
    int input = memfd_create("net.dot", MFD_CLOEXEC), status = 0; /* unlike a file, it dies with the process */
    if (input < 0 || pwrite(input, dot->str, dot->len, 0) != (ssize_t)dot->len)
        fail(error, NOWHERE, "cannot pass the net to Graphviz\nwrite the drawing as .dot");
    else
        g_spawn_sync(nullptr, (char *[]){"dot", "-Tsvg", nullptr}, nullptr,
                     G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, prepare_child, &input, &svg, nullptr, &status,
                     &problem);
    if (input >= 0) close(input);
    if (problem) fail(error, NOWHERE, "cannot run Graphviz: %s\ninstall the package graphviz", problem->message);
    return problem || status ? nullptr : g_steal_pointer(&svg);
}

static bool draw_within(const Net *net, const LanDrawOptions *options, uint32_t most_nodes, Owned *owned,
                        LanError **error) {
    View view;
    if (!view_of(net, options, most_nodes, owned->arena, &view, error)) return false;
    g_autoptr(GString) dot = g_string_new(nullptr);
    write_view(&view, dot);
    char *text = options->as_dot ? g_strdup(dot->str) : lay_out(dot, error);
    EACH (element, net->elements)
        if (view.nodes.items[view.node_of[element->id]].hidden) view.node_of[element->id] = LAN_NOT_DRAWN;
    owned->drawing = (LanDrawing){arena_own(owned->arena, text, g_free), view.remark, view.node_of, view.nodes.count};
    return text;
}

LanDrawing *lan_draw(const LanNet *net, const LanDrawOptions *options, LanError **error) {
    if (!is_given(net, "net", error)) return nullptr;

    static const LanDrawOptions defaults = {};
    Arena *arena = arena_new();
    Owned *owned = NEW(arena, Owned);
    owned->arena = arena;
    for (uint32_t most = MOST_NODES; most >= FEWEST_NODES && !*error; most /= 3)
        if (draw_within(net, options ? options : &defaults, most, owned, error)) return &owned->drawing;
    fail(error, NOWHERE, "Graphviz could not lay the net out\ntry the option `focus`, or write the drawing as .dot");
    arena_release(arena);
    return nullptr;
}

void lan_drawing_free(LanDrawing *drawing) {
    if (drawing) arena_release(((Owned *)drawing)->arena);
}
