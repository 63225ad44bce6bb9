#include "verify/exact/inputs.h"

#include "engine/runtime/random.h"
#include "model/inspect.h"
#include "model/walk.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LANDMARKS = 64, MOST_CELLS_SEEN = 16, SILENT_VARIANT = 7, MOST_MENDINGS = 200, MOST_LIKELY_VALUES = 32 };

typedef struct {
    Arena *arena;
    Resolution resolution;
    uint64_t random;
    VECTOR(double) delays;    /* the means of the nets' delays */
    VECTOR(double) constants; /* those that attributes may be compared with */
    VECTOR(const Attribute *) attributes;
    const Net *const *nets;
    const InputPlan *plan;
} Generator;

static uint32_t below(Generator *generator, uint32_t limit) {
    return (uint32_t)(spawn_bits(&generator->random) % limit);
}

static void note_landmark(Generator *generator, double value) {
    if (!(fabs(value) < 1e9)) return;

    EACH (known, generator->constants)
        if (known == value) return;
    if (generator->constants.count < MOST_LANDMARKS) PUSH(generator->arena, generator->constants, value);
    else generator->constants.items[below(generator, MOST_LANDMARKS)] = value;
}

/* An attribute may be compared with the cells of a table, or be its index. A large table gives a sample. */
static void note_table(Generator *generator, const Table *table) {
    for (uint32_t turn = 0; turn < MIN(table->count, MOST_CELLS_SEEN); turn++) {
        const Table *row = table;
        uint32_t index = table->count > MOST_CELLS_SEEN ? below(generator, table->count) : turn;
        note_landmark(generator, index);
        for (; row->rows; index = below(generator, row->count)) row = row->rows[index];
        note_landmark(generator, value_as_real(row->values[index], row->type, generator->resolution));
    }
}

static void note_constant(void *context, const Expression *node) {
    Generator *generator = context;
    if (is_constant(node)) note_landmark(generator, value_as_real(node->value, node->type, generator->resolution));
    if (node->op == OP_LOOKUP) note_table(generator, node->table);
    if (node->op == OP_GATE) visit_nodes(node->element->condition, note_constant, context);
}

static void survey(Generator *generator, const Net *net) {
    generator->resolution = net->resolution;
    EACH (assumed, net->assumptions) visit_nodes(assumed, note_constant, generator);
    EACH (element, net->elements) {
        visit_element_nodes(element, note_constant, generator);
        if (!is_event(element) || (!element->delay && !element->rate)) continue;
        double mean = element->delay ? expression_mean(element->delay, net->resolution)
                                     : 1 / expression_mean(element->rate, net->resolution);
        if (mean > 0 && fits_integer(exact_ticks(2 * mean, net->resolution)))
            PUSH(generator->arena, generator->delays, mean);
    }
}

/* Gaps are whole multiples of a delay of the nets, so that arrivals meet other events. */
static double next_gap(Generator *generator, unsigned variant, double unit) {
    enum { MIXED, SPARSE, SATURATING, BURSTS, QUARTERS, STEADY, FRACTIONS, PATTERNS };
    switch (variant % PATTERNS) {
    case MIXED: return below(generator, 4) * unit * (below(generator, 16) ? 1 : 30);
    case SPARSE: return (5 + below(generator, 40)) * unit;
    case SATURATING: return below(generator, 3) ? 0 : unit;
    case BURSTS: return below(generator, 12) ? 0 : below(generator, 60) * unit;
    case QUARTERS: return below(generator, 12) * unit / 4;
    case STEADY: return below(generator, 8) * unit;
    default: return below(generator, 2048) * unit / 1024;
    }
}

static Value next_attribute(Generator *generator, Type type, bool wild, int64_t now) {
    double value = below(generator, 4);
    if (wild && generator->constants.count && below(generator, 4))
        value = generator->constants.items[below(generator, generator->constants.count)] +
                ((double)below(generator, 3) - 1);
    else if (wild) value = below(generator, 24);
    if (type == TYPE_BOOL) return (Value){.integer = below(generator, 2)};
    if (type == TYPE_INT) return (Value){.integer = (int64_t)value};
    if (type == TYPE_REAL) return (Value){.real = value + (below(generator, 2) ? 0 : below(generator, 8) / 8.0)};
    int64_t ticks = 0;
    real_to_ticks(value, generator->resolution, &ticks);
    return (Value){.integer = ticks + (below(generator, 2) && ticks < INT64_MAX / 2 ? now : 0)};
}

/* Those that the reader has added to either net stay zero. */
static void choose_attributes(Generator *generator, const Net *const *nets) {
    EACH (attribute, nets[0]->attributes) {
        const Attribute *partner = net_find_attribute(nets[1], attribute->name);
        if (!attribute->is_hidden && !(partner && partner->is_hidden))
            PUSH(generator->arena, generator->attributes, attribute);
    }
}

/* ---- Tokens ---- */

typedef struct {
    const Net *first;
    const Value *token; /* by the attributes of that */
} Arrival;

static Value attribute_of(const void *context, const Expression *leaf) {
    const Arrival *arrival = context;
    const Attribute *attribute = net_find_attribute(arrival->first, leaf->attribute->name);
    return attribute && attribute->type == leaf->type ? arrival->token[attribute->index] : (Value){};
}

static unsigned broken_conjuncts(const Expression *assumed, const Evaluation *evaluation) {
    if (assumed->op == OP_AND)
        return broken_conjuncts(assumed->operands[0], evaluation) + broken_conjuncts(assumed->operands[1], evaluation);

    Value holds = {};
    return expression_evaluate(assumed, evaluation, &holds) || !holds.integer;
}

