/* Models as text and in float64. It shares no header with the engines' tests. */
#include "base/precise.h"
#include "base/random.h"
#include "data/formula.h"
#include "model/abridge.h"
#include "model/model.h"

#include <float.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static long double libm(uint32_t function, double a, double b) {
    const long double x = (long double)a;
    return function == SK_EXP     ? expl(x)
           : function == SK_LOG   ? logl(x)
           : function == SK_POW   ? powl(x, (long double)b)
           : function == SK_SIN   ? sinl(x)
           : function == SK_COS   ? cosl(x)
           : function == SK_LOG2  ? log2l(x)
           : function == SK_RSQRT ? 1 / sqrtl(x)
           : function == SK_CBRT  ? cbrtl(x)
           : function == SK_ASIN  ? asinl(x)
           : function == SK_ACOS  ? acosl(x)
           : function == SK_ATAN  ? atanl(x)
           : function == SK_TAN   ? tanl(x)
           : function == SK_ERF   ? erfl(x)
           : function == SK_SINH  ? sinhl(x)
           : function == SK_COSH  ? coshl(x)
                                  : tanhl(x);
}

/* In units in the last place. */
static double error_of(uint32_t function, double a, double b) {
    const long double wanted = libm(function, a, b);
    const double got = sk_precise_apply(function, a, b), near = (double)wanted;
    if (isnan(near) || isnan(got))
        return isnan(near) && isnan(got) ? 0 : HUGE_VAL;
    if (!signbit(near) != !signbit(got) || isinf(near) || isinf(got))
        return near == got && got != 0 ? 0 : HUGE_VAL;
    return (double)fabsl(((long double)got - wanted) /
                         ldexpl(1, ilogb(fmax(fabs(near), DBL_MIN)) - 52));
}

/* The bounds that docs/models.md states. */
static const struct {
    uint32_t function;
    double bound;
} bounds[] = {{SK_EXP, 1.5},  {SK_LOG, 1.5}, {SK_POW, 32},   {SK_SIN, 3},
              {SK_COS, 3},    {SK_TANH, 4},  {SK_LOG2, 2.5}, {SK_RSQRT, 1.5},
              {SK_CBRT, 1.5}, {SK_ASIN, 4},  {SK_ACOS, 3},   {SK_ATAN, 2.5},
              {SK_TAN, 6},    {SK_ERF, 2},   {SK_SINH, 2.5}, {SK_COSH, 2}};

static double draw(sk_random *random, double size) {
    const double high = sk_random_word(random), low = sk_random_word(random);
    return (high * 0x1p-31 + low * 0x1p-63 - 1) * size;
}

/* SKERRY_EXHAUSTIVE tries a thousand times as many, and prints the errors. */
static void errors_are_within_the_stated_bounds(void **state) {
    (void)state;
    const bool exhaustive = getenv("SKERRY_EXHAUSTIVE");
    for (size_t i = 0; i < SK_LENGTH(bounds); i++) {
        double worst = 0;
        for (uint32_t n = 0; n < (exhaustive ? 20000000 : 20000); n++) {
            sk_random random = sk_random_at(1, 0, 0, n, SK_DRAW_SAMPLE);
            const double size = exp2(draw(&random, n % 3 == 0 ? 1023 : n % 3 == 1 ? 24 : 3));
            const double a = n % 7 ? draw(&random, size) : M_PI_2 * n;
            const double b = draw(&random, 1070) / log2(fabs(a));
            worst = fmax(worst, error_of(bounds[i].function, a, a < 0 ? round(b) : b));
        }
        if (exhaustive || worst > bounds[i].bound)
            print_message("%s: %.3f ulp\n", sk_function_names[bounds[i].function], worst);
        assert_true(worst <= bounds[i].bound);
    }
}

static void special_values_follow_c_one_by_one_and_in_arrays(void **state) {
    (void)state;
    static const double sizes[] = {0,    5e-324, DBL_MIN, 1e-200,   0.5,        1 - 0x1p-53,
                                   1,    2,      2.5,     3,        4,          5,
                                   20,   709.7,  745,     746,      0x1p20,     0x1p53,
                                   1e22, 1e200,  DBL_MAX, HUGE_VAL, (double)NAN};
    enum { COUNT = 2 * SK_LENGTH(sizes), PAIRS = COUNT * COUNT };
    static double a[PAIRS], b[PAIRS], out[PAIRS];
    for (size_t i = 0; i < PAIRS; i++) {
        a[i] = sizes[i / COUNT / 2] * (i / COUNT % 2 ? -1 : 1);
        b[i] = sizes[i % COUNT / 2] * (i % 2 ? -1 : 1);
    }
    for (size_t f = 0; f < SK_LENGTH(bounds); f++) {
        const uint32_t function = bounds[f].function;
        sk_precise_map(function, a, b, PAIRS, out);
        for (size_t i = 0; i < PAIRS; i++) {
            const double one = sk_precise_apply(function, a[i], b[i]);
            if (error_of(function, a[i], b[i]) > bounds[f].bound ||
                !(one == out[i] || (isnan(one) && isnan(out[i]))))
                fail_msg("%s(%a, %a)", sk_function_names[function], a[i], b[i]);
        }
    }
}

