/* The rows of HDF5 datasets, side by side: vectors, matrices and lists of records. */
#include "data/netcdf.h"
#include "data/storage.h"
#include "data/table.h"

enum { MOST_PARTS = 4096, MOST_DEPTH = 16, BLOCK_BYTES = 16 << 20, CACHE_BYTES = 16 << 20 };

#define NAME_OTHERS "list the datasets to read in problem.dataset"

/* A dataset, or one field of its records. */
typedef struct {
    hid_t dataset, type; /* the type in memory */
    const char *name;
    uint32_t width; /* in columns */
    bool is_matrix, is_axis;
    sk_packing packing;
    enum { NUMBERS, FIXED_TEXTS, POINTED_TEXTS } kind;
    size_t size; /* of a cell in memory */
    char *block;
} part;

typedef struct {
    sk_table *table;
    hid_t file;
    part parts[MOST_PARTS];
    uint32_t count, columns;
    uint64_t first, held, capacity; /* rows in the blocks */
    bool uneven;
    sk_text seen; /* for messages: the datasets and groups that were met */
    sk_error *err;
} reader;

static void release(hid_t object) {
    if (object >= 0)
        H5Idec_ref(object);
}

static sk_status refuse(const reader *own, const char *name, const char *fault) {
    return SK_FAIL(own->err, SK_BAD_INPUT, "%s: %.200s %s", own->table->path, name, fault);
}

static void free_texts(const reader *own, const part *piece) {
    char **texts = (char **)piece->block;
    for (size_t i = 0; texts && piece->kind == POINTED_TEXTS && i < own->capacity * piece->width;
         i++) {
        H5free_memory(texts[i]);
        texts[i] = NULL;
    }
}

static sk_status read_block(reader *own) {
    own->first = own->table->row;
    own->held = SK_MIN(own->capacity, own->table->rows - own->first);
    for (const part *piece = own->parts; piece < own->parts + own->count; piece++) {
        free_texts(own, piece);
        const hsize_t corner[] = {own->first, 0}, shape[] = {own->held, piece->width};
        const hid_t in_file = H5Dget_space(piece->dataset);
        const hid_t in_memory = H5Screate_simple(piece->is_matrix ? 2 : 1, shape, NULL);
        const bool good =
            H5Sselect_hyperslab(in_file, H5S_SELECT_SET, corner, NULL, shape, NULL) >= 0 &&
            H5Dread(piece->dataset, piece->type, in_memory, in_file, H5P_DEFAULT, piece->block) >=
                0;
        release(in_memory);
        release(in_file);
        if (!good)
            return refuse(own, piece->name,
                          "cannot be read: it is damaged, or packed by a filter that this HDF5 "
                          "library lacks; save it again, plain or with gzip");
        if (piece->kind == NUMBERS)
            sk_unpack(&piece->packing, (double *)piece->block, own->held * piece->width);
    }
    return SK_OK;
}

static sk_status read_row(sk_table *table, bool *found, sk_error *err) {
    reader *own = table->own;
    own->err = err;
    *found = true;
    if (table->row < own->first || table->row >= own->first + own->held)
        SK_TRY(read_block(own));
    uint32_t column = 0;
    for (const part *piece = own->parts; piece < own->parts + own->count; piece++) {
        const char *cell = piece->block + (table->row - own->first) * piece->width * piece->size;
        for (uint32_t i = 0; i < piece->width; i++, column++, cell += piece->size) {
            if (piece->kind == NUMBERS)
                table->numbers[column] = *(const double *)cell;
            else if (piece->kind == FIXED_TEXTS)
                table->texts[column] = cell;
            else
                table->texts[column] = *(char *const *)cell ? *(char *const *)cell : "";
        }
    }
    return SK_OK;
}

