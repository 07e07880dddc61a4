/* Filters that turn each input image into the one that is wanted. Fitness is the mean error, in
 * grey levels, of the pixels whose neighbours are all there. */
#include "cpu/host.h"
#include "data/formula.h"
#include "eval/subset/subset.h"
#include "model/filter.h"
#include "model/simplify.h"
#include "problems/image/pairs.h"
#include "problems/programs.h"

#include <stdio.h>
#include <unistd.h>

enum { MAE, MSE };

/* A result keeps at most the middle of a picture, this many pixels wide and high. */
enum { MOST_SHOWN = 512 };

static const char *const losses[] = {"mae", "mse", NULL};

typedef struct {
    sk_problem problem;
    const sk_node *section;
    sk_node *train, *validate;
    uint32_t radius, sample, loss;
    sk_image_pairs training, validating;
    sk_schema schema;
} image_filter;

static sk_status configure(const sk_problem_type *type, sk_job *job, sk_node *section,
                           uint64_t seed, sk_problem **problem, sk_error *err) {
    (void)seed;
    static const sk_key keys[] = {
        {SK_KEY(image_filter, train) SK_KEY_ANY},
        {SK_KEY(image_filter, validate) SK_KEY_ANY},
        {SK_KEY(image_filter, radius) SK_KEY_COUNT, "1", 0, SK_MOST_RADIUS},
        {SK_KEY(image_filter, sample) SK_KEY_COUNT, "2048", 2, 1 << 30},
        {SK_KEY(image_filter, loss) SK_KEY_CHOICE, "mae", .choices = losses},
        {0}};
    image_filter *self = SK_TRY_NEW(job->arena, image_filter, 1, err);
    *problem = &self->problem;
    self->section = section;
    SK_TRY(sk_job_read(job, section, keys, self, err));
    self->problem = (sk_problem){type, SK_FORMULA_SIGNATURE, .fitness_name = losses[self->loss]};
    SK_TRY(sk_pairs_configure(job, self->train, err));
    return sk_pairs_configure(job, self->validate, err);
}

static void add_bearing(sk_text *name, int steps, const char *less, const char *more) {
    if (steps)
        sk_text_add(name, steps * steps > 1 ? "%s%d" : "%s", steps < 0 ? less : more,
                    SK_MAX(steps, -steps));
}

/* `bytes` is a lower bound on the job's memory. With `finds_colour`, it is exact. */
static sk_status check_memory(const image_filter *self, bool finds_colour, uint64_t *bytes,
                              sk_error *err) {
    sk_pairs_size training, validating;
    SK_TRY(sk_pairs_measure(self->train, self->radius, finds_colour, &training, err));
    SK_TRY(sk_pairs_measure(self->validate, self->radius, false, &validating, err));
    *bytes = training.interior * (sk_filter_inputs(self->radius) + 1) * sizeof(float) +
             (training.samples + validating.samples) * sizeof(uint16_t);
    if (*bytes <= sk_host_memory())
        return SK_OK;
    return SK_FAIL(err, SK_BAD_INPUT,
                   "the training pixels and their neighbours need at least %s, and this host has "
                   "%s; use smaller images, or lower problem.radius",
                   sk_label_bytes(*bytes).text, sk_label_bytes(sk_host_memory()).text);
}

/* Inputs are named by the compass: nw, n, ne, w, c and so on, and further out n2, n2e or ne2. */
static sk_status load(const sk_problem *problem, sk_arena *arena, sk_arrays *arrays,
                      const sk_listener *listener, sk_error *err) {
    (void)listener;
    const image_filter *self = (const image_filter *)problem;
    const int radius = (int)self->radius;
    if (!self->train || self->train->count == 0)
        return SK_NODE_FAIL(self->section, err, "needs `train: [[input.png, wanted.png]]`");
    uint64_t bytes;
    SK_TRY(check_memory(self, false, &bytes, err));
    if (3 * bytes > sk_host_memory()) /* in colour, the images may not fit */
        SK_TRY(check_memory(self, true, &bytes, err));
    SK_TRY(sk_pairs_load(self->train, "train", self->radius, arena, arrays, err));
    SK_TRY(sk_pairs_load(self->validate, "validate", self->radius, arena, arrays, err));
    sk_arrays_add(arrays, "radius", SK_U32, 1, 0, (void *)&self->radius);
    sk_text names = {0};
    for (int down = -radius; down <= radius; down++)
        for (int right = -radius; right <= radius; right++) {
            add_bearing(&names, down, "n", "s");
            add_bearing(&names, right, "w", "e");
            sk_text_add(&names, down || right ? " " : "c ");
        }
    sk_text_add(&names, "level ");
    return sk_schema_pack_plain(&names, arena, arrays, err);
}

