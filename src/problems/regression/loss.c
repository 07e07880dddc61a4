/* The keys that say what a row costs. */
#include "data/formula.h"
#include "problems/regression/settings.h"
#include "problems/regression/table_problem.h"

const char *const sk_loss_names[] = {"mse", "mae",     "sum_abs", "huber", "relative",
                                     "log", "poisson", "auto",    NULL};

static const struct {
    sk_loss_kind kind;
    const char *fitness_name, *formula;
} losses[] = {[SK_MSE] = {SK_LOSS_SQUARED, "mse", NULL},
              [SK_MAE] = {SK_LOSS_ABSOLUTE, "mae", NULL},
              [SK_SUM_ABS] = {SK_LOSS_ABSOLUTE, "sum_abs", NULL},
              [SK_HUBER] = {SK_LOSS_HUBER, "huber", NULL},
              [SK_RELATIVE] = {SK_LOSS_USER, "relative_mse", "square(error / target)"},
              [SK_LOGARITHMIC] = {SK_LOSS_USER, "log_mse", "square(log(prediction / target))"},
              [SK_POISSON] = {SK_LOSS_USER, "deviance",
                              "2 * (error + target * log(max(target, 1e-20) / prediction))"},
              [SK_AUTO_LOSS] = {SK_LOSS_SQUARED, "mse", NULL},
              [SK_OWN_LOSS] = {SK_LOSS_USER, "loss", NULL},
              [SK_CLASS_LOSS] = {SK_LOSS_LOGISTIC, "log_loss", NULL}};

/* `error` is written out, so that the formula is one of two operands. */
static sk_status read_formula(sk_table_problem *self, const char *text, sk_arena *arena,
                              sk_error *err) {
    static const char *const names[] = {"prediction", "target", "error"};
    sk_expression given, *formula = &self->float64_loss.formula;
    if (sk_expression_parse(&given, arena, text, &(sk_vocabulary){names, .name_count = 3}, err) !=
        SK_OK)
        return SK_NODE_FAIL(self->loss, err,
                            "must be mse, mae, sum_abs, huber, relative, log, poisson, auto, or a "
                            "formula such as abs(error / target): %s",
                            err->message);
    *formula = (sk_expression){SK_TRY_NEW(arena, sk_term, 3 * (size_t)given.count, err), 0};
    bool predicts = false;
    for (const sk_term *term = given.terms; term < given.terms + given.count; term++) {
        const bool error = term->kind == SK_TERM_NAME && term->index == 2;
        predicts |= term->kind == SK_TERM_NAME && term->index != 1;
        for (uint32_t operand = 0; error && operand < 2; operand++)
            formula->terms[formula->count++] = (sk_term){SK_TERM_NAME, operand, 0};
        formula->terms[formula->count++] = error ? (sk_term){SK_TERM_FUNCTION, SK_SUB, 0} : *term;
    }
    return predicts ? SK_OK : SK_NODE_FAIL(self->loss, err, "a loss must use prediction or error");
}

static sk_status read_loss(sk_table_problem *self, sk_task task, sk_arena *arena, sk_error *err) {
    static const char *const class_losses[] = {"log_loss", "auto", NULL};
    const bool classes = task == SK_CLASSIFICATION;
    if (self->loss->kind != SK_NODE_SCALAR)
        return SK_NODE_FAIL(self->loss, err,
                            "must be one loss, or a list with one for each of several targets");
    uint32_t loss;
    if (sk_node_choice(self->loss, classes ? class_losses : sk_loss_names, &loss, err) != SK_OK) {
        if (classes)
            return SK_BAD_INPUT;
        loss = SK_OWN_LOSS;
    }
    self->named_loss = classes ? SK_CLASS_LOSS : loss;
    self->has_sigma = self->source->sigma;
    if (self->has_sigma && loss != SK_MSE && loss != SK_AUTO_LOSS)
        return SK_NODE_FAIL(self->loss, err,
                            "must be mse with problem.sigma, which already says how large each "
                            "row's error is; leave out one of the two");
    self->float64_loss.kind = losses[self->named_loss].kind;
    self->problem.fitness_name = losses[self->named_loss].fitness_name;
    if (self->float64_loss.kind != SK_LOSS_USER)
        return SK_OK;
    if (loss == SK_OWN_LOSS)
        sk_source_keep_zero(self->source);
    return read_formula(self, loss == SK_OWN_LOSS ? self->loss->text : losses[loss].formula, arena,
                        err);
}

sk_status sk_table_of_target(const sk_table_problem *whole, uint32_t target, sk_arena *arena,
                             sk_table_problem *own, sk_error *err) {
    *own = *whole;
    own->source = SK_TRY_NEW(arena, sk_source, 1, err);
    *own->source = *whole->source;
    own->loss = whole->loss->first ? whole->loss->first : whole->loss;
    for (uint32_t k = 0; whole->loss->first && k < target; k++)
        own->loss = own->loss->next;
    return read_loss(own, own->source->task, arena, err);
}

sk_status sk_loss_configure(sk_table_problem *self, sk_job *job, sk_node *section, sk_task task,
                            sk_error *err) {
    const sk_key keys[] = {
        {SK_KEY(sk_table_problem, loss) SK_KEY_ANY, task == SK_CLASSIFICATION ? "log_loss" : "mse"},
        {"huber_delta", offsetof(sk_table_problem, float64_loss.bend), SK_KEY_NUMBER, .low = 1e-300,
         .high = 1e300},
        {SK_KEY(sk_table_problem, sample) SK_KEY_COUNT, NULL, 2, 1 << 30},
        {0}};
    SK_TRY(sk_job_read(job, section, keys, self, err));
    if (self->loss->kind != SK_NODE_LIST || self->loss->count < 2)
        return read_loss(self, task, job->arena, err);
    for (uint32_t k = 0; k < self->loss->count; k++) {
        sk_table_problem own;
        SK_TRY(sk_table_of_target(self, k, job->arena, &own, err));
        const bool differs = k && strcmp(own.problem.fitness_name, self->problem.fitness_name) != 0;
        self->problem.fitness_name = differs ? "loss" : own.problem.fitness_name;
    }
    return SK_OK;
}
