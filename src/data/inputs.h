/* Reads a table as the inputs of a model that was fitted to another. */
#ifndef SK_DATA_INPUTS_H
#define SK_DATA_INPUTS_H

#include "data/format.h"
#include "data/schema.h"

/* Takes the next `rows` rows, where input i of row r is inputs[i][r]. They last for the call. */
typedef sk_status (*sk_inputs_sink)(void *context, const double *const *inputs, size_t rows,
                                    sk_error *err);

/* Gives the sink one row for each data row of the file, in order and a few at a time. Columns are
 * matched by name, or by place if there is no header; others are not parsed. A missing cell takes
 * its input's fill, and a level that is not in the schema gives zeros. A row that cannot be
 * predicted, for want of a fill or of earlier rows, has NaN for all its inputs. Notes say how many
 * rows each of these touched. A bad cell ends the reading, perhaps after some rows were given.
 * `format` may be NULL. */
sk_status sk_inputs_read(const sk_schema *schema, const char *path, const sk_format *format,
                         sk_inputs_sink sink, void *context, const sk_listener *listener,
                         sk_error *err);

/* A column of standard errors, which a table may have. */
typedef struct {
    const char *name;
    bool is_required; /* and then its name may be its number */
    size_t lacking;   /* counts the rows that have no such error */
} sk_sigma_column;

/* The same, with such a column for each target. The sink gets them as further inputs, with NaN
 * where a column has no name, or a row or the table lacks it. A negative error is refused. */
sk_status sk_inputs_read_with(const sk_schema *schema, sk_sigma_column *sigma, const char *path,
                              const sk_format *format, sk_inputs_sink sink, void *context,
                              const sk_listener *listener, sk_error *err);

#endif
