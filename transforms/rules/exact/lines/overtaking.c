/* Tokens that overtake each other. Of c servers, c - 1 always hold a token whose turn to leave is not known yet. When
 * one more starts, the first of them all to be due is the next to leave, since any later token can start only once that
 * has left. The code has no branch, as who overtakes whom cannot be predicted. */
#include "transforms/rules/exact/lines/draft.h"

static const Expression *cell_of(Draft *draft, Element *array, const Expression *index) {
    return array->length ? make_cell(draft->builder, array, index) : make_read(draft->builder, array);
}

Inside inside_of(Draft *draft, const Stage *stage) {
    uint32_t length = stage->servers > 2 ? (uint32_t)stage->servers - 1 : 0;
    Arena *scratch = draft->survey->rewrite->scratch;
    Inside inside = {new_register(draft, stage->event, ".inside", ticks(draft, -1), length),
                     NEW_ARRAY(scratch, Element *, draft->builder->net->attributes.count)};
    EACH (attribute, draft->builder->net->attributes)
        if (has_attribute(&draft->survey->live[stage->event->id], attribute))
            inside.carried[attribute->index] =
                new_register(draft, stage->event, arena_join(scratch, ".inside.", attribute->name),
                             make_constant(draft->builder, attribute->type, (Value){}), length);
    return inside;
}

/* A token that is being sorted in. */
typedef struct {
    const Expression *due;
    const Expression **attributes;
} Newcomer;

/* The place gets the later of its own token and the one that is passed down, which becomes the earlier of that and the
 * newcomer. Of two that are due at once, the older leaves first. */
static void pass_down(Draft *draft, Inside inside, Newcomer newcomer, const Expression *due, const Expression *place) {
    Builder *builder = draft->builder;
    const Expression *cell = cell_of(draft, inside.dues, place), *other = add_variable(draft, "other", cell);
    const Expression *overtakes = add_variable(draft, "overtakes", make_binary(builder, OP_LESS, newcomer.due, other));
    add_assignment(draft, cell, make_binary(builder, OP_MAX, due, other));
    add_assignment(draft, due, make_binary(builder, OP_MIN, newcomer.due, other));

    EACH (attribute, builder->net->attributes) {
        if (!inside.carried[attribute->index]) continue;

        const Expression *passed = make_attribute(builder, attribute),
                         *kept = cell_of(draft, inside.carried[attribute->index], place);
        const Expression *others =
            add_variable(draft, arena_join(builder->net->arena, "other_", attribute->name), kept);
        add_assignment(draft, kept, make_if(builder, overtakes, others, passed));
        add_assignment(draft, passed, make_if(builder, overtakes, newcomer.attributes[attribute->index], others));
    }
}

const Expression *first_to_leave(Draft *draft, Inside inside, const Expression *time) {
    Builder *builder = draft->builder;
    bool has_several = inside.dues->length;
    const Expression *due = add_variable(draft, "due", time);
    Newcomer newcomer = {
        has_several ? add_variable(draft, "new_due", due) : due,
        NEW_ARRAY(draft->survey->rewrite->scratch, const Expression *, builder->net->attributes.count)};
    EACH (attribute, builder->net->attributes) {
        const Expression *value = make_attribute(builder, attribute);
        bool is_copied = has_several && inside.carried[attribute->index];
        newcomer.attributes[attribute->index] =
            is_copied ? add_variable(draft, arena_join(builder->net->arena, "new_", attribute->name), value) : value;
    }

    Block *outer = draft->block;
    const Expression *place =
        has_several ? open_for(draft, "place", make_int(builder, inside.dues->length - 1)) : nullptr;
    pass_down(draft, inside, newcomer, due, place);
    draft->block = outer;
    return due;
}
