/* Writing a program: words, instructions, labels and routines. Wake lists are not stated anywhere. A routine listens
 * to whatever its test reads and raises whatever its effect changes, and the two are joined at the end. */
#pragma once

#include "engine/program/program.h"

typedef struct {
    Opcode op;
    int32_t n;
    Word d, a, b, c;
    uint32_t site, rescue;
} Instruction;

/* In place of a block: the word gets a field of the record for each use. */
#define UNSHARED_FIELD UINT32_MAX

typedef uint32_t Label;
typedef uint32_t Signal;

typedef enum {
    GAIN, /* of tokens; also any change of a register */
    LOSS,
    OWN, /* an activity has a ripe token, a timed transition has lost its timer, or any cell of an array may be new */
    SIGNALS_PER_ELEMENT,
} Change;

typedef enum {
    DEAF,
    TO_ENABLING, /* listens only to the changes that can turn its test true */
    TO_ALL,
} Hearing;

typedef struct {
    RoutineKind kind;
    uint32_t index;
} RoutineName;

typedef struct {
    Signal signal;
    RoutineName routine;
} Listener;

/* A signal for each of some values, so that a change reaches only those who listen for the value that it brings. */
typedef struct {
    int64_t value;
    Signal signal;
    uint32_t listeners;
} KeyedSignal;

typedef struct {
    VECTOR(KeyedSignal *) signals;
    GHashTable *by_value;
    bool is_by_token; /* its listeners hear nothing else of the position, so they listen always */
    Word table;       /* where the run-time table is, if one is needed */
} Keys;

typedef struct {
    Word first;  /* points to the first subscription at run time */
    Word latest; /* the one that was made last */
} Subscribers;

/* A routine that has ended. */
typedef struct {
    uint32_t record, first_outcome;
} Routine;

typedef struct {
    Program *program;
    Arena *scratch;
    const Location *site; /* blamed for faults in what is emitted next */
    GHashTable *constants, *given_constants;
    Numbers temporaries, labels;
    uint32_t temporaries_used;
    Word fresh; /* the last instruction's result, if nothing else has seen it */
    RoutineName routine;
    Hearing hearing;
    const bool *is_crowded; /* by element id: whether many listen to it */
    bool has_branched;      /* so far in this routine */
    uint32_t always_heard;  /* one more than the id of a crowded element that it listens to whatever happens, or 0 */
    bool may_subscribe, has_subscribed, is_wide;
    bool tests_singly; /* each count gets a branch of its own */
    Label rescue;      /* if not 0, faults in what is emitted next jump there */
    Signal own_signal;
    int32_t alarm; /* the routine's slot; -1 until it needs one */
    Numbers alarm_signals;
    uint32_t signals;
    VECTOR(Listener) listeners;
    GHashTable *subscribers; /* by signal */
    Numbers subscribed;      /* the signals that the code has subscribed to since its last label */
    VECTOR(Keys *) tables;
    struct {
        Word index;
        const Signal *signals;
        uint32_t count;
    } one_of;                     /* is raised by the next exit, which becomes one for each */
    Numbers raised, outcome_ends; /* the signals of all outcomes, one after another */
    VECTOR(Routine) routines[ROUTINE_KINDS];
    VECTOR(Instruction) code; /* of the routine */
    uint32_t first_site, outcomes;
    Numbers blocks;    /* by word: the first of the words that were made together with it */
    bool joins_blocks; /* new words join the latest block */
    Word block;
    struct Shaper *shaper;
} Emitter;

Emitter emitter_start(Program *program, Arena *scratch);
/* Lays out the calendars and agendas, and makes the wake lists. */
void emitter_finish(Emitter *emitter, bool wake_everything);

/* shapes.c: files the routine that has ended under its shape, and returns where its record is. */
uint32_t file_routine(Emitter *emitter);

/* The state that is made from now on stays together, so that a record needs one field for all of it. */
void begin_block(Emitter *emitter);
/* Zeroed words that last from routine to routine. */
Word new_state(Emitter *emitter, size_t words);
Word new_temporary(Emitter *emitter);
Word integer_word(Emitter *emitter, int64_t integer);
Word value_word(Emitter *emitter, Value value);
/* A word of the routine's own, for a number that differs among routines which should share their code. */
Word own_integer(Emitter *emitter, int64_t integer);
/* The same, but known as a constant wherever those routines do have the same. */
Word given_integer(Emitter *emitter, int64_t integer);
Word real_word(Emitter *emitter, double real);
bool is_known(const Emitter *emitter, Word word, int64_t *integer);

