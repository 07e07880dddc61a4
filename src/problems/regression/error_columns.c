/* Columns of standard errors. Taken for weights, they would favour the worst rows; and as inputs,
 * they would give the target away, since errors often grow with it. */
#include "data/amount.h"
#include "data/cell.h"
#include "problems/regression/intake.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

/* Sigma is also a stress or a width, and a standard deviation may be a feature. A name that
 * is likely may still be a controller's error, say, so the column must also look the part. */
typedef enum { NO_ERRORS, PERHAPS_ERRORS, LIKELY_ERRORS, ERRORS } likeness;

enum { MOST_LETTERS = 64, GLANCED_ROWS = 256 };

typedef struct {
    char text[MOST_LETTERS + 1];
} stem;

/* A name's letters and digits in lower case, before any unit: "Y_err (mV)" gives yerr. */
static stem stem_of(const char *name) {
    if (strncmp(name, "+/-", 3) == 0)
        return (stem){"±"};
    stem out = {""};
    for (size_t length = 0; *name && length < MOST_LETTERS; name++) {
        if (*name == '[' || strncmp(name, " (", 2) == 0)
            break;
        if (isalnum((unsigned char)*name) || *name & 0x80)
            out.text[length++] = (char)tolower((unsigned char)*name);
    }
    return out;
}

static const struct {
    const char *word;
    likeness alone; /* with another column's name before or after it, any of them means errors */
} words[] = {{"err", LIKELY_ERRORS},
             {"error", LIKELY_ERRORS},
             {"errors", LIKELY_ERRORS},
             {"errorbar", ERRORS},
             {"stderr", ERRORS},
             {"stderror", ERRORS},
             {"standarderror", ERRORS},
             {"unc", LIKELY_ERRORS},
             {"uncertainty", LIKELY_ERRORS},
             {"yerr", ERRORS},
             {"yerror", ERRORS},
             {"sem", PERHAPS_ERRORS},
             {"sigma", PERHAPS_ERRORS},
             {"σ", PERHAPS_ERRORS},
             {"std", PERHAPS_ERRORS},
             {"stdev", PERHAPS_ERRORS},
             {"stddev", PERHAPS_ERRORS},
             {"sd", PERHAPS_ERRORS},
             {"dy", PERHAPS_ERRORS},
             {"±", ERRORS}};

static bool joins(const char *whole, const char *first, const char *second) {
    const size_t length = strlen(first);
    return *first && *second && strncmp(whole, first, length) == 0 &&
           strcmp(whole + length, second) == 0;
}

/* `subject` is the column that they would be the errors of. */
static likeness likeness_of(const sk_table *table, uint32_t column, uint32_t subject) {
    const stem name = stem_of(table->names[column]), other = stem_of(table->names[subject]);
    likeness found = NO_ERRORS;
    for (size_t i = 0; i < SK_LENGTH(words); i++) {
        if (joins(name.text, other.text, words[i].word) ||
            joins(name.text, words[i].word, other.text))
            return ERRORS;
        if (strcmp(name.text, words[i].word) == 0)
            found = words[i].alone;
    }
    /* As in dy and e_y; but dx may be a step, or a rate. */
    const char *given = table->names[column], *own = table->names[subject];
    if (joins(given, "e_", own) || (joins(given, "d", own) && strcasecmp(own, "y") == 0))
        return LIKELY_ERRORS;
    return joins(given, "d", own) || joins(given, "Δ", own) ? PERHAPS_ERRORS : found;
}

typedef struct {
    likeness likeness; /* never LIKELY_ERRORS */
    double size;       /* the column's mean, over its subject's range */
} verdict;

/* Errors are numbers, and none is negative. The first rows tell. A name that is only likely counts
 * if its column comes after its subject's, as errors do, and its numbers are small. */
static sk_status judge(sk_intake *intake, uint32_t column, uint32_t subject, verdict *out,
                       sk_error *err) {
    sk_table *table = &intake->parts[0].table;
    const bool may_be = table->has_header && intake->findings[column].content == SK_HOLDS_NUMBERS;
    likeness found = may_be ? likeness_of(table, column, subject) : NO_ERRORS;
    double mean = 0, count = 0, least = HUGE_VAL, greatest = -HUGE_VAL;
    sk_table_rewind(table);
    for (bool more = true; found != NO_ERRORS && more && table->row < GLANCED_ROWS;) {
        SK_TRY(sk_table_next(table, &more, err));
        const double cell = more ? sk_cell_estimate(table, column) : (double)NAN;
        if (isnan(cell))
            continue;
        found = cell < 0 ? NO_ERRORS : found;
        count++;
        mean += (cell - mean) / count;
        least = fmin(least, sk_cell_estimate(table, subject));
        greatest = fmax(greatest, sk_cell_estimate(table, subject));
    }
    const double size = mean / (greatest - least);
    if (found == LIKELY_ERRORS)
        found = column > subject && size < 0.1 ? ERRORS : PERHAPS_ERRORS;
    *out = (verdict){found, size};
    return SK_OK;
}

