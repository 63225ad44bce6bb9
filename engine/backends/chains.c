#include "engine/backends/chains.h"

#include "engine/runtime/lookahead.h"

#include <assert.h>

/* These bound the work of the C compiler. */
enum { MOST_STEPS = 300, MOST_INLINED_INSTRUCTIONS = 1200 };
enum { MOST_SHARED_STEPS = 64, MOST_LONE_ITEMS = 200, MOST_KINDS_OF_ITEM = 1000 };

/* These bound the table, which must stay linear in the net. */
enum { LARGEST_COPIED_RECORD = 64, MOST_COPIED_WATCH_WAKES = 3 };

typedef struct {
    const Program *program;
    Arena *arena;
    Chain *chain;
    uint32_t explored;
} Exploration;

static bool add_check(Waiting *waiting, uint32_t check) {
    uint32_t at = 0;
    while (at < waiting->count && waiting->checks[at] < check) at++;
    if (at < waiting->count && waiting->checks[at] == check) return true;
    if (waiting->count == MOST_WAITING) return false;

    memmove(waiting->checks + at + 1, waiting->checks + at, (waiting->count - at) * sizeof check);
    waiting->checks[at] = check;
    waiting->count++;
    return true;
}

/* Returns whether all that the edge wakes is known and fits. */
static bool follow_wakes(const Program *program, Edge *edge, Waiting *waiting) {
    EACH_WAKE (fields, wakes_at(program, edge->wakes)) {
        Wake wake = read_wake(fields);
        if (wake.kind > WAKE_WATCHES) return false;
        edge->watches += wake.kind == WAKE_WATCHES;
        for (uint64_t mask = wake.kind == WAKE_CHECKS ? wake.mask : 0; mask; mask &= mask - 1)
            if (!add_check(waiting, 64 * wake.word + (uint32_t)__builtin_ctzll(mask))) return false;
    }
    return edge->watches <= MOST_COPIED_WATCH_WAKES;
}

static void drop_idle_checks(const Program *program, Waiting *waiting, uint32_t drained) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < waiting->count; i++)
        if (!drained || program->needs.items[waiting->checks[i]] != drained)
            waiting->checks[kept++] = waiting->checks[i];
    waiting->count = kept;
}

static int32_t find_step(Exploration *exploration, const Waiting *waiting, double chance) {
    Chain *chain = exploration->chain;
    Step wanted = {
        program_record(exploration->program, ROUTINE_CHECK, waiting->checks[0]), {waiting->count - 1}, chance};
    memcpy(wanted.rest.checks, waiting->checks + 1, wanted.rest.count * sizeof *waiting->checks);
    EACH_AT (step, chain->steps) {
        if (step->record != wanted.record || memcmp(&step->rest, &wanted.rest, waiting->count * sizeof(uint32_t)) != 0)
            continue;
        step->chance += step->edges ? 0 : chance;
        return (int32_t)(step - chain->steps.items);
    }

    bool is_too_large =
        chain->is_shared && shape_of(exploration->program, wanted.record)->fields > LARGEST_COPIED_RECORD;
    if (chance == 0 || is_too_large) return EDGE_LEAVES;
    PUSH(exploration->arena, chain->steps, wanted);
    return (int32_t)chain->steps.count - 1;
}

static Edge leaving_edge(const Program *program, const uint32_t *record, uint32_t outcome) {
    return (Edge){EDGE_LEAVES, outcome ? wakes_position(program->records.items, record, (int32_t)outcome) : 0};
}

Step lone_step(const Program *program, const uint32_t *record, Arena *arena) {
    uint32_t outcomes = shape_of(program, record)->outcomes;
    Step step = {record, .edges = NEW_ARRAY(arena, Edge, outcomes + 1)};
    for (uint32_t outcome = 0; outcome <= outcomes; outcome++)
        step.edges[outcome] = leaving_edge(program, record, outcome);
    return step;
}

