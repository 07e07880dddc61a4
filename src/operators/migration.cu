#include "operators/migration.h"

SK_KERNEL(sk_donor_key, sk_migration);
SK_WARP_KERNEL(sk_donate, sk_migration);
SK_KERNEL(sk_victim_key, sk_migration);
SK_WARP_KERNEL(sk_receive, sk_migration);
