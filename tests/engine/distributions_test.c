/* Goodness of fit against GSL's distribution functions, and the independence of streams. */
#include "tests/support/support.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>

enum { DRAWS_TAKEN = 50000 };

static double *sample(const char *draw, uint64_t seed) {
    const char *at = reaction_with(parse(text("transition t { after 1; do { observe x = %s } }", draw)),
                                   (LanRunOptions){.until = DRAWS_TAKEN, .seed = seed});
    double *values = NEW_ARRAY(test_arena(), double, DRAWS_TAKEN);
    for (size_t i = 0; i < DRAWS_TAKEN; i++) values[i] = g_ascii_strtod(strchr(at, '=') + 1, (char **)&at);
    return values;
}

/* Kolmogorov's test at the 0.1% level. For whole numbers, `gap` is 1 and the test is on the safe side. */
static void assert_fits(const char *draw, double law(double x, double a, double b), double a, double b, double gap) {
    double *values = sample(draw, 1), distance = 0;
    gsl_sort(values, 1, DRAWS_TAKEN);
    for (size_t i = 0; i < DRAWS_TAKEN; i++)
        distance = fmax(distance, fmax((double)(i + 1) / DRAWS_TAKEN - law(values[i], a, b),
                                       law(values[i] - gap, a, b) - (double)i / DRAWS_TAKEN));
    if (!(distance * sqrt(DRAWS_TAKEN) < 1.95)) FAIL("%s is %g away from its law", draw, distance);
}

static double normal_law(double x, double mean, double deviation) { return gsl_cdf_gaussian_P(x - mean, deviation); }

static double triangular_law(double x, double mode, double high) {
    return x < mode ? x * x / (high * mode) : 1 - (high - x) * (high - x) / (high * (high - mode));
}

static double poisson_law(double x, double mean, [[maybe_unused]] double unused) {
    return x < 0 ? 0 : gsl_cdf_poisson_P((unsigned)x, mean);
}

/* The chances of 0 and of 1; the rest is that of 3. */
static double table_law(double x, double first, double second) {
    return x < 0 ? 0 : x < 1 ? first : x < 3 ? first + second : 1;
}

/* Half of it lies evenly from 0 to the median, and half from there to the greatest value. */
static double two_slopes_law(double x, double median, double high) {
    return x < median ? x / median / 2 : 0.5 + (x - median) / (high - median) / 2;
}

TEST(continuous_draws_fit_their_laws) {
    assert_fits("uniform(2, 5)", gsl_cdf_flat_P, 2, 5, 0);
    assert_fits("exponential(3)", gsl_cdf_gamma_P, 1, 3, 0);
    assert_fits("erlang(4, 2)", gsl_cdf_gamma_P, 4, 0.5, 0);
    assert_fits("normal(-1, 2)", normal_law, -1, 2, 0);
    assert_fits("lognormal(0.5, 1.5)", gsl_cdf_lognormal_P, 0.5, 1.5, 0);
    assert_fits("gamma(0.3, 2)", gsl_cdf_gamma_P, 0.3, 2, 0);
    assert_fits("gamma(40.5, 2)", gsl_cdf_gamma_P, 40.5, 2, 0);
    assert_fits("weibull(0.7, 3)", gsl_cdf_weibull_P, 3, 0.7, 0);
    assert_fits("triangular(0, 1, 4)", triangular_law, 1, 4, 0);
    assert_fits("pareto(2.5, 3)", gsl_cdf_pareto_P, 2.5, 3, 0);
    assert_fits("beta(2, 5)", gsl_cdf_beta_P, 2, 5, 0);
    assert_fits("beta(0.5, 0.4)", gsl_cdf_beta_P, 0.5, 0.4, 0);
    assert_fits("beta(0.02, 3)", gsl_cdf_beta_P, 0.02, 3, 0);
    assert_fits("beta(300, 0.7 + 0 * now)", gsl_cdf_beta_P, 300, 0.7, 0);
    assert_fits("empirical([9, 0, 1])", two_slopes_law, 1, 9, 0);
    assert_fits("empirical(i / 8 for i in 16..40)", gsl_cdf_flat_P, 2, 5, 0);
}

TEST(discrete_draws_fit_their_laws) {
    assert_fits("uniform_int(-2, 4)", gsl_cdf_flat_P, -3, 4, 1);
    assert_fits("bernoulli(0.3)", table_law, 0.7, 0.3, 1);
    assert_fits("discrete(2, 5, 0, 3)", table_law, 0.2, 0.5, 1);
    assert_fits("poisson(0.7)", poisson_law, 0.7, 0, 1);
    assert_fits("poisson(12)", poisson_law, 12, 0, 1);
    assert_fits("poisson(3000)", poisson_law, 3000, 0, 1);
}

TEST(positive_draws_are_never_zero) {
    assert_true(gsl_stats_min(sample("gamma(0.001, 1)", 1), 1, DRAWS_TAKEN) > 0);
    assert_true(gsl_stats_min(sample("beta(0.001, 1)", 1), 1, DRAWS_TAKEN) > 0);
}

/* Nearly all of such a law lies at its two ends, where a gamma of either shape is too small for a double. */
TEST(a_beta_with_tiny_shapes_keeps_its_mean) {
    assert_near(gsl_stats_mean(sample("beta(0.0001, 0.0003)", 1), 1, DRAWS_TAKEN), 0.25, 0.007);
}

TEST(a_stream_depends_on_its_name_and_the_seed_alone) {
    double *base = sample("uniform(0, 1) @ \"s1\"", 1), limit = 4 / sqrt(DRAWS_TAKEN);
    assert_memory_equal(sample("0 * exponential(1) + uniform(0, 1) @ \"s1\"", 1), base, DRAWS_TAKEN * sizeof *base);
    assert_memory_equal(sample("0 * uniform(0, 1) @ \"s1\" + uniform(0, 1) @ \"s1\"[1]", 1), base,
                        DRAWS_TAKEN * sizeof *base);
    assert_near(gsl_stats_correlation(base, 1, sample("uniform(0, 1) @ \"s2\"", 1), 1, DRAWS_TAKEN), 0, limit);
    assert_near(gsl_stats_correlation(base, 1, sample("uniform(0, 1) @ \"s1\"", 2), 1, DRAWS_TAKEN), 0, limit);
    assert_near(gsl_stats_lag1_autocorrelation(base, 1, DRAWS_TAKEN), 0, limit);
}

/* Stored results must stay reproducible, so the values of a stream are part of the contract. */
TEST(streams_keep_their_values) {
    assert_reaction("transition t { after exponential(1); do { observe x = uniform(0, 1) } }", 2,
                    "x: 1.313460554=0.2389076396703972 1.83841416=0.45159389513913506 1.923002411=0.685773569832841");
    assert_reaction("register k = 0; transition t { after 1; do { k += 1; observe b = beta(2, 0.5)\n"
                    "observe v = beta(1 + k, 3); observe e = empirical([1, 2, 9]) } }",
                    2,
                    "b: 1=0.8855250876156955 2=0.9925328667882276; e: 1=1.2974691122710171 2=6.626554034861529; "
                    "v: 1=0.7078663149834424 2=0.6225829914948395");
}

RUN_TESTS(T(continuous_draws_fit_their_laws), T(discrete_draws_fit_their_laws), T(positive_draws_are_never_zero),
          T(a_beta_with_tiny_shapes_keeps_its_mean), T(a_stream_depends_on_its_name_and_the_seed_alone),
          T(streams_keep_their_values))
