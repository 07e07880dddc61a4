#include "comm/watchdog.h"

#include "base/thread.h"
#include "base/timeline.h"
#include "comm/mpi_handle.h"
#include "comm/pulse.h"
#include "comm/silence.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { MOST_MONITORS = 4, MOST_MISSES = 4, TICK_NANOSECONDS = 100000000 };

static const double seconds_between_beats = 1;
/* Of one core; less is only the threads of libraries waking. */
static const double idle_share = 0.005;

typedef struct {
    uint32_t rank;
    MPI_Request request;
    sk_heartbeat sending;
    bool progressed, computed; /* since `sending` was made */
} monitor;

struct sk_watchdog {
    sk_comm comm; /* a copy, for heartbeats alone */
    const sk_listener *listener;
    sk_pulse *pulse;
    pthread_t thread;
    pthread_mutex_t running; /* held by the main thread, until the other is to end */
    bool has_thread;
    atomic_bool all_started; /* no heartbeat is sent until every rank has its thread */
    monitor monitors[MOST_MONITORS];
    uint32_t monitor_count;
    sk_silence silence; /* of no ranks, unless this one is a monitor */
    uint32_t departed;  /* the ranks whose last heartbeat is in */
    double processor_seconds;
    _Atomic double stalled;
};

/* Of the thread that started it. */
static _Thread_local sk_watchdog *own_watchdog;

/* The monitors are ranks far apart, so that one survives the failure of a host. */
static void choose_monitors(sk_watchdog *self) {
    const uint32_t size = self->comm.size, wanted[MOST_MONITORS] = {0, 1, size / 2, size - 1};
    for (uint32_t i = 0; i < MOST_MONITORS; i++) {
        if (i > 0 && (wanted[i] <= self->monitors[self->monitor_count - 1].rank || size == 1))
            continue;
        monitor *added = &self->monitors[self->monitor_count++];
        *added = (monitor){wanted[i], .request = MPI_REQUEST_NULL};
        gethostname(added->sending.host, sizeof added->sending.host - 1);
        if (wanted[i] == self->comm.rank)
            self->silence.ranks = size;
    }
}

static double seconds_on(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool has_computed(sk_watchdog *self) {
    const double before = self->processor_seconds;
    self->processor_seconds =
        seconds_on(CLOCK_PROCESS_CPUTIME_ID) - seconds_on(CLOCK_THREAD_CPUTIME_ID);
    return self->processor_seconds - before > idle_share * seconds_between_beats;
}

static void hear(sk_watchdog *self, uint32_t rank, const sk_heartbeat *beat) {
    sk_silence_hear(&self->silence, rank, beat);
    self->departed += beat->is_last;
}

/* The sends are synchronous, so that at most one waits for a monitor that has stopped. Says whether
 * every monitor has taken this rank's last heartbeat. */
static bool send_beats(sk_watchdog *self, bool is_last) {
    sk_pulse *pulse = self->pulse;
    const bool progressed = pulse->is_waiting || atomic_exchange(&pulse->has_polled, false);
    const bool computed = has_computed(self);
    bool finished = true;
    for (monitor *to = self->monitors; to < self->monitors + self->monitor_count; to++) {
        sk_heartbeat *beat = &to->sending;
        to->progressed |= progressed || is_last;
        to->computed |= computed;
        int taken = to->request == MPI_REQUEST_NULL;
        if (!taken)
            MPI_Test(&to->request, &taken, MPI_STATUS_IGNORE);
        finished &= taken && beat->is_last;
        if (!taken || beat->is_last)
            continue;
        beat->vote_interval = pulse->vote_interval;
        beat->progressed = to->progressed;
        beat->computed = to->computed;
        /* Outside the search, only rank 0 has long work, unless they are saving. */
        beat->is_searching = (self->comm.rank > 0 && !pulse->is_saving) || pulse->is_scheduling;
        beat->is_last = is_last;
        to->progressed = to->computed = false;
        if (self->comm.size == 1)
            hear(self, 0, beat);
        else
            MPI_Issend(beat, sizeof *beat, MPI_BYTE, (int)to->rank, 0, sk_mpi(&self->comm),
                       &to->request);
    }
    return finished;
}

/* MPI_Iprobe makes progress even when it finds nothing. So every rank probes, which also moves its
 * own heartbeats while the main thread is outside MPI. */
static void take_beats(sk_watchdog *self) {
    for (int misses = 0; self->comm.size > 1 && misses < MOST_MISSES;) {
        int arrived;
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, 0, sk_mpi(&self->comm), &arrived, &status);
        misses = arrived ? 0 : misses + 1;
        if (!arrived)
            continue;
        sk_heartbeat beat;
        MPI_Recv(&beat, sizeof beat, MPI_BYTE, status.MPI_SOURCE, 0, sk_mpi(&self->comm),
                 MPI_STATUS_IGNORE);
        hear(self, (uint32_t)status.MPI_SOURCE, &beat);
    }
}

