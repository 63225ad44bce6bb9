/* The syntax tree of a `.lan` text: what was written, before names mean anything. */
#pragma once

#include "model/operators.h"
#include "support/diagnostic.h"

/* The comment on each kind lists its children; `text` holds a word that belongs to the node itself. */
typedef enum {
    NODE_LITERAL,   /* type and value */
    NODE_NAME,      /* text; INDEX and MEMBER suffixes */
    NODE_INDEX,     /* expression */
    NODE_MEMBER,    /* text */
    NODE_CALL,      /* text; a BLOCK of arguments, then a MEMBER or a STREAM */
    NODE_STREAM,    /* text */
    NODE_OPERATION, /* op; operands */
    NODE_LIST,      /* expressions, or BLOCKs of SETTINGs */
    NODE_BLOCK,
    NODE_SETTING, /* text; expression */
    NODE_TYPE,    /* type; an array's length */

    NODE_IMPORT, /* text */
    NODE_NET,    /* text; a BLOCK of SETTINGs, a BLOCK of declarations */

    NODE_TOKEN,     /* ATTRIBUTEs */
    NODE_ATTRIBUTE, /* text; TYPE */
    NODE_CONST,     /* NAME, expression */
    NODE_PLACE,     /* NAME, clauses; and so the next five */
    NODE_QUEUE,
    NODE_INPUT,
    NODE_OUTPUT,
    NODE_TRANSITION,
    NODE_ACTIVITY,
    NODE_REGISTER, /* NAME, expression or LIST, TYPE, FLOW */
    NODE_GATE,     /* NAME, expression */
    NODE_PART,     /* NAME, NAME of the net, a BLOCK of SETTINGs, a BLOCK of BINDINGs and FORs */
    NODE_INLINE_PART,
    NODE_BINDING, /* NAME, NAME */
    NODE_ORDER,   /* NAMEs */
    NODE_WATCH,   /* NAME, expression */
    NODE_CHANNEL, /* NAME, TYPE */
    NODE_STOP,    /* expression; and so the next two */
    NODE_RESOLUTION,
    NODE_UNTIMED,
    NODE_STEP,
    NODE_REQUIRES, /* value is a Requirement; NAMEs, or none for a whole net that is sealed */
    NODE_REQUIRES_CLOCK,
    NODE_EXTERN, /* text; a BLOCK of TYPEs, TYPE */
    NODE_FOR,    /* text; first, last, BLOCK */
    NODE_IF,     /* condition, BLOCK, BLOCK */

    NODE_ASSIGN,  /* op is OP_ADD, OP_SUBTRACT or OP_CONSTANT; NAME, expression */
    NODE_LET,     /* text; expression */
    NODE_OBSERVE, /* NAME, expression */

    NODE_FROM, /* ARCs; and so the next */
    NODE_TO,
    NODE_ARC,   /* count, NAME, condition */
    NODE_MATCH, /* text */
    NODE_LIFO,
    NODE_WEIGHT, /* expression, NAME */
    NODE_RATE,   /* expression, STREAM */
    NODE_START,  /* BLOCK; and so the next */
    NODE_FINISH,
    NODE_INITIAL,  /* expression or LIST */
    NODE_CAPACITY, /* expression; and so all the rest */
    NODE_BY,
    NODE_WHEN,
    NODE_PRIORITY,
    NODE_DELAY,
    NODE_UNTIL,
    NODE_PAUSE,
    NODE_FLOW,
} NodeKind;

typedef struct Node {
    NodeKind kind;
    union {
        Operator op;
        Type type;
    };
    union {
        const char *text;
        Value value;
    };
    Location location;
    struct Node *child, *next;
} Node;

#define EACH_CHILD(item, parent) for (const Node *item = (parent)->child; item; item = item->next)

static inline const Node *node_find(const Node *parent, NodeKind kind) {
    EACH_CHILD (child, parent)
        if (child->kind == kind) return child;
    return NULL;
}

/* Both return NULL after an error. A file is a BLOCK of IMPORTs and NETs. */
const Node *parse_file(Arena *arena, const Source *source, LanError **error);
const Node *parse_lone_expression(Arena *arena, const Source *source, LanError **error);