void emit(Emitter *emitter, Instruction instruction);
#define EMIT(emitter, ...) emit(emitter, (Instruction){__VA_ARGS__})
/* Into a new temporary. */
Word emit_result(Emitter *emitter, Instruction instruction);
#define COMPUTE(emitter, ...) emit_result(emitter, (Instruction){__VA_ARGS__})
/* An arithmetic instruction, worked out at once where both words are known ints. */
Word emit_arithmetic(Emitter *emitter, Opcode op, Word a, Word b);
void emit_move(Emitter *emitter, Word to, Word from);
/* A word that keeps the value while the state changes. */
Word emit_snapshot(Emitter *emitter, Word word);
void emit_add(Emitter *emitter, Word word, int64_t amount);

Label new_label(Emitter *emitter);
void place_label(Emitter *emitter, Label label);
void emit_jump(Emitter *emitter, Label label);
void emit_jump_if(Emitter *emitter, Opcode test, Word a, Word b, Label label);
void emit_jump_if_zero(Emitter *emitter, Word word, Label label);

/* Tests of counts, which take one branch together. */
typedef struct {
    Label short_of;
    bool is_listed; /* there are many, so those against constants go in a table */
    Numbers list;
    struct {
        Word have, need;
    } first, last; /* the first may stand for several */
    uint32_t count;
} CountTests;

/* Neither number is below -1. */
void test_count(Emitter *emitter, CountTests *tests, Word have, Word need);
void end_count_tests(Emitter *emitter, CountTests *tests);

/* Code that runs a given number of times. */
typedef struct {
    Word left; /* 0 where it runs just once */
    Label again, done;
} Repeat;

Repeat begin_repeat(Emitter *emitter, Word times);
void end_repeat(Emitter *emitter, Repeat repeat);

/* Checks and watches run in the order in which they are begun. A routine that runs off its end has outcome 0. */
void begin_routine(Emitter *emitter, RoutineKind kind, Hearing hearing);
/* Keeps a place in that order for a check that can be written only later. */
uint32_t reserve_check(Emitter *emitter);
void begin_reserved_check(Emitter *emitter, uint32_t check, Hearing hearing);
void end_routine(Emitter *emitter);
/* Later routines get other temporaries, so that those so far can run in the middle of them. */
void retire_temporaries(Emitter *emitter);
/* Drops the latest routine, which has not ended. */
void cancel_routine(Emitter *emitter);
/* Lets the item that has ended handle the next timer too. */
void repeat_item(Emitter *emitter);
/* Ends the routine with an outcome that wakes the listeners of all that was raised since the last one. */
void emit_exit(Emitter *emitter);
/* One of several exits after the same changes, which stay raised. */
void emit_side_exit(Emitter *emitter, Opcode exit);
void emit_last_exit(Emitter *emitter, Opcode exit);
/* Says, after its test, that the check does nothing while the position is empty. */
void need_tokens(Emitter *emitter, const Element *position);

/* signals.c */
Signal new_signal(Emitter *emitter);
static inline Signal element_signal(const Element *element, Change change) {
    return SIGNALS_PER_ELEMENT * element->id + change;
}
/* Call these just before the code that reads: a check that is one of many listens only after runs that get there. */
void listen_to(Emitter *emitter, Signal signal);
/* To a change in the number of tokens that can enable; the opposite change can only disable. */
void listen_for(Emitter *emitter, const Element *holder, Change enabling);
void listen_to_tokens(Emitter *emitter, const Element *holder);
void raise_signal(Emitter *emitter, Signal signal);
/* Raises the signal with that index, or none if it is out of range. At most once before each last exit. */
void raise_one_of(Emitter *emitter, Word index, const Signal *signals, uint32_t count);
void listen_to_value(Emitter *emitter, Keys *keys, int64_t value);
void raise_value(Emitter *emitter, Keys *keys, int64_t value);
/* Raises the signals of all values from one word's to the other's. Returns how many there were. */
Word emit_raise_keys(Emitter *emitter, Keys *keys, Word least, Word most);
/* Has the routine look again no later than that time. */
void emit_alarm(Emitter *emitter, Word due);
