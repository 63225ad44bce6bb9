/* The lossless tree, and the way back from a net to its declarations. */
#include "tests/support/support.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef const LanSyntaxNode Node;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LanSyntax, lan_syntax_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LanSourceMap, lan_source_map_free)

static LanSyntax *tree_of(const char *bytes, size_t length) {
    LanError *error = nullptr;
    LanSyntax *syntax = lan_syntax_parse(bytes, length, "test.lan", &error);
    assert_no_error(error);
    return syntax;
}

static LanSyntax *tree(const char *source) { return tree_of(source, strlen(source)); }

static LanSourceMap *map_of(const Net *net) {
    LanError *error = nullptr;
    LanSourceMap *map = lan_net_source_map(net, &error);
    assert_no_error(error);
    return map;
}

static const char *spelling(const LanSyntax *syntax, Node *node) {
    LanSpan span = lan_syntax_span(node);
    return arena_text(test_arena(), lan_syntax_text(syntax, nullptr) + span.start, span.end - span.start);
}

static bool is_kind(Node *node, const char *kind) { return !g_strcmp0(lan_syntax_kind(node), kind); }

static GStrv repository_models(void) {
    static GStrv paths;
    if (!paths) {
        const char *list = shell("find $ROOT/examples $ROOT/tests -name '*.lan' | sort").out;
        paths = arena_own(test_arena(), g_strsplit(g_strchomp((char *)text("%s", list)), "\n", -1),
                          (GDestroyNotify)g_strfreev);
    }
    assert_true(g_strv_length(paths) > 80);
    return paths;
}

static const char *as_saved_on_windows(const char *source) {
    g_autoptr(GString) saved = g_string_new(source);
    g_string_replace(saved, "\n", "\r\n", 0);
    return text(BYTE_ORDER_MARK "%s", saved->str);
}

/* Checks that the children cover the node in order, and that only the file has trivia at its edges. */
static void append_leaves(const LanSyntax *syntax, Node *node, GString *out) {
    LanSpan span = lan_syntax_span(node);
    size_t count = lan_syntax_child_count(node);
    assert_non_null(lan_syntax_kind(node));
    assert_int_equal(span.start, out->len);

    if (lan_syntax_parent(node)) {
        assert_true(span.start < span.end);
        assert_false(lan_syntax_is_trivia(lan_syntax_child(node, 0)));
        assert_false(lan_syntax_is_trivia(lan_syntax_child(node, count - 1)));
    }
    if (lan_syntax_parent(node) && !count) {
        assert_ptr_equal(lan_syntax_node_at(syntax, span.end - 1), node);
        g_string_append_len(out, lan_syntax_text(syntax, nullptr) + span.start, (gssize)(span.end - span.start));
    }

    for (size_t i = 0; i < count; i++) {
        assert_ptr_equal(lan_syntax_parent(lan_syntax_child(node, i)), node);
        append_leaves(syntax, lan_syntax_child(node, i), out);
    }
    assert_int_equal(span.end, out->len);
}

static void assert_lossless(const char *bytes, size_t length) {
    g_autoptr(LanSyntax) syntax = tree_of(bytes, length);
    g_autoptr(GString) out = g_string_new(nullptr);
    append_leaves(syntax, lan_syntax_root(syntax), out);
    assert_int_equal(out->len, length);
    assert_memory_equal(out->str, bytes, length);
}

TEST(every_model_comes_back_byte_for_byte) {
    for (GStrv path = repository_models(); *path; path++) {
        const char *source = file_text(*path), *saved = as_saved_on_windows(source);
        assert_lossless(source, strlen(source));
        assert_lossless(saved, strlen(saved));
    }
}

