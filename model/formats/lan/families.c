/* Names with computed indices. `line[kind]` stands for one of the family `line[0]`, `line[1]` and so on. */
#include "model/formats/lan/elaborate.h"

#include <string.h>

typedef struct {
    int64_t first, last;
} Range;

/* A name up to one of its indices. */
typedef struct {
    Symbol stem;
    Range range;
} Family;

typedef struct Families {
    GHashTable *of_names, *of_channels;
    GHashTable *indices; /* by count: the table 0, 1, 2 and so on */
} Families;

static void note_member(Arena *arena, GHashTable *families, const Scope *owner, const char *name) {
    for (const char *open = strchr(name, '['); open; open = strchr(open + 1, '[')) {
        char *close = nullptr;
        int64_t index = g_ascii_strtoll(open + 1, &close, 10);
        if (*close != ']') continue;

        g_autofree char *stem = g_strndup(name, (gsize)(open - name));
        Family *family = g_hash_table_lookup(families, &(Symbol){.owner = owner, .name = stem});
        if (!family) {
            family = NEW(arena, Family);
            *family = (Family){{.owner = owner, .name = arena_join(arena, "", stem)}, {index, index}};
            g_hash_table_add(families, family);
        }
        family->range = (Range){MIN(family->range.first, index), MAX(family->range.last, index)};
    }
}

/* Most nets have no computed index, so this waits for the first. */
static Families *families_of(Elaborator *elaborator) {
    if (elaborator->families) return elaborator->families;

    Arena *arena = elaborator->scratch;
    Families *families = elaborator->families = NEW(arena, Families);
    *families = (Families){symbol_table_new(arena), symbol_table_new(arena), arena_pointer_table(arena)};
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, elaborator->symbols);
    for (void *known; g_hash_table_iter_next(&iterator, &known, nullptr);) {
        const Symbol *symbol = known;
        note_member(arena, families->of_names, symbol->owner, symbol->name);
    }

    for (uint32_t id = 0; id < elaborator->declared_channels; id++)
        note_member(arena, families->of_channels, nullptr, elaborator->net->channels.items[id]->name);
    return families;
}

static void widen_range(Range *range, GHashTable *families, const Scope *owner, const char *stem) {
    const Family *family = g_hash_table_lookup(families, &(Symbol){.owner = owner, .name = stem});
    if (family) *range = (Range){MIN(range->first, family->range.first), MAX(range->last, family->range.last)};
}

/* It is empty if there is no such family. */
static Range range_of_family(Elaborator *elaborator, const Scope *scope, const char *stem, Among among) {
    Families *families = families_of(elaborator);
    GHashTable *table = among == AMONG_CHANNELS ? families->of_channels : families->of_names;
    Range range = {INT64_MAX, INT64_MIN};
    widen_range(&range, table, nullptr, arena_join(elaborator->scratch, scope->prefix, stem));
    for (const Scope *owner = scope; owner; owner = owner->parent) widen_range(&range, table, owner, stem);
    return range;
}

/* Whether its form shows that it lies in the range. */
static bool lies_in(const Expression *index, Range range) {
    if (index->op == OP_LOOKUP)
        return index->table->least.integer >= range.first && index->table->most.integer <= range.last;
    if (operator_facts(index->op)->support == LIES_AMONG_INDICES)
        return range.first <= 0 && index->count - 1 <= range.last;

    const Expression *offset = index->op == OP_ADD || index->op == OP_SUBTRACT ? index->operands[1] : nullptr;
    if (!offset || !is_constant(offset) || offset->formula || offset->value.bits > MOST_ELEMENTS) return false;
    int64_t shift = index->op == OP_ADD ? -offset->value.integer : offset->value.integer;
    return lies_in(index->operands[0], (Range){range.first + shift, range.last + shift});
}

const Expression *checked_index(Elaborator *elaborator, const Expression *index, uint32_t count) {
    if (lies_in(index, (Range){0, (int64_t)count - 1})) return index;

    GHashTable *known = families_of(elaborator)->indices;
    const Table *table = g_hash_table_lookup(known, GUINT_TO_POINTER(count));
    if (!table) {
        Value *values = NEW_ARRAY(elaborator->lasting, Value, count);
        for (uint32_t i = 0; i < count; i++) values[i].integer = i;
        table = table_of_values(elaborator->lasting, arena_printf(elaborator->lasting, "one_of_%u", count), TYPE_INT,
                                values, count);
        g_hash_table_insert(known, GUINT_TO_POINTER(count), (void *)table);
    }

    elaborator->builder.at = index->location;
    return make_lookup(&elaborator->builder, table, OPERANDS(index));
}

