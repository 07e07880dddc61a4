/* What a model is made of. */
#include "model/model.h"

uint32_t sk_listing_terms(const sk_listing *listing) {
    uint32_t terms = listing->value.count;
    for (uint32_t i = 0; i < listing->step_count; i++)
        terms += listing->steps[i].count;
    return terms;
}

sk_function_set sk_model_functions(const sk_model *model) {
    sk_function_set set = 0;
    for (uint32_t k = 0; k < sk_model_listings(model->schema); k++) {
        set |= sk_expression_functions(&model->listings[k].value);
        for (uint32_t i = 0; i < model->listings[k].step_count; i++)
            set |= sk_expression_functions(&model->listings[k].steps[i]);
    }
    for (uint32_t i = 0; i < SK_USER_FUNCTIONS; i++)
        if (set >> (SK_FIRST_USER_FUNCTION + i) & 1)
            set |= sk_expression_functions(&model->functions->bodies[i]);
    return set;
}

static void flag_inputs(sk_expression formula, uint32_t inputs, bool *read) {
    for (const sk_term *term = formula.terms; term < formula.terms + formula.count; term++)
        if (term->kind == SK_TERM_NAME && term->index < inputs)
            read[term->index] = true;
}

void sk_model_inputs(const sk_model *model, bool *read) {
    for (uint32_t k = 0; k < sk_model_listings(model->schema); k++) {
        flag_inputs(model->listings[k].value, model->schema->input_count, read);
        for (uint32_t i = 0; i < model->listings[k].step_count; i++)
            flag_inputs(model->listings[k].steps[i], model->schema->input_count, read);
    }
}
