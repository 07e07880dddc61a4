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

static sk_status refuse(const reader *self, const char *name, const char *fault) {
    return SK_FAIL(self->err, SK_BAD_INPUT, "%s: %.200s %s", self->table->path, name, fault);
}

static void free_texts(const reader *self, const part *piece) {
    char **texts = (char **)piece->block;
    for (size_t i = 0; texts && piece->kind == POINTED_TEXTS && i < self->capacity * piece->width;
         i++) {
        H5free_memory(texts[i]);
        texts[i] = NULL;
    }
}

static sk_status read_block(reader *self) {
    self->first = self->table->row;
    self->held = SK_MIN(self->capacity, self->table->rows - self->first);
    for (const part *piece = self->parts; piece < self->parts + self->count; piece++) {
        free_texts(self, piece);
        const hsize_t corner[] = {self->first, 0}, shape[] = {self->held, piece->width};
        SK_HANDLE in_file = H5Dget_space(piece->dataset);
        SK_HANDLE in_memory = H5Screate_simple(piece->is_matrix ? 2 : 1, shape, NULL);
        if (H5Sselect_hyperslab(in_file, H5S_SELECT_SET, corner, NULL, shape, NULL) < 0 ||
            H5Dread(piece->dataset, piece->type, in_memory, in_file, H5P_DEFAULT, piece->block) < 0)
            return refuse(self, piece->name,
                          "cannot be read: it is damaged, or packed by a filter that this HDF5 "
                          "library lacks; save it again, plain or with gzip");
        if (piece->kind == NUMBERS)
            sk_unpack(&piece->packing, (double *)piece->block, self->held * piece->width);
    }
    return SK_OK;
}

