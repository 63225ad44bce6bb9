/* Declaring names and finding them again. */
#include "model/formats/lan/elaborate.h"

#include <string.h>

enum { NAME_BYTES_PER_STEP = 256 };

static guint hash_symbol(const void *key) {
    const Symbol *symbol = key;
    return g_str_hash(symbol->name) * 2654435761U + g_direct_hash(symbol->owner);
}

static gboolean symbols_equal(const void *first, const void *second) {
    const Symbol *a = first, *b = second;
    return a->owner == b->owner && g_str_equal(a->name, b->name);
}

GHashTable *symbol_table_new(Arena *arena) {
    return arena_own(arena, g_hash_table_new(hash_symbol, symbols_equal), (GDestroyNotify)g_hash_table_unref);
}

Scope *scope_inside(Elaborator *elaborator, const Scope *parent) {
    Scope *scope = NEW(elaborator->scratch, Scope);
    *scope = (Scope){parent, parent->prefix, parent->part, parent->expansion};
    return scope;
}

bool count_step(Elaborator *elaborator, uint64_t steps, Location location) {
    size_t bytes = arena_size(elaborator->scratch) + arena_size(elaborator->lasting) + arena_size(elaborator->passing);
    if (bytes > elaborator->budget) return is_within_budget(elaborator->mistakes, bytes, elaborator->budget, location);

    elaborator->steps += MIN(steps, MOST_EXPANSION_STEPS + 1);
    if (elaborator->steps <= MOST_EXPANSION_STEPS) return !*elaborator->error;
    return fail_over_limit(elaborator->mistakes, location,
                           "the net expands to more than the limit of %d terms\ncheck the range of each `for`",
                           MOST_EXPANSION_STEPS);
}

Symbol *find_symbol_in(Elaborator *elaborator, const Scope *owner, const char *name) {
    elaborator->steps += strlen(name) / NAME_BYTES_PER_STEP;
    return g_hash_table_lookup(elaborator->symbols, &(Symbol){.owner = owner, .name = name});
}

Symbol *declare_symbol(Elaborator *elaborator, const Scope *owner, const char *name, SymbolKind kind,
                       Location location) {
    Symbol *symbol = NEW(elaborator->scratch, Symbol);
    *symbol = (Symbol){.owner = owner, .name = name, .kind = kind, .location = location};
    if (*elaborator->error) return symbol; /* its name may be spelt with stand-ins for its indices */

    Symbol *earlier = g_hash_table_lookup(elaborator->symbols, symbol);
    if (!earlier) {
        g_hash_table_add(elaborator->symbols, symbol);
        return symbol;
    }

    earlier->broken = true; /* a use may mean either */
    if (earlier->location.source == location.source && earlier->location.offset == location.offset)
        fail(elaborator->error, location, "`%s` is declared more than once\ninside a `for`, give it an index: `%s[i]`",
             name, name);
    else
        fail(elaborator->error, location, "`%s` is already declared, on line %u\ngive one of them another name", name,
             earlier->location.line);
    return symbol;
}

Symbol *find_symbol(Elaborator *elaborator, const Scope *scope, const char *name) {
    const char *prefix = scope->prefix;
    for (const Scope *owner = scope; owner; owner = owner->parent) {
        Symbol *symbol = find_symbol_in(elaborator, owner, name);
        if (symbol) return symbol;
    }
    if (!*prefix) return find_symbol_in(elaborator, nullptr, name);
    g_autofree char *prefixed = g_strconcat(prefix, name, nullptr);
    return find_symbol_in(elaborator, nullptr, prefixed);
}

const char *spell_name(Elaborator *elaborator, const Scope *scope, const Node *name) {
    if (!name->child) return name->text;

    /* An index may spell names of its own, so the text grows at the end of a shared buffer. */
    GString *buffer = elaborator->name;
    size_t start = buffer->len;
    g_string_append(buffer, name->text);
    for (const Node *suffix = name->child; suffix; suffix = suffix->next) {
        if (suffix->kind == NODE_MEMBER) {
            g_string_append(g_string_append_c(buffer, '.'), suffix->text);
            continue;
        }
        Value index = elaborate_structural(elaborator, scope, suffix->child, "an index in a name", TYPE_INT);
        g_string_append(g_string_append_c(buffer, '['), value_numeral(index, TYPE_INT, DEFAULT_RESOLUTION).text);
        g_string_append_c(buffer, ']');
    }
    const char *text = arena_text(elaborator->scratch, buffer->str + start, buffer->len - start);
    g_string_truncate(buffer, start);
    return text;
}

const char *full_name(Elaborator *elaborator, const Scope *scope, const Node *name) {
    return prefixed_name(elaborator, scope, spell_name(elaborator, scope, name), name->location);
}

const char *prefixed_name(Elaborator *elaborator, const Scope *scope, const char *text, Location location) {
    const char *full = arena_join(elaborator->net->arena, scope->prefix, text);
    if (strlen(full) > LONGEST_NAME)
        fail_over_limit(elaborator->mistakes, location, "this name is over the limit of %d bytes", LONGEST_NAME);
    return full;
}

static bool encloses(const Scope *outer, const Scope *scope) {
    while (scope && scope != outer) scope = scope->parent;
    return scope;
}

