#include "data/storage.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_DEPTH = 8 };

static sk_status check(hid_t dataset, uint32_t depth, sk_error *err);

static hid_t open_in(const char *folder, size_t length, const char *name, hid_t access) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s%s", (int)length, folder, length ? "/" : "", name);
    return H5Fopen(path, H5F_ACC_RDONLY, access);
}

/* Looks where the library does: at an absolute path, and then by the name alone; under
 * HDF5_VDS_PREFIX; beside the dataset's file; and in the working directory. */
static hid_t open_source_file(hid_t dataset, const char *name) {
    const hid_t owner = H5Iget_file_id(dataset);
    if (strcmp(name, ".") == 0)
        return owner;
    SK_HANDLE access = H5Fget_access_plist(owner);
    char path[PATH_MAX] = "";
    H5Fget_name(owner, path, sizeof path);
    hid_t file = *name == '/' ? open_in("", 0, name, access) : H5I_INVALID_HID;
    name = *name == '/' ? strrchr(name, '/') + 1 : name;
    for (const char *at = getenv("HDF5_VDS_PREFIX"); file < 0 && at && *at;
         at += strcspn(at, ":"), at += *at == ':')
        file = open_in(at, strcspn(at, ":"), name, access);
    const char *slash = strrchr(path, '/');
    if (file < 0 && slash)
        file = open_in(path, (size_t)(slash - path), name, access);
    if (file < 0)
        file = open_in("", 0, name, access);
    sk_handle_close(&owner);
    return file;
}

/* Whether a source has the cells that a mapping takes from it. */
static bool is_large_enough(hid_t source, hid_t taken, hssize_t wanted) {
    hsize_t shape[H5S_MAX_RANK], first[H5S_MAX_RANK], last[H5S_MAX_RANK];
    SK_HANDLE space = H5Dget_space(source);
    const int rank = H5Sget_simple_extent_dims(space, shape, NULL);
    bool good = H5Sget_simple_extent_npoints(space) >= wanted;
    if (H5Sget_select_type(taken) == H5S_SEL_HYPERSLABS &&
        H5Sget_simple_extent_ndims(taken) == rank && H5Sget_select_bounds(taken, first, last) >= 0)
        for (int i = 0; i < rank; i++)
            good &= last[i] < shape[i];
    return good;
}

static sk_status check_mapping(hid_t dataset, hid_t properties, size_t index, uint32_t depth,
                               hssize_t *cells, sk_error *err) {
    char file_name[PATH_MAX] = "", name[PATH_MAX] = "";
    H5Pget_virtual_filename(properties, index, file_name, sizeof file_name - 1);
    H5Pget_virtual_dsetname(properties, index, name, sizeof name - 1);
    SK_HANDLE file = open_source_file(dataset, file_name);
    SK_HANDLE source = H5Dopen2(file, name, H5P_DEFAULT);
    SK_HANDLE given = H5Pget_virtual_vspace(properties, index);
    SK_HANDLE taken = H5Pget_virtual_srcspace(properties, index);
    SK_HANDLE held = H5Dget_space(source);
    /* A mapping with no limit gives whatever its source has. */
    const hssize_t selected = H5Sget_select_npoints(given);
    *cells += selected < 0 ? H5Sget_simple_extent_npoints(held) : selected;
    if (source < 0 || (selected >= 0 && !is_large_enough(source, taken, selected)))
        return SK_FAIL(err, SK_BAD_INPUT,
                       "is a virtual dataset whose source, %.200s in %.200s, is %s; put that back",
                       name, file_name, source < 0 ? "absent or cannot be opened" : "too short");
    return check(source, depth + 1, err);
}

static sk_status check_virtual(hid_t dataset, hid_t properties, hssize_t cells, bool fills_gaps,
                               uint32_t depth, sk_error *err) {
    size_t count = 0;
    hssize_t mapped = 0;
    if (depth == MOST_DEPTH || H5Pget_virtual_count(properties, &count) < 0)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "is a virtual dataset that is damaged, or its own source");
    for (size_t i = 0; i < count; i++)
        SK_TRY(check_mapping(dataset, properties, i, depth, &mapped, err));
    if (mapped < cells && !fills_gaps)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "is a virtual dataset with no source for some of its cells; map them, or "
                       "give it NaN as its fill value");
    return SK_OK;
}

/* The library itself fails on a file that is absent, but pads a short one with zeros. */
static sk_status check_external(hid_t properties, hsize_t bytes, sk_error *err) {
    for (int i = 0; i < H5Pget_external_count(properties) && bytes > 0; i++) {
        char name[PATH_MAX] = "";
        off_t offset = 0;
        hsize_t size = 0;
        struct stat info;
        H5Pget_external(properties, (unsigned)i, sizeof name - 1, name, &offset, &size);
        size = SK_MIN(size, bytes);
        bytes -= size;
        if (stat(name, &info) == 0 && (hsize_t)info.st_size < (hsize_t)offset + size)
            return SK_FAIL(err, SK_BAD_INPUT,
                           "is stored in %.200s, which is cut short; put that back", name);
    }
    return SK_OK;
}

static sk_status check(hid_t dataset, uint32_t depth, sk_error *err) {
    SK_HANDLE properties = H5Dget_create_plist(dataset);
    SK_HANDLE space = H5Dget_space(dataset);
    SK_HANDLE type = H5Dget_type(dataset);
    const hssize_t cells = H5Sget_simple_extent_npoints(space);
    double fill = 0;
    H5D_space_status_t allocation = H5D_SPACE_STATUS_ALLOCATED;
    if (H5Tget_class(type) == H5T_FLOAT || H5Tget_class(type) == H5T_INTEGER)
        H5Pget_fill_value(properties, H5T_NATIVE_DOUBLE, &fill);
    if (H5Pget_layout(properties) == H5D_VIRTUAL)
        return check_virtual(dataset, properties, cells, isnan(fill), depth, err);
    if (H5Pget_external_count(properties) > 0)
        return check_external(properties, (hsize_t)cells * H5Tget_size(type), err);
    if (cells > 0 && fill == 0 && H5Dget_space_status(dataset, &allocation) >= 0 &&
        allocation == H5D_SPACE_STATUS_NOT_ALLOCATED)
        return SK_FAIL(err, SK_BAD_INPUT, "was created but never written; write it");
    return SK_OK;
}

sk_status sk_check_storage(hid_t dataset, sk_error *err) { return check(dataset, 0, err); }
