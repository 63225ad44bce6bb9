/* Arrivals as pandas, R and spreadsheets write them. */
#include "tests/support/support.h"

static Execution run_ward(const char *csv, const char *options) {
    scratch_file("ward.lan", "net ward { token { stay: real, urgent: bool, due: time }; input patients; output home\n"
                             "activity bed { from patients; to home; servers 1; delay stay } }");
    scratch_file("log.csv", csv);
    return shell("lanfold run ward.lan --until 300 --events - --input log.csv %s", options);
}

static void assert_read_as(const char *csv, const char *options, const char *clean, const char *note) {
    Execution done = run_ward(csv, options);
    if (done.code) FAIL("%s\n%s", csv, done.err);
    assert_contains(done.out, "home");
    assert_string_equal(done.out, run_ward(clean, "").out);
    if (note) assert_contains(done.err, note);
    else assert_lacks(done.err, "log.csv");
}

static void assert_refused_at(const char *csv, const char *options, unsigned line, const char *fragment) {
    Execution done = run_ward(csv, options);
    assert_int_equal(done.code, 2);
    assert_contains(done.err, text("log.csv:%u", line));
    assert_contains(done.err, fragment);
}

static const char clean[] = "time,stay\n0,2\n1,2\n";

TEST(an_index_column_is_passed_over) {
    assert_read_as("\"\",\"time\",\"stay\"\n\"1\",0,2\n\"2\",1,2\n", "", clean, nullptr);
    assert_read_as(",time,stay\n0,0,2.0\n1,1,2.0\n", "", clean, nullptr);
    assert_read_as(";time;stay\na;0;2,0\nb;1;2,0\n", "", clean, nullptr);
    assert_refused_at("time,stay,\n0,2,5\n", "", 2, "a column that has no name");
}

TEST(a_spare_column_gets_a_note) {
    assert_read_as("time,stay,patient\n0,2,A17\n1,2,B04\n", "", clean, "passed over `patient`");
    assert_read_as("Unnamed: 0,time,stays,stay\n0,0,9,2\n1,1,9,2\n", "", clean,
                   "with no column, and so 0: `urgent`, `due`");
}

TEST(a_misspelt_column_is_an_error) {
    assert_refused_at("time,sty\n0,2\n", "", 1, "did you mean `stay`?");
    assert_refused_at("time,STAYS\n0,2\n", "", 1, "did you mean `stay`?");
    assert_refused_at("title\n\ntime,Stay (h)\n0,2\n", "", 3, "did you mean `stay`?");
    assert_refused_at("arrival_time,stay\n0,2\n", "", 1, "did you mean `time`?");
}

TEST(a_title_may_stand_above_the_header) {
    assert_read_as("Ward 7, March\n\ntime;stay\n0;2\n1;2\n", "", clean, "1 line above the header");
    assert_read_as("\"Arrivals by time\",\n5\" screen,\n,\ntime,stay\n0,2\n1,2", "", clean, "2 lines above the header");
}

TEST(a_quoted_cell_may_have_line_breaks) {
    assert_read_as("time,remark,stay\n0,\"fell,\r\n\r\nsaid \"\"ouch\"\"\",2\n1,,2\n", "", clean, "`remark`");
    assert_refused_at("time,remark,stay\n0,\"a\nb\",2\n\n1,c,x\n", "", 5, "`x` in column `stay`");
    assert_refused_at("time,input\n0,\"patients\nagain\"\n", "", 2, "unknown input `patients again`");
    assert_refused_at("time,remark\n0,a\n1,\"b\n2,c\n", "", 3, "never closed");
}

TEST(a_truth_may_be_a_real) {
    assert_read_as("time,urgent\n0,1.0\n1,0.0\n2,\n", "", "time,urgent\n0,true\n1,false\n2,false\n", nullptr);
    assert_refused_at("time,urgent\n0,0.5\n", "", 2, "not a bool");
}

TEST(date_times_count_from_the_earliest_in_a_stated_unit) {
    static const char log[] = "time,stay\n2024-03-01 08:01:00,2\n2024-03-01 08:00:00,2\n";
    assert_read_as(log, "--time-unit min", clean, "time 0 is 2024-03-01 08:00:00");
    assert_read_as(log, "--time-unit Seconds", "time,stay\n0,2\n60,2\n", "time 0");
    assert_read_as("time,stay\n2024/2/29,2\n2024/3/1,2\n", "--time-unit d", clean, "time 0");
    assert_read_as("time,stay\n8:00,2\n09:00:00.000,2\n", "--time-unit h", clean, "time 0 is 8:00");
    assert_read_as("time,stay\n2024-03-31T00:30Z,2\n2024-03-31 03:30:00+02:00,2\n", "--time-unit h", clean, "time 0");
    assert_read_as("time,due\n2024-03-01 08:00,2024-03-01 09:30\n", "--time-unit h", "time,due\n0,1.5\n", "time 0");
    assert_refused_at(log, "", 2, "--time-unit");
}

TEST(unclear_date_times_are_refused) {
    assert_refused_at("time\n01/03/2024 08:00\n", "--time-unit h", 2, "the day or the month first");
    assert_refused_at("time\n23:00\n01:00\n", "--time-unit h", 3, "its day is unclear");
    assert_refused_at("time\n2024-03-01 08:00\n2024-03-01 09:00Z\n", "--time-unit h", 3, "not written like");
    assert_refused_at("time\n3\n2024-03-01 08:00\n", "--time-unit h", 3, "a plain number");
    assert_refused_at("time\n2023-02-29\n", "--time-unit h", 2, "is not a time");
    assert_refused_at("time\n1900-01-01\n2400-01-01\n", "--time-unit s", 2, "more than the clock holds");
    assert_contains(run_ward(clean, "--time-unit fortnight").err, "unknown time unit");
}

RUN_TESTS(T(an_index_column_is_passed_over), T(a_spare_column_gets_a_note), T(a_misspelt_column_is_an_error),
          T(a_title_may_stand_above_the_header), T(a_quoted_cell_may_have_line_breaks), T(a_truth_may_be_a_real),
          T(date_times_count_from_the_earliest_in_a_stated_unit), T(unclear_date_times_are_refused))
