/* One web page that shows a net, its results and a run to replay. Part of <lanfold.h>. */
#ifndef LANFOLD_REPORT_H
#define LANFOLD_REPORT_H

#include "json.h"

LAN_BEGIN_DECLARATIONS

typedef struct {
    LanRunOptions run;     /* with LAN_UNTIL_STOP, the report picks a time that the net reaches within a moment */
    const char *titles[2]; /* by default the nets' names */
    LanDrawOptions draw;
    bool optimize;     /* shows the optimized net as the second */
    LanLevel preserve; /* for that, and for the comparison of two nets */
    double effort;     /* of the comparison, as in LanVerifyOptions */
    LanNames sweep;    /* as for lan_sweep_parse; needs the `model` that the net was read from */
    const LanModel *model;
    bool verbose; /* as in LanExperimentOptions */
    LanListener listener;
    LanWording wording;
} LanReportOptions;

typedef struct LanReport LanReport;

/* `second` may be NULL. A part that cannot be had, such as the results of a net that fails, shows its error, and the
 * rest stands. It needs Graphviz's `dot` on the PATH. */
LanReport *lan_report(const LanNet *first, const LanNet *second, const LanReportOptions *options, LanError **error);
/* The page, and the data that it draws itself from; for lan_text_free. */
char *lan_report_html(const LanReport *report);
char *lan_report_json(const LanReport *report);
void lan_report_free(LanReport *report);

LAN_END_DECLARATIONS

#endif
