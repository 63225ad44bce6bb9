/* The runtime's structures against plain lists. */
#include "engine/runtime/ballot.h"
#include "engine/runtime/calendar.h"
#include "engine/runtime/schedule.h"
#include "tests/support/support.h"

static Machine *empty_machine(void) { return machine_new(&(Value){}, 1, nullptr); }

static int64_t next_delay(uint64_t *random, unsigned pattern, int64_t serial) {
    uint64_t bits = spawn_bits(random);
    switch (pattern) {
    case 0: return (int64_t)(bits % 1000000000);
    case 1: return (int64_t)(bits % 3);
    case 2: return (int64_t)(bits >> (14 + spawn_bits(random) % 50));
    case 3: return 1000 * (40000 - serial);
    default: return bits % 100 ? 256 * (int64_t)(bits % 7) : INT64_C(1) << 40;
    }
}

TEST(a_schedule_gives_rows_by_time_and_then_by_entry) {
    for (unsigned pattern = 0; pattern < 5; pattern++) {
        Machine *machine = empty_machine();
        Value schedule[SCHEDULE_WORDS] = {};
        uint64_t random = pattern;
        int64_t now = 0, entered = 0, left = 0, last_serial = -1, last_due = 0;
        while (left < 40000) {
            /* The number of rows swells and ebbs. */
            if (entered < 40000 && (entered == left || spawn_bits(&random) % 100 < (entered / 5000 % 2 ? 35 : 80))) {
                schedule_push(machine, schedule, now + next_delay(&random, pattern, entered), 2)[SCHEDULE_VALUES]
                    .integer = entered;
                entered++;
                schedule_first_due(machine, schedule, now, 2);
                continue;
            }
            int64_t due = schedule_first_due(machine, schedule, now, 2);
            assert_true(due >= now && due != NEVER);
            now = due;
            if (!schedule[RING_COUNT].bits) continue;
            int64_t serial = ring_row(schedule, 0, 2)[SCHEDULE_VALUES].integer;
            assert_true(due > last_due || serial > last_serial);
            last_serial = serial, last_due = due, left++;
            ring_drop_front(schedule, 1);
        }
        assert_int_equal(schedule_first_due(machine, schedule, now, 2), NEVER);
        machine_free(machine);
    }
}

static void change_timer(Calendar calendar, int64_t *dues, int64_t now, uint64_t *random) {
    uint32_t slot = (uint32_t)(spawn_bits(random) % calendar.size);
    int64_t delay = (int64_t)(spawn_bits(random) >> (1 + spawn_bits(random) % 63));
    int64_t due = spawn_bits(random) % 20 ? clamped_sum(now, delay) : MAX(now - delay % 9, 0);

    bool hastens = spawn_bits(random) % 2;
    if (hastens) calendar_hasten(calendar, slot, due);
    else if (dues[slot] == NEVER) calendar_start(calendar, slot, due);
    else calendar_set(calendar, slot, due);
    dues[slot] = hastens ? MIN(dues[slot], due) : due;
}

/* The times reach from overdue to the end of the clock, so the base has to move both ways. */
TEST(a_calendar_gives_timers_by_time_and_then_by_slot) {
    for (uint64_t seed = 0; seed < 900; seed++) {
        uint32_t size = 1U << seed % 9;
        Calendar calendar = {NEW_ARRAY(test_arena(), Value, (size_t)CALENDAR_WORDS_PER_SLOT * size), size};
        int64_t *dues = NEW_ARRAY(test_arena(), int64_t, size), now = 0;
        calendar_reset(calendar);
        for (uint32_t slot = 0; slot < size; slot++) dues[slot] = NEVER;

        uint64_t random = seed;
        for (int turn = 0; turn < 300; turn++) {
            while (spawn_bits(&random) % 100 < 45) change_timer(calendar, dues, now, &random);
            uint32_t first = 0;
            for (uint32_t slot = 0; slot < size; slot++) {
                assert_int_equal(calendar_due(calendar, slot), dues[slot]);
                if (dues[slot] < dues[first]) first = slot;
            }
            assert_int_equal(calendar_first(calendar, now), dues[first]);
            if (dues[first] == NEVER) continue;

            now = MAX(now, dues[first]);
            assert_int_equal(calendar_first(calendar, now), dues[first]);
            assert_int_equal(key_slot(calendar, first_key(calendar)), first);
            calendar_clear(calendar, first);
            dues[first] = NEVER;
        }
    }
}

TEST(a_ballot_picks_what_adding_one_by_one_picks) {
    enum { SIZE = 256 };
    Value words[BALLOT_WORDS_PER_MEMBER * SIZE] = {};
    Ballot ballot = {words, SIZE};
    double weights[SIZE] = {}, sums[SIZE];
    uint64_t random = 1;
    for (int turn = 0; turn < 50000; turn++) {
        size_t member = spawn_bits(&random) % SIZE;
        double scale = turn / 5000 % 2 ? ldexp(1, (int)(spawn_bits(&random) % 80) - 40) : 1;
        weights[member] = turn % 3 != 1 ? scale * 0.1 * (double)(1 + member % 7) : 0;
        ballot_set(ballot, member, (Value){.real = weights[member]});
        for (size_t i = 0; i < SIZE; i++) sums[i] = (i ? sums[i - 1] : 0) + weights[i];

        /* Half of the points lie within a few roundings of a border. */
        double total = sums[SIZE - 1], border = sums[spawn_bits(&random) % SIZE] / total;
        double unit =
            turn % 2 ? unit_of(spawn_bits(&random)) : fmin(border * (1 + 0x1p-52 * (turn % 9 - 4)), 1 - 0x1p-53);
        size_t winner = 0;
        while (!(point_below(unit, total) < sums[winner])) winner++;
        assert_int_equal(ballot_winner(ballot, unit), winner);
    }
}

TEST(the_portable_functions_are_accurate) {
    uint64_t random = 1;
    for (int i = 0; i < 100000; i++) {
        double x = unit_of(spawn_bits(&random)), wide = ldexp(x, i % 400 - 200), power = 1400 * (x - 0.5);
        assert_near(portable_log(wide), log(wide), 6e-16 * fabs(log(wide)));
        assert_near(portable_exp(power), exp(power), 6e-16 * exp(power));
    }
    assert_true(exponential_of(UINT64_MAX) > 0 && isfinite(exponential_of(0)));
}

RUN_TESTS(T(a_schedule_gives_rows_by_time_and_then_by_entry), T(a_calendar_gives_timers_by_time_and_then_by_slot),
          T(a_ballot_picks_what_adding_one_by_one_picks), T(the_portable_functions_are_accurate))
