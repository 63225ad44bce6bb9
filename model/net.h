/* The net as data: flat and typed. Every reader gives one, and everything else starts from one. */
#pragma once

#include "model/expression.h"

enum { MOST_ATTRIBUTES = 256, MOST_ARGUMENTS = 32, MOST_ELEMENTS = 1000000, LONGEST_NAME = 4096 };

static constexpr int64_t UNLIMITED = INT64_MAX;

/* In the order of LanElementKind. */
typedef enum {
    ELEMENT_PLACE,
    ELEMENT_QUEUE,
    ELEMENT_GATE,
    ELEMENT_TRANSITION,
    ELEMENT_ACTIVITY,
    ELEMENT_REGISTER,
} ElementKind;

typedef enum { PORT_NONE, PORT_INPUT, PORT_OUTPUT } Port;

/* What a net can require of an element, since its rules assumed it. */
typedef enum {
    REQUIRE_UNBLOCKED, /* a position that always has room */
    REQUIRE_PRIVATE,   /* a plain queue that others may only put into */
    REQUIRE_SEALED,    /* others may not use it at all */
    REQUIREMENTS,
} Requirement;

/* The instance of an inner net that an element came from. */
typedef struct Part {
    const char *name, *net_name;
    const struct Part *parent;
    bool is_inline;
} Part;

typedef struct {
    const char *name;
    Location location;
    LanChannelKind kind;
    Type type;
    const Expression *watched;
    uint32_t id;
    bool dropped; /* by `--keep`: not part of the reaction, though the code that fed it still stands */
} Channel;

typedef enum {
    STATEMENT_ASSIGN,
    STATEMENT_LET,
    STATEMENT_OBSERVE,
    STATEMENT_IF,
    STATEMENT_FOR,
    STATEMENT_WHILE
} StatementKind;

typedef struct Statement Statement;
typedef VECTOR(Statement) Block;

struct Statement {
    StatementKind kind;
    Location location;
    const Expression *target; /* a register, cell, attribute or local */
    const Expression *value;  /* also the condition of an `if` or a `while`, and the first value of a `for` */
    const Expression *last;
    Channel *channel;
    Block body, otherwise;
    bool is_hidden; /* an `if` that the reader has added */
};

static inline bool is_loop(const Statement *statement) {
    return statement->kind == STATEMENT_FOR || statement->kind == STATEMENT_WHILE;
}

typedef struct {
    Element *position;
    const Expression *count, *where;
} Arc;

typedef VECTOR(Arc) Arcs;

static inline bool always_takes(const Arc *arc) { return is_constant(arc->count) && arc->count->value.integer > 0; }

/* The count of a `to` arc may read the outermost variables of the statements, and then nothing else. It is worked out
 * after them, so its position must always have room. */
static inline bool is_late(const Arc *arc) { return arc->count->traits & READS_LOCAL; }

typedef struct {
    const Attribute *attribute;
    const Expression *value;
} Field;

typedef VECTOR(Field) InitialToken;

/* A count of tokens with zero attributes, or a list. */
typedef struct {
    const Expression *count;
    VECTOR(InitialToken) tokens;
} Marking;

/* An expression that was not given is null. Capacities, priorities and initial values are constants. */
struct Element {
    ElementKind kind;
    uint32_t id; /* its index in the net, which is the order of declaration */
    const char *name;
    Location location;
    const Part *part;
    bool required[REQUIREMENTS];
    const Expression *capacity; /* of a queue; the servers of an activity */
    Marking initial;
    const Expression *condition; /* of a gate; the `when` of a transition or activity */
    union {
        struct { /* transitions and activities */
            Arcs from, to;
            const Attribute *match;
            const Expression *priority, *weight, *rate, *until, *pause;
            const Expression *delay; /* also `after`; an int, a real or a time, as written */
            const char *group, *rate_stream;
            Block start, finish; /* a transition has only the second */
        };
        struct { /* positions */
            Port port;
            bool lifo;
            const Expression *key;
            Channel *channel; /* of an output */
        };
        struct { /* registers */
            Type type;
            uint32_t length;    /* 0 unless an array */
            Expressions values; /* one for all cells, or one each */
            const Expression *flow;
        };
    };
};

typedef VECTOR(Element *) Elements;