static const char *const names[] = {"x", "pi",    "n3",     "sin", "a`b\\\n\t",
                                    "",  "where", "repeat", "y"};
static const char *const labels[] = {"no", "a:\nb", "`"};

static sk_schema schema_of(uint32_t classes) {
    return (sk_schema){.input_count = SK_LENGTH(names) - 1,
                       .names = names,
                       .class_count = classes,
                       .classes = labels};
}

static sk_model parse(sk_arena *arena, const sk_schema *schema, const char *text) {
    sk_model model;
    sk_error err;
    if (sk_model_parse(&model, arena, schema, text, &err) != SK_OK)
        fail_msg("%s: %s", text, err.message);
    return model;
}

#define REGISTERS(times) "repeat " times ", from zeros, line by line, in float32:\n"

static const struct {
    uint32_t classes;
    const char *text;
    double value; /* of the first listing, where input i is i + 2 */
} texts[] = {
    {0, "(-1.5) * x - (pi - (-0)) / (n3 * sin)", -3 - 3.0 / 20},
    {0, "min(-2, `a\\`b\\\\\\n\\x09`) + pdiv(``, 0) + 0.30000000000000004",
     -2 + 0.30000000000000004},
    {0, "where * repeat", 72},
    {0, "repeat * 1e-300", 9 * 1e-300},
    {0, "n_7 = x * x\nn_2 = n_7 + n3\nn_2 / n_7", 2},
    {0, "repeat 3 times, from zeros, all lines at once:\n  n_0 = n_1 + x\n  n_1 = n_0\nn_0", 4},
    {0, REGISTERS("3 times") "  n_0 = x\n  n_1 = n_2 + n_0\n  n_2 = n_1\nn_2", 6},
    {0, REGISTERS("1 time") "  n_0 = x - 3\n  n_1 = ifneg(n_0, 5, 7) * ifneg(-0, 2, 3)\nn_1", 15},
    {0, REGISTERS("1 time") "  n_0 = ifneg(0 / 0, 1, 0.1 + 16777216 - 16777216)\nn_0 + 0.1", 0.1},
    {0, REGISTERS("1 time") "  n_0 = (x + 1e+09 - 1e+09) / 3\nn_0", (double)(2.0f / 3)},
    {0, REGISTERS("1 time") "  n_0 = ifneg(gap(1, 2), 3, gap(9, 4))\nn_0\nwhere gap(a, b) = b - a",
     -5},
    {0, "cube(gap(x + 1, cube(x))) + x\nwhere cube(a) = a * a * a\nwhere gap(a, b) = b - a", 127},
    {0, "last(x, pi + 1) * x\nwhere last(a, b) = b", 8},
    {2, "log-odds of `a:\\nb` against `no`:\n  x", 2},
    {3,
     "log-odds of `no` against the rest:\n  n_1 = square(x)\n  n_1\n"
     "log-odds of `a:\\nb` against the rest:\n  1\nlog-odds of `\\`` against the rest:\n  pi",
     4}};

static void texts_read_back_and_give_their_values(void **state) {
    (void)state;
    enum { ROWS = 300, INPUTS = SK_LENGTH(names) - 1 };
    static double columns[INPUTS][ROWS], values[ROWS];
    const double *inputs[INPUTS];
    for (size_t i = 0; i < INPUTS; i++) {
        inputs[i] = columns[i];
        columns[i][ROWS - 1] = (double)i + 2;
    }
    for (size_t i = 0; i < SK_LENGTH(texts); i++) {
        sk_arena arena = {0};
        sk_text out = {0};
        sk_error err;
        const sk_schema schema = schema_of(texts[i].classes);
        const sk_model model = parse(&arena, &schema, texts[i].text);
        sk_model_write(&out, &model);
        assert_string_equal(sk_text_keep(&out, &arena), texts[i].text);
        sk_listing inlined = model.listings[0];
        assert_int_equal(sk_expression_inline(&inlined.value, &arena, &model.listings->value,
                                              sk_user_bodies(model.functions), 31, &err),
                         SK_OK);
        for (int plain = 0; plain < 2; plain++) {
            assert_int_equal(
                sk_listing_evaluate(plain ? &inlined : model.listings,
                                    plain && !inlined.registers ? NULL : model.functions, inputs,
                                    INPUTS, ROWS, values, &err),
                SK_OK);
            assert_true(values[ROWS - 1] == texts[i].value);
        }
        sk_arena_free(&arena);
    }
}

