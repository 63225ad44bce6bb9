/* Drops a position that counts the room left in another, and gives that other a capacity.
 *
 * Each transition takes from one what it adds to the other, so their counts have a constant sum. A transition then
 * finds its tokens in the first just when it would leave the second within that sum. Nobody tells those tokens apart,
 * and who counts them can subtract. An activity would not do, since it takes and puts at different times. */
#include "transforms/rules/distribution/counts.h"
#include "transforms/rules/rules.h"

typedef struct {
    Builder *builder;
    Element *room, *limited;
    int64_t sum;
} Complement;

static bool is_unlimited_and_inner(const Element *element) {
    return !is_port(element) && element_capacity(element) == UNLIMITED &&
           marking_size(&element->initial) <= INT32_MAX && !element->required[REQUIRE_UNBLOCKED] &&
           !element->required[REQUIRE_PRIVATE];
}

static bool keeps_sum(const Element *event, const Element *room, const Element *limited) {
    int64_t room_taken = tokens_moved(event->from, room), room_given = tokens_moved(event->to, room);
    int64_t taken = tokens_moved(event->from, limited), put = tokens_moved(event->to, limited);
    if (event->kind != ELEMENT_TRANSITION || MIN(MIN(room_taken, room_given), MIN(taken, put)) == NOT_FIXED)
        return false;

    /* A capacity could not say that tokens are needed and given back. */
    return !(room_taken && room_given) && room_taken - room_given == put - taken;
}

static bool is_complement(Rewrite *rewrite, const Element *room, const Element *limited) {
    if (limited == room || !is_unlimited_and_inner(limited)) return false;

    for (UseKind kind = USE_TAKES; kind <= USE_PUTS; kind++) {
        EACH_USE (use, rewrite->uses, room, kind)
            if (!keeps_sum(use->user, room, limited)) return false;
        EACH_USE (use, rewrite->uses, limited, kind)
            if (!keeps_sum(use->user, room, limited)) return false;
    }
    return true;
}

static const Expression *count_room(void *context, const Expression *node) {
    const Complement *complement = context;
    Builder *builder = complement->builder;
    if (counted_holder(node) != complement->room) return node;
    return make_binary(builder, OP_SUBTRACT, make_int(builder, complement->sum),
                       make_count(builder, complement->limited));
}

static void replace_by_capacity(Rewrite *rewrite, Element *room, Element *limited) {
    Complement complement = {&rewrite->builder, room, limited,
                             marking_size(&room->initial) + marking_size(&limited->initial)};
    map_readers(rewrite, JUST(room), count_room, &complement);
    rewrite_remove_with_arcs(rewrite, room);

    limited->capacity = make_int(&rewrite->builder, complement.sum);
    set_roomy(rewrite, limited, false);
    rewrite_changed(rewrite, limited);
}

/* A key is worked out in the middle of a firing, when the sum does not hold. */
static bool is_read_by_key(const Uses *uses, const Element *position) {
    EACH_USE (use, uses, position, USE_READS)
        if (use->user && is_position(use->user)) return true;
    return false;
}

static void seek_complement(Rewrite *rewrite, Element *room) {
    const Use *taker = uses_of(rewrite->uses, room)->first[USE_TAKES];
    if (!taker || is_read_by_key(rewrite->uses, room)) return;

    EACH (arc, taker->user->to)
        if (is_complement(rewrite, room, arc.position)) return replace_by_capacity(rewrite, room, arc.position);
}

bool complement_to_capacity(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    const bool *is_anonymous = anonymous_holders(rewrite);

    /* Of a pair, the one that nothing reads goes. */
    for (int may_be_read = 0; may_be_read < 2; may_be_read++)
        EACH_PRESENT (room, rewrite->net)
            if (is_unlimited_and_inner(room) && is_anonymous[room->id] &&
                (may_be_read || !is_read(rewrite->uses, room)))
                seek_complement(rewrite, room);
    return rewrite->touched.count || decline(rewrite, "no position just counts the room in another");
}
