/* Fuses the transitions that route the tokens of a queue into the events that feed it. A feeder works out which of
 * them would take its token, runs that one's statements and puts the token where it would.
 *
 * Nothing holds those *takers* back but their conditions, of which one always holds; or they are a whole choice group
 * with constant weights, which `discrete` draws alike from the same stream. So each token leaves in the cascade in
 * which it comes. The analyzer shows that no other comes meanwhile, and that no event in between changes a condition or
 * can tell that the taker fires earlier. */
#include "analyzer/values/ranges.h"
#include "analyzer/values/spans.h"
#include "model/inspect.h"
#include "transforms/rules/rules.h"
#include "transforms/rules/takeover.h"

/* The code of all takers stands in each feeder, and has to be compiled there. */
enum { MOST_TAKERS = 32, MOST_FEEDERS = 32, MOST_TERMS = 400, MOST_COPIED_TERMS = 2000 };

/* A step that fuses one queue can be proved, but each takes a pass over the net. */
enum { LARGEST_STEPWISE_NET = 200 };

typedef struct {
    Rewrite *rewrite;
    bool for_speed;
    const Ranges *ranges; /* both once they are needed */
    const Spans *spans;

    Element *link;
    Elements feeders, takers;  /* in order */
    const Expression *subject; /* if each condition compares this with a constant of its own */
} Routing;

/* ---- Whether each token has a taker ---- */

static bool compares_with_constant(const Expression *condition) {
    return condition && condition->op == OP_EQUAL && condition->operands[0]->type == TYPE_INT &&
           is_constant(condition->operands[1]);
}

static int64_t constant_of(const Element *taker) { return taker->condition->operands[1]->value.integer; }

static const Expression *common_subject(Elements takers) {
    for (uint32_t i = 0; i < takers.count; i++) {
        const Expression *condition = takers.items[i]->condition;
        if (!compares_with_constant(condition) ||
            !expression_equal(condition->operands[0], takers.items[0]->condition->operands[0]))
            return nullptr;
        for (uint32_t j = 0; j < i; j++)
            if (constant_of(takers.items[j]) == constant_of(takers.items[i])) return nullptr;
    }
    return takers.items[0]->condition->operands[0];
}

static Interval any_tokens([[maybe_unused]] void *context, const Element *holder) {
    return (Interval){0, element_capacity(holder)};
}

static bool covers_subject(Routing *routing) {
    Rewrite *rewrite = routing->rewrite;
    if (!routing->ranges) routing->ranges = ranges_new(rewrite->net, any_tokens, nullptr, rewrite->scratch);

    Interval range = range_of(routing->ranges, routing->subject);
    uint64_t covered = 0;
    EACH (taker, routing->takers) covered += constant_of(taker) >= range.least && constant_of(taker) <= range.most;
    return covered > (uint64_t)range.most - (uint64_t)range.least;
}

static bool is_surely_a_number(Routing *routing, const Expression *value) {
    Rewrite *rewrite = routing->rewrite;
    if (value->type != TYPE_REAL) return true; /* only saves time */
    if (!routing->spans) routing->spans = spans_new(rewrite->net, rewrite->uses, rewrite->scratch);

    SpanWalk walk = walk_from(routing->spans, taking_phase(routing->takers.items[0]));
    return walk_value(&walk, value).low > -INFINITY;
}

static bool is_opposite(Routing *routing, const Expression *first, const Expression *second) {
    if (second->op == OP_NOT) return expression_equal(first, second->operands[0]);

    bool is_by_equality = first->op == OP_EQUAL && second->op == OP_UNEQUAL;
    bool is_by_order =
        (first->op == OP_LESS && second->op == OP_AT_LEAST) || (first->op == OP_GREATER && second->op == OP_AT_MOST);
    bool is_opposed = is_by_equality || is_by_order;
    for (uint32_t side = 0; is_opposed && side < 2; side++)
        is_opposed = expression_equal(first->operands[side], second->operands[side]) &&
                     (is_by_equality || is_surely_a_number(routing, first->operands[side]));
    return is_opposed;
}

static bool takes_every_token(Routing *routing) {
    const Expression *last = LAST(routing->takers)->condition;
    if (!last || (routing->subject && covers_subject(routing))) return true;

    EACH (taker, routing->takers)
        if (!taker->condition || is_opposite(routing, taker->condition, last) ||
            is_opposite(routing, last, taker->condition))
            return true;
    return decline(routing->rewrite, "a token in `%s` may meet none of the conditions", routing->link->name);
}

