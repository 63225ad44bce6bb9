/* The values of constants and parameters. A parameter may be a table, or a formula such as a draw. */
#include "model/formats/lan/sugar/sugar.h"
#include "model/settings.h"

#include <string.h>

static bool is_formula(const Expression *value) { return value->traits && !is_row(value); }

static bool is_real_literal(const Node *node) { return node->kind == NODE_LITERAL && node->type == TYPE_REAL; }

/* An argument has the type of the default that it replaces, where that is a plain real. */
static const Expression *written_value(Elaborator *elaborator, const Symbol *symbol) {
    const Expression *value = any_meaning(elaborator, symbol->scope, symbol->node);
    elaborator->builder.at = symbol->location;
    bool widens = symbol->inner && is_real_literal(symbol->inner->child) && value->type == TYPE_INT && !is_row(value);
    return widens ? make_converted(&elaborator->builder, value, TYPE_REAL) : value;
}

static const Expression *checked_value(Elaborator *elaborator, const Symbol *symbol) {
    unsigned draws = elaborator->draws;
    const Expression *value = written_value(elaborator, symbol);
    elaborator->draws = draws;

    if (is_row(value)) return whole_table(elaborator, table_of_row(elaborator, value));
    return symbol->is_parameter && is_formula(value) ? value
                                                     : require_constant(&elaborator->builder, value, "this value");
}

/* Null after an error. */
static const Node *parse_setting(Elaborator *elaborator, const char *name, const char *text) {
    Source *source = NEW(elaborator->lasting, Source);
    *source = (Source){arena_printf(elaborator->lasting, "<%s>", name),
                       arena_own(elaborator->lasting, g_utf8_make_valid(text, -1), g_free)};
    return parse_lone_expression(elaborator->scratch, source, elaborator->mistakes);
}

static const Expression *cell_setting(Elaborator *elaborator, const Symbol *symbol, const LanSetting *setting,
                                      const char *text) {
    const Node *node = parse_setting(elaborator, setting->name, text);
    const Expression *value = node ? any_meaning(elaborator, symbol->scope, node) : placeholder(elaborator);
    return is_row(value) ? value : require_constant(&elaborator->builder, value, "a cell of a table");
}

/* `path` is like "[1][*]". Where it ends above the cells, a single value is for all of them. */
static const Expression *with_cells_set(Elaborator *elaborator, const Expression *old, const char *path,
                                        const Expression *value, const char *name) {
    if (!*path && (is_row(value) || !is_row(old))) return value;

    char *end = (char *)path;
    bool is_for_all = !*path || g_str_has_prefix(path, "[*]");
    int64_t index = is_for_all ? 0 : g_ascii_strtoll(path + 1, &end, 10);
    if (is_for_all && *path) end += 2;
    bool is_index = !*path || (*path == '[' && end > path + 1 && *end == ']');
    if (!is_row(old) || !is_index || (uint64_t)index >= old->table->count) {
        fail(elaborator->error, elaborator->builder.at,
             "there is no `%s` to set\na table's cells count from 0, and `[*]` means all of them", name);
        return old;
    }

    Expressions cells = cells_of_table(elaborator, old->table);
    for (uint32_t i = 0; i < cells.count; i++)
        if (is_for_all || i == index)
            cells.items[i] = with_cells_set(elaborator, cells.items[i], *path ? end + 1 : path, value, name);
    return whole_table(elaborator, table_of_items(elaborator, cells, elaborator->builder.at));
}

/* A row may be given without its brackets. */
static void set_table(Elaborator *elaborator, Symbol *symbol, const LanSetting *setting) {
    const char *text = setting->value;
    if (strchr(text, ',') && !strpbrk(text, "[(")) text = arena_printf(elaborator->scratch, "[%s]", text);
    const Expression *old = symbol->value, *given = cell_setting(elaborator, symbol, setting, text);
    if (*elaborator->error) return;

    elaborator->builder.at = symbol->location;
    const Expression *value =
        with_cells_set(elaborator, old, setting->name + strlen(symbol->name), given, setting->name);
    if (*elaborator->error) return;

    if (!is_row(value) || value->table->depth != old->table->depth)
        fail(elaborator->error, symbol->location, "`%s` is a table of %u levels, and cannot be set to `%s`",
             symbol->name, old->table->depth, setting->value);
    else
        symbol->value =
            whole_table(elaborator, converted_table(elaborator, value->table, wider_type(old->type, value->type)));
}

static bool is_written_as_formula(const char *text) {
    return strchr(text, '(') || g_str_equal(text, "never") || g_str_equal(text, "inf");
}

