/* Many events that wait for the same thing, such as a token in one queue or a free worker.
 *
 * The clauses that they have in common are their guard. A member listens only to its own clauses, and goes to sleep if
 * those hold and the guard does not. A sentry, which goes before all events, listens to the guard; while that holds it
 * wakes the first sleeper, and looks again once that one has had its turn. So no sleeper is passed over, and each is
 * woken once for each time that it went to sleep. */
#include "engine/lower/lowering.h"
#include "model/inspect.h"

enum { MOST_PARTED_ARCS = 16, FEWEST_MEMBERS = 4 };

typedef enum { TAKES, HOLDS, HAS_ROOM } ClauseKind;

typedef struct {
    ClauseKind kind;
    const Element *position; /* of a conjunct: the one whose token it reads */
    int64_t count;
    const Expression *condition, *picked_by;
    uint32_t tests; /* how many have it */
} Clause;

typedef VECTOR(Clause *) Clauses;

struct Guard {
    Clauses clauses;
    Test test;
    uint32_t members, placed;
    Word sleepers;
    Signal turn;
};

static guint hash_clause(const void *pointer) {
    const Clause *clause = pointer;
    guint hash = clause->kind + 4 * (clause->position ? clause->position->id : 0) + 8191 * (guint)clause->count;
    return clause->condition ? hash + expression_hash(clause->condition) : hash;
}

static gboolean same_clause(const void *first, const void *second) {
    const Clause *a = first, *b = second;
    return a->kind == b->kind && a->position == b->position && a->count == b->count &&
           expression_equal(a->condition, b->condition) && expression_equal(a->picked_by, b->picked_by);
}

static guint hash_guard(const void *pointer) {
    guint hash = 0;
    EACH (clause, ((const Guard *)pointer)->clauses) hash = 31 * hash + g_direct_hash(clause);
    return hash;
}

static gboolean same_guard(const void *first, const void *second) {
    const Clauses a = ((const Guard *)first)->clauses, b = ((const Guard *)second)->clauses;
    return a.count == b.count && !memcmp(a.items, b.items, a.count * sizeof *a.items);
}

static bool reads_token(const Expression *expression) { return expression && expression->traits & READS_TOKEN; }

static bool can_be_parted(const Test *test) {
    bool is_plain = !test->event->match && test->from.count + test->to.count <= MOST_PARTED_ARCS;
    EACH (arc, test->from) is_plain &= always_takes(&arc) && !(arc.where && expression_can_fail(arc.where));
    EACH (arc, test->to) is_plain &= always_takes(&arc);

    /* What reads a taken token needs the arcs with it. */
    unsigned traits = test->weight ? test->weight->traits : 0;
    EACH (arc, test->from) traits |= arc.where ? arc.where->traits : 0;
    EACH (conjunct, test->conjuncts) traits |= conjunct->traits;
    return is_plain && !(traits & READS_TAKEN);
}

/* Arcs on one position are tested together. */
static bool is_only_arc(const Test *test, const Element *position) {
    uint32_t arcs = 0;
    EACH (arc, test->from) arcs += arc.position == position;
    EACH (arc, test->to) arcs += arc.position == position && element_capacity(position) != UNLIMITED;
    return arcs == 1;
}

typedef struct {
    Lowering *lowering;
    GHashTable *clauses, *guards;
    uint32_t least;
} Parter;

static Clause *count_clause(Parter *parter, Clause wanted) {
    Clause *clause = g_hash_table_lookup(parter->clauses, &wanted);
    if (!clause) {
        clause = arena_duplicate(parter->lowering->emitter.scratch, &wanted, sizeof wanted);
        g_hash_table_add(parter->clauses, clause);
    }
    clause->tests++;
    return clause;
}

static Clause *count_arc(Parter *parter, const Test *test, ClauseKind kind, const Arc *arc) {
    bool may_be_common = parter->least < CROWD || parter->lowering->emitter.is_crowded[arc->position->id];
    if (!may_be_common || !is_only_arc(test, arc->position)) return nullptr;
    return count_clause(parter, (Clause){kind, arc->position, arc->count->value.integer, arc->where});
}

/* The `from` arcs, the conjuncts and the `to` arcs, with null for each that must stay the test's own. That goes for all
 * after one that can fail, as a sleeper would miss its error. */
static Clause **count_clauses(Parter *parter, const Test *test) {
    uint32_t count = test->from.count + test->conjuncts.count + test->to.count;
    Clause **clauses = NEW_ARRAY(parter->lowering->emitter.scratch, Clause *, count), **next = clauses;
    EACH (arc, test->from) *next++ = count_arc(parter, test, TAKES, &arc);

    EACH (conjunct, test->conjuncts) {
        if (expression_can_fail(conjunct)) return clauses;
        const Arc *source = reads_token(conjunct) && test->from.count ? test->from.items : &(Arc){};
        *next++ = count_clause(parter, (Clause){HOLDS, source->position, 0, conjunct, source->where});
    }

    EACH (arc, test->to)
        *next++ = element_capacity(arc.position) == UNLIMITED ? nullptr : count_arc(parter, test, HAS_ROOM, &arc);
    return clauses;
}

