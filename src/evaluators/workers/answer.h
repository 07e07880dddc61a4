/* A line of a worker's output, which may be an answer. */
#ifndef SK_EVALUATORS_WORKERS_ANSWER_H
#define SK_EVALUATORS_WORKERS_ANSWER_H

#include "base/status.h"
#include "evaluators/black_box.h"
#include "evaluators/values.h"

typedef struct {
    enum {
        SK_BLANK_LINE,
        SK_OTHER_TEXT,
        SK_OTHER_SEED, /* an answer, but to another request */
        SK_NOT_FINITE, /* an answer, with NaN or the like for some value */
        SK_VALUES
    } kind;
    bool repeats_seed;
    bool names_goals; /* a map with the names that the job gives */
    double values[SK_MOST_VALUES];
    char outputs[SK_OUTPUTS_BYTES]; /* as in sk_reply: those other members of a map that fit */
    sk_error flaw;                  /* unless it has values */
} sk_answer;

/* Reads the objectives and then the constraints, as a JSON list or parted by blanks or commas; or a
 * JSON object with the objectives by name, `constraints`, and perhaps the `seed` that it answers. A
 * member `fitness` stands for named objectives only if the line has none of them, and not
 * `needs_names`. Numbers may be as Fortran prints them. */
void sk_read_answer(const sk_black_box *box, const char *line, uint32_t seed, bool needs_names,
                    sk_answer *answer);

#endif