unsigned broken_assumptions(const Net *const *nets, const Value *token) {
    unsigned broken = 0;
    for (int side = 0; side < 2; side++)
        EACH (assumed, nets[side]->assumptions)
            broken += broken_conjuncts(assumed,
                                       &(Evaluation){nets[side]->resolution, attribute_of, &(Arrival){nets[0], token}});
    return broken;
}

static Value next_value(Generator *generator, const Attribute *attribute, bool wild, int64_t now) {
    const InputPlan *plan = generator->plan;
    const Values *safe = plan->safe ? &plan->safe[attribute->index] : nullptr;
    for (uint32_t i = 0; plan->doubt && i < plan->doubt->attributes.count; i++)
        if (plan->doubt->attributes.items[i].attribute == attribute && below(generator, 4))
            return plan->doubt->attributes.items[i].value;
    return safe && safe->count ? safe->items[below(generator, safe->count)]
                               : next_attribute(generator, attribute->type, wild, now);
}

/* Changes one attribute at a time until the assumptions hold. Returns whether they do. */
static bool next_token(Generator *generator, int64_t now, Value *token) {
    EACH (attribute, generator->attributes)
        token[attribute->index] = next_value(generator, attribute, generator->plan->variant % 3, now);

    unsigned broken = broken_assumptions(generator->nets, token);
    for (unsigned mending = 0; broken && generator->attributes.count && mending < MOST_MENDINGS; mending++) {
        const Attribute *attribute = generator->attributes.items[below(generator, generator->attributes.count)];
        Value old = token[attribute->index];
        token[attribute->index] = next_attribute(generator, attribute->type, true, now);

        unsigned left = broken_assumptions(generator->nets, token);
        if (left > broken) token[attribute->index] = old;
        else broken = left;
    }
    return !broken;
}

/* ---- Files ---- */

static void write_arrivals(Generator *generator, Elements inputs, FILE *file) {
    const InputPlan *plan = generator->plan;
    Resolution resolution = generator->nets[0]->resolution;
    double unit = generator->delays.count && plan->variant
                      ? generator->delays.items[below(generator, generator->delays.count)]
                      : 1;
    Value *drawn = NEW_ARRAY(generator->arena, Value, generator->nets[0]->attributes.count);
    int64_t now = plan->doubt ? MIN(plan->doubt->time, INT64_MAX / 8) : 0, gap = 0;

    for (unsigned i = 0; i < plan->count && real_to_ticks(next_gap(generator, plan->variant, unit), resolution, &gap) &&
                         gap < INT64_MAX / 4 - now;
         i++) {
        now += gap;
        const char *name = inputs.items[plan->token ? i % inputs.count : below(generator, inputs.count)]->name;
        if (!plan->token && !next_token(generator, now, drawn)) continue;

        fprintf(file, "%s,", time_numeral(now, resolution).text);
        csv_fwrite(file, name, strlen(name));
        EACH (attribute, generator->attributes)
            fprintf(
                file, ",%s",
                value_numeral((plan->token ? plan->token : drawn)[attribute->index], attribute->type, resolution).text);
        fputc('\n', file);
    }
}

static Generator generator_new(const Net *const *nets, const InputPlan *plan) {
    Generator generator = {arena_new(), .random = scramble(plan->seed, plan->variant), .nets = nets, .plan = plan};
    survey(&generator, nets[1]);
    survey(&generator, nets[0]);
    choose_attributes(&generator, nets);

    uint32_t general = generator.constants.count;
    if (plan->aims.count) generator.constants.count = 0;
    EACH (aim, plan->aims) visit_element_nodes(aim, note_constant, &generator);
    if (!generator.constants.count) generator.constants.count = general;
    return generator;
}

GString *generate_inputs(const Net *const *nets, const InputPlan *plan) {
    Generator generator = generator_new(nets, plan);
    Elements inputs = {};
    EACH (element, nets[0]->elements)
        if (is_input(element)) PUSH(generator.arena, inputs, element);

    char *text = nullptr;
    size_t length = 0;
    FILE *file = open_memstream(&text, &length);
    fputs("time,input", file);
    EACH (attribute, generator.attributes) fputc(',', file), csv_fwrite(file, attribute->name, strlen(attribute->name));
    fputc('\n', file);
    if (inputs.count && plan->variant != SILENT_VARIANT) write_arrivals(&generator, inputs, file);
    fclose(file);

    GString *csv = g_string_new_len(text, (gssize)length);
    free(text);
    arena_release(generator.arena);
    return csv;
}

Values *likely_values(const Net *const *nets, Arena *arena) {
    Generator generator = generator_new(nets, &(InputPlan){});
    Values *values = NEW_ARRAY(arena, Values, nets[0]->attributes.count);
    EACH (attribute, generator.attributes) {
        Values *own = &values[attribute->index];
        for (unsigned turn = 0; turn < 4 * MOST_LIKELY_VALUES && own->count < MOST_LIKELY_VALUES; turn++) {
            Value value = next_attribute(&generator, attribute->type, turn >= MOST_LIKELY_VALUES / 2, 0);
            bool is_known = false;
            EACH (known, *own) is_known |= known.bits == value.bits;
            if (!is_known) PUSH(arena, *own, value);
        }
    }
    arena_release(generator.arena);
    return values;
}
