/* The errors of one reading, of which each mistake should cause exactly one.
 *
 * Reading goes by pieces: declarations, clauses and statements. Within a piece the first error stays pending and later
 * ones are ignored, so that code may carry on and check once. After the piece it is reported, and the next piece starts
 * clean. A piece that needs something that has failed fails too, but silently. */
#pragma once

#include "support/diagnostic.h"

enum { MOST_ERRORS = 20 };
/* An error costs a pass over its line even if it is dropped, so reading gives up after this many. */
enum { MOST_DROPPED = 200 };

typedef struct {
    LanError *pending; /* what `fail` is given */
    LanError *reported;
    unsigned count, dropped;
    bool halted; /* reading must end, so an error stays pending for good */
    Arena *arena;
    GHashTable *doubted;
} Mistakes;

Mistakes mistakes_new(Arena *arena);
/* Moves the pending error, if there is one, to the end of those reported. */
void mistakes_report(Mistakes *mistakes);
/* Forgets the pending error, as one that follows from another. */
void mistakes_drop(Mistakes *mistakes);
/* Gives the caller all errors. Returns whether there were none. */
bool mistakes_hand_over(Mistakes *mistakes, LanError **error);

/* For a piece that depends on a mistake that has been reported. Returns false. */
bool fail_silently(Mistakes *mistakes);
bool is_failing_silently(const Mistakes *mistakes);
/* Like `fail`, and ends the reading. */
bool fail_over_limit(Mistakes *mistakes, Location location, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Ends the reading if `used` bytes are over the budget. */
bool is_within_budget(Mistakes *mistakes, size_t used, size_t budget, Location location);

/* A word is in doubt if a mistake may have kept it from being declared, so that it is no further error if it is
 * unknown. A keyword in doubt says that such a declaration may be lost, and with it whatever it would have brought. */
void doubt_word(Mistakes *mistakes, const char *word);
/* All the words of a text that could not be read. */
void doubt_text(Mistakes *mistakes, const Source *source, uint32_t start, uint32_t end);
/* For a name such as `cpu[1].in`: whether any word of it is. */
bool is_in_doubt(const Mistakes *mistakes, const char *name);