/* ---- Whether they can be fused ---- */

static bool is_simple_taker(const Routing *routing, const Element *taker) {
    Rewrite *rewrite = routing->rewrite;
    if (taker->kind != ELEMENT_TRANSITION || is_timed_transition(taker))
        return decline(rewrite, "`%s` takes time", taker->name);
    if (taker->from.count != 1 || !moves_one(taker->from, routing->link))
        return decline(rewrite, "`%s` does not simply take one token", taker->name);

    const Expression *weight = taker->weight;
    bool is_drawn = routing->takers.items[0]->weight;
    if (is_drawn ? !weight || !is_constant(weight) || !(weight->value.real > 0) || !(weight->value.real < 1e300) ||
                       taker->condition
                 : weight != nullptr)
        return decline(rewrite, "`%s` is chosen neither by conditions alone nor by constant weights", taker->name);
    return is_in_subnet(rewrite, taker) && puts_freely(rewrite, taker, routing->link);
}

static void count_node(void *context, [[maybe_unused]] const Expression *node) { ++*(uint64_t *)context; }

static uint64_t terms_of(const Element *event) {
    uint64_t terms = 0;
    visit_element_nodes(event, count_node, &terms);
    return terms;
}

static bool pays(const Routing *routing) {
    Rewrite *rewrite = routing->rewrite;
    uint64_t terms = 0, largest_feeder = 0;
    bool uses_elements = false;
    EACH (feeder, routing->feeders) largest_feeder = MAX(largest_feeder, terms_of(feeder));
    EACH (taker, routing->takers) {
        terms += terms_of(taker);
        uses_elements |= names_elements(taker);
    }

    if (terms + largest_feeder > MOST_TERMS || terms * routing->feeders.count > MOST_COPIED_TERMS)
        return decline(rewrite, "the feeders of `%s` would grow too large", routing->link->name);
    if (routing->for_speed) return true;
    if (uses_elements && routing->feeders.count > 1)
        return decline(rewrite, "the takers of `%s` would stand in several events", routing->link->name);
    return saves_by_arcs(rewrite, routing->link, routing->takers);
}

static bool can_route(const Routing *routing, Element *feeder) {
    Rewrite *rewrite = routing->rewrite;
    if (!is_in_subnet(rewrite, feeder)) return false;
    if (!puts_one_if(feeder, routing->link, &(const Expression *){nullptr}))
        return decline(rewrite, "`%s` does not put just one token", feeder->name);

    EACH (taker, routing->takers)
        if (!can_run_statements_of(rewrite, feeder, taker)) return false;
    const char *obstacle =
        why_not_routed(rewrite->cascades, rewrite->scratch, putting_phase(feeder), routing->takers, routing->link);
    return !obstacle || decline(rewrite, "%s", obstacle);
}

static bool can_fuse(Routing *routing) {
    Rewrite *rewrite = routing->rewrite;
    const Element *link = routing->link;
    if (link->port || link->key || link->lifo || element_capacity(link) != UNLIMITED)
        return decline(rewrite, "`%s` is a port, or has a capacity or an order of its own", link->name);
    if (!starts_empty(rewrite, link) || !is_unread(rewrite, link) || !is_in_subnet(rewrite, link)) return false;

    EACH (taker, routing->takers)
        if (!is_simple_taker(routing, taker)) return false;
    routing->subject = common_subject(routing->takers);
    if (!takes_every_token(routing) || !pays(routing)) return false;

    EACH (feeder, routing->feeders)
        if (!can_route(routing, feeder)) return false;
    return true;
}

/* ---- The change ---- */

/* The number of the taker, or the value of their subject. */
static const Expression *way_of(const Routing *routing) {
    Builder *builder = &routing->rewrite->builder;
    Elements takers = routing->takers;
    if (routing->subject) return routing->subject;

    if (takers.items[0]->weight) {
        Expressions weights = {};
        EACH (taker, takers) PUSH(builder->net->arena, weights, taker->weight);
        return make_operation(builder, OP_DISCRETE, weights, takers.items[0]->group);
    }

    const Expression *way = make_int(builder, takers.count - 1);
    for (uint32_t i = takers.count - 1; i-- > 0;) {
        const Expression *condition = takers.items[i]->condition;
        way = condition ? make_if(builder, condition, make_int(builder, i), way) : make_int(builder, i);
    }
    return way;
}

static int64_t way_to(const Routing *routing, uint32_t taker) {
    return routing->subject ? constant_of(routing->takers.items[taker]) : taker;
}