static void mutate(GString *source, GRand *random) {
    static const char *const pieces[] = {
        "{", "}", "(",  ")", "[",    "]",      "\n",    "\r",     ";", ",",        "=",
        "#", "`", "\"", "$", " if ", " else ", " for ", "\nnet ", "é", "\xC2\xA0", BYTE_ORDER_MARK};
    gssize at = g_rand_int_range(random, 0, (int)source->len + 1);
    gssize run = g_rand_int_range(random, 1, 12);
    int choice = g_rand_int_range(random, 0, 40);

    if (choice == 0) g_string_truncate(source, (gsize)at);
    else if (choice == 1) g_string_insert_c(source, at, g_rand_boolean(random) ? '\0' : '\xFF');
    else if (choice < 16) g_string_erase(source, at, MIN(run, (gssize)source->len - at));
    else g_string_insert(source, at, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
}

TEST(damaged_models_come_back_too_and_are_refused_alike) {
    GStrv paths = repository_models();
    for (uint32_t seed = 0; seed < sample_count(2000); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) source = g_string_new(file_text(paths[seed % g_strv_length(paths)]));
        for (uint32_t i = 0; i <= seed % 5; i++) mutate(source, random);
        assert_lossless(source->str, source->len);

        g_autoptr(LanSyntax) syntax = tree_of(source->str, source->len);
        const LanError *expected = lan_syntax_errors(syntax);
        if (!expected) continue;

        g_autoptr(LanError) error = nullptr;
        assert_null(lan_net_parse(source->str, source->len, "test.lan", nullptr, &error));
        for (const LanError *found = error; expected; expected = expected->next, found = found->next) {
            assert_non_null(found);
            assert_string_equal(found->message, expected->message);
            assert_int_equal(found->column, expected->column);
        }
    }
}

TEST(text_past_a_limit_comes_back_too) {
    g_autofree char *deep = g_strnfill(5000, '('), *braces = g_strnfill(5000, '}');
    g_autoptr(GString) many = g_string_new("net a {\n");
    for (int i = 0; i < 1000; i++) g_string_append(many, "queue q capacity *\n");

    const char *sources[] = {"", "# only a comment", text("net a { watch w = %s }\nnet b {}", deep), braces, many->str};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        const char *source = g_strchomp((char *)text("%s", sources[i]));
        assert_lossless(source, strlen(source));
    }
}

/* Like `call(f ( ... ))`, without trivia. */
static const char *outline(const LanSyntax *syntax, Node *node) {
    if (!lan_syntax_child_count(node)) return spelling(syntax, node);

    const char *all = "";
    for (size_t i = 0; i < lan_syntax_child_count(node); i++) {
        Node *child = lan_syntax_child(node, i);
        if (!lan_syntax_is_trivia(child)) all = text("%s%s%s", all, *all ? " " : "", outline(syntax, child));
    }
    return text("%s<%s>", lan_syntax_kind(node), all);
}

static void assert_outline(const char *declarations, const char *expected) {
    g_autoptr(LanSyntax) syntax = tree(text("net n { %s }", declarations));
    assert_string_equal(outline(syntax, lan_syntax_root(syntax)), text("file<net<net n block<{ %s }>>>", expected));
}

TEST(nodes_span_exactly_what_was_written) {
    assert_outline("const c = (a + 1) * -b.x",
                   "const<const name<c> = operation<parentheses<( operation<name<a> + literal<1>> )> * "
                   "operation<- name<b . member<x>>>>>");
    assert_outline("register r: real[2] = [1, 2] flow 0", "register<register name<r> : type<real [ literal<2> ]> = "
                                                          "list<[ literal<1> , literal<2> ]> flow<flow literal<0>>>");
    assert_outline("activity a { from q[i], 2 p; delay erlang(2) @ \"s\" }",
                   "activity<activity name<a> { from<from arc<name<q index<[ name<i> ]>>> , arc<literal<2> name<p>>> ; "
                   "delay<delay call<erlang arguments<( literal<2> )> stream<@ \"s\">>> }>");
    assert_outline("part p = N(k = 1) { a = b }", "part<part name<p> = name<N> settings<( setting<k = literal<1>> )> "
                                                  "block<{ binding<name<a> = name<b>> }>>");
    assert_outline("if a {} else if b {}", "if<if name<a> block<{ }> else if<if name<b> block<{ }>>>");
}

TEST(an_error_node_spans_only_the_item_that_failed) {
    assert_outline("quue q; input i", "error<quue q> ; input<input name<i>>");
    assert_outline("activity a { delay f(1\n to q }",
                   "activity<activity name<a> { error<delay f ( 1> to<to arc<name<q>>> }>");
    assert_outline("transition t { to q\n input i",
                   "transition<transition name<t> { to<to arc<name<q>>>> input<input name<i>>");
}

/* Of the nearest node of this kind around the first `needle`. */
static const char *comments(const char *source, const char *needle, const char *kind) {
    g_autoptr(LanSyntax) syntax = tree(source);
    Node *node = lan_syntax_node_at(syntax, (size_t)(strstr(source, needle) - source));
    while (node && !is_kind(node, kind)) node = lan_syntax_parent(node);
    assert_non_null(node);

    const char *all = "";
    for (size_t i = 0; lan_syntax_comment(node, i); i++)
        all = text("%s%s", all, spelling(syntax, lan_syntax_comment(node, i)));
    return all;
}

