/* What the parts of the export share. */
#pragma once

#include "model/formats/petri/petri.h"

/* With its escapes, it stays within the length of tag that the reader takes. */
enum { LONGEST_FORMULA = 100 << 10 };

/* Before it is written, an arc is merged with the others of its kind between the same two nodes. */
typedef struct {
    ArcKind kind;
    const Element *place;
    const Expression *count;
} Link;

/* Where a place's link of each kind stands among the links, counted from 1. */
typedef struct {
    uint32_t of_kind[ARC_INHIBITOR + 1];
} LinkSlots;

typedef struct {
    PetriNet petri; /* its builder is that of a scratch net */
    const Net *net;
    PetriNode **nodes, **rooms; /* by element id */
    PetriNode *never;
    GHashTable *names; /* to the elements that became nodes */
    const Element *owner;
    VECTOR(Link) links; /* of the owner */
    LinkSlots *slots;   /* by place */
    GString *text;
} Exporter;

/* Fails, naming the owner and, unless it is empty, `what` of it does not fit. */
void export_refuse(Exporter *exporter, const char *what);

/* formula_writer.c. GreatSPN computes a count or a condition with ints alone, and a rate or a weight with reals. */
const char *whole_formula(Exporter *exporter, const Expression *expression);
const char *real_formula(Exporter *exporter, const Expression *expression);
const char *density_formula(Exporter *exporter, const Expression *delay);
/* Infinite for `never`. */
double real_value(const Exporter *exporter, const Expression *constant);
