#include "model/formats/petri/xml.h"

#include "support/budget.h"
#include "support/files.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <string.h>

/* libxml2 compares each attribute of a tag with all others before we see it, so a tag's length needs a limit too. */
enum { DEEPEST_TAG = 250, MOST_TAG_ATTRIBUTES = 1000, LONGEST_TAG = 512 << 10, LONGEST_TEXT = 8 << 20 };

typedef struct {
    Arena *arena;
    const Source *source;
    LanError **error;
    xmlParserCtxt *parser;
    GString *text; /* text arrives in pieces */
    Tag *open[DEEPEST_TAG + 1], **next;
    unsigned depth;
    unsigned skipped; /* the depth inside a tag that only describes the drawing */
    size_t budget;    /* of memory */
    size_t pending;   /* bytes given to the parser since it last reported anything */
} TreeBuilder;

static Location current_line(const TreeBuilder *builder) {
    return (Location){builder->source, (uint32_t)xmlSAX2GetLineNumber(builder->parser), 0};
}

static void refuse(TreeBuilder *builder, const char *message) {
    fail(builder->error, current_line(builder), "%s", message);
    xmlStopParser(builder->parser);
}

/* libxml2 describes an attribute by five pointers: name, prefix, namespace, value, and the value's end. */
static void start_tag(void *context, const xmlChar *name, [[maybe_unused]] const xmlChar *prefix,
                      [[maybe_unused]] const xmlChar *space, [[maybe_unused]] int space_count,
                      [[maybe_unused]] const xmlChar **spaces, int attribute_count, [[maybe_unused]] int defaulted,
                      const xmlChar **attributes) {
    TreeBuilder *builder = context;
    if (builder->depth + builder->skipped >= DEEPEST_TAG)
        refuse(builder, "tags are nested over the limit of 250 levels");
    if (attribute_count > MOST_TAG_ATTRIBUTES) refuse(builder, "this tag is over the limit of 1000 attributes");
    if (arena_size(builder->arena) > builder->budget) fail_over_budget(builder->error, current_line(builder));
    builder->pending = 0;
    if (builder->skipped || *builder->error || g_str_equal(name, "graphics")) {
        builder->skipped++;
        return;
    }
    Tag *tag = *builder->next = builder->open[builder->depth++] = NEW(builder->arena, Tag);
    *tag = (Tag){.name = (const char *)name,
                 .text = "",
                 .attribute_count = (uint32_t)attribute_count,
                 .line = current_line(builder).line};
    tag->attributes = NEW_ARRAY(builder->arena, const char *, 2 * (size_t)attribute_count);
    for (size_t i = 0; i < tag->attribute_count; i++, attributes += 5) {
        tag->attributes[2 * i] = (const char *)attributes[0];
        tag->attributes[2 * i + 1] =
            arena_text(builder->arena, (const char *)attributes[3], (size_t)(attributes[4] - attributes[3]));
    }
    builder->next = &tag->child;
    builder->text->len = 0;
}

static void end_tag(void *context, [[maybe_unused]] const xmlChar *name, [[maybe_unused]] const xmlChar *prefix,
                    [[maybe_unused]] const xmlChar *space) {
    TreeBuilder *builder = context;
    builder->pending = 0;
    if (builder->skipped) {
        builder->skipped--;
        return;
    }
    Tag *tag = builder->open[--builder->depth];
    if (builder->text->len) tag->text = g_strchomp(arena_text(builder->arena, builder->text->str, builder->text->len));
    builder->next = &tag->next;
    builder->text->len = 0;
}

static void add_text(void *context, const xmlChar *text, int length) {
    TreeBuilder *builder = context;
    for (; !builder->text->len && length && g_ascii_isspace(*text); length--) text++;
    if (length && !builder->skipped) g_string_append_len(builder->text, (const char *)text, length);
    if (builder->text->len > LONGEST_TEXT)
        fail(builder->error, current_line(builder), "this text is over the limit of 8 MiB");
    builder->pending = 0;
}

static void refuse_entity(void *context, [[maybe_unused]] const xmlChar *name, [[maybe_unused]] int type,
                          [[maybe_unused]] const xmlChar *public_id, [[maybe_unused]] const xmlChar *system_id,
                          [[maybe_unused]] xmlChar *content) { // NOLINT(readability-non-const-parameter)
    refuse(context, "entity declarations are not read\nwrite the text out");
}

static void record_error(void *context, xmlError *problem) {
    TreeBuilder *builder = context;
    if (problem->level == XML_ERR_WARNING || problem->domain == XML_FROM_NAMESPACE) return;
    g_autofree char *message = g_strchomp(g_strdup(problem->message));
    fail(builder->error, (Location){builder->source, (uint32_t)problem->line, 0}, "bad XML: %s", message);
}

const Tag *xml_read(Arena *arena, const Source *source, const char *text, size_t length, LanError **error) {
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startElementNs = start_tag,
                             .endElementNs = end_tag,
                             .characters = add_text,
                             .cdataBlock = add_text,
                             .entityDecl = refuse_entity,
                             .serror = (xmlStructuredErrorFunc)record_error};
    g_autoptr(GString) pieces = g_string_new(nullptr);
    Tag *root = nullptr;
    TreeBuilder builder = {
        .arena = arena, .source = source, .error = error, .text = pieces, .next = &root, .budget = reading_budget()};
    xmlInitParser();
    /* Errors of decoding bypass the parser's own handler. This setting is per thread. */
    xmlStructuredErrorFunc outer_handler = xmlStructuredError;
    void *outer_context = xmlStructuredErrorContext;
    xmlSetStructuredErrorFunc(&builder, handler.serror);
    int start = (int)MIN(length, 4);
    builder.parser = xmlCreatePushParserCtxt(&handler, &builder, text, start, nullptr);
    arena_own(arena, builder.parser, (GDestroyNotify)xmlFreeParserCtxt); /* it holds the names of the tags */
    /* An editor that changes the encoding adds its mark, and leaves the declaration as it was. */
    xmlCtxtUseOptions(builder.parser, XML_PARSE_NONET | XML_PARSE_NOENT |
                                          (has_byte_order_mark(text, length) ? XML_PARSE_IGNORE_ENC : 0));
    for (size_t done = (size_t)start, piece = 0; done < length && !*error; done += piece) {
        piece = MIN(length - done, 1 << 16);
        if (builder.pending > LONGEST_TAG + piece) refuse(&builder, "this tag or comment is over the limit of 512 KiB");
        else xmlParseChunk(builder.parser, text + done, (int)piece, done + piece == length);
        builder.pending += piece;
    }
    xmlFreeDoc(builder.parser->myDoc);
    xmlSetStructuredErrorFunc(outer_context, outer_handler);
    if (!root || builder.depth) fail(error, (Location){source, 1, 0}, "bad XML: the document is incomplete");
    return *error ? nullptr : root;
}

bool tag_is(const Tag *tag, const char *name) { return tag->name[0] == name[0] && g_str_equal(tag->name, name); }

const Tag *tag_child(const Tag *tag, const char *name) {
    if (!tag) return nullptr;
    EACH_TAG (child, tag)
        if (tag_is(child, name)) return child;
    return nullptr;
}

const char *tag_attribute(const Tag *tag, const char *name) {
    for (size_t i = 0; tag && i < tag->attribute_count; i++)
        if (tag->attributes[2 * i][0] == name[0] && g_str_equal(tag->attributes[2 * i], name))
            return tag->attributes[2 * i + 1];
    return nullptr;
}

void xml_append(GString *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(out, text);
}
