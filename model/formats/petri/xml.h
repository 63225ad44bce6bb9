/* An XML document as a light tree. Namespaces are dropped, and no entity or outside file is ever loaded. */
#pragma once

#include "support/diagnostic.h"

typedef struct Tag {
    const char *name;
    const char *text;        /* trimmed; "" if there is none */
    const char **attributes; /* name, value, name, value, ... */
    uint32_t attribute_count, line;
    struct Tag *child, *next;
} Tag;

typedef VECTOR(const Tag *) Tags;

#define EACH_TAG(item, parent) for (const Tag *item = (parent)->child; item; item = item->next)

/* Returns the root, or null after an error. */
const Tag *xml_read(Arena *arena, const Source *source, const char *text, size_t length, LanError **error);

bool tag_is(const Tag *tag, const char *name);
/* These take a null tag, and give null for what is not there. */
const Tag *tag_child(const Tag *tag, const char *name);
const char *tag_attribute(const Tag *tag, const char *name);

/* Appends formatted text with the arguments escaped. */
void xml_append(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
