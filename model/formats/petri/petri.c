#include "model/formats/petri/petri.h"

#include "model/formats/petri/timeless.h"
#include "support/budget.h"

#include <string.h>

bool petri_may_go_on(PetriNet *petri, uint32_t line) {
    size_t bytes = arena_size(petri->arena) + arena_size(petri->builder.net->arena);
    return !*petri->error && (bytes <= petri->budget || fail_over_budget(petri->error, petri_line(petri, line)));
}

PetriNode *petri_add_node(PetriNet *petri, bool is_place, const char *id, uint32_t line) {
    PetriNode *node = NEW(petri->arena, PetriNode);
    *node = (PetriNode){.is_place = is_place, .id = id ? id : "", .line = line};
    if (!id)
        fail(petri->error, petri_line(petri, line), "this %s has no id or name", is_place ? "place" : "transition");
    if (!g_hash_table_insert(petri->ids, (void *)node->id, node))
        fail(petri->error, petri_line(petri, line), "there are two nodes `%s`\ngive one of them another id", node->id);
    if (petri->nodes.count == MOST_ELEMENTS)
        fail(petri->error, petri_line(petri, line), "the net is over the limit of %d elements", MOST_ELEMENTS);
    PUSH(petri->arena, petri->nodes, node);
    return node;
}

void petri_add_constant(PetriNet *petri, PetriConstant constant) {
    PetriConstant *added = arena_duplicate(petri->arena, &constant, sizeof constant);
    if (!constant.name || !is_usable_name(constant.name) ||
        !g_hash_table_insert(petri->constant_names, (void *)added->name, added))
        fail(petri->error, petri_line(petri, constant.line), "this constant has no name of its own");
    else PUSH(petri->arena, petri->constants, added);
}

static PetriNode *arc_end(PetriNet *petri, const char *id, uint32_t line) {
    PetriNode *node = id ? g_hash_table_lookup(petri->ids, id) : nullptr;
    if (node || *petri->error) return node;
    Suggestion suggestion = {.wanted = id ? id : ""};
    EACH (known, petri->nodes) suggestion_offer(&suggestion, known->id);
    fail_unknown(petri->error, petri_line(petri, line), "place or transition", &suggestion,
                 "an arc needs both its ends");
    return nullptr;
}

void petri_add_arc(PetriNet *petri, const char *source, const char *target, PetriArc arc) {
    PetriNode *from = arc_end(petri, source, arc.line), *to = arc_end(petri, target, arc.line);
    if (!from || !to) return;
    if (arc.kind == ARC_INPUT && !from->is_place) arc.kind = ARC_OUTPUT;
    if (from->is_place == to->is_place || (arc.kind == ARC_OUTPUT && from->is_place)) {
        fail(petri->error, petri_line(petri, arc.line), "an arc of this kind cannot lead from `%s` to `%s`", source,
             target);
        return;
    }
    arc.place = from->is_place ? from : to;
    PetriNode *transition = from->is_place ? to : from;
    PUSH(petri->arena, transition->arcs, arc);
}

void petri_note(PetriNet *petri, const char *format, ...) {
    enum { MOST_NOTES = 20 };
    Net *net = petri->builder.net;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *note = arena_printf(net->arena, "%s: %s", petri->source->name, text);
    EACH (known, net->notes)
        if (g_str_equal(known, note)) return;
    if (net->notes.count < MOST_NOTES) PUSH(net->arena, net->notes, note);
}

void petri_lose_timing(PetriNet *petri, uint32_t line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    if (!petri->options->ignores_timing) {
        const char *way_out =
            "\n`explore`, `analyze` and the option `preserve = traces` read the net without its timing";
        fail(petri->error, petri_line(petri, line), "%s%s", cause, strchr(cause, '\n') ? "" : way_out);
        return;
    }
    if (!petri->untimed) petri_note(petri, "timing is left out: %.*s", (int)strcspn(cause, "\n"), cause);
    petri->untimed = true;
}

/* Looks through wrappers, such as the <module> of ProM's older files. */
static void find_tags(Arena *arena, const Tag *tag, const char *kind, Tags *found) {
    if (tag_is(tag, kind)) PUSH(arena, *found, tag);
    else if (!tag_is(tag, "toolspecific"))
        EACH_TAG (child, tag) find_tags(arena, child, kind, found);
}

const Tag *petri_pick_net(PetriNet *petri, const Tag *root, const char *kind, const char *name_of(const Tag *net)) {
    Tags nets = {};
    find_tags(petri->arena, root, kind, &nets);

    const char *wanted = petri->options->net;
    const Tag *first = nullptr;
    g_autoptr(GString) names = g_string_new(nullptr);
    unsigned count = 0;
    EACH (net, nets) {
        if (wanted && (g_str_equal(wanted, name_of(net)) || !g_strcmp0(wanted, tag_attribute(net, "id")))) return net;
        g_string_append_printf(names, "%s`%s`", count++ ? ", " : "", name_of(net));
        if (!first) first = net;
    }
    if (!first) fail(petri->error, petri_line(petri, root->line), "this file holds no net");
    else if (wanted && !petri->options->lenient)
        fail(petri->error, petri_line(petri, root->line), "unknown net `%s`\nthis file holds %s", wanted, names->str);
    else if (count > 1) petri_note(petri, "read the first of the nets %s; the option `net` picks another", names->str);
    return *petri->error ? nullptr : first;
}

bool is_timeless_import(const LanNet *net) {
    const Source *source = net->location.source;
    if (!source || source->text || net->untimed) return false;
    bool has_events = false;
    EACH (element, net->elements) {
        if (element->kind == ELEMENT_ACTIVITY || is_timed_transition(element)) return false;
        has_events |= is_event(element);
    }
    return has_events;
}

static void read_document(PetriNet *petri, const Tag *root) {
    Tags documents = {};
    find_tags(petri->arena, root, "pnml", &documents);
    Location location = petri_line(petri, root->line);

    if (documents.count) read_pnml(petri, documents.count == 1 ? documents.items[0] : root);
    else if (tag_is(root, "project")) read_pnpro(petri, root);
    else if (tag_child(root, "cpnet"))
        fail(petri->error, location, "this is a coloured net of CPN Tools, which Lanfold cannot represent");
    else
        fail(petri->error, location,
             "this XML file starts with <%s>\nPNML and PIPE files start with <pnml>, and GreatSPN's with <project>",
             root->name);
}

bool read_petri(Net *net, const char *name, const char *text, size_t length, const LanReadOptions *options,
                LanError **error) {
    Source *source = NEW(net->arena, Source);
    source->name = arena_join(net->arena, "", name);
    Arena *arena = arena_new();
    PetriNet petri = {.arena = arena,
                      .source = source,
                      .error = error,
                      .options = options,
                      .budget = reading_budget(),
                      .builder = {net, error, NOWHERE},
                      .ids = arena_name_table(arena),
                      .constant_names = arena_name_table(arena)};
    const Tag *root = xml_read(arena, source, text, length, error);
    if (root) read_document(&petri, root);
    if (!*error) petri_import(&petri);
    if (!*error && !options->ignores_timing && is_timeless_import(net))
        petri_note(&petri, "all its transitions are immediate, so no time passes in a run; `explore` needs no timing");
    arena_release(arena);
    return !*error;
}
