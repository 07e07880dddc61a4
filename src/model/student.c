#include "model/student.h"

#include "base/constants.h"
#include "base/precise.h"

enum { MOST_SUMMED = 1000 }; /* degrees of freedom */

/* The share between -t and t, as a finite sum in the angle whose tangent is t / sqrt(dof). */
static double share_within(double t, double dof) {
    if (isinf(dof))
        return sk_precise_apply(SK_ERF, t / sqrt(2), 0);
    const int count = (int)dof, odd = count % 2;
    const double cosine_squared = dof / (dof + t * t), sine = t / sqrt(dof + t * t);
    double term = odd ? sqrt(cosine_squared) : 1, sum = 0;
    for (int power = odd; power <= count - 2; power += 2) {
        sum += term;
        term *= cosine_squared * (power + 1) / (power + 2);
    }
    return odd ? (sk_precise_apply(SK_ATAN, t / sqrt(dof), 0) + sine * sum) * 2 / SK_PI
               : sine * sum;
}

static double bisect(double level, double dof) {
    double low = 1e-20, high = 1e20;
    for (int step = 0; step < 64; step++) {
        const double middle = sqrt(low * high);
        *(share_within(middle, dof) < level ? &low : &high) = middle;
    }
    return high;
}

double sk_student_quantile(double level, double dof) {
    if (dof <= MOST_SUMMED)
        return bisect(level, dof);
    /* Cornish and Fisher's expansion about the normal quantile. */
    const double z = bisect(level, HUGE_VAL), square = z * z;
    return z * (1 + (square + 1) / (4 * dof) + ((5 * square + 16) * square + 3) / (96 * dof * dof));
}
