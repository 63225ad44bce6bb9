/* attach, iterate and the two-net form of exclude: sequence, loop and alternative, all by joining ports. */
#include "model/formats/lan/reader.h"
#include "transforms/operations/editing.h"

static const LanOperands no_operands = {};

static void join_pairs(Editing *editing, PortPairs pairs) {
    EACH (pair, pairs) merge_positions(editing, pair.first, pair.second);
}

static PortPairs pair_across(Editing *editing, Absorbed absorbed, Port first, Port second,
                             const LanOperands *operands) {
    return pair_ports(editing, ports_between(editing, first, 0, absorbed.first_element),
                      ports_between(editing, second, absorbed.first_element, editing->net->elements.count), operands,
                      first == second);
}

LanNet *lan_attach(const LanNet *first, const LanNet *second, const LanOperands *operands, LanError **error) {
    if (!operands) operands = &no_operands;

    Editing editing = editing_begin("attach", first, error);
    Absorbed absorbed = absorb(&editing, second, operands->name);
    join_pairs(&editing, pair_across(&editing, absorbed, PORT_OUTPUT, PORT_INPUT, operands));
    prefix_clashes(&editing, absorbed);
    return editing_end(&editing);
}

static bool is_among(PortPairs pairs, const char *name) {
    EACH (pair, pairs)
        if (g_str_equal(pair.first->name, name)) return true;
    return false;
}

LanNet *lan_exclude(const LanNet *first, const LanNet *second, const LanOperands *operands, LanError **error) {
    if (!operands) operands = &no_operands;

    Editing editing = editing_begin("exclude", first, error);
    Absorbed absorbed = absorb(&editing, second, operands->name);

    PortPairs heads = pair_across(&editing, absorbed, PORT_INPUT, PORT_INPUT, operands),
              tails = pair_across(&editing, absorbed, PORT_OUTPUT, PORT_OUTPUT, operands);
    if (!heads.count) fail(error, NOWHERE, "the nets have no inputs to share\nto put nets side by side, use `overlay`");
    for (size_t i = 0; i < operands->pair_count && !*error; i++)
        if (!is_among(heads, operands->pairs[i].name) && !is_among(tails, operands->pairs[i].name))
            fail(error, NOWHERE, "the first net has no port `%s`", operands->pairs[i].name);

    join_pairs(&editing, heads);
    join_pairs(&editing, tails);
    prefix_clashes(&editing, absorbed);
    return editing_end(&editing);
}

/* A condition cannot draw, so a draw is made by a transition before, for one token at a time. */
static Element *decide_first(Editing *editing, Element *end, const Expression **condition) {
    Element *decided =
        add_element(editing, ELEMENT_PLACE, arena_join(editing->arena, end->name, ".decided"), end->location);
    Element *answer =
        add_element(editing, ELEMENT_REGISTER, arena_join(editing->arena, end->name, ".answer"), end->location);
    answer->type = TYPE_BOOL;
    PUSH(editing->net->arena, answer->values, make_bool(&editing->builder, false));

    Element *decide = add_passage(editing, arena_join(editing->arena, end->name, ".decide"), end, decided);
    PUSH(editing->net->arena, decide->finish,
         (Statement){.kind = STATEMENT_ASSIGN,
                     .location = end->location,
                     .target = make_read(&editing->builder, answer),
                     .value = *condition});
    *condition = make_read(&editing->builder, answer);
    return decided;
}

/* The old tail becomes an inner queue, and a new one takes its name. */
static void loop_while(Editing *editing, PortPair pair, const char *text) {
    check_unsealed(editing, pair.first);
    check_unsealed(editing, pair.second);

    Element *end = pair.first;
    const char *name = end->name;
    Channel *channel = g_steal_pointer(&end->channel);
    end->port = PORT_NONE;
    claim_name(editing, fresh_name(editing, arena_join(editing->arena, name, ".loop")), end);

    Element *tail = add_element(editing, ELEMENT_QUEUE, name, end->location);
    tail->port = PORT_OUTPUT;
    tail->channel = channel;

    const char *stem = end->name;
    const Expression *condition = read_condition(editing->net, text, end, editing->error);
    check_new_expression(editing, condition);
    if (condition->traits & DRAWS) end = decide_first(editing, end, &condition);

    add_passage(editing, arena_join(editing->arena, stem, ".again"), end, pair.second)->condition = condition;
    add_passage(editing, arena_join(editing->arena, stem, ".leave"), end, tail)->condition =
        make_unary(&editing->builder, OP_NOT, condition);
}

LanNet *lan_iterate(const LanNet *net, const LanOperands *operands, LanError **error) {
    LanOperands given = operands ? *operands : no_operands;
    given.name = nullptr;

    Editing editing = editing_begin("iterate", net, error);
    uint32_t end = editing.net->elements.count;
    PortPairs pairs = pair_ports(&editing, ports_between(&editing, PORT_OUTPUT, 0, end),
                                 ports_between(&editing, PORT_INPUT, 0, end), &given, false);
    EACH (pair, pairs)
        if (given.condition) loop_while(&editing, pair, given.condition);
        else merge_positions(&editing, pair.second, pair.first);
    return editing_end(&editing);
}
