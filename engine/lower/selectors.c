/* Many events that compare one expression, the subject, with constants. A selector works the subject out once, and
 * wakes only those whose constant it has met or passed. Each event still makes its own test, so a selector may wake too
 * many; where it meets a fault, it wakes all. */
#include "engine/lower/lowering.h"
#include "model/inspect.h"
#include "model/walk.h"

/* A dispatch among a few has an outcome for each, which native code follows without the agenda. */
enum { SMALLEST_DISPATCH = 3, LARGEST_LISTED_DISPATCH = 8, LARGEST_SUBJECT = 64 };

typedef enum {
    OF_STATE,
    OF_FIRST_TOKEN, /* for `when`, where a conjunct is an equality */
    OF_NEW_TOKEN,   /* the same for `where`; it has no check, as each put does its work */
} SubjectKind;

struct Selector {
    SubjectKind kind;
    const Expression *subject;
    const Element *position;
    const void *last_listener;
    uint32_t listeners, check;
    bool is_used;
    Keys equalities, thresholds;
};

struct Selectors {
    GHashTable *table;
    VECTOR(Selector *) all;
};

/* The subject is null unless the other side is a constant. An order holds on one side of "subject >= key". */
typedef struct {
    const Expression *subject;
    int64_t key;
    bool is_order;
} Comparison;

static Comparison read_comparison(const Expression *node) {
    if (!is_comparison(node->op) || node->traits & READS_NOW || node->size > LARGEST_SUBJECT) return (Comparison){};
    bool is_mirrored = is_constant(node->operands[0]);
    const Expression *constant = node->operands[!is_mirrored];
    if (!is_constant(constant)) return (Comparison){};

    int64_t key = constant->type == TYPE_REAL ? order_key(constant->value.real) : constant->value.integer;
    bool is_order = node->op != OP_EQUAL && node->op != OP_UNEQUAL;
    bool turns_above = is_order && (node->op == OP_GREATER || node->op == OP_AT_MOST) != is_mirrored;
    return (Comparison){node->operands[is_mirrored], clamped_sum(key, turns_above), is_order};
}

static guint hash_selector(const void *pointer) {
    const Selector *selector = pointer;
    return expression_hash(selector->subject) + 31 * (selector->position ? selector->position->id : 0);
}

static gboolean same_selector(const void *first, const void *second) {
    const Selector *a = first, *b = second;
    return a->kind == b->kind && a->position == b->position && expression_equal(a->subject, b->subject);
}

static Selector *find_selector(const Lowering *lowering, Selector wanted) {
    if (!lowering->selectors || !wanted.subject) return nullptr;
    Selector *selector = g_hash_table_lookup(lowering->selectors->table, &wanted);
    return selector && selector->is_used ? selector : nullptr;
}

static void note_listener(Lowering *lowering, Selector wanted, const void *listener) {
    if (!wanted.subject) return;
    Arena *arena = lowering->emitter.scratch;
    Selector *selector = g_hash_table_lookup(lowering->selectors->table, &wanted);
    if (!selector) {
        selector = arena_duplicate(arena, &wanted, sizeof wanted);
        g_hash_table_add(lowering->selectors->table, selector);
        PUSH(arena, lowering->selectors->all, selector);
    }

    selector->listeners += selector->last_listener != listener;
    selector->last_listener = listener;
}

/* Of an equality with a constant, or of several joined by `or`; else null. */
static const Expression *equated_subject(const Expression *node) {
    if (node->op == OP_EQUAL) return read_comparison(node).subject;
    if (node->op != OP_OR) return nullptr;

    const Expression *subject = equated_subject(node->operands[0]);
    return subject && expression_equal(subject, equated_subject(node->operands[1])) ? subject : nullptr;
}

/* The first such conjunct on the token. A test that is never woken must not be missing an error before it. */
static const Expression *find_equality(Expressions conjuncts) {
    EACH (conjunct, conjuncts) {
        const Expression *subject = equated_subject(conjunct);
        if (subject && (subject->traits & (READS_TOKEN | READS_TAKEN)) == READS_TOKEN) return conjunct;
        if (expression_can_fail(conjunct)) break;
    }
    return nullptr;
}

