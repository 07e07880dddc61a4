#include "data/schema.h"

#include "data/format.h"

#include <math.h>

/* The columns of the arrays `inputs` and `columns`, and the items of `spelling` and `table`. */
enum { INPUT_COLUMN, INPUT_LAG, INPUT_FILL, INPUT_FIELDS };
enum { COLUMN_PLACE, COLUMN_IS_TEXT, COLUMN_FIELDS };
enum { SPELLING_DECIMAL, SPELLING_IGNORES_CASE, SPELLING_FIELDS };
enum { TABLE_WIDTH, TABLE_TARGET, TABLE_HEADER, TABLE_FIELDS };

sk_status sk_pack_texts(const char *const *texts, size_t count, const char *name, bool hashed,
                        sk_arena *arena, sk_arrays *arrays, sk_error *err) {
    size_t bytes = count;
    for (size_t i = 0; i < count; i++)
        bytes += texts[i] ? strlen(texts[i]) : 0;
    char *at = SK_TRY_ARRAY(arrays, arena, name, SK_U8, bytes, 0, err);
    if (!hashed)
        sk_arrays_unhash_last(arrays);
    for (size_t i = 0; i < count; i++)
        at = stpcpy(at, texts[i] ? texts[i] : "") + 1;
    return SK_OK;
}

sk_status sk_schema_pack(const sk_schema *schema, sk_arena *arena, sk_arrays *arrays,
                         sk_error *err) {
    const size_t count = schema->input_count, width = schema->column_count;
    const uint32_t first = arrays->count;
    double *inputs = SK_TRY_ARRAY(arrays, arena, "inputs", SK_F64, count, INPUT_FIELDS, err);
    uint32_t *columns = SK_TRY_ARRAY(arrays, arena, "columns", SK_U32, width, COLUMN_FIELDS, err);
    uint32_t *table = SK_TRY_ARRAY(arrays, arena, "table", SK_U32, TABLE_FIELDS, 0, err);
    const char **levels = SK_TRY_NEW(arena, const char *, count + width, err);
    const char **column_names = SK_TRY_NEW(arena, const char *, width, err);
    sk_extent *extents = SK_TRY_ARRAY(arrays, arena, "extents", SK_F64, count, 2, err);
    uint32_t *spelling = SK_TRY_ARRAY(arrays, arena, "spelling", SK_U32, SPELLING_FIELDS, 0, err);
    if (schema->target_count)
        memcpy(SK_TRY_ARRAY(arrays, arena, "targets", SK_U32, schema->target_count, 0, err),
               schema->target_places, schema->target_count * sizeof *schema->target_places);
    for (uint32_t i = first; i < arrays->count; i++)
        arrays->unhashed[i] = true;
    spelling[SPELLING_DECIMAL] = schema->decimal;
    spelling[SPELLING_IGNORES_CASE] = schema->ignores_case;
    memcpy(extents, schema->extents, count * sizeof *extents);
    for (size_t i = 0; i < count; i++, inputs += INPUT_FIELDS) {
        inputs[INPUT_COLUMN] = schema->inputs[i].column;
        inputs[INPUT_LAG] = schema->inputs[i].lag;
        inputs[INPUT_FILL] = schema->inputs[i].fill;
        levels[i] = schema->inputs[i].level;
    }
    for (size_t i = 0; i < width; i++, columns += COLUMN_FIELDS) {
        columns[COLUMN_PLACE] = schema->columns[i].place;
        columns[COLUMN_IS_TEXT] = schema->columns[i].is_text + schema->columns[i].is_groups;
        column_names[i] = schema->columns[i].name;
        levels[count + i] = schema->columns[i].other_level;
    }
    table[TABLE_WIDTH] = schema->table_width;
    table[TABLE_TARGET] = schema->target_place;
    table[TABLE_HEADER] = schema->had_header;
    SK_TRY(sk_pack_texts(schema->names, count + sk_target_count(schema), "names", true, arena,
                         arrays, err));
    SK_TRY(sk_pack_texts(schema->classes, schema->class_count, "classes", schema->class_count > 0,
                         arena, arrays, err));
    if (schema->time)
        SK_TRY(sk_pack_texts(&schema->time, 1, "time", true, arena, arrays, err));
    SK_TRY(sk_pack_texts(levels, count + width, "levels", false, arena, arrays, err));
    return sk_pack_texts(column_names, width, "column_names", false, arena, arrays, err);
}