/* Adds columns whose cells the file stores as `stored`: a dataset's, or a field's if `is_field`. */
static sk_status add_part(reader *own, part piece, hid_t stored, bool is_field) {
    const H5T_class_t kind = H5Tget_class(stored);
    if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM && kind != H5T_STRING)
        return refuse(own, piece.name, "holds neither numbers nor strings");
    if (own->count == MOST_PARTS || piece.width > SK_MAX_COLUMNS - own->columns)
        return SK_FAIL(own->err, SK_BAD_INPUT,
                       "%s is over the limit of %d datasets and fields, or of %d columns",
                       own->table->path, MOST_PARTS, SK_MAX_COLUMNS);
    if (!(piece.name = sk_arena_text(&own->table->arena, piece.name, strlen(piece.name))))
        return SK_NO_MEMORY(own->err);
    piece.type = H5Tcopy(kind == H5T_STRING ? stored : H5T_NATIVE_DOUBLE);
    if (kind == H5T_STRING)
        piece.kind = H5Tis_variable_str(stored) > 0 ? POINTED_TEXTS : FIXED_TEXTS;
    if (piece.kind == FIXED_TEXTS) {
        H5Tset_size(piece.type, H5Tget_size(stored) + 1);
        H5Tset_strpad(piece.type, H5T_STR_NULLTERM);
    }
    piece.size = piece.kind == POINTED_TEXTS ? sizeof(char *) : H5Tget_size(piece.type);
    if (is_field) {
        const hid_t cell = piece.type;
        piece.type = H5Tcreate(H5T_COMPOUND, piece.size);
        H5Tinsert(piece.type, piece.name, 0, cell);
        release(cell);
    }
    H5Iinc_ref(piece.dataset);
    own->parts[own->count++] = piece;
    own->columns += piece.width;
    return SK_OK;
}

static sk_status add_fields(reader *own, part piece, hid_t records) {
    sk_status status = SK_OK;
    for (int i = 0; status == SK_OK && i < H5Tget_nmembers(records); i++) {
        char *name = H5Tget_member_name(records, (unsigned)i);
        const hid_t stored = H5Tget_member_type(records, (unsigned)i);
        piece.name = name ? name : "";
        status = add_part(own, piece, stored, true);
        release(stored);
        H5free_memory(name);
    }
    return status;
}

/* One that was not asked for by name is passed over if it is a single value, or holds no data. */
static sk_status add_dataset(reader *own, hid_t dataset, const char *name, bool asked) {
    hsize_t shape[H5S_MAX_RANK] = {0, 1};
    const hid_t space = H5Dget_space(dataset);
    const int rank = H5Sget_simple_extent_dims(space, shape, NULL);
    release(space);
    const bool unpacks = own->table->format.unpack != SK_NO;
    if (!asked && (rank == 0 || (unpacks && sk_is_bare_dimension(dataset))))
        return SK_OK;
    if (shape[0] <= SK_MAX_ROWS && !sk_is_bare_dimension(dataset) &&
        sk_check_storage(dataset, own->err) != SK_OK)
        return SK_FAIL(own->err, SK_BAD_INPUT, "%s: %.200s %s, or " NAME_OTHERS, own->table->path,
                       name, own->err->message);
    sk_text_add(&own->seen, ", %.80s (%llu rows)", name, (unsigned long long)shape[0]);
    own->uneven |= own->count > 0 && shape[0] != own->table->rows;
    own->table->rows = shape[0];
    const hid_t stored = H5Dget_type(dataset);
    const bool records = H5Tget_class(stored) == H5T_COMPOUND;
    const part piece = {dataset,
                        H5I_INVALID_HID,
                        name,
                        (uint32_t)SK_MIN(shape[1], UINT32_MAX),
                        .is_matrix = rank == 2,
                        .is_axis = unpacks && sk_is_dimension(dataset),
                        .packing = unpacks && !records ? sk_packing_of(dataset) : (sk_packing){0}};
    sk_status status;
    if (rank < 1 || rank > (records ? 1 : 2) || shape[1] == 0)
        status = refuse(own, name,
                        "is not a vector, a matrix or a list of records; name those to read in "
                        "problem.dataset");
    else
        status = records ? add_fields(own, piece, stored) : add_part(own, piece, stored, false);
    release(stored);
    return status;
}

