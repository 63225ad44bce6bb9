/* Gathers the nets of a file and of all that it imports, and picks the model. */
#include "model/formats/lan/reader.h"

#include "model/formats/lan/elaborate.h"
#include "support/embedded.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_IMPORTS = 1000 };

typedef struct {
    Net *net;
    Arena *scratch;
    GHashTable *nets, *imported;
    Mistakes *mistakes;
    LanError **error;  /* the pending one */
    bool is_ambiguous; /* two nets have one name */
} Reader;

static const Node *gather(Reader *reader, const char *name, const char *text, size_t length);

static void import_library(Reader *reader, const Node *import) {
    Suggestion suggestion = {.wanted = import->text};
    for (const EmbeddedFile *file = component_library; file->name; file++) {
        suggestion_offer(&suggestion, file->name);
        if (!g_str_equal(file->name, import->text)) continue;
        char *name = arena_join(reader->scratch, LIBRARY_PREFIX, file->name);
        if (g_hash_table_add(reader->imported, name)) gather(reader, name, file->text, strlen(file->text));
        return;
    }
    fail_unknown(reader->error, import->location, "file", &suggestion,
                 "it is neither beside this file nor in the component library");
}

static char *file_identity(Reader *reader, const char *path) {
    char *resolved = realpath(path, nullptr);
    return resolved ? arena_own(reader->scratch, resolved, free) : nullptr;
}

static void import_file(Reader *reader, const Node *import) {
    const char *importer = import->location.source->name;
    g_autofree char *path = path_beside(importer, import->text);
    char *identity = file_identity(reader, path);

    /* A model named like a library file imports that file, not itself. */
    if (g_str_has_prefix(importer, LIBRARY_PREFIX) || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        (!g_strcmp0(identity, file_identity(reader, importer)) && embedded_file(component_library, import->text))) {
        import_library(reader, import);
        return;
    }
    if (g_hash_table_size(reader->imported) > MOST_IMPORTS)
        fail_over_limit(reader->mistakes, import->location, "the model is over the limit of %d imported files",
                        MOST_IMPORTS);
    if (*reader->error || !identity || !g_hash_table_add(reader->imported, identity)) return;

    g_autoptr(GString) text = read_whole_file(path, reader->error);
    if (text) gather(reader, path, text->str, text->len);
}

static void add_net(Reader *reader, const Node *net) {
    const Node *earlier = g_hash_table_lookup(reader->nets, net->text);
    if (!earlier) {
        g_hash_table_insert(reader->nets, (void *)net->text, (void *)net);
        return;
    }

    fail(reader->error, net->location, "there is already a net `%s`, at %s:%u\ngive one of them another name",
         net->text, earlier->location.source->name, earlier->location.line);
    reader->is_ambiguous = true;
}

/* Returns null, with the error pending, if the text cannot be decoded. */
static const Node *gather(Reader *reader, const char *name, const char *text, size_t length) {
    const Source *source = source_new(reader->net->arena, name, text, length, reader->error);
    if (!source) return nullptr;

    const Node *file = parse_file(reader->scratch, source, false, reader->mistakes);
    EACH_CHILD (node, file) {
        if (reader->mistakes->halted || reader->mistakes->count == MOST_ERRORS) break;
        if (node->kind == NODE_NET) add_net(reader, node);
        if (node->kind == NODE_IMPORT) import_file(reader, node);
        if (*reader->error || node->kind == NODE_ERROR) doubt_word(reader->mistakes, "import");
        mistakes_report(reader->mistakes);
    }
    return file;
}

/* Null if there is none, or if a mistake leaves open which it is. */
static const Node *pick_model(Reader *reader, const Node *file, const LanReadOptions *options) {
    const Node *named = options->net ? g_hash_table_lookup(reader->nets, options->net) : nullptr, *last = nullptr;
    if (named) return named;

    Suggestion suggestion = {.wanted = options->net ? options->net : ""};
    EACH_CHILD (node, file) {
        if (node->kind == NODE_NET) suggestion_offer(&suggestion, node->text);
        if (node->kind != NODE_IMPORT) last = node;
    }
    if (last && last->kind == NODE_ERROR) return nullptr;
    if (options->net && is_in_doubt(reader->mistakes, "import")) return nullptr;

    if (!last) fail(reader->error, file->location, "there is no net here\nwrite one: `net NAME { ... }`");
    else if (options->net && !options->lenient)
        fail_unknown(reader->error, (Location){.source = file->location.source}, "net", &suggestion,
                     arena_printf(reader->scratch, "without the option `net`, `%s` is the model", last->text));
    return *reader->error ? nullptr : last;
}

bool read_lan(Net *net, const char *name, const char *text, size_t length, const LanReadOptions *options,
              LanError **error) {
    Arena *scratch = arena_new();
    Mistakes mistakes = mistakes_new(scratch);
    Reader reader = {net, scratch, arena_name_table(scratch), arena_name_table(scratch), &mistakes, &mistakes.pending};
    char *identity = file_identity(&reader, name);
    if (identity) g_hash_table_add(reader.imported, identity);

    const Node *file = gather(&reader, name, text, length);
    bool may_go_on = !mistakes.pending && mistakes.count < MOST_ERRORS && !reader.is_ambiguous;
    const Node *model = may_go_on ? pick_model(&reader, file, options) : nullptr;
    if (model && !model->unsound) elaborate(net, scratch, reader.nets, model, options, &mistakes);

    bool done = mistakes_hand_over(&mistakes, error);
    arena_release(scratch);
    return done;
}

const char *lan_library_text(const char *name) { return name ? embedded_file(component_library, name) : nullptr; }