static bool takes_safely(const Test *test) {
    if (test->event->match) return false;
    EACH (arc, test->from)
        if (!always_takes(&arc) || (arc.where && expression_can_fail(arc.where))) return false;
    return true;
}

static const Expression *when_equality(const Test *test) {
    const Expression *equality =
        test->from.count && !test->from.items->where ? find_equality(test->conjuncts) : nullptr;
    return equality && takes_safely(test) ? equality : nullptr;
}

static const Expression *where_equality(const Lowering *lowering, const Test *test, const Arc *arc) {
    const Expression *equality = find_equality(conjuncts_of(lowering, arc->where));
    return equality && equality->traits == READS_TOKEN && takes_safely(test) ? equality : nullptr;
}

static Selector of_token(SubjectKind kind, const Expression *equality, const Arc *arc) {
    return equality ? (Selector){kind, equated_subject(equality), arc->position} : (Selector){};
}

static Selector of_state(const Expression *node) {
    return node->traits & READS_TOKEN ? (Selector){} : (Selector){OF_STATE, read_comparison(node).subject};
}

static Selector of_count(const Lowering *lowering, const Element *position) {
    if (!lowering->emitter.is_crowded[position->id]) return (Selector){};

    Plan *plan = plan_of(lowering, position);
    if (!plan->count) {
        Expression count = {
            .op = OP_COUNT, .type = TYPE_INT, .traits = READS_STATE, .size = 1, .element = (Element *)position};
        plan->count = arena_duplicate(lowering->emitter.scratch, &count, sizeof count);
    }
    return (Selector){OF_STATE, plan->count};
}

typedef struct {
    Lowering *lowering;
    const void *listener;
} Survey;

static void note_node(void *context, const Expression *node) {
    const Survey *survey = context;
    note_listener(survey->lowering, of_state(node), survey->listener);
}

static void note_clause(void *context, Role role, const Expression **clause) {
    if (role != ROLE_CONSTANT && role != ROLE_DELAY) visit_nodes_and_gates(*clause, note_node, context);
}

static void note_event(Lowering *lowering, Element *event, bool has_crowds) {
    Test test = whole_test(lowering, event);
    note_listener(lowering, of_token(OF_FIRST_TOKEN, when_equality(&test), test.from.items), event);
    if (!has_crowds) return;

    visit_clauses(event, note_clause, &(Survey){lowering, event});
    EACH (arc, test.from) {
        note_listener(lowering, of_token(OF_NEW_TOKEN, where_equality(lowering, &test, &arc), &arc), event);
        note_listener(lowering, of_count(lowering, arc.position), event);
    }
    EACH (arc, event->to)
        if (element_capacity(arc.position) != UNLIMITED)
            note_listener(lowering, of_count(lowering, arc.position), event);
}

void plan_selectors(Lowering *lowering, Elements events) {
    if (lowering->options.plain) return;
    Arena *arena = lowering->emitter.scratch;
    Selectors *selectors = lowering->selectors = NEW(arena, Selectors);
    selectors->table =
        arena_own(arena, g_hash_table_new(hash_selector, same_selector), (GDestroyNotify)g_hash_table_unref);

    bool has_crowds = memchr(lowering->emitter.is_crowded, true, lowering->net->elements.count);
    EACH (event, events) note_event(lowering, event, has_crowds);
    EACH (channel, lowering->net->channels)
        if (!channel->dropped) visit_nodes_and_gates(channel->watched, note_node, &(Survey){lowering, channel});

    EACH (selector, selectors->all) {
        selector->is_used = selector->listeners >= (selector->kind == OF_FIRST_TOKEN ? SMALLEST_DISPATCH : CROWD);
        if (!selector->is_used) continue;
        if (selector->kind != OF_NEW_TOKEN) selector->check = reserve_check(&lowering->emitter);
        else PUSH(arena, plan_of(lowering, selector->position)->announcers, selector);
    }
}