static sk_status question_weights(sk_intake *intake, sk_error *err) {
    verdict found;
    SK_TRY(judge(intake, intake->weights, intake->target, &found, err));
    if (found.likeness == NO_ERRORS)
        return SK_OK;
    return SK_NODE_FAIL(intake->source->weights, err,
                        "'%.40s' looks like a column of errors, and as weights those would favour "
                        "the worst rows; name it in problem.sigma instead, or if it does hold "
                        "weights, set problem.keep_errors to true",
                        intake->parts[0].table.names[intake->weights]);
}

/* The default target is the last column, which in a table of x, y and dy is the errors. */
static sk_status question_target(sk_intake *intake, const bool *is_input, sk_error *err) {
    const sk_table *table = &intake->parts[0].table;
    uint32_t inputs = 0, subject = 0;
    likeness likeliest = NO_ERRORS;
    verdict found;
    for (uint32_t i = 0; i < table->columns; i++) {
        const likeness own = is_input[i] ? likeness_of(table, intake->target, i) : NO_ERRORS;
        inputs += is_input[i];
        if (is_input[i] && own >= likeliest) {
            likeliest = own;
            subject = i;
        }
    }
    SK_TRY(judge(intake, intake->target, subject, &found, err));
    if (inputs < 2 || found.likeness == NO_ERRORS)
        return SK_OK;
    const char *name = table->names[intake->target];
    if (found.likeness == PERHAPS_ERRORS && found.size > 0.5) {
        sk_note(table->listener,
                "%s: the last column, %.40s, is the target; if it has standard errors, name it in "
                "problem.sigma",
                table->path, name);
        return SK_OK;
    }
    return SK_FAIL(err, SK_BAD_INPUT,
                   "%s: the last column, %.40s, would be the target, but looks like errors. If it "
                   "has the target's, name it in problem.sigma, as with --sigma %u; otherwise name "
                   "the target in problem.target, as with --target %u for '%.40s'",
                   table->path, name, intake->target + 1,
                   (intake->source->sigma ? subject : intake->target) + 1,
                   intake->source->sigma ? table->names[subject] : name);
}

sk_status sk_intake_find_errors(sk_intake *intake, const bool *is_input, bool *are_errors,
                                sk_error *err) {
    const sk_source *source = intake->source;
    const sk_table *table = &intake->parts[0].table;
    if (!source->data || source->keep_errors || source->task == SK_CLASSIFICATION)
        return SK_OK;
    if (source->weights && !source->sigma)
        SK_TRY(question_weights(intake, err));
    if (!source->target)
        SK_TRY(question_target(intake, is_input, err));
    uint32_t inputs = source->task == SK_SERIES;
    for (uint32_t i = 0; i < table->columns; i++)
        inputs += is_input[i];
    for (uint32_t i = 0; inputs > 1 && i < table->columns; i++) {
        verdict found = {NO_ERRORS, 0};
        if (is_input[i])
            SK_TRY(judge(intake, i, intake->target, &found, err));
        inputs -= found.likeness == ERRORS;
        are_errors[i] |= found.likeness == ERRORS;
        if (found.likeness == PERHAPS_ERRORS && !source->sigma)
            sk_note(table->listener,
                    "%s: column %u (%.40s) is an input; if it has the target's standard errors, "
                    "name it in problem.sigma",
                    table->path, i + 1, table->names[i]);
    }
    return SK_OK;
}

sk_status sk_sigma_of_cell(sk_table *table, uint32_t column, uint32_t target, double *sigma,
                           sk_error *err) {
    SK_TRY(sk_cell_number(table, column, sigma, err));
    if (isnan(*sigma))
        return SK_CELL_FAIL(table, column, err,
                            "is missing, and each row needs its sigma; fill it in, or leave the "
                            "row out with problem.skip_lines");
    if (*sigma <= 0)
        return SK_CELL_FAIL(table, column, err,
                            "is not above 0, as a standard error in problem.sigma must be");
    if (*sigma < 1e-145 || *sigma > 1e145)
        return SK_CELL_FAIL(table, column, err,
                            "has a square beyond float64; give it and the target in other units");
    if (table->units[column] == SK_PERCENT && table->units[target] != SK_PERCENT)
        return SK_CELL_FAIL(table, column, err,
                            "is a percentage, but problem.sigma must be in the target's units; "
                            "multiply it by the target");
    return SK_OK;
}
