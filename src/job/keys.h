/* Each part declares its keys in a table, and gets checked values in a struct of its own. */
#ifndef SK_JOB_KEYS_H
#define SK_JOB_KEYS_H

#include "job/job.h"

typedef enum {
    SK_KEY_COUNT,    /* uint32_t, from low to high */
    SK_KEY_SEED,     /* uint64_t */
    SK_KEY_NUMBER,   /* double, from low to high */
    SK_KEY_CHANCE,   /* float, from 0 to 1 or a percentage */
    SK_KEY_DURATION, /* double, in seconds, from 90, 90s, 1.5m, 1h30m, 01:30:00 and the like */
    SK_KEY_FLAG,     /* bool */
    SK_KEY_CHOICE,   /* uint32_t, the index among `choices` */
    SK_KEY_SCALAR,   /* sk_node *, for the part to read */
    SK_KEY_PATH,     /* sk_node *, whose text is an absolute path */
    SK_KEY_SECTION,  /* sk_node *, a map */
    SK_KEY_ANY       /* sk_node * */
} sk_key_kind;

typedef struct {
    const char *name; /* NULL ends a table */
    size_t offset;
    sk_key_kind kind;
    const char *fallback; /* as YAML; NULL leaves the field as it is */
    double low, high;
    const char *const *choices; /* then NULL */
} sk_key;

/* Starts a table's row, for a field that has the key's name. */
#define SK_KEY(type, field) .name = #field, .offset = offsetof(type, field), .kind =

/* Reads all of a map. A key that is neither in the table nor claimed before is an error. */
sk_status sk_job_read(sk_job *job, sk_node *map, const sk_key *keys, void *out, sk_error *err);

/* Reads and claims one key, such as the `type` that says which table applies. */
sk_status sk_job_read_key(sk_job *job, sk_node *map, const sk_key *key, void *out, sk_error *err);

/* For a hint: the section that a common key belongs in, or NULL. */
const char *sk_section_of_key(const char *key);

/* For values inside lists. */
sk_status sk_node_number(const sk_node *node, double low, double high, double *value,
                         sk_error *err);
sk_status sk_node_count(const sk_node *node, double low, double high, uint32_t *value,
                        sk_error *err);
sk_status sk_node_choice(const sk_node *node, const char *const *choices, uint32_t *index,
                         sk_error *err);

/* Reads a count, or a percentage, of a deme of `size`. Any share above zero is at least one. */
sk_status sk_node_part(const sk_node *node, uint32_t size, uint32_t *count, sk_error *err);
/* Reads [low, high], where low < high and both fit a float32. */
sk_status sk_node_range(const sk_node *node, double range[2], sk_error *err);

/* Reads [least, greatest]. `example` ends a message, as in "depth, such as [2, 6]". */
sk_status sk_node_count_range(const sk_node *node, double low, double high, const char *example,
                              uint32_t range[2], sk_error *err);

/* Reads true, yes, on and their opposites. */
bool sk_parse_flag(const char *text, bool *flag);

/* Reads "0.25" or "25%" as 0.25. */
bool sk_parse_share(const char *text, double *share);

#endif
