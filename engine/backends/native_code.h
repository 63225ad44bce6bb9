/* A program as native code will have it. All that can be settled before a run is settled here, on instructions: where
 * each operand lives, which shapes are compiled and which inlined, and how each routine is entered. */
#pragma once

#include "engine/backends/chains.h"

typedef enum {
    OPERAND_NOW,       /* the time, which is passed along by value */
    OPERAND_KNOWN,     /* a constant, whose bits are `number` */
    OPERAND_TEMPORARY, /* a local variable for the word `number` */
    OPERAND_FIXED,     /* the word `number`, in all routines of the shape */
    OPERAND_IN_BLOCK,  /* the word `number` of the block that `field` of the record names */
} OperandKind;

typedef struct {
    OperandKind kind;
    uint32_t field;
    uint64_t number;
} NativeOperand;

typedef struct {
    const Operation *operation;
    NativeOperand d, a, b, c;
    NativeOperand *arguments; /* of an external function */
    bool is_target;           /* of a jump or a rescue */
} NativeInstruction;

typedef struct {
    const Shape *shape;
    NativeInstruction *instructions; /* Null if it is left to the interpreter */
    Numbers blocks;                  /* the fields that its operands name */
    Numbers temporaries;
} NativeShape;

/* How the driver gets from a routine's number to its code. */
typedef struct {
    /* By routine, with its record and its wakes as constants. If null, there is a case for each shape instead, which is
     * easier to predict where many routines have the same. */
    Step *steps;
    bool is_inlined;
} Dispatch;

typedef struct {
    const Program *program;
    NativeShape *shapes;
    ChainPlan chains;
    Dispatch dispatches[ROUTINE_DELIVERY + 1]; /* of items, only for those that have no chain */
    uint64_t size;                             /* about how many instructions the compiler has to work through */
} NativeCode;

/* A program that stands alone has no interpreter to leave shapes to. */
NativeCode plan_native_code(const Program *program, ChainPlan chains, bool standalone, Arena *arena);

/* A field's value in all records of the shape, unless it varies. */
static inline uint32_t fixed_field(const Program *program, const Shape *shape, uint32_t field) {
    return program->records.items[shape->example + field];
}
