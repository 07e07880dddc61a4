/* Decimal text to float64, by the fast_float library. strtod() would double the time that a table
 * takes to read, and takes its decimal mark from the locale. */
#ifndef SK_DATA_DECIMAL_H
#define SK_DATA_DECIMAL_H

#ifdef __cplusplus
extern "C" {
#endif

/* Reads the number at the start of `text`, correctly rounded, and gives the first byte after it. */
const char *sk_parse_decimal(const char *text, char mark, double *value);

#ifdef __cplusplus
}
#endif

#endif