static Edge follow_outcome(Exploration *exploration, const Step *step, uint32_t outcome, double chance) {
    const Program *program = exploration->program;
    const Shape *shape = shape_of(program, step->record);
    Edge edge = leaving_edge(program, step->record, outcome);
    Waiting waiting = step->rest;
    if (shape->exits[outcome] == DO_EXIT_DRAINED)
        drop_idle_checks(program, &waiting, program->needs.items[step->record[RECORD_NUMBER]]);
    if ((outcome && shape->wakes_by_number) || !follow_wakes(program, &edge, &waiting)) return edge;

    bool is_rare = shape->exits[outcome] == DO_EXIT_RARELY;
    if (waiting.count) edge.target = find_step(exploration, &waiting, is_rare ? 0 : chance);
    else edge.target = EDGE_ENDS;
    return edge;
}

static void explore_step(Exploration *exploration, uint32_t index) {
    Step *kept = &exploration->chain->steps.items[index];
    const Shape *shape = shape_of(exploration->program, kept->record);
    kept->edges = NEW_ARRAY(exploration->arena, Edge, shape->outcomes + 1);
    exploration->explored++;

    uint32_t usual = shape->kind == ROUTINE_CHECK;
    for (uint32_t outcome = 1; outcome <= shape->outcomes; outcome++) usual += shape->exits[outcome] != DO_EXIT_RARELY;
    const Step step = *kept; /* the vector may move */
    for (uint32_t outcome = 0; outcome <= shape->outcomes; outcome++)
        step.edges[outcome] = follow_outcome(exploration, &step, outcome, step.chance / MAX(usual, 1));
}

static Step *likeliest_unexplored(const Chain *chain) {
    Step *likeliest = nullptr;
    EACH_AT (step, chain->steps)
        if (!step->edges && (!likeliest || step->chance > likeliest->chance)) likeliest = step;
    return likeliest;
}

/* Of a chain that has just its items' steps. Returns the number of its steps. */
static uint32_t explore(const Program *program, Chain *chain, uint32_t most_steps, Arena *arena) {
    Exploration exploration = {program, arena, chain};
    for (uint32_t item = 0, items = chain->steps.count; item < items; item++) explore_step(&exploration, item);
    while (exploration.explored < most_steps) {
        const Step *next = likeliest_unexplored(chain);
        if (!next) break;
        explore_step(&exploration, (uint32_t)(next - chain->steps.items));
    }

    EACH (step, chain->steps)
        for (uint32_t outcome = 0; step.edges && outcome <= shape_of(program, step.record)->outcomes; outcome++) {
            Edge *edge = &step.edges[outcome];
            if (edge->target >= 0 && !chain->steps.items[edge->target].edges) edge->target = EDGE_LEAVES;
        }
    return exploration.explored;
}

typedef struct {
    const Program *program;
    Arena *arena;
    ChainPlan plan;
    uint32_t first;  /* of the present item's fields in the table */
    GArray *outline; /* of its chain: all that the code depends on */
} Planner;

static void add_field(Planner *planner, uint32_t value) { PUSH(planner->arena, planner->plan.table, value); }

static uint32_t next_position(const Planner *planner) { return planner->plan.table.count - planner->first; }

/* Slots stand among the fields too; they are taken for words, which only wastes a fetch. */
static void list_blocks(Planner *planner, const Chain *chain) {
    Numbers *table = &planner->plan.table;
    uint32_t list = table->count;
    add_field(planner, 0);
    EACH_AT (step, chain->steps) {
        const Shape *shape = shape_of(planner->program, step->record);
        for (uint32_t field = RECORD_BASES; field < shape->fields && table->items[list] < MOST_FORESEEN_BLOCKS;
             field++) {
            bool is_known = !shape->varies[field];
            for (uint32_t i = list + 1; i < table->count; i++) is_known |= table->items[i] == step->record[field];
            if (is_known) continue;
            add_field(planner, step->record[field]);
            table->items[list]++;
        }
    }
}

/* Native code reads no field before the number, so a copy starts there. */
static void copy_record(Planner *planner, const Chain *chain, Step *step) {
    const Step *earlier = chain->steps.items;
    while (earlier->record != step->record || !earlier->edges) earlier++;
    step->position = earlier < step ? earlier->position : next_position(planner) - RECORD_NUMBER;
    for (uint32_t field = RECORD_NUMBER; earlier == step && field < shape_of(planner->program, step->record)->fields;
         field++)
        add_field(planner, step->record[field]);
}

