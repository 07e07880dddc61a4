/* Linear scaling, and Levenberg and Marquardt's method on growing samples of rows, for one tape. */
#ifndef SK_GENOMES_TREE_DESCENT_H
#define SK_GENOMES_TREE_DESCENT_H

#include "genomes/tree/passes.h"

/* One tree's fit. All of the team has the same, and so takes the same path. */
typedef struct {
    sk_fitting fitting;
    float *best;         /* of the fitted constants; the tape has those on trial */
    float *sums, *spare; /* the first are those of a pass at `best` */
    bool projects;       /* the scaling is solved for after each pass: see sk_fit_project() */
    sk_team team;
} sk_fit;

/* The team's own warp. */
SK_INLINE sk_team sk_warp_of(sk_team team) {
    const sk_team warp = {team.lane % SK_WARP, SK_MIN(team.lanes, (uint32_t)SK_WARP), team.scratch};
    return warp;
}

/* Puts on trial the constants that are a step from the best, and gives the fall in the loss that
 * they promise. It works in the slots' memory. */
SK_INLINE float sk_fit_step(const sk_fit *self, float damping) {
    const sk_fitting *fitting = &self->fitting;
    float *step = (float *)fitting->slots;
    sk_fit_sync(self->team);
    if (self->team.lane < SK_WARP)
        sk_solve_normal(self->sums, fitting->fitted, fitting->fitted - 2 * self->projects, damping,
                        step, sk_warp_of(self->team));
    sk_fit_sync(self->team);
    SK_ROLLED SK_TEAM_FOR (k, self->team, fitting->fitted) {
        const float value = self->best[k] - step[k];
        fitting->tape.constants[k] = fabsf(value) < 1e37f ? value : self->best[k];
    }
    return step[fitting->fitted];
}

/* Each constant is always copied by the same thread, so this need not wait. */
SK_INLINE void sk_fit_copy(const sk_fit *self, float *to, const float *from) {
    SK_ROLLED SK_TEAM_FOR (k, self->team, self->fitting.fitted) to[k] = from[k];
}

SK_INLINE void sk_fit_keep(const sk_fit *self) {
    sk_fit_copy(self, self->best, self->fitting.tape.constants);
}

/* Makes a pass with the constants on trial, into the spare sums, and gives the loss. */
SK_INLINE float sk_fit_try(const sk_fit *self, sk_pass_kind kind, float least_error) {
    sk_pass(self->fitting, kind, least_error, self->spare, self->team);
    return self->spare[SK_LOSS_SUM];
}

typedef struct {
    double slope, offset;
    double ratio; /* of the means */
} sk_line;

/* The least-squares line from the body of a scaled tree to the wanted values. Its offset is not
 * finite if the body is not. */
SK_INLINE sk_line sk_fit_line(const sk_fit *self) {
    enum { X, ONE, Y };
    sk_fit_try(self, SK_PASS_LINE, 0);
    float *sums = self->spare;
    const double share = 1 / (double)*sk_sum_at(sums, ONE, ONE),
                 x = (double)*sk_sum_at(sums, ONE, X) * share,
                 y = (double)*sk_sum_at(sums, Y, ONE) * share,
                 spread = (double)*sk_sum_at(sums, X, X) * share - x * x,
                 covariance = (double)*sk_sum_at(sums, Y, X) * share - x * y,
                 mean = x + (double)self->fitting.tape.constants[self->fitting.fitted - 1];
    /* A body that varies by no more than its rounding errors is a constant. */
    const double slope = spread > 1e-11 * mean * mean ? covariance / spread : 0;
    const sk_line line = {slope, y - slope * mean, y / mean};
    return line;
}

/* Says whether the tree is finite. The line is the best for squares alone. Under another loss it
 * competes with the parent's scaling and, since a job's own may be relative, with a plain factor.
 */
