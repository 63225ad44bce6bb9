/* From syntax to the flat net, in two passes. The first expands parts, `for` and `if` and declares every name; the
 * second gives each declaration its meaning. Constants, registers and gates are defined on first use. */
#pragma once

#include "model/formats/lan/source.h"
#include "model/formats/lan/syntax.h"
#include "model/requirements.h"

enum { MOST_EXPANSION_STEPS = 12000000, DEEPEST_PART = 100, DEEPEST_EXPANSION = 1000, MOST_CELLS = 1 << 24 };
enum { RECENT_USES = 8 };

/* A net being instantiated, one turn of a `for`, or a block of statements. */
typedef struct Scope {
    const struct Scope *parent; /* Null at the edge of a net */
    const char *prefix;
    const Part *part; /* Null in the outermost net */
    const Expansion *expansion;
} Scope;

typedef enum { SYMBOL_VALUE, SYMBOL_ELEMENT, SYMBOL_BINDING, SYMBOL_PART, SYMBOL_FUNCTION } SymbolKind;

typedef struct {
    const Scope *owner; /* Null for elements and parts, which go by their full names */
    const char *name;
    SymbolKind kind;
    bool busy, defined;
    bool is_parameter;     /* of any net, so that its value may be a formula, which each use works out afresh */
    bool began_in_passing; /* that arena was in use when its definition began */
    bool broken;           /* by a mistake, so that whatever uses it fails silently */
    Location location;
    const Node *node; /* what defines it, read in `scope` */
    const Scope *scope;
    const Expression *value;
    Element *element;
    Parameter *parameter;
    const Expressions *variables; /* of a function */
    const Node *inner;            /* the declaration that a binding or an argument stands in for */
} Symbol;

typedef VECTOR(Symbol *) Symbols;

/* The elements and bindings of one instance of a net. */
typedef struct {
    uint32_t first, end;
    Symbols bindings;
} Extent;

/* A declaration that waits for the second pass. */
typedef struct {
    const Node *node;
    const Scope *scope;
    Symbol *symbol;
    Channel *channel;
    const Extent *extent; /* of the net that an `order` or a `requires` stands in */
} Pending;

/* An element that the reader adds; see sugar/sugar.h. */
typedef struct {
    Element *element;
    const Element *host;
    const Scope *scope; /* of the host, if that is declared */
} Helper;

/* What failures.c keeps from one error to the next. */
typedef struct {
    GHashTable *failed;              /* pieces */
    GHashTable *passed_over;         /* pieces whose words are in doubt, and channels that got no type */
    GHashTable *suspects;            /* the declarations that were used just before an error */
    const void *recent[RECENT_USES]; /* those that this piece used last */
    unsigned uses;
    bool is_name_unknown; /* that is what the pending error says */
} Failures;

typedef struct {
    Builder builder;
    Net *net;
    const LanReadOptions *options;
    Mistakes *mistakes;
    LanError **error; /* the pending one */
    Failures failures;
    Arena *scratch;
    Arena *lasting, *passing; /* the net's own, and one for indices and ranges, of which only the values count */
    unsigned structural_depth;
    GHashTable *literals, *nets, *symbols, *attributes, *channels, *externals;
    GHashTable *claims; /* by element: what parts require of it */
    GString *name;
    VECTOR(Pending) pending;
    uint64_t steps, cells, gate_terms;
    size_t budget; /* of memory */
    unsigned depth, block_depth, part_depth;
    bool has_functions;
    bool expanding;                /* the resolution is settled */
    const Node *resolution, *step; /* the outermost net's declarations */
    Element *drawing;              /* the event being defined, and its draws so far */
    unsigned draws;
    const Expansion *expansion; /* in which the declaration that is being read stands */
    unsigned rights;            /* of the expression that is being read */
    const Scope *variables;     /* while `to` is read: the scope of the statements that come before it */
    uint32_t declared_channels; /* by the first pass */
    struct Families *families;
    struct Sugar *sugar;
    VECTOR(Helper) helpers;
} Elaborator;

