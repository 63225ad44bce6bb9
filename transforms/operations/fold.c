/* section, convolve and flatten: putting elements into inline parts, and taking them out. Only the text changes, not
 * the flat net, so the reaction is the same. */
#include "analyzer/structure/cuts.h"
#include "transforms/operations/editing.h"
#include "transforms/optimizer/optimizer.h"

enum { UNDECIDED = -2 };

LanNet *lan_flatten(const LanNet *net, LanError **error) {
    Editing editing = editing_begin("flatten", net, error);
    EACH (element, editing.net->elements) element->part = nullptr;
    return editing_end(&editing);
}

static Part *new_part(Editing *editing, const char *stem) {
    Part *part = NEW(editing->net->arena, Part);
    const char *name = arena_join(editing->net->arena, "", fresh_name(editing, stem));
    *part = (Part){.name = name, .net_name = name, .is_inline = true};
    return part;
}

/* The piece of all the events that use the element; NO_PIECE if they are of several, or if there are none. */
static int32_t piece_of_users(const Uses *uses, const Element *element, const int32_t *pieces) {
    if (is_port(element)) return NO_PIECE;

    int32_t piece = UNDECIDED;
    for (UseKind kind = 0; kind < USE_KINDS; kind++) {
        EACH_USE (use, uses, element, kind) {
            if (!use->user || !is_event(use->user)) continue;
            if (piece != UNDECIDED && piece != pieces[use->user->id]) return NO_PIECE;
            piece = pieces[use->user->id];
        }
    }
    return piece == UNDECIDED ? NO_PIECE : piece;
}

static bool *as_set(Editing *editing, Elements elements) {
    bool *set = NEW_ARRAY(editing->arena, bool, editing->net->elements.count);
    EACH (element, elements) set[element->id] = true;
    return set;
}

static Pieces find_pieces(Editing *editing, const Uses *uses, Elements cut) {
    EACH (element, cut)
        if (!is_position(element))
            fail(editing->error, element->location, "cannot cut at %s `%s`\na cut goes through positions",
                 element_keyword(element), element->name);

    if (!cut.count) return balanced_pieces(editing->net, uses, editing->arena, editing->error);
    Pieces pieces = pieces_at(editing->net, uses, as_set(editing, cut), editing->arena, editing->error);
    if (pieces.count < 2)
        fail(editing->error, cut.items[0]->location,
             "a cut at %s leaves the net in one piece\nadd the positions of the other paths, or leave out the option "
             "`elements`",
             list_names(editing->arena, cut));
    return pieces;
}

LanNet *lan_section(const LanNet *net, const LanOperands *operands, LanError **error) {
    Editing editing = editing_begin("section", net, error);
    const Uses *uses = uses_new(editing.net, editing.arena);
    Elements cut = operands ? find_elements(&editing, operands->elements, operands->element_count) : (Elements){};
    if (*error) return editing_end(&editing);

    Pieces pieces = find_pieces(&editing, uses, cut);
    if (pieces.count < 2) PUSH(editing.net->arena, editing.net->notes, "the net has no cut, so it stays whole");
    if (pieces.count < 2 || *error) return editing_end(&editing);

    const Part **parts = NEW_ARRAY(editing.arena, const Part *, pieces.count);
    for (uint32_t i = 0; i < pieces.count; i++)
        parts[i] = new_part(&editing, arena_printf(editing.arena, "piece%u", i + 1));
    EACH (element, editing.net->elements) {
        int32_t piece = is_event(element) ? pieces.of[element->id] : piece_of_users(uses, element, pieces.of);
        element->part = piece == NO_PIECE ? nullptr : parts[piece];
    }
    EACH (position, cut) position->part = nullptr;
    return editing_end(&editing);
}

static void check_connected(Editing *editing, const Uses *uses, Elements elements, const bool *chosen) {
    Pieces pieces = pieces_among(editing->net, uses, chosen, editing->arena, editing->error);
    Elements apart = {};
    EACH (element, elements) {
        bool used = false;
        for (UseKind kind = 0; kind < USE_KINDS && !is_event(element); kind++)
            EACH_USE (use, uses, element, kind) used |= use->user && chosen[use->user->id];
        if (is_event(element) ? pieces.of[element->id] > 0 : !used) PUSH(editing->arena, apart, element);
    }

    if (!pieces.count)
        fail(editing->error, NOWHERE, "there is no transition or activity among %s",
             list_names(editing->arena, elements));
    if (apart.count)
        fail(editing->error, apart.items[0]->location,
             "the elements do not hang together: %s stand apart\nadd what lies between, or fold them separately",
             list_names(editing->arena, apart));
}

/* The net with the chosen events folded into one activity by the rules, or null if more than that is left of them. */
static Net *as_one_activity(Editing *editing, const bool *chosen, const char *name) {
    Rewrite *rewrite = rewrite_begin(editing->net);
    rewrite_confine(rewrite, chosen);
    rewrite->fixed_step = true; /* an operation does not know which clock its result will run on */
    optimize_rewrite(rewrite, rules, nullptr);
    if (rewrite->has_fault) *editing->error = g_steal_pointer(&rewrite->error);

    Elements left = {};
    EACH_PRESENT (element, rewrite->net)
        if (is_event(element) && may_change(rewrite, element)) PUSH(editing->arena, left, element);
    if (rewrite->has_fault || rewrite->error || left.count != 1 || left.items[0]->kind != ELEMENT_ACTIVITY) {
        rewrite_abandon(rewrite);
        return nullptr;
    }

    const char *survivor = left.items[0]->name;
    Net *folded = rewrite_end(rewrite);
    Editing naming = editing_begin("convolve", folded, editing->error);
    if (name) claim_name(&naming, name, net_find_element(naming.net, survivor));
    Net *result = editing_end(&naming);
    lan_net_free(folded);
    return result;
}

LanNet *lan_convolve(const LanNet *net, const LanOperands *operands, LanError **error) {
    if (!is_given(operands, "list of elements", error)) return nullptr;

    Editing editing = editing_begin("convolve", net, error);
    const Uses *uses = uses_new(editing.net, editing.arena);
    Elements elements = find_elements(&editing, operands->elements, operands->element_count);
    bool *chosen = as_set(&editing, elements);
    check_connected(&editing, uses, elements, chosen);

    int32_t *inside = NEW_ARRAY(editing.arena, int32_t, editing.net->elements.count);
    EACH (element, editing.net->elements) inside[element->id] = chosen[element->id] ? 0 : NO_PIECE;
    EACH (element, editing.net->elements)
        if (!is_event(element)) chosen[element->id] = piece_of_users(uses, element, inside) == 0;

    Net *activity = *error ? nullptr : as_one_activity(&editing, chosen, operands->name);
    if (activity) {
        lan_net_free(editing_end(&editing));
        return activity;
    }

    if (operands->name) claim_name(&editing, operands->name, NEW(editing.arena, Element));
    Part *part = new_part(&editing, "folded");
    if (operands->name) part->name = part->net_name = arena_join(editing.net->arena, "", operands->name);
    EACH (element, editing.net->elements)
        if (chosen[element->id]) element->part = part;
    return editing_end(&editing);
}
