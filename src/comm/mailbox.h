/* Sends and receives donations between ranks. All have one size. Only closing waits for other
 * ranks. */
#ifndef SK_COMM_MAILBOX_H
#define SK_COMM_MAILBOX_H

#include "comm/comm.h"

enum { SK_MAX_DONATION_BYTES = 2000000000 };

/* A donation as a message. MPI's tags are too small to carry the deme and the epoch. */
typedef struct {
    uint32_t deme, epoch;
    char donation[];
} sk_message;

typedef struct {
    const sk_comm *comm;
    size_t bytes; /* of one message */
    struct sk_message_buffer *sending, *arriving, *taken, *spare;
    uint64_t *sent; /* to each rank */
    uint64_t received;
    bool starved; /* a message is waiting, and there is no memory for it */
} sk_mailbox;

/* Local. If it succeeds on all ranks, all must close; otherwise those that succeeded must discard.
 */
sk_status sk_mailbox_open(sk_mailbox *mailbox, const sk_comm *comm, size_t donation_bytes,
                          sk_error *err);

/* Sets the error for a mailbox that is `starved`, and fails. */
sk_status sk_mailbox_starved(const sk_mailbox *mailbox, sk_error *err);

/* Starts to send a copy of the donation. */
sk_status sk_mailbox_send(sk_mailbox *mailbox, uint32_t rank, uint32_t deme, uint32_t epoch,
                          const void *donation, sk_error *err);

/* Makes progress on sends and receives. Large messages move only while both ends call this. */
void sk_mailbox_poll(sk_mailbox *mailbox);

/* Gives a message that has arrived whole, in any order, or NULL. It lasts until the next take. */
const sk_message *sk_mailbox_take(sk_mailbox *mailbox);

/* Collective: completes every message that is still on its way, and discards the mailbox. */
void sk_mailbox_close(sk_mailbox *mailbox);

/* Local: frees a mailbox that has sent nothing, or that is zeroed. */
void sk_mailbox_discard(sk_mailbox *mailbox);

#endif