static void copy_watch_wakes(Planner *planner, Edge *edge) {
    edge->position = next_position(planner);
    EACH_WAKE (fields, wakes_at(planner->program, edge->wakes))
        for (size_t i = 0; fields[WAKE_KIND] == WAKE_WATCHES && i < WAKE_FIELDS; i++) add_field(planner, fields[i]);
}

static void copy_leftovers(Planner *planner, const Step *step, Edge *edge) {
    edge->position = next_position(planner);
    add_field(planner, edge->wakes);
    add_field(planner, step->rest.count);
    for (uint32_t i = 0; i < step->rest.count; i++) add_field(planner, step->rest.checks[i]);
}

/* First what each run reads, so that it lies close together, and then what the rare ones do. */
static void add_fields(Planner *planner, const Chain *chain, bool rare) {
    EACH_AT (step, chain->steps) {
        if (!step->edges) continue;
        if (!rare) copy_record(planner, chain, step);

        for (uint32_t outcome = 0; outcome <= shape_of(planner->program, step->record)->outcomes; outcome++) {
            Edge *edge = &step->edges[outcome];
            if ((edge->target == EDGE_LEAVES) != rare) continue;
            if (rare) copy_leftovers(planner, step, edge);
            else copy_watch_wakes(planner, edge);

            const uint32_t facts[] = {(uint32_t)(step - chain->steps.items),
                                      step->record[RECORD_SHAPE],
                                      step->position,
                                      outcome,
                                      (uint32_t)edge->target,
                                      edge->position,
                                      edge->watches};
            g_array_append_vals(planner->outline, facts, G_N_ELEMENTS(facts));
        }
    }
}

static uint32_t *entry_of(const Planner *planner, uint32_t item) {
    assert(planner->plan.table.items);
    return planner->plan.table.items + (size_t)CHAIN_FIELDS * item;
}

/* An item with several timers stands at the first of them. */
static bool is_repeated(const Program *program, uint32_t item) {
    return program_record(program, ROUTINE_ITEM, item)[RECORD_NUMBER] != item;
}

static void add_item(const Program *program, Chain *chain, uint32_t item, Arena *arena) {
    PUSH(arena, chain->steps, (Step){program_record(program, ROUTINE_ITEM, item), .chance = 1});
}

static Chain *shared_chain(const Program *program, uint32_t item, Arena *arena) {
    Chain *chain = NEW(arena, Chain);
    chain->is_shared = true;
    add_item(program, chain, item, arena);
    explore(program, chain, MOST_SHARED_STEPS, arena);
    return chain;
}

static void lay_out_item(Planner *planner, const Chain *chain, uint32_t item) {
    entry_of(planner, item)[CHAIN_BLOCKS] = planner->plan.table.count;
    if (planner->program->layout.timers.size >= SMALLEST_FORESEEN_CALENDAR) list_blocks(planner, chain);

    planner->first = planner->plan.table.count - RECORD_NUMBER;
    entry_of(planner, item)[CHAIN_RECORDS] = planner->first;
    planner->outline->len = 0;
    add_fields(planner, chain, false);
    add_fields(planner, chain, true);
}

static Chain *keep_chain(const Program *program, const Chain *chain, Arena *arena) {
    Chain *kept = arena_duplicate(arena, chain, sizeof *chain);
    UNSHARE(arena, kept->steps);
    EACH_AT (step, kept->steps)
        if (step->edges)
            step->edges =
                arena_duplicate(arena, step->edges, (shape_of(program, step->record)->outcomes + 1) * sizeof(Edge));
    return kept;
}

