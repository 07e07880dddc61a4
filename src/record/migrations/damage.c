#include "record/migrations/migrations.h"

#include "base/json.h"
#include "record/checksum.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <hdf5.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* From here to send_copy(), all runs in the child. It exits at the first fault, and frees nothing
 * that is small. */

static void require(bool holds) {
    if (!holds)
        _exit(1);
}

static hid_t required(hid_t result) {
    require(result >= 0);
    return result;
}

/* The next step, which reads so many bytes, is killed if it takes far longer than it should. A slow
 * disk or a busy host does not count against it, since the limit is on processor time. */
static void limit_next_step(double bytes) {
    const struct itimerval limit = {.it_value.tv_sec = 1 + (time_t)SK_MIN(bytes / 5e7, 1e3)};
    require(setitimer(ITIMER_PROF, &limit, NULL) == 0);
}

typedef struct {
    hsize_t file_bytes;
    hid_t copy;  /* the new file */
    hid_t owner; /* the group there that takes the next values, or a negative number for none */
} copying;

static void write_values(hid_t owner, const char *name, bool is_dataset, hid_t type, hid_t space,
                         const void *values) {
    const hid_t handle = required(
        is_dataset ? H5Dcreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)
                   : H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    required(is_dataset ? H5Dwrite(handle, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values)
                        : H5Awrite(handle, type, values));
    required(H5Idec_ref(handle));
}

/* Of a dataset or an attribute of numbers or texts. Users may have added other kinds. */
static void copy_values(hid_t object, const char *name, hid_t type, hid_t space,
                        const copying *to) {
    const hsize_t file_bytes = to->file_bytes;
    const H5T_class_t class = H5Tget_class(type);
    const bool is_text = H5Tis_variable_str(type) > 0;
    if (!is_text && class != H5T_INTEGER && class != H5T_FLOAT)
        return;
    const hid_t handle = required(H5Tget_native_type(type, H5T_DIR_ASCEND));
    require(is_text || H5Tequal(type, handle) > 0);
    const size_t count = (size_t)required(H5Sget_simple_extent_npoints(space)),
                 size = H5Tget_size(handle);
    const bool is_dataset = H5Iget_type(object) == H5I_DATASET;
    if (is_dataset && H5Pget_layout(required(H5Dget_create_plist(object))) == H5D_CONTIGUOUS) {
        const hsize_t start = H5Dget_offset(object), bytes = H5Dget_storage_size(object);
        require(count == 0 || (start > 0 && start < file_bytes && bytes <= file_bytes - start));
        require(count <= bytes && (is_text || count * size == bytes));
        if (!is_text && to->owner < 0) /* nothing in those bytes is parsed */
            return;
    }
    void *values = calloc(count + 1, size);
    require(values != NULL);
    limit_next_step((double)(is_text ? SK_MIN(file_bytes, 1 << 29) : count * size));
    required(is_dataset ? H5Dread(object, handle, H5S_ALL, H5S_ALL, H5P_DEFAULT, values)
                        : H5Aread(object, handle, values));
    if (to->owner >= 0)
        write_values(to->owner, name, is_dataset, handle, space, values);
    for (size_t i = 0; is_text && i < count; i++)
        H5free_memory(((char **)values)[i]);
    free(values);
}

static void check_name(const char *name) {
    require(*name && sk_is_utf8(name));
    for (; *name; name++)
        require((unsigned char)*name >= ' ');
}

static herr_t copy_attribute(hid_t owner, const char *name, const H5A_info_t *info, void *to) {
    (void)info;
    check_name(name);
    const hid_t handle = required(H5Aopen(owner, name, H5P_DEFAULT));
    copy_values(handle, name, required(H5Aget_type(handle)), required(H5Aget_space(handle)), to);
    return H5Aclose(handle);
}