static sk_status read_row(sk_table *table, bool *found, sk_error *err) {
    reader *self = table->state;
    self->err = err;
    *found = true;
    if (table->row < self->first || table->row >= self->first + self->held)
        SK_TRY(read_block(self));
    uint32_t column = 0;
    for (const part *piece = self->parts; piece < self->parts + self->count; piece++) {
        const char *cell = piece->block + (table->row - self->first) * piece->width * piece->size;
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
static sk_status add_part(reader *self, part piece, hid_t stored, bool is_field) {
    const H5T_class_t kind = H5Tget_class(stored);
    if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM && kind != H5T_STRING)
        return refuse(self, piece.name, "holds neither numbers nor strings");
    if (self->count == MOST_PARTS || piece.width > SK_MAX_COLUMNS - self->columns)
        return SK_FAIL(self->err, SK_BAD_INPUT,
                       "%s is over the limit of %d datasets and fields, or of %d columns",
                       self->table->path, MOST_PARTS, SK_MAX_COLUMNS);
    piece.name = SK_TRY_ALLOC(sk_arena_copy(&self->table->arena, piece.name), self->err);
    piece.type = H5Tcopy(kind == H5T_STRING ? stored : H5T_NATIVE_DOUBLE);
    if (kind == H5T_STRING)
        piece.kind = H5Tis_variable_str(stored) > 0 ? POINTED_TEXTS : FIXED_TEXTS;
    if (piece.kind == FIXED_TEXTS) {
        H5Tset_size(piece.type, H5Tget_size(stored) + 1);
        H5Tset_strpad(piece.type, H5T_STR_NULLTERM);
    }
    piece.size = piece.kind == POINTED_TEXTS ? sizeof(char *) : H5Tget_size(piece.type);
    if (is_field) {
        SK_HANDLE cell = piece.type;
        piece.type = H5Tcreate(H5T_COMPOUND, piece.size);
        H5Tinsert(piece.type, piece.name, 0, cell);
    }
    H5Iinc_ref(piece.dataset);
    self->parts[self->count++] = piece;
    self->columns += piece.width;
    return SK_OK;
}

static sk_status add_fields(reader *self, part piece, hid_t records) {
    sk_status status = SK_OK;
    for (int i = 0; status == SK_OK && i < H5Tget_nmembers(records); i++) {
        char *name = H5Tget_member_name(records, (unsigned)i);
        SK_HANDLE stored = H5Tget_member_type(records, (unsigned)i);
        piece.name = name ? name : "";
        status = add_part(self, piece, stored, true);
        H5free_memory(name);
    }
    return status;
}

/* One that was not asked for by name is passed over if it is a single value, or holds no data. */
static sk_status add_dataset(reader *self, hid_t dataset, const char *name, bool asked) {
    hsize_t shape[H5S_MAX_RANK] = {0, 1};
    SK_HANDLE space = H5Dget_space(dataset);
    const int rank = H5Sget_simple_extent_dims(space, shape, NULL);
    const bool unpacks = self->table->format.unpack != SK_NO;
    if (!asked && (rank == 0 || (unpacks && sk_is_bare_dimension(dataset))))
        return SK_OK;
    if (shape[0] <= SK_MAX_ROWS && !sk_is_bare_dimension(dataset) &&
        sk_check_storage(dataset, self->err) != SK_OK)
        return SK_FAIL(self->err, SK_BAD_INPUT, "%s: %.200s %s, or " NAME_OTHERS, self->table->path,
                       name, self->err->message);
    sk_text_add(&self->seen, ", %.80s (%llu rows)", name, (unsigned long long)shape[0]);
    self->uneven |= self->count > 0 && shape[0] != self->table->rows;
    self->table->rows = shape[0];
    SK_HANDLE stored = H5Dget_type(dataset);
    const bool records = H5Tget_class(stored) == H5T_COMPOUND;
    const part piece = {dataset,
                        H5I_INVALID_HID,
                        name,
                        (uint32_t)SK_MIN(shape[1], UINT32_MAX),
                        .is_matrix = rank == 2,
                        .is_axis = unpacks && sk_is_dimension(dataset),
                        .packing = unpacks && !records ? sk_packing_of(dataset) : (sk_packing){0}};
    if (rank < 1 || rank > (records ? 1 : 2) || shape[1] == 0)
        return refuse(self, name,
                      "is not a vector, a matrix or a list of records; name those to read in "
                      "problem.dataset");
    return records ? add_fields(self, piece, stored) : add_part(self, piece, stored, false);
}

static sk_status refuse_closed(const reader *self, const char *name, H5L_type_t link) {
    if (link != H5L_TYPE_HARD)
        return refuse(self, name,
                      "is a link to something that is absent or cannot be opened; put that back, "
                      "or " NAME_OTHERS);
    unsigned major = 0, minor = 0, patch = 0;
    H5get_libversion(&major, &minor, &patch);
    return SK_FAIL(self->err, SK_BAD_INPUT,
                   "%s: %.200s cannot be opened: it is damaged, or too new for HDF5 %u.%u.%u; save "
                   "it again (in h5py, without libver=\"latest\"), or " NAME_OTHERS,
                   self->table->path, name, major, minor, patch);
}

typedef struct {
    reader *self;
    sk_status status;
    uint32_t groups;
    hid_t last_group;
} listing;

static herr_t add_member(hid_t group, const char *name, const H5L_info_t *link, void *context) {
    listing *list = context;
    const hid_t object = H5Oopen(group, name, H5P_DEFAULT);
    if (object < 0)
        list->status = refuse_closed(list->self, name, link->type);
    if (H5Iget_type(object) == H5I_GROUP) {
        sk_text_add(&list->self->seen, ", %.80s/", name);
        sk_handle_close(&list->last_group);
        list->last_group = object;
        list->groups++;
        return 0;
    }
    if (H5Iget_type(object) == H5I_DATASET)
        list->status = add_dataset(list->self, object, name, false);
    sk_handle_close(&object);
    return list->status != SK_OK;
}

/* A group stands for its datasets or, if it has none, for its only group. */
static sk_status add_group(reader *self, hid_t group, uint32_t depth) {
    if (H5Aexists(group, "pandas_type") > 0)
        return SK_FAIL(self->err, SK_BAD_INPUT,
                       "cannot read %s, which is in pandas' own HDF5 layout; save the table as CSV",
                       self->table->path);
    const uint32_t before = self->count;
    SK_HANDLE properties = H5Gget_create_plist(group);
    unsigned tracked = 0;
    H5Pget_link_creation_order(properties, &tracked);
    listing list = {self, SK_OK, 0, H5I_INVALID_HID};
    if (H5Literate(group, tracked ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, H5_ITER_INC, NULL,
                   add_member, &list) < 0)
        list.status = refuse(self, "a group", "is damaged; save the file again");
    if (list.status == SK_OK && self->count == before && list.groups == 1 && depth < MOST_DEPTH)
        list.status = add_group(self, list.last_group, depth + 1);
    sk_handle_close(&list.last_group);
    return list.status;
}

static sk_status add_path(reader *self, const char *path, const sk_node *node) {
    SK_HANDLE object = H5Oopen(self->file, path, H5P_DEFAULT);
    const char *slash = strrchr(path, '/');
    H5L_info_t link;
    if (H5Iget_type(object) == H5I_GROUP)
        return add_group(self, object, 0);
    if (H5Iget_type(object) == H5I_DATASET)
        return add_dataset(self, object, slash ? slash + 1 : path, true);
    if (node && H5Lget_info(self->file, path, &link, H5P_DEFAULT) >= 0 && object < 0)
        return refuse_closed(self, path, link.type);
    if (node)
        return SK_NODE_FAIL(node, self->err, "%s has no dataset or group '%.200s'",
                            self->table->path, path);
    return refuse(self, path, "is damaged; save the file again");
}

/* A matrix alone has no header. Beside others, the columns of X are X1, X2 and so on. */
static sk_status name_columns(reader *self) {
    sk_table *table = self->table;
    if (self->count == 1 && self->parts[0].is_matrix)
        return sk_table_name_columns(table, NULL, self->columns, self->err);
    const char **names = SK_TRY_NEW(&table->arena, const char *, self->columns, self->err),
               **name = names;
    for (const part *piece = self->parts; piece < self->parts + self->count; piece++)
        for (uint32_t i = 0; i < piece->width; i++)
            *name++ = piece->width == 1
                          ? piece->name
                          : SK_TRY_ALLOC(sk_arena_format(&table->arena, "%s%u", piece->name, i + 1),
                                         self->err);
    SK_TRY(sk_table_name_columns(table, names, self->columns, self->err));
    for (uint32_t i = 0, column = 0; i < self->count; column += self->parts[i++].width)
        table->is_axis[column] = self->parts[i].is_axis;
    return SK_OK;
}

static sk_status make_blocks(reader *self) {
    uint64_t row_bytes = 0;
    for (const part *piece = self->parts; piece < self->parts + self->count; piece++)
        row_bytes += SK_MIN(piece->size, SK_MAX_LINE_BYTES + 1u) * piece->width;
    if (row_bytes == 0 || row_bytes > SK_MAX_LINE_BYTES)
        return SK_FAIL(self->err, SK_BAD_INPUT, "%s: a row is over the limit of %s",
                       self->table->path, sk_label_bytes(SK_MAX_LINE_BYTES).text);
    self->capacity = SK_MIN(SK_DIVIDE_UP(BLOCK_BYTES, row_bytes), self->table->rows);
    for (part *piece = self->parts; piece < self->parts + self->count; piece++)
        piece->block = SK_TRY_ALLOC(
            sk_arena_alloc(&self->table->arena, self->capacity, piece->size * piece->width),
            self->err);
    return SK_OK;
}

static void close_file(sk_table *table) {
    reader *self = table->state;
    for (const part *piece = self->parts; piece < self->parts + self->count; piece++) {
        free_texts(self, piece);
        sk_handle_close(&piece->type);
        sk_handle_close(&piece->dataset);
    }
    sk_handle_close(&self->file);
    sk_text_free(&self->seen);
}

static hid_t open_file(const sk_table *table) {
    SK_HANDLE access = sk_new_file_access();
    /* A chunk that two blocks share should be unpacked once. */
    H5Pset_cache(access, 0, 1021, CACHE_BYTES, 1);
    /* The usual driver follows the path to the file's name, which a pipe's copy does not have. */
    if (table->readable != table->path)
        H5Pset_fapl_stdio(access);
    return H5Fopen(table->readable, H5F_ACC_RDONLY, access);
}

bool sk_hdf5_has_grid(const sk_table *table) {
    SK_HANDLE file = open_file(table);
    return file >= 0 && sk_has_grid(file);
}

sk_status sk_hdf5_open(sk_table *table, const sk_node *dataset, sk_error *err) {
    static const sk_table_calls calls = {read_row, .close = close_file};
    reader *self = table->state = SK_TRY_NEW(&table->arena, reader, 1, err);
    table->calls = &calls;
    table->counted = true;
    self->table = table;
    self->err = err;
    self->file = open_file(table);
    if (self->file < 0)
        return refuse(self, "this HDF5 file", "is damaged or cut short; save it again");
    if (!dataset || dataset->kind != SK_NODE_LIST)
        SK_TRY(add_path(self, dataset ? dataset->text : "/", dataset));
    else
        SK_EACH_CHILD (child, dataset)
            SK_TRY(add_path(self, child->text, child));
    if (self->count == 0 || self->uneven)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s is not one table: it has %.600s; name a dataset, a group, or a list of "
                       "datasets with as many rows, in problem.dataset",
                       table->path, self->seen.length ? self->seen.data + 2 : "no datasets");
    SK_TRY(
        sk_table_holds_bytes(table, table->format.encoding ? sk_table_encoding(table) : NULL, err));
    SK_TRY(name_columns(self));
    return make_blocks(self);
}
