/* The Model Checking Contest's nets against published answers. LANFOLD_SAMPLES is the most states to explore. */
#include "analyzer/linear/kernel.h"
#include "tests/support/corpus.h"

static const Net *contest_net(GHashTable *row) {
    return read_net(corpus_path(text("mcc/%s.pnml", cell(row, "instance"))), "");
}

static Basis checked_basis(const Sparse *rows, uint32_t count, uint32_t columns, Arena *arena) {
    Basis basis;
    assert_true(kernel_basis(rows, count, columns, nullptr, arena, &basis, &(LanError *){nullptr}));
    int64_t *sums = NEW_ARRAY(arena, int64_t, columns);
    EACH (vector, basis.vectors) {
        EACH (factor, vector)
            EACH (entry, rows[factor.index]) sums[entry.index] += factor.value * entry.value;
        EACH (factor, vector)
            EACH (entry, rows[factor.index]) assert_int_equal(sums[entry.index], 0);
    }
    return basis;
}

TEST(flows_and_semiflows_have_their_sizes) {
    Rows rows = corpus_rows("mcc/answers.tsv");
    unsigned compared = 0;
    EACH (row, rows) {
        Arena *arena = arena_new();
        const Incidence *incidence = incidence_new(contest_net(row), arena);
        Sparse *effects = NEW_ARRAY(arena, Sparse, incidence->moves.count);
        for (uint32_t i = 0; i < incidence->moves.count; i++) effects[i] = incidence->moves.items[i].effect;
        Basis places = checked_basis(incidence->rows, incidence->places.count, incidence->moves.count, arena), minimal;
        assert_int_equal(places.vectors.count, cell_number(row, "place_flows"));
        assert_int_equal(checked_basis(effects, incidence->moves.count, incidence->places.count, arena).vectors.count,
                         cell_number(row, "transition_flows"));
        if (g_ascii_isdigit(*cell(row, "minimal_place_semiflows")) &&
            minimal_semiflows(&places, incidence->places.count, arena, &minimal)) {
            assert_int_equal(minimal.vectors.count, cell_number(row, "minimal_place_semiflows"));
            compared++;
        }
        arena_release(arena);
    }
    print_message("semiflows compared on %u nets\n", compared);
    assert_true(compared > rows.count / 2);
}

TEST(state_spaces_are_the_contests) {
    Rows rows = corpus_rows("mcc/answers.tsv");
    EACH (row, rows) {
        if (cell_number(row, "states") < 1 || g_ascii_strtod(cell(row, "states"), nullptr) > sample_count(500000))
            continue;
        LanExploration *found = lan_explore(contest_net(row), 0, &(LanError *){nullptr});
        assert_int_equal(found->states, cell_number(row, "states"));
        assert_int_equal(found->edges, cell_number(row, "edges"));
        assert_int_equal(found->max_in_place, cell_number(row, "max_in_place"));
        assert_string_equal(found->deadlock ? "TRUE" : "FALSE", cell(row, "deadlock"));
        lan_exploration_free(found);
    }
}

RUN_CORPUS_TESTS(T(flows_and_semiflows_have_their_sizes), T(state_spaces_are_the_contests))
