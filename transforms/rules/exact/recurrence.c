/* Writing a line as a recurrence. For each token in turn, with all maxima over what applies to the stage:
 *
 *   start = max(arrival over each link, the departure of the token before, if there is one server)
 *   departure = max(start + delay, the start at which the token b places ahead left each buffer of size b)
 *
 * The tail's start works this out for one token, and its delay is what is left until the last departure. Behind a
 * source it does so whenever a token leaves, and behind a queue whenever one comes. Each stream of the line has one
 * draw, which still serves the tokens in order. */
#include "transforms/rules/conditions.h"
#include "transforms/rules/exact/foresight.h"
#include "transforms/rules/exact/lines.h"

#include <assert.h>

enum { LARGEST_BUFFER = 16 };

/* The time `base + offset`, in which at most so many registers are read. */
typedef struct {
    const Expression *base;
    int64_t offset;
    uint32_t registers;
} Moment;

typedef struct {
    Moment entered;
    Element *starts; /* of a buffer: when its latest tokens left it, the earliest first */
} Passage;

typedef struct {
    Rewrite *rewrite;
    Builder *builder;
    GHashTable *passages; /* by link */
    Elements registers;
    Block start;
    LanWeights weights;
    double gain; /* at least, in S */
} Folder;

static Passage *passage_of(const Folder *folder, const Element *link) {
    Passage *passage = g_hash_table_lookup(folder->passages, link);
    assert(passage); /* each stage comes after those that feed it */
    return passage;
}

static const Expression *time_of(Folder *folder, Moment moment) {
    return moment.offset ? make_binary(folder->builder, OP_ADD, moment.base,
                                       make_constant(folder->builder, TYPE_TIME, (Value){moment.offset}))
                         : moment.base;
}

static Moment later(Folder *folder, Moment a, Moment b) {
    if (!a.base || !b.base) return a.base ? a : b;
    return (Moment){make_binary(folder->builder, OP_MAX, time_of(folder, a), time_of(folder, b)), 0,
                    a.registers + b.registers};
}

/* By halves, so that a wide fork or join gives a shallow expression. */
static Moment latest(Folder *folder, const Moment *moments, uint32_t count) {
    if (count < 2) return count ? moments[0] : (Moment){0};

    uint32_t half = (count + 1) / 2;
    Moment first = latest(folder, moments, half);
    return later(folder, first, latest(folder, moments + half, count - half));
}

static Moment last_arrival(Folder *folder, const Element *stage) {
    Moment *arrivals = NEW_ARRAY(folder->rewrite->scratch, Moment, stage->from.count);
    for (uint32_t i = 0; i < stage->from.count; i++)
        arrivals[i] = passage_of(folder, stage->from.items[i].position)->entered;
    return latest(folder, arrivals, stage->from.count);
}

/* It is named, and joins the net, only if the fold is made. */
static Element *new_register(Folder *folder, const Element *owner, uint32_t length) {
    Arena *arena = folder->rewrite->net->arena;
    Element *variable = NEW(arena, Element);
    *variable = (Element){.kind = ELEMENT_REGISTER, .name = owner->name, .location = owner->location};
    variable->type = TYPE_TIME;
    variable->length = length;
    PUSH(arena, variable->values, make_constant(folder->builder, TYPE_TIME, (Value){0}));

    PUSH(folder->rewrite->scratch, folder->registers, variable);
    return variable;
}

static Moment cell(Folder *folder, Element *array, uint32_t index) {
    return (Moment){make_cell(folder->builder, array, make_int(folder->builder, index)), 0, 1};
}

static Moment new_departure(Folder *folder, const Element *stage) {
    return (Moment){make_read(folder->builder, new_register(folder, stage, 0)), 0, 1};
}

static Moment assign(Folder *folder, Moment target, Moment value) {
    const LanWeights *weights = &folder->weights;
    PUSH(folder->rewrite->net->arena, folder->start,
         (Statement){.kind = STATEMENT_ASSIGN,
                     .location = folder->builder->at,
                     .target = target.base,
                     .value = time_of(folder, value)});
    folder->gain -= weights->elements[LAN_REGISTER] + weights->links[LAN_LINK_WRITE] +
                    value.registers * weights->links[LAN_LINK_DATA];
    return target;
}

static void run_ahead(Folder *folder, Block block, Moment moment) {
    if (!block.count) return;
    append_as_of(folder->builder, &folder->start, block, time_of(folder, moment));
    folder->gain -= moment.registers * folder->weights.links[LAN_LINK_READ];
}

