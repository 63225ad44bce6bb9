/* What the parts of the PNML reader, and its writer, share. */
#pragma once

#include "model/formats/petri/petri.h"

#define OWN_TOOL "Lanfold"
#define STOCHASTIC_TOOL "StochasticPetriNet"
/* ProM reads only a block of exactly the name above, and pm4py the last one whose name contains it. So a block of this
 * name gives pm4py its own parameters. Lanfold reads it as a block of its own. */
#define TWIN_TOOL "StochasticPetriNet-pm4py"

/* Both save the stochastic block, and mean different things by it. */
typedef enum { MINER_UNKNOWN, MINER_PROM, MINER_PM4PY } Miner;

typedef struct {
    PetriNet *petri;
    Tags nodes, arcs, references;
    GHashTable *reference_ids;
    GHashTable *expanded;  /* ids of the transitions that a WoPeD page stands in for */
    GHashTable *stand_ins; /* by id: the role of a place that our own export added */
    const char *colour;    /* the one kind of token that a PIPE net may use */
    bool is_tapaal;
    bool has_laws; /* some transition has its timing in a stochastic block */
    Miner miner;
    bool miner_in_doubt; /* only the frame of the file points to it */
} Reader;

/* pnml_parts.c */
bool is_one_of(const char *name, const char *const *names);
#define IS_ONE_OF(name, ...) is_one_of(name, (const char *const[]){__VA_ARGS__, nullptr})
bool is_true(const char *text);
/* These three take a null tag, and give null for what is missing or empty. */
const char *label_text(const Tag *label);
const Tag *tool_block(const Tag *owner, const char *tool);
const char *block_property(const Tag *block, const char *key);
/* Refuse the `part` of `owner`; `kind` says what sort of net that makes it. */
void refuse_part(Reader *reader, const Tag *owner, uint32_t line, const char *part);
void refuse_kind(Reader *reader, const char *kind, const Tag *owner, uint32_t line, const char *part);
void refuse_timing(Reader *reader, const char *kind, const Tag *owner, uint32_t line, const char *part);
bool is_decoration(const char *name);
/* Passes over a tag that is not read, or refuses it if it may change how the net behaves. */
void judge_tag(Reader *reader, const Tag *owner, const Tag *tag);
/* Refuses the block of an unknown tool if it holds timing. */
void judge_block(Reader *reader, const Tag *owner, const Tag *block);
/* Judges all tags and attributes of `owner` but those that are `read`, a list that ends with null. */
void judge_parts(Reader *reader, const Tag *owner, const char *const *read);

/* stochastic_block.c */
/* Finds the miner and the policy, once the nodes are gathered. */
void identify_miner(Reader *reader, const Tag *root, const Tag *net);
void read_stochastic_block(Reader *reader, const Tag *block, PetriNode *node);

/* tapaal.c */
bool shows_tapaal(const Tag *tag);
void read_tapaal_file(Reader *reader, const Tag *root);
void read_tapaal_node(Reader *reader, const Tag *tag, PetriNode *node);
PetriArc read_tapaal_arc(Reader *reader, const Tag *tag);
