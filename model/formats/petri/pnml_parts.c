/* The parts of a PNML node, and what becomes of those that are not read. Tools add tags of their own, so one that is
 * unknown is judged by the words in its name. */
#include "model/formats/petri/pnml.h"

#include <string.h>

bool is_one_of(const char *name, const char *const *names) {
    while (*names && !g_str_equal(name, *names)) names++;
    return *names;
}

bool is_true(const char *text) { return text && (!g_ascii_strcasecmp(text, "true") || g_str_equal(text, "1")); }

const char *label_text(const Tag *label) {
    const Tag *text = tag_child(label, "text");
    if (!text) text = tag_child(label, "value");
    const char *found = text ? text->text : tag_attribute(label, "value");
    if (!found && label) found = label->text;
    return found && *found ? found : nullptr;
}

const Tag *tool_block(const Tag *owner, const char *tool) {
    if (!owner) return nullptr;
    EACH_TAG (block, owner)
        if (tag_is(block, "toolspecific") && !g_strcmp0(tag_attribute(block, "tool"), tool)) return block;
    return nullptr;
}

const char *block_property(const Tag *block, const char *key) {
    if (!block) return nullptr;
    EACH_TAG (child, block)
        if (!g_strcmp0(tag_attribute(child, "key"), key) && *child->text) return child->text;
    return nullptr;
}

static const char *owner_has(Reader *reader, const Tag *owner, const char *part) {
    const char *id = tag_attribute(owner, "id");
    return arena_printf(reader->petri->arena, "%s `%s` has %s", owner->name, id ? id : "", part);
}

#define WHAT_IS_READ "\nit reads place/transition nets and their stochastic kin"
#define UNKNOWN_TIMING "a net with timing in an unknown notation"
#define KIND_REFUSAL "this is %s, which Lanfold cannot represent: %s"

void refuse_part(Reader *reader, const Tag *owner, uint32_t line, const char *part) {
    fail(reader->petri->error, petri_line(reader->petri, line), "%s, which Lanfold cannot represent" WHAT_IS_READ,
         owner_has(reader, owner, part));
}

void refuse_kind(Reader *reader, const char *kind, const Tag *owner, uint32_t line, const char *part) {
    fail(reader->petri->error, petri_line(reader->petri, line), KIND_REFUSAL WHAT_IS_READ, kind,
         owner_has(reader, owner, part));
}

void refuse_timing(Reader *reader, const char *kind, const Tag *owner, uint32_t line, const char *part) {
    petri_lose_timing(reader->petri, line, KIND_REFUSAL, kind, owner_has(reader, owner, part));
}

/* Whether a word of the name, as in `firingTime` or `firing_time`, begins with one of the stems. */
static bool has_word(const char *name, const char *const *stems) {
    for (const char *at = name; *at; at++) {
        if (at > name && g_ascii_isalpha(at[-1]) && !g_ascii_isupper(*at)) continue;
        for (const char *const *stem = stems; *stem; stem++)
            if (!g_ascii_strncasecmp(at, *stem, strlen(*stem))) return true;
    }
    return false;
}

#define HAS_WORD(name, ...) has_word(name, (const char *const[]){__VA_ARGS__, nullptr})

bool is_decoration(const char *name) {
    return IS_ONE_OF(name, "name", "toolspecific", "stategroup", "variables", "silent", "invisible", "timestamp") ||
           HAS_WORD(name, "comment", "description", "documentation", "note", "label", "final", "graphic", "offset",
                    "position", "layout", "font", "author", "creat", "modif", "meta");
}

static bool speaks_of_timing(const char *name) {
    return HAS_WORD(name, "time", "timing", "delay", "rate", "duration", "distribution", "interval", "eft", "lft",
                    "probab", "stochastic", "server", "immediate", "urgent", "invariant");
}

/* Returns whether the name speaks of behaviour, and so was refused. */
static bool refuse_by_name(Reader *reader, const Tag *owner, uint32_t line, const char *name, const char *part) {
    if (HAS_WORD(name, "guard", "condition")) refuse_kind(reader, "a net with guards on data", owner, line, part);
    else if (speaks_of_timing(name)) refuse_timing(reader, UNKNOWN_TIMING, owner, line, part);
    else if (HAS_WORD(name, "marking", "initial", "token", "weight", "capacity", "bound", "inscription", "multiplicity",
                      "priorit", "inhibit", "reset", "type", "kind", "arc", "include", "import", "instance",
                      "reference", "fusion", "continuous", "fluid"))
        refuse_part(reader, owner, line, part);
    else return false;
    return true;
}