/* The other ranks are waiting for the stalled one, so nothing can be saved or agreed. The alarm is
 * for an MPI_Abort that waits for it too. */
static void end_job(const sk_watchdog *self, const sk_error *err) {
    sk_note(self->listener, "error: %s", err->message);
    alarm(30);
    if (self->comm.size > 1)
        MPI_Abort(MPI_COMM_WORLD, SK_FAILED);
    _exit(SK_FAILED);
}

/* Reports on the ranks' health. A monitor that has reported an earlier monitor also says when that
 * one recovers. */
static void report_health(sk_watchdog *self, double seconds) {
    self->silence.stalled = self->stalled;
    /* A longer gap means that this rank was stopped too, as when the whole job is suspended. */
    sk_silence_wait(&self->silence, SK_MIN(seconds, seconds_between_beats));
    for (const monitor *earlier = self->monitors; earlier->rank < self->comm.rank; earlier++)
        if (!sk_is_silent(&self->silence, earlier->rank) &&
            self->silence.of[earlier->rank].named != SK_SILENT)
            return;
    sk_error err;
    if (sk_silence_has_stalled(&self->silence, &err))
        end_job(self, &err);
    sk_silence_tell(&self->silence, self->listener);
}

/* Sleeps for a tick, unless the main thread ends the watch. Says whether it has. */
static bool is_released(sk_watchdog *self) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += TICK_NANOSECONDS;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    return pthread_mutex_timedlock(&self->running, &until) == 0 &&
           pthread_mutex_unlock(&self->running) == 0;
}

static void *watch(void *context) {
    sk_watchdog *self = context;
    while (!self->all_started)
        if (is_released(self) && !self->all_started)
            return NULL;
    double before = sk_now(), beat_due = before;
    for (bool ending = false, finished = false;
         !finished || self->departed < self->silence.ranks;) {
        const double now = sk_now();
        if (ending || now >= beat_due) {
            finished = send_beats(self, ending);
            beat_due = now + seconds_between_beats;
        }
        take_beats(self);
        if (self->silence.ranks)
            report_health(self, now - before);
        before = now;
        if (ending)
            sk_pause(HUGE_VAL);
        else
            ending = is_released(self);
    }
    return NULL;
}

static sk_status start_thread(sk_watchdog *self, sk_error *err) {
    choose_monitors(self);
    if (self->silence.ranks &&
        !(self->silence.of = calloc(self->silence.ranks, sizeof *self->silence.of)))
        return SK_NO_MEMORY(err);
    const int failure = sk_start_background_thread(&self->thread, watch, self);
    self->has_thread = !failure;
    return failure ? SK_FAIL(err, SK_FAILED, "cannot start a thread: %s", strerror(failure))
                   : SK_OK;
}

static bool allows_threads(const sk_comm *comm) {
    int level;
    MPI_Query_thread(&level);
    return !sk_comm_any(comm, level != MPI_THREAD_MULTIPLE);
}

sk_status sk_watchdog_start(sk_watchdog **watchdog, const sk_comm *comm,
                            const sk_listener *listener, sk_error *err) {
    *watchdog = NULL;
    if (comm->size > 1 && !allows_threads(comm))
        return SK_OK;
    sk_comm copy = sk_comm_copy(sk_mpi(comm));
    sk_watchdog *self = malloc(sizeof *self);
    if (self) {
        *self = (sk_watchdog){copy, listener, &sk_own_pulse, .running = PTHREAD_MUTEX_INITIALIZER};
        pthread_mutex_lock(&self->running);
    }
    sk_status status = self ? SK_OK : SK_NO_MEMORY(err);
    if (self && comm->size > 1)
        status = start_thread(self, err);
    status = sk_comm_agree(comm, status, err);
    if (!self) {
        sk_comm_free(&copy);
        return status;
    }
    self->all_started = status == SK_OK;
    if (status == SK_OK)
        *watchdog = own_watchdog = self;
    else
        sk_watchdog_stop(self);
    return status;
}

sk_status sk_watchdog_limit(double stalled, sk_error *err) {
    sk_watchdog *self = own_watchdog;
    if (stalled == 0)
        return SK_OK;
    if (!self)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "stop.stalled needs the skerry program, since the library never ends a "
                       "process, and an MPI with MPI_THREAD_MULTIPLE; leave it out");
    self->stalled = SK_MAX(stalled, SK_LEAST_STALL_SECONDS);
    self->pulse->is_alone = self->comm.size == 1;
    return self->has_thread ? SK_OK : start_thread(self, err);
}

void sk_watchdog_stop(sk_watchdog *self) {
    if (!self)
        return;
    if (self->all_started)
        sk_comm_barrier(&self->comm);
    pthread_mutex_unlock(&self->running);
    if (self->has_thread)
        pthread_join(self->thread, NULL);
    sk_comm_free(&self->comm);
    own_watchdog = NULL;
    free(self->silence.of);
    free(self);
}
