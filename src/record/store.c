#include "record/store.h"

#include "data/handle.h"
#include "record/checksum.h"

#include <errno.h>
#include <stdio.h>

enum { MOST_BYTES = 1 << 30, MOST_PATH_BYTES = 256 };

/* Takes what an HDF5 call returned. */
static hid_t checked(sk_store *store, hid_t result) {
    if (result < 0 && !store->failed) {
        store->failed = true;
        store->cause = errno;
    }
    return result;
}

#define CALL(store, call) ((store)->failed ? H5I_INVALID_HID : checked(store, call))

/* Closes any kind of object, which is when some writes happen. */
static void release(sk_store *store, hid_t object) {
    if (object >= 0)
        checked(store, H5Idec_ref(object));
}

static hid_t native(sk_type type) {
    const hid_t types[] = {
        [SK_U8] = H5T_NATIVE_UINT8,   [SK_I32] = H5T_NATIVE_INT32, [SK_U32] = H5T_NATIVE_UINT32,
        [SK_U64] = H5T_NATIVE_UINT64, [SK_F32] = H5T_NATIVE_FLOAT, [SK_F64] = H5T_NATIVE_DOUBLE};
    return types[type];
}

static hid_t text_type(sk_store *store) {
    const hid_t type = CALL(store, H5Tcopy(H5T_C_S1));
    (void)CALL(store, H5Tset_size(type, H5T_VARIABLE));
    (void)CALL(store, H5Tset_cset(type, H5T_CSET_UTF8));
    return type;
}

/* Gives the properties to open a file with. */
static hid_t prepare(sk_store *store) {
    *store = (sk_store){H5I_INVALID_HID, false, 0};
    const hid_t access = checked(store, sk_new_file_access());
    /* With this buffer, a write fails only when its dataset is closed, and HDF5 2 then crashes. */
    (void)CALL(store, H5Pset_sieve_buf_size(access, 0));
    return access;
}

static void start(sk_store *store, const char *path, bool create) {
    const hid_t access = prepare(store);
    const hid_t layout = CALL(store, H5Pcreate(H5P_FILE_CREATE));
    (void)CALL(store, H5Pset_userblock(layout, SK_USER_BLOCK_BYTES));
    errno = 0;
    store->file = CALL(store, create ? H5Fcreate(path, H5F_ACC_TRUNC, layout, access)
                                     : H5Fopen(path, H5F_ACC_RDONLY, access));
    release(store, layout);
    release(store, access);
}

void sk_store_create(sk_store *store, const char *path) { start(store, path, true); }
void sk_store_open(sk_store *store, const char *path) { start(store, path, false); }

