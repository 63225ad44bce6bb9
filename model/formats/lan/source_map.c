/* From the elements and channels of a net back to their declarations. Reading keeps only a ledger for each text, and
 * the trees are built here, when they are asked for. */
#include "model/formats/lan/source.h"
#include "model/formats/lan/tree.h"
#include "model/net.h"

#include <assert.h>
#include <string.h>

struct LanSourceMap {
    Arena *arena;
    VECTOR(const LanDeclaration *) elements;
    GHashTable *channels; /* by name */
};

typedef struct {
    const LanSyntax *syntax; /* Null after an error */
    GHashTable *declared;    /* by the address of the name */
} File;

typedef struct {
    Arena *arena, *scratch;
    GHashTable *files;      /* by Source */
    GHashTable *expansions; /* the public ones, by the reader's */
    LanError **error;
} Tracer;

static const File *file_of(Tracer *tracer, const Source *source) {
    File *file = g_hash_table_lookup(tracer->files, source);
    if (file) return file;

    LanSyntax *syntax = lan_syntax_parse(source->text, strlen(source->text), source->name, tracer->error);
    file = NEW(tracer->scratch, File);
    *file =
        (File){arena_own(tracer->arena, syntax, (GDestroyNotify)lan_syntax_free), arena_pointer_table(tracer->scratch)};
    for (const Declared *declared = source->ledger->latest; declared; declared = declared->next)
        g_hash_table_insert(file->declared, (void *)declared->name, (void *)declared);
    g_hash_table_insert(tracer->files, (void *)source, file);
    return file;
}

/* A location points at the keyword of a declaration, or at its name. */
static const LanSyntaxNode *declaration_at(Tracer *tracer, Location location) {
    const LanSyntax *syntax = file_of(tracer, location.source)->syntax;
    const LanSyntaxNode *node = lan_syntax_parent(lan_syntax_node_at(syntax, location.offset));
    assert(node || *tracer->error);
    return node && syntax_is(node, NODE_NAME) ? node->parent : node;
}

static const LanExpansion *trace_expansion(Tracer *tracer, const Expansion *expansion) {
    LanExpansion *traced = g_hash_table_lookup(tracer->expansions, expansion);
    if (traced || !expansion) return traced;

    const LanSyntaxNode *node = declaration_at(tracer, expansion->location);
    if (!node) return nullptr;

    traced = NEW(tracer->arena, LanExpansion);
    *traced =
        (LanExpansion){expansion->location.source->name, node, .outer = trace_expansion(tracer, expansion->outer)};
    if (syntax_is(node, NODE_FOR)) traced->turn = expansion->turn;
    else traced->part = expansion->part;
    g_hash_table_insert(tracer->expansions, (void *)expansion, traced);
    return traced;
}

/* What a transformation makes borrows the location of something else, but is not in the ledger. */
static const LanDeclaration *trace(Tracer *tracer, const char *name, Location location) {
    if (!location.source || !location.source->ledger || *tracer->error) return nullptr;

    const File *file = file_of(tracer, location.source);
    const Declared *declared = g_hash_table_lookup(file->declared, name);
    if (!declared) return nullptr;

    const LanSyntaxNode *node = declaration_at(tracer, location);
    LanDeclaration *declaration = NEW(tracer->arena, LanDeclaration);
    *declaration = (LanDeclaration){location.source->name, file->syntax, node, lan_syntax_span(node),
                                    trace_expansion(tracer, declared->expansion)};
    return declaration;
}

LanSourceMap *lan_net_source_map(const LanNet *net, LanError **error) {
    if (!is_given(net, "net", error)) return nullptr;

    Arena *arena = arena_new(), *scratch = arena_new();
    arena_retain(arena, net->arena);
    LanSourceMap *map = NEW(arena, LanSourceMap);
    *map = (LanSourceMap){arena, .channels = arena_name_table(arena)};

    Tracer tracer = {arena, scratch, arena_pointer_table(scratch), arena_pointer_table(scratch), error};
    EACH (element, net->elements) PUSH(arena, map->elements, trace(&tracer, element->name, element->location));
    EACH (channel, net->channels)
        g_hash_table_insert(map->channels, (void *)channel->name,
                            (void *)trace(&tracer, channel->name, channel->location));
    arena_release(scratch);

    if (*error) g_clear_pointer(&map, lan_source_map_free);
    return map;
}

void lan_source_map_free(LanSourceMap *map) {
    if (map) arena_release(map->arena);
}

const LanDeclaration *lan_element_declaration(const LanSourceMap *map, size_t element) {
    return map && element < map->elements.count ? map->elements.items[element] : nullptr;
}

const LanDeclaration *lan_channel_declaration(const LanSourceMap *map, const char *name) {
    return map && name ? g_hash_table_lookup(map->channels, name) : nullptr;
}
