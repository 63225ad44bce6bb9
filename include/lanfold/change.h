/* Checked optimization, and scripts. Part of <lanfold.h>. */
#ifndef LANFOLD_CHANGE_H
#define LANFOLD_CHANGE_H

#include "analysis.h"
#include "verify.h"

LAN_BEGIN_DECLARATIONS

/* A net that was made from another. It must not outlive the nets that it was given, and owns those that it made. */
typedef struct {
    const LanNet *original, *net;
    LanComplexity before, after;
    const LanOptimized *optimized; /* if the optimizer made it */
    double seconds;                /* of processor time that the optimizer took */
    const LanVerdict *verdict;     /* NULL until it is checked */
    const LanError *unchecked;     /* in place of a verdict: the original's run failed, which proves nothing */
    bool speed_does_more;          /* it was optimized for size, and would have fewer events if it were for speed */
    size_t steps_proved;           /* of the optimizer's, by the check */
} LanChange;

LanChange *lan_change_new(const LanNet *original, const LanNet *net, LanError **error);
LanChange *lan_change_optimize(const LanNet *original, const LanOptimizeOptions *options, LanError **error);
/* Verifies the net against the original, at the level of the rules that made it. A difference is a verdict, not an
 * error. If `written` is given, it is the net as `.lan` text, and is read back and checked in the net's place. */
bool lan_change_check(LanChange *change, const char *written, const LanVerifyOptions *options, LanError **error);
void lan_change_free(LanChange *change);

/* lan_change_optimize and lan_change_check in one call, which fails if the nets differ. */
LanChange *lan_optimize_checked(const LanNet *net, const LanOptimizeOptions *optimizing,
                                const LanVerifyOptions *checking, LanError **error);

/* An operation or a rule on each line. */
typedef struct {
    const char *name; /* stands for the file in messages; without `text`, it is the path to read */
    const char *text;
    const LanSetting *files; /* names and texts of nets, which are looked for first, and then beside the script */
    size_t file_count;
} LanScript;

/* An error without a place of its own gets the script's name and line. The result is not yet checked. */
LanChange *lan_script_apply(const LanScript *script, const LanModel *model, LanError **error);
/* The script that makes the optimized net from the model again; for lan_text_free. `model` may be NULL. */
char *lan_script_text(const LanOptimized *optimized, const LanModel *model);

LAN_END_DECLARATIONS

#endif
