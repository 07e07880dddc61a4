/* A model as a graph for Graphviz. Edges lead from a function to its operands, in order. */
#include "model/export/dot.h"

enum { MOST_QUICK_LINES = 500 };

typedef struct {
    const sk_export *to;
    const char *const *names;
    uint32_t leaves; /* the names below this are drawn where they are read; the rest are steps */
    uint32_t group;  /* a listing, or a function of the job's */
    const sk_listing *listing; /* NULL for a function */
} drawing;

/* Graphviz reads \\ as an escape in a label, and & as the start of an entity. */
void sk_dot_label(sk_text *out, const char *before, const char *text, const char *shape) {
    sk_text_add(out, " [shape=%s, label=\"%s", shape, before);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at == '&')
            sk_text_add(out, "&amp;");
        else
            sk_text_add(out, *at == '"' || *at == '\\' ? "\\%c" : "%c",
                        *at < ' ' || *at == 0x7F ? ' ' : *at);
    sk_text_add(out, "\"];\n");
}

static void write_node(const drawing *on, uint32_t formula, uint32_t place, const sk_term *term) {
    sk_text *out = on->to->out;
    sk_text_add(out, "  t%u_%u_%u", on->group, formula, place);
    if (term->kind == SK_TERM_NUMBER) {
        sk_text_add(out, " [shape=plaintext, label=\"");
        sk_text_add_number(out, term->number, false);
        sk_text_add(out, "\"];\n");
    } else if (term->kind == SK_TERM_NAME) {
        sk_dot_label(out, "", on->names[term->index], "box");
    } else {
        static const char *const signs[] = {"+", "-", "*", "/"};
        sk_dot_label(out, "",
                     term->index < SK_LENGTH(signs) ? signs[term->index]
                     : term->index < SK_FIRST_USER_FUNCTION
                         ? sk_function_names[term->index]
                         : on->to->model->functions->names[term->index - SK_FIRST_USER_FUNCTION],
                     "ellipse");
    }
}

static bool is_step(const drawing *on, const sk_term *term) {
    return term->kind == SK_TERM_NAME && term->index >= on->leaves;
}

/* Ends an edge at a term's node. If the term names a step, the edge goes to that step's top
 * node. */
static void end_edge(const drawing *on, uint32_t formula, const sk_expression *expression,
                     const sk_term *term, const char *label) {
    sk_text *out = on->to->out;
    if (is_step(on, term))
        sk_text_add(out, " -> h%u_%u", on->group, term->index - on->leaves);
    else
        sk_text_add(out, " -> t%u_%u_%td", on->group, formula, term - expression->terms);
    const bool earlier = on->listing && is_step(on, term) &&
                         sk_reads_iteration_before(on->listing, formula, term->index - on->leaves);
    if (earlier || *label)
        sk_text_add(out, " [style=%s, label=\"%s\"]", earlier ? "dashed" : "solid", label);
    sk_text_add(out, ";\n");
}

/* Empty where the order of the operands does not matter. */
static const char *operand_label(const sk_term *call, uint32_t operand) {
    if (sk_term_arity(call) == 3)
        return operand == 0 ? "if" : operand == 1 ? "then" : "else";
    const bool ordered = sk_term_arity(call) == 2 && call->index != SK_ADD &&
                         call->index != SK_MUL && !sk_is_gate(call->index);
    return !ordered ? "" : sk_operand_names[operand > 0];
}

/* Draws a formula under a top node, whose label is `before` and `name`. */
static void draw(const drawing *on, uint32_t formula, const sk_expression *expression,
                 const char *before, const char *name) {
    sk_text *out = on->to->out;
    sk_text_add(out, "  h%u_%u", on->group, formula);
    sk_dot_label(out, before, name, "note");
    sk_text_add(out, "  h%u_%u", on->group, formula);
    end_edge(on, formula, expression, &expression->terms[expression->count - 1], "");
    for (uint32_t i = expression->count; i-- > 0;) {
        const sk_term *term = &expression->terms[i];
        if (!is_step(on, term))
            write_node(on, formula, i, term);
        for (uint32_t j = 0; j < sk_term_arity(term); j++) {
            sk_text_add(out, "  t%u_%u_%u", on->group, formula, i);
            end_edge(on, formula, expression, sk_operand_of(term, j), operand_label(term, j));
        }
    }
}

