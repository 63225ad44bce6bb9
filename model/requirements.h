/* What a net's rules assumed, and its text states with `requires`. Reading and the operations both hold a net to it. */
#pragma once

#include "model/net.h"

typedef enum { CONTACT_PUT, CONTACT_TAKE, CONTACT_OTHER } ContactKind;

/* One place at which an arc, an expression or a statement names an element. */
typedef struct {
    Element *target;
    ContactKind kind;
    Location location;
} Contact;

typedef void ContactVisitor(void *context, Contact contact);

/* Neither enters gates. */
void visit_contacts(const Element *user, ContactVisitor *visit, void *context);
void visit_expression_contacts(const Expression *expression, ContactVisitor *visit, void *context);

const char *requirement_word(Requirement requirement);
/* Fails if the requirement rules this contact out, for all but the net that states it. */
void check_outside_contact(Requirement requirement, Contact contact, LanError **error);
/* Whether its capacity and order agree with what is required of it. */
bool has_required_shape(const Element *element);
/* Fails at a position whose capacity or order is against what is required of it. */
void check_required_shapes(const Net *net, LanError **error);
/* Fails if the net requires the next-event clock. */
bool allows_fixed_step(const Net *net, LanError **error);
