/* Reading the state of a run. */
#include "engine/debug/stepper.h"

static const Value *words_of(const LanStepper *stepper, const Element *element) {
    return stepper->machine->words + stepper->program->counts[element->id];
}

static bool take_first(void *context, [[maybe_unused]] const Holding *holding, const Value *values,
                       [[maybe_unused]] const Value *order) {
    *(const Value **)context = values;
    return false;
}

/* The attributes of the first token in the store; null if it is empty or tokens have none. */
static const Value *first_token(const LanStepper *stepper, const Element *holder) {
    const Value *token = nullptr;
    visit_tokens(stepper->machine, stepper->holdings[holder->id], take_first, &token);
    return token;
}

int64_t timer_due(const LanStepper *stepper, const Element *event) {
    Calendar timers = calendar_in(stepper->machine, stepper->program->layout.timers);
    return calendar_due(timers, (uint32_t)stepper->program->slots[event->id]);
}

typedef struct {
    const LanStepper *stepper;
    const Value *token;
    bool *known;
} Reading;

static Value read_leaf(const void *context, const Expression *leaf) {
    const Reading *reading = context;
    const LanStepper *stepper = reading->stepper;
    const Value *token = leaf->op == OP_HEAD ? first_token(stepper, leaf->element) : reading->token;
    int64_t now = run_now(stepper->machine);
    Value index = {};
    switch (leaf->op) {
    case OP_NOW: return (Value){now};
    case OP_GRID_TIME: return (Value){now - now % stepper->net->step};
    case OP_ATTRIBUTE:
    case OP_HEAD: return token ? token[leaf->attribute->index] : (Value){};
    case OP_REGISTER:
    case OP_COUNT: return *words_of(stepper, leaf->element);
    case OP_CELL:
        *reading->known &=
            evaluate_now(stepper, leaf->operands[0], token, &index) && index.bits < leaf->element->length;
        return words_of(stepper, leaf->element)[*reading->known ? index.bits : 0];
    default: *reading->known = false; return (Value){};
    }
}

bool evaluate_now(const LanStepper *stepper, const Expression *expression, const Value *token, Value *value) {
    bool known = true;
    return !expression_evaluate(expression,
                                &(Evaluation){stepper->net->resolution, read_leaf, &(Reading){stepper, token, &known}},
                                value) &&
           known;
}

void append_value(GString *text, const Net *net, Value value, Type type) {
    if (type == TYPE_BOOL) g_string_append(text, value.integer ? "true" : "false");
    else g_string_append(text, value_numeral(value, type, net->resolution).text);
}

void append_token(GString *text, const Net *net, const Value *values) {
    g_string_append_c(text, '{');
    EACH (attribute, net->attributes) {
        g_string_append_printf(text, "%s%s = ", attribute->index ? ", " : "", attribute->name);
        append_value(text, net, values[attribute->index], attribute->type);
    }
    g_string_append_c(text, '}');
}

int64_t lan_stepper_count(const LanStepper *stepper, size_t element) {
    if (!stepper || element >= stepper->net->elements.count) return -1;
    return stepper->holdings[element] ? words_of(stepper, stepper->net->elements.items[element])->integer : -1;
}

typedef struct {
    const LanStepper *stepper;
    GString *text;
    size_t left;
} Listing;

/* Those that can pause are due on a clock of their own, which would mislead. */
static bool list_token(void *context, const Holding *holding, const Value *values, const Value *order) {
    Listing *listing = context;
    const Net *net = listing->stepper->net;
    const Element *owner = holding->owner;
    if (!listing->left) return false;
    listing->left--;
    append_token(listing->text, net, values);
    if (holding == listing->stepper->holdings[owner->id])
        g_string_append(listing->text, is_event(owner) ? " ripe" : "");
    else if (!owner->pause)
        g_string_append_printf(
            listing->text, " until %s",
            time_numeral(order ? order->integer : timer_due(listing->stepper, owner), net->resolution).text);
    g_string_append_c(listing->text, '\n');
    return true;
}

static void list_tokens(const LanStepper *stepper, const Element *holder, size_t most, GString *text) {
    Listing listing = {stepper, text, most};
    const Holding *store = stepper->holdings[holder->id];
    visit_tokens(stepper->machine, store, list_token, &listing);
    /* A single server's words still hold its token when that is ripe. */
    if (is_event(holder) && stepper->machine->words[store->count].integer < lan_stepper_count(stepper, holder->id))
        visit_tokens(stepper->machine, store + 1, list_token, &listing);
    int64_t more = lan_stepper_count(stepper, holder->id) - (int64_t)(most - listing.left);
    if (text->len && more) g_string_append_printf(text, "and %" G_GINT64_FORMAT " more\n", more);
}

static void list_cells(const LanStepper *stepper, const Element *variable, size_t most, GString *text) {
    for (uint32_t cell = 0; cell < MIN(MAX(variable->length, 1), most); cell++) {
        if (variable->length) g_string_append_printf(text, "[%u] = ", cell);
        append_value(text, stepper->net, words_of(stepper, variable)[cell], variable->type);
        g_string_append_c(text, '\n');
    }
    if (variable->length > most) g_string_append_printf(text, "and %zu more\n", variable->length - most);
}

char *lan_stepper_contents(const LanStepper *stepper, size_t index, size_t most) {
    if (!stepper || index >= stepper->net->elements.count) return nullptr;

    const Element *element = stepper->net->elements.items[index];
    GString *text = g_string_new(nullptr);
    Value value;
    if (element->kind == ELEMENT_REGISTER) list_cells(stepper, element, most, text);
    else if (stepper->holdings[index]) list_tokens(stepper, element, most, text);
    else if (element->kind == ELEMENT_GATE && !(element->condition->traits & READS_TOKEN) &&
             evaluate_now(stepper, element->condition, nullptr, &value))
        append_value(text, stepper->net, value, TYPE_BOOL);
    else if (is_timed_transition(element) && timer_due(stepper, element) != NEVER)
        g_string_append_printf(text, "due at %s",
                               time_numeral(timer_due(stepper, element), stepper->net->resolution).text);
    return g_strchomp(g_string_free(text, false));
}
