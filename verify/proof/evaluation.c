/* Expressions and statements as terms. */
#include "analyzer/effects/effects.h"
#include "verify/proof/prover.h"

enum { MOST_UNROLLED_TURNS = 64, MOST_TURNS_IN_ALL = 2000 };

/* ---- What code changes ---- */

static Change *find_change(const Trace *trace, Change subject) {
    EACH_AT (change, trace->changes)
        if (change->variable == subject.variable && change->channel == subject.channel &&
            !g_strcmp0(change->stream, subject.stream))
            return change;
    return nullptr;
}

/* A channel's entries are an unknown function of those before and the latest, so equal terms mean equal entries. */
Term present_value(Trace *trace, Change subject) {
    const Change *change = find_change(trace, subject);
    if (change) return change->term;
    if (subject.channel) return unknown(trace->solver, "no entries", trace->solver->integers, nullptr, 0);
    return subject.stream ? stream_term(trace, subject.stream) : register_term(trace, subject.variable);
}

/* On the path. */
static void make_change(Trace *trace, Change change) {
    change.term = choice(trace->solver, trace->path, change.term, present_value(trace, change));
    Change *earlier = find_change(trace, change);
    if (earlier) *earlier = change;
    else PUSH(trace->solver->arena, trace->changes, change);
}

/* ---- Expressions ---- */

static Term evaluate_if(Trace *trace, Term condition, const Expression *node) {
    Term path = trace->path;
    trace->path = conjunction(trace->solver, path, condition);
    Term value = evaluate(trace, node);
    trace->path = path;
    return value;
}

Term evaluate_condition(Trace *trace, const Expression *node) {
    return node ? as_condition(trace->solver, evaluate(trace, node)) : trace->solver->yes;
}

static Term evaluate_logic(Trace *trace, const Expression *node) {
    Solver *solver = trace->solver;
    Term first = evaluate_condition(trace, node->operands[0]), otherwise = denial(solver, first);
    if (node->op == OP_IF) {
        Term then = evaluate_if(trace, first, node->operands[1]);
        return choice(solver, first, then, evaluate_if(trace, otherwise, node->operands[2]));
    }

    Term second = as_condition(solver, evaluate_if(trace, node->op == OP_AND ? first : otherwise, node->operands[1]));
    return as_number(solver, (node->op == OP_AND ? conjunction : disjunction)(solver, first, second));
}

static void check_index(Trace *trace, Term index, uint32_t length) {
    Solver *solver = trace->solver;
    fail_if(trace, denial(solver, between(solver, integer(solver, 0), index, integer(solver, length - 1))));
}

static Term evaluate_select(Trace *trace, const Expression *node) {
    Term index = evaluate(trace, node->operands[0]), value = nullptr;
    check_index(trace, index, node->count - 1);
    for (uint32_t i = 1; i < node->count; i++) {
        Term is_this = identical(trace->solver, index, integer(trace->solver, i - 1));
        Term option = evaluate_if(trace, is_this, node->operands[i]);
        value = value ? choice(trace->solver, is_this, option, value) : option;
    }
    return value;
}

static const Table *table_of_array(Arena *arena, const Element *array) {
    Value *cells = NEW_ARRAY(arena, Value, array->length);
    for (uint32_t i = 0; i < array->length; i++) cells[i] = array->values.items[i % array->values.count]->value;
    return table_of_values(arena, array->name, array->type, cells, array->length);
}

static Term evaluate_register(Trace *trace, const Expression *node) {
    const Element *variable = node->element;
    bool is_fixed = is_unchanging(trace->encoding->prover, trace->side, variable);
    if (node->op == OP_REGISTER)
        return is_fixed ? evaluate(trace, variable->values.items[0]) : present_value(trace, (Change){variable});

    Term index = evaluate(trace, node->operands[0]);
    if (is_fixed) return look_up(trace, table_of_array(trace->solver->arena, variable), &index, 1);
    check_index(trace, index, variable->length);
    return cell_term(trace, variable, present_value(trace, (Change){variable}), index);
}

SymbolicToken head_of(Trace *trace, const Element *position) {
    Term exists = less(trace->solver, integer(trace->solver, 0), count_term(trace, position, ""));
    SymbolicToken head = token_term(trace, position, trace->is_midway ? "midway" : "head", exists),
                  zero = zero_token(trace);
    for (uint32_t i = 0; i < trace->net->attributes.count; i++)
        head[i] = choice(trace->solver, exists, head[i], zero[i]);
    return head;
}

static SymbolicToken taken_from(Trace *trace, const Element *position) {
    EACH (transfer, trace->taken)
        if (transfer.position == position) return transfer.token;
    return head_of(trace, position);
}

