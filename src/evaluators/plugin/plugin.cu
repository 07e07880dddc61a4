#include "evaluators/plugin/batch.h"

SK_BRISK_WARP_KERNEL(sk_pack_plugin_batch, sk_plugin_batch_args);
SK_KERNEL(sk_unpack_plugin_batch, sk_plugin_batch_args);
