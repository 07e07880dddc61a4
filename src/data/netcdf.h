/* What NetCDF's conventions say about the numbers of an HDF5 dataset. */
#ifndef SK_DATA_NETCDF_H
#define SK_DATA_NETCDF_H

#include "data/handle.h"

typedef struct {
    bool changes; /* anything, in any number */
    double scale, offset;
    double least, most; /* valid, as stored */
    double wrap;        /* added to a negative number that is meant as unsigned */
    double fills[10];
    uint32_t fill_count;
} sk_packing;

/* From the attributes scale_factor, add_offset, _FillValue, missing_value, valid_min, valid_max,
 * valid_range and _Unsigned, and from a NetCDF variable's default fill value. */
sk_packing sk_packing_of(hid_t dataset);

/* Stored numbers become what they stand for, with NaN for a missing one. */
void sk_unpack(const sk_packing *packing, double *numbers, size_t count);

/* Whether a dataset gives the coordinates along a dimension, or stands for one that has none. */
bool sk_is_dimension(hid_t dataset);

/* Whether it is the second kind, which holds no data. */
bool sk_is_bare_dimension(hid_t dataset);

/* Whether any variable of a file has several of NetCDF's dimensions. */
bool sk_has_grid(hid_t file);

#endif