struct LanNet {
    Arena *arena;
    const char *name;
    Location location;
    Resolution resolution;
    int64_t step;          /* in ticks; 0 if there is no grid */
    bool untimed;          /* reduced at the level `traces`: its rates mean nothing */
    bool is_rewritten;     /* by rules, and so no longer what a text says */
    bool keeps_divergence; /* the last rules that were applied to it did. A text does not say */
    /* How often rules of the level `distribution` were applied. A text says only whether they ever were. */
    unsigned resamplings;
    bool requires_next_event_clock;
    Location clock_required_at;
    VECTOR(Parameter *) parameters;
    VECTOR(const Attribute *) attributes;
    VECTOR(const External *) externals;
    Elements elements;
    VECTOR(bool) vacated; /* by element id, as far as the last that was removed; see is_present */
    VECTOR(Channel *) channels;
    Expressions stops;
    Expressions assumptions; /* what its parameters and each arrival satisfy; only checks heed them */
    Names notes;             /* what a reader wants the user to know */
};

/* A transformation in progress removes elements without renumbering the others. lan_net_copy leaves them out. */
static inline bool is_present(const Net *net, const Element *element) {
    return element->id >= net->vacated.count || !net->vacated.items[element->id];
}

/* Passes over the elements that are not present. */
#define EACH_PRESENT(element, net) \
    EACH (element, (net)->elements) \
        if (!is_present(net, element)) { \
        } else

Net *net_new(void);
Element *net_add_element(Net *net, ElementKind kind, const char *name, Location location);
void net_remove_element(Net *net, Element *element);
/* Takes a removed element back, in its old place in the order. */
void net_restore_element(Net *net, Element *element);
Channel *net_add_channel(Net *net, LanChannelKind kind, const char *name, Location location);
/* These three search the whole list. */
Element *net_find_element(const Net *net, const char *name);
Channel *net_find_channel(const Net *net, const char *name);
const Attribute *net_find_attribute(const Net *net, const char *name);
/* Fails if a caller of the API has passed a number that is no LanLevel. */
bool is_level(LanLevel level, LanError **error);
/* Fails for an untimed net. */
bool has_timing(const Net *net, LanError **error);
bool net_has_flows(const Net *net);
bool net_has_inputs(const Net *net);

/* Takes out the dropped channels and what fed them. */
void net_strip_dropped_channels(Net *net);

/* The transitions and activities by priority, then by declaration. */
Elements net_events_in_order(const Net *net, Arena *arena);
int event_compare_order(const Element *a, const Element *b);

/* Whether `.lan` can spell it. */
bool is_usable_name(const char *name);
/* `desk[1].agent` gives `desk_1_agent`. */
const char *word_from_name(Arena *arena, const char *name);
bool same_signature(const External *a, const External *b);
/* Fails unless the event's `where` and `match` each pick a single token from a position of their own. */
void check_picking(const Element *event, LanError **error);

/* Fails if the event could become enabled just because another token gets the least key as time passes. */
void check_changing_keys(const Element *event, LanError **error);

const char *element_keyword(const Element *element);
/* The capacity of a position or the servers of an activity; may be UNLIMITED. */
int64_t element_capacity(const Element *element);
int64_t marking_size(const Marking *marking);
/* The group that a weighted event is in unless it names one. */
const char *event_default_group(const Element *event);
/* The name of an element's n-th draw, counted from 1, unless it is given one. */
const char *default_stream(Arena *arena, const Element *element, unsigned place);
/* A copy gives the values of its stream again, from the first on. Its name is the stream's, a line end and its number,
 * from 1. */
const char *stream_copy(Arena *arena, const char *stream, unsigned number);
/* Of the stream itself, which has the number 0. */
const char *stream_original(Arena *arena, const char *stream);
unsigned stream_copy_number(const char *stream);
Arcs arcs_without(Arena *arena, Arcs arcs, const Element *position);
/* Whether a ripe token can be kept waiting inside an activity. */
bool activity_can_block(const Element *activity);

static inline bool is_position(const Element *element) { return element->kind <= ELEMENT_QUEUE; }

static inline bool is_port(const Element *element) { return is_position(element) && element->port; }

static inline bool is_input(const Element *element) { return is_position(element) && element->port == PORT_INPUT; }

static inline bool is_event(const Element *element) {
    return element->kind == ELEMENT_TRANSITION || element->kind == ELEMENT_ACTIVITY;
}

static inline bool is_timed_transition(const Element *element) {
    return element->kind == ELEMENT_TRANSITION && (element->delay || element->rate);
}

static inline int64_t event_priority(const Element *event) {
    return event->priority ? event->priority->value.integer : 0;
}