static bool assign_alike(Block first, Block second) {
    bool are_alike = first.count == second.count;
    for (uint32_t i = 0; are_alike && i < first.count; i++)
        are_alike = first.items[i].kind == STATEMENT_ASSIGN &&
                    expression_equal(first.items[i].target, second.items[i].target) &&
                    expression_equal(first.items[i].value, second.items[i].value);
    return are_alike;
}

/* The last of the takers from this one on that can share an `if`, as those from one `for` often can. */
static uint32_t last_alike(const Routing *routing, uint32_t first) {
    Element **takers = routing->takers.items;
    uint32_t last = first;
    while (last + 1 < routing->takers.count && assign_alike(takers[first]->finish, takers[last + 1]->finish) &&
           way_to(routing, last + 1) == clamped_sum(way_to(routing, last), 1))
        last++;
    return last;
}

/* Null if there is only one way. */
static const Expression *is_among(Builder *builder, const Expression *way, int64_t least, int64_t most) {
    if (!way) return nullptr;
    if (least == most) return make_binary(builder, OP_EQUAL, way, make_int(builder, least));
    return both_of(builder, make_binary(builder, OP_AT_LEAST, way, make_int(builder, least)),
                   make_binary(builder, OP_AT_MOST, way, make_int(builder, most)));
}

static void route(const Routing *routing, Element *feeder) {
    Rewrite *rewrite = routing->rewrite;
    Builder *builder = &rewrite->builder;
    const Expression *puts = nullptr, *way = nullptr;
    puts_one_if(feeder, routing->link, &puts);
    feeder->to = arcs_without(rewrite->net->arena, feeder->to, routing->link);

    builder->at = routing->takers.items[0]->location;
    if (routing->takers.count > 1) {
        Element chooser = copy_of_transition(rewrite, &(Element){ELEMENT_TRANSITION, .condition = way_of(routing)});
        way = add_let(builder, &feeder->finish, "way",
                      puts ? make_if(builder, puts, chooser.condition, make_int(builder, 0)) : chooser.condition);
    }

    for (uint32_t i = 0, unwritten = 0; i < routing->takers.count; i++) {
        Element taker = copy_of_transition(rewrite, routing->takers.items[i]);
        int64_t own = way_to(routing, i);
        if (i == unwritten) {
            unwritten = last_alike(routing, i) + 1;
            const Expression *runs = is_among(builder, way, own, way_to(routing, unwritten - 1));
            append_if(builder, &feeder->finish, both_of(builder, puts, runs), taker.finish, taker.to);
        }
        append_arcs_if(rewrite, feeder, both_of(builder, puts, is_among(builder, way, own, own)), taker.to);
    }
    rewrite_changed(rewrite, feeder);
}

static void try_position(Routing *routing, Element *link) {
    Rewrite *rewrite = routing->rewrite;
    uint32_t takers = use_count(rewrite->uses, link, USE_TAKES), feeders = use_count(rewrite->uses, link, USE_PUTS);
    if (!takers || takers > MOST_TAKERS || !feeders || feeders > MOST_FEEDERS) return;

    routing->link = link;
    routing->feeders = users_in_order(rewrite, link, USE_PUTS);
    routing->takers = users_in_order(rewrite, link, USE_TAKES);
    bool is_router = takers > 1 || (routing->for_speed && routing->takers.items[0]->kind == ELEMENT_TRANSITION);
    if (!is_router || !can_fuse(routing)) return;

    EACH (feeder, routing->feeders) route(routing, feeder);
    EACH (taker, routing->takers) rewrite_remove(rewrite, taker);
    rewrite_remove(rewrite, link);
    rewrite->emptied = link->name;
}

static bool fuse_routers(Rewrite *rewrite, bool for_speed) {
    Routing routing = {rewrite, for_speed};
    decline(rewrite, "no queue has transitions that route its tokens");
    bool takes_all = rewrite->net->elements.count > LARGEST_STEPWISE_NET;
    EACH_PRESENT (element, rewrite->net)
        if (takes_all || !rewrite->touched.count) try_position(&routing, element);

    /* Streams may now be shared among feeders. */
    if (rewrite->touched.count) rewrite_refresh(rewrite);
    return rewrite->touched.count;
}

bool fuse_routing(Rewrite *rewrite, [[maybe_unused]] Element *subject) { return fuse_routers(rewrite, false); }

bool copy_routing(Rewrite *rewrite, [[maybe_unused]] Element *subject) { return fuse_routers(rewrite, true); }
