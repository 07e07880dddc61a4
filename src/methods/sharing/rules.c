#include "methods/sharing/rules.h"

/* These say nothing of a deme that is one vector, and a job that changes them is mistaken. */
static sk_status refuse_change(const sk_job *job, const char *path, const char *usual,
                               const char *why, sk_error *err) {
    const sk_node *node = sk_job_find(job, path);
    if (node && node->kind == SK_NODE_SCALAR && strcmp(node->text, usual) != 0)
        return SK_NODE_FAIL(node, err, "%s; leave this out", why);
    return SK_OK;
}

sk_status sk_rules_suggest(sk_job *job, bool plain, sk_error *err) {
    static const char *const one_donation = "a deme of proportions donates all that it has learnt";
    SK_TRY(refuse_change(job, "islands.size", "1",
                         "a deme is one vector of proportions, and islands.demes gives more", err));
    SK_TRY(refuse_change(job, "islands.donors", "best", one_donation, err));
    SK_TRY(refuse_change(job, "islands.replace", "random", one_donation, err));
    SK_TRY(refuse_change(job, "islands.migrants_per", "neighbour", one_donation, err));
    SK_TRY(sk_job_suggest(job, "islands.size", "1", err));
    SK_TRY(sk_job_suggest(job, "islands.migrants", "1", err));
    SK_TRY(sk_job_suggest(job, "islands.interval", "100", err));
    if (!plain)
        return SK_OK;
    if (!sk_job_find(job, "islands.shape") && !sk_job_find(job, "islands.topology"))
        SK_TRY(sk_job_suggest(job, "islands.demes", "1", err));
    return sk_job_suggest(job, "genome.momentum", "0", err);
}

sk_status sk_rules_read(sk_rules *rules, bool plain, sk_job *job, sk_node *section,
                        const sk_genome *genome, sk_error *err) {
    const char *unless_plain = plain ? "false" : "true";
    const sk_key keys[] = {{SK_KEY(sk_rules, propagate) SK_KEY_FLAG, unless_plain},
                           {SK_KEY(sk_rules, matching) SK_KEY_FLAG, "true"},
                           {SK_KEY(sk_rules, commit) SK_KEY_FLAG, unless_plain},
                           {SK_KEY(sk_rules, backtrack) SK_KEY_FLAG, unless_plain},
                           {SK_KEY(sk_rules, guided) SK_KEY_FLAG, "true"},
                           {SK_KEY(sk_rules, settle) SK_KEY_COUNT, plain ? "1" : "10", 1, 1 << 30},
                           {SK_KEY(sk_rules, steps) SK_KEY_COUNT, "256", 1, 1 << 20},
                           {SK_KEY(sk_rules, k_best) SK_KEY_COUNT, plain ? "1" : "3", 1, 64},
                           {0}};
    rules->proportions = sk_proportion_rules_of(genome);
    return sk_job_read(job, section, keys, rules, err);
}
