/* The largest job of each kind, on simulated cards: it is refused at its start, or no kernel asks
 * for more shared memory than the card has. */
#include "cpu/engine.h"
#include "run/local_demes.h"
#include "tests/unit/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* For one block, at compute capability 7.5; at 8.6, 8.9 and 12; and at 9. */
static const size_t cards[] = {64 << 10, 99 << 10, 227 << 10};

#define FORMULA "problem: {formula: x * y, inputs: {x: [0, 1], y: [0, 1]}, rows: 600}\n"

static const struct {
    const char *text;
    size_t refusals; /* by so many of the cards, from the first */
} jobs[] = {
    {FORMULA "genome: {max_nodes: 512, functions: [add, mul, sin]}", 0},
    {FORMULA "genome: {max_nodes: 128}", 0},
    {FORMULA "genome: {max_nodes: 4096, graft_mutation: 0.5, risk_penalty: 0.2}", 0},
    {FORMULA "genome: {type: cgp, nodes: 4096, constants: 1024, graft_mutation: 0.5}", 1},
    {FORMULA "genome: {type: cgp, nodes: 3900}", 0},
    {FORMULA "genome: {type: cgp, cyclic: true, nodes: 2000}", 0},
    {FORMULA "genome: {type: cgp, cyclic: true, nodes: 3100}", 1},
    {FORMULA "genome: {type: cgp, cyclic: true, nodes: 4096, constants: 1024}", 2},
    {FORMULA "genome: {type: linear, instructions: 4096, registers: 32}", 0},
    {FORMULA "genome: {type: tmbl, instructions: 4096, registers: 49}", 1},
    {FORMULA "genome: {type: tmbl, instructions: 4096, registers: 64}", 2},
    {"problem: {type: multiplexer}\ngenome: {max_nodes: 2047, functions: [and, or, if]}", 0},
    {"problem: {type: scheduling, tasks: 8192, machines: 8192}", 0},
    {"problem: {type: plugin, genes: 16384}\ngenome: {type: permutation}", 0}};

static size_t most_asked;

static void only_note(sk_engine *engine, const sk_kernel *kernel, sk_launch shape,
                      const void *args) {
    (void)engine, (void)kernel, (void)args;
    most_asked = SK_MAX(most_asked, shape.scratch);
}

static void plan_job(sk_plan *plan, const char *text) {
    char path[] = "/tmp/skerry-test-XXXXXX";
    const int file = mkstemp(path);
    dprintf(file, "%s\nislands: {demes: 2, size: 16}\nstop: {generations: 2}\n", text);
    close(file);
    const sk_comm alone = SK_LONE_RANK;
    MUST(sk_plan_make(plan, &alone, &(sk_job_request){.path = path}, 1, NULL, &err));
    unlink(path);
}

/* Goes through two generations on an engine that claims to be a GPU, and runs no kernel. */
static sk_status rehearse(sk_plan *plan, size_t limit, sk_error *refusal) {
    sk_engine *engine = NULL;
    MUST(sk_cpu_open(1, NULL, &engine, &err));
    sk_engine_calls calls = *engine->calls;
    calls.launch = only_note;
    engine->calls = &calls;
    engine->is_gpu = true;
    engine->scratch_limit = limit;
    sk_local_demes local_demes;
    const sk_status status =
        sk_local_demes_open(&local_demes, plan, 0, engine, &plan->arena, refusal);
    if (status == SK_OK) {
        const sk_demes demes = sk_local_demes_start(&local_demes, &(sk_segment){0});
        const sk_deme_batch deme_batch = {
            .first = 1, .last = 2, .count = 2, .locals = (uint32_t[]){0, 1}};
        MUST(sk_run_batch_alone(&demes, &deme_batch, &err));
    }
    calls.close(engine);
    return status;
}

static void a_job_fits_a_card_or_is_refused_at_its_start(void **state) {
    (void)state;
    for (size_t job = 0; job < SK_LENGTH(jobs); job++) {
        sk_plan plan;
        plan_job(&plan, jobs[job].text);
        for (size_t card = 0; card < SK_LENGTH(cards); card++) {
            sk_error refusal = {""};
            most_asked = 0;
            const bool refused = rehearse(&plan, cards[card], &refusal) != SK_OK;
            if (refused != (card < jobs[job].refusals) || most_asked > cards[card])
                fail_msg("%s\nasks for %zu of %zu bytes. %s", jobs[job].text, most_asked,
                         cards[card], refusal.message);
            assert_true(refused ? strstr(refusal.message, "of shared memory") != NULL
                                : most_asked > 0);
        }
        sk_plan_free(&plan);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_fits_a_card_or_is_refused_at_its_start)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
