/* Student's t distribution, with the same bits on every machine. */
#ifndef SK_MODEL_STUDENT_H
#define SK_MODEL_STUDENT_H

/* The t such that a share `level` of the distribution lies between -t and t. The degrees of freedom
 * are a whole number from 1, or infinite for the normal distribution. */
double sk_student_quantile(double level, double dof);

#endif