/* Opens the stage's links, and returns the time from which they all have room. */
static Moment open_links(Folder *folder, const Element *stage, Passage *passages) {
    Moment *rooms = NEW_ARRAY(folder->rewrite->scratch, Moment, stage->to.count);
    for (uint32_t i = 0; i < stage->to.count; i++) {
        const Element *link = stage->to.items[i].position;
        int64_t size = element_capacity(link);
        folder->gain +=
            folder->weights.elements[final_kind(folder->rewrite, link)] + 2 * folder->weights.links[LAN_LINK_NET];
        if (size == UNLIMITED) continue;

        if (size > LARGEST_BUFFER) folder->gain = -INFINITY;
        passages[i].starts = new_register(folder, link, (uint32_t)MIN(size, LARGEST_BUFFER));
        rooms[i] = cell(folder, passages[i].starts, 0);
    }
    return latest(folder, rooms, stage->to.count);
}

static Moment leave_buffers(Folder *folder, const Element *stage, Moment start) {
    EACH (arc, stage->from) {
        Element *starts = passage_of(folder, arc.position)->starts;
        for (uint32_t i = 0; starts && i < starts->length; i++) {
            bool last = i + 1 == starts->length;
            Moment stored = assign(folder, cell(folder, starts, i), last ? start : cell(folder, starts, i + 1));
            if (last) start = stored;
        }
    }
    return start;
}

/* A last server behind a source needs no register: its latest token has left just now. */
static Moment pass_stage(Folder *folder, const Element *stage, bool is_tail, bool has_source) {
    Builder *builder = folder->builder;
    Passage *passages = NEW_ARRAY(folder->rewrite->scratch, Passage, stage->to.count);
    bool instant = stage->kind == ELEMENT_TRANSITION, serves = stage->capacity;
    bool stored = serves && !(is_tail && has_source);

    Moment room = is_tail ? (Moment){0} : open_links(folder, stage, passages);
    Moment start = last_arrival(folder, stage), free = {0};
    if (serves) free = stored ? new_departure(folder, stage) : (Moment){make_clock(builder, OP_NOW), 0, 0};
    start = leave_buffers(folder, stage, later(folder, start, instant ? room : free));
    run_ahead(folder, stage->start, start);

    Moment end = start;
    const Expression *delay = instant ? NULL : make_converted(builder, stage->delay, TYPE_TIME);
    if (serves) end = (Moment){make_binary(builder, OP_ADD, time_of(folder, start), delay), 0, start.registers};
    else if (delay) end.offset = clamped_sum(end.offset, delay->value.integer);
    if (!instant) end = later(folder, end, room);
    if (stored) end = assign(folder, free, end);
    else if (!is_tail && (room.base || stage->from.count > 1)) end = assign(folder, new_departure(folder, stage), end);
    if (is_tail) return end;

    run_ahead(folder, stage->finish, end);
    for (uint32_t i = 0; i < stage->to.count; i++) {
        passages[i].entered = end;
        g_hash_table_insert(folder->passages, stage->to.items[i].position, &passages[i]);
    }
    folder->gain += folder->weights.elements[stage->kind];
    return end;
}

static void replace_stages(Folder *folder, Elements stages, const Expression *delay) {
    Rewrite *rewrite = folder->rewrite;
    Element *head = stages.items[0], *tail = LAST(stages);
    EACH (variable, folder->registers) {
        variable->name = rewrite_fresh_name(rewrite, variable->name, variable->length ? ".left" : ".done");
        variable->id = rewrite->net->elements.count;
        PUSH(rewrite->net->arena, rewrite->net->elements, variable);
        rewrite_changed(rewrite, variable);
    }

    EACH (stage, stages) {
        if (stage == tail) break;
        rewrite_remove(rewrite, stage);
        EACH (arc, stage->to) rewrite_remove(rewrite, arc.position);
    }

    tail->kind = ELEMENT_ACTIVITY;
    tail->from = head->from;
    tail->capacity = head->from.count ? NULL : make_int(folder->builder, 1);
    tail->start = folder->start;
    tail->delay = delay;
    rewrite_changed(rewrite, tail);
}

bool fold_stages(Rewrite *rewrite, Elements stages) {
    assert(stages.count > 1);

    g_autoptr(GHashTable) passages = g_hash_table_new(NULL, NULL);
    Folder folder = {rewrite, &rewrite->builder, passages, .weights = lan_default_weights()};
    const Element *head = stages.items[0], *tail = LAST(stages);
    Passage entry = {{make_clock(folder.builder, OP_NOW), 0, 0}, NULL};
    EACH (arc, head->from) g_hash_table_insert(passages, arc.position, &entry);

    Moment end = {0};
    EACH (stage, stages) {
        folder.builder->at = stage->location;
        end = pass_stage(&folder, stage, stage == tail, !head->from.count);
    }
    folder.gain += folder.weights.elements[tail->kind] - folder.weights.elements[LAN_ACTIVITY] -
                   end.registers * folder.weights.links[LAN_LINK_READ];

    const Expression *delay = make_binary(folder.builder, OP_SUBTRACT, time_of(&folder, end), entry.entered.base);
    if (!is_within_limits(rewrite, folder.start, delay)) return false;
    if (folder.gain <= 0) return decline(rewrite, "the buffers behind `%s` are too large to gain by it", head->name);

    replace_stages(&folder, stages, delay);
    return true;
}
