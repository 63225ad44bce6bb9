/* Little's law. The ages of the tokens between a stamp and its observation add up to the time that they spend on that
 * way, so their mean is the mean number on the way over the rate of observations.
 *
 * That needs each token on the way to be observed once, which probes check in the chain. Where only some kinds of token
 * are observed, a test of their attributes says which count. Any test will do, as the probes show if it is wrong. */
#include "model/inspect.h"
#include "workflows/solve/solve.h"

typedef struct {
    Statement *statement;
    bool is_certain; /* it stands under no `if` */
} Site;

/* What one phase does with the stamp. */
typedef struct {
    Phase phase;
    VECTOR(Site) sites;
    bool restamps; /* after all of its sites */
    bool garbles;  /* it gives the stamp some other value */
} Handling;

typedef struct {
    Net *net;
    Builder builder;
    Arena *arena;
    const Channel *channel;
    const Continuous *continuous;
    GHashTable *lets; /* the value of each variable */
    const Attribute *stamp;
    const Expression *test; /* of the tokens that are observed */
    bool is_unfit;
    VECTOR(Handling) handlings;
    bool *is_on_way;  /* by element id */
    Element *counter; /* of the tokens that pass the test */
    Age *age;
} Follower;

/* ---- Finding the observations ---- */

/* An index is kept in range, so that the test can be made on any token. */
static const Expression *written_out(void *context, const Expression *node) {
    Follower *follower = context;
    Builder *builder = &follower->builder;
    const Expression *value = node->op == OP_LOCAL ? g_hash_table_lookup(follower->lets, node->local) : nullptr;
    if (value || node->op != OP_LOOKUP || node->count != 1) return value ? value : node;

    const Expression *index = make_binary(builder, OP_MAX, node->operands[0], make_int(builder, 0));
    index = make_binary(builder, OP_MIN, index, make_int(builder, node->table->count - 1));
    return make_like(builder, node, &index);
}

static void note_failure(void *context, const Expression *node) {
    bool is_safe_lookup = node->op == OP_LOOKUP && node->count == 1;
    bool divides_safely = node->count == 2 && is_constant(node->operands[1]) && node->operands[1]->value.bits;
    Failure failure = operator_facts(node->op)->failure;
    *(bool *)context |= failure && !is_safe_lookup && !(failure == FAILS_ON_ZERO_DIVISOR && divides_safely);
}

/* With those parts of the condition that look at nothing but the token. */
static const Expression *narrowed(Follower *follower, const Expression *test, const Expression *condition) {
    Expressions conjuncts = {};
    if (condition && condition->op == OP_RANKED) condition = condition->operands[0];
    collect_conjuncts(follower->arena, map_expression(&follower->builder, condition, written_out, follower),
                      &conjuncts);
    EACH (conjunct, conjuncts) {
        bool can_fail = false;
        visit_nodes(conjunct, note_failure, &can_fail);
        if (conjunct->traits == READS_TOKEN && !can_fail && !is_continuous_value(follower->continuous, conjunct))
            test = test ? make_binary(&follower->builder, OP_AND, test, conjunct) : conjunct;
    }
    return test;
}

static void add_site(Follower *follower, Site site, const Expression *test) {
    Builder *builder = &follower->builder;
    const Expression *value = map_expression(builder, site.statement->value, written_out, follower);
    while (is_conversion(value->op)) value = value->operands[0];

    bool is_age =
        value->op == OP_SUBTRACT && value->operands[0]->op == OP_NOW && value->operands[1]->op == OP_ATTRIBUTE;
    const Attribute *stamp = is_age ? value->operands[1]->attribute : nullptr;
    bool is_first = !follower->stamp;
    follower->is_unfit |= !stamp || (!is_first && stamp != follower->stamp);
    follower->stamp = stamp;

    if (is_first || !test) follower->test = test;
    else if (follower->test) follower->test = make_binary(builder, OP_OR, follower->test, test);
    PUSH(follower->arena, LAST(follower->handlings).sites, site);
}

static void forget_assigned(void *context, Statement *statement) {
    if (statement->kind == STATEMENT_ASSIGN && statement->target->op == OP_LOCAL)
        g_hash_table_remove(context, statement->target->local);
}

