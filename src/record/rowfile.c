#include "record/rowfile.h"

#include "base/thread.h"

#include <errno.h>

/* The ring holds several vote intervals. Waking the thread costs more than writing a narrow row, so
 * it is left asleep until there is a batch. */
enum { RING_ROWS = 64, LEAST_RING = 1 << 18, MOST_RING = 1 << 25, BATCH = 1 << 16 };

/* A row may be read while the file's thread writes others. */
static int move_row(sk_rowfile *rows, uint32_t place, void *row, bool writing) {
    flockfile(rows->file);
    errno = 0;
    const bool there = (place == rows->place && writing == rows->writing) ||
                       fseek(rows->file, (long)(place * rows->row_bytes), SEEK_SET) == 0;
    rows->place = place + 1;
    rows->writing = writing;
    const bool is_moved = there && (writing ? fwrite(row, rows->row_bytes, 1, rows->file)
                                            : fread(row, rows->row_bytes, 1, rows->file)) == 1;
    const int failure = is_moved ? 0 : errno ? errno : EIO;
    funlockfile(rows->file);
    return failure;
}

static char *slot_of(const sk_rowfile *rows, uint64_t number) {
    return rows->waiting + number % rows->room * rows->row_bytes;
}

static uint64_t batch_rows(const sk_rowfile *rows) { return SK_DIVIDE_UP(BATCH, rows->row_bytes); }

static bool has_work(const sk_rowfile *rows) {
    return rows->queued - rows->written >= (rows->urgent ? 1 : batch_rows(rows));
}

static void *write_behind(void *context) {
    sk_rowfile *rows = context;
    pthread_mutex_lock(&rows->lock);
    /* A page fault can cost as much as writing the page, so this thread touches the pages first. */
    if (rows->queued == 0)
        memset(rows->waiting, 0, rows->room * rows->row_bytes);
    while (!rows->closing) {
        if (!has_work(rows)) {
            pthread_cond_wait(&rows->changed, &rows->lock);
            continue;
        }
        const uint64_t first = rows->written, end = SK_MIN(rows->queued, first + batch_rows(rows));
        int failure = rows->failure;
        pthread_mutex_unlock(&rows->lock);
        for (uint64_t i = first; i < end && !failure; i++)
            failure = move_row(rows, rows->places[i % rows->room], slot_of(rows, i), true);
        pthread_mutex_lock(&rows->lock);
        rows->failure = failure;
        rows->written = end;
        pthread_cond_broadcast(&rows->changed);
    }
    pthread_mutex_unlock(&rows->lock);
    return NULL;
}

int sk_rowfile_open(sk_rowfile *rows, FILE *file, size_t row_bytes, sk_arena *arena) {
    const size_t bytes = SK_MIN(SK_MAX(RING_ROWS * row_bytes, LEAST_RING), MOST_RING);
    *rows = (sk_rowfile){file, row_bytes, .room = (uint32_t)SK_DIVIDE_UP(bytes, row_bytes),
                         .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    rows->waiting = sk_arena_alloc(arena, rows->room, row_bytes);
    rows->places = SK_NEW(arena, uint32_t, rows->room);
    if (!rows->waiting || !rows->places)
        return ENOMEM;
    const int failure = sk_start_background_thread(&rows->thread, write_behind, rows);
    rows->started = !failure;
    return failure;
}

int sk_rowfile_write(sk_rowfile *rows, uint32_t place, const void *row) {
    pthread_mutex_lock(&rows->lock);
    while (rows->queued - rows->written == rows->room)
        pthread_cond_wait(&rows->changed, &rows->lock);
    memcpy(slot_of(rows, rows->queued), row, rows->row_bytes);
    rows->places[rows->queued++ % rows->room] = place;
    if (has_work(rows))
        pthread_cond_broadcast(&rows->changed);
    const int failure = rows->failure;
    pthread_mutex_unlock(&rows->lock);
    return failure;
}

int sk_rowfile_settle(sk_rowfile *rows) {
    pthread_mutex_lock(&rows->lock);
    rows->urgent = true;
    for (const uint64_t queued = rows->queued; rows->written < queued;) {
        pthread_cond_broadcast(&rows->changed);
        pthread_cond_wait(&rows->changed, &rows->lock);
    }
    rows->urgent = false;
    const int failure = rows->failure;
    pthread_mutex_unlock(&rows->lock);
    return failure;
}

int sk_rowfile_read(sk_rowfile *rows, uint32_t place, void *row) {
    const int failure = sk_rowfile_settle(rows);
    return failure ? failure : move_row(rows, place, row, false);
}

void sk_rowfile_close(sk_rowfile *rows) {
    if (rows->started) {
        pthread_mutex_lock(&rows->lock);
        rows->closing = true;
        pthread_cond_broadcast(&rows->changed);
        pthread_mutex_unlock(&rows->lock);
        pthread_join(rows->thread, NULL);
    }
    if (rows->file)
        fclose(rows->file);
    *rows = (sk_rowfile){0};
}
