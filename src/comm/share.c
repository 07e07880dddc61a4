/* The common memory is a file with no name, which the first rank of a host makes and the others
 * open through /proc. Unlike an MPI window, it does not need room in /dev/shm, which containers
 * keep small; a failure to make it can be recovered from; and nothing is left if a rank is killed.
 */
#include "comm/share.h"

#include "base/text.h"
#include "comm/mpi_handle.h"
#include "comm/pulse.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LEAST_SHARED_BYTES = 1 << 20, MOVED_BYTES = 1 << 24 };

/* How to find the file. In another container, the same path may lead to something else. */
typedef struct {
    char path[64]; /* empty if there is no file */
    uint64_t device, inode;
} address;

static size_t page_bytes(void) { return (size_t)sysconf(_SC_PAGESIZE); }

/* The room that an array takes in the file; 0 if each rank has its own. Rank 0 may still point into
 * a text, so no text is moved. */
static size_t room_of(const sk_array *array) {
    const size_t bytes = sk_array_bytes(array);
    return bytes < LEAST_SHARED_BYTES || array->type == SK_U8
               ? 0
               : SK_DIVIDE_UP(bytes, page_bytes()) * page_bytes();
}

static void close_file(const int *file) {
    if (*file >= 0)
        close(*file);
}

/* Going over the limit on a file's size would raise a signal. */
static int make_file(size_t bytes, address *where) {
    struct rlimit limit;
    struct stat info;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < bytes)
        return -1;
    const int file = memfd_create("skerry-data", MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, (off_t)bytes) != 0 || fstat(file, &info) != 0) {
        close_file(&file);
        return -1;
    }
    *where = (address){.device = info.st_dev, .inode = info.st_ino};
    snprintf(where->path, sizeof where->path, "/proc/%d/fd/%d", getpid(), file);
    return file;
}

static int open_file(const address *where) {
    struct stat info;
    const bool is_it = stat(where->path, &info) == 0 && info.st_dev == where->device &&
                       info.st_ino == where->inode;
    return is_it ? open(where->path, O_RDONLY | O_CLOEXEC) : -1;
}

/* Collective on a host. Its first rank maps the file to write it. Gives the file, or -1. */
static int map_file(const sk_comm *host, size_t bytes, sk_host_copy *copy) {
    address where = {0};
    int file = host->rank == 0 && host->size > 1 ? make_file(bytes, &where) : -1;
    void *start = MAP_FAILED;
    if (file >= 0 &&
        (start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)) == MAP_FAILED)
        *where.path = '\0';
    sk_comm_broadcast(host, &where, sizeof where);
    if (host->rank > 0 && (file = open_file(&where)) >= 0)
        start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file, 0);
    if (start != MAP_FAILED)
        *copy = (sk_host_copy){start, bytes};
    return file;
}

/* Gives the old pages back as it goes, so that rank 0 never holds an array twice. */
static void move(char *to, char *from, size_t bytes) {
    const size_t page = page_bytes();
    for (size_t done = 0; done < bytes; done += MOVED_BYTES) {
        const size_t count = SK_MIN(bytes - done, (size_t)MOVED_BYTES),
                     before = -(uintptr_t)(from + done) % page;
        memcpy(to + done, from + done, count);
        if (count > before)
            madvise(from + done + before, (count - before) / page * page, MADV_DONTNEED);
    }
}

static sk_status place(sk_arrays *arrays, bool is_root, sk_host_copy copy, sk_arena *arena,
                       sk_error *err) {
    char *next = copy.start;
    for (sk_array *array = arrays->items; array < arrays->items + arrays->count; array++) {
        const size_t bytes = sk_array_bytes(array);
        if (next && room_of(array)) {
            if (is_root)
                move(next, array->data, bytes);
            array->data = next;
            next += room_of(array);
        } else if (!is_root && !(array->data = sk_arena_alloc(arena, bytes, 1))) {
            return SK_FAIL(
                err, SK_FAILED,
                "out of host memory for %s of data; use fewer rows, or fewer ranks on a host",
                sk_label_bytes(bytes).text);
        }
    }
    return SK_OK;
}

static sk_status distribute(const sk_comm *comm, const sk_comm *receivers, sk_arena *arena,
                            sk_arrays *arrays, sk_host_copy copy, sk_error *err) {
    SK_TRY(sk_comm_agree(comm, place(arrays, comm->rank == 0, copy, arena, err), err));
    for (sk_array *array = arrays->items; array < arrays->items + arrays->count; array++)
        sk_comm_broadcast(room_of(array) ? receivers : comm, array->data, sk_array_bytes(array));
    return SK_OK;
}

sk_status sk_comm_share(const sk_comm *comm, sk_arena *arena, sk_arrays *arrays, sk_host_copy *copy,
                        sk_error *err) {
    size_t bytes = 0;
    sk_comm_broadcast(comm, arrays, sizeof *arrays);
    for (uint32_t i = 0; i < arrays->count; i++)
        bytes += room_of(&arrays->items[i]);
    if (!copy || bytes == 0 || comm->size == 1)
        return distribute(comm, comm, arena, arrays, (sk_host_copy){0}, err);

    MPI_Comm handle;
    SK_WAITING(MPI_Comm_split_type(sk_mpi(comm), MPI_COMM_TYPE_SHARED, (int)comm->rank,
                                   MPI_INFO_NULL, &handle));
    SK_RELEASED_BY(sk_comm_free) sk_comm host = sk_comm_of(handle);
    SK_RELEASED_BY(close_file) const int file = map_file(&host, bytes, copy);
    const bool receives = host.rank == 0 || !copy->start;
    SK_WAITING(
        MPI_Comm_split(sk_mpi(comm), receives ? 0 : MPI_UNDEFINED, (int)comm->rank, &handle));
    SK_RELEASED_BY(sk_comm_free) sk_comm receivers = sk_comm_of(handle);
    SK_TRY(distribute(comm, &receivers, arena, arrays, *copy, err));
    /* The writer's view becomes private too. No rank reads before all have agreed on that. */
    const bool failed = host.rank == 0 && copy->start &&
                        mmap(copy->start, bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_NORESERVE | MAP_FIXED, file, 0) == MAP_FAILED;
    return sk_comm_agree(comm, failed ? SK_NO_MEMORY(err) : SK_OK, err);
}

void sk_host_copy_free(sk_host_copy *copy) {
    if (copy->start)
        munmap(copy->start, copy->bytes);
    *copy = (sk_host_copy){0};
}
