#include "run/dispatch.h"

#include "base/timeline.h"

/* A letter has its sender as its deme, and one of these as its epoch. */
enum { EVALUATION, END, VERDICT, SIGNAL, FAILURE };

typedef struct {
    uint64_t number;
    uint32_t seed;
    uint32_t genes[];
} evaluation;

typedef union {
    sk_verdict verdict;
    sk_error error;
} news;

/* How long a rank may watch its workers before it looks for letters, and for signals. */
static const double with_letters = 1e-3, alone = 0.02;

static size_t letter_bytes(const sk_dispatch *own) {
    return SK_MAX(sizeof(evaluation) + own->gene_bytes, sizeof(news));
}

sk_status sk_dispatch_open(sk_dispatch *own, sk_arena *arena, sk_error *err) {
    own->counts = SK_NEW(arena, uint32_t, own->comm->size);
    own->busy = SK_NEW(arena, uint32_t, own->comm->size);
    own->letter = sk_arena_alloc(arena, letter_bytes(own), 1);
    const bool has_room = own->counts && own->busy && own->letter;
    SK_TRY(sk_comm_agree(own->comm, has_room ? SK_OK : SK_NO_MEMORY(err), err));
    sk_comm_gather_all(own->comm, &own->worker_pool->count, own->counts, sizeof *own->counts);
    for (uint32_t rank = 0; has_room && rank < own->comm->size; rank++)
        own->workers += own->counts[rank];
    return SK_OK;
}

/* Nothing could say that a letter went unsent, so it is tried until there is memory. */
static void send(sk_dispatch *own, uint32_t rank, uint32_t kind) {
    sk_error ignored;
    while (sk_mailbox_send(&own->mailbox, rank, own->comm->rank, kind, own->letter, &ignored) !=
           SK_OK)
        sk_mailbox_poll(&own->mailbox);
}

static const sk_letter *next_letter(sk_dispatch *own) {
    sk_mailbox_poll(&own->mailbox);
    return sk_mailbox_take(&own->mailbox);
}

/* After a failure it only waits for the end. Hands that block leave their next evaluation in the
 * mail.
 */
static void serve(sk_dispatch *own) {
    sk_worker_pool *worker_pool = own->worker_pool;
    news *report = own->letter;
    sk_status status = SK_OK;
    double moved_at = sk_now();
    for (uint32_t busy = 0;;) {
        const sk_letter *letter = worker_pool->blocks && busy ? NULL : next_letter(own);
        if (letter && letter->epoch == END)
            return;
        if (own->interrupt && *own->interrupt && !own->is_signalled)
            send(own, 0, SIGNAL);
        own->is_signalled = own->interrupt && *own->interrupt;
        bool ended = false;
        if (status != SK_OK || (!letter && !busy)) {
            sk_pause(sk_now() - moved_at);
            continue;
        }
        const evaluation *job = letter ? (const evaluation *)letter->donation : NULL;
        status =
            job ? worker_pool->give(worker_pool, job->number, job->genes, job->seed, &report->error)
                : worker_pool->take(worker_pool, with_letters, &report->verdict, &ended,
                                    &report->error);
        busy = status == SK_OK
                   ? busy + (job != NULL) - (ended && report->verdict.outcome != SK_NOTICE)
                   : 0;
        if (ended || status != SK_OK)
            send(own, 0, status == SK_OK ? VERDICT : FAILURE);
        moved_at = sk_now();
    }
}

sk_status sk_dispatch_begin(sk_dispatch *own, sk_error *err) {
    const sk_status status = sk_comm_agree(
        own->comm, sk_mailbox_open(&own->mailbox, own->comm, letter_bytes(own), err), err);
    memset(own->busy, 0, own->comm->size * sizeof *own->busy);
    if (status != SK_OK)
        sk_mailbox_discard(&own->mailbox);
    else if (own->comm->rank > 0)
        serve(own);
    return status;
}

void sk_dispatch_end(sk_dispatch *own) {
    for (uint32_t rank = 1; own->comm->rank == 0 && rank < own->comm->size; rank++)
        send(own, rank, END);
    own->worker_pool->drop(own->worker_pool);
    sk_mailbox_close(&own->mailbox);
}

sk_status sk_dispatch_give_to(sk_dispatch *own, uint32_t rank, uint64_t number,
                              const uint32_t *genes, uint32_t seed, sk_error *err) {
    own->busy[rank]++;
    if (rank == 0)
        return own->worker_pool->give(own->worker_pool, number, genes, seed, err);
    evaluation *job = own->letter;
    job->number = number;
    job->seed = seed;
    memcpy(job->genes, genes, own->gene_bytes);
    send(own, rank, EVALUATION);
    return SK_OK;
}

/* If rank 0's own evaluation keeps it from the mail, the others get one more to go on with, once
 * none is idle. */
sk_status sk_dispatch_give(sk_dispatch *own, uint64_t number, const uint32_t *genes, uint32_t seed,
                           bool *given, sk_error *err) {
    for (uint32_t spare = 0; spare <= own->worker_pool->blocks; spare++)
        for (uint32_t rank = own->comm->size; rank-- > spare;)
            if ((*given = own->busy[rank] < own->counts[rank] + spare))
                return sk_dispatch_give_to(own, rank, number, genes, seed, err);
    return SK_OK;
}

bool sk_dispatch_is_bound(const sk_dispatch *own) {
    for (uint32_t rank = 1; own->worker_pool->blocks && rank < own->comm->size; rank++)
        if (own->busy[rank])
            return true;
    return false;
}

sk_status sk_dispatch_take(sk_dispatch *own, bool waits, sk_verdict *verdict, bool *ended,
                           sk_error *err) {
    const sk_letter *letter = next_letter(own);
    const uint32_t rank = letter ? letter->deme : 0;
    *ended = letter && letter->epoch == VERDICT;
    if (*ended)
        memcpy(verdict, letter->donation, sizeof *verdict);
    if (letter && letter->epoch == FAILURE)
        return SK_FAIL(err, SK_FAILED, "its helper, rank %u: %s", rank, letter->donation);
    if (!letter && (waits || !own->worker_pool->blocks))
        SK_TRY(own->worker_pool->take(own->worker_pool,
                                      !waits                ? 0
                                      : own->comm->size > 1 ? with_letters
                                                            : alone,
                                      verdict, ended, err));
    own->is_signalled |= (letter && letter->epoch == SIGNAL) || (own->interrupt && *own->interrupt);
    own->busy[rank] -= *ended && verdict->outcome != SK_NOTICE;
    for (uint32_t earlier = 0; *ended && earlier < rank; earlier++)
        verdict->worker += own->counts[earlier];
    return SK_OK;
}