static void damaged_texts_are_refused_or_read_whole(void **state) {
    (void)state;
    static const char damage[] = "\n`\\n(9 ";
    for (size_t i = 0; i < SK_LENGTH(texts); i++)
        for (size_t at = 0; texts[i].text[at]; at++)
            for (size_t with = 0; with < sizeof damage; with++) {
                sk_arena arena = {0};
                sk_text out = {0};
                sk_error err;
                sk_model model;
                const sk_schema schema = schema_of(texts[i].classes);
                char *text = sk_arena_text(&arena, texts[i].text, strlen(texts[i].text));
                text[at] = damage[with];
                if (sk_model_parse(&model, &arena, &schema, text, &err) == SK_OK) {
                    sk_model_write(&out, &model);
                    parse(&arena, &schema, sk_text_keep(&out, &arena));
                } else {
                    assert_non_null(strstr(err.message, " of the model: "));
                }
                sk_arena_free(&arena);
            }
}

static void only_the_steps_of_register_listings_may_call_ifneg(void **state) {
    (void)state;
    static const char *const bad[] = {"ifneg(x, 1, 2)", "n_0 = ifneg(x, 1, 2)\nn_0",
                                      REGISTERS("1 time") "  n_0 = x\nifneg(n_0, 1, 2)",
                                      REGISTERS("1 time") "  n_0 = ifneg(x, 1)\nn_0"};
    const sk_schema schema = schema_of(0);
    for (size_t i = 0; i < SK_LENGTH(bad); i++) {
        sk_arena arena = {0};
        sk_model model;
        sk_error err;
        assert_int_equal(sk_model_parse(&model, &arena, &schema, bad[i], &err), SK_BAD_INPUT);
        assert_non_null(strstr(err.message, i < 3 ? "ifneg" : "a third argument"));
        sk_arena_free(&arena);
    }
}

static void the_deepest_tree_reads_back_and_a_deeper_one_is_refused(void **state) {
    (void)state;
    const sk_schema schema = schema_of(0);
    static const struct { const char *before, *after; } shapes[] = {{"sin(", ")"}, {"", " + x"}};
    for (size_t i = 0; i < 2 * SK_LENGTH(shapes); i++) {
        const int depth = i % 2 ? 100000 : 4096;
        sk_arena arena = {0};
        sk_text text = {0}, again = {0};
        for (int j = -depth; j <= depth; j++)
            sk_text_add(&text, "%s", j < 0 ? shapes[i / 2].before : j ? shapes[i / 2].after : "x");
        sk_model model;
        sk_error err;
        const sk_status status = sk_model_parse(&model, &arena, &schema, text.data, &err);
        assert_int_equal(status, i % 2 ? SK_BAD_INPUT : SK_OK);
        if (status == SK_OK) {
            sk_model_write(&again, &model);
            assert_string_equal(sk_text_keep(&again, &arena), text.data);
        }
        sk_text_free(&text);
        sk_arena_free(&arena);
    }
}

static void the_first_greatest_value_wins_and_nan_never_does(void **state) {
    (void)state;
    const sk_schema two = schema_of(2), three = schema_of(3);
    const double nan = (double)NAN;
    assert_int_equal(sk_model_class(&two, (double[]){0}, 1), 0);
    assert_int_equal(sk_model_class(&two, (double[]){1e-300}, 1), 1);
    assert_int_equal(sk_model_class(&three, (double[]){1, 9, 2, 9, 2}, 2), 1);
    assert_int_equal(sk_model_class(&three, (double[]){nan, -HUGE_VAL, nan}, 1), 1);
}

static void an_abridged_model_is_one_short_line(void **state) {
    (void)state;
    sk_text out = {0};
    sk_model_abridge(&out, "log-odds of `1` against `0`:\n  n1 = 1.23456 * `1.23456`\n  débit + n1",
                     30);
    assert_string_equal(out.data, "n1 = 1.235 * `1.23456`; déb...");
    sk_text_free(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_are_within_the_stated_bounds),
        cmocka_unit_test(special_values_follow_c_one_by_one_and_in_arrays),
        cmocka_unit_test(texts_read_back_and_give_their_values),
        cmocka_unit_test(damaged_texts_are_refused_or_read_whole),
        cmocka_unit_test(only_the_steps_of_register_listings_may_call_ifneg),
        cmocka_unit_test(the_deepest_tree_reads_back_and_a_deeper_one_is_refused),
        cmocka_unit_test(the_first_greatest_value_wins_and_nan_never_does),
        cmocka_unit_test(an_abridged_model_is_one_short_line)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
