/* The form in which a net goes into a chain. */
#pragma once

#include "model/net.h"

/* For a net without dropped channels: an output becomes an observation, and each comparison a draw as below. */
void put_in_markov_form(Net *net, LanError **error);
/* `uniform(a, b) < x` and its like as a `bernoulli`; any other node as it is. */
const Expression *as_discrete_draw(Builder *builder, const Expression *node);
/* Its value means nothing. */
Statement observation_of(Builder *builder, Channel *channel);
/* Makes the entry once for each token of the arc. */
Statement for_each_token(Builder *builder, const Arc *arc, Statement entry);