static sk_status refuse_closed(const reader *own, const char *name, H5L_type_t link) {
    if (link != H5L_TYPE_HARD)
        return refuse(own, name,
                      "is a link to something that is absent or cannot be opened; put that back, "
                      "or " NAME_OTHERS);
    unsigned major = 0, minor = 0, patch = 0;
    H5get_libversion(&major, &minor, &patch);
    return SK_FAIL(own->err, SK_BAD_INPUT,
                   "%s: %.200s cannot be opened: it is damaged, or too new for HDF5 %u.%u.%u; save "
                   "it again (in h5py, without libver=\"latest\"), or " NAME_OTHERS,
                   own->table->path, name, major, minor, patch);
}

typedef struct {
    reader *own;
    sk_status status;
    uint32_t groups;
    hid_t last_group;
} listing;

static herr_t add_member(hid_t group, const char *name, const H5L_info_t *link, void *context) {
    listing *list = context;
    const hid_t object = H5Oopen(group, name, H5P_DEFAULT);
    if (object < 0)
        list->status = refuse_closed(list->own, name, link->type);
    if (H5Iget_type(object) == H5I_GROUP) {
        sk_text_add(&list->own->seen, ", %.80s/", name);
        release(list->last_group);
        list->last_group = object;
        list->groups++;
        return 0;
    }
    if (H5Iget_type(object) == H5I_DATASET)
        list->status = add_dataset(list->own, object, name, false);
    release(object);
    return list->status != SK_OK;
}

/* A group stands for its datasets or, if it has none, for its only group. */
static sk_status add_group(reader *own, hid_t group, uint32_t depth) {
    if (H5Aexists(group, "pandas_type") > 0)
        return SK_FAIL(own->err, SK_BAD_INPUT,
                       "cannot read %s, which is in pandas' own HDF5 layout; save the table as CSV",
                       own->table->path);
    const uint32_t before = own->count;
    const hid_t properties = H5Gget_create_plist(group);
    unsigned tracked = 0;
    H5Pget_link_creation_order(properties, &tracked);
    release(properties);
    listing list = {own, SK_OK, 0, H5I_INVALID_HID};
    if (H5Literate(group, tracked ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, H5_ITER_INC, NULL,
                   add_member, &list) < 0)
        list.status = refuse(own, "a group", "is damaged; save the file again");
    if (list.status == SK_OK && own->count == before && list.groups == 1 && depth < MOST_DEPTH)
        list.status = add_group(own, list.last_group, depth + 1);
    release(list.last_group);
    return list.status;
}

static sk_status add_path(reader *own, const char *path, const sk_node *node) {
    const hid_t object = H5Oopen(own->file, path, H5P_DEFAULT);
    const char *slash = strrchr(path, '/');
    H5L_info_t link;
    sk_status status;
    if (H5Iget_type(object) == H5I_GROUP)
        status = add_group(own, object, 0);
    else if (H5Iget_type(object) == H5I_DATASET)
        status = add_dataset(own, object, slash ? slash + 1 : path, true);
    else if (node && H5Lget_info(own->file, path, &link, H5P_DEFAULT) >= 0 && object < 0)
        status = refuse_closed(own, path, link.type);
    else if (node)
        status = SK_NODE_FAIL(node, own->err, "%s has no dataset or group '%.200s'",
                              own->table->path, path);
    else
        status = refuse(own, path, "is damaged; save the file again");
    release(object);
    return status;
}

