/* Filters that turn each input image into the one that is wanted. Fitness is the mean error, in
 * grey levels, of the pixels whose neighbours are all there. */
#ifndef SK_PROBLEMS_IMAGE_IMAGE_FILTER_H
#define SK_PROBLEMS_IMAGE_IMAGE_FILTER_H

#include "problems/problem.h"

extern const sk_problem_type sk_image_filter_problem;

#endif