SK_INLINE bool sk_fit_scaling(const sk_fit *self) {
    const uint32_t kind = self->fitting.cases->loss.kind, slope_at = self->fitting.fitted - 2;
    sk_line line = sk_fit_line(self);
    if (kind == SK_LOSS_LOGISTIC) {
        line.slope *= 4;
        line.offset = 4 * line.offset - 2;
    }
    if (!(fabs(line.slope) < 1e37 && fabs(line.offset) < 1e37))
        return false;
    const uint32_t ways = kind == SK_LOSS_USER && fabs(line.ratio) < 1e37 ? 3 : 2;
    float least = INFINITY;
    sk_fit_sync(self->team);
    SK_ROLLED for (uint32_t way = kind == SK_LOSS_SQUARED; way < ways; way++) {
        const float slope = (float)(way == 1 ? line.slope : line.ratio),
                    offset = way == 1 ? (float)line.offset : 0;
        SK_ROLLED SK_TEAM_FOR (k, self->team, self->fitting.fitted)
            self->fitting.tape.constants[k] = way == 0 || k < slope_at ? self->best[k]
                                              : k == slope_at          ? slope
                                                                       : offset;
        const float loss = kind == SK_LOSS_SQUARED ? 0 : sk_fit_try(self, SK_PASS_LOSS, 0);
        if (loss < least) {
            least = loss;
            sk_fit_keep(self);
        }
    }
    return least < INFINITY;
}

/* Variable projection. Under squares, the sums of a pass also give the best scaling for its other
 * constants. This takes that scaling, and gives the loss and the spare sums that go with it. So a
 * step is not refused merely for having moved the tree's size or level. */
SK_INLINE float sk_fit_project(const sk_fit *self, float loss) {
    const uint32_t errors = self->fitting.fitted, slope = errors - 2, offset = errors - 1;
    float *sums = self->spare, *constants = self->fitting.tape.constants;
    const float square = *sk_sum_at(sums, slope, slope), total = *sk_sum_at(sums, offset, slope),
                weight = *sk_sum_at(sums, offset, offset), bias = *sk_sum_at(sums, errors, offset),
                mean = total / weight, spread = square - mean * total,
                lean = *sk_sum_at(sums, errors, slope) - mean * bias, tilt = lean / spread,
                shift = bias / weight - mean * tilt, stretch = 1 - tilt / constants[slope];
    if (!(spread > 1e-4f * square && fabsf(stretch) < 1e15f && fabsf(shift) < 1e30f))
        return loss;
    sk_fit_sync(self->team);
    /* The derivatives by the other constants are in proportion to the slope. */
    SK_ROLLED SK_TEAM_FOR (k, self->team, errors) {
        if (k >= slope) {
            constants[k] -= k == slope ? tilt : shift;
            *sk_sum_at(sums, errors, k) = 0;
            continue;
        }
        *sk_sum_at(sums, errors, k) -=
            tilt * *sk_sum_at(sums, slope, k) + shift * *sk_sum_at(sums, offset, k);
        SK_ROLLED for (uint32_t i = k; i <= errors; i++) {
            *sk_sum_at(sums, i, k) *= i < slope ? stretch * stretch : stretch;
        }
    }
    /* A fall of nearly all the loss is not known precisely. */
    return SK_MAX(loss - tilt * lean - bias * bias / weight, 1e-3f * loss);
}

/* As sk_fit_try(), for the normal equations after so many trials. */
SK_INLINE float sk_fit_derive(const sk_fit *self, float reach, uint32_t trials) {
    const float loss =
        sk_fit_try(self, SK_PASS_NORMAL, reach / 64 / (float)(1 << SK_MIN(2 * trials, 12)));
    return self->projects ? sk_fit_project(self, loss) : loss;
}

/* The constants on trial become the best, and the spare sums go with them. */
SK_INLINE void sk_fit_accept(sk_fit *self) {
    float *sums = self->spare;
    self->spare = self->sums;
    self->sums = sums;
    sk_fit_keep(self);
}

/* What a child's loss is judged by. All but `reach` are sums over one strip. */
typedef struct {
    float least;  /* of a perfect tree */
    float excess; /* of its mother's over that */
    float rival;  /* what the child must reach to be of any use; infinite if it has no mother */
    float far;    /* beyond this, no handicap of its mother's could let it pass her */
    float reach;  /* see sk_units */
} sk_fit_goal;

/* A child must earn any nodes that it adds, and one that has fewer may be a little worse. Even at
 * the same size, it may have a shorter description. A smaller child is never far behind, since it
 * may be the best of its size. */
SK_INLINE sk_fit_goal sk_fit_goal_of(const sk_offspring *offspring, uint32_t item, uint32_t size) {
    const sk_units units = offspring->units;
    const double strip = 1 / (sk_strip_count(offspring->cases.rows) * units.weight);
    sk_fit_goal goal = {(float)(units.least * strip), 0, INFINITY, INFINITY, (float)units.reach};
    if (!offspring->parents || !sk_is_bred(offspring, item))
        return goal;
    const uint32_t mother = offspring->parents[2 * (size_t)item];
    const double fitness = offspring->before.fitness[mother] + units.floor;
    const float fewer = (float)offspring->before.sizes[mother] - (float)size,
                margin = 2 * units.nat + fewer * (fewer > 0 ? 0.02f + units.nat : 0.002f);
    goal.excess = (float)(sk_excess(units, fitness) * strip);
    goal.far = fewer > 0 ? INFINITY : (float)(fitness * strip) + 0.25f * goal.excess;
    goal.rival = (float)(sk_worsened(fitness, 1 + (double)margin, units) * strip);
    return goal;
}

