/* What a net consists of. Part of <lanfold.h>. */
#ifndef LANFOLD_INSPECT_H
#define LANFOLD_INSPECT_H

#include "analysis.h"

LAN_BEGIN_DECLARATIONS

/* `file` is NULL and the numbers are 0 where they are unknown. A place in XML has no column. */
typedef struct {
    const char *file;
    unsigned line, column;
} LanOrigin;

/* A type is "int", "real", "bool" or "time". Expressions are `.lan` text, with the values of the parameters. */
typedef struct {
    const char *name, *type;
    const char *text; /* the exact value, as a setting takes it */
    double value;
    bool shapes_net; /* the net's structure depends on it, so a written net no longer has it */
} LanParameterFacts;

typedef struct {
    const char *name, *type;
    LanOrigin origin;
} LanAttributeFacts;

typedef struct {
    const char *name;
    LanChannelKind kind;
    const char *type;    /* NULL for an output */
    const char *watched; /* NULL unless it is a watch */
    bool kept;
    LanOrigin origin;
} LanChannelFacts;

typedef struct {
    size_t position; /* an element's number */
    const char *count;
    const char *where; /* or NULL */
} LanArcFacts;

/* The keyword is that of `.lan`: "delay", "capacity", "pause when" and so on. A gate's condition and a register's first
 * value have "=". The text of "lifo" is empty. */
typedef struct {
    const char *keyword, *text;
} LanClauseFacts;

typedef struct {
    const char *name;
    LanElementKind kind;
    const char *keyword; /* tells an "input" and an "output" from other positions */
    const char *part;    /* the innermost that holds it, or NULL */
    const char *type;    /* of a register; else NULL */
    size_t cells;        /* of an array; else 0 */
    const LanArcFacts *from, *to;
    size_t from_count, to_count;
    const LanClauseFacts *clauses;
    size_t clause_count;
    LanOrigin origin;
} LanElementFacts;

/* A copy, which may outlive its net. The elements have the numbers that they have in the net. */
typedef struct {
    const char *name;
    const LanParameterFacts *parameters;
    size_t parameter_count;
    const LanAttributeFacts *attributes;
    size_t attribute_count;
    const LanChannelFacts *channels;
    size_t channel_count;
    const LanElementFacts *elements;
    size_t element_count;
    LanNames stops; /* the conditions that end a run */
} LanInspection;

LanInspection *lan_inspect(const LanNet *net, LanError **error);
void lan_inspection_free(LanInspection *inspection);

/* An element, a cell of an array, or a condition that stands in a clause. */
typedef struct {
    const char *name;
    LanElementKind kind;
    size_t element;
} LanVertex;

/* The state of the vertex `from` affects that of `to`. */
typedef struct {
    size_t from, to;
    LanLinkKind kind;
} LanLink;

/* The dependency graph, whose vertices and links S counts. It may outlive its net. */
typedef struct {
    const LanVertex *vertices;
    size_t vertex_count;
    const LanLink *links;
    size_t link_count;
} LanGraph;

LanGraph *lan_graph(const LanNet *net, LanError **error);
void lan_graph_free(LanGraph *graph);

LAN_END_DECLARATIONS

#endif
