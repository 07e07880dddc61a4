/* What all users of HDF5 need: a way to open files, and objects that close themselves. */
#ifndef SK_DATA_HANDLE_H
#define SK_DATA_HANDLE_H

#include "base/portable.h"

#include <hdf5.h>

/* Readies the library, and gives new properties to open a file with. */
static inline hid_t sk_new_file_access(void) {
    /* HDF5's exit handler crashes on a file that could not be closed, as on a full disk. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
#if H5_VERSION_GE(1, 10, 7) && !(H5_VERS_MINOR == 12 && H5_VERS_RELEASE == 0)
    /* Locks fail on NFS and Lustre, and no file here is read while it is written. */
    H5Pset_file_locking(access, false, true);
#endif
    return access;
}

/* For any kind of object, or for the negative number that a failed call gave. */
static inline void sk_handle_close(const hid_t *object) {
    if (*object >= 0)
        H5Idec_ref(*object);
}

/* Declares an object that is closed at the end of its block. */
#define SK_HANDLE SK_RELEASED_BY(sk_handle_close) const hid_t

#endif
