#include "transforms/optimizer/progress.h"

#include "model/walk.h"

#include <assert.h>

/* What one element, or the watches and `stop` conditions together, add to the measures. */
typedef struct {
    bool is_element; /* in the sense of MEASURE_ELEMENTS */
    bool is_uncounted;
    int64_t terms, weights;
} Share;

struct Progress {
    const Net *net;
    Arena *arena;
    bool thorough;
    VECTOR(Share) shares; /* by element id */
    Share watches_and_stops;
};

/* A constant is lighter than the read of a gate, and that than the condition for which it stands. */
static void count_node(void *context, const Expression *node) {
    enum { CONSTANT = 1, GATE = 2, OTHER = 3 };
    Share *share = context;
    if (is_constant(node)) share->terms += CONSTANT;
    else share->terms += node->op == OP_GATE ? GATE : OTHER;
}

/* A statement that is kept only for its draws becomes a `let`, which must be lighter in spite of its new variable. */
static void count_statement(void *context, Statement *statement) {
    enum { NOT_A_LET = 4 };
    Share *share = context;
    if (statement->kind != STATEMENT_LET) share->terms += NOT_A_LET;
}

static int64_t digits_of(Arcs arcs) {
    int64_t digits = 0;
    EACH (arc, arcs)
        if (is_constant(arc.count) && arc.count->value.bits) digits += g_bit_storage(arc.count->value.bits);
    return digits;
}

static bool counts_as_element(const Net *net, const Element *element) {
    return element->kind != ELEMENT_REGISTER && is_present(net, element);
}

static Share share_of(const Net *net, const Element *element, bool counting) {
    Share share = {.is_element = counts_as_element(net, element), .is_uncounted = !counting};
    if (!counting || !is_present(net, element)) return share;

    visit_element_nodes(element, count_node, &share);
    visit_statements(element, count_statement, &share);
    if (is_event(element)) share.weights = digits_of(element->from) + digits_of(element->to);
    return share;
}

static Share share_of_watches_and_stops(const Net *net, bool counting) {
    Share share = {.is_uncounted = !counting};
    if (!counting) return share;

    EACH (channel, net->channels) visit_nodes(channel->watched, count_node, &share);
    EACH (stop, net->stops) visit_nodes(stop, count_node, &share);
    return share;
}

static void start_afresh(Progress *progress) {
    const Net *net = progress->net;
    progress->shares.count = 0;
    EACH (element, net->elements) PUSH(progress->arena, progress->shares, share_of(net, element, progress->thorough));
    progress->watches_and_stops = share_of_watches_and_stops(net, progress->thorough);
}

Progress *progress_new(const Net *net, bool thorough, Arena *arena) {
    Progress *progress = NEW(arena, Progress);
    *progress = (Progress){net, arena, thorough};
    RESERVE(arena, progress->shares, net->elements.count);
    start_afresh(progress);
    return progress;
}

/* How many fewer there are. */
static int64_t recount_elements(Progress *progress, Elements changed) {
    int64_t fall = 0;
    EACH (element, changed) {
        Share *share = &progress->shares.items[element->id];
        fall += share->is_element;
        share->is_element = counts_as_element(progress->net, element);
        fall -= share->is_element;
    }
    return fall;
}

static void replace_share(Share *share, Share fresh, Share *fall) {
    fall->is_uncounted |= share->is_uncounted;
    fall->terms += share->terms - fresh.terms;
    fall->weights += share->weights - fresh.weights;
    *share = fresh;
}

/* By how much the terms and weights fell, and whether that cannot be told. */
static Share recount_shares(Progress *progress, const Changes *changes, bool counting) {
    Share fall = {};
    EACH (element, changes->elements)
        replace_share(&progress->shares.items[element->id], share_of(progress->net, element, counting), &fall);
    if (changes->watches_and_stops)
        replace_share(&progress->watches_and_stops, share_of_watches_and_stops(progress->net, counting), &fall);
    return fall;
}

Measure progress_made(Progress *progress, const Changes *changes) {
    if (changes->timing) {
        start_afresh(progress);
        return MEASURE_TIMING;
    }

    while (progress->shares.count < progress->net->elements.count) PUSH(progress->arena, progress->shares, (Share){});
    int64_t fewer_elements = recount_elements(progress, changes->elements);
    Share fall = recount_shares(progress, changes, progress->thorough || fewer_elements <= 0);

    if (changes->allowance) return MEASURE_ALLOWANCE;
    if (fewer_elements) return fewer_elements > 0 ? MEASURE_ELEMENTS : MEASURE_NONE;
    if (fall.is_uncounted) return MEASURE_TERMS;
    if (fall.terms) return fall.terms > 0 ? MEASURE_TERMS : MEASURE_NONE;
    return fall.weights > 0 ? MEASURE_WEIGHTS : MEASURE_NONE;
}

const char *measure_name(Measure measure) {
    static const char *const names[] = {[MEASURE_TIMING] = "timing",
                                        [MEASURE_ALLOWANCE] = "allowance of steps",
                                        [MEASURE_ELEMENTS] = "number of elements",
                                        [MEASURE_TERMS] = "number of terms",
                                        [MEASURE_WEIGHTS] = "arc weights"};
    assert(measure != MEASURE_NONE);
    return names[measure];
}