/* Draws a step as one box with its line of text, and an edge to each step that it reads. */
static void draw_line(const drawing *on, uint32_t step) {
    sk_text *out = on->to->out, line = {0};
    const sk_expression *expression = &on->listing->steps[step];
    const sk_definitions *functions = on->to->model->functions;
    sk_text_add(&line, "%s = ", on->names[on->leaves + step]);
    sk_write_expression(&line, expression, on->names, functions ? functions->names : NULL,
                        &sk_plain_notation);
    sk_text_add(out, "  h%u_%u", on->group, step);
    sk_dot_label(out, "", sk_text_get(&line), "box");
    out->failed |= line.failed;
    sk_text_free(&line);
    for (const sk_term *term = expression->terms; term < expression->terms + expression->count;
         term++) {
        const sk_term *first = expression->terms;
        while (first->kind != term->kind || first->index != term->index)
            first++;
        if (first == term && is_step(on, term)) {
            sk_text_add(out, "  h%u_%u", on->group, step);
            end_edge(on, step, expression, term, "");
        }
    }
}

static sk_status draw_listing(const sk_export *to, uint32_t k) {
    const sk_schema *schema = to->model->schema;
    const sk_listing *listing = &to->model->listings[k];
    const char **names = SK_TRY_ALLOC(sk_listing_names(listing, schema, to->arena), to->err);
    const drawing on = {to, names, schema->input_count, k, listing};
    if (listing->iterations)
        sk_text_add(to->out,
                    "  subgraph cluster_%u {\n  label=\"%u iteration%s from zeros%s; a dashed edge "
                    "reads the one before\";\n",
                    k, listing->iterations, sk_plural(listing->iterations),
                    listing->registers ? ", in float32" : "");
    for (uint32_t i = 0; i < listing->step_count; i++)
        if (listing->registers)
            draw_line(&on, i);
        else
            draw(&on, i, &listing->steps[i], "", on.names[on.leaves + i]);
    sk_text_add(to->out, "%s", listing->iterations ? "  }\n" : "");
    const uint32_t classes = schema->class_count;
    do
        draw(&on, listing->step_count + k - on.group, &to->model->listings[k].value,
             classes ? "log-odds of " : "",
             classes ? schema->classes[classes == 2 ? 1 : k] : sk_target_name(schema, k));
    while (++k < schema->target_count && sk_shares_steps(to->model, k));
    return SK_OK;
}

sk_status sk_export_dot(const sk_export *to) {
    /* A multiplexer's tree, which comes from no table, reads each input too often to be drawn so.
     */
    if (sk_model_functions(to->model) & SK_GATES && to->model->schema->table_width)
        return sk_draw_circuit(to);
    const uint32_t listings = sk_model_listings(to->model->schema);
    uint32_t lines = 0;
    for (uint32_t k = 0; k < listings; k++)
        lines += to->model->listings[k].registers ? to->model->listings[k].step_count : 0;
    /* Lines of text need no order of edges, and Graphviz 2.43 may abort in keeping one. */
    sk_text_add(to->out, "digraph model {\n%s", lines ? "" : "  ordering=out;\n");
    if (lines > MOST_QUICK_LINES)
        sk_note(to->listener, "dot may take minutes to lay out %u lines; dot -Ksfdp is quick",
                lines);
    for (uint32_t k = 0; k < listings; k++)
        if (!sk_shares_steps(to->model, k))
            SK_TRY(draw_listing(to, k));
    const sk_function_set called = sk_model_functions(to->model);
    const drawing on = {to, sk_operand_names, SK_LENGTH(sk_operand_names), listings, NULL};
    for (uint32_t i = 0; i < SK_USER_FUNCTIONS; i++)
        if (called >> (SK_FIRST_USER_FUNCTION + i) & 1)
            draw(&on, i, &to->model->functions->bodies[i], "function ",
                 to->model->functions->names[i]);
    sk_text_add(to->out, "}\n");
    return SK_OK;
}
