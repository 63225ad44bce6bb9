/* The parts for schedules, preemption, sharing, skills, batches, routes and retries: by hand, and against closed forms.
 */
#include "tests/support/support.h"

static const char *with_parts(const char *body) {
    return text("import \"components.lan\"\nnet test { queue a; queue b; queue c\n%s }", body);
}

static const LanResults *simulate(const char *body, double until) {
    return results_with(parse(with_parts(body)), (LanRunOptions){.until = until, .warmup = until / 100, .seed = 1});
}

/* Each job reaches `a` at its time `at`. The channel `left` has the `id` of each that reaches `b`. */
static const char *with_jobs(const char *jobs, const char *body) {
    return with_parts(text("token { id: int, at: time, kind: int, size: real }; queue jobs initial [%s]\n"
                           "activity come { from jobs; to a; delay at }\n"
                           "transition go { from b; do { observe left = id } }\n%s",
                           jobs, body));
}

static void assert_channel(const char *source, const char *channel, double until, const char *expected) {
    assert_reaction(written(keeping(parse(source), channel)), until, text("%s: %s", channel, expected));
}

static void assert_departures(const char *jobs, const char *body, const char *expected) {
    assert_channel(with_jobs(jobs, body), "left", 100, expected);
}

/* Schedules */

TEST(a_scheduled_source_follows_its_rates) {
    const LanResults *results =
        simulate("part s = ScheduledSource(times = [0, 2, 3], rates = [1, 0, 4], period = 4) { out = a }\n"
                 "transition t { from a; do { observe late = born % 4 >= 3; observe closed = floor(born % 4) == 2 } }",
                 4e4);
    assert_near(channel_result(results, "late")->rate, 6 / 4.0, 0.03);
    assert_mean(results, "late", 4 / 6.0, 0.02);
    assert_near(channel_result(results, "closed")->max, 0, 0);
}

static void assert_staff(const char *arguments, double until, const char *expected) {
    assert_reaction(with_parts(text("part rota = ShiftCalendar(%s)", arguments)), until,
                    text("rota.staffed: %s", expected));
}

TEST(shifts_overlap_pass_midnight_and_keep_to_their_days) {
    assert_staff("", 33, "0=0 8=1 16=0 32=1");
    assert_staff("starts = [22, 6, 14], ends = [6, 15, 22], staff = [1, 3, 2]", 30, "0=1 6=3 14=5 15=2 22=1 30=3");
    assert_staff("starts = [20], ends = [4], days = [true, false, true]", 92, "0=1 4=0 20=1 28=0 68=1 76=0 92=1");
    assert_staff("starts = [0], ends = [24], days = [true, true, false]", 72, "0=1 48=0 72=1");
    assert_staff("starts = [7], ends = [7], staff = [2]", 100, "0=2");
    assert_staff("starts = [0.1, 0.3], ends = [0.1 + 0.2, 0.5], staff = [1, 2], day = 1", 1, "0=0 0.1=1 0.3=2 0.5=0");
}

TEST(a_station_works_by_the_calendar) {
    assert_departures(
        "{id = 1}, {id = 2}, {id = 3}",
        "part rota = ShiftCalendar; part s = Station(servers = rota.on_duty, service = 5) { in = a, out = b }",
        "13=1 18=2 37=3");
}

/* Preemption */

#define PREEMPTIVE(servers) "part s = PreemptiveStation(service = size, servers = " servers ") { in = a, out = b }"

TEST(an_interrupted_token_resumes_ahead_of_its_equals) {
    assert_departures("{id = 1, kind = 1, size = 5}, {id = 2, kind = 1, size = 1, at = 1}, {id = 3, size = 2, at = 2}, "
                      "{id = 4, kind = -1, size = 0.5, at = 3}",
                      PREEMPTIVE("1"), "3.5=4 4.5=3 7.5=1 8.5=2");
}