/* With room for one more in front. */
static Term *evaluate_all(Trace *trace, const Expression *const *operands, uint32_t count) {
    Term *terms = NEW_ARRAY(trace->solver->arena, Term, count + 2) + 1;
    for (uint32_t i = 0; i < count; i++) terms[i] = evaluate(trace, operands[i]);
    return terms;
}

Term evaluate_draw(Trace *trace, Operator op, const Table *table, const char *stream, const Expression *const *operands,
                   uint32_t count) {
    Term *arguments = evaluate_all(trace, operands, count) - 1;
    arguments[0] = present_value(trace, (Change){.stream = stream});
    make_change(trace,
                (Change){.stream = stream, .term = plus(trace->solver, arguments[0], integer(trace->solver, 1))});
    return apply_draw(trace, op, table, stream, arguments, count + 1);
}

static Term evaluate_function(Trace *trace, const Expression *node) {
    Solver *solver = trace->solver;
    const Term *operands = evaluate_all(trace, node->operands, node->count);
    if (node->op == OP_LOOKUP) return look_up(trace, node->table, operands, node->count);
    if (node->op == OP_EXTERNAL) {
        g_autoptr(GString) name = g_string_new("extern ");
        g_string_append_printf(name, "%s %d", node->external->name, node->type);
        EACH (type, node->external->parameters) g_string_append_printf(name, " %d", type);
        return apply_unknown(trace, name->str, node->type, operands, node->count, node->type == TYPE_TIME);
    }
    if (!is_extreme_index(node->op))
        return apply_primitive(trace, operator_primitive(node->op, node->operands[0]->type), node->type, operands[0],
                               operands[1]);

    Term index = apply_unknown(trace, operator_facts(node->op)->spelling, TYPE_INT, operands, node->count, false);
    state_fact(trace->encoding, between(solver, integer(solver, 0), index, integer(solver, node->count - 1)));
    return index;
}

Term evaluate(Trace *trace, const Expression *node) {
    switch (node->op) {
    case OP_CONSTANT: return constant(trace->solver, node->type, node->value);
    case OP_NOW:
    case OP_GRID_TIME: return clock_term(trace, node->op);
    case OP_REGISTER:
    case OP_CELL: return evaluate_register(trace, node);
    case OP_GATE: return evaluate(trace, node->element->condition);
    case OP_ATTRIBUTE: return trace->token[node->attribute->index];
    case OP_LOCAL: return g_hash_table_lookup(trace->locals, node->local);
    case OP_COUNT: return count_term(trace, node->element, "");
    case OP_BLOCKED: return count_term(trace, node->element, "blocked");
    case OP_HEAD: return head_of(trace, node->element)[node->attribute->index];
    case OP_TAKEN: return taken_from(trace, node->element)[node->attribute->index];
    case OP_IF:
    case OP_OR:
    case OP_AND: return evaluate_logic(trace, node);
    case OP_SELECT: return evaluate_select(trace, node);
    case OP_RANKED: return evaluate(trace, node->operands[0]);
    case OP_LET:
        g_hash_table_insert(trace->locals, (void *)node->local, evaluate(trace, node->operands[0]));
        return evaluate(trace, node->operands[1]);
    default:
        if (!is_draw(node->op)) return evaluate_function(trace, node);
        return evaluate_draw(trace, node->op, has_table(node) ? node->table : nullptr, node->stream, node->operands,
                             node->count);
    }
}

/* ---- Statements ---- */

/* `index` is given for a cell. Without one, an array gets all its cells. */
static void assign(Trace *trace, const Expression *target, Term index, Term value) {
    Solver *solver = trace->solver;
    if (target->op == OP_LOCAL) {
        Term old = g_hash_table_lookup(trace->locals, target->local);
        g_hash_table_insert(trace->locals, (void *)target->local,
                            old ? choice(solver, trace->path, value, old) : value);
        return;
    }
    if (target->op == OP_ATTRIBUTE) {
        uint32_t place = target->attribute->index;
        trace->token =
            arena_duplicate(solver->arena, (void *)trace->token, trace->net->attributes.count * sizeof(Term));
        trace->token[place] = choice(solver, trace->path, value, trace->token[place]);
        return;
    }

    Change change = {target->element, .term = value};
    if (index) change.term = Z3(solver, mk_store, present_value(trace, change), index, value);
    if (target->op == OP_CELL)
        PUSH(solver->arena, trace->assignments, (Assignment){target->element, trace->path, index ? value : nullptr});
    make_change(trace, change);
}

static void execute_assignment(Trace *trace, const Statement *statement) {
    const Expression *target = statement->target;
    Term index = target->op == OP_CELL ? evaluate(trace, target->operands[0]) : nullptr;
    Term value = evaluate(trace, statement->value);
    if (index) check_index(trace, index, target->element->length);

    if (statement->kind == STATEMENT_LET) g_hash_table_remove(trace->locals, target->local);
    assign(trace, target, index, value);
}