/* A matrix alone has no header. Beside others, the columns of X are X1, X2 and so on. */
static sk_status name_columns(reader *own) {
    sk_table *table = own->table;
    if (own->count == 1 && own->parts[0].is_matrix)
        return sk_table_name_columns(table, NULL, own->columns, own->err);
    const char **names = SK_NEW(&table->arena, const char *, own->columns), **name = names;
    if (!names)
        return SK_NO_MEMORY(own->err);
    for (const part *piece = own->parts; piece < own->parts + own->count; piece++)
        for (uint32_t i = 0; i < piece->width; i++) {
            sk_text text = {0};
            sk_text_add(&text, "%s", piece->name);
            if (piece->width > 1)
                sk_text_add(&text, "%u", i + 1);
            if (!(*name++ = sk_text_keep(&text, &table->arena)))
                return SK_NO_MEMORY(own->err);
        }
    SK_TRY(sk_table_name_columns(table, names, own->columns, own->err));
    for (uint32_t i = 0, column = 0; i < own->count; column += own->parts[i++].width)
        table->is_axis[column] = own->parts[i].is_axis;
    return SK_OK;
}

static sk_status make_blocks(reader *own) {
    uint64_t row_bytes = 0;
    for (const part *piece = own->parts; piece < own->parts + own->count; piece++)
        row_bytes += SK_MIN(piece->size, SK_MAX_LINE_BYTES + 1u) * piece->width;
    if (row_bytes == 0 || row_bytes > SK_MAX_LINE_BYTES)
        return SK_FAIL(own->err, SK_BAD_INPUT, "%s: a row is over the limit of %s",
                       own->table->path, sk_label_bytes(SK_MAX_LINE_BYTES).text);
    own->capacity = SK_MIN(SK_DIVIDE_UP(BLOCK_BYTES, row_bytes), own->table->rows);
    for (part *piece = own->parts; piece < own->parts + own->count; piece++)
        if (!(piece->block =
                  sk_arena_alloc(&own->table->arena, own->capacity, piece->size * piece->width)))
            return SK_NO_MEMORY(own->err);
    return SK_OK;
}

static void close_file(sk_table *table) {
    reader *own = table->own;
    for (const part *piece = own->parts; piece < own->parts + own->count; piece++) {
        free_texts(own, piece);
        release(piece->type);
        release(piece->dataset);
    }
    release(own->file);
    sk_text_free(&own->seen);
}

static void open_file(reader *own) {
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
#if H5_VERSION_GE(1, 10, 7) && !(H5_VERS_MINOR == 12 && H5_VERS_RELEASE == 0)
    /* Locks fail on NFS and Lustre. */
    H5Pset_file_locking(access, false, true);
#endif
    /* A chunk that two blocks share should be unpacked once. */
    H5Pset_cache(access, 0, 1021, CACHE_BYTES, 1);
    /* The usual driver follows the path to the file's name, which a pipe's copy does not have. */
    if (own->table->readable != own->table->path)
        H5Pset_fapl_stdio(access);
    own->file = H5Fopen(own->table->readable, H5F_ACC_RDONLY, access);
    release(access);
}

sk_status sk_hdf5_open(sk_table *table, const sk_node *dataset, sk_error *err) {
    static const sk_table_calls calls = {read_row, close_file};
    reader *own = table->own = SK_NEW(&table->arena, reader, 1);
    if (!own)
        return SK_NO_MEMORY(err);
    table->calls = &calls;
    table->counted = true;
    own->table = table;
    own->err = err;
    open_file(own);
    if (own->file < 0)
        return refuse(own, "this HDF5 file", "is damaged or cut short; save it again");
    if (!dataset || dataset->kind != SK_NODE_LIST)
        SK_TRY(add_path(own, dataset ? dataset->text : "/", dataset));
    else
        SK_EACH_CHILD (child, dataset)
            SK_TRY(add_path(own, child->text, child));
    if (own->count == 0 || own->uneven)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s is not one table: it has %.600s; name a dataset, a group, or a list of "
                       "datasets with as many rows, in problem.dataset",
                       table->path, own->seen.length ? own->seen.data + 2 : "no datasets");
    SK_TRY(
        sk_table_holds_bytes(table, table->format.encoding ? sk_table_encoding(table) : NULL, err));
    SK_TRY(name_columns(own));
    return make_blocks(own);
}
