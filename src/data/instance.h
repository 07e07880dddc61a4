/* Reads the instance of an optimisation problem: a text file of words, most of them numbers, with
 * blanks, commas or semicolons between them and comments from # on. Every message has a line. */
#ifndef SK_DATA_INSTANCE_H
#define SK_DATA_INSTANCE_H

#include "base/lines.h"

typedef struct {
    sk_lines lines;
    char *rest;     /* of the line; NULL if it has no more words */
    size_t line;    /* of the word last taken */
    bool has_names; /* for a reader to set: a # inside a word is part of it */
    /* Words on this line and on the one before, and the first line that broke a run of equals. */
    size_t taken, usual, run;
    struct {
        size_t line, taken, usual;
    } odd;
} sk_instance;

/* Opens the file, calls `read`, and closes it. */
typedef sk_status sk_instance_reader(sk_instance *file, void *context, sk_error *err);
sk_status sk_instance_read(const char *path, sk_instance_reader *read, void *context,
                           sk_error *err);

/* The next word, on any line; NULL at the end. It lasts until the next call. */
sk_status sk_instance_word(sk_instance *file, const char **word, sk_error *err);

static inline bool sk_line_goes_on(const sk_instance *file) { return file->rest != NULL; }

/* What a number may be. Its name fits in "expected ...". */
typedef struct {
    const char *name;
    double low, high;
    bool whole;
    bool same_line; /* as the word before */
} sk_quantity;

/* For the word last taken. */
sk_status sk_instance_convert(const sk_instance *file, const char *word, const sk_quantity *what,
                              double *value, sk_error *err);

sk_status sk_instance_number(sk_instance *file, const sk_quantity *what, double *value,
                             sk_error *err);
sk_status sk_instance_count(sk_instance *file, const char *name, uint32_t low, uint32_t high,
                            uint32_t *count, sk_error *err);

/* Reads the file's last `count` numbers, however they are cut into lines. `whole` says what they
 * should amount to, as in "two matrices of 12 by 12". */
sk_status sk_instance_rest(sk_instance *file, const sk_quantity *what, const char *whole,
                           double *values, size_t count, sk_error *err);

/* After that: warns if lines held a row of so many numbers each, until one did not. */
void sk_instance_check_rows(const sk_instance *file, size_t length, const sk_listener *listener);

/* Fails with a message that begins with the file and the line of the word last taken. */
#define SK_INSTANCE_FAIL(file, err, ...)                                                           \
    (sk_error_set(err, __VA_ARGS__),                                                               \
     SK_FAIL(err, SK_BAD_INPUT, "%s:%zu: %s", (file)->lines.path, (file)->line, (err)->message))

#endif