/* Writes one column's values for a pair of images, and gives the place after them. */
static float *fill_column(const sk_image_pair *pair, uint32_t radius, uint32_t column, float *to) {
    const sk_image_shape shape = pair->input.shape;
    for (uint32_t plane = 0; plane < shape.planes; plane++)
        for (uint32_t y = radius; y < shape.height - radius; y++)
            for (uint32_t x = radius; x < shape.width - radius; x++)
                *to++ = (float)(column < sk_filter_inputs(radius)
                                    ? sk_filter_input(&pair->input, radius, column, x, y, plane)
                                    : sk_image_level(&pair->wanted, x, y, plane));
    return to;
}

static sk_status make_cases(image_filter *self, uint32_t rows, sk_arena *arena, sk_error *err) {
    const sk_loss loss = {self->loss == MAE ? SK_LOSS_CLIPPED_ABSOLUTE : SK_LOSS_CLIPPED_SQUARED,
                          SK_WHITE, NULL};
    sk_cases whole = {NULL, sk_filter_inputs(self->radius), rows, SK_DIVIDE_UP(rows, SK_BLOCK_ROWS),
                      .loss = loss};
    whole.columns = SK_TRY_NEW(arena, float, sk_cases_words(&whole), err);
    for (uint32_t column = 0; column <= whole.inputs; column++) {
        float *to = (float *)sk_cases_column(&whole, column, 0);
        for (uint32_t i = 0; i < self->training.count; i++)
            to = fill_column(&self->training.items[i], self->radius, column, to);
    }
    return sk_cases_take(&self->problem.cases, &whole, self->sample, 0, arena, err);
}

static sk_status bind(sk_problem *problem, sk_arena *arena, const sk_arrays *arrays,
                      sk_error *err) {
    image_filter *self = (image_filter *)problem;
    SK_TRY(sk_schema_unpack(arrays, arena, &self->schema, err));
    SK_TRY(sk_pairs_unpack(arrays, "train", arena, &self->training, err));
    SK_TRY(sk_pairs_unpack(arrays, "validate", arena, &self->validating, err));
    const uint32_t rows = (uint32_t)sk_pairs_interior(self->training, self->radius),
                   side = 2 * self->radius + 1;
    SK_TRY(make_cases(self, rows, arena, err));
    /* An error of a hundredth of a level is lost in rounding. */
    problem->units =
        (sk_units){1.0 / problem->cases.rows, self->loss == MAE ? 1e-2 : 1e-4, .reach = 1};
    problem->price = (sk_price){5e-4, .floor = problem->units.floor, .rows = rows};
    snprintf(
        problem->outline, sizeof problem->outline,
        "a %u x %u image filter, with %u pixel%s in %u pair%s to train, and %u pair%s to validate",
        side, side, rows, sk_plural(rows), self->training.count, sk_plural(self->training.count),
        self->validating.count, sk_plural(self->validating.count));
    return SK_OK;
}

static sk_status translate(const sk_problem *problem, const char *text,
                           const sk_definitions *functions, bool unscaled, sk_arena *arena,
                           sk_expression *formula, sk_error *err) {
    (void)unscaled;
    const sk_schema *schema = &((const image_filter *)problem)->schema;
    return sk_expression_parse(
        formula, arena, text,
        &(sk_vocabulary){schema->names, schema->input_count, .functions = functions}, err);
}

