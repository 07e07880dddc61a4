#include "comm/mailbox.h"

#include "base/text.h"
#include "comm/mpi_handle.h"
#include "comm/pulse.h"

#include <stdlib.h>

/* A buffer for one message, which follows this header in memory. */
typedef struct sk_message_buffer {
    struct sk_message_buffer *next;
    MPI_Request request;
} buffer;

static sk_message *message_in(buffer *entry) { return (sk_message *)(entry + 1); }

static void push(buffer **list, buffer *entry) {
    entry->next = *list;
    *list = entry;
}

static buffer *pop(buffer **list) {
    buffer *entry = *list;
    *list = entry->next;
    return entry;
}

/* Buffers are reused, and freed only at the end, so that closing the mailbox never lacks one. */
static buffer *get_buffer(sk_mailbox *mailbox) {
    return mailbox->spare ? pop(&mailbox->spare) : malloc(sizeof(buffer) + mailbox->bytes);
}

static bool is_done(buffer *entry) {
    int done;
    MPI_Test(&entry->request, &done, MPI_STATUS_IGNORE);
    return done;
}

sk_status sk_mailbox_starved(const sk_mailbox *mailbox, sk_error *err) {
    return SK_FAIL(err, SK_FAILED,
                   "out of host memory for a donation of %s; lower islands.migrants",
                   sk_label_bytes(mailbox->bytes).text);
}

sk_status sk_mailbox_open(sk_mailbox *mailbox, const sk_comm *comm, size_t donation_bytes,
                          sk_error *err) {
    *mailbox = (sk_mailbox){.comm = comm, .bytes = sizeof(sk_message) + donation_bytes};
    if (comm->size == 1)
        return SK_OK;
    buffer *first = get_buffer(mailbox);
    if (first)
        push(&mailbox->spare, first);
    mailbox->sent = calloc(comm->size, sizeof *mailbox->sent);
    if (first && mailbox->sent)
        return SK_OK;
    const sk_status status = sk_mailbox_starved(mailbox, err);
    sk_mailbox_discard(mailbox);
    return status;
}

sk_status sk_mailbox_send(sk_mailbox *mailbox, uint32_t rank, uint32_t deme, uint32_t epoch,
                          const void *donation, sk_error *err) {
    buffer *entry = get_buffer(mailbox);
    if (!entry)
        return sk_mailbox_starved(mailbox, err);
    sk_message *message = message_in(entry);
    message->deme = deme;
    message->epoch = epoch;
    memcpy(message->donation, donation, mailbox->bytes - sizeof *message);
    push(&mailbox->sending, entry);
    mailbox->sent[rank]++;
    sk_own_pulse.sent++;
    MPI_Isend(message, (int)mailbox->bytes, MPI_BYTE, (int)rank, SK_MAILBOX_TAG,
              sk_mpi(mailbox->comm), &entry->request);
    return SK_OK;
}

void sk_mailbox_poll(sk_mailbox *mailbox) {
    sk_pulse_poll();
    if (mailbox->comm->size == 1)
        return;
    for (buffer **link = &mailbox->sending; *link;)
        if (is_done(*link))
            push(&mailbox->spare, pop(link));
        else
            link = &(*link)->next;
    for (;;) {
        int waiting;
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, SK_MAILBOX_TAG, sk_mpi(mailbox->comm), &waiting, &status);
        buffer *entry = waiting ? get_buffer(mailbox) : NULL;
        mailbox->starved = waiting && !entry;
        if (!entry)
            return;
        push(&mailbox->arriving, entry);
        mailbox->received++;
        MPI_Irecv(message_in(entry), (int)mailbox->bytes, MPI_BYTE, status.MPI_SOURCE,
                  SK_MAILBOX_TAG, sk_mpi(mailbox->comm), &entry->request);
    }
}

const sk_message *sk_mailbox_take(sk_mailbox *mailbox) {
    if (mailbox->taken)
        push(&mailbox->spare, pop(&mailbox->taken));
    for (buffer **link = &mailbox->arriving; *link; link = &(*link)->next)
        if (is_done(*link)) {
            push(&mailbox->taken, pop(link));
            return message_in(mailbox->taken);
        }
    return NULL;
}

void sk_mailbox_close(sk_mailbox *mailbox) {
    if (mailbox->comm->size > 1) {
        uint64_t due;
        SK_WAITING(MPI_Reduce_scatter_block(mailbox->sent, &due, 1, MPI_UINT64_T, MPI_SUM,
                                            sk_mpi(mailbox->comm)));
        while (mailbox->received < due || mailbox->sending || mailbox->arriving) {
            sk_mailbox_poll(mailbox);
            sk_mailbox_take(mailbox);
        }
    }
    sk_mailbox_discard(mailbox);
}

void sk_mailbox_discard(sk_mailbox *mailbox) {
    free(mailbox->taken);
    while (mailbox->spare)
        free(pop(&mailbox->spare));
    free(mailbox->sent);
    *mailbox = (sk_mailbox){0};
}