static bool shows_colours(const Tag *owner, const Tag *tag) {
    if (tag_is(owner, "place") && tag_is(tag, "type") && !label_text(tag)) return true;
    return IS_ONE_OF(tag->name, "hlinitialMarking", "hlinscription", "structure", "multiset", "variable", "expression",
                     "tuple") ||
           tag_child(tag, "structure");
}

static bool is_default(const char *text) {
    return !*text || !g_ascii_strcasecmp(text, "false") || !g_ascii_strcasecmp(text, "normal");
}

/* An empty tag may be a flag, unless it is a guard. */
static bool says_nothing(const Tag *tag) {
    const char *text = label_text(tag);
    if (tag_is(tag, "tagged")) return !is_true(text);
    return text ? is_default(text) : !tag->child && HAS_WORD(tag->name, "guard", "condition");
}

/* A tag like <property key="delay"> is known by its key. */
static const char *meaning_of(const Tag *tag) {
    static const char *const keys[] = {"key", "name", "id"};
    bool is_keyed = HAS_WORD(tag->name, "propert", "attribute", "param", "feature");
    for (size_t i = 0; is_keyed && i < G_N_ELEMENTS(keys); i++)
        if (tag_attribute(tag, keys[i])) return tag_attribute(tag, keys[i]);
    return tag->name;
}

/* Returns whether the tag, or one inside it, was refused. */
static bool refuse_if_meaningful(Reader *reader, const Tag *owner, const Tag *tag) {
    const char *name = meaning_of(tag);
    if (is_decoration(name) || says_nothing(tag)) return false;
    g_autofree char *part = g_strdup_printf("<%s>", name);
    bool is_arc = tag_attribute(tag, "source") && tag_attribute(tag, "target");
    bool is_inscription = tag_is(owner, "arc") && tag_is(tag, "annotation");

    if (shows_colours(owner, tag)) refuse_kind(reader, "a coloured net", owner, tag->line, part);
    else if (is_arc || is_inscription || tag_is(tag, "tagged")) refuse_part(reader, owner, tag->line, part);
    else if (!refuse_by_name(reader, owner, tag->line, name, part)) {
        bool refused = false;
        EACH_TAG (child, tag) refused |= refuse_if_meaningful(reader, owner, child);
        return refused;
    }
    return true;
}

void judge_tag(Reader *reader, const Tag *owner, const Tag *tag) {
    /* Declarations matter only through the nodes that use them. */
    if (is_decoration(tag->name) || tag_is(tag, "declaration") || says_nothing(tag)) return;
    if (!refuse_if_meaningful(reader, owner, tag)) petri_note(reader->petri, "<%s> is passed over", tag->name);
}

/* Whether a number other than 0 stands in or under a tag that speaks of timing. */
static bool holds_timing(const Tag *tag, bool under_timing) {
    const char *name = meaning_of(tag), *text = label_text(tag);
    if (is_decoration(name)) return false;
    under_timing |= speaks_of_timing(name);
    if (under_timing && text && g_ascii_strtod(text, nullptr) != 0) return true;
    EACH_TAG (child, tag)
        if (holds_timing(child, under_timing)) return true;
    return false;
}

void judge_block(Reader *reader, const Tag *owner, const Tag *block) {
    const char *tool = tag_attribute(block, "tool");
    EACH_TAG (child, block)
        if (holds_timing(child, false))
            refuse_timing(reader, UNKNOWN_TIMING, owner, child->line,
                          arena_printf(reader->petri->arena, "<%s> of %s", meaning_of(child), tool ? tool : "a tool"));
}

void judge_parts(Reader *reader, const Tag *owner, const char *const *read) {
    EACH_TAG (child, owner)
        if (!is_one_of(child->name, read) && petri_may_go_on(reader->petri, child->line))
            judge_tag(reader, owner, child);

    for (size_t i = 0; i < owner->attribute_count; i++) {
        const char *name = owner->attributes[2 * i], *value = owner->attributes[2 * i + 1];
        bool is_read = IS_ONE_OF(name, "id", "source", "target") || (tag_is(owner, "arc") && g_str_equal(name, "type"));
        if (is_read || is_decoration(name)) continue;
        if (g_str_equal(name, "guard") ? !*value || is_true(value) : is_default(value)) continue;
        refuse_by_name(reader, owner, owner->line, name,
                       arena_printf(reader->petri->arena, "the attribute `%s`", name));
    }
}
