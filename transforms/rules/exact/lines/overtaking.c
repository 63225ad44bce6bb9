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

/* The place keeps the later of its own token and the working one, and the other is passed down. The working token is
 * the younger, and of two that are due at once the older leaves first. */
static void pass_down(Draft *draft, Inside inside, const Expression *due, const Expression *place) {
    Builder *builder = draft->builder;
    const Expression *cell = cell_of(draft, inside.dues, place), *other = add_variable(draft, "other", cell);
    const Expression *overtakes = add_variable(draft, "overtakes", make_binary(builder, OP_LESS, due, other));
    add_assignment(draft, cell, make_binary(builder, OP_MAX, due, other));
    add_assignment(draft, due, make_binary(builder, OP_MIN, due, other));

    EACH (attribute, builder->net->attributes) {
        if (!inside.carried[attribute->index]) continue;

        const Expression *passed = make_attribute(builder, attribute),
                         *kept = cell_of(draft, inside.carried[attribute->index], place);
        const Expression *others =
            add_variable(draft, arena_join(builder->net->arena, "other_", attribute->name), kept);
        add_assignment(draft, kept, make_if(builder, overtakes, others, passed));
        add_assignment(draft, passed, make_if(builder, overtakes, passed, others));
    }
}

const Expression *first_to_leave(Draft *draft, Inside inside, const Expression *time) {
    const Expression *due = add_variable(draft, "due", time), *place = nullptr;
    Block *outer = draft->block;
    if (inside.dues->length) place = open_for(draft, "place", make_int(draft->builder, inside.dues->length - 1));

    pass_down(draft, inside, due, place);
    draft->block = outer;
    return due;
}
