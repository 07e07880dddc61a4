/* Workbooks, Parquet, NetCDF and .npz files are read by Python's libraries. The module
 * skerry.convert copies the table in one to a nameless file of CSV or HDF5, which is then read. */
#ifndef SK_DATA_CONVERSION_H
#define SK_DATA_CONVERSION_H

#include "data/table.h"

/* The converter's name for a file that starts with these SK_START_BYTES, or NULL. */
const char *sk_conversion_kind(const char *start);

/* Makes the copy, unless `pipes` has it already, and has the table read that: it changes the
 * table's `readable` and `format`, and adds any sheet's name to its `path`. */
sk_status sk_table_convert(sk_table *table, const char *kind, sk_pipes *pipes, sk_error *err);

#endif