/* The name that the symbol has in the scope, or null if it cannot be seen there. */
static const char *visible_name(const Symbol *symbol, const Scope *scope) {
    if (symbol->owner) return encloses(symbol->owner, scope) ? symbol->name : nullptr;
    return g_str_has_prefix(symbol->name, scope->prefix) ? symbol->name + strlen(scope->prefix) : nullptr;
}

static bool begins_with_word(const char *name, const char *word) {
    return g_str_has_prefix(name, word) && strchr(".[", name[strlen(word)]);
}

static void refuse_name(Elaborator *elaborator, const Scope *scope, const Node *name, const char *text) {
    if (!is_news(elaborator, text, "inline")) return;

    Suggestion suggestion = {.wanted = text};
    bool is_first_word_known = false;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, elaborator->symbols);
    for (void *symbol; g_hash_table_iter_next(&iterator, &symbol, nullptr);) {
        const char *known = visible_name(symbol, scope);
        if (!known) continue;
        suggestion_offer(&suggestion, known);
        is_first_word_known |= begins_with_word(known, name->text);
    }
    EACH (attribute, elaborator->net->attributes) suggestion_offer(&suggestion, attribute->name);
    suggestion_offer(&suggestion, "now");
    suggestion_offer(&suggestion, "true");
    suggestion_offer(&suggestion, "false");

    refuse_unknown(elaborator, name->location, "name", &suggestion, "declare it in this net");
    if (!is_first_word_known) doubt_word(elaborator->mistakes, name->text);
}

Arena *use_arena(Elaborator *elaborator, Arena *arena) {
    Arena *before = elaborator->net->arena;
    elaborator->net->arena = arena;
    return before;
}

bool enter_definition(Elaborator *elaborator, Symbol *symbol) {
    if (symbol->defined || !begin_piece(elaborator, symbol->node)) return false;
    if (symbol->busy)
        return fail(elaborator->error, symbol->location, "`%s` is defined in terms of itself\nbreak the cycle",
                    symbol->name);
    symbol->busy = true;
    symbol->began_in_passing = use_arena(elaborator, elaborator->lasting) == elaborator->passing;
    return true;
}

void leave_definition(Elaborator *elaborator, Symbol *symbol) {
    use_arena(elaborator, symbol->began_in_passing ? elaborator->passing : elaborator->lasting);
    symbol->busy = false;
    symbol->defined = true;

    /* Others can use an event or a position, whatever is wrong with its clauses. */
    bool has_clauses = symbol->kind == SYMBOL_ELEMENT && (is_event(symbol->element) || is_position(symbol->element));
    if (*elaborator->error && !has_clauses) symbol->broken = true;
}

Element *symbol_element(Elaborator *elaborator, Symbol *symbol) {
    if (!use_symbol(elaborator, symbol)) return nullptr;

    if (symbol->kind == SYMBOL_BINDING && enter_definition(elaborator, symbol)) {
        symbol->element = resolve_element(elaborator, symbol->scope, symbol->node);
        leave_definition(elaborator, symbol);
    }
    Element *element = symbol->element;
    if (symbol->kind == SYMBOL_ELEMENT && (element->kind == ELEMENT_GATE || element->kind == ELEMENT_REGISTER))
        define_element(elaborator, symbol);
    return *elaborator->error ? nullptr : element;
}

Element *resolve_element(Elaborator *elaborator, const Scope *scope, const Node *name) {
    return resolve_spelt(elaborator, scope, name, spell_name(elaborator, scope, name));
}

const Node *declaration_of(Elaborator *elaborator, const Element *element) {
    return find_symbol_in(elaborator, nullptr, element->name)->node;
}

bool may_be_full(Elaborator *elaborator, const Element *position) {
    return position->kind == ELEMENT_PLACE || node_find(declaration_of(elaborator, position), NODE_CAPACITY);
}

Element *resolve_spelt(Elaborator *elaborator, const Scope *scope, const Node *name, const char *text) {
    Symbol *symbol = find_symbol(elaborator, scope, text);
    if (symbol && (symbol->kind == SYMBOL_ELEMENT || symbol->kind == SYMBOL_BINDING))
        return symbol_element(elaborator, symbol);

    if (!symbol) refuse_name(elaborator, scope, name, text);
    if (!symbol || !use_symbol(elaborator, symbol)) return nullptr;
    if (symbol->kind == SYMBOL_VALUE) fail(elaborator->error, name->location, "`%s` is a value, not an element", text);
    else fail(elaborator->error, name->location, "`%s` is a part\nname one of its elements, as in `%s.in`", text, text);
    return nullptr;
}

const Attribute *resolve_attribute(Elaborator *elaborator, const Node *named) {
    const Attribute *attribute = g_hash_table_lookup(elaborator->attributes, named->text);
    note_use(elaborator, attribute);
    if (attribute || !is_news(elaborator, named->text, "part")) return attribute;

    Suggestion suggestion = {.wanted = named->text};
    EACH (known, elaborator->net->attributes) suggestion_offer(&suggestion, known->name);
    refuse_unknown(elaborator, named->location, "attribute", &suggestion, "declare it in `token { ... }`");
    return nullptr;
}
