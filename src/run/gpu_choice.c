#include "run/gpu_choice.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { MOST_TURNS = 4096 };

void sk_list_mig_slices(const char *visible, sk_gpu_list *list) {
    list->count = 0;
    if (!visible || !strstr(visible, "MIG-"))
        return;
    for (const char *at = visible; *(at += strspn(at, ", ")) && list->count < SK_MOST_GPUS;) {
        const size_t length = strcspn(at, ", ");
        snprintf(list->names[list->count++], sizeof *list->names, "%.*s", (int)length, at);
        at += length;
    }
}

/* A claim is a name in Linux's abstract namespace for sockets, which needs no file and dies with
 * its process. The socket never listens. Where none can be made, the rank's own turn stands. */
sk_gpu_claim sk_claim_gpu(const sk_gpu_list *list, uint32_t local_rank) {
    const int made = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const int own = made < 0 ? made : fcntl(made, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (made >= 0)
        close(made);
    for (uint32_t turn = local_rank; own > 0 && turn < local_rank + MOST_TURNS; turn++) {
        struct sockaddr_un address = {.sun_family = AF_UNIX};
        snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "skerry-gpu/%s/%u",
                 list->names[turn % list->count], turn / list->count);
        if (bind(own, (const struct sockaddr *)&address, sizeof address) == 0)
            return (sk_gpu_claim){turn % list->count, own};
        if (errno != EADDRINUSE)
            break;
    }
    if (own > 0)
        close(own);
    return (sk_gpu_claim){local_rank % list->count, 0};
}

void sk_release_gpu(sk_gpu_claim *claim) {
    if (claim->socket)
        close(claim->socket);
    claim->socket = 0;
}