static void find_sites(Follower *follower, Block block, const Expression *test, bool is_certain) {
    Builder *builder = &follower->builder;
    EACH_AT (statement, block) {
        if (statement->kind == STATEMENT_LET && statement->value->size < 100) {
            g_hash_table_insert(follower->lets, (void *)statement->target->local,
                                (void *)map_expression(builder, statement->value, written_out, follower));
            visit_block(block, forget_assigned, follower->lets);
        }
        if (statement->kind == STATEMENT_OBSERVE && statement->channel == follower->channel)
            add_site(follower, (Site){statement, is_certain}, test);

        if (is_loop(statement)) find_sites(follower, statement->body, test, false);
        if (statement->kind != STATEMENT_IF) continue;
        find_sites(follower, statement->body, narrowed(follower, test, statement->value), false);
        find_sites(follower, statement->otherwise,
                   narrowed(follower, test, make_unary(builder, OP_NOT, statement->value)), false);
    }
}

static void add_handling(Follower *follower, Phase phase) {
    const Element *event = phase.event;
    const Expression *test = takes_tokens(phase) ? narrowed(follower, nullptr, event->condition) : nullptr;
    if (takes_tokens(phase) && event->from.count) test = narrowed(follower, test, event->from.items[0].where);

    PUSH(follower->arena, follower->handlings, (Handling){phase});
    find_sites(follower, *phase_block(phase), test, true);
}

typedef struct {
    const Follower *follower;
    Handling *handling;
} Stamping;

static void note_stamping(void *context, Statement *statement) {
    const Stamping *stamping = context;
    Handling *handling = stamping->handling;
    Block block = *phase_block(handling->phase);
    const Expression *target = statement->target;
    if (statement->kind == STATEMENT_OBSERVE && statement->channel == stamping->follower->channel)
        handling->garbles |= handling->restamps;
    if (!target || target->op != OP_ATTRIBUTE || target->attribute != stamping->follower->stamp) return;

    bool is_outermost = false;
    EACH_AT (outer, block) is_outermost |= outer == statement;
    *(is_outermost && statement->value->op == OP_NOW ? &handling->restamps : &handling->garbles) = true;
}

/* ---- The way ---- */

/* Of the working token; null if that is a new one. */
static Element *holder_before(Phase phase) {
    if (!takes_tokens(phase)) return phase.event;
    return phase.event->from.count ? phase.event->from.items[0].position : nullptr;
}

static bool puts_into(Phase phase, const bool *holders) {
    bool does = phase.start && holders[phase.event->id];
    EACH (arc, phase.event->to) does |= !phase.start && holders[arc.position->id];
    return does;
}

/* Adds the holders from which a token can come into these with its stamp. */
static void trace_back(const Follower *follower, bool *holders) {
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (uint32_t i = follower->handlings.count; i-- > 0;) {
            const Handling *handling = &follower->handlings.items[i];
            const Element *holder = holder_before(handling->phase);
            if (!holder || holders[holder->id] || handling->restamps || !puts_into(handling->phase, holders)) continue;
            holders[holder->id] = has_grown = true;
        }
    }
}

static bool takes_from_way(const Follower *follower, Phase phase) {
    return holder_before(phase) && follower->is_on_way[holder_before(phase)->id];
}

/* A token joins the way with the stamp `now`, and is taken from it only as the working token. */
static bool is_sound(const Follower *follower, const Handling *handling) {
    Phase phase = handling->phase;
    bool takes = takes_from_way(follower, phase),
         passes_on = handling->sites.count || puts_into(phase, follower->is_on_way);
    bool is_so =
        !(handling->garbles && passes_on) && (takes || !passes_on || (handling->restamps && !handling->sites.count));
    if (!takes_tokens(phase)) return is_so;

    Arcs from = phase.event->from;
    EACH_AT (arc, from)
        is_so &= !follower->is_on_way[arc->position->id] || (arc == from.items && is_integer(arc->count, 1));
    return is_so && (!passes_on || handling->restamps || always_takes(from.items));
}

/* Tokens that are there at the start have the stamp 0, which is right. With a test they would have to be counted. */
static bool starts_soundly(const Follower *follower, const Element *holder) {
    bool is_so = !follower->test || !marking_size(&holder->initial);
    EACH (token, holder->initial.tokens)
        EACH (field, token) is_so &= field.attribute != follower->stamp;
    return is_so;
}