TEST(the_least_urgent_and_latest_token_is_interrupted) {
    assert_departures("{id = 1, kind = 2, size = 4}, {id = 2, kind = 2, size = 4}, {id = 3, kind = 1, size = 4.5}, "
                      "{id = 4, size = 1, at = 1}",
                      PREEMPTIVE("3"), "2=4 4=1 4.5=3 5=2");
    assert_departures("{id = 1, kind = 1, size = 2}, {id = 2, size = 1, at = 2}", PREEMPTIVE("1"), "2=1 3=2");
}

TEST(work_stops_when_its_server_goes) {
    assert_departures("{id = 1, size = 4}, {id = 2, size = 4}", PREEMPTIVE("schedule([0, 1, 2, 10], [2, 1, 0, 2])"),
                      "12=1 13=2");
}

TEST(preemptive_priorities_match_their_closed_form) {
    const LanResults *results =
        simulate("for k in 0..2 { channel stay[k]: time }\n"
                 "activity arrive { to a; servers 1; delay exponential(1 / 0.6); finish { kind = discrete(1, 1, 1) ; "
                 "born = now } }\n"
                 "token { born: time }\n"
                 "part s = PreemptiveStation(service = [uniform(0, 2), 1.5, gamma(0.5, 2)][kind]) { in = a, out = b }\n"
                 "transition leave { from b; do { observe stay[kind] = now - born } }",
                 6e5);

    /* A class sees only itself and those above it. */
    const double rate = 0.2, means[] = {1, 1.5, 1}, mean_squares[] = {4.0 / 3, 2.25, 3};
    double load_above = 0, residual = 0;
    for (size_t k = 0; k < G_N_ELEMENTS(means); k++) {
        double load = load_above + rate * means[k];
        residual += rate * mean_squares[k] / 2;
        assert_mean(results, text("stay[%zu]", k), (means[k] + residual / (1 - load)) / (1 - load_above), 0.03);
        load_above = load;
    }
}

/* Processor sharing */

#define SHARED(servers) "part s = SharedProcessor(service = size, servers = " servers ") { in = a, out = b }"

TEST(tokens_share_a_processor_exactly) {
    assert_departures("{id = 1, size = 4}, {id = 2, size = 1, at = 1}, {id = 3, size = 2, at = 20}", SHARED("1"),
                      "3=2 5=1 22=3");
    assert_departures("{id = 1, size = 1}, {id = 2, size = 1}, {id = 3, size = 1}, {id = 4}", SHARED("1"),
                      "0=4 3=1 3=2 3=3");
    assert_departures("{id = 1, size = 2}, {id = 2, size = 4}, {id = 3, size = 6}", SHARED("2"), "3=1 5=2 7=3");
    assert_refused(with_jobs("{id = 1}", SHARED("schedule([0, 1], [1, 2])")), 6, "must be a constant");
}

TEST(a_full_output_does_not_slow_the_shared_processor) {
    assert_departures("{id = 1, size = 1}, {id = 2, size = 2}, {id = 3, size = 3}",
                      "place door; part s = SharedProcessor(service = size) { in = a, out = door }\n"
                      "transition open { from door; to b; when now >= 10 }",
                      "10=1 10=2 10=3");
}

/* The mean sojourn of a job of size x is x / (1 - load), whatever the law of the sizes. */
TEST(processor_sharing_matches_its_closed_form) {
    static const char *const laws[] = {"0.7", "lognormal(log(0.7) - 0.32, 0.8)"};
    for (size_t i = 0; i < G_N_ELEMENTS(laws); i++)
        assert_mean(simulate(text("part source = Source { out = a }; part sink = Sink { in = b }\n"
                                  "part s = SharedProcessor(service = %s) { in = a, out = b }",
                                  laws[i]),
                             4e5),
                    "sink.sojourn", 0.7 / 0.3, 0.03);

    const LanResults *results =
        simulate("token { kind: int, born: time }; const sizes = [0.1, 1, 4]; for k in 0..2 { channel stay[k]: time }\n"
                 "activity arrive { to a; servers 1; delay exponential(1.25); finish { kind = discrete(6, 3, 1); born "
                 "= now } }\n"
                 "part s = SharedProcessor(service = sizes[kind]) { in = a, out = b }\n"
                 "transition leave { from b; do { observe stay[kind] = now - born } }",
                 1.5e6);
    const double sizes[] = {0.1, 1, 4}, load = (0.6 * 0.1 + 0.3 * 1 + 0.1 * 4) / 1.25;
    for (size_t k = 0; k < G_N_ELEMENTS(sizes); k++)
        assert_mean(results, text("stay[%zu]", k), sizes[k] / (1 - load), 0.03);
}