/* By item: the chain that it could share, or null. */
static Chain **find_alike(Planner *planner) {
    const Program *program = planner->program;
    Chain **found = NEW_ARRAY(planner->arena, Chain *, program->routine_counts[ROUTINE_ITEM]);
    g_autoptr(GHashTable) known =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, nullptr);
    Arena *passing = arena_new();

    for (uint32_t item = 0; item < program->routine_counts[ROUTINE_ITEM]; item++) {
        const Shape *shape = shape_of(program, program_record(program, ROUTINE_ITEM, item));
        if (is_repeated(program, item) || !shape->varies[RECORD_NUMBER] || shape->fields > LARGEST_COPIED_RECORD)
            continue;
        arena_clear(passing);
        const Chain *chain = shared_chain(program, item, passing);
        lay_out_item(planner, chain, item);

        g_autoptr(GBytes) outline = g_bytes_new(planner->outline->data, planner->outline->len * sizeof(uint32_t));
        found[item] = g_hash_table_lookup(known, outline);
        if (!found[item] && g_hash_table_size(known) < MOST_KINDS_OF_ITEM) {
            found[item] = keep_chain(program, chain, planner->arena);
            g_hash_table_insert(known, g_bytes_ref(outline), found[item]);
        }
        if (found[item] && ++found[item]->items == 2) PUSH(planner->arena, planner->plan.chains, found[item]);
    }
    arena_release(passing);
    return found;
}

static gint most_items_first(gconstpointer a, gconstpointer b, [[maybe_unused]] gpointer unused) {
    uint32_t first = (*(Chain *const *)a)->items, second = (*(Chain *const *)b)->items;
    return (first < second) - (first > second);
}

/* Returns how many steps they have. */
static uint32_t admit_shared(ChainPlan *plan) {
    g_qsort_with_data(plan->chains.items, (gint)plan->chains.count, sizeof(Chain *), most_items_first, nullptr);
    uint32_t steps = 0, admitted = 0;
    for (; admitted < plan->chains.count && steps < MOST_STEPS; admitted++) {
        Chain *chain = plan->chains.items[admitted];
        chain->first_entry = admitted + 1;
        EACH_AT (step, chain->steps) {
            steps += step->edges != nullptr;
            step->chance *= chain->items;
        }
    }
    plan->chains.count = admitted;
    return steps;
}

static gint likeliest_first(gconstpointer a, gconstpointer b) {
    const Step *first = *(const gpointer *)a, *second = *(const gpointer *)b;
    return (first->chance < second->chance) - (first->chance > second->chance);
}

static void choose_inlined(const Program *program, ChainPlan *plan) {
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    EACH (chain, plan->chains)
        EACH_AT (step, chain->steps)
            if (step->edges) g_ptr_array_add(steps, step);
    g_ptr_array_sort(steps, likeliest_first);

    uint64_t inlined = 0;
    for (guint i = 0; i < steps->len; i++) {
        Step *step = steps->pdata[i];
        uint32_t size = shape_of(program, step->record)->count;
        step->is_inlined = inlined + size <= MOST_INLINED_INSTRUCTIONS;
        inlined += step->is_inlined ? size : 0;
    }
    plan->size = inlined + 2 * (uint64_t)steps->len;
}

ChainPlan plan_chains(const Program *program, Arena *arena) {
    g_autoptr(GArray) outline = g_array_new(false, false, sizeof(uint32_t));
    Planner planner = {program, arena, .outline = outline};
    uint32_t items = program->routine_counts[ROUTINE_ITEM];
    for (uint32_t i = 0; i < CHAIN_FIELDS * MAX(items, program->layout.timers.size) + RECORD_NUMBER; i++)
        add_field(&planner, 0);

    Chain *const *alike = find_alike(&planner);
    uint32_t steps = admit_shared(&planner.plan);
    Chain *common = NEW(arena, Chain);
    common->first_entry = planner.plan.chains.count + 1;
    for (uint32_t item = 0; item < items; item++) {
        uint32_t *entry = entry_of(&planner, item);
        if (is_repeated(program, item)) {
            memcpy(entry, entry - CHAIN_FIELDS, CHAIN_FIELDS * sizeof *entry);
            continue;
        }

        entry[CHAIN_NUMBER] = alike[item] ? alike[item]->first_entry : 0;
        planner.plan.has_others |= !entry[CHAIN_NUMBER] && common->items == MOST_LONE_ITEMS;
        if (entry[CHAIN_NUMBER] || common->items == MOST_LONE_ITEMS) continue;
        entry[CHAIN_NUMBER] = common->first_entry + common->items++;
        add_item(program, common, item, arena);
    }

    explore(program, common, MAX(MOST_STEPS, steps + MOST_SHARED_STEPS) - steps, arena);
    PUSH(arena, planner.plan.chains, common);
    choose_inlined(program, &planner.plan);
    return planner.plan;
}
