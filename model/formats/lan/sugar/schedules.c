/* `schedule(TIMES, VALUES, PERIOD)`: a register, and a transition that sets it whenever its next step is due. */
#include "model/formats/lan/sugar/sugar.h"
#include "model/walk.h"

#include <assert.h>

typedef struct Schedule {
    Element *variable;
    const Table *values, *lengths; /* of its steps */
    const char *wanted_name;
    bool is_declared; /* as a register. Otherwise it joins the net only if something reads it */
    bool is_read;
    const Scope *scope;
    struct Schedule *next; /* from the same text */
} Schedule;

bool is_schedule(Elaborator *elaborator, const Scope *scope, const Node *node) {
    return node->kind == NODE_CALL && g_str_equal(node->text, "schedule") && !own_function(elaborator, scope, node) &&
           !g_hash_table_contains(elaborator->externals, node->text);
}

/* Null after an error. */
static const Table *read_row(Elaborator *elaborator, const Scope *scope, const Node *node, const char *what) {
    const Expression *row = any_meaning(elaborator, scope, node);
    const Table *table = is_row(row) ? table_of_row(elaborator, row) : nullptr;
    if (!table || table->depth != 1)
        fail(elaborator->error, node->location,
             "the %s of a schedule are one row of constants\nwrite `schedule([0, 480], [2, 4], 1440)`", what);
    return *elaborator->error ? nullptr : table;
}

static const Table *step_lengths(Elaborator *elaborator, const Table *times, int64_t period, const Node *call) {
    const Node *first = call->child->child;
    if (times->values[0].integer)
        fail(elaborator->error, first->location,
             "a schedule starts at time 0\nput a 0 first, with the value that holds from then");

    Value *lengths = NEW_ARRAY(elaborator->lasting, Value, times->count);
    for (uint32_t i = 0; i < times->count && !*elaborator->error; i++) {
        bool is_last = i + 1 == times->count;
        int64_t start = times->values[i].integer, end = is_last ? period : times->values[i + 1].integer;
        if (end > start) lengths[i].integer = end == NEVER ? NEVER : end - start;
        else if (is_last && first->next->next)
            fail(elaborator->error, first->next->next->location,
                 "the period of a schedule must lie after its last time");
        else if (is_last) lengths[i].integer = NEVER;
        else
            fail(elaborator->error, first->location,
                 "the times of a schedule must rise, but `[%u]` is not after `[%u]`", i + 1, i);
    }
    return table_of_values(elaborator->lasting, nullptr, TYPE_TIME, lengths, times->count);
}

static bool read_steps(Elaborator *elaborator, const Scope *scope, const Node *call, Schedule *schedule) {
    const Node *first = call->child->child, *second = first ? first->next : nullptr,
               *third = second ? second->next : nullptr;
    if (!second || (third && third->next))
        return fail(elaborator->error, call->location,
                    "`schedule` takes times, values and perhaps a period\nwrite `schedule([0, 480], [2, 4], 1440)`");

    const Table *times = read_row(elaborator, scope, first, "times");
    schedule->values = read_row(elaborator, scope, second, "values");
    int64_t period =
        third ? elaborate_structural(elaborator, scope, third, "the period of a schedule", TYPE_TIME).integer : NEVER;
    if (!times || !schedule->values || *elaborator->error) return false;
    if (times->count != schedule->values->count)
        return fail(elaborator->error, second->location,
                    "the schedule has %u times, but %u values\ngive one value for each time", times->count,
                    schedule->values->count);

    builder_at(elaborator, first);
    times = converted_table(elaborator, times, TYPE_TIME);
    if (!*elaborator->error) schedule->lengths = step_lengths(elaborator, times, period, call);
    return !*elaborator->error;
}

static void start_register(Elaborator *elaborator, Schedule *schedule) {
    Element *variable = schedule->variable;
    assert(schedule->values);
    variable->type = schedule->values->type;
    PUSH(elaborator->lasting, variable->values,
         make_constant(&elaborator->builder, variable->type, schedule->values->values[0]));
}

static void keep_schedule(Elaborator *elaborator, Schedule *schedule) {
    Sugar *sugar = sugar_of(elaborator);
    g_hash_table_insert(sugar->schedules, schedule->variable, schedule);
    PUSH(elaborator->scratch, sugar->timetables, schedule);
}

void define_schedule(Definition it, const Node *call, const Type *declared) {
    Elaborator *elaborator = it.elaborator;
    Schedule *schedule = NEW(elaborator->scratch, Schedule);
    *schedule = (Schedule){it.element, .is_declared = true};
    if (!read_steps(elaborator, it.scope, call, schedule)) return;

    builder_at(elaborator, call);
    if (declared) schedule->values = converted_table(elaborator, schedule->values, *declared);
    start_register(elaborator, schedule);

    keep_schedule(elaborator, schedule);
}