/* What an expression may do where it stands. */
enum { MAY_DRAW = 1, MAY_READ_TOKEN = 2, IS_CONDITION = 4, MAY_READ_BLOCKED = 8, MAY_READ_TAKEN = 16 };
enum {
    CLAUSE_RIGHTS = MAY_READ_TOKEN | MAY_READ_TAKEN | IS_CONDITION,
    STATEMENT_RIGHTS = MAY_DRAW | MAY_READ_TOKEN | MAY_READ_TAKEN
};

Elaborator elaborator_new(Net *net, Arena *scratch, Mistakes *mistakes);
/* `nets` maps names to NODE_NETs. After a mistake the net is fit only to be freed. */
void elaborate(Net *net, Arena *scratch, GHashTable *nets, const Node *model, const LanReadOptions *options,
               Mistakes *mistakes);

/* failures.c */
/* Whether the piece is worth reading. It is not if it has failed before, in another turn or instance, and then fails
 * silently. */
bool begin_piece(Elaborator *elaborator, const Node *piece);
/* Reports its error, if it has one, so that the next piece starts clean. Returns whether it had none. */
bool end_piece(Elaborator *elaborator, const Node *piece);
/* The same for a piece that declares names, which are in doubt if it fails. */
bool end_declaring_piece(Elaborator *elaborator, const Node *piece);
/* Fails silently if it is broken. */
bool use_symbol(Elaborator *elaborator, const Symbol *symbol);
/* Whether an unknown name is worth an error. It is not if it is in doubt, or if a lost declaration with the keyword
 * `bringer` (which may be null) could have brought it; then the piece fails silently. */
bool is_news(Elaborator *elaborator, const char *name, const char *bringer);
/* Like fail_unknown, and puts the name's last word in doubt. */
void refuse_unknown(Elaborator *elaborator, Location location, const char *what, const Suggestion *suggestion,
                    const char *advice);
/* The pending error may come from this word not being declared, so only the first such error counts. */
void blame_word(Elaborator *elaborator, const char *word);
/* Fails unless the net has a `step`. */
void require_grid(Elaborator *elaborator, Location location, const char *refusal);

static inline void note_use(Elaborator *elaborator, const void *declaration) {
    Failures *failures = &elaborator->failures;
    if (declaration) failures->recent[failures->uses++ % RECENT_USES] = declaration;
}

/* scope.c */
GHashTable *symbol_table_new(Arena *arena);
Scope *scope_inside(Elaborator *elaborator, const Scope *parent);
Symbol *declare_symbol(Elaborator *elaborator, const Scope *owner, const char *name, SymbolKind kind,
                       Location location);
Symbol *find_symbol_in(Elaborator *elaborator, const Scope *owner, const char *name);
Symbol *find_symbol(Elaborator *elaborator, const Scope *scope, const char *name);
/* The name with its indices, which must be constants, worked out. */
const char *spell_name(Elaborator *elaborator, const Scope *scope, const Node *name);
/* The lasting name, with the scope's prefix. */
const char *full_name(Elaborator *elaborator, const Scope *scope, const Node *name);
const char *prefixed_name(Elaborator *elaborator, const Scope *scope, const char *text, Location location);
Element *symbol_element(Elaborator *elaborator, Symbol *symbol);
Element *resolve_element(Elaborator *elaborator, const Scope *scope, const Node *name);
/* The same, once the name is spelt. */
Element *resolve_spelt(Elaborator *elaborator, const Scope *scope, const Node *name, const char *text);
/* What its own declaration says, whether or not it has been defined. */
const Node *declaration_of(Elaborator *elaborator, const Element *element);
bool may_be_full(Elaborator *elaborator, const Element *position);
const Attribute *resolve_attribute(Elaborator *elaborator, const Node *named);
/* Has expressions made in this arena from now on. Returns the one before. */
Arena *use_arena(Elaborator *elaborator, Arena *arena);
/* Guards a definition made on first use against cycles. */
bool enter_definition(Elaborator *elaborator, Symbol *symbol);
void leave_definition(Elaborator *elaborator, Symbol *symbol);
bool count_step(Elaborator *elaborator, uint64_t steps, Location location);

