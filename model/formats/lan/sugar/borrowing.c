/* `borrow POS`: the start takes one more token, the borrower carries its attributes along, and a helper rebuilds it. */
#include "model/formats/lan/sugar/sugar.h"
#include "model/walk.h"

bool is_borrowed(const Elaborator *elaborator, const Element *activity, const Element *position) {
    if (!elaborator->sugar) return false;

    /* The loans of the activity that is being defined are the latest. */
    const Loan *loans = elaborator->sugar->loans.items;
    for (uint32_t i = elaborator->sugar->loans.count; i > 0 && loans[i - 1].activity == activity; i--)
        if (loans[i - 1].position == position) return true;
    return false;
}

static void check_borrower(Definition it, const Arc *arc, Location location) {
    const Element *activity = it.element;
    LanError **error = it.elaborator->error;
    if (!activity->from.count || !always_takes(activity->from.items))
        fail(error, location,
             "`%s` has no token of its own that could borrow\nbegin its `from` with a position that it always takes "
             "from",
             activity->name);
    if (activity->match)
        fail(error, location, "`borrow` and `match` do not go together\nmatch in an earlier transition");
    if (marking_size(&activity->initial))
        fail(error, location,
             "the `initial` tokens of `%s` have borrowed nothing\nstart them in the position before it",
             activity->name);
    if (!is_integer(arc->count, 1))
        fail(error, location,
             "`borrow` takes one token from each position\nif they are all alike, write them in both `from` and `to`");
    EACH (other, activity->from)
        if (other.position == arc->position)
            fail(error, location, "`%s` takes from `%s` already\nborrow one token from each position", activity->name,
                 arc->position->name);
}

void define_borrowing(Definition it, const Node *node) {
    Elaborator *elaborator = it.elaborator;
    Arc arc = plain_arc(it, node, ARC_TAKES);
    if (arc.position) check_borrower(it, &arc, node->location);
    if (!arc.position || *elaborator->error) return;

    arc.where = picking_of(it, node, arc.position, it.element->from.items[0].position);
    freeze_parameters(arc.count);
    freeze_parameters(it.element->from.items[0].count);
    PUSH(elaborator->lasting, it.element->from, arc);
    PUSH(elaborator->scratch, sugar_of(elaborator)->loans, (Loan){it.element, arc.position});
}

/* The positions that can get tokens other than their initial ones. */
static GHashTable *fed_positions(Elaborator *elaborator) {
    GHashTable *fed = arena_pointer_table(elaborator->scratch);
    Elements all = elaborator->net->elements;
    UNSHARE(elaborator->scratch, all);
    EACH (helper, elaborator->helpers) PUSH(elaborator->scratch, all, helper.element);

    EACH (element, all) {
        if (is_input(element)) g_hash_table_add(fed, element);
        if (!is_event(element)) continue;
        EACH (arc, element->to) g_hash_table_add(fed, arc.position);
    }
    return fed;
}

static bool is_set_initially(const Element *position, const Attribute *attribute) {
    EACH (token, position->initial.tokens)
        EACH (field, token)
            if (field.attribute == attribute) return true;
    return false;
}

typedef struct {
    Elaborator *elaborator;
    const Element *position;
    const Attribute **carried; /* by attribute: where the borrower keeps it, or null if it is always zero */
} Carrying;

static const Expression *carried_value(const Carrying *carrying, const Attribute *attribute) {
    const Attribute *carried = carrying->carried[attribute->index];
    return carried ? make_attribute(&carrying->elaborator->builder, carried)
                   : zero_of(carrying->elaborator, attribute->type);
}

static const Expression *read_carried(void *context, const Expression *node) {
    const Carrying *carrying = context;
    return node->op == OP_TAKEN && node->element == carrying->position ? carried_value(carrying, node->attribute)
                                                                       : node;
}

static void carry_to_finish(Carrying *carrying, Element *activity) {
    Element end = {.kind = ELEMENT_ACTIVITY, .to = activity->to, .until = activity->until, .finish = activity->finish};
    map_element(&carrying->elaborator->builder, &end, read_carried, carrying);
    activity->until = end.until;
}

static Carrying carry(Elaborator *elaborator, const Loan *loan, uint32_t attributes, bool is_fed) {
    Builder *builder = &elaborator->builder;
    Carrying carrying = {elaborator, loan->position,
                         NEW_ARRAY(elaborator->scratch, const Attribute *, MOST_ATTRIBUTES + 1)};
    for (uint32_t i = 0; i < attributes; i++) {
        const Attribute *attribute = elaborator->net->attributes.items[i];
        if (!is_fed && !is_set_initially(loan->position, attribute)) continue;

        carrying.carried[i] = helper_attribute(elaborator, loan->position->name, attribute->name, attribute->type);
        append_assignment(elaborator, &loan->activity->start, make_attribute(builder, carrying.carried[i]),
                          make_taken(builder, loan->position, attribute));
    }
    carry_to_finish(&carrying, loan->activity);
    return carrying;
}

static void give_back(Elaborator *elaborator, Loan *loan, const Carrying *carrying) {
    Builder *builder = &elaborator->builder;
    loan->returning = add_helper(elaborator, ELEMENT_QUEUE, loan->activity, ".returning");
    append_arc(elaborator, &loan->activity->to, loan->returning, nullptr);

    /* The carried attributes come last, so they are cleared only after they are read. */
    Element *returns = add_urgent_helper(elaborator, loan->activity, ".give_back", nullptr);
    append_arc(elaborator, &returns->from, loan->returning, nullptr);
    append_arc(elaborator, &returns->to, loan->position, nullptr);
    EACH (attribute, elaborator->net->attributes)
        append_assignment(elaborator, &returns->finish, make_attribute(builder, attribute),
                          carried_value(carrying, attribute));
}

/* A token that is taken out of its activity gives back what it has borrowed. */
static void give_back_on_interruption(Elaborator *elaborator, const Loan *loan, Element *taker) {
    EACH_AT (arc, taker->from) {
        if (arc->position != loan->activity) continue;
        if (arc != taker->from.items || !is_integer(arc->count, 1))
            fail(elaborator->error, taker->location,
                 "the tokens of `%s` have borrowed, so `%s` must take exactly one, in its first `from`",
                 loan->activity->name, taker->name);
        freeze_parameters(arc->count);
        append_arc(elaborator, &taker->to, loan->returning, nullptr);
    }
}

void complete_loans(Elaborator *elaborator) {
    Sugar *sugar = elaborator->sugar;
    if (!sugar->loans.count) return;

    GHashTable *fed = fed_positions(elaborator);
    uint32_t attributes = elaborator->net->attributes.count;
    Carrying *carryings = NEW_ARRAY(elaborator->scratch, Carrying, sugar->loans.count);
    EACH_AT (loan, sugar->loans) {
        elaborator->builder.at = loan->activity->location;
        carryings[loan - sugar->loans.items] =
            carry(elaborator, loan, attributes, g_hash_table_contains(fed, loan->position));
    }

    EACH_AT (loan, sugar->loans) {
        if (!count_step(elaborator, elaborator->net->attributes.count + sugar->interrupters.count,
                        loan->activity->location))
            return;
        elaborator->builder.at = loan->activity->location;
        give_back(elaborator, loan, &carryings[loan - sugar->loans.items]);
        EACH (taker, sugar->interrupters) give_back_on_interruption(elaborator, loan, taker);
    }
}