/* Infinitely many servers */

enum { HOURS = 6, LONGEST_STAY = 3 };

/* The integral of rate(t - s) P(stay > s) over s, for stays that are uniform from 0 to LONGEST_STAY. */
static double mean_busy_at(int hour, const double *rates) {
    double busy = 0;
    for (int ago = 0; ago < LONGEST_STAY; ago++)
        busy += rates[(hour + HOURS - 1 - ago) % HOURS] * (1 - (ago + 0.5) / LONGEST_STAY);
    return busy;
}

TEST(an_infinite_server_queue_follows_the_time_of_day) {
    const LanResults *results =
        simulate("part s = ScheduledSource(rates = [1, 4, 9, 0, 2, 0.5], period = 6) { out = a }\n"
                 "part d = Delay(stay = uniform(0, 3)) { in = a, out = b }; transition leave { from b }\n"
                 "for h in 0..5 { channel busy[h]: int }\n"
                 "transition look { after 1; do { observe busy[round(now) % 6] = count(d.travel) } }",
                 1e5);
    const double rates[HOURS] = {1, 4, 9, 0, 2, 0.5};
    for (int hour = 0; hour < HOURS; hour++)
        assert_mean(results, text("busy[%d]", hour), mean_busy_at(hour, rates), 0.03);
}

/* Skills */

TEST(a_job_that_no_free_agent_can_serve_holds_up_no_other) {
    assert_departures("{id = 1}, {id = 2}, {id = 3, kind = 7}, {id = 4, kind = 1, at = 1}",
                      "part p = SkillPool(skills = [[0], [1]], service = 5) { in = a, out = b }", "5=1 6=4 10=2");
}

TEST(the_first_team_is_preferred_and_takes_the_oldest_job) {
    assert_departures("{id = 1}, {id = 2}, {id = 3}, {id = 4, kind = 1, at = 1}, {id = 5, at = 2}",
                      "part p = SkillPool(skills = [[0], [0, 1]], staff = [2, 1], service = [10, 3][team]) "
                      "{ in = a, out = b }",
                      "3=3 6=4 9=5 10=1 10=2");
}

/* Batches */

static const char *batched(const char *arguments) {
    return text("queue aboard; queue arrived; part pack = Batch(%s) { in = a, out = c, members = aboard }\n"
                "activity ride { from c; to arrived; delay 10; start { observe load = batch_size } }\n"
                "part unpack = Unbatch { in = arrived, out = b, members = aboard }",
                arguments);
}

#define FIVE_JOBS "{id = 1}, {id = 2, at = 1}, {id = 3, at = 1}, {id = 4, at = 6}, {id = 5, at = 7}"

TEST(members_of_a_batch_keep_their_attributes) {
    assert_departures(FIVE_JOBS, batched("size = 2"), "11=1 11=2 16=3 16=4");
}

TEST(a_batch_leaves_when_its_first_member_has_waited) {
    assert_departures(FIVE_JOBS, batched("size = 2, wait = 3"), "11=1 11=2 14=3 17=4 17=5");
    assert_channel(with_jobs(FIVE_JOBS, batched("size = inf, wait = 3")), "load", 100, "3=3 9=2");
}

