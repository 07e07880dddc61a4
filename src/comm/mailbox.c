#include "comm/mailbox.h"

#include "base/text.h"
#include "comm/pulse.h"

#include <stdlib.h>

/* A buffer for one message, which follows this header in memory. */
typedef struct sk_message_buffer {
    struct sk_message_buffer *next;
    MPI_Request request;
} buffer;

static sk_letter *letter_in(buffer *message) { return (sk_letter *)(message + 1); }

static void push(buffer **list, buffer *message) {
    message->next = *list;
    *list = message;
}

static buffer *pop(buffer **list) {
    buffer *message = *list;
    *list = message->next;
    return message;
}

/* Buffers are reused, and freed only at the end, so that closing the mailbox never lacks one. */
static buffer *get_buffer(sk_mailbox *mailbox) {
    return mailbox->spare ? pop(&mailbox->spare) : malloc(sizeof(buffer) + mailbox->bytes);
}

static bool is_done(buffer *message) {
    int done;
    MPI_Test(&message->request, &done, MPI_STATUS_IGNORE);
    return done;
}

sk_status sk_mailbox_starved(const sk_mailbox *mailbox, sk_error *err) {
    return SK_FAIL(err, SK_FAILED,
                   "out of host memory for a donation of %s; lower islands.migrants",
                   sk_label_bytes(mailbox->bytes).text);
}

sk_status sk_mailbox_open(sk_mailbox *mailbox, const sk_comm *comm, size_t donation_bytes,
                          sk_error *err) {
    *mailbox = (sk_mailbox){.comm = comm, .bytes = sizeof(sk_letter) + donation_bytes};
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
    buffer *message = get_buffer(mailbox);
    if (!message)
        return sk_mailbox_starved(mailbox, err);
    sk_letter *letter = letter_in(message);
    letter->deme = deme;
    letter->epoch = epoch;
    memcpy(letter->donation, donation, mailbox->bytes - sizeof *letter);
    push(&mailbox->sending, message);
    mailbox->sent[rank]++;
    sk_own_pulse.sent++;
    MPI_Isend(letter, (int)mailbox->bytes, MPI_BYTE, (int)rank, SK_LETTER_TAG,
              mailbox->comm->handle, &message->request);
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
        MPI_Iprobe(MPI_ANY_SOURCE, SK_LETTER_TAG, mailbox->comm->handle, &waiting, &status);
        buffer *message = waiting ? get_buffer(mailbox) : NULL;
        mailbox->starved = waiting && !message;
        if (!message)
            return;
        push(&mailbox->arriving, message);
        mailbox->received++;
        MPI_Irecv(letter_in(message), (int)mailbox->bytes, MPI_BYTE, status.MPI_SOURCE,
                  SK_LETTER_TAG, mailbox->comm->handle, &message->request);
    }
}

const sk_letter *sk_mailbox_take(sk_mailbox *mailbox) {
    if (mailbox->taken)
        push(&mailbox->spare, pop(&mailbox->taken));
    for (buffer **link = &mailbox->arriving; *link; link = &(*link)->next)
        if (is_done(*link)) {
            push(&mailbox->taken, pop(link));
            return letter_in(mailbox->taken);
        }
    return NULL;
}

void sk_mailbox_close(sk_mailbox *mailbox) {
    if (mailbox->comm->size > 1) {
        uint64_t due;
        SK_WAITING(MPI_Reduce_scatter_block(mailbox->sent, &due, 1, MPI_UINT64_T, MPI_SUM,
                                            mailbox->comm->handle));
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
