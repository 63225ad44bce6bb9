#include "analyzer/structure/igraph_bridge.h"

G_LOCK_DEFINE_STATIC(igraph);

bool igraph_begin(IgraphSession *session, uint32_t vertices, Links links) {
    G_LOCK(igraph);
    session->outer_errors = igraph_set_error_handler(igraph_error_handler_ignore);
    session->outer_warnings = igraph_set_warning_handler(igraph_warning_handler_ignore);
    session->outer_attributes = igraph_set_attribute_table(&igraph_cattribute_table);
    session->created = false;
    igraph_vector_int_t ends;
    if (igraph_vector_int_init(&ends, 2 * (igraph_integer_t)links.count)) return false;
    for (size_t i = 0; i < links.count; i++) {
        ends.stor_begin[2 * i] = links.items[i].from;
        ends.stor_begin[2 * i + 1] = links.items[i].to;
    }
    session->created = !igraph_create(&session->graph, &ends, vertices, IGRAPH_DIRECTED);
    igraph_vector_int_destroy(&ends);
    return session->created;
}

bool igraph_end(IgraphSession *session, bool succeeded, LanError **error) {
    if (session->created) igraph_destroy(&session->graph);
    igraph_set_attribute_table(session->outer_attributes);
    igraph_set_warning_handler(session->outer_warnings);
    igraph_set_error_handler(session->outer_errors);
    G_UNLOCK(igraph);
    return succeeded || fail(error, NOWHERE, "the graph library failed, most likely for lack of memory or disk space");
}

static uint32_t *take_numbers(igraph_vector_int_t *found, uint32_t count, Arena *arena) {
    uint32_t *numbers = NEW_ARRAY(arena, uint32_t, count);
    for (igraph_integer_t i = 0; i < MIN(count, igraph_vector_int_size(found)); i++)
        numbers[i] = (uint32_t)found->stor_begin[i];
    igraph_vector_int_destroy(found);
    return numbers;
}

const uint32_t *connected_components(uint32_t vertices, Links links, igraph_connectedness_t mode, Arena *arena,
                                     LanError **error) {
    IgraphSession session;
    igraph_vector_int_t found;
    bool begun = igraph_begin(&session, vertices, links) && !igraph_vector_int_init(&found, 0);
    bool good = begun && !igraph_connected_components(&session.graph, &found, nullptr, nullptr, mode);
    const uint32_t *components = begun ? take_numbers(&found, vertices, arena) : nullptr;
    return igraph_end(&session, good, error) ? components : nullptr;
}

const bool *minimum_cut(uint32_t vertices, Links links, const double *capacities, uint32_t source, uint32_t sink,
                        Arena *arena, LanError **error) {
    IgraphSession session;
    igraph_vector_int_t found;
    igraph_vector_t limits;
    igraph_real_t value = 0;
    bool *sides = NEW_ARRAY(arena, bool, vertices);
    bool begun = igraph_begin(&session, vertices, links) && !igraph_vector_int_init(&found, 0);
    bool has_limits = begun && !igraph_vector_init_array(&limits, capacities ? capacities : &value, links.count);
    bool good =
        has_limits && !igraph_st_mincut(&session.graph, &value, nullptr, &found, nullptr, source, sink, &limits);
    if (has_limits) igraph_vector_destroy(&limits);

    for (igraph_integer_t i = 0; good && i < igraph_vector_int_size(&found); i++) sides[found.stor_begin[i]] = true;
    if (begun) igraph_vector_int_destroy(&found);
    return igraph_end(&session, good, error) ? sides : nullptr;
}

const uint32_t *far_end_order(uint32_t vertices, Links links, Arena *arena, LanError **error) {
    IgraphSession session;
    igraph_vector_int_t found;
    bool begun = igraph_begin(&session, vertices, links) && !igraph_vector_int_init(&found, 0);
    bool good = begun && !igraph_bfs_simple(&session.graph, 0, IGRAPH_ALL, &found, nullptr, nullptr) &&
                !igraph_bfs(&session.graph, igraph_vector_int_tail(&found), nullptr, IGRAPH_ALL, true, nullptr, &found,
                            nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
    const uint32_t *order = begun ? take_numbers(&found, vertices, arena) : nullptr;
    return igraph_end(&session, good, error) ? order : nullptr;
}
