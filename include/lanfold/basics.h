/* Errors, texts and lists of names. Part of <lanfold.h>. */
#ifndef LANFOLD_BASICS_H
#define LANFOLD_BASICS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define LANFOLD_VERSION "0.1.0"

/* clang-format off */
#ifdef __cplusplus
#define LAN_BEGIN_DECLARATIONS extern "C" { _Pragma("GCC visibility push(default)")
#define LAN_END_DECLARATIONS _Pragma("GCC visibility pop") }
#else
#define LAN_BEGIN_DECLARATIONS _Pragma("GCC visibility push(default)")
#define LAN_END_DECLARATIONS _Pragma("GCC visibility pop")
#endif
/* clang-format on */

LAN_BEGIN_DECLARATIONS

typedef struct LanError {
    char *message;
    char *hint;            /* the likely fix, or NULL */
    char *file;            /* or NULL */
    unsigned line, column; /* from 1; 0 if unknown */
    char *excerpt;         /* the text of that line, or NULL */
    unsigned excerpt_column;
    bool in_run;           /* the net was read, and failed when it was run */
    struct LanError *next; /* a further error from the same reading, which this one owns */
} LanError;

/* For a caller's own errors. What follows the first line is the hint. */
LanError *lan_error_new(const char *text);
void lan_error_free(LanError *error);

void lan_text_free(char *text);

typedef struct {
    const char *const *items;
    size_t count;
} LanNames;

/* In C, a list that lasts to the end of the block: LAN_NAMES("a", "b"). */
#define LAN_NAMES(...) \
    ((LanNames){(const char *[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *)})

/* Only for a list that a call says to free with it. */
void lan_names_free(LanNames *names);

typedef struct {
    const char *name, *value;
} LanSetting;

/* Is told what the user should know while a workflow goes on. Either function may be NULL. */
typedef struct {
    void (*note)(void *context, const char *text);
    void (*warn)(void *context, const LanError *error); /* of an error that only leaves a part of the work out */
    void *context;
} LanListener;

LAN_END_DECLARATIONS

#endif