typedef struct {
    double distances, squares, wrong;
} errors;

static void add_errors(errors *sums, const sk_image *made, const sk_image *wanted,
                       uint32_t radius) {
    for (uint32_t y = radius; y < made->shape.height - radius; y++)
        for (uint32_t x = radius; x < made->shape.width - radius; x++)
            for (uint32_t plane = 0; plane < made->shape.planes; plane++) {
                const double error =
                    sk_image_level(made, x, y, plane) - sk_image_level(wanted, x, y, plane);
                sums->distances += fabs(error);
                sums->squares += error * error;
                sums->wrong += error != 0;
            }
}

/* Measures the errors of the images as `predict` would write them, at the bit depth of the wanted
 * images. */
static sk_status measure_pairs(const image_filter *self, const sk_model *model,
                               sk_image_pairs pairs, sk_measures *measures, sk_error *err) {
    errors sums = {0};
    for (uint32_t i = 0; i < pairs.count; i++) {
        const sk_image_pair *pair = &pairs.items[i];
        SK_SCOPED(sk_arena) scratch = {0};
        sk_image made;
        SK_TRY(sk_filter_image(model, self->radius, &pair->input, pair->wanted.shape.depth,
                               &scratch, &made, err));
        add_errors(&sums, &made, &pair->wanted, self->radius);
    }
    const double pixels = (double)sk_pairs_interior(pairs, self->radius);
    *measures = (sk_measures){pairs.count ? 4 : 0,
                              {{"mae", sums.distances / pixels},
                               {"mse", sums.squares / pixels},
                               {"pixels", pixels},
                               {"wrong", sums.wrong}}};
    return SK_OK;
}

/* The model says how its value is clipped, so that exports do that too. */
static sk_status present(const sk_problem *problem, const sk_style *style, sk_listing program,
                         sk_arena *arena, sk_solution *solution, sk_error *err) {
    static const sk_term clip[] = {{SK_TERM_NUMBER, 0, 0},
                                   {SK_TERM_FUNCTION, SK_MAXIMUM, 0},
                                   {SK_TERM_NUMBER, 0, SK_WHITE},
                                   {SK_TERM_FUNCTION, SK_MINIMUM, 0}};
    const image_filter *self = (const image_filter *)problem;
    sk_term *terms = SK_TRY_NEW(arena, sk_term, program.value.count + SK_LENGTH(clip), err);
    program.value.terms = memcpy(terms, program.value.terms, program.value.count * sizeof *terms);
    if (style->simplify && program.step_count == 0) {
        sk_simplify(&program.value, style->allowed);
        solution->size = program.value.count;
    }
    memcpy(terms + program.value.count, clip, sizeof clip);
    program.value.count += SK_LENGTH(clip);
    const sk_model model = {&self->schema, style->functions, &program};
    sk_measures measures;
    SK_TRY(measure_pairs(self, &model, self->training, &measures, err));
    solution->fitness = sk_measure_of(&measures, problem->fitness_name);
    return sk_model_text(&model, arena, &solution->text, err);
}

static sk_status measure(const sk_problem *problem, const sk_style *style, sk_solution *solution,
                         sk_summary *summary, sk_error *err) {
    (void)style;
    const image_filter *self = (const image_filter *)problem;
    sk_model model;
    sk_measures train = {0}, test = {0};
    SK_TRY(sk_model_parse(&model, summary->values.arena, &self->schema, solution->text, err));
    SK_TRY(measure_pairs(self, &model, self->training, &train, err));
    SK_TRY(measure_pairs(self, &model, self->validating, &test, err));
    sk_values_put_measures(&summary->values, "train", &train);
    sk_values_put_measures(&summary->values, "test", &test);
    return SK_OK;
}