static inline Builder *builder_at(Elaborator *elaborator, const Node *node) {
    elaborator->builder.at = node->location;
    return &elaborator->builder;
}

/* Stands for what has failed. */
static inline const Expression *placeholder(Elaborator *elaborator) { return make_int(&elaborator->builder, 0); }

/* For lists that last only while an expression is read. */
static inline Arena *fleeting_arena(const Elaborator *elaborator) {
    return elaborator->structural_depth ? elaborator->passing : elaborator->scratch;
}

/* families.c */
typedef enum { AMONG_VALUES, AMONG_ELEMENTS, AMONG_CHANNELS } Among;

/* What a written name stands for. */
typedef struct {
    Names members;           /* one, unless an index is computed */
    const Expression *index; /* then: of the member that is meant, from 0. It may be out of range */
    const Node *rest;        /* the indices into an array or a table */
} Reference;

Reference read_reference(Elaborator *elaborator, const Scope *scope, const Node *name, Among among);
/* The same outside an expression, with an index that is checked. */
Reference reference_within(Elaborator *elaborator, const Scope *scope, const Node *name, Among among, unsigned rights);
/* Its index, which ends the run if it is out of range. */
const Expression *checked_index(Elaborator *elaborator, const Expression *index, uint32_t count);

/* parameters.c */
const Expression *symbol_value(Elaborator *elaborator, Symbol *symbol);
/* The same at a use, where a formula draws from streams of its own. */
const Expression *use_value(Elaborator *elaborator, Symbol *symbol, const Node *name);

const Expression *given_meaning(Elaborator *elaborator, const Scope *scope, const Node *call);

/* functions.c */
const char *function_symbol_name(Elaborator *elaborator, const char *name);
/* The net's own function that is called, or null. */
Symbol *own_function(Elaborator *elaborator, const Scope *scope, const Node *call);
void define_function(Elaborator *elaborator, Symbol *function);
const Expression *call_function(Elaborator *elaborator, Symbol *function, const Node *call, Expressions arguments);
const Expression *let_meaning(Elaborator *elaborator, const Scope *scope, const Node *let);
const Expression *new_variable(Elaborator *elaborator, const char *name, Type type);

/* lists.c */
typedef void TurnVisitor(void *context, const Scope *turn, const Node *item, const Expression *filter, int64_t index);
/* For an EACH, visits each turn that its condition may let through; `filter` is null if it surely does. Any other item
 * is one turn, with the index -1. */
void visit_turns(Elaborator *elaborator, const Scope *scope, const Node *item, TurnVisitor *visit, void *context);
/* The items of a LIST, any of which may be a row. */
Expressions list_items(Elaborator *elaborator, const Scope *scope, const Node *list);
/* Of constants, or of rows with constant indices. Null after an error. */
const Table *table_of_items(Elaborator *elaborator, Expressions items, Location location);
/* Null after an error, as where an index is not constant. */
const Table *table_of_row(Elaborator *elaborator, const Expression *row);
const Table *converted_table(Elaborator *elaborator, const Table *table, Type type);
const Expression *whole_table(Elaborator *elaborator, const Table *table);
Expressions cells_of_table(Elaborator *elaborator, const Table *table);
const Expression *list_meaning(Elaborator *elaborator, const Scope *scope, const Node *list);
const Expression *pick_meaning(Elaborator *elaborator, const Scope *scope, const Node *pick);
/* Appends the INDEXes from `suffix` on. */
const Expression *index_into(Elaborator *elaborator, const Scope *scope, const Expression *row, const Node *suffix);

/* aggregates.c: null unless the call is of a function over a list, a table or an array. */
const Expression *aggregate_meaning(Elaborator *elaborator, const Scope *scope, const Node *call);
void offer_aggregates(Suggestion *suggestion);

/* column.c */
const Expression *column_meaning(Elaborator *elaborator, const Node *call);