typedef enum {
    SK_FIT_SETTLED,
    SK_FIT_BEHIND,    /* it will not reach its rival */
    SK_FIT_FAR_BEHIND /* or is not even finite */
} sk_fit_outcome;

/* Judges a loss over the sample. It allows for bad luck in the sample's rows, by about one and a
 * half standard errors of a sum of squares. */
SK_INLINE sk_fit_outcome sk_fit_judge(const sk_fitting *fitting, sk_fit_goal goal, float loss) {
    const float strips = (float)fitting->strips,
                luck = 0.2f * sqrtf(1 / strips - 1 / (float)sk_strip_count(fitting->cases->rows)),
                bound = loss / strips - luck * goal.excess;
    return !(bound > goal.rival) ? SK_FIT_SETTLED
           : bound > goal.far    ? SK_FIT_FAR_BEHIND
                                 : SK_FIT_BEHIND;
}

/* Takes at most `trials` steps. None is tried that promises to remove less than the share
 * `negligible` of the loss, and none follows one that removes less than `enough`. */
SK_INLINE sk_fit_outcome sk_fit_descend(sk_fit *self, sk_fit_goal goal, uint32_t trials,
                                        float negligible, float enough) {
    sk_fit_sync(self->team);
    sk_fit_copy(self, self->fitting.tape.constants, self->best);
    float damping = 1e-3f, loss = sk_fit_derive(self, goal.reach, 0);
    sk_fit_accept(self);
    if (!(loss < INFINITY))
        return SK_FIT_FAR_BEHIND;
    SK_ROLLED for (uint32_t trial = 1; trial <= trials; trial++) {
        const float fall = sk_fit_step(self, damping),
                    removable = goal.reach * fabsf(loss - goal.least * (float)self->fitting.strips);
        const sk_fit_outcome hope = sk_fit_judge(&self->fitting, goal, loss - 1.3f * fall);
        if (hope != SK_FIT_SETTLED || !(fall > negligible * removable && fall < INFINITY))
            return hope;
        /* Derivatives are wanted only if another step is likely. */
        const bool is_last = trial == trials || fall < 2 * enough * removable;
        const float next =
            is_last ? sk_fit_try(self, SK_PASS_LOSS, 0) : sk_fit_derive(self, goal.reach, trial);
        const float gain = loss - next;
        if (!(gain > 0)) {
            damping *= 10;
            continue;
        }
        sk_fit_accept(self);
        loss = next;
        if (is_last || gain < enough * removable)
            break;
        damping = gain > fall / 2 ? SK_MAX(damping / 10, SK_LEAST_DAMPING) : damping;
    }
    return SK_FIT_SETTLED;
}

/* With fewer strips than this, a first look at one would save little. */
enum { SK_SAMPLE_GROWTH = 4 };

SK_INLINE uint32_t sk_first_sample(uint32_t strips) {
    return strips < SK_SAMPLE_GROWTH ? strips : 1;
}

/* Fits on growing samples, up to `strips`. Most children drop out on the way. A small sample is
 * left as soon as a step would gain no more than fitting its noise does. With projection, the last
 * and dearest then needs only half as many steps. */
SK_INLINE sk_fit_outcome sk_fit_race(sk_fit *self, sk_fit_goal goal, uint32_t trials,
                                     uint32_t strips) {
    SK_ROLLED for (uint32_t sample = sk_first_sample(strips);; sample *= SK_SAMPLE_GROWTH) {
        const bool is_last = 2 * sample > strips,
                   is_short = is_last && strips >= SK_SAMPLE_GROWTH && self->projects;
        const float noise = (float)self->fitting.fitted / (float)(sample * SK_STRIP_ROWS);
        self->fitting.strips = is_last ? strips : sample;
        const sk_fit_outcome outcome =
            sk_fit_descend(self, goal, is_short ? SK_DIVIDE_UP(trials, 2) : trials,
                           is_last ? 3e-4f : noise, is_last ? 0.002f : noise / 2);
        if (is_last || outcome != SK_FIT_SETTLED)
            return outcome;
    }
}

#endif
