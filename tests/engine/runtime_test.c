/* The runtime's structures against plain lists. */
#include "engine/runtime/schedule.h"
#include "tests/support/support.h"

static Machine *empty_machine(void) { return machine_new(&(Value){0}, 1, NULL); }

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
        Schedule schedule = {0};
        uint64_t random = pattern;
        int64_t now = 0, entered = 0, left = 0, last_serial = -1, last_due = 0;
        while (left < 40000) {
            /* The number of rows swells and ebbs. */
            if (entered < 40000 && (entered == left || spawn_bits(&random) % 100 < (entered / 5000 % 2 ? 35 : 80))) {
                schedule_push(machine, &schedule, now + next_delay(&random, pattern, entered), 2)[SCHEDULE_VALUES]
                    .integer = entered;
                entered++;
                schedule_first_due(machine, &schedule, now, 2);
                continue;
            }
            int64_t due = schedule_first_due(machine, &schedule, now, 2);
            assert_true(due >= now && due != NEVER);
            now = due;
            if (!schedule.front.count.bits) continue;
            int64_t serial = ring_row(&schedule.front, 0, 2)[SCHEDULE_VALUES].integer;
            assert_true(due > last_due || serial > last_serial);
            last_serial = serial, last_due = due, left++;
            ring_drop_front(&schedule.front, 1);
        }
        assert_int_equal(schedule_first_due(machine, &schedule, now, 2), NEVER);
        machine_free(machine);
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

RUN_TESTS(T(a_schedule_gives_rows_by_time_and_then_by_entry), T(the_portable_functions_are_accurate))