TEST(batches_overtake_and_nest) {
    assert_departures(FIVE_JOBS,
                      "queue aboard; queue arrived; part pack = Batch { in = a, out = c, members = aboard }\n"
                      "activity ride { from c; to arrived; delay if now < 2 then 20 else 1 }\n"
                      "part unpack = Unbatch { in = arrived, out = b, members = aboard }",
                      "7=3 7=4 21=1 21=2");
    assert_departures(FIVE_JOBS,
                      "queue boxed; queue stacked; queue pallets; queue boxes\n"
                      "part box = Batch { in = a, out = c, members = boxed }\n"
                      "part stack = Batch { in = c, out = pallets, members = stacked }\n"
                      "part unstack = Unbatch { in = pallets, out = boxes, members = stacked }\n"
                      "part unbox = Unbatch { in = boxes, out = b, members = boxed }",
                      "6=1 6=2 6=3 6=4");
}

/* Routes */

TEST(a_table_leads_each_kind_along_its_route) {
    const char *shop = with_jobs(
        "{id = 1}, {id = 2, kind = 1}",
        "part r = TableRouter(routes = [[2, 1, 2], [3]]) { in = a, done = b, for i in 1..3 { out[i] = line[i] } }\n"
        "for i in 1..3 { queue line[i] capacity 1\n"
        "activity work[i] { from line[i]; to a; delay i; finish { observe visit = 10 * id + i } } }");
    assert_reaction(shop, 100, "left: 3=2 5=1; visit: 2=12 3=11 3=23 5=12");
}

/* Retries */

static const char *retried(const char *arguments, const char *service) {
    return with_jobs("{id = 1}",
                     text("queue replies; queue lost\n"
                          "part r = Retry(%s) { in = a, request = c, reply = replies, out = b, failed = lost }\n"
                          "activity serve { from c; to replies; delay %s; finish { id += 10 } }\n"
                          "transition note { from lost; do { observe lost = id } }",
                          arguments, service));
}

TEST(a_request_is_tried_again_until_its_reply_is_in_time) {
    assert_reaction(retried("timeout = 2, backoff = attempt", "[9, 2.5, 1][attempt - 1]"), 100,
                    "left: 8=11; r.gave_up: 8=0; r.late: 5.5=2 9=1");
    assert_reaction(retried("timeout = 2, tries = 2", "2"), 100, "lost: 4=1; r.gave_up: 4=1; r.late: 2=1 4=2");
    assert_channel(retried("timeout = never", "50"), "left", 100, "50=11");
}

TEST(retries_nest) {
    assert_departures("{id = 1}",
                      "queue asked; queue told; queue replies\n"
                      "part outer = Retry(timeout = 9) { in = a, request = asked, reply = told, out = b }\n"
                      "part inner = Retry(timeout = 2) { in = asked, request = c, reply = replies, out = told }\n"
                      "activity serve { from c; to replies; delay if attempt == 1 then 5 else 1 }",
                      "3=1");
}

TEST(independent_tries_fail_geometrically) {
    const LanResults *results = simulate("part s = Source { out = a }; part d = Delay(scv = 1) { in = b, out = c }\n"
                                         "part r = Retry(timeout = exponential(1)) { in = a, request = b, reply = c }",
                                         5e4);
    assert_mean(results, "r.gave_up", 1 / 8.0, 0.04);
}

RUN_TESTS(T(a_scheduled_source_follows_its_rates), T(shifts_overlap_pass_midnight_and_keep_to_their_days),
          T(a_station_works_by_the_calendar), T(an_interrupted_token_resumes_ahead_of_its_equals),
          T(the_least_urgent_and_latest_token_is_interrupted), T(work_stops_when_its_server_goes),
          T(preemptive_priorities_match_their_closed_form), T(tokens_share_a_processor_exactly),
          T(a_full_output_does_not_slow_the_shared_processor), T(processor_sharing_matches_its_closed_form),
          T(an_infinite_server_queue_follows_the_time_of_day), T(a_job_that_no_free_agent_can_serve_holds_up_no_other),
          T(the_first_team_is_preferred_and_takes_the_oldest_job), T(members_of_a_batch_keep_their_attributes),
          T(a_batch_leaves_when_its_first_member_has_waited), T(batches_overtake_and_nest),
          T(a_table_leads_each_kind_along_its_route), T(a_request_is_tried_again_until_its_reply_is_in_time),
          T(retries_nest), T(independent_tries_fail_geometrically))
