/* All that goes to standard error while a run lasts: its progress, and notes. */
#include "cli/progress.h"

#include "base/rate.h"
#include "cli/cli.h"
#include "model/abridge.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* A short run fetches no formula, and a long one spends a two-hundredth of its time on them. */
static const double first_formula_seconds = 0.5, wait_for_each_second_spent = 200;

enum { MOST_FORMULA_LINES = 6, BAR_WIDTH = 20 };

/* How many lines of progress the terminal's last are. The lock of stderr guards it. */
static uint32_t drawn;

void sk_add_printable(sk_text *out, const char *text) {
    for (size_t length; *text; text += SK_MAX(length, 1)) {
        const unsigned char *at = (const unsigned char *)text;
        length = sk_utf8_length(text);
        const bool is_control = (*at < ' ' && !strchr("\t\n", *at)) || *at == 0x7F || !length ||
                                (*at == 0xC2 && at[1] < 0xA0),
                   turns_direction = length == 3 && *at == 0xE2 &&
                                     ((at[1] == 0x80 && at[2] >= 0xAA && at[2] <= 0xAE) ||
                                      (at[1] == 0x81 && at[2] >= 0xA6 && at[2] <= 0xA9));
        if (is_control || turns_direction)
            sk_text_add(out, "?");
        else
            sk_text_append(out, text, length);
    }
}

/* Writes in place of the progress that was drawn. The notice of a signal has come below that, so
 * after one it stays. */
static void replace_drawn(const char *text, uint32_t lines) {
    flockfile(stderr);
    if (drawn && !sk_interrupted)
        fprintf(stderr, "\r\033[%uA\033[J%s", drawn, text);
    else
        fputs(text, stderr);
    drawn = lines;
    funlockfile(stderr);
}

static void write_message(const char *kind, const char *line) {
    SK_SCOPED(sk_text) text = {0};
    sk_text_add(&text, "skerry: %s", kind);
    sk_add_printable(&text, line);
    sk_text_add(&text, "\n");
    replace_drawn(text.failed ? "skerry: error: out of host memory\n" : sk_text_get(&text), 0);
}

static void say(void *context, const char *line) {
    (void)context;
    write_message("", line);
}

const sk_listener sk_terminal = {say, NULL};

void sk_print_error(const sk_error *err) { write_message("error: ", err->message); }

/* By whichever limit comes first; infinite if there is none. A target may end the run sooner. The
 * pace leaves out what came before the first report, which may include starting workers. */
static double seconds_left(const sk_display *self, const sk_progress *progress) {
    const double by_time = progress->deadline ? progress->deadline - sk_now() : HUGE_VAL,
                 pace = progress->generation > self->first_generation
                            ? (progress->seconds - self->first_seconds) /
                                  (progress->generation - self->first_generation)
                            : progress->seconds / SK_MAX(progress->generation, 1),
                 generations = (double)progress->limit - progress->generation;
    return SK_MAX(SK_MIN(by_time, progress->limit ? pace * generations : HUGE_VAL), 0);
}

static void add_time_left(sk_text *out, double seconds) {
    const uint64_t whole = (uint64_t)ceil(SK_MIN(seconds, 1e12)), minutes = whole / 60;
    if (seconds == HUGE_VAL)
        return;
    if (minutes >= 60)
        sk_text_add(out, "%" PRIu64 " h %" PRIu64 " min left  ", minutes / 60, minutes % 60);
    else if (minutes)
        sk_text_add(out, "%" PRIu64 " min %" PRIu64 " s left  ", minutes, whole % 60);
    else
        sk_text_add(out, "%" PRIu64 " s left  ", whole);
}

static double users_best(const sk_progress *progress) {
    return progress->maximises ? 0 - progress->best : progress->best;
}

/* With a few targets, each has its figure; with more, the worst stands for all. */
static void add_bests(sk_text *out, const sk_progress *progress) {
    enum { MOST_SHOWN = 6 };
    if (progress->gp_ops == 0)
        sk_text_add(out, "%.10g", users_best(progress));
    else if (progress->subproblems == 1 || progress->subproblems > MOST_SHOWN)
        sk_text_add(out, "%.6g%s", progress->best, progress->subproblems > 1 ? " at worst" : "");
    else
        for (uint32_t k = 0; k < progress->subproblems; k++)
            sk_text_add(out, "%s%.6g", k ? ", " : "", progress->bests[k]);
}

static void add_standing(sk_text *out, const sk_progress *progress) {
    sk_text_add(out, "generation %u", progress->generation);
    if (progress->limit)
        sk_text_add(out, "/%u", progress->limit);
    sk_text_add(out, "  best %s ", progress->fitness_name);
    add_bests(out, progress);
}

static void write_line(const sk_progress *progress, double left) {
    SK_SCOPED(sk_text) line = {0};
    const bool has_programs = progress->gp_ops > 0;
    add_standing(&line, progress);
    if (has_programs)
        sk_text_add(&line, "  mean size %.1f", progress->size);
    sk_text_add(&line, "  %.2f s  ", progress->seconds);
    add_time_left(&line, left);
    sk_text_add(&line, "%s\n",
                sk_label_rate(has_programs ? progress->gp_ops : progress->evaluations,
                              progress->seconds, has_programs ? "GPop" : "evaluations")
                    .text);
    SK_SCOPED(sk_text) printable = {0};
    sk_add_printable(&printable, sk_text_get(&line));
    replace_drawn(sk_text_get(&printable), 0);
}

