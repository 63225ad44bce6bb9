/* Turns seize / work / release around a pool of N tokens into one activity with N servers.
 *
 * The seize is the activity's start, or a transition that can be fused into it. Each of the N tokens is then in the
 * pool or in the activity, so the pool counts the free servers. Nothing sees the pool or the attributes of its tokens.
 */
#include "transforms/rules/conditions.h"
#include "transforms/rules/exact/starts.h"
#include "transforms/rules/rules.h"

static Element *find_pool(Rewrite *rewrite, const Element *seize, const Element *work) {
    EACH (arc, seize->from)
        if (only_user(rewrite->uses, arc.position, USE_PUTS) == work && moves_one(seize->from, arc.position) &&
            moves_one(work->to, arc.position) && !may_give_working_token(rewrite, seize, arc.position))
            return arc.position;

    decline(rewrite, "it takes from no pool that `%s` alone refills", work->name);
    return nullptr;
}

bool pool_to_servers(Rewrite *rewrite, Element *subject) {
    Element *work = subject->kind == ELEMENT_ACTIVITY ? subject : sole_successor(rewrite, subject);
    Element *pool = work ? find_pool(rewrite, subject, work) : nullptr;
    if (!pool) return false;

    int64_t size = marking_size(&pool->initial);
    sight_fold(rewrite, subject, subject == work ? 2 : 4);
    if (subject->match) return decline(rewrite, "it has a `match`");
    if (!is_plain_queue(rewrite, pool) || !starts_empty(rewrite, work) ||
        (subject != work && !can_be_its_start(rewrite, subject, work, size)))
        return false;

    if (subject != work) make_it_the_start(rewrite, subject, work);
    rewrite_remove(rewrite, pool);
    work->from = arcs_without(rewrite->net->arena, work->from, pool);
    work->to = arcs_without(rewrite->net->arena, work->to, pool);
    limit_servers(rewrite, work, size);
    return true;
}
