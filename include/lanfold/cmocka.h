/* An assertion for cmocka tests. Include it after <cmocka.h>.
 * SPDX-License-Identifier: GPL-3.0-or-later */
#ifndef LANFOLD_CMOCKA_H
#define LANFOLD_CMOCKA_H

#include <lanfold.h>

/* Fails unless the verdict is "equivalent", so also if it is inconclusive. */
#define assert_nets_equivalent(first, second) lan_assert_equivalent(first, second, NULL, __FILE__, __LINE__)
/* The rest is one pointer to options, which may be a compound literal with commas in it. */
#define assert_nets_equivalent_with(first, second, ...) \
    lan_assert_equivalent(first, second, (__VA_ARGS__), __FILE__, __LINE__)

static inline void lan_assert_equivalent(const LanNet *first, const LanNet *second, const LanVerifyOptions *options,
                                         const char *file, int line) {
    LanError *error = NULL;
    LanVerdict *verdict = first && second ? lan_verify(first, second, options, &error) : NULL;
    bool equivalent = verdict && verdict->verdict == LAN_EQUIVALENT;
    char *text = verdict && !equivalent ? lan_verdict_text(verdict, "first", "second") : NULL;
    if (!equivalent) print_error("%s\n", text ? text : error ? error->message : "a net is NULL");
    lan_text_free(text);
    lan_verdict_free(verdict);
    lan_error_free(error);
    if (!equivalent) _fail(file, line);
}

#endif
