#include "evaluators/queue/idling.h"

static const double ample_points = 2.5; /* in a generation, for each worker */

void sk_warn_of_few_points(const sk_evaluator *queue) {
    const sk_scoring_plan *plan = queue->plan;
    const uint32_t workers = queue->load->workers;
    const double at_once = (double)plan->demes * plan->born;
    /* A lone deme that is no smaller than the pool is how a small budget goes furthest. */
    if (at_once < workers)
        sk_note(queue->run->listener,
                "warning: a generation has %.0f evaluations, for %u workers; islands.size: %.0f "
                "would use them all, in fewer generations",
                at_once, workers, ceil((double)workers * plan->size / at_once));
    else if (plan->demes > 1 && at_once < ample_points * workers)
        sk_note(queue->run->listener,
                "warning: workers will often wait; islands.demes: %.0f with islands.size: %u would "
                "give each of them "
                "three evaluations a generation",
                ceil(3.0 * workers / plan->born), plan->size);
}

void sk_idling_add(sk_idling *self, const sk_reply *reply) {
    *(reply->is_cached ? &self->cached : &self->evaluated) += 1;
    if (reply->outcome == SK_TIMED_OUT)
        self->longest_timeout = SK_MAX(self->longest_timeout, reply->seconds);
}

/* The waits for slow evaluations last as long however many demes there are, and the work grows with
 * them, so once there are ample points, this aims at four times as much work as waiting. More demes
 * would not help workers that idle because evaluations are very quick, or because most points are
 * known. */
void sk_warn_of_idling(sk_idling *self, const sk_evaluator *queue) {
    const sk_worker_load *load = queue->load;
    const double busy = load->worked / load->offered;
    if (self->has_warned || self->evaluated == 0 || load->workers == 1 ||
        load->offered < 10.0 * load->workers || busy >= 0.6 ||
        load->worked <= 0.01 * (double)self->evaluated || self->cached > self->evaluated)
        return;
    self->has_warned = true;
    const sk_scoring_plan *plan = queue->plan;
    const double ample = ceil(ample_points * load->workers / plan->born),
                 demes = plan->demes < ample ? ample : ceil(4 * (1 - busy) / busy * plan->demes);
    sk_error cure = {""};
    if (self->longest_timeout > 3 * load->longest)
        sk_error_set(&cure,
                     ". A problem.timeout nearer the longest answer, of %.2g s, would help too",
                     load->longest);
    sk_note(
        queue->run->listener,
        "warning: the workers have been busy for %.0f%% of the time, since a deme waits for its "
        "slowest evaluation. In a new run, islands.demes: %.0f with islands.size: %u would keep "
        "them busier, but get less from each evaluation%s",
        100 * busy, demes, plan->size, cure.message);
}