static bool listen_to_key(Lowering *lowering, Selector *selector, Comparison comparison) {
    Emitter *emitter = &lowering->emitter;
    if (!selector || emitter->hearing == DEAF) return false;

    Keys *keys = comparison.is_order ? &selector->thresholds : &selector->equalities;
    keys->is_by_token = selector->kind != OF_STATE;
    listen_to_value(emitter, keys, comparison.key);
    return true;
}

bool listen_to_comparison(Lowering *lowering, const Expression *comparison) {
    return listen_to_key(lowering, find_selector(lowering, of_state(comparison)), read_comparison(comparison));
}

bool listen_to_count(Lowering *lowering, const Element *position, int64_t threshold) {
    Selector *selector = find_selector(lowering, of_count(lowering, position));
    return listen_to_key(lowering, selector, (Comparison){.key = threshold, .is_order = true});
}

static bool listen_to_equalities(Lowering *lowering, Selector *selector, const Expression *node) {
    if (!selector) return false;
    if (node->op == OP_EQUAL) return listen_to_key(lowering, selector, read_comparison(node));
    return listen_to_equalities(lowering, selector, node->operands[0]) &&
           listen_to_equalities(lowering, selector, node->operands[1]);
}

bool listen_to_puts(Lowering *lowering, const Test *test, const Arc *arc) {
    const Expression *equality = lowering->emitter.hearing != DEAF ? where_equality(lowering, test, arc) : nullptr;
    Selector *selector = find_selector(lowering, of_token(OF_NEW_TOKEN, equality, arc));
    return listen_to_equalities(lowering, selector, equality);
}

const Expression *listen_to_dispatch(Lowering *lowering, const Test *test) {
    const Expression *equality = lowering->emitter.hearing != DEAF ? when_equality(test) : nullptr;
    Selector *selector = find_selector(lowering, of_token(OF_FIRST_TOKEN, equality, test->from.items));
    return listen_to_equalities(lowering, selector, equality) ? equality : nullptr;
}

static Word lower_subject(Lowering *lowering, const Selector *selector, Label failed) {
    lowering->emitter.rescue = failed;
    Word key = lower_key(lowering, selector->subject);
    lowering->emitter.rescue = 0;
    return key;
}

static void raise_all(Emitter *emitter, Keys *keys) {
    emit_raise_keys(emitter, keys, integer_word(emitter, INT64_MIN), integer_word(emitter, INT64_MAX));
}

static void raise_by_token(Lowering *lowering, Selector *selector) {
    Emitter *emitter = &lowering->emitter;
    Label failed = new_label(emitter), done = new_label(emitter);
    Word key = lower_subject(lowering, selector, failed);
    emit_raise_keys(emitter, &selector->equalities, key, key);
    emit_jump(emitter, done);

    place_label(emitter, failed);
    raise_all(emitter, &selector->equalities);
    place_label(emitter, done);
}

void announce_token(Lowering *lowering, const Element *position) {
    EACH (selector, plan_of(lowering, position)->announcers) raise_by_token(lowering, selector);
}

static void exit_by_token(Lowering *lowering, const Selector *selector) {
    Emitter *emitter = &lowering->emitter;
    Label failed = new_label(emitter), exits[LARGEST_LISTED_DISPATCH];
    Word key = lower_subject(lowering, selector, failed);
    KeyedSignal **signals = selector->equalities.signals.items;
    uint32_t count = selector->equalities.signals.count;
    for (uint32_t i = 0; i < count; i++) {
        exits[i] = new_label(emitter);
        emit_jump_if(emitter, DO_JUMP_IF_EQUAL, key, integer_word(emitter, signals[i]->value), exits[i]);
    }
    EMIT(emitter, DO_EXIT, 0);

    for (uint32_t i = 0; i < count; i++) {
        place_label(emitter, exits[i]);
        raise_signal(emitter, signals[i]->signal);
        emit_exit(emitter);
    }

    place_label(emitter, failed);
    for (uint32_t i = 0; i < count; i++) raise_signal(emitter, signals[i]->signal);
    emit_last_exit(emitter, DO_EXIT_RARELY);
}

