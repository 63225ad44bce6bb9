/* Fuses a transition into the start of the activity with unlimited servers behind it. starts.c has the argument. */
#include "transforms/rules/conditions.h"
#include "transforms/rules/exact/starts.h"
#include "transforms/rules/rules.h"

bool fuse_into_start(Rewrite *rewrite, Element *subject) {
    if (!subject->from.count) return decline(rewrite, "an activity that takes nothing needs servers");
    Element *activity = sole_successor(rewrite, subject);
    if (!activity || !can_be_its_start(rewrite, subject, activity, UNLIMITED)) return false;

    make_it_the_start(rewrite, subject, activity);
    rewrite_changed(rewrite, activity);
    return true;
}
