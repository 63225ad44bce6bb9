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
    const struct Scope *parent; /* NULL at the edge of a net */
    const char *prefix;
    const Part *part; /* NULL in the outermost net */
    const Expansion *expansion;
} Scope;

typedef enum { SYMBOL_VALUE, SYMBOL_ELEMENT, SYMBOL_BINDING, SYMBOL_PART } SymbolKind;

typedef struct {
    const Scope *owner; /* NULL for elements and parts, which go by their full names */
    const char *name;
    SymbolKind kind;
    bool busy, defined;
    bool began_in_passing; /* that arena was in use when its definition began */
    bool broken;           /* by a mistake, so that whatever uses it fails silently */
    Location location;
    const Node *node; /* what defines it, read in `scope` */
    const Scope *scope;
    const Expression *value;
    Element *element;
    Parameter *parameter;
    const Node *inner; /* the declaration that a binding or an argument stands in for */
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
    bool expanding;                /* the resolution is settled */
    const Node *resolution, *step; /* the outermost net's declarations */
    Element *drawing;              /* the event being defined, and its draws so far */
    unsigned draws;
} Elaborator;

/* What an expression may do where it stands. */
enum { MAY_DRAW = 1, MAY_READ_TOKEN = 2, IS_CONDITION = 4, MAY_READ_BLOCKED = 8 };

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
 * `bringer` (which may be NULL) could have brought it; then the piece fails silently. */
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
/* The name with its indices worked out, up to the suffix `stop`. */
const char *spell_name(Elaborator *elaborator, const Scope *scope, const Node *name, const Node *stop);
/* The lasting name, with the scope's prefix. */
const char *full_name(Elaborator *elaborator, const Scope *scope, const Node *name);
Element *symbol_element(Elaborator *elaborator, Symbol *symbol);
Element *resolve_element(Elaborator *elaborator, const Scope *scope, const Node *name);
const Attribute *resolve_attribute(Elaborator *elaborator, const Node *named);
/* Has expressions made in this arena from now on. Returns the one before. */
Arena *use_arena(Elaborator *elaborator, Arena *arena);
/* Guards a definition made on first use against cycles. */
bool enter_definition(Elaborator *elaborator, Symbol *symbol);
void leave_definition(Elaborator *elaborator, Symbol *symbol);
bool count_step(Elaborator *elaborator, uint64_t steps, Location location);

/* meaning.c */
const Expression *symbol_value(Elaborator *elaborator, Symbol *symbol);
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
Channel *declare_channel(Elaborator *elaborator, const Scope *scope, LanChannelKind kind, const char *name,
                         Location location);
void unify_channel_types(Elaborator *elaborator);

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