static void lower_dispatch(Lowering *lowering, Selector *selector) {
    Emitter *emitter = &lowering->emitter;
    Label empty = new_label(emitter);
    listen_to_tokens(emitter, selector->position);
    emit_jump_if_zero(emitter, count_of(lowering, selector->position), empty);
    lowering->token = store_first(lowering, &plan_of(lowering, selector->position)->store);

    if (selector->equalities.signals.count <= LARGEST_LISTED_DISPATCH) exit_by_token(lowering, selector);
    else {
        raise_by_token(lowering, selector);
        emit_exit(emitter);
    }
    need_tokens(emitter, selector->position);
    place_label(emitter, empty);
}

/* Returns how many keys there were. */
static Word raise_changes(Emitter *emitter, Selector *selector, Word before, Word after) {
    Word raised = integer_word(emitter, 0);
    if (selector->equalities.signals.count) {
        Word left = emit_raise_keys(emitter, &selector->equalities, before, before);
        raised =
            COMPUTE(emitter, DO_PLUS, .a = left, .b = emit_raise_keys(emitter, &selector->equalities, after, after));
    }
    if (!selector->thresholds.signals.count) return raised;

    Word lower = COMPUTE(emitter, DO_MIN, .a = before, .b = after),
         higher = COMPUTE(emitter, DO_MAX, .a = before, .b = after);
    emit_add(emitter, lower, 1);
    return COMPUTE(emitter, DO_PLUS, .a = raised, .b = emit_raise_keys(emitter, &selector->thresholds, lower, higher));
}

static void lower_state_selector(Lowering *lowering, Selector *selector) {
    Emitter *emitter = &lowering->emitter;
    Word last = new_state(emitter, 1), has_last = new_state(emitter, 1), no = integer_word(emitter, false);
    Label failed = new_label(emitter), anew = new_label(emitter), all = new_label(emitter), same = new_label(emitter);
    Word key = lower_subject(lowering, selector, failed);
    if (selector->subject->type == TYPE_REAL)
        emit_jump_if(emitter, DO_JUMP_IF_EQUAL, key, integer_word(emitter, order_key(NAN)), failed);
    emit_jump_if_zero(emitter, has_last, anew);
    emit_jump_if(emitter, DO_JUMP_IF_EQUAL, key, last, same);
    Word raised = raise_changes(emitter, selector, last, key);
    emit_move(emitter, last, key);
    emit_jump_if_zero(emitter, raised, same); /* so that a cascade can go on */
    emit_exit(emitter);

    place_label(emitter, anew);
    emit_move(emitter, last, key);
    emit_move(emitter, has_last, integer_word(emitter, true));
    emit_jump(emitter, all);
    place_label(emitter, failed);
    emit_move(emitter, has_last, no);
    place_label(emitter, all);
    raise_all(emitter, &selector->equalities);
    raise_all(emitter, &selector->thresholds);
    emit_last_exit(emitter, DO_EXIT_RARELY);
    place_label(emitter, same);
}

/* A subject may hold comparisons itself, so a selector takes no more listeners once it is lowered. */
void lower_selectors(Lowering *lowering) {
    if (!lowering->selectors) return;
    Emitter *emitter = &lowering->emitter;
    EACH (selector, lowering->selectors->all) {
        if (!selector->is_used || selector->kind == OF_NEW_TOKEN) continue;
        selector->is_used = false;

        begin_reserved_check(emitter, selector->check, TO_ALL);
        bool is_heard = selector->equalities.signals.count || selector->thresholds.signals.count;
        if (is_heard) (selector->kind == OF_STATE ? lower_state_selector : lower_dispatch)(lowering, selector);
        end_routine(emitter);
    }
}