/* One that is dropped is worked out only for its draws. */
static void execute_observation(Trace *trace, const Statement *statement) {
    if (statement->channel->dropped && !(statement->value->traits & DRAWS)) return;

    Term value = evaluate(trace, statement->value);
    if (statement->channel->dropped) return;

    Change change = {.channel = statement->channel};
    Term arguments[] = {present_value(trace, change), as_reported(trace, statement->channel, value)};
    change.term = unknown(trace->solver, "entries", trace->solver->integers, arguments, 2);
    make_change(trace, change);
}

static void execute_if(Trace *trace, const Statement *statement) {
    Solver *solver = trace->solver;
    Term condition = evaluate_condition(trace, statement->value), path = trace->path;
    trace->path = conjunction(solver, path, condition);
    execute(trace, statement->body);
    trace->path = conjunction(solver, path, denial(solver, condition));
    execute(trace, statement->otherwise);
    trace->path = path;
}

/* A loop that is not unrolled is an unknown function, named by its outline, of all that it touches. */
typedef struct {
    Trace *trace;
    Terms inputs;
    VECTOR(Effect) outputs;
} Loop;

/* An array that never changes stands for its cells by their digest. */
static Term whole_register(Trace *trace, const Element *variable) {
    Solver *solver = trace->solver;
    if (!is_unchanging(trace->encoding->prover, trace->side, variable)) return present_value(trace, (Change){variable});
    if (!variable->length) return evaluate(trace, variable->values.items[0]);

    return unknown(solver, table_digest(legend_of(trace), table_of_array(solver->arena, variable)), solver->integers,
                   nullptr, 0);
}

static Term state_behind(Trace *trace, const Effect *effect) {
    switch (effect->subject) {
    case OF_REGISTER: return whole_register(trace, effect->element);
    case OF_STREAM: return present_value(trace, (Change){.stream = effect->stream});
    case OF_CHANNEL:
        return effect->channel->dropped ? nullptr : present_value(trace, (Change){.channel = effect->channel});
    case OF_GATE: return nullptr;
    default: return evaluate(trace, effect->node); /* null for a variable that the loop declares */
    }
}

static void note_effect(void *context, const Effect *effect) {
    Loop *loop = context;
    Term input = state_behind(loop->trace, effect);
    if (!input) return;

    PUSH(loop->trace->solver->arena, loop->inputs, input);
    if (effect->access == ACCESS_WRITE) PUSH(loop->trace->solver->arena, loop->outputs, *effect);
}

static void note_statement(void *context, Statement *statement) {
    visit_statement_effects(statement, (EffectVisitor){note_effect, context, .enters_gates = true});
}

static void execute_unknown_loop(Trace *trace, const Statement *statement) {
    Solver *solver = trace->solver;
    Loop loop = {trace};
    visit_block((Block){(Statement *)statement, 1}, note_statement, &loop);

    g_autoptr(GString) outline = g_string_new(nullptr);
    outline_statement(outline, legend_of(trace), statement);
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)outline->str, outline->len);
    apply_unknown(trace, digest, TYPE_BOOL, loop.inputs.items, loop.inputs.count, true);

    EACH_AT (output, loop.outputs) {
        g_autofree char *name = g_strdup_printf("%s %td", digest, output - loop.outputs.items);
        Term value = unknown(solver, name, Z3(solver, get_sort, state_behind(trace, output)), loop.inputs.items,
                             loop.inputs.count);
        if (output->subject == OF_STREAM) make_change(trace, (Change){.stream = output->stream, .term = value});
        else if (output->subject == OF_CHANNEL) make_change(trace, (Change){.channel = output->channel, .term = value});
        else assign(trace, output->node, nullptr, value);
    }
}

static void execute_loop(Trace *trace, const Statement *loop) {
    bool is_counted = loop->kind == STATEMENT_FOR && is_constant(loop->value) && is_constant(loop->last);
    int64_t turns = is_counted ? clamped_difference(loop->last->value.integer, loop->value->value.integer) : INT64_MAX;
    if (turns >= MOST_UNROLLED_TURNS || trace->turns > MOST_TURNS_IN_ALL) {
        execute_unknown_loop(trace, loop);
        return;
    }

    trace->turns += MAX(turns, 0);
    for (int64_t turn = 0; turn <= turns; turn++) {
        g_hash_table_insert(trace->locals, (void *)loop->target->local,
                            integer(trace->solver, loop->value->value.integer + turn));
        execute(trace, loop->body);
    }
}

void execute(Trace *trace, Block block) {
    EACH_AT (statement, block) {
        if (is_loop(statement)) execute_loop(trace, statement);
        else if (statement->kind == STATEMENT_IF) execute_if(trace, statement);
        else if (statement->kind == STATEMENT_OBSERVE) execute_observation(trace, statement);
        else execute_assignment(trace, statement);
    }
}
