/* Lanfold: analyses, transforms and runs Logic Activity Networks.
 * SPDX-License-Identifier: GPL-3.0-or-later
 *
 * A function that can fail takes `LanError **error`, which must point at NULL. On failure it returns NULL or false and
 * leaves an error there for the caller to free. Nothing here prints or exits. A zeroed options struct, or NULL, gives
 * the defaults. Any other NULL, or an index out of range, is an error or gives an empty answer. Threads may share a net
 * that none of them changes. */
#ifndef LANFOLD_H
#define LANFOLD_H

#include "lanfold/analysis.h"
#include "lanfold/basics.h"
#include "lanfold/change.h"
#include "lanfold/debug.h"
#include "lanfold/draw.h"
#include "lanfold/experiment.h"
#include "lanfold/files.h"
#include "lanfold/inspect.h"
#include "lanfold/json.h"
#include "lanfold/net.h"
#include "lanfold/operations.h"
#include "lanfold/optimize.h"
#include "lanfold/report.h"
#include "lanfold/run.h"
#include "lanfold/solve.h"
#include "lanfold/verify.h"

#include "lanfold/syntax.h"

#endif
