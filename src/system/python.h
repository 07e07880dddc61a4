/* Runs a module of Skerry's own Python package. */
#ifndef SK_SYSTEM_PYTHON_H
#define SK_SYSTEM_PYTHON_H

#include "base/text.h"

/* Waits for `python -m MODULE WORDS...`, and adds what it prints to `answer`. The words end with
 * NULL. It runs in the root folder, so that it imports nothing that lies beside a user's data.
 *
 * The Python is $SKERRY_PYTHON; or that of the environment which holds this program, or of the
 * checkout in which it was built; or python3 on the PATH. If the module fails, the message is the
 * last line of its standard error. A signal ends the wait. */
sk_status sk_python_run(const char *module, const char *const *words, sk_text *answer,
                        sk_error *err);

#endif