sk_status sk_schema_pack_plain(sk_text *names, sk_arena *arena, sk_arrays *arrays, sk_error *err) {
    char *text = SK_TRY_ALLOC(sk_text_keep(names, arena), err);
    sk_arrays_add(arrays, "names", SK_U8, strlen(text), 0, text);
    while (text)
        strsep(&text, " ");
    return SK_OK;
}

static sk_status damaged(const char *name, sk_error *err) {
    return SK_FAIL(err, SK_BAD_INPUT, "/problem/%s is missing or damaged", name);
}

typedef struct {
    const char **items;
    uint32_t count;
} text_list;

static sk_status unpack_texts(const sk_arrays *arrays, const char *name, sk_arena *arena,
                              text_list *list, sk_error *err) {
    const sk_array *array = sk_arrays_find(arrays, name);
    if (!array || array->type != SK_U8 || array->columns || array->rows > UINT32_MAX)
        return damaged(name, err);
    const char *at = array->data;
    if (array->rows && at[array->rows - 1])
        return damaged(name, err);
    list->count = 0;
    for (size_t i = 0; i < array->rows; i++)
        list->count += !at[i];
    list->items = SK_TRY_NEW(arena, const char *, list->count, err);
    for (uint32_t i = 0; i < list->count; i++, at += strlen(at) + 1)
        list->items[i] = at;
    return SK_OK;
}

/* NULL unless the array is there, with this type and shape. */
static const void *shaped(const sk_arrays *arrays, const char *name, sk_type type, uint64_t rows,
                          uint64_t columns) {
    const sk_array *array = sk_arrays_find(arrays, name);
    const bool good =
        array && array->type == type && array->rows == rows && array->columns == columns;
    return good ? array->data : NULL;
}

static sk_status unpack_columns(const sk_arrays *arrays, const text_list *names,
                                const char *const *other_levels, sk_arena *arena, sk_schema *schema,
                                sk_error *err) {
    const uint32_t *table = shaped(arrays, "table", SK_U32, TABLE_FIELDS, 0);
    const uint32_t *fields = shaped(arrays, "columns", SK_U32, names->count, COLUMN_FIELDS);
    if (!table || !fields)
        return damaged(table ? "columns" : "table", err);
    sk_source_column *columns = SK_TRY_NEW(arena, sk_source_column, names->count, err);
    for (uint32_t i = 0; i < names->count; i++, fields += COLUMN_FIELDS)
        columns[i] = (sk_source_column){
            names->items[i], fields[COLUMN_PLACE], fields[COLUMN_IS_TEXT] != 0,
            *other_levels[i] ? other_levels[i] : NULL, fields[COLUMN_IS_TEXT] == 2};
    schema->columns = columns;
    schema->column_count = names->count;
    schema->table_width = table[TABLE_WIDTH];
    schema->target_place = table[TABLE_TARGET];
    schema->had_header = table[TABLE_HEADER];
    return SK_OK;
}

static sk_status unpack_inputs(const sk_arrays *arrays, const char *const *levels,
                               const sk_schema *schema, sk_feature *inputs, sk_error *err) {
    const double *fields = shaped(arrays, "inputs", SK_F64, schema->input_count, INPUT_FIELDS);
    if (!fields)
        return damaged("inputs", err);
    for (uint32_t i = 0; i < schema->input_count; i++, fields += INPUT_FIELDS) {
        const double column = fields[INPUT_COLUMN], lag = fields[INPUT_LAG];
        if (!(column >= 0 && column < schema->column_count && lag >= 0 && lag <= SK_MAX_LAG) ||
            schema->columns[(uint32_t)column].is_text != (*levels[i] != 0))
            return damaged("inputs", err);
        inputs[i] = (sk_feature){(uint32_t)column, *levels[i] ? levels[i] : NULL, (uint32_t)lag,
                                 fields[INPUT_FILL]};
    }
    return SK_OK;
}

