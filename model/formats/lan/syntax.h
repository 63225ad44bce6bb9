/* The syntax tree of a `.lan` text: what was written, before names mean anything. Each node knows its span, and what
 * lies between its children is left in the text, where tree.c finds it for the public tree.
 *
 * A new construct needs a kind here, its name in tree.c, a Form in grammar.c, and its meaning. */
#pragma once

#include "model/formats/lan/mistakes.h"
#include "model/operators.h"

/* The comment on each kind lists its children, in the order of the text; `text` holds a word that belongs to the node
 * itself. */
typedef enum {
    NODE_ERROR, /* a declaration, clause, statement or list of parameters that could not be parsed */
    NODE_FILE,  /* IMPORTs and NETs */

    NODE_LITERAL,     /* type and value */
    NODE_NAME,        /* text; INDEX and MEMBER suffixes */
    NODE_INDEX,       /* expression */
    NODE_MEMBER,      /* text */
    NODE_CALL,        /* text; ARGUMENTS, then a MEMBER or a STREAM */
    NODE_STREAM,      /* text; the number of a copy */
    NODE_OPERATION,   /* op; operands */
    NODE_PARENTHESES, /* expression; only where they are asked for */
    NODE_ARGUMENTS,   /* expressions, or TYPEs */
    NODE_LIST,        /* expressions, or SETTINGS */
    NODE_STRING,      /* text */
    NODE_PICK,        /* LIST, INDEXes */
    NODE_EACH,        /* text; an item of a list, first, last, condition */
    NODE_LET_IN,      /* text; value, expression */
    NODE_BLOCK,       /* declarations, statements or bindings */
    NODE_SETTINGS,    /* SETTINGs */
    NODE_SETTING,     /* text; expression */
    NODE_TYPE,        /* type; an array's length */

    NODE_IMPORT, /* text */
    NODE_NET,    /* text; SETTINGS, a BLOCK of declarations */

    NODE_TOKEN,     /* ATTRIBUTEs */
    NODE_ATTRIBUTE, /* text; TYPE */
    NODE_CONST,     /* NAME, expression */
    NODE_PLACE,     /* NAME, clauses; and so the next five */
    NODE_QUEUE,
    NODE_INPUT,
    NODE_OUTPUT,
    NODE_TRANSITION,
    NODE_ACTIVITY,
    NODE_REGISTER, /* NAME, TYPE, expression or LIST, FLOW */
    NODE_GATE,     /* NAME, expression */
    NODE_PART,     /* NAME, NAME of the net, SETTINGS, a BLOCK of BINDINGs and FORs */
    NODE_INLINE_PART,
    NODE_BINDING, /* NAME, NAME */
    NODE_ORDER,   /* NAMEs */
    NODE_WATCH,   /* NAME, expression */
    NODE_CHANNEL, /* NAME, TYPE */
    NODE_STOP,    /* expression; and so the next two */
    NODE_ASSUME,
    NODE_RESOLUTION,
    NODE_UNTIMED,
    NODE_RESAMPLED,
    NODE_STEP,
    NODE_REQUIRES, /* value is a Requirement; NAMEs, or none for a whole net that is sealed */
    NODE_REQUIRES_CLOCK,
    NODE_EXTERN,   /* text; ARGUMENTS, TYPE */
    NODE_FUNCTION, /* text; ARGUMENTS of ATTRIBUTEs, TYPE, expression */
    NODE_FOR,      /* text; first, last, BLOCK */
    NODE_IF,       /* condition, BLOCK, BLOCK */

    NODE_ASSIGN,  /* op is OP_ADD, OP_SUBTRACT or OP_CONSTANT; NAME, expression */
    NODE_LET,     /* text; expression */
    NODE_OBSERVE, /* NAME, expression */
    NODE_WHILE,   /* condition, BLOCK */

    NODE_FROM, /* ARCs; and so the next */
    NODE_TO,
    NODE_ARC,    /* count, NAME, condition, BY, WHEN */
    NODE_BORROW, /* ARC */
    NODE_LOAD,   /* ARC, NAME; and so the next */
    NODE_UNLOAD,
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

    NODE_KINDS,
} NodeKind;

typedef struct Node {
    NodeKind kind : 16;
    bool implied : 1; /* not written, like the count 1 of an arc or the BLOCK around an `else if` */
    bool hidden : 1;  /* of an ATTRIBUTE */
    bool unsound : 1; /* of a NET: its braces do not match, so what stands where is a guess */
    union {
        Operator op;
        Type type;
    };
    union {
        const char *text;
        Value value;
    };
    Location location;   /* where a message about it points, such as the operator of an operation */
    uint32_t start, end; /* its span, in bytes */
    struct Node *child, *next;
} Node;

#define EACH_CHILD(item, parent) for (const Node *item = (parent)->child; item; item = item->next)

static inline const Node *node_find(const Node *parent, NodeKind kind) {
    EACH_CHILD (child, parent)
        if (child->kind == kind) return child;
    return nullptr;
}

/* Always gives a FILE that spans the text, and reports what is wrong with it. */
const Node *parse_file(Arena *arena, const Source *source, bool keeps_parentheses, Mistakes *mistakes);
/* Returns null after an error, which is left pending. */
const Node *parse_lone_expression(Arena *arena, const Source *source, Mistakes *mistakes);
