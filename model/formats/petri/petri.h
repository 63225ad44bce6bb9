/* A stochastic Petri net as other tools save it, with formulas still as text. Each format is read into this and
 * written from it, so the translation to and from a Net stands once. A formula that was not given is null. */
#pragma once

#include "model/formats/petri/xml.h"
#include "model/net.h"

typedef enum { ARC_OUTPUT, ARC_INPUT, ARC_INHIBITOR, ARC_READ, ARC_RESET } ArcKind;
typedef enum { TIMING_EXPONENTIAL, TIMING_IMMEDIATE, TIMING_GENERAL } Timing;

/* What a firing does to the clocks of the timed transitions. Only ProM has any but the first. */
typedef enum { POLICY_ENABLING, POLICY_AGE, POLICY_RESAMPLING, POLICY_PRESELECTION } Policy;

/* A transition's timing in the stochastic block of PNML, whose parameters ProM and pm4py each read in their own way. */
typedef struct {
    const char *type, *for_prom, *for_pm4py;
} StochasticLaw;

typedef struct PetriNode PetriNode;

typedef struct {
    ArcKind kind;
    PetriNode *place;
    const char *count;
    uint32_t line;
} PetriArc;

struct PetriNode {
    bool is_place;
    const char *id, *name;
    uint32_t line;
    Element *element;
    const char *marking, *capacity;
    Timing timing;
    const char *delay;   /* a rate, or a density in x */
    const char *servers; /* Null for one; else a count or "Infinite" */
    const char *weight, *priority, *guard;
    VECTOR(PetriArc) arcs;
    /* These two are only for writing PNML. A place with a role stands in for what the format lacks: "room" holds the
     * free room of the place `bounded`, and "never" is the empty place that dead transitions wait for. */
    StochasticLaw law;
    struct {
        const char *role, *bounded;
    } stand_in;
};

typedef struct {
    const char *name, *formula;
    Type type;
    uint32_t line;
    bool busy;
    const Expression *value;
} PetriConstant;

typedef enum { DIALECT_PNML, DIALECT_PIPE, DIALECT_GREATSPN } Dialect;

typedef struct {
    Arena *arena; /* lasts only while reading or writing */
    const Source *source;
    LanError **error;
    const LanReadOptions *options;
    Builder builder;
    Dialect dialect;
    Policy policy;
    bool untimed;
    const char *name;
    uint32_t line;
    VECTOR(PetriNode *) nodes;
    VECTOR(PetriConstant *) constants;
    GHashTable *ids, *constant_names;
    unsigned depth; /* of the formulas being read */
    size_t budget;  /* of memory, for reading */
} PetriNet;

static inline Location petri_line(const PetriNet *petri, uint32_t line) { return (Location){petri->source, line, 0}; }

/* petri.c */
/* False after an error, and once reading has taken all the memory that it may. */
bool petri_may_go_on(PetriNet *petri, uint32_t line);
PetriNode *petri_add_node(PetriNet *petri, bool is_place, const char *id, uint32_t line);
void petri_add_constant(PetriNet *petri, PetriConstant constant);
/* Joins a place and a transition, given by id. An ARC_INPUT that leaves a transition becomes an ARC_OUTPUT. */
void petri_add_arc(PetriNet *petri, const char *source, const char *target, PetriArc arc);
void petri_note(PetriNet *petri, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Reports timing that cannot be read. That is an error, unless timing is ignored: then the net becomes `untimed`. */
void petri_lose_timing(PetriNet *petri, uint32_t line, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* The tag under `root` that is a `kind` and that the options name, by its id or by `name_of`; else the first. */
const Tag *petri_pick_net(PetriNet *petri, const Tag *root, const char *kind, const char *name_of(const Tag *net));
/* Fills an empty net from PNML, PIPE or PNPRO text. */
bool read_petri(Net *net, const char *name, const char *text, size_t length, const LanReadOptions *options,
                LanError **error);

void read_pnml(PetriNet *petri, const Tag *root);
void read_pnpro(PetriNet *petri, const Tag *root);
/* import.c: builds the Net. */
void petri_import(PetriNet *petri);
/* policy.c: adds the elements that make the imported Net follow its policy. */
void petri_apply_policy(PetriNet *petri);

/* export.c: appends the net in a dialect, or fails and names what does not fit. */
bool write_petri(const Net *net, Dialect dialect, GString *out, LanError **error);
/* Has no type if ProM or pm4py lacks this timing. */
StochasticLaw stochastic_law(Arena *arena, const Element *transition, Resolution resolution);
void write_pnml(const PetriNet *petri, GString *out);
void write_pnpro(const PetriNet *petri, GString *out);
