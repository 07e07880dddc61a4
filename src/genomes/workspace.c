#include "genomes/workspace.h"

#include "eval/sampler.h"

static void open_cases(sk_workspace *self, sk_subproblem subproblem) {
    sk_engine *engine = self->engine;
    const sk_cases *cases = subproblem.cases;
    self->subproblem = subproblem;
    self->units = subproblem.units;
    self->cases = *cases;
    self->cases.columns = NULL;
    self->cases.ranges = sk_engine_share(engine, cases->ranges, cases->inputs, sizeof(sk_range));
    self->cases.loss.user_function =
        sk_engine_share(engine, cases->loss.user_function, 1, sizeof(sk_user_function));
    sk_case_constraints *constraints = &self->cases.constraints;
    constraints->columns = sk_engine_share(engine, constraints->columns, cases->inputs + 1,
                                           sizeof(sk_column_constraints));
    constraints->bases = sk_engine_share(engine, constraints->bases, constraints->basis_count,
                                         sizeof(sk_input_basis));
    constraints->first_deme = subproblem.first_deme;
    self->sampled = NULL;
    if (!cases->sampler)
        return;
    self->cases.columns = SK_ENGINE_NEW(engine, float, sk_cases_words(cases));
    self->sample_source =
        sk_engine_share(engine, cases->sampler->source, cases->sampler->source_bytes, 1);
    self->sampled = SK_PINNED_NEW(engine, uint32_t, 1);
}

void sk_workspace_open(sk_workspace *self, sk_engine *engine, const sk_genome *genome,
                       sk_subproblem subproblem, uint32_t capacity) {
    const sk_field *field = genome->signature->fields;
    *self = (sk_workspace){engine, genome, *field, .programs = genome->bounds};
    self->field.bounds = sk_engine_share(engine, field->bounds, field->quads, 4 * sizeof(sk_range));
    self->field.domains = sk_engine_share(engine, field->domains, field->length, sizeof(sk_domain));
    self->programs.user_functions = sk_engine_share(engine, genome->bounds.user_functions,
                                                    SK_USER_FUNCTIONS, sizeof(sk_user_function));
    self->programs.code =
        SK_ENGINE_NEW(engine, sk_instruction, SK_MAX((size_t)capacity * genome->bounds.stride, 1));
    self->programs.work = SK_ENGINE_NEW(engine, uint64_t, capacity);
    self->starts = sk_engine_share(engine, genome->starts, genome->start_count,
                                   (genome->words + 1) * sizeof(uint32_t));
    if (genome->passes.count)
        self->selected_features = SK_ENGINE_NEW(engine, uint32_t, genome->passes.keep[0]);
    open_cases(self, subproblem);
}

void sk_workspace_add(sk_workspace *list, sk_workspace *added, sk_subproblem subproblem) {
    *added = *list;
    list->next = added;
    open_cases(added, subproblem);
}

const sk_workspace *sk_workspace_of(const sk_workspace *list, const sk_batch *batch) {
    while (list->subproblem.number != batch->subproblem)
        list = list->next;
    return list;
}

void sk_workspace_sample(const sk_workspace *list, const sk_batch *batch) {
    const sk_workspace *self = sk_workspace_of(list, batch);
    if (!self->sampled || *self->sampled == batch->generation)
        return;
    *self->sampled = batch->generation;
    const sk_drawing drawing = {self->cases, self->sample_source, batch->seed, batch->generation};
    self->cases.sampler->draw(self->cases.sampler, self->engine, &drawing);
}

sk_offspring sk_workspace_offspring(const sk_workspace *list, const sk_batch *batch,
                                    const sk_pool *pool) {
    const sk_workspace *self = sk_workspace_of(list, batch);
    sk_workspace_sample(self, batch);
    sk_programs programs = self->programs;
    programs.code = sk_program_code(&programs, batch->room);
    programs.work += batch->room;
    return (sk_offspring){
        sk_batch_items(batch),
        *batch,
        *pool,
        .programs = programs,
        .cases = self->cases,
        .units = self->units,
        .starts = self->starts,
        .start_count = self->genome->start_count,
        .selected_features = {self->selected_features,
                              sk_passes_kept(&self->genome->passes, batch->generation)},
        .born = sk_batch_items(batch),
        .field = self->field};
}