static sk_status assume_plain(sk_arena *arena, sk_schema *schema, sk_feature *inputs,
                              sk_error *err) {
    sk_source_column *columns = SK_TRY_NEW(arena, sk_source_column, schema->input_count, err);
    for (uint32_t i = 0; i < schema->input_count; i++) {
        columns[i] = (sk_source_column){.name = schema->names[i], .place = i};
        inputs[i] = (sk_feature){.column = i, .fill = (double)NAN};
    }
    schema->columns = columns;
    schema->column_count = schema->input_count;
    schema->had_header = true;
    return SK_OK;
}

static sk_status unpack_targets(const sk_arrays *arrays, sk_schema *schema, sk_error *err) {
    const sk_array *places = sk_arrays_find(arrays, "targets");
    if (!places)
        return SK_OK;
    schema->target_count = (uint32_t)places->rows;
    schema->target_places = shaped(arrays, "targets", SK_U32, places->rows, 0);
    return schema->target_places && places->rows >= 2 && places->rows <= SK_MAX_TARGETS
               ? SK_OK
               : damaged("targets", err);
}

static sk_status unpack_time(const sk_arrays *arrays, sk_arena *arena, sk_schema *schema,
                             sk_error *err) {
    text_list time;
    if (!sk_arrays_find(arrays, "time"))
        return SK_OK;
    SK_TRY(unpack_texts(arrays, "time", arena, &time, err));
    if (time.count != 1 || sk_target_count(schema) > schema->input_count)
        return damaged("time", err);
    schema->time = time.items[0];
    return SK_OK;
}

sk_status sk_schema_unpack_names(const sk_arrays *arrays, sk_arena *arena,
                                 const char *const **names, sk_error *err) {
    text_list list;
    SK_TRY(unpack_texts(arrays, "names", arena, &list, err));
    *names = list.items;
    return SK_OK;
}

sk_status sk_schema_unpack(const sk_arrays *arrays, sk_arena *arena, sk_schema *schema,
                           sk_error *err) {
    text_list names, classes, levels, column_names;
    SK_TRY(unpack_texts(arrays, "names", arena, &names, err));
    *schema = (sk_schema){.names = names.items};
    SK_TRY(unpack_targets(arrays, schema, err));
    if (names.count <= sk_target_count(schema))
        return damaged("names", err);
    schema->input_count = names.count - sk_target_count(schema);
    sk_feature *inputs = SK_TRY_NEW(arena, sk_feature, schema->input_count, err);
    schema->inputs = inputs;
    SK_TRY(unpack_time(arrays, arena, schema, err));
    if (!sk_arrays_find(arrays, "inputs"))
        return assume_plain(arena, schema, inputs, err);
    SK_TRY(unpack_texts(arrays, "classes", arena, &classes, err));
    SK_TRY(unpack_texts(arrays, "levels", arena, &levels, err));
    SK_TRY(unpack_texts(arrays, "column_names", arena, &column_names, err));
    if (classes.count == 1 || classes.count > (schema->target_count ? 0 : SK_MAX_CLASSES))
        return damaged("classes", err);
    if (levels.count != (uint64_t)schema->input_count + column_names.count)
        return damaged("levels", err);
    schema->extents = shaped(arrays, "extents", SK_F64, schema->input_count, 2);
    const uint32_t *spelling = shaped(arrays, "spelling", SK_U32, SPELLING_FIELDS, 0);
    if (spelling && spelling[SPELLING_DECIMAL] <= SK_DECIMAL_COMMA)
        schema->decimal = spelling[SPELLING_DECIMAL];
    schema->ignores_case = spelling && spelling[SPELLING_IGNORES_CASE];
    schema->classes = classes.items;
    schema->class_count = classes.count;
    SK_TRY(unpack_columns(arrays, &column_names, levels.items + schema->input_count, arena, schema,
                          err));
    return unpack_inputs(arrays, levels.items, schema, inputs, err);
}

sk_status sk_schema_of_target(const sk_schema *schema, uint32_t target, sk_arena *arena,
                              sk_schema *alone, sk_error *err) {
    const char **names = SK_TRY_NEW(arena, const char *, (size_t)schema->input_count + 1, err);
    memcpy(names, schema->names, schema->input_count * sizeof *names);
    names[schema->input_count] = sk_target_name(schema, target);
    *alone = *schema;
    alone->names = names;
    alone->target_place =
        schema->target_count ? schema->target_places[target] : schema->target_place;
    alone->target_count = 0;
    alone->target_places = NULL;
    return SK_OK;
}