TEST(comments_belong_to_their_declarations) {
    const char *plain = "#1\nnet n { #2\n  queue first #3\n  #4\n\n  #5\n  #6\n  queue second; queue third; #7\n"
                        "  activity fourth {\n    #8\n    delay 1 } #9\n}";
    const char *sources[] = {plain, as_saved_on_windows(plain)};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        assert_string_equal(comments(sources[i], "net", "net"), "#1");
        assert_string_equal(comments(sources[i], "first", "queue"), "#3");
        assert_string_equal(comments(sources[i], "second", "queue"), "#5#6");
        assert_string_equal(comments(sources[i], "third", "queue"), "#7");
        assert_string_equal(comments(sources[i], "fourth", "activity"), "#9");
        assert_string_equal(comments(sources[i], "delay", "delay"), "#8");
    }
}

TEST(utf16_is_given_back_as_utf8) {
    static const char bytes[] = "\xFF\xFEn\0e\0t\0 \0\xE9\0{\0}\0";
    g_autoptr(LanSyntax) syntax = tree_of(bytes, sizeof bytes - 1);
    assert_null(lan_syntax_errors(syntax));
    assert_string_equal(spelling(syntax, lan_syntax_root(syntax)), "net é{}");
}

static Node *first_name(Node *declaration) {
    size_t at = 0;
    while (at < lan_syntax_child_count(declaration) && !is_kind(lan_syntax_child(declaration, at), "name")) at++;
    return lan_syntax_child(declaration, at);
}

static void assert_declares(const LanDeclaration *declaration, const char *name, Location location) {
    if (!declaration) FAIL("`%s` has no declaration", name);
    assert_string_equal(declaration->file, location.source->name);
    assert_in_range(location.offset, declaration->span.start, declaration->span.end - 1);

    const char *word = spelling(declaration->syntax, lan_syntax_child(first_name(declaration->node), 0));
    if (*word != '`') assert_contains(name, word);
}

static void assert_all_are_traced(const Net *net) {
    g_autoptr(LanSourceMap) map = map_of(net);
    const Element *host = nullptr;
    EACH (element, net->elements) {
        const LanDeclaration *declaration = lan_element_declaration(map, element->id);
        if (!declaration && g_str_has_prefix(element->location.source->text + element->location.offset, "schedule("))
            continue;
        assert_declares(declaration, element->name, element->location);

        /* The port of a part is a plain queue. */
        bool is_inner_port =
            element->part && (is_kind(declaration->node, "input") || is_kind(declaration->node, "output"));
        bool is_helper = host && host->location.offset == element->location.offset &&
                         g_str_has_prefix(element->name, host->name) && element->name[strlen(host->name)] == '.';
        if (!is_helper) host = element;
        bool is_interrupted = element->kind == ELEMENT_QUEUE && element->key && is_kind(declaration->node, "activity");
        if (!is_helper && !is_interrupted)
            assert_string_equal(is_inner_port ? "queue" : lan_syntax_kind(declaration->node), element_keyword(element));

        const Part *part = element->part;
        for (const LanExpansion *expansion = declaration->expansion; expansion; expansion = expansion->outer) {
            if (!expansion->part) continue;
            if (!part) FAIL("`%s` does not lie in `%s`", element->name, expansion->part);
            assert_string_equal(expansion->part, part->name);
            part = part->parent;
        }
        assert_null(part);
    }
    EACH (channel, net->channels)
        assert_declares(lan_channel_declaration(map, channel->name), channel->name, channel->location);
}

TEST(each_element_and_channel_leads_to_its_declaration) {
    unsigned read = 0;
    for (GStrv path = repository_models(); *path; path++) {
        const char *saved = as_saved_on_windows(file_text(*path));
        g_autoptr(LanError) error = nullptr;
        g_autoptr(LanNet) net = lan_net_parse(saved, strlen(saved), *path, nullptr, &error);
        if (net) assert_all_are_traced(net);
        read += net != nullptr;
    }
    assert_true(read > 80);
}

/* Like "queue q < 2@3 < p@1": the declaration, and each turn or instance with its line. */
static const char *chain(const LanDeclaration *declaration) {
    const char *all = spelling(declaration->syntax, declaration->node);
    for (const LanExpansion *at = declaration->expansion; at; at = at->outer)
        all = text("%s < %s@%u", all, at->part ? at->part : text("%d", (int)at->turn), lan_syntax_line(at->node));
    return all;
}

