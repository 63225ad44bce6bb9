/* A condition given apart from the net that it speaks of. */
#include "model/formats/lan/elaborate.h"
#include "model/formats/lan/reader.h"

const Expression *read_condition(Net *net, const char *text, Element *owner, LanError **error) {
    Arena *scratch = arena_new();
    Source *source = NEW(net->arena, Source);
    *source = (Source){"<condition>", arena_own(net->arena, g_utf8_make_valid(text, -1), g_free)};
    Mistakes mistakes = mistakes_new(scratch);
    Elaborator elaborator = elaborator_new(net, scratch, &mistakes);
    elaborator.drawing = owner;

    const Scope scope = {.prefix = ""};
    EACH (attribute, net->attributes)
        g_hash_table_insert(elaborator.attributes, (void *)attribute->name, (void *)attribute);
    EACH (external, net->externals) g_hash_table_insert(elaborator.externals, (void *)external->name, (void *)external);
    EACH (parameter, net->parameters) {
        if (parameter->value->traits) continue;
        const Expression *value =
            is_row(parameter->value) ? parameter->value : make_parameter(&elaborator.builder, parameter);
        declare_symbol(&elaborator, &scope, parameter->name, SYMBOL_VALUE, NOWHERE)->value = value;
    }
    EACH_PRESENT (element, net) {
        Symbol *symbol = declare_symbol(&elaborator, nullptr, element->name, SYMBOL_ELEMENT, element->location);
        symbol->element = element;
        symbol->defined = true;
    }

    const Node *node = parse_lone_expression(scratch, source, &mistakes);
    const Expression *condition =
        node ? elaborate_as(&elaborator, &scope, node, MAY_DRAW | MAY_READ_TOKEN | IS_CONDITION, TYPE_BOOL)
             : make_bool(&elaborator.builder, false);
    if (elaborator.sugar)
        fail(elaborator.error, condition->location,
             "a schedule cannot be made here\ndeclare it as a register of the net, and read that");
    mistakes_hand_over(&mistakes, error);
    arena_release(scratch);
    return condition;
}