/* The first arc and all that reads its token are common together, or not at all. */
static void keep_token_together(const Test *test, Clause **common) {
    if (!test->from.count) return;
    Clause **conjuncts = common + test->from.count;
    bool is_common = common[0] && !reads_token(test->weight);
    for (uint32_t i = 0; i < test->conjuncts.count; i++)
        is_common &= conjuncts[i] || !reads_token(test->conjuncts.items[i]);
    if (is_common) return;

    common[0] = nullptr;
    for (uint32_t i = 0; i < test->conjuncts.count; i++)
        if (reads_token(test->conjuncts.items[i])) conjuncts[i] = nullptr;
}

static Parting part_test(Parter *parter, const Test *test, Clause **common) {
    Arena *arena = parter->lowering->emitter.scratch;
    uint32_t count = test->from.count + test->conjuncts.count + test->to.count;
    for (uint32_t i = 0; i < count; i++)
        if (common[i] && common[i]->tests < parter->least) common[i] = nullptr;
    keep_token_together(test, common);

    Guard wanted = {.test = {.event = test->event, .is_guard = true}};
    for (uint32_t i = 0; i < count; i++)
        if (common[i]) PUSH(arena, wanted.clauses, common[i]);
    if (!wanted.clauses.count) return (Parting){nullptr, *test};

    Test own = {.event = test->event, .weight = test->weight, .needs_server = test->needs_server};
    Test *const sides[] = {&own, &wanted.test};
    for (uint32_t i = 0; i < test->from.count; i++, common++) PUSH(arena, sides[!!*common]->from, test->from.items[i]);
    for (uint32_t i = 0; i < test->conjuncts.count; i++, common++)
        PUSH(arena, sides[!!*common]->conjuncts, test->conjuncts.items[i]);
    for (uint32_t i = 0; i < test->to.count; i++, common++) PUSH(arena, sides[!!*common]->to, test->to.items[i]);

    Guard *guard = g_hash_table_lookup(parter->guards, &wanted);
    if (!guard) g_hash_table_add(parter->guards, guard = arena_duplicate(arena, &wanted, sizeof wanted));
    guard->members++;
    return (Parting){guard, own};
}

Parting *part_tests(Lowering *lowering, const Test *tests, uint32_t count, uint32_t least) {
    Arena *arena = lowering->emitter.scratch;
    g_autoptr(GHashTable) clauses = g_hash_table_new(hash_clause, same_clause),
                          guards = g_hash_table_new(hash_guard, same_guard);
    Parter parter = {lowering, clauses, guards, least};
    g_autofree Clause ***counted = g_new0(Clause **, count + 1);
    for (uint32_t i = 0; i < count; i++)
        if (can_be_parted(&tests[i])) counted[i] = count_clauses(&parter, &tests[i]);

    Parting *partings = NEW_ARRAY(arena, Parting, count);
    for (uint32_t i = 0; i < count; i++)
        if (counted[i]) partings[i] = part_test(&parter, &tests[i], counted[i]);
    for (uint32_t i = 0; i < count; i++)
        if (!partings[i].guard || partings[i].guard->members < FEWEST_MEMBERS)
            partings[i] = (Parting){nullptr, tests[i]};
    return partings;
}

const Test *guard_test(const Guard *guard) { return &guard->test; }

void lower_sentry(Lowering *lowering, Guard *guard) {
    if (guard->sleepers) return;
    Emitter *emitter = &lowering->emitter;
    begin_routine(emitter, ROUTINE_CHECK, TO_ENABLING);
    guard->turn = emitter->own_signal;
    guard->sleepers = new_state(emitter, agenda_words(guard->members) + guard->members);
    begin_block(emitter);

    Label closed = new_label(emitter);
    lower_early_test(lowering, &guard->test, closed, 0);
    EMIT(emitter, DO_WAKE_SLEEPER, (int32_t)guard->members, .a = guard->sleepers);
    emit_exit(emitter);
    place_label(emitter, closed);
    end_routine(emitter);
}

void pass_turn(Lowering *lowering, const Guard *guard) {
    if (guard) raise_signal(&lowering->emitter, guard->turn);
}

void lower_sleep(Lowering *lowering, Guard *guard) {
    Emitter *emitter = &lowering->emitter;
    uint32_t member = guard->placed++;
    emitter->program->words.items[guard->sleepers + agenda_words(guard->members) + member].bits =
        emitter->routine.index;
    EMIT(emitter, DO_SLEEP, (int32_t)guard->members, .a = guard->sleepers, .b = own_integer(emitter, member));
    EMIT(emitter, DO_EXIT, 0);
}
