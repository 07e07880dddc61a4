/* HDF5 objects that close themselves. */
#ifndef SK_DATA_HANDLE_H
#define SK_DATA_HANDLE_H

#include "base/portable.h"

#include <hdf5.h>

/* For any kind of object, or for the negative number that a failed call gave. */
static inline void sk_handle_close(const hid_t *object) {
    if (*object >= 0)
        H5Idec_ref(*object);
}

/* Declares an object that is closed at the end of its block. */
#define SK_HANDLE SK_RELEASED_BY(sk_handle_close) const hid_t

#endif