/* Every object is checked, but the only datasets that are kept are those of the summary. */
static void copy_object(hid_t root, const char *path, copying *to) {
    limit_next_step(0);
    check_name(path);
    const hid_t handle = required(H5Oopen(root, path, H5P_DEFAULT));
    if (H5Iget_type(handle) == H5I_DATASET) {
        to->owner = fnmatch("@(front|problem)/*", path, FNM_EXTMATCH) == 0 ? to->copy : -1;
        copy_values(handle, path, required(H5Dget_type(handle)), required(H5Dget_space(handle)),
                    to);
    } else {
        to->owner =
            strcmp(path, "/") == 0
                ? to->copy
                : required(H5Gcreate2(to->copy, path, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
        required(H5Aiterate2(handle, H5_INDEX_NAME, H5_ITER_INC, NULL, copy_attribute, to));
    }
    required(H5Oclose(handle));
}

static herr_t copy_link(hid_t root, const char *path, const H5L_info_t *info, void *to) {
    if (info->type == H5L_TYPE_HARD)
        copy_object(root, path, to);
    return 0;
}

/* The arrays that a deme could have in those formats, in the order that the digest takes them. */
static const char *const deme_arrays[] = {
    "genes",       "sizes",       "fitness",       "best_genes", "best_sizes", "best_fitness",
    "front_genes", "front_sizes", "front_fitness", "career",     "shortlist",  "ledger",
    "proportions", "growth",      "marks",         "weights",    "barred",     "champion"};

static void check_digest(sk_store *store, const sk_values *values) {
    sk_arena arena = {0};
    sk_arrays deme = {0};
    uint64_t demes = 0, digest = 0;
    for (size_t i = 0; i < SK_LENGTH(deme_arrays); i++)
        if (sk_store_has(store, "/demes", deme_arrays[i]))
            demes = sk_store_make_layer(store, "/demes", deme_arrays[i], &arena, &deme);
    for (uint64_t index = 0; index < demes && !store->failed; index++) {
        for (const sk_array *array = deme.items; array < deme.items + deme.count; array++) {
            limit_next_step((double)sk_array_bytes(array));
            sk_store_get_layers(store, "/demes", array, index, 1, demes);
        }
        digest = sk_arrays_hash(&deme, digest);
    }
    require(!store->failed && digest == strtoull(sk_values_text(values, "digest"), NULL, 16));
}

static bool has_type(const char *job, const char *type) {
    char line[32];
    snprintf(line, sizeof line, "\n  type: %s\n", type);
    return strstr(job, line) != NULL;
}

/* A solution that is a list of numbers is stored as genes too. A knapsack's bits are in another
 * order there, and a timetable's genes are not its departures. */
static void check_vector(const sk_values *values) {
    const char *job = sk_values_text(values, "job"),
               *text = sk_values_text(values, "best/solution");
    const bool is_bits = has_type(job, "bits"), is_real = has_type(job, "real");
    if (*text != '[' || has_type(job, "timetable") ||
        !(is_bits || is_real || has_type(job, "permutation") || has_type(job, "assignment")))
        return;
    const json_t *list = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
    const size_t size = json_array_size(list);
    const sk_value *stored = sk_values_find(values, "best/genes");
    require((double)size == sk_values_number(values, "best/size") && stored && !stored->is_text &&
            stored->type == SK_U32 && size <= stored->rows * (is_bits ? 32 : 1));
    const uint32_t *genes = stored->data;
    double surplus = 0;
    for (size_t i = 0; i < size; i++) {
        const double value = json_number_value(json_array_get(list, i));
        if (is_bits)
            surplus += value - (genes[i / 32] >> i % 32 & 1);
        else
            require(value == (is_real ? (double)sk_bits_float(genes[i]) : genes[i]));
    }
    require(surplus == 0);
}

static void check_history(sk_store *store, sk_values *values) {
    limit_next_step(1 << 29);
    sk_store_get_values(store, "fitness", values);
    const sk_value *generations = sk_values_find(values, "fitness/generation");
    require(generations != NULL);
    for (uint64_t row = 0; row < generations->rows; row++)
        require(sk_value_number_at(generations, row) >
                (row ? sk_value_number_at(generations, row - 1) : 0));
}

/* The child must die quietly, whatever handlers MPI or a caller of the library has set. */
static void leave_handlers_behind(void) {
    static const int fatal[] = {SIGPROF, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < SK_LENGTH(fatal); i++)
        signal(fatal[i], SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    close(STDERR_FILENO);
}

/* Writes the size of the copy to the pipe, and then its bytes. */
static void send_copy(const char *path, FILE *pipe) {
    leave_handlers_behind();
    limit_next_step(0);
    sk_store store, copy;
    sk_store_open(&store, path);
    sk_store_in_memory(&copy, NULL, 0);
    sk_values values = {.arena = &(sk_arena){0}};
    copying to = {.copy = copy.file};
    require(!store.failed && !copy.failed && H5Fget_filesize(store.file, &to.file_bytes) >= 0);
    copy_object(store.file, "/", &to);
    required(H5Lvisit(store.file, H5_INDEX_NAME, H5_ITER_INC, copy_link, &to));
    limit_next_step(1 << 29);
    sk_store_get_values(&store, "", &values);
    /* The parent refuses any other by its format. */
    if (sk_values_number(&values, "format_version") <= SK_LAST_FORMAT_WITHOUT_CHECKSUM) {
        sk_store_get_values(&store, "best", &values);
        check_vector(&values);
        /* The copies that Python saves have neither of these. */
        if (sk_store_has(&store, "/demes", NULL))
            check_digest(&store, &values);
        if (sk_store_has(&store, "/fitness", NULL))
            check_history(&store, &values);
    }
    require(!store.failed);
    limit_next_step((double)to.file_bytes);
    required(H5Fflush(copy.file, H5F_SCOPE_LOCAL));
    const size_t size = (size_t)required(H5Fget_file_image(copy.file, NULL, 0));
    void *bytes = malloc(size);
    require(bytes && pipe && H5Fget_file_image(copy.file, bytes, size) >= 0);
    require(fwrite(&size, sizeof size, 1, pipe) == 1 && fwrite(bytes, 1, size, pipe) == size &&
            fflush(pipe) == 0);
    _exit(0);
}

static bool receive(int pipe, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t got = TEMP_FAILURE_RETRY(read(pipe, (char *)bytes + done, size - done));
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

/* The child's exit status is not used, since a caller of the library may reap every child. */
sk_status sk_open_without_checksum(sk_store *store, const char *path, sk_error *err) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return SK_FAIL(err, SK_FAILED, "cannot check %s: %s", path, strerror(errno));
    const pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        send_copy(path, fdopen(ends[1], "w"));
    }
    const int cause = errno;
    close(ends[1]);
    size_t size = 0;
    void *bytes = receive(ends[0], &size, sizeof size) ? malloc(size) : NULL;
    const bool is_whole = bytes && receive(ends[0], bytes, size);
    close(ends[0]);
    if (is_whole)
        sk_store_in_memory(store, bytes, size);
    free(bytes);
    if (child < 0)
        return SK_FAIL(err, SK_FAILED, "cannot check %s: %s", path, strerror(cause));
    (void)TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return is_whole ? SK_OK : sk_not_a_result(path, err);
}

static bool has_known_words(const sk_values *values) {
    static const char *const patterns[][2] = {
        {"status", "@(finished|interrupted|running)"},
        {"stopped_by", "?(generations|evaluations|target|time|signal|proof|stagnation)"},
        {"backend", "@(cpu|cuda|mixed)"},
        {"math", "?(exact|fast)"},
        {"evaluator", "?(interpret|compile|mixed)"},
        {"goal", "?(minimise|maximise)"},
        {"solutions", "?(models|lists|maps)"},
        {"job", "*\n"},
        {"best/solution", "?*"},
        {"best/fitness_name", "?*"}};
    for (size_t i = 0; i < SK_LENGTH(patterns); i++)
        if (fnmatch(patterns[i][1], sk_values_text(values, patterns[i][0]), FNM_EXTMATCH) != 0)
            return false;
    return true;
}

static bool is_hash(const char *text) {
    return strlen(text) == 16 && strspn(text, "0123456789abcdef") == 16;
}

static bool best_is_on_front(const sk_values *values) {
    const sk_value *sizes = sk_values_find(values, "front/size"),
                   *fitness = sk_values_find(values, "front/fitness"),
                   *solutions = sk_values_find(values, "front/solution"),
                   *objectives = sk_values_find(values, "front/objectives");
    const double chosen = sk_values_number(values, "front/chosen");
    if (!sizes || !fitness || !solutions || fitness->rows != sizes->rows ||
        solutions->rows != sizes->rows || !(chosen >= 0 && chosen < (double)sizes->rows))
        return false;
    if (sk_solutions_are_json(values) &&
        (!objectives || objectives->rows != sizes->rows ||
         objectives->columns != sk_values_rows(values, "front/objective_names")))
        return false;
    for (uint64_t i = 0; i < sizes->rows; i++)
        if (!*sk_value_text_at(solutions, i) || !(sk_value_number_at(sizes, i) > 0))
            return false;
    const uint64_t row = (uint64_t)chosen;
    return strcmp(sk_value_text_at(solutions, row), sk_values_text(values, "best/solution")) == 0 &&
           sk_value_number_at(sizes, row) == sk_values_number(values, "best/size") &&
           !islessgreater(sk_value_number_at(fitness, row),
                          sk_values_number(values, "best/fitness"));
}

/* With one objective, a vector's fitness is not polished or measured again. */
static bool best_is_as_searched(const sk_values *values) {
    const double fitness = sk_values_number(values, "best/fitness");
    return !sk_solutions_are_json(values) || !isfinite(fitness) ||
           !islessgreater(fitness, sk_values_number(values, "search/fitness"));
}

bool sk_values_are_consistent(const sk_values *values) {
    return has_known_words(values) && is_hash(sk_values_text(values, "digest")) &&
           is_hash(sk_values_text(values, "fingerprint")) &&
           sk_values_number(values, "mean_size") ==
               sk_values_number(values, "size_sum") / sk_values_number(values, "generations") &&
           (sk_values_find(values, "front") ? best_is_on_front(values)
                                            : best_is_as_searched(values));
}
