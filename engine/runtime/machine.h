/* The state of one run: a few counters, and the words that the lowered program works on.
 *
 * Instructions may read and write any word, so words are reached only as Values: a structure that lies in them is a
 * `Value *` and an enum of offsets, never a C struct, and no pointer is taken to a member of a word. What has an
 * allocation to itself may have any one type. So the runtime keeps to C's rules on aliasing. */
#pragma once

#include "engine/runtime/random.h"
#include "support/huge_pages.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_FIRINGS_PER_INSTANT 50000000
#define DEFAULT_MEMORY ((size_t)1 << 30)

enum { WORD_NOW, WORD_RECORDING, WORD_ARRIVAL, FIRST_FREE_WORD };

/* An arrival is a row of its time, its input and every attribute. The last row's time is NEVER. */
enum { ARRIVAL_TIME, ARRIVAL_INPUT, ARRIVAL_ATTRIBUTES };
/* A log entry is a row of its tag, its time and its values. */
enum { ENTRY_TAG, ENTRY_TIME, ENTRY_VALUES };
enum { LOG_PAUSE_WORDS = 1 << 13, MOST_FORESEEN = 16 };

/* For a truth that is 0 or 1. Compilers would make a branch of `?:`, and of a mask whose origin they can see. */
static ALWAYS_INLINE uint64_t chosen_bits(uint64_t truth, uint64_t then, uint64_t otherwise) {
#if defined __x86_64__
    __asm__("test %1, %1; cmovne %2, %0" : "+r"(otherwise) : "r"(truth), "r"(then) : "cc");
    return otherwise;
#else
    uint64_t mask = -truth;
    __asm__("" : "+r"(mask));
    return otherwise ^ ((otherwise ^ then) & mask);
#endif
}

typedef struct Allocation {
    struct Allocation *next, *previous;
    size_t words;
    Value data[]; /* only its address is taken, so the memory gets the type that its user gives it */
} Allocation;

typedef struct Machine {
    int64_t firings_left, firings_per_instant; /* turns of loops count against these too */
    int64_t allowance;                         /* the firings so far, and those left */
    int64_t attention;                         /* before this time, the driver has only timers to mind */
    uint64_t rung;                             /* the key of the timer whose item runs */
    int64_t turns, most_turns;                 /* of `while` loops, which only a check counts */
    int64_t searched;                          /* tokens that searches have looked at */
    uint64_t walked;                           /* the steps that indexes have taken along long lists */
    int64_t horizon, instants_left;            /* when to return to the caller */
    int64_t clock_step;                        /* 0 for the next-event clock */
    int64_t next_instant;                      /* on return: nothing happens before it */
    Fault fault;
    uint32_t fault_site;
    size_t memory_left;
    Allocation *allocations;
    Value *log;
    size_t log_length, log_capacity;
    const uint32_t *records, *chains;                       /* the second is for native code */
    uint32_t items_run, last_item, foreseen[MOST_FORESEEN]; /* see lookahead.h */
    const struct Fills *fills;                              /* see blocks.h */
    void (*const *externals)(void);
    /* For native code, which leaves the widest routines to the interpreter. Returns the outcome. */
    int32_t (*interpret)(struct Machine *machine, uint32_t kind, uint32_t routine);
    const void *interpreter;
    /* For a program that asks questions, which only the interpreter runs. It may set a fault. */
    Value (*answer)(struct Machine *machine, uint32_t question, const Value *arguments);
    Value words[];
} Machine;

static inline int64_t machine_firings(const Machine *machine) { return machine->allowance - machine->firings_left; }

/* Before the run starts. */
static inline void limit_firings(Machine *machine, int64_t per_instant) {
    machine->allowance = machine->firings_left = machine->firings_per_instant = per_instant;
}

static inline Machine *machine_new(const Value *words, size_t count, const struct Fills *fills) {
    Machine *machine = calloc(1, sizeof(Machine) + count * sizeof(Value));
    if (!machine) return NULL;

    prefer_huge_pages(machine, count * sizeof(Value));
    limit_firings(machine, DEFAULT_FIRINGS_PER_INSTANT);
    machine->memory_left = DEFAULT_MEMORY;
    machine->fills = fills;
    memcpy(machine->words, words, count * sizeof(Value));
    return machine;
}

static inline void machine_free(Machine *machine) {
    if (!machine) return;

    while (machine->allocations) {
        Allocation *gone = machine->allocations;
        machine->allocations = gone->next;
        free(gone);
    }
    free(machine);
}

static OUT_OF_LINE __attribute__((cold)) void machine_note_fault(Machine *machine, Fault fault, uint32_t site) {
    machine->fault = fault;
    machine->fault_site = site;
}

/* What a routine returns at a fault. */
static ALWAYS_INLINE int32_t machine_fail(Machine *machine, Fault fault, uint32_t site) {
    machine_note_fault(machine, fault, site);
    return -1;
}

/* Like realloc, within the memory limit. The machine frees what is left. */
static OUT_OF_LINE void *machine_grow(Machine *machine, void *memory, size_t words) {
    Allocation *old = memory ? (Allocation *)((char *)memory - offsetof(Allocation, data)) : NULL;
    size_t added = (words - (old ? old->words : 0)) * sizeof(Value);
    Allocation *grown = added <= machine->memory_left ? realloc(old, sizeof(Allocation) + words * sizeof(Value)) : NULL;
    if (!grown) return NULL;

    machine->memory_left -= added;
    if (!memory) *grown = (Allocation){.next = machine->allocations};
    grown->words = words;

    if (grown->previous) grown->previous->next = grown;
    else machine->allocations = grown;
    if (grown->next) grown->next->previous = grown;
    return grown->data;
}

/* A long log ends the machine's turn at the end of the instant, so that the caller can empty it. */
static inline Value *log_entry(Machine *machine, int64_t tag, size_t values) {
    size_t length = machine->log_length + ENTRY_VALUES + values;
    if (UNLIKELY(length > machine->log_capacity)) {
        Value *grown = machine_grow(machine, machine->log, 2 * length);
        if (!grown) return NULL;
        machine->log = grown;
        machine->log_capacity = 2 * length;
    }
    if (length > LOG_PAUSE_WORDS) machine->instants_left = 0;

    Value *entry = machine->log + machine->log_length;
    machine->log_length = length;
    entry[ENTRY_TAG].integer = tag;
    entry[ENTRY_TIME] = machine->words[WORD_NOW];
    return entry;
}

/* An int that sorts as the real does. Both zeroes are one key, and NaN comes last. */
static inline int64_t order_key(double real) {
    int64_t size = (Value){.real = fabs(real)}.integer;
    int64_t signed_size = real < 0 ? -size : size;
    return isnan(real) ? INT64_MAX - 1 : signed_size;
}