static sk_status add_picture(const sk_image *image, const char *name, sk_arena *arena,
                             sk_arrays *arrays, sk_error *err) {
    const sk_image_shape shape = image->shape;
    const uint32_t width = SK_MIN(shape.width, MOST_SHOWN),
                   height = SK_MIN(shape.height, MOST_SHOWN);
    const uint32_t left = (shape.width - width) / 2, top = (shape.height - height) / 2;
    uint8_t *to =
        SK_TRY_ARRAY(arrays, arena, name, SK_U8, height, (uint64_t)width * shape.planes, err);
    for (uint32_t y = top; y < top + height; y++)
        for (uint32_t x = left; x < left + width; x++)
            for (uint32_t plane = 0; plane < shape.planes; plane++)
                *to++ = (uint8_t)floor(sk_image_level(image, x, y, plane) + 0.5);
    return SK_OK;
}

/* Keeps pictures of the first validation pair, or if there is none, of the first training pair. */
static sk_status predict(const sk_problem *problem, const sk_solution *solution, sk_arena *arena,
                         sk_arrays *arrays, sk_error *err) {
    const image_filter *self = (const image_filter *)problem;
    const sk_image_pair *pair =
        self->validating.count ? self->validating.items : self->training.items;
    sk_model model;
    sk_image made;
    SK_TRY(sk_model_parse(&model, arena, &self->schema, solution->text, err));
    SK_TRY(sk_filter_image(&model, self->radius, &pair->input, pair->wanted.shape.depth, arena,
                           &made, err));
    uint32_t *shape = SK_TRY_ARRAY(arrays, arena, "shape", SK_U32, 3, 0, err);
    memcpy(shape, (uint32_t[]){made.shape.height, made.shape.width, made.shape.planes},
           3 * sizeof *shape);
    SK_TRY(add_picture(&pair->input, "input", arena, arrays, err));
    SK_TRY(add_picture(&pair->wanted, "wanted", arena, arrays, err));
    return add_picture(&made, "evolved", arena, arrays, err);
}

static sk_status apply(const sk_prediction *request, sk_arena *arena, sk_error *err) {
    const sk_stored_model *stored = request->stored;
    const double radius = sk_values_number(&stored->summary.values, "problem/radius");
    if (!(radius >= 0 && radius <= SK_MOST_RADIUS) ||
        sk_filter_inputs((uint32_t)radius) != stored->schema.input_count)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s is damaged: /problem/radius does not match its inputs", stored->path);
    if (request->probabilities || request->setting_count)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "--probabilities and --set are for tables, and %s filters images",
                       stored->path);
    if (isatty(fileno(request->out)))
        return SK_FAIL(err, SK_BAD_INPUT, "%s filters images; name a file for the new one, with -o",
                       stored->path);
    sk_image image, filtered;
    SK_SCOPED(sk_text) bytes = {0};
    SK_TRY(sk_image_read(&image, request->data, arena, err));
    SK_TRY(sk_filter_image(&stored->model, (uint32_t)radius, &image, image.shape.depth, arena,
                           &filtered, err));
    SK_TRY(sk_image_encode(&filtered, &bytes, err));
    fwrite(bytes.data, 1, bytes.length, request->out);
    return SK_OK;
}

static const char *const kept[] = {"names", "radius", NULL};

/* The functions are those of Banzhaf, Harding, Langdon and Wilson's Table 15-1. */
static const sk_default defaults[] = {
    {"genome.functions",
     "[iteration, add, sub, mul, div, add_const, mul_const, sub_const, div_const, sqrt, "
     "pow, cos, sin, nop, const, abs, min, max, ceil, floor, frac, log2, recip, rsqrt, cbrt]"},
    {"genome.constants", "0"},
    {"genome.mutation", "0.003"},
    {"genome.graft_mutation", "0.6"},
    {"genome.prune_mutation", "0.25"},
    {"genome.constant_mutation", "0.5"},
    {"selection.parsimony", "0.2%"},
    {"selection.elite", "10%"},
    {0}};

const sk_problem_type sk_image_filter_problem = {
    "image-filter",
    "cgp",
    SK_PROGRAM_PROBLEM(present, measure, predict, .translate = translate, .apply = apply),
    .defaults = defaults,
    .kept = kept,
    .configure = configure,
    .load = load,
    .bind = bind};