static void add_bar(sk_text *out, double spent, double left) {
    const int full = (int)(BAR_WIDTH * spent / (spent + left + 1e-9) + 0.5);
    if (left < HUGE_VAL)
        sk_text_add(out, "[%-*.*s] ", BAR_WIDTH, full, "####################");
}

/* Lines are cut by their characters, some of which are twice as wide. So wrapping is turned off
 * meanwhile, or the count of lines could be wrong. */
static void draw(const sk_progress *progress, double left, const char *formulas) {
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    const size_t width = window.ws_col ? SK_MAX(window.ws_col, 20) : 80;
    SK_SCOPED(sk_text) text = {0};
    SK_SCOPED(sk_text) screen = {0};
    add_bar(&text, progress->seconds, left);
    add_time_left(&text, left);
    add_standing(&text, progress);
    uint32_t lines = 1;
    for (const char *end; lines <= MOST_FORMULA_LINES && (end = strchr(formulas, '\n'));
         formulas = end + 1, lines++) {
        SK_SCOPED(sk_text) formula = {0};
        sk_text_append(&formula, formulas, (size_t)(end - formulas));
        sk_text_add(&text, "\n  ");
        sk_model_abridge(&text, sk_text_get(&formula), width - 3);
    }
    sk_text_add(&screen, "\033[?7l");
    sk_add_printable(&screen, sk_text_get(&text));
    sk_text_add(&screen, "\033[?7h\n");
    if (!text.failed && !screen.failed)
        replace_drawn(sk_text_get(&screen), lines);
}

static void write_json(const sk_progress *progress, double left, const char *formulas) {
    json_t *line = json_object();
    sk_json_set(&line, "generation", sk_json_number(progress->generation));
    sk_json_set(&line, "evaluations", sk_json_number(progress->evaluations));
    sk_json_set(&line, "fitness_name", sk_json_string(progress->fitness_name));
    sk_json_set(&line, "best", sk_json_number(users_best(progress)));
    sk_json_set(&line, "seconds", sk_json_number(progress->seconds));
    sk_json_set(&line, "seconds_left", sk_json_number(left));
    sk_json_set(&line, "formula", sk_json_string(formulas));
    SK_SCOPED(sk_text) text = {0};
    sk_json_write(&text, line, JSON_ENSURE_ASCII);
    sk_text_add(&text, "\n");
    if (!text.failed)
        replace_drawn(sk_text_get(&text), 0);
}

/* Gives a line for each target, or none. */
static const char *latest_formulas(sk_display *self, const sk_progress *progress) {
    const double start = sk_now();
    if (progress->preview && progress->seconds >= first_formula_seconds &&
        start >= self->formulas_due && !sk_interrupted) {
        sk_text_free(&self->formulas);
        progress->preview(progress->run, &self->formulas);
        self->formulas_due = sk_now() + wait_for_each_second_spent * (sk_now() - start);
    }
    return self->formulas.failed ? "" : sk_text_get(&self->formulas);
}

static void show(void *context, const sk_progress *progress) {
    sk_display *self = context;
    if (progress->seconds < self->due && progress->generation != progress->limit)
        return;
    if (self->first_generation == 0) {
        self->first_generation = progress->generation;
        self->first_seconds = progress->seconds;
    }
    const double left = seconds_left(self, progress);
    /* A user's own code may print, so only a search for formulas draws over what it has drawn. */
    const bool draws = self->style == SK_PROGRESS_LIVE && progress->preview && !sk_interrupted;
    const bool is_replaced = draws || self->style == SK_PROGRESS_JSON;
    self->due = progress->seconds + (is_replaced ? 0.25 : SK_MAX(1, progress->seconds / 50));
    if (draws)
        draw(progress, left, latest_formulas(self, progress));
    else if (self->style == SK_PROGRESS_JSON)
        write_json(progress, left, latest_formulas(self, progress));
    else
        write_line(progress, self->style == SK_PROGRESS_LIVE ? left : HUGE_VAL);
}

sk_status sk_display_open(sk_display *self, const char *style, sk_error *err) {
    static const char *const styles[] = {"lines", "live", "json"};
    const char *terminal = getenv("TERM");
    const bool can_draw = isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0;
    style = style ? style : styles[can_draw ? SK_PROGRESS_LIVE : SK_PROGRESS_LINES];
    for (size_t i = 0; i < SK_LENGTH(styles); i++)
        if (strcmp(style, styles[i]) == 0) {
            *self = (sk_display){{show, self}, .style = (sk_progress_style)i};
            return SK_OK;
        }
    return SK_FAIL(err, SK_BAD_INPUT, "--progress must be live, lines or json, not '%.40s'", style);
}

void sk_display_close(sk_display *self) {
    replace_drawn("", 0);
    sk_text_free(&self->formulas);
}
