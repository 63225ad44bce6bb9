/* The formulas of GreatSPN and PIPE, whose notations do not clash and so share one grammar. */
#pragma once

#include "model/formats/petri/petri.h"

typedef struct {
    PetriNet *petri;
    const char *text, *at;
    const char *owner; /* for messages */
    uint32_t line;
    bool whole;          /* ints divide with truncation */
    const Expression *x; /* the variable of a density, where it has a value */
    /* After a sign `-`, until its sum ends: the tightest operator that GreatSPN's tools would read in two ways. */
    unsigned disputed; /* a Precedence, or 0 */
} Formula;

/* Reads all of `text` as a value of the type. */
const Expression *read_formula(PetriNet *petri, const char *text, Type type, const char *owner, uint32_t line);
/* Null if it has no formula and no setting. */
const Expression *constant_value(PetriNet *petri, PetriConstant *constant);

/* The parts that density.c builds on. After an error the text counts as ended. */
bool formula_accept(Formula *formula, const char *symbol);
void formula_expect(Formula *formula, const char *symbol);
bool formula_ended(Formula *formula);
/* Takes the name that comes next; "" if there is none. */
const char *formula_name(Formula *formula);
const Expression *formula_operand(Formula *formula);
const Expression *formula_expression(Formula *formula);
Expressions formula_arguments(Formula *formula, const char *close);
void formula_refuse(Formula *formula, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A rate or a weight; 1 if `text` is null. In these tools a value below zero disables, as zero does. */
const Expression *read_intensity(PetriNet *petri, const char *text, const PetriNode *node);

/* density.c: the delay that has this density, with its draws in the default streams of `transition`. */
const Expression *read_density(PetriNet *petri, const char *text, const Element *transition, uint32_t line);
