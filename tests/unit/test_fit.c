#include "campaign/scale/fit.h"

#include "core/base/choice.h"
#include "tests/unit/unit.h"

#include <math.h>

enum { COUNT = 12 };
static const double start_up = 0.3, noise = 0.04;

/* Sizes double up to 1, at which the cost beyond start-up is 4. Each cost is up to `percent` too high. */
static void make(Measurement *points, double exponent, uint32_t percent, uint64_t seed) {
    Choice choice = choice_from_seed(seed);
    for (int i = 0; i < COUNT; i++) {
        double size = ldexp(1, i + 1 - COUNT), error = choice_between(&choice, 0, percent) / 100.0;
        points[i] = (Measurement){size, (start_up + 4 * pow(size, exponent)) * (1 + error)};
    }
}

TEST(the_exponent_leaves_out_the_start_up_cost) {
    Measurement points[COUNT];
    for (int exponent = 1; exponent <= 3; exponent++) {
        make(points, exponent, 0, 0);
        Fit fit = fit_growth(points, COUNT, noise);
        assert_true(fit.known && fabs(fit.exponent - exponent) < 0.01);
        assert_int_equal(fit.super_linear, exponent > 1);
    }
}

TEST(noisy_linear_growth_is_never_super_linear) {
    Measurement points[COUNT];
    for (uint64_t seed = 0; seed < 10000; seed++) {
        make(points, 1, 50, seed);
        assert_false(fit_growth(points, COUNT, noise).super_linear);
    }
}

TEST(noisy_quadratic_growth_is_super_linear) {
    Measurement points[COUNT];
    for (uint64_t seed = 0; seed < 10000; seed++) {
        make(points, 2, 15, seed);
        assert_true(fit_growth(points, COUNT, noise).super_linear);
    }
}

TEST(one_cliff_is_not_super_linear) {
    Measurement points[COUNT];
    for (int cliff = 1; cliff < COUNT; cliff++) {
        make(points, 1, 0, 0);
        for (int i = cliff; i < COUNT; i++)
            points[i].cost = start_up + 10 * (points[i].cost - start_up);
        assert_false(fit_growth(points, COUNT, noise).super_linear);
    }
}

TEST(costs_within_the_noise_give_no_fit) {
    Measurement points[] = {{1, 0.010}, {2, 0.011}, {4, 0.014}, {8, 0.026}};
    for (uint32_t count = 0; count <= COUNT_OF(points); count++)
        assert_false(fit_growth(points, count, noise).known);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_exponent_leaves_out_the_start_up_cost),
        cmocka_unit_test(noisy_linear_growth_is_never_super_linear),
        cmocka_unit_test(noisy_quadratic_growth_is_super_linear),
        cmocka_unit_test(one_cliff_is_not_super_linear),
        cmocka_unit_test(costs_within_the_noise_give_no_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
