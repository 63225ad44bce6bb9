/* Complexity, structure, invariants, findings and reachable markings. Part of <lanfold.h>. */
#ifndef LANFOLD_ANALYSIS_H
#define LANFOLD_ANALYSIS_H

#include "net.h"

LAN_BEGIN_DECLARATIONS

typedef enum {
    LAN_PLACE,
    LAN_QUEUE,
    LAN_GATE,
    LAN_TRANSITION,
    LAN_ACTIVITY,
    LAN_REGISTER,
    LAN_ELEMENT_KINDS
} LanElementKind;
typedef enum { LAN_LINK_NET, LAN_LINK_WRITE, LAN_LINK_READ, LAN_LINK_DATA, LAN_LINK_KINDS } LanLinkKind;
const char *lan_element_kind_name(LanElementKind kind);
const char *lan_link_kind_name(LanLinkKind kind);

typedef struct {
    double elements[LAN_ELEMENT_KINDS], links[LAN_LINK_KINDS];
} LanWeights;

LanWeights lan_default_weights(void);
/* Overrides the weights that the file names, in lines such as `queue = 4` or as JSON. */
bool lan_weights_read(const char *path, LanWeights *weights, LanError **error);

typedef struct {
    double complexity; /* S */
    size_t elements[LAN_ELEMENT_KINDS], links[LAN_LINK_KINDS];
} LanComplexity;

/* `weights` may be NULL. */
bool lan_complexity(const LanNet *net, const LanWeights *weights, LanComplexity *result, LanError **error);
/* Of all kinds together. */
size_t lan_element_total(const LanComplexity *complexity);
/* The dependency graph as DOT or GraphML, by the path's extension. */
bool lan_graph_write(const LanNet *net, const char *path, LanError **error);

typedef struct {
    const char *name; /* of a channel; else NULL */
    LanNames members;
} LanGroup;

typedef struct {
    const LanGroup *items;
    size_t count;
} LanGroups;

typedef struct {
    const char *name;
    double value;
} LanShare;

/* The largest first. */
typedef struct {
    const LanShare *items;
    size_t count;
} LanShares;

typedef struct {
    LanGroups components, loops;
    LanGroups channels;        /* the elements that each of the first 32 depends on */
    LanShares elements, parts; /* those with the largest shares of S */
    LanShares loads;           /* worked out, or else measured in a short run; the first is the bottleneck */
    bool closed;               /* loads are relative to the bottleneck's */
} LanStructure;

LanStructure *lan_structure(const LanNet *net, const LanWeights *weights, LanError **error);
void lan_structure_free(LanStructure *structure);

typedef struct {
    const char *name;
    int64_t value;
} LanTerm;

typedef struct {
    const LanTerm *terms;
    size_t count;
    int64_t total; /* of a place flow: its weighted sum in every reachable marking */
} LanFlow;

typedef struct {
    const LanFlow *items;
    size_t count;
    bool complete; /* false if they were not asked for, or were over the budget */
} LanFlows;

typedef struct {
    bool flows_only, semiflows;
} LanInvariantOptions;

typedef struct {
    LanFlows place_flows, transition_flows, place_semiflows, transition_semiflows;
    const LanTerm *bounds; /* of each position and activity; -1 where none was established */
    size_t bound_count;
    LanNames implicit, never_marked, never_enabled;
    bool complete; /* the budget sufficed to ask about everything */
} LanInvariants;

LanInvariants *lan_invariants(const LanNet *net, const LanInvariantOptions *options, LanError **error);
void lan_invariants_free(LanInvariants *invariants);

typedef enum { LAN_SUSPECT, LAN_FAULT } LanSeverity;
const char *lan_severity_name(LanSeverity severity);

typedef struct {
    LanSeverity severity;
    const LanError *what;
} LanFinding;

typedef struct {
    const LanFinding *items;
    size_t count;
} LanFindings;

LanFindings *lan_check(const LanNet *net);
void lan_findings_free(LanFindings *findings);

/* Unless it is complete, the figures are lower bounds and the dead transitions are only those not seen so far. */
typedef struct {
    uint64_t states, edges;
    bool complete, deadlock;
    int64_t max_in_place;
    LanNames path; /* a shortest way to a deadlock */
    LanNames dead_transitions;
} LanExploration;

/* `max_states` is 0 for 20 million. */
LanExploration *lan_explore(const LanNet *net, uint64_t max_states, LanError **error);
void lan_exploration_free(LanExploration *exploration);

LAN_END_DECLARATIONS

#endif