static bool find_way(Follower *follower) {
    bool *is_on_way = follower->is_on_way = NEW_ARRAY(follower->arena, bool, follower->net->elements.count + 1);
    EACH_AT (handling, follower->handlings) {
        visit_block(*phase_block(handling->phase), note_stamping, &(Stamping){follower, handling});
        if (handling->sites.count && holder_before(handling->phase))
            is_on_way[holder_before(handling->phase)->id] = true;
    }
    trace_back(follower, is_on_way);

    bool is_so = true;
    EACH_AT (handling, follower->handlings) is_so &= is_sound(follower, handling);
    EACH (holder, follower->net->elements) is_so &= !is_on_way[holder->id] || starts_soundly(follower, holder);
    return is_so;
}

static bool is_orderly(const Follower *follower) {
    uint32_t *takers = NEW_ARRAY(follower->arena, uint32_t, follower->net->elements.count);
    EACH (handling, follower->handlings)
        if (takes_from_way(follower, handling.phase)) takers[holder_before(handling.phase)->id]++;

    bool is_so = !follower->test;
    EACH (handling, follower->handlings) {
        if (!takes_from_way(follower, handling.phase)) continue;

        const Element *event = handling.phase.event, *holder = holder_before(handling.phase);
        EACH (arc, event->to) is_so &= is_constant(arc.count);
        if (!is_position(holder)) is_so &= !event->until;
        else
            is_so &= !holder->lifo && !holder->key && !event->match && !event->from.items[0].where &&
                     (takers[holder->id] == 1 || (!event->condition && (event->weight || event->rate)));
    }
    return is_so;
}

/* ---- Probes ---- */

static const Expression *tokens_in(Follower *follower, const bool *holders) {
    Builder *builder = &follower->builder;
    const Expression *sum = make_int(builder, 0);
    EACH (holder, follower->net->elements)
        if (holders[holder->id]) sum = make_binary(builder, OP_ADD, sum, make_count(builder, holder));
    return sum;
}

/* A variable with that value, unless it is a constant. */
static const Expression *kept(Follower *follower, Block *block, const Expression *value, bool will_change) {
    if (is_constant(value) && !will_change) return value;

    Arena *arena = follower->net->arena;
    const Expression *variable =
        make_local(&follower->builder, arena_duplicate(arena, &(Local){"kept", TYPE_INT}, sizeof(Local)));
    PUSH(arena, *block, (Statement){STATEMENT_LET, follower->builder.at, variable, value});
    return variable;
}

static const Expression *if_tested(Follower *follower, const Expression *count) {
    return follower->test ? make_if(&follower->builder, follower->test, count, make_int(&follower->builder, 0)) : count;
}

/* The tokens that it puts on the way by its late arcs, or by the others. */
static const Expression *tokens_put(Follower *follower, Phase phase, bool are_late) {
    Builder *builder = &follower->builder;
    const Expression *sum = make_int(builder, phase.start && !are_late && follower->is_on_way[phase.event->id]);
    EACH_AT (arc, phase.event->to)
        if (!phase.start && follower->is_on_way[arc->position->id] && is_late(arc) == are_late)
            sum = make_binary(builder, OP_ADD, sum, arc->count);
    return sum;
}

static Statement increment(Builder *builder, const Expression *variable, const Expression *amount) {
    return (Statement){STATEMENT_ASSIGN, builder->at, variable, make_binary(builder, OP_ADD, variable, amount)};
}

/* How many entries the phase makes. */
static const Expression *count_sites(Follower *follower, const Handling *handling, Block *before) {
    Builder *builder = &follower->builder;
    int64_t certain = 0;
    EACH (site, handling->sites) certain += site.is_certain;

    const Expression *entries = kept(follower, before, make_int(builder, certain), certain < handling->sites.count);
    EACH (site, handling->sites) {
        if (site.is_certain) continue;

        Statement both = {STATEMENT_IF, builder->at, .value = make_bool(builder, true)};
        PUSH(follower->net->arena, both.body, increment(builder, entries, make_int(builder, 1)));
        PUSH(follower->net->arena, both.body, *site.statement);
        *site.statement = both;
    }
    return entries;
}

