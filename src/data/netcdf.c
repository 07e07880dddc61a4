#include "data/netcdf.h"

#include <math.h>

/* Gives how many numbers were read: none if the attribute is absent, or is not so few numbers. */
static uint32_t read_numbers(hid_t dataset, const char *name, double *numbers, uint32_t most) {
    if (H5Aexists(dataset, name) <= 0)
        return 0;
    SK_HANDLE attribute = H5Aopen(dataset, name, H5P_DEFAULT);
    SK_HANDLE space = H5Aget_space(attribute);
    const hssize_t count = H5Sget_simple_extent_npoints(space);
    const bool good =
        count > 0 && count <= most && H5Aread(attribute, H5T_NATIVE_DOUBLE, numbers) >= 0;
    return good ? (uint32_t)count : 0;
}

static bool text_starts(hid_t dataset, const char *name, const char *start) {
    if (H5Aexists(dataset, name) <= 0)
        return false;
    SK_HANDLE attribute = H5Aopen(dataset, name, H5P_DEFAULT);
    SK_HANDLE type = H5Aget_type(attribute);
    SK_HANDLE space = H5Aget_space(attribute);
    char text[256] = "", *pointed = NULL;
    const bool is_pointed = H5Tis_variable_str(type) > 0;
    const bool good = H5Tget_class(type) == H5T_STRING && H5Tget_size(type) < sizeof text &&
                      H5Sget_simple_extent_npoints(space) == 1 &&
                      H5Aread(attribute, type, is_pointed ? (void *)&pointed : text) >= 0;
    const bool starts = good && strncmp(pointed ? pointed : text, start, strlen(start)) == 0;
    H5free_memory(pointed);
    return starts;
}

bool sk_is_dimension(hid_t dataset) { return text_starts(dataset, "CLASS", "DIMENSION_SCALE"); }

bool sk_is_bare_dimension(hid_t dataset) {
    return text_starts(dataset, "NAME", "This is a netCDF dimension but not a netCDF variable");
}

static herr_t find_grid(hid_t group, const char *name, const H5L_info_t *link, void *context) {
    (void)context;
    if (link->type != H5L_TYPE_HARD ||
        H5Aexists_by_name(group, name, "DIMENSION_LIST", H5P_DEFAULT) <= 0)
        return 0;
    SK_HANDLE dataset = H5Dopen2(group, name, H5P_DEFAULT);
    SK_HANDLE space = H5Dget_space(dataset);
    return H5Sget_simple_extent_ndims(space) > 1;
}

bool sk_has_grid(hid_t file) {
    return H5Lvisit(file, H5_INDEX_NAME, H5_ITER_NATIVE, find_grid, NULL) > 0;
}

/* A variable with no _FillValue has its type's default in the cells that were never written. Bytes
 * have none, and a 0 is HDF5's own. */
static bool find_default_fill(hid_t dataset, size_t size, double *fill) {
    if (size == 1 || (H5Aexists_by_name(dataset, "/", "_NCProperties", H5P_DEFAULT) <= 0 &&
                      H5Aexists(dataset, "DIMENSION_LIST") <= 0))
        return false;
    SK_HANDLE properties = H5Dget_create_plist(dataset);
    return H5Pget_fill_value(properties, H5T_NATIVE_DOUBLE, fill) >= 0 && fabs(*fill) >= 32767;
}

static double unwrap(const sk_packing *packing, double value) {
    return value < 0 ? value + packing->wrap : value;
}

sk_packing sk_packing_of(hid_t dataset) {
    sk_packing packing = {.scale = 1, .least = -HUGE_VAL, .most = HUGE_VAL};
    SK_HANDLE type = H5Dget_type(dataset);
    const size_t size = H5Tget_size(type);
    const bool is_whole = H5Tget_class(type) == H5T_INTEGER;
    if (is_whole && size <= 4 && text_starts(dataset, "_Unsigned", "true"))
        packing.wrap = (double)(1ull << 8 * size);
    packing.fill_count = read_numbers(dataset, "_FillValue", packing.fills, 1) ||
                         find_default_fill(dataset, size, packing.fills);
    packing.fill_count += read_numbers(dataset, "missing_value", packing.fills + packing.fill_count,
                                       SK_LENGTH(packing.fills) - 1);
    /* The attribute may be a float64 where the cells are float32. */
    for (uint32_t i = 0; !is_whole && size == sizeof(float) && i < packing.fill_count; i++)
        packing.fills[i] = (double)(float)packing.fills[i];
    double range[2];
    uint32_t found = read_numbers(dataset, "valid_min", &packing.least, 1) +
                     read_numbers(dataset, "valid_max", &packing.most, 1);
    if (read_numbers(dataset, "valid_range", range, 2) == 2) {
        packing.least = unwrap(&packing, range[0]);
        packing.most = unwrap(&packing, range[1]);
        found++;
    }
    found += read_numbers(dataset, "scale_factor", &packing.scale, 1);
    found += read_numbers(dataset, "add_offset", &packing.offset, 1);
    /* Some files give the range of packed integers in unpacked units, which then are not whole. */
    if (is_whole &&
        (packing.least != floor(packing.least) || packing.most != floor(packing.most))) {
        packing.least = -HUGE_VAL;
        packing.most = HUGE_VAL;
    }
    packing.changes = found || packing.fill_count || packing.wrap > 0;
    return packing;
}

void sk_unpack(const sk_packing *packing, double *numbers, size_t count) {
    for (size_t i = 0; packing->changes && i < count; i++) {
        const double value = unwrap(packing, numbers[i]);
        bool missing = value < packing->least || value > packing->most;
        for (uint32_t k = 0; k < packing->fill_count; k++)
            missing |= numbers[i] == packing->fills[k];
        numbers[i] = missing ? (double)NAN : value * packing->scale + packing->offset;
    }
}