static void set_single(Elaborator *elaborator, Symbol *symbol, const LanSetting *setting) {
    Builder *builder = &elaborator->builder;
    Type type = symbol->value->type;
    bool was_formula = is_formula(symbol->value);
    if (!g_str_equal(setting->name, symbol->name))
        with_cells_set(elaborator, symbol->value, setting->name + strlen(symbol->name), symbol->value, setting->name);
    if (!was_formula && !is_written_as_formula(setting->value)) {
        symbol->value = setting_value(builder, setting, type);
        return;
    }

    const Node *node = parse_setting(elaborator, setting->name, setting->value);
    if (!node) return;
    symbol->node = node;
    symbol->value = require_single(elaborator, checked_value(elaborator, symbol));

    /* `never` for a number is `inf`. */
    if (is_constant(symbol->value) && (type == TYPE_REAL || (type == TYPE_INT && symbol->value->type == TYPE_TIME)))
        symbol->value = make_converted(builder, symbol->value, TYPE_REAL);
}

/* A later setting of the whole replaces all earlier ones. */
static void apply_settings(Elaborator *elaborator, Symbol *symbol) {
    const LanReadOptions *options = elaborator->options;
    const LanSetting *whole = setting_for(options, symbol->name);
    for (size_t i = whole ? (size_t)(whole - options->settings) : 0; i < options->setting_count && !*elaborator->error;
         i++) {
        const LanSetting *setting = &options->settings[i];
        if (!is_setting_of(setting->name, symbol->name)) continue;

        if (is_row(symbol->value)) set_table(elaborator, symbol, setting);
        else set_single(elaborator, symbol, setting);
    }
}

static void name_table(Elaborator *elaborator, Symbol *symbol) {
    if (symbol->value->table->name) return;

    Table *named = arena_duplicate(elaborator->lasting, symbol->value->table, sizeof *named);
    named->name = arena_join(elaborator->lasting, symbol->owner->prefix, symbol->name);
    symbol->value = whole_table(elaborator, named);
}

static void define_value(Elaborator *elaborator, Symbol *symbol) {
    symbol->value = checked_value(elaborator, symbol);
    if (symbol->parameter) apply_settings(elaborator, symbol);
    if (is_row(symbol->value)) name_table(elaborator, symbol);
    if (is_formula(symbol->value))
        name_schedule(elaborator, symbol->value, arena_join(elaborator->scratch, symbol->owner->prefix, symbol->name));
    if (!symbol->parameter) return;

    symbol->parameter->value = symbol->value;
    if (is_constant(symbol->value)) symbol->value = make_parameter(&elaborator->builder, symbol->parameter);
    else symbol->parameter->frozen = true;
}

const Expression *symbol_value(Elaborator *elaborator, Symbol *symbol) {
    if (use_symbol(elaborator, symbol) && !symbol->value && enter_definition(elaborator, symbol)) {
        define_value(elaborator, symbol);
        leave_definition(elaborator, symbol);
    }
    return symbol->value ? symbol->value : placeholder(elaborator);
}

const Expression *use_value(Elaborator *elaborator, Symbol *symbol, const Node *name) {
    const Expression *value = symbol_value(elaborator, symbol);
    if (symbol->is_parameter && is_formula(value) && !*elaborator->error) return written_value(elaborator, symbol);

    Expression *here = expression_clone(elaborator->net->arena, value);
    here->location = name->location;
    return here;
}

static bool is_set(const LanReadOptions *options, const char *parameter) {
    for (size_t i = 0; i < options->setting_count; i++)
        if (is_setting_of(options->settings[i].name, parameter)) return true;
    return false;
}

const Expression *given_meaning(Elaborator *elaborator, const Scope *scope, const Node *call) {
    const Node *name = call->child->child;
    bool is_plain_name = name && !name->next && name->kind == NODE_NAME && !name->child;
    Symbol *symbol = is_plain_name ? find_symbol(elaborator, scope, name->text) : nullptr;
    if (!symbol || !symbol->is_parameter) {
        fail(elaborator->error, call->location, "`given` takes the name of a parameter of this net");
        return placeholder(elaborator);
    }

    /* A written net could not tell any more. */
    const Expression *value = symbol->parameter ? symbol_value(elaborator, symbol) : nullptr;
    if (value && is_constant(value)) freeze_parameters(value);
    return make_bool(builder_at(elaborator, call),
                     symbol->parameter ? is_set(elaborator->options, symbol->name) : symbol->inner != nullptr);
}
