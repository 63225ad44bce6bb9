/* Ways through expressions, statements and elements, so that no analysis has to know every field. */
#pragma once

#include "model/net.h"

/* The part that an expression plays in its element. */
typedef enum {
    ROLE_CONSTANT, /* a capacity, priority or initial value */
    ROLE_CONDITION,
    ROLE_WHERE,
    ROLE_TAKE_COUNT,
    ROLE_PUT_COUNT,
    ROLE_WEIGHT,
    ROLE_RATE,
    ROLE_DELAY,
    ROLE_UNTIL,
    ROLE_PAUSE,
    ROLE_KEY,
    ROLE_FLOW,
} Role;

typedef void SlotVisitor(void *context, Role role, const Expression **slot);
typedef void StatementVisitor(void *context, Statement *statement);
typedef void NodeVisitor(void *context, const Expression *node);
typedef const Expression *NodeMapper(void *context, const Expression *node);

/* Every expression of the element outside its statements. */
void visit_clauses(Element *element, SlotVisitor *visit, void *context);
/* Every statement, outer ones first. */
void visit_block(Block block, StatementVisitor *visit, void *context);
void visit_statements(const Element *element, StatementVisitor *visit, void *context);
/* Every node, outer ones first and from left to right. Does not enter gates. */
void visit_nodes(const Expression *expression, NodeVisitor *visit, void *context);
/* The same, with each gate followed by its condition. */
void visit_nodes_and_gates(const Expression *expression, NodeVisitor *visit, void *context);
/* The nodes that the statement itself reads: not its target, nor those of the statements inside it. */
void visit_reads(const Statement *statement, NodeVisitor *visit, void *context);
/* Every node of the element, in clauses and statements, targets included. */
void visit_element_nodes(const Element *element, NodeVisitor *visit, void *context);

/* Rebuilds from the leaves up; what `map` leaves alone is shared. `map` must keep types. */
const Expression *map_expression(Builder *builder, const Expression *expression, NodeMapper *map, void *context);
/* Maps every expression of the element in place, targets included. */
void map_element(Builder *builder, Element *element, NodeMapper *map, void *context);
void map_watches_and_stops(Builder *builder, NodeMapper *map, void *context);
void map_net(Builder *builder, NodeMapper *map, void *context);

/* Keeps the statements for which `keep`, which may change them, returns true. Inner ones are asked first. */
void filter_block(Block *block, bool (*keep)(void *context, Statement *statement), void *context);
Block copy_block(Arena *arena, Block block);
/* Turns the statement into one that only computes its value, for the sake of the draws in it. */
void keep_only_draws(Builder *builder, Statement *statement);
