#include "verify/exact/inputs.h"

#include "engine/runtime/random.h"
#include "model/inspect.h"
#include "model/walk.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LANDMARKS = 64, MOST_CELLS_SEEN = 16, SILENT_VARIANT = 7 };

typedef struct {
    Arena *arena;
    Resolution resolution;
    uint64_t random;
    VECTOR(double) delays;    /* the means of the nets' delays */
    VECTOR(double) constants; /* those that attributes may be compared with */
    VECTOR(const Attribute *) attributes;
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

static void write_arrivals(Generator *generator, const Net *net, Elements inputs, unsigned variant, unsigned count,
                           FILE *file) {
    double unit =
        generator->delays.count && variant ? generator->delays.items[below(generator, generator->delays.count)] : 1;
    int64_t now = 0, gap = 0;
    for (unsigned i = 0; i < count && real_to_ticks(next_gap(generator, variant, unit), net->resolution, &gap) &&
                         gap < INT64_MAX / 4 - now;
         i++) {
        now += gap;
        fprintf(file, "%s,", time_numeral(now, net->resolution).text);
        const char *name = inputs.items[below(generator, inputs.count)]->name;
        csv_fwrite(file, name, strlen(name));
        EACH (attribute, generator->attributes)
            fprintf(file, ",%s",
                    value_numeral(next_attribute(generator, attribute->type, variant % 3, now), attribute->type,
                                  net->resolution)
                        .text);
        fputc('\n', file);
    }
}

GString *generate_inputs(const Net *const *nets, Elements aims, uint64_t seed, unsigned variant, unsigned count) {
    Generator generator = {.arena = arena_new(), .random = scramble(seed, variant)};
    survey(&generator, nets[1]);
    survey(&generator, nets[0]);
    uint32_t general = generator.constants.count;
    if (aims.count) generator.constants.count = 0;
    EACH (aim, aims) visit_element_nodes(aim, note_constant, &generator);
    if (!generator.constants.count) generator.constants.count = general;
    Elements inputs = {};
    EACH (element, nets[0]->elements)
        if (is_input(element)) PUSH(generator.arena, inputs, element);
    char *text = nullptr;
    size_t length = 0;
    FILE *file = open_memstream(&text, &length);
    fputs("time,input", file);
    choose_attributes(&generator, nets);
    EACH (attribute, generator.attributes) fputc(',', file), csv_fwrite(file, attribute->name, strlen(attribute->name));
    fputc('\n', file);
    if (inputs.count && variant != SILENT_VARIANT) write_arrivals(&generator, nets[0], inputs, variant, count, file);
    fclose(file);
    GString *csv = g_string_new_len(text, (gssize)length);
    free(text);
    arena_release(generator.arena);
    return csv;
}