static Schedule *new_unnamed_schedule(Elaborator *elaborator, const Scope *scope, const Node *call) {
    Schedule *schedule = NEW(elaborator->scratch, Schedule);
    *schedule = (Schedule){NEW(elaborator->lasting, Element), .scope = scope};
    *schedule->variable = (Element){.kind = ELEMENT_REGISTER, .name = "schedule", .location = call->location};
    if (elaborator->drawing)
        schedule->wanted_name = arena_join(elaborator->scratch, elaborator->drawing->name, ".schedule");
    if (!read_steps(elaborator, scope, call, schedule)) return nullptr;

    start_register(elaborator, schedule);
    keep_schedule(elaborator, schedule);
    return schedule;
}

const Expression *schedule_meaning(Elaborator *elaborator, const Scope *scope, const Node *call) {
    GHashTable *unnamed = sugar_of(elaborator)->unnamed;
    Schedule *first = g_hash_table_lookup(unnamed, call), *schedule = first;
    while (schedule && schedule->scope != scope && count_step(elaborator, 1, call->location)) schedule = schedule->next;

    if (!schedule) {
        Arena *outer = use_arena(elaborator, elaborator->lasting);
        schedule = new_unnamed_schedule(elaborator, scope, call);
        use_arena(elaborator, outer);
        if (!schedule) return placeholder(elaborator);

        schedule->next = first;
        g_hash_table_insert(unnamed, (void *)call, schedule);
    }
    return make_read(builder_at(elaborator, call), schedule->variable);
}

static Schedule *schedule_of(const Elaborator *elaborator, const Element *variable) {
    return elaborator->sugar ? g_hash_table_lookup(elaborator->sugar->schedules, variable) : nullptr;
}

void name_schedule(Elaborator *elaborator, const Expression *value, const char *name) {
    Schedule *schedule = schedule_of(elaborator, scalar_of(value));
    if (schedule && !schedule->wanted_name) schedule->wanted_name = name;
}

const Expression *peak_of_schedule(Elaborator *elaborator, const Expression *value) {
    const Schedule *schedule = schedule_of(elaborator, scalar_of(value));
    return schedule ? make_constant(&elaborator->builder, value->type, schedule->values->most) : nullptr;
}

void check_not_scheduled(Elaborator *elaborator, const Element *variable, Location location) {
    if (schedule_of(elaborator, variable))
        fail(elaborator->error, location,
             "`%s` follows a schedule, so it cannot be assigned\nkeep the change in another register, and read both",
             variable->name);
}

static const Expression *cell_of(Elaborator *elaborator, const Table *table, const char *owner, const char *suffix,
                                 const Expression *index) {
    Table *named = arena_duplicate(elaborator->lasting, table, sizeof *table);
    if (!named->name) named->name = arena_join(elaborator->lasting, owner, suffix);
    return make_lookup(&elaborator->builder, named, OPERANDS(index));
}

static void add_clockwork(Elaborator *elaborator, const Schedule *schedule) {
    Builder *builder = &elaborator->builder;
    Element *variable = schedule->variable;
    builder->at = variable->location;
    const Expression *step = add_helper_register(elaborator, variable, ".step", TYPE_INT);
    const Expression *due = add_helper_register(elaborator, variable, ".due", TYPE_TIME);
    due->element->values.items[0] = make_constant(builder, TYPE_TIME, schedule->lengths->values[0]);

    Element *change = add_urgent_helper(elaborator, variable, ".change",
                                        make_binary(builder, OP_AT_LEAST, make_clock(builder, OP_NOW), due));
    const Expression *next = make_binary(builder, OP_ADD, step, make_int(builder, 1));
    append_assignment(elaborator, &change->finish, step,
                      make_binary(builder, OP_REMAINDER, next, make_int(builder, schedule->values->count)));
    append_assignment(elaborator, &change->finish, make_read(builder, variable),
                      cell_of(elaborator, schedule->values, variable->name, "_values", step));
    append_assignment(
        elaborator, &change->finish, due,
        make_binary(builder, OP_ADD, due, cell_of(elaborator, schedule->lengths, variable->name, "_lengths", step)));
}

static void mark_read(void *context, const Expression *node) {
    Schedule *schedule = schedule_of(context, scalar_of(node));
    if (schedule) schedule->is_read = true;
}

static void mark_all_reads(Elaborator *elaborator) {
    const Net *net = elaborator->net;
    EACH (element, net->elements) visit_element_nodes(element, mark_read, elaborator);
    EACH (helper, elaborator->helpers) visit_element_nodes(helper.element, mark_read, elaborator);
    EACH (channel, net->channels) visit_nodes(channel->watched, mark_read, elaborator);
    EACH (stop, net->stops) visit_nodes(stop, mark_read, elaborator);
}

void complete_schedules(Elaborator *elaborator) {
    if (elaborator->sugar->timetables.count) mark_all_reads(elaborator);

    EACH (schedule, elaborator->sugar->timetables) {
        if (!schedule->is_declared && !schedule->is_read) continue;
        if (!schedule->is_declared) {
            const char *wanted = schedule->wanted_name;
            schedule->variable->name =
                helper_name(elaborator, wanted ? wanted : schedule->scope->prefix, wanted ? "" : "schedule");
            enlist_helper(elaborator, schedule->variable, nullptr);
        }
        if (schedule->values->count > 1) add_clockwork(elaborator, schedule);
    }
}
