/* A circuit for Graphviz. Each input and each gate is drawn once, and signals go left to right. */
#include "model/export/dot.h"

typedef struct {
    sk_text *out;
    uint32_t *nodes; /* of each input and step */
    uint32_t count;
} drawing;

/* Draws the gates of a formula, and gives the node that has its value. */
static uint32_t draw(drawing *on, const sk_term *last) {
    if (last->kind == SK_TERM_NAME)
        return on->nodes[last->index];
    const uint32_t node = on->count++;
    sk_text_add(on->out, "  s%u", node);
    if (last->kind == SK_TERM_NUMBER)
        sk_dot_label(on->out, "", last->number != 0 ? "1" : "0", "plaintext");
    else
        sk_dot_label(on->out, "", sk_function_names[last->index], "ellipse");
    for (uint32_t i = 0; i < sk_term_arity(last); i++) {
        const uint32_t source = draw(on, sk_operand_of(last, i));
        sk_text_add(on->out, "  s%u -> s%u;\n", source, node);
    }
    return node;
}

static uint32_t draw_formula(drawing *on, sk_expression formula) {
    return draw(on, formula.terms + formula.count - 1);
}

sk_status sk_draw_circuit(const sk_export *to) {
    const sk_schema *schema = to->model->schema;
    const sk_listing *listings = to->model->listings;
    const uint32_t inputs = schema->input_count, outputs = sk_target_count(schema);
    for (uint32_t k = 0; k < outputs; k++)
        if (listings[k].steps != listings->steps || listings[k].iterations)
            return SK_FAIL(to->err, SK_BAD_INPUT, "the model has gates, but is no circuit");
    drawing on = {to->out, SK_TRY_NEW(to->arena, uint32_t, inputs + listings->step_count, to->err),
                  inputs};
    sk_text_add(to->out, "digraph circuit {\n  rankdir=LR;\n  { rank=source;\n");
    for (uint32_t i = 0; i < inputs; i++) {
        sk_text_add(to->out, "  s%u", on.nodes[i] = i);
        sk_dot_label(to->out, "", schema->names[i], "box");
    }
    sk_text_add(to->out, "  }\n  { rank=sink;\n");
    for (uint32_t k = 0; k < outputs; k++) {
        sk_text_add(to->out, "  y%u", k);
        sk_dot_label(to->out, "", sk_target_name(schema, k), "note");
    }
    sk_text_add(to->out, "  }\n");
    for (uint32_t step = 0; step < listings->step_count; step++)
        on.nodes[inputs + step] = draw_formula(&on, listings->steps[step]);
    for (uint32_t k = 0; k < outputs; k++) {
        const uint32_t source = draw_formula(&on, listings[k].value);
        sk_text_add(to->out, "  s%u -> y%u;\n", source, k);
    }
    sk_text_add(to->out, "}\n");
    return SK_OK;
}