TEST(a_declaration_has_its_parts_and_turns_and_survives_copying) {
    const char *inner = scratch_file("inner.lan", "net Inner {\n for k in 5..6 { queue q[2 * k] }\n"
                                                  " transition t { do { observe seen = 1 } } }");
    const char *source = "import \"inner.lan\"\nnet outer {\n for i in 1..2 {\n part p[i] = Inner }\n output done }";
    LanError *error = nullptr;
    Net *original = lan_net_parse(source, strlen(source), scratch_path("outer.lan"), nullptr, &error);
    Net *copy = lan_net_copy(original);
    assert_no_error(error);
    lan_net_free(original);

    uint32_t id = net_find_element(copy, "p[2].q[10]")->id;
    g_autoptr(LanSourceMap) map = map_of(copy);
    lan_net_free(copy);

    const LanDeclaration *declaration = lan_element_declaration(map, id);
    assert_string_equal(chain(declaration), "queue q[2 * k] < 5@2 < p[2]@4 < 2@3");
    assert_string_equal(declaration->file, inner);
    assert_string_equal(declaration->expansion->outer->file, scratch_path("outer.lan"));
    assert_string_equal(chain(lan_channel_declaration(map, "p[1].seen")), "observe seen = 1 < p[1]@4 < 1@3");
    assert_string_equal(chain(lan_channel_declaration(map, "done")), "output done");
}

TEST(what_no_text_declared_is_not_in_the_map) {
    g_autoptr(LanSourceMap) imported = map_of(parse("<pnml><net id='n'><place id='p'/></net></pnml>"));
    assert_null(lan_element_declaration(imported, 0));

    Net *net = parse("queue q");
    lan_net_watch_all(net);
    net_add_element(net, ELEMENT_QUEUE, "made", net->elements.items[0]->location);
    g_autoptr(LanSourceMap) map = map_of(net);
    assert_non_null(lan_element_declaration(map, 0));
    assert_null(lan_element_declaration(map, 1));
    assert_true(lan_net_has_channel(net, "q.length"));
    assert_null(lan_channel_declaration(map, "q.length"));
}

TEST(null_and_indices_out_of_range_give_empty_answers) {
    g_autoptr(LanError) no_text = nullptr, no_net = nullptr;
    assert_null(lan_syntax_parse(nullptr, 0, nullptr, &no_text));
    assert_contains(no_text->message, "NULL");
    assert_null(lan_net_source_map(nullptr, &no_net));
    assert_contains(no_net->message, "NULL");

    size_t length = 1;
    assert_false(lan_syntax_text(nullptr, &length) || length || lan_syntax_errors(nullptr) || lan_syntax_root(nullptr));
    assert_false(lan_syntax_kind(nullptr) || lan_syntax_span(nullptr).end || lan_syntax_line(nullptr));
    assert_false(lan_syntax_parent(nullptr) || lan_syntax_child(nullptr, 0) || lan_syntax_comment(nullptr, 0));
    assert_false(lan_syntax_is_trivia(nullptr) || lan_syntax_node_at(nullptr, 0));
    assert_false(lan_element_declaration(nullptr, 0) || lan_channel_declaration(nullptr, "x"));
    lan_syntax_free(nullptr);
    lan_source_map_free(nullptr);

    g_autoptr(LanSyntax) syntax = tree("net a {}");
    g_autoptr(LanSourceMap) map = map_of(parse("queue q"));
    Node *root = lan_syntax_root(syntax);
    assert_false(lan_syntax_node_at(syntax, 8) || lan_syntax_node_at(syntax, SIZE_MAX));
    assert_false(lan_syntax_child(root, 1) || lan_syntax_comment(root, SIZE_MAX));
    assert_false(lan_element_declaration(map, 1) || lan_channel_declaration(map, nullptr) ||
                 lan_channel_declaration(map, "q"));
}

RUN_TESTS(T(every_model_comes_back_byte_for_byte), T(damaged_models_come_back_too_and_are_refused_alike),
          T(text_past_a_limit_comes_back_too), T(nodes_span_exactly_what_was_written),
          T(an_error_node_spans_only_the_item_that_failed), T(comments_belong_to_their_declarations),
          T(utf16_is_given_back_as_utf8), T(each_element_and_channel_leads_to_its_declaration),
          T(a_declaration_has_its_parts_and_turns_and_survives_copying), T(what_no_text_declared_is_not_in_the_map),
          T(null_and_indices_out_of_range_give_empty_answers))
