#include "model/formats/lan/outline.h"

#include "model/walk.h"

typedef struct {
    Arena *arena;
    Outline *outline;
    Section *section;
    GHashTable *listed;
} PortFinder;

/* Parts inside an inline part are written flat within it. */
static const Part *written_part(const Element *element) {
    const Part *found = nullptr;
    for (const Part *part = is_position(element) && element->port ? nullptr : element->part; part; part = part->parent)
        if (part->is_inline) found = part;
    return found;
}

static const char *unused_name(Arena *arena, GHashTable *used, const char *wanted) {
    const char *name = wanted;
    for (unsigned number = g_hash_table_size(used); g_hash_table_contains(used, name); number++)
        name = arena_printf(arena, "%s_%u", wanted, number);
    g_hash_table_add(used, (void *)name);
    return name;
}

static void name_sections(const Net *net, Outline *outline, Arena *arena) {
    GHashTable *names = arena_name_table(arena), *net_names = arena_name_table(arena);
    EACH (element, net->elements) g_hash_table_add(names, (void *)element->name);
    EACH (parameter, net->parameters) g_hash_table_add(names, (void *)parameter->name);
    g_hash_table_add(net_names, (void *)net->name);
    EACH (section, outline->sections) {
        section->name = unused_name(arena, names, section->name);
        section->net_name = unused_name(arena, net_names, section->net_name);
    }
}

/* A gate or an activity cannot be bound, but an inline part sees the names around it. */
static void add_port(PortFinder *finder, Element *element) {
    bool bindable = is_position(element) || element->kind == ELEMENT_REGISTER;
    if (bindable && finder->outline->homes[element->id] != finder->section && g_hash_table_add(finder->listed, element))
        PUSH(finder->arena, finder->section->ports, element);
}

static void add_port_read(void *context, const Expression *node) {
    if (reads_element(node)) add_port(context, node->element);
}

static void find_ports(Outline *outline, Section *section, Arena *arena) {
    g_autoptr(GHashTable) listed = g_hash_table_new(nullptr, nullptr);
    PortFinder finder = {arena, outline, section, listed};
    section->taken = arena_pointer_table(arena);
    EACH (member, section->members) {
        if (is_event(member)) {
            EACH (arc, member->from) {
                add_port(&finder, arc.position);
                if (outline->homes[arc.position->id] != section) g_hash_table_add(section->taken, arc.position);
            }
            EACH (arc, member->to) add_port(&finder, arc.position);
        }
        visit_element_nodes(member, add_port_read, &finder);
    }
}

/* A part is declared where its first event stands, so the order holds if no other event comes between its own. */
static bool keeps_order(const Net *net, const Outline *outline) {
    g_autoptr(GHashTable) begun = g_hash_table_new(nullptr, nullptr);
    const Section *previous = nullptr;
    EACH (event, net->elements) {
        if (!is_event(event)) continue;
        Section *home = outline->homes[event->id];
        if (home && home != previous && !g_hash_table_add(begun, home)) return false;
        previous = home;
    }
    return true;
}

Outline outline_of(const Net *net, Arena *arena) {
    Outline outline = {.homes = NEW_ARRAY(arena, Section *, net->elements.count)};
    GHashTable *sections = arena_pointer_table(arena);
    EACH (element, net->elements) {
        const Part *part = written_part(element);
        if (!part) continue;
        Section *section = g_hash_table_lookup(sections, part);
        if (!section) {
            section = NEW(arena, Section);
            *section = (Section){.name = part->name, .net_name = part->net_name};
            g_hash_table_insert(sections, (void *)part, section);
            PUSH(arena, outline.sections, section);
        }
        PUSH(arena, section->members, element);
        outline.homes[element->id] = section;
    }
    if (outline.sections.count) name_sections(net, &outline, arena);
    EACH (section, outline.sections) find_ports(&outline, section, arena);
    if (keeps_order(net, &outline)) return outline;
    EACH (event, net->elements)
        if (is_event(event)) PUSH(arena, outline.events, event);
    return outline;
}
