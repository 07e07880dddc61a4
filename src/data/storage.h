/* Whether an HDF5 dataset has all its cells. The library reads absent ones as zeros, with no error.
 */
#ifndef SK_DATA_STORAGE_H
#define SK_DATA_STORAGE_H

#include "base/status.h"
#include "data/handle.h"

/* Fails for a dataset that was never written, and for a virtual or external one whose sources do
 * not give every cell. The message says what the dataset lacks; the caller adds its name. */
sk_status sk_check_storage(hid_t dataset, sk_error *err);

#endif