static bool takes_indices(Elaborator *elaborator, const Scope *scope, const char *text) {
    Symbol *symbol = find_symbol(elaborator, scope, text);
    if (!symbol) return false;
    if (symbol->kind == SYMBOL_VALUE) return !symbol->busy && is_row(symbol_value(elaborator, symbol));

    const Element *array = symbol_element(elaborator, symbol);
    return array && array->kind == ELEMENT_REGISTER && array->length;
}

static const char *with_index(Elaborator *elaborator, const char *stem, int64_t index) {
    char suffix[sizeof(Numeral) + 2];
    g_stpcpy(g_stpcpy(g_stpcpy(suffix, "["), value_numeral((Value){index}, TYPE_INT, DEFAULT_RESOLUTION).text), "]");
    return arena_join(fleeting_arena(elaborator), stem, suffix);
}

static void refuse_family(Elaborator *elaborator, const char *stem, const Node *index, Among among) {
    if (!is_news(elaborator, stem, "inline")) return;

    if (among == AMONG_CHANNELS)
        fail(elaborator->error, index->location,
             "this index is computed, so the channels `%s[...]` must be declared\nwrite `for k in 0..1 { channel "
             "%s[k]: real }`",
             stem, stem);
    else
        fail(elaborator->error, index->location,
             "there is no array, table or family `%s` for this index to pick from\ndeclare one, as in `for i in 0..2 { "
             "queue %s[i] }`",
             stem, stem);
    blame_word(elaborator, stem);
}

static void add_computed_index(Elaborator *elaborator, const Scope *scope, const Node *node, Among among,
                               Reference *reference) {
    Range range = range_of_family(elaborator, scope, reference->members.items[0], among);
    if (range.first > range.last) refuse_family(elaborator, reference->members.items[0], node, among);
    uint64_t count = MIN((uint64_t)range.last - (uint64_t)range.first, MOST_EXPANSION_STEPS) + 1;
    if (*elaborator->error || !count_step(elaborator, count * reference->members.count, node->location)) return;

    const Expression *written = meaning(elaborator, scope, node);
    Builder *builder = builder_at(elaborator, node);
    const Expression *index = make_converted(builder, written, TYPE_INT);
    if (range.first) index = make_binary(builder, OP_SUBTRACT, index, make_int(builder, range.first));
    if (reference->index) {
        const Expression *outer = checked_index(elaborator, reference->index, reference->members.count);
        const Expression *rows = make_binary(builder, OP_MULTIPLY, outer, make_int(builder, (int64_t)count));
        index = make_binary(builder, OP_ADD, rows, checked_index(elaborator, index, (uint32_t)count));
    }

    Names members = {};
    EACH (stem, reference->members)
        for (uint64_t i = 0; i < count; i++)
            PUSH(fleeting_arena(elaborator), members, with_index(elaborator, stem, range.first + (int64_t)i));
    *reference = (Reference){members, index};
}

Reference read_reference(Elaborator *elaborator, const Scope *scope, const Node *name, Among among) {
    if (!name->child) return (Reference){{(const char **)&name->text, 1, 0}};

    Arena *arena = fleeting_arena(elaborator);
    Reference reference = {{arena_duplicate(arena, &name->text, sizeof name->text), 1, 0}};
    for (const Node *suffix = name->child; suffix && !*elaborator->error; suffix = suffix->next) {
        Value index = {};
        if (suffix->kind == NODE_MEMBER) {
            EACH_AT (member, reference.members)
                *member = arena_join(arena, arena_join(arena, *member, "."), suffix->text);
        } else if (among == AMONG_VALUES && takes_indices(elaborator, scope, reference.members.items[0])) {
            reference.rest = suffix;
            break;
        } else if (is_structural(elaborator, scope, suffix->child, "an index in a name", TYPE_INT, &index)) {
            EACH_AT (member, reference.members) *member = with_index(elaborator, *member, index.integer);
        } else add_computed_index(elaborator, scope, suffix->child, among, &reference);
    }
    return reference;
}

Reference reference_within(Elaborator *elaborator, const Scope *scope, const Node *name, Among among, unsigned rights) {
    unsigned outer_rights = elaborator->rights;
    elaborator->rights = rights;
    Reference reference = read_reference(elaborator, scope, name, among);
    elaborator->rights = outer_rights;

    if (reference.index)
        reference.index =
            checked_index(elaborator, within_rights(elaborator, reference.index, rights), reference.members.count);
    return reference;
}
