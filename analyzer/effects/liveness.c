#include "analyzer/effects/liveness.h"

#include "analyzer/effects/effects.h"

typedef struct {
    const Uses *uses;
    Arena *arena;
    AttributeSet *live;
    Elements waiting;
    bool *queued;
} Liveness;

static bool unite(AttributeSet *set, const AttributeSet *more) {
    uint64_t added = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(set->bits); i++) {
        added |= more->bits[i] & ~set->bits[i];
        set->bits[i] |= more->bits[i];
    }
    return added;
}

static void add_read(void *context, const Effect *effect) {
    if (effect->subject == OF_ATTRIBUTE && effect->access == ACCESS_READ) add_attribute(context, effect->attribute);
}

static void add_reads(AttributeSet *set, const Expression *expression) {
    if (expression && expression->traits & READS_TOKEN)
        visit_expression_effects(expression, (EffectVisitor){add_read, set, .enters_gates = true});
}

static void drop_assigned(void *context, const Effect *effect) {
    AttributeSet *live = context;
    if (effect->subject == OF_ATTRIBUTE && effect->access == ACCESS_WRITE)
        live->bits[effect->attribute->index / 64] &= ~(UINT64_C(1) << effect->attribute->index % 64);
}

/* Turns what is live after the block into what is live before it. */
static void step_back(AttributeSet *live, Block block) {
    for (uint32_t i = block.count; i-- > 0;) {
        const Statement *statement = &block.items[i];
        visit_statement_effects(statement, (EffectVisitor){drop_assigned, live});

        AttributeSet through_body = *live;
        step_back(&through_body, statement->body);
        step_back(live, statement->otherwise);
        unite(live, &through_body);
        visit_statement_effects(statement, (EffectVisitor){add_read, live, .enters_gates = true});
    }
}

static void grow(Liveness *liveness, const Element *position, const AttributeSet *more) {
    if (!unite(&liveness->live[position->id], more)) return;
    EACH_USE (use, liveness->uses, position, USE_PUTS) {
        if (!liveness->queued[use->user->id]) PUSH(liveness->arena, liveness->waiting, use->user);
        liveness->queued[use->user->id] = true;
    }
}

/* What the rest of the way needs of a token that has ripened, or that a transition has taken. */
static AttributeSet needed_at_finish(const Element *event, const AttributeSet *held) {
    AttributeSet live = {};
    EACH (arc, event->to) {
        unite(&live, &held[arc.position->id]);
        add_reads(&live, arc.position->key);
    }
    step_back(&live, event->finish);
    EACH (arc, event->to) add_reads(&live, arc.count);
    add_reads(&live, event->until);
    return live;
}

AttributeSet attributes_needed_by(const Element *event, const AttributeSet *held) {
    AttributeSet live = needed_at_finish(event, held);
    add_reads(&live, event->delay);
    step_back(&live, event->start);
    EACH (arc, event->from) add_reads(&live, arc.count);
    add_reads(&live, event->condition);
    add_reads(&live, event->weight);
    add_reads(&live, event->rate);
    return live;
}

static void visit_event(Liveness *liveness, const Element *event) {
    if (event->kind == ELEMENT_ACTIVITY) liveness->live[event->id] = needed_at_finish(event, liveness->live);
    AttributeSet working = attributes_needed_by(event, liveness->live);
    bool may_be_first = true;
    EACH (arc, event->from) {
        AttributeSet picked = {};
        add_reads(&picked, arc.where);
        if (event->match) add_attribute(&picked, event->match);
        if (may_be_first) unite(&picked, &working);
        grow(liveness, arc.position, &picked);
        may_be_first &= !is_constant(arc.count) || is_integer(arc.count, 0);
    }
}

static void add_head(void *context, const Effect *effect) {
    AttributeSet *live = context;
    if (effect->subject == OF_TOKENS && effect->attribute) add_attribute(&live[effect->element->id], effect->attribute);
}

const AttributeSet *live_attributes(const Net *net, const Uses *uses, Arena *arena) {
    Liveness liveness = {uses,
                         arena,
                         NEW_ARRAY(arena, AttributeSet, net->elements.count),
                         {0},
                         NEW_ARRAY(arena, bool, net->elements.count)};
    if (!net->attributes.count) return liveness.live;

    EffectVisitor heads = {add_head, liveness.live};
    visit_net_effects(net, heads);
    EACH_PRESENT (element, net) {
        visit_effects(element, heads);
        if (is_position(element) && element->channel && !element->channel->dropped)
            EACH (attribute, net->attributes) add_attribute(&liveness.live[element->id], attribute);
        liveness.queued[element->id] = is_event(element);
        if (is_event(element)) PUSH(arena, liveness.waiting, element);
    }

    /* In rounds, so that a wide fork is not visited again for each of its branches. */
    while (liveness.waiting.count) {
        Elements round = liveness.waiting;
        liveness.waiting = (Elements){};
        while (round.count) {
            const Element *event = round.items[--round.count];
            liveness.queued[event->id] = false;
            visit_event(&liveness, event);
        }
    }
    return liveness.live;
}