/* meaning.c */
/* These two check no rights. Only the first may give a row. */
const Expression *any_meaning(Elaborator *elaborator, const Scope *scope, const Node *node);
const Expression *meaning(Elaborator *elaborator, const Scope *scope, const Node *node);
/* Fails if it is a row. */
const Expression *require_single(Elaborator *elaborator, const Expression *expression);
/* Returns whether it is a constant, whose parameters are then frozen. Otherwise it has left no trace. */
bool is_structural(Elaborator *elaborator, const Scope *scope, const Node *node, const char *what, Type type,
                   Value *value);
/* Fails if it does more than that. */
const Expression *within_rights(Elaborator *elaborator, const Expression *expression, unsigned rights);
const Expression *settle_clock(Elaborator *elaborator, const Expression *node);
const Expression *elaborate_expression(Elaborator *elaborator, const Scope *scope, const Node *node, unsigned rights);
const Expression *elaborate_as(Elaborator *elaborator, const Scope *scope, const Node *node, unsigned rights,
                               Type type);
const Expression *elaborate_constant(Elaborator *elaborator, const Scope *scope, const Node *node, const char *what);
const Expression *elaborate_constant_as(Elaborator *elaborator, const Scope *scope, const Node *node, const char *what,
                                        Type type);
/* A constant that shapes the net, so that the parameters in it are frozen. */
Value elaborate_structural(Elaborator *elaborator, const Scope *scope, const Node *node, const char *what, Type type);
const char *next_stream(Elaborator *elaborator, const Scope *scope, const Node *drawing);

/* statements.c */
Block elaborate_block(Elaborator *elaborator, const Scope *scope, const Node *block);
/* Its variables are declared in `scope` itself. */
Block elaborate_statements(Elaborator *elaborator, const Scope *scope, const Node *block);
/* Appends a `let`, and returns its variable. */
const Expression *hoist(Elaborator *elaborator, Block *block, const char *name, const Expression *value);
/* The value as it is before the statements: the same if it is a constant, else a variable. */
const Expression *hoist_to_front(Elaborator *elaborator, Block *block, const char *name, const Expression *value);
Channel *declare_channel(Elaborator *elaborator, const Scope *scope, LanChannelKind kind, const char *name,
                         Location location);
void unify_channel_types(Elaborator *elaborator);

/* An element that is being defined. */
typedef struct {
    Elaborator *elaborator;
    const Scope *scope;
    Element *element;
} Definition;

/* arcs.c */
typedef enum { ARC_PUTS, ARC_TAKES, ARC_INTERRUPTS /* takes, and may do so from an activity */ } ArcUse;

/* An arc as it is written. */
typedef struct {
    const Expression *count;
    const Expression *condition, *index; /* either may be null */
    Element *only;                       /* without an index */
    Elements positions;                  /* with one */
} Branching;

/* These two are for a position without a computed index, which is null after an error. */
Element *plain_position(Definition it, const Node *name, ArcUse use);
Arc plain_arc(Definition it, const Node *node, ArcUse use);
Branching read_branching(Definition it, const Node *arc, ArcUse use);
/* One arc for each position, whose count is 0 unless it is the one that is meant. */
void add_branches(Elaborator *elaborator, Arcs *arcs, Branching branching);
/* The arc's `where` and `by`, or null. Bare attributes are those of the token taken from `owner`, if that is given. */
const Expression *picking_of(Definition it, const Node *arc, Element *position, Element *owner);
void define_taking(Definition it, const Node *arc);
/* Once all clauses are there: fails where `taken` reads a token that is not taken, or not yet. */
void check_taken(Definition it);
/* With each gate that it reads replaced by its condition. */
const Expression *without_gates(Builder *builder, const Expression *expression);

/* routing.c: after the statements that come before it. */
void define_putting(Definition it, const Node *arc);

/* elements.c */
void define_element(Elaborator *elaborator, Symbol *symbol);
void check_binding(Elaborator *elaborator, Symbol *binding, const Scope *inner_scope);

/* claims.c */
/* For a `requires` line, before any `order` is applied. */
void stake_claims(Elaborator *elaborator, const Pending *line);
void check_contact_from(Elaborator *elaborator, const Scope *scope, Contact contact);
/* Once everything is defined. */
void check_claims(Elaborator *elaborator);

/* expand.c */
void expand_model(Elaborator *elaborator, const Node *model);