static void add_leak(Follower *follower, Phase phase, const Expression *leaks, Block *block) {
    bool *upstream = NEW_ARRAY(follower->arena, bool, follower->net->elements.count);
    upstream[holder_before(phase)->id] = true;
    trace_back(follower, upstream);

    Channel *leak = add_probe(follower->net, nullptr),
            *waiting = add_probe(follower->net, tokens_in(follower, upstream));
    Statement test = {STATEMENT_IF, follower->builder.at, .value = leaks};
    PUSH(follower->net->arena, test.body, observation_of(&follower->builder, leak));
    PUSH(follower->net->arena, *block, test);
    PUSH(follower->arena, follower->age->leaks, (ProbePair){leak->name, waiting->name});
}

static void add_probes(Follower *follower, const Handling *handling) {
    Builder *builder = &follower->builder;
    Phase phase = handling->phase;
    bool takes = takes_from_way(follower, phase);
    Block block = {};
    const Expression *taken =
        kept(follower, &block, takes ? if_tested(follower, make_int(builder, 1)) : make_int(builder, 0), false);
    const Expression *early = kept(follower, &block, tokens_put(follower, phase, false), false);
    const Expression *entries = count_sites(follower, handling, &block);
    EACH (statement, *phase_block(phase)) PUSH(follower->net->arena, block, statement);

    const Expression *put = if_tested(follower, make_binary(builder, OP_ADD, early, tokens_put(follower, phase, true)));
    if (follower->counter)
        PUSH(follower->net->arena, block,
             increment(builder, make_read(builder, follower->counter), make_binary(builder, OP_SUBTRACT, put, taken)));

    const Expression *accounted = handling->restamps ? entries : make_binary(builder, OP_ADD, entries, put);
    const Expression *leaks = make_binary(builder, OP_UNEQUAL, accounted, taken);
    if (takes && !is_integer(leaks, false)) add_leak(follower, phase, leaks, &block);
    *phase_block(phase) = block;
}

static void add_flows(Follower *follower) {
    Channel **leaving = NEW_ARRAY(follower->arena, Channel *, follower->net->elements.count);
    EACH (holder, follower->net->elements) {
        if (!follower->is_on_way[holder->id]) continue;

        leaving[holder->id] = add_probe(follower->net, nullptr);
        const Channel *waiting = add_probe(follower->net, make_count(&follower->builder, holder));
        PUSH(follower->arena, follower->age->flows, (ProbePair){leaving[holder->id]->name, waiting->name});
    }

    EACH (handling, follower->handlings)
        if (takes_from_way(follower, handling.phase))
            PUSH(follower->net->arena, *phase_block(handling.phase),
                 observation_of(&follower->builder, leaving[holder_before(handling.phase)->id]));
}

static Element *add_counter(Follower *follower) {
    Net *net = follower->net;
    Element *counter = net_add_element(net, ELEMENT_REGISTER, probe_name(net), net->location);
    counter->type = TYPE_INT;
    PUSH(net->arena, counter->values, make_int(&follower->builder, 0));
    return counter;
}

const Age *follow_age(Net *net, const Channel *channel, const Continuous *continuous, bool with_flows, Arena *arena) {
    g_autoptr(LanError) error = nullptr;
    Follower follower = {net, {net, &error, channel->location}, arena, channel, continuous, arena_pointer_table(arena)};
    EACH (event, net->elements) {
        if (event->kind == ELEMENT_ACTIVITY) add_handling(&follower, taking_phase(event));
        if (is_event(event)) add_handling(&follower, putting_phase(event));
    }
    if (follower.is_unfit || error || !find_way(&follower)) return nullptr;

    Age *age = follower.age = NEW(arena, Age);
    age->is_orderly = is_orderly(&follower);
    if (follower.test) follower.counter = add_counter(&follower);
    age->holding = add_probe(net, follower.test ? make_read(&follower.builder, follower.counter)
                                                : tokens_in(&follower, follower.is_on_way))
                       ->name;

    EACH_AT (handling, follower.handlings)
        if (takes_from_way(&follower, handling->phase) || puts_into(handling->phase, follower.is_on_way))
            add_probes(&follower, handling);
    if (with_flows && age->is_orderly) add_flows(&follower);
    return error ? nullptr : age;
}
