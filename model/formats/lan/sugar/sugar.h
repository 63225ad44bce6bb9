/* The constructs that are short for plain elements. Reading adds those *helpers* to the net, so nothing after it has to
 * know of schedules, borrowing, groups or interruption. docs/language.md gives the translations. */
#pragma once

#include "model/formats/lan/elaborate.h"

/* Helpers finish the work of a firing before any other event sees it. */
enum { HELPER_PRIORITY = 1000000000 };

typedef struct {
    Element *activity, *position;
    Element *returning; /* holds a copy of the borrower until the token is back */
} Loan;

typedef struct Sugar {
    GHashTable *names;      /* of the helpers */
    GHashTable *attributes; /* by the name that was wanted */
    GHashTable *schedules;  /* by register */
    GHashTable *unnamed;    /* by node: the schedules that stand inside expressions, for each scope */
    GHashTable *serials;    /* by hold: the register that numbers its groups */
    GHashTable *clocks;     /* by activity, and by the expression that reads one that can be paused */
    VECTOR(struct Schedule *) timetables;
    VECTOR(Loan) loans;
    Elements interrupted, interrupters;
} Sugar;

/* helpers.c */
Sugar *sugar_of(Elaborator *elaborator);
/* A name that nothing else has. */
const char *helper_name(Elaborator *elaborator, const char *stem, const char *suffix);
/* It joins the net right after its host, or last if the host is null. */
void enlist_helper(Elaborator *elaborator, Element *helper, const Element *host);
Element *add_helper(Elaborator *elaborator, ElementKind kind, const Element *host, const char *suffix);
/* Returns its value, which starts at zero. */
const Expression *add_helper_register(Elaborator *elaborator, const Element *host, const char *suffix, Type type);
/* The condition may be null. */
Element *add_urgent_helper(Elaborator *elaborator, const Element *host, const char *suffix,
                           const Expression *condition);
/* The same attribute for the same words. */
const Attribute *helper_attribute(Elaborator *elaborator, const char *owner, const char *word, Type type);
const Expression *zero_of(Elaborator *elaborator, Type type);
void append_assignment(Elaborator *elaborator, Block *block, const Expression *target, const Expression *value);
void append_arc(Elaborator *elaborator, Arcs *arcs, Element *position, const Expression *where);
/* Once all elements are defined and in order. */
void complete_sugar(Elaborator *elaborator);

/* schedules.c */
bool is_schedule(Elaborator *elaborator, const Scope *scope, const Node *node);
/* Gives the register its type and its first value. */
void define_schedule(Definition it, const Node *call, const Type *declared);
/* Reads a register of its own. */
const Expression *schedule_meaning(Elaborator *elaborator, const Scope *scope, const Node *call);
/* If the value is that of a schedule without a name. */
void name_schedule(Elaborator *elaborator, const Expression *value, const char *name);
/* The greatest value of the schedule that the expression reads, or null if it is anything else. */
const Expression *peak_of_schedule(Elaborator *elaborator, const Expression *value);
void check_not_scheduled(Elaborator *elaborator, const Element *variable, Location location);
void complete_schedules(Elaborator *elaborator);

/* borrowing.c */
void define_borrowing(Definition it, const Node *node);
bool is_borrowed(const Elaborator *elaborator, const Element *activity, const Element *position);
void complete_loans(Elaborator *elaborator);

/* groups.c: after the event's statements and its `from`. */
void define_loading(Definition it, const Node *clause);
void define_unloading(Definition it, const Node *clause);

/* interruption.c */
void note_interruption(Elaborator *elaborator, Element *taker, Element *activity);
const Expression *remaining_stay(Elaborator *elaborator, Element *activity);
/* Makes a condition that reads `remaining` linear in the clock, by asking first whether the activity is paused. */
const Expression *split_on_pauses(Elaborator *elaborator, const Expression *condition);
void complete_interruptions(Elaborator *elaborator);
