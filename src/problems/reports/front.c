#include "problems/reports/front.h"

#include "model/fitted_form.h"

void sk_put_front(sk_values *values, const sk_solution *models, uint32_t count, uint32_t chosen) {
    uint32_t *sizes = sk_values_new_array(values, "front/size", SK_U32, count, 0);
    double *fitness = sk_values_new_array(values, "front/fitness", SK_F64, count, 0);
    const char **texts = sk_values_new_texts(values, "front/solution", count);
    for (uint32_t i = 0; i < count && !values->failed; i++) {
        sizes[i] = models[i].size;
        fitness[i] = models[i].fitness;
        texts[i] = sk_values_copy_text(values, models[i].text);
        if (models[i].form)
            sk_fitted_form_put(models[i].form, values, sk_row_group("front", i).path);
    }
    sk_values_put_count(values, "front/chosen", chosen);
}
