/* Where two resolved jobs differ. */
#ifndef SK_JOB_COMPARE_H
#define SK_JOB_COMPARE_H

#include "job/node.h"

/* Fails, naming the first key whose value differs and both values. Keys may differ if their paths
 * match `exempt`, an extended pattern of fnmatch(), such as "@(stop|islands.transfer)". So may the
 * paths of inputs, and ways to write a value. */
sk_status sk_job_compare(const sk_node *old, const sk_node *now, const char *exempt, sk_error *err);

#endif
