#include "problems/starts.h"

#include "problems/vectors.h"

sk_status sk_check_length(const sk_node *list, uint32_t length, sk_error *err) {
    return list->kind == SK_NODE_LIST && list->count == length
               ? SK_OK
               : SK_NODE_FAIL(list, err, "must be a list of %u value%s", length, sk_plural(length));
}

sk_status sk_take_item(bool *taken, uint32_t index, const sk_node *node, sk_error *err) {
    if (taken[index])
        return SK_NODE_FAIL(node, err, "%s comes twice in a permutation", node->text);
    taken[index] = true;
    return SK_OK;
}

/* Float32 bounds have been narrowed, so a value at the user's own bound may be just beyond them. */
static sk_status encode_real(const sk_field *field, const sk_node *node, uint32_t *genes,
                             uint32_t gene, sk_error *err) {
    const sk_domain domain = sk_domain_of(field, gene);
    const double slack = field->type == SK_F32 ? 0x1p-23 : 0;
    double value;
    SK_TRY(sk_node_number(node, domain.low - slack * fabs(domain.low),
                          domain.high + slack * fabs(domain.high), &value, err));
    sk_set_real_gene(field, genes, gene, value);
    return SK_OK;
}

/* For a solution that is the list of its genes. */
static sk_status encode_list(const sk_problem *problem, const sk_node *point, uint32_t *genes,
                             sk_arena *arena, sk_error *err) {
    const sk_field *field = problem->signature.fields;
    const bool is_packed = field->kind == SK_BITS;
    SK_TRY(sk_check_length(point, field->length, err));
    bool *taken = SK_TRY_NEW(arena, bool, field->length, err);
    const sk_node *node = point->first;
    for (uint32_t gene = 0, value; gene < field->length; gene++, node = node->next) {
        if (field->kind == SK_REALS) {
            SK_TRY(encode_real(field, node, genes, gene, err));
            continue;
        }
        SK_TRY(sk_node_count(node, 0, is_packed ? 1 : field->choices - 1, &value, err));
        if (field->kind == SK_PERMUTATION)
            SK_TRY(sk_take_item(taken, value, node, err));
        genes[is_packed ? gene / 32 : gene] |= value << (is_packed ? gene % 32 : 0);
    }
    return SK_OK;
}

sk_status sk_plant_vectors(const sk_problem *problem, sk_genome *genome, uint64_t individuals,
                           sk_arena *arena, sk_error *err) {
    const sk_vector_traits *traits = sk_vector_traits_of(problem->type);
    const sk_node *points = problem->start;
    if (points->kind != SK_NODE_LIST)
        return SK_NODE_FAIL(points, err, "must be a list of points, as in %s",
                            traits->encode ? "[{x: 1, y: 2}]" : "[[1, 0, 2]]");
    if (points->count > individuals)
        return SK_NODE_FAIL(points, err,
                            "has %u points, and the first generation has room for %u; raise "
                            "islands.size or islands.demes",
                            points->count, (uint32_t)individuals);
    const size_t stride = genome->words + 1;
    uint32_t *starts = SK_TRY_NEW(arena, uint32_t, stride * points->count, err);
    uint32_t *genes = SK_TRY_NEW(arena, uint32_t, genome->words, err); /* aligned, unlike a start */
    genome->starts = starts;
    SK_EACH_CHILD (point, points) {
        memset(genes, 0, genome->words * sizeof *genes);
        SK_TRY((traits->encode ? traits->encode : encode_list)(problem, point, genes, arena, err));
        memcpy(starts + genome->start_count++ * stride + 1, genes, genome->words * sizeof *genes);
    }
    return SK_OK;
}
