/* Pairs of images, each an input and what a filter should make of it: from a job's lists to the
 * arrays that every rank holds. */
#ifndef SK_PROBLEMS_IMAGE_PAIRS_H
#define SK_PROBLEMS_IMAGE_PAIRS_H

#include "base/arrays.h"
#include "data/image.h"
#include "job/keys.h"

/* The two have the same width, height and planes. */
typedef struct {
    sk_image input, wanted;
} sk_image_pair;

typedef struct {
    uint32_t count;
    sk_image_pair *items;
} sk_image_pairs;

/* Checks the shape of a list, which may be NULL, and resolves its paths. */
sk_status sk_pairs_configure(sk_job *job, sk_node *list, sk_error *err);

typedef struct {
    uint64_t samples;  /* of all the images */
    uint64_t interior; /* see sk_pairs_interior() */
} sk_pairs_size;

/* Checks the sizes in the headers of a list's files. Each image must have a pixel that is `radius`
 * from its edges. A file in colour may hold a grey image, so it counts as grey unless
 * `finds_colour` lets this read its pixels. The list may be NULL. */
sk_status sk_pairs_measure(const sk_node *list, uint32_t radius, bool finds_colour,
                           sk_pairs_size *size, sk_error *err);

/* Reads the files of a list that has been measured, and adds two arrays whose names start with
 * `name`. */
sk_status sk_pairs_load(const sk_node *list, const char *name, uint32_t radius, sk_arena *arena,
                        sk_arrays *arrays, sk_error *err);

/* The pairs point into those arrays. */
sk_status sk_pairs_unpack(const sk_arrays *arrays, const char *name, sk_arena *arena,
                          sk_image_pairs *pairs, sk_error *err);

/* Counts the samples that are `radius` or more from the edges, which are those that filters are
 * scored on. */
uint64_t sk_pairs_interior(sk_image_pairs pairs, uint32_t radius);

#endif