void sk_store_in_memory(sk_store *store, void *image, size_t size) {
    /* HDF5 wants a name, and refuses an image if a file has that name. None can have this one. */
    static const char name[] = "/dev/null/result";
    const hid_t access = prepare(store);
    (void)CALL(store, H5Pset_fapl_core(access, 1 << 16, false));
    (void)CALL(store, H5Pset_file_image(access, image, size));
    store->file = CALL(store, image ? H5Fopen(name, H5F_ACC_RDONLY, access)
                                    : H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    release(store, access);
}

/* A thread-safe HDF5 prints each thread's errors until that thread tells it not to. */
void sk_store_enter_thread(void) { H5Eset_auto2(H5E_DEFAULT, NULL, NULL); }

bool sk_store_is_thread_safe(void) {
    hbool_t is_safe = false;
    H5dont_atexit();
    return H5is_library_threadsafe(&is_safe) >= 0 && is_safe;
}

bool sk_store_close(sk_store *store) {
    if (store->file >= 0)
        checked(store, H5Fclose(store->file));
    store->file = H5I_INVALID_HID;
    return !store->failed;
}

static bool has(sk_store *store, hid_t parent, const char *name) {
    return strcmp(name, "/") == 0 || CALL(store, H5Lexists(parent, name, H5P_DEFAULT)) > 0;
}

static hid_t enter(sk_store *store, const char *group) {
    return CALL(store, has(store, store->file, group)
                           ? H5Gopen2(store->file, group, H5P_DEFAULT)
                           : H5Gcreate2(store->file, group, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

static void put_attribute(sk_store *store, const char *group, const char *name, hid_t type,
                          const void *value) {
    const hid_t owner = enter(store, group), space = CALL(store, H5Screate(H5S_SCALAR));
    const hid_t attribute =
        CALL(store, H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    (void)CALL(store, H5Awrite(attribute, type, value));
    release(store, attribute);
    release(store, space);
    release(store, owner);
}

/* Writes or reads a block of `shape`, from `first` along the dataset's first dimension. */
static void move_block(sk_store *store, hid_t dataset, hid_t in_file, hid_t type, int rank,
                       const hsize_t shape[3], uint64_t first, void *data, bool writing) {
    if (shape[0] == 0)
        return;
    const hsize_t corner[] = {first, 0, 0};
    const hid_t in_memory = CALL(store, H5Screate_simple(rank, shape, NULL));
    (void)CALL(store, H5Sselect_hyperslab(in_file, H5S_SELECT_SET, corner, NULL, shape, NULL));
    /* Texts pass through two buffers, and clearing the default megabyte of each costs more than all
     * the rest of a small transfer. */
    const hid_t transfer = CALL(store, H5Pcreate(H5P_DATASET_XFER));
    (void)CALL(store, H5Pset_buffer(transfer, 4096, NULL, NULL));
    (void)CALL(store, writing ? H5Dwrite(dataset, type, in_memory, in_file, transfer, data)
                              : H5Dread(dataset, type, in_memory, in_file, transfer, data));
    release(store, transfer);
    release(store, in_memory);
}

/* Writes a block of `shape` from `first` along the first dimension, which has `total` in all. */
static void put_block(sk_store *store, const char *group, const char *name, hid_t type, int rank,
                      const hsize_t shape[3], uint64_t first, uint64_t total, const void *data) {
    const hsize_t whole[] = {total, shape[1], shape[2]};
    const hid_t owner = enter(store, group);
    const hid_t in_file = CALL(store, H5Screate_simple(rank, whole, NULL));
    const hid_t dataset =
        CALL(store, has(store, owner, name) ? H5Dopen2(owner, name, H5P_DEFAULT)
                                            : H5Dcreate2(owner, name, type, in_file, H5P_DEFAULT,
                                                         H5P_DEFAULT, H5P_DEFAULT));
    move_block(store, dataset, in_file, type, rank, shape, first, (void *)data, true);
    release(store, dataset);
    release(store, in_file);
    release(store, owner);
}

void sk_store_put_array(sk_store *store, const char *group, const sk_array *array) {
    sk_store_put_rows(store, group, array, 0, array->rows);
}

void sk_store_put_rows(sk_store *store, const char *group, const sk_array *array, uint64_t first,
                       uint64_t total) {
    const hsize_t shape[3] = {array->rows, array->columns};
    put_block(store, group, array->name, native(array->type), array->columns ? 2 : 1, shape, first,
              total, array->data);
}

void sk_store_put_layers(sk_store *store, const char *group, const sk_array *array, uint64_t first,
                         uint64_t count, uint64_t total) {
    const hsize_t shape[3] = {count, array->rows, array->columns};
    put_block(store, group, array->name, native(array->type), array->columns ? 3 : 2, shape, first,
              total, array->data);
}

static void get_block(sk_store *store, const char *group, const char *name, hid_t type, int rank,
                      const hsize_t shape[3], uint64_t first, uint64_t total, void *data) {
    const hsize_t whole[] = {total, shape[1], shape[2]};
    hsize_t found[H5S_MAX_RANK] = {0};
    const hid_t owner = CALL(store, H5Gopen2(store->file, group, H5P_DEFAULT));
    const hid_t dataset = CALL(store, H5Dopen2(owner, name, H5P_DEFAULT));
    const hid_t in_file = CALL(store, H5Dget_space(dataset));
    if (CALL(store, H5Sget_simple_extent_dims(in_file, found, NULL)) != rank ||
        memcmp(found, whole, sizeof whole) != 0)
        checked(store, -1);
    move_block(store, dataset, in_file, type, rank, shape, first, data, false);
    release(store, in_file);
    release(store, dataset);
    release(store, owner);
}

void sk_store_get_rows(sk_store *store, const char *group, const sk_array *array, uint64_t first,
                       uint64_t total) {
    const hsize_t shape[3] = {array->rows, array->columns};
    get_block(store, group, array->name, native(array->type), array->columns ? 2 : 1, shape, first,
              total, array->data);
}

void sk_store_get_layers(sk_store *store, const char *group, const sk_array *array, uint64_t first,
                         uint64_t count, uint64_t total) {
    const hsize_t shape[3] = {count, array->rows, array->columns};
    get_block(store, group, array->name, native(array->type), array->columns ? 3 : 2, shape, first,
              total, array->data);
}

void sk_store_put_texts(sk_store *store, const char *group, const char *name,
                        const char *const *texts, uint64_t count) {
    const hid_t type = text_type(store);
    const hsize_t shape[3] = {count};
    put_block(store, group, name, type, 1, shape, 0, count, texts);
    release(store, type);
}

bool sk_store_has(sk_store *store, const char *group, const char *name) {
    if (!has(store, store->file, group))
        return false;
    const hid_t owner = CALL(store, H5Gopen2(store->file, group, H5P_DEFAULT));
    const bool found = !name || has(store, owner, name);
    release(store, owner);
    return found;
}

/* Any other type of number is read as a double. */
static sk_type type_of(sk_store *store, hid_t stored) {
    const hid_t handle = CALL(store, H5Tget_native_type(stored, H5T_DIR_ASCEND));
    sk_type type = SK_U8;
    while (type < SK_F64 && CALL(store, H5Tequal(handle, native(type))) <= 0)
        type++;
    release(store, handle);
    return type;
}

uint64_t sk_store_make_layer(sk_store *store, const char *group, const char *name, sk_arena *arena,
                             sk_arrays *arrays) {
    hsize_t shape[H5S_MAX_RANK] = {0};
    const hid_t owner = CALL(store, H5Gopen2(store->file, group, H5P_DEFAULT));
    const hid_t dataset = CALL(store, H5Dopen2(owner, name, H5P_DEFAULT));
    const hid_t space = CALL(store, H5Dget_space(dataset));
    (void)CALL(store, H5Sget_simple_extent_dims(space, shape, NULL));
    const hid_t stored = CALL(store, H5Dget_type(dataset));
    const sk_type type = type_of(store, stored);
    release(store, stored);
    release(store, space);
    release(store, dataset);
    release(store, owner);
    if (store->failed || !sk_arrays_new(arrays, arena, name, type, shape[1], shape[2]))
        checked(store, -1);
    return shape[0];
}

/* Gives false, and fails the store, if the path is too long. */
static bool join(sk_store *store, char path[MOST_PATH_BYTES], const char *group, const char *name) {
    const int length = snprintf(path, MOST_PATH_BYTES, "%s%s%s", group, *group ? "/" : "", name);
    return checked(store, MOST_PATH_BYTES - 1 - length) >= 0;
}

static void put_members(sk_store *store, const char *path, const sk_value *group, hid_t texts) {
    const char *place = *path ? path : "/";
    release(store, enter(store, place));
    SK_EACH_MEMBER (member, group) {
        const hid_t type = member->is_text ? texts : native(member->type);
        const hsize_t shape[3] = {member->rows, member->columns};
        char inner[MOST_PATH_BYTES];
        if (member->kind == SK_VALUE_SCALAR)
            put_attribute(store, place, member->name, type, member->data);
        else if (member->kind == SK_VALUE_ARRAY)
            put_block(store, place, member->name, type, member->columns ? 2 : 1, shape, 0,
                      member->rows, member->data);
        else if (join(store, inner, path, member->name))
            put_members(store, inner, member, texts);
    }
}

void sk_store_put_values(sk_store *store, const sk_values *values) {
    const hid_t texts = text_type(store);
    put_members(store, "", &values->root, texts);
    release(store, texts);
}

typedef struct {
    sk_store *store;
    sk_values *values;
    const char *group;
} group_reader;

static void read_elements(const group_reader *in, hid_t object, const char *path, sk_value shape) {
    sk_store *store = in->store;
    const uint64_t count = shape.rows * SK_MAX(shape.columns, 1);
    void *data =
        count <= MOST_BYTES / sizeof(double) ? sk_values_new(in->values, path, shape) : NULL;
    if (checked(store, data ? 0 : -1) < 0)
        return;
    const hid_t type = shape.is_text ? text_type(store) : CALL(store, H5Tcopy(native(shape.type)));
    (void)CALL(store, shape.kind == SK_VALUE_SCALAR
                          ? H5Aread(object, type, data)
                          : H5Dread(object, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
    for (char **text = data; shape.is_text && text < (char **)data + count; text++) {
        char *stored = *text;
        *text = (char *)sk_values_copy_text(in->values, stored ? stored : "");
        H5free_memory(stored);
    }
    release(store, type);
}

/* Of an attribute or a dataset. It passes over kinds that only a user can have added. */
static void read_value(const group_reader *in, hid_t object, const char *path) {
    sk_store *store = in->store;
    const bool is_array = H5Iget_type(object) == H5I_DATASET;
    const hid_t type = CALL(store, is_array ? H5Dget_type(object) : H5Aget_type(object));
    const hid_t space = CALL(store, is_array ? H5Dget_space(object) : H5Aget_space(object));
    hsize_t sides[H5S_MAX_RANK] = {0};
    const bool is_matrix = CALL(store, H5Sget_simple_extent_dims(space, sides, NULL)) == 2;
    const uint64_t count = (uint64_t)CALL(store, H5Sget_simple_extent_npoints(space)),
                   columns = is_matrix ? sides[1] : 0;
    const H5T_class_t class = H5Tget_class(type);
    const bool is_text = H5Tis_variable_str(type) > 0;
    if (!store->failed && (is_array || count == 1) &&
        (is_text || class == H5T_INTEGER || class == H5T_FLOAT))
        read_elements(in, object, path,
                      (sk_value){is_array ? SK_VALUE_ARRAY : SK_VALUE_SCALAR, is_text,
                                 type_of(store, type), count / SK_MAX(columns, 1),
                                 .columns = columns});
    release(store, space);
    release(store, type);
}

static herr_t read_attribute(hid_t owner, const char *name, const H5A_info_t *info, void *context) {
    (void)info;
    const group_reader *in = context;
    char path[MOST_PATH_BYTES];
    const hid_t attribute = CALL(in->store, H5Aopen(owner, name, H5P_DEFAULT));
    if (join(in->store, path, in->group, name))
        read_value(in, attribute, path);
    release(in->store, attribute);
    return 0;
}

static herr_t read_member(hid_t owner, const char *name, const H5L_info_t *info, void *context) {
    const group_reader *in = context;
    char path[MOST_PATH_BYTES];
    if (info->type != H5L_TYPE_HARD || !join(in->store, path, in->group, name))
        return 0;
    const hid_t member = CALL(in->store, H5Oopen(owner, name, H5P_DEFAULT));
    if (H5Iget_type(member) == H5I_DATASET)
        read_value(in, member, path);
    else if (H5Iget_type(member) == H5I_GROUP)
        sk_store_get_values(in->store, path, in->values);
    release(in->store, member);
    return 0;
}

void sk_store_get_values(sk_store *store, const char *group, sk_values *values) {
    group_reader in = {store, values, group};
    const hid_t handle = CALL(store, H5Gopen2(store->file, *group ? group : "/", H5P_DEFAULT));
    (void)CALL(store, H5Aiterate2(handle, H5_INDEX_NAME, H5_ITER_INC, NULL, read_attribute, &in));
    if (*group)
        (void)CALL(store, H5Literate(handle, H5_INDEX_NAME, H5_ITER_INC, NULL, read_member, &in));
    release(store, handle);
    checked(store, values->failed ? -1 : 0);
}
