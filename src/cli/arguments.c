#include "cli/cli.h"
#include "job/keys.h"

#include <getopt.h>

typedef struct {
    sk_flag flag;
    const char *name, *letter, *value, *help;
    size_t field;  /* of sk_arguments, that keeps the value */
    uint32_t most; /* if that is a count from 1, and not a text */
} option;

#define IN(field) offsetof(sk_arguments, field)

static const option options[] = {
    {SK_FLAG_TARGET, "--target", NULL, "COLUMN",
     "the column to predict, or several, as in u,v; by default the last", .field = IN(target)},
    {SK_FLAG_SIGMA, "--sigma", NULL, "COLUMN", "the column of the target's standard errors",
     .field = IN(sigma)},
    {SK_FLAG_FORM, "--form", NULL, "FORMULA", "fit this formula, as in 'a * exp(-k * t) + f(x)'",
     .field = IN(form)},
    {SK_FLAG_GROUPS, "--groups", NULL, "COLUMN", "constants may differ by this column's level",
     .field = IN(groups)},
    {SK_FLAG_TIME, "--time", NULL, "DURATION", "how long to search, as in 30s or 5m",
     .field = IN(time)},
    {SK_FLAG_OUTPUT, "--output", "-o", "FILE", "the result; by default the file's name, with .h5",
     .field = IN(output)},
    {SK_FLAG_ANSWER, "--output", "-o", "FILE", "write to this file, and not to standard output",
     .field = IN(output)},
    {SK_FLAG_TO, "--to", NULL, "LANGUAGE", SK_LANGUAGES, .field = IN(language)},
    {SK_FLAG_MODEL, "--model", NULL, "N",
     "a model of the front, from 0, or of each target's, as in 2,0", .field = IN(model)},
    {SK_FLAG_PROBABILITIES, "--probabilities", .help = "add a column for each class"},
    {SK_FLAG_INTERVAL, "--interval", NULL, "P",
     "add low and high, which hold this share of new rows, as in 95%", .field = IN(interval)},
    {SK_FLAG_ERRORS, "--errors", .help = "in LaTeX, name the constants and give their errors"},
    {SK_FLAG_SET, "--set", NULL, "KEY=VALUE",
     .help = "change a key of the job, as in islands.demes=4"},
    {SK_FLAG_THREADS, "--threads", NULL, "N", "CPU threads for each rank", IN(tuning.threads),
     CPU_SETSIZE},
    {SK_FLAG_VECTOR, "--vector", NULL, "NAME", "CPU instructions: portable, avx2 or avx512",
     .field = IN(tuning.vector)},
    {SK_FLAG_RESUME, "--resume", .help = "continue the result, or start if there is none"},
    {SK_FLAG_FORCE, "--force", .help = "replace an existing file"},
    {SK_FLAG_QUIET, "--quiet", .help = "no progress and no notes"},
    {SK_FLAG_PROGRESS, "--progress", NULL, "STYLE", "live, as on a terminal; lines; or json",
     .field = IN(progress)},
    {SK_FLAG_DEMES, "--demes", NULL, "N",
     "how many demes; by default what a file or a shape implies", IN(demes), SK_MAX_DEMES},
    {SK_FLAG_SHAPE, "--shape", NULL, "RxC", "a grid's rows and columns; by default the squarest",
     .field = IN(shape)},
    {SK_FLAG_SEED, "--seed", NULL, "N",
     "the job's seed, which a random graph depends on; by default 1", .field = IN(seed)},
    {SK_FLAG_SIZE, "--size", NULL, "N", "individuals in a deme", IN(size), SK_MAX_DEME_SIZE},
    {SK_FLAG_TOURNAMENT, "--tournament", NULL, "M", "give the pressure of this tournament",
     .field = IN(tournament)},
    {SK_FLAG_PRESSURE, "--pressure", NULL, "P", "give the tournament of this pressure, as in 90%",
     .field = IN(pressure)},
    {SK_FLAG_REPLACEMENT, "--replacement", .help = "an individual can enter one tournament twice"},
    {SK_FLAG_RANKS, "--ranks", NULL, "N", "place the demes on this many ranks", IN(ranks),
     SK_MAX_DEMES},
    {SK_FLAG_JSON, "--json", .help = "print JSON"},
    {SK_FLAG_DOT, "--dot", .help = "print DOT, for Graphviz"},
    {SK_FLAG_JOB, "--job", .help = "print a job that replays the run"},
    {SK_FLAG_HELP, "--help", "-h", .help = "print this"}};

static bool takes(const sk_command *command, const option *entry) {
    return (command->flags | SK_FLAG_HELP) & entry->flag;
}

void sk_print_usage(const sk_command *command) {
    printf("usage: skerry %s %s%s[options]\n\nIt will %s.\n\n", command->name, command->operand,
           *command->operand ? " " : "", command->purpose);
    for (const option *entry = options; entry < options + SK_LENGTH(options); entry++)
        if (takes(command, entry)) {
            const int width =
                printf("  %s%s%s %s", entry->letter ? entry->letter : "  ",
                       entry->letter ? ", " : "  ", entry->name, entry->value ? entry->value : "");
            printf("%*s%s\n", 24 - width, "", entry->help);
        }
}

static sk_status refuse_option(const sk_command *command, const char *word, sk_error *err) {
    const size_t length = strcspn(word, "=");
    sk_speller speller = {.wanted = word};
    for (const option *entry = options; entry < options + SK_LENGTH(options); entry++)
        if (takes(command, entry))
            sk_speller_offer(&speller, entry->name);
    char key[32] = "";
    snprintf(key, sizeof key, "%.*s", (int)(length - strspn(word, "-")), word + strspn(word, "-"));
    for (char *dash; (dash = strchr(key, '-'));)
        *dash = '_';
    const char *section = command->flags & SK_FLAG_SET ? sk_section_of_key(key) : NULL;
    if (section)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s has no option %s, but a job has that key: write --set %s.%s=VALUE",
                       command->name, word, section, key);
    return SK_FAIL(err, SK_BAD_INPUT,
                   "%s has no option %s; the nearest is %s (see skerry %s --help)", command->name,
                   word, speller.nearest, command->name);
}

static sk_status read_count(const option *entry, const char *value, uint32_t *count,
                            sk_error *err) {
    uint64_t number;
    if (!sk_parse_whole(value, &number) || number < 1 || number > entry->most)
        return SK_FAIL(err, SK_BAD_INPUT, "%s must be a whole number from 1 to %u, not '%s'",
                       entry->name, entry->most, value);
    *count = (uint32_t)number;
    return SK_OK;
}

static sk_status keep_value(const option *entry, const char *value, sk_arguments *arguments,
                            sk_error *err) {
    if (!value || !*value || strncmp(value, "--", 2) == 0)
        return SK_FAIL(err, SK_BAD_INPUT, "%s needs a value: %s %s", entry->name, entry->name,
                       entry->value);
    void *field = (char *)arguments + entry->field;
    if (entry->most)
        return read_count(entry, value, field, err);
    if (entry->flag == SK_FLAG_TARGET && arguments->target && strcmp(arguments->target, value) != 0)
        return SK_FAIL(err, SK_BAD_INPUT, "give --target once; for several, write --target %s,%s",
                       arguments->target, value);
    if (entry->flag == SK_FLAG_SET)
        field = &arguments->settings[arguments->setting_count++];
    *(const char **)field = value;
    return SK_OK;
}

static bool takes_two(const sk_command *command) { return strchr(command->operand, ' '); }

static sk_status keep_operand(const sk_command *command, const char *word, sk_arguments *arguments,
                              sk_error *err) {
    if (!*command->operand)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "%s takes options alone, but got %s (see skerry %s --help)", command->name,
                       word, command->name);
    if (!arguments->file)
        arguments->file = word;
    else if (!takes_two(command))
        return SK_FAIL(err, SK_BAD_INPUT, "%s takes one %s, but got %s and %s", command->name,
                       command->operand, arguments->file, word);
    else if (!arguments->data)
        arguments->data = word;
    else
        return SK_FAIL(err, SK_BAD_INPUT, "%s takes two files, %s, but also got %s", command->name,
                       command->operand, word);
    return SK_OK;
}

/* getopt_long() gives this, plus an option's place in the table. */
enum { FIRST_CODE = 256 };

/* The option that getopt_long() means, by its code or its letter; or NULL. */
static const option *option_of(const sk_command *command, int code) {
    for (const option *entry = options; entry < options + SK_LENGTH(options); entry++)
        if (takes(command, entry) &&
            (code == FIRST_CODE + (entry - options) || (entry->letter && code == entry->letter[1])))
            return entry;
    return NULL;
}

/* `code` is what getopt_long() made of `word`. */
static sk_status keep_word(const sk_command *command, int code, const char *word,
                           sk_arguments *arguments, sk_error *err) {
    if (code == 1)
        return keep_operand(command, word, arguments, err);
    const option *entry = option_of(command, code == '?' || code == ':' ? optopt : code);
    /* It would take -output for -o with the value "utput". */
    if (!entry || (word[1] != '-' && word[2]))
        return refuse_option(command, word, err);
    if (code == '?')
        return SK_FAIL(err, SK_BAD_INPUT, "%s takes no value", entry->name);
    arguments->given |= entry->flag;
    return entry->value ? keep_value(entry, code == ':' ? NULL : optarg, arguments, err) : SK_OK;
}

sk_status sk_parse_arguments(const sk_command *command, int count, char **words, sk_arena *arena,
                             sk_arguments *arguments, sk_error *err) {
    *arguments = (sk_arguments){.settings = SK_TRY_NEW(arena, const char *, (size_t)count, err)};
    struct option known[SK_LENGTH(options) + 1] = {0}, *next = known;
    for (int i = 0; i < (int)SK_LENGTH(options); i++)
        if (takes(command, &options[i]))
            *next++ = (struct option){options[i].name + 2,
                                      options[i].value ? required_argument : no_argument, NULL,
                                      FIRST_CODE + i};
    optind = 0; /* starts afresh, in case MPI has used it */
    for (int at = 1, code; (code = getopt_long(count, words, "-:ho:", known, NULL)) != -1;
         at = optind)
        SK_TRY(keep_word(command, code, words[at], arguments, err));
    for (int at = optind; at < count; at++) /* after -- */
        SK_TRY(keep_operand(command, words[at], arguments, err));
    /* A shell leaves the ~ of --output=~/result.h5 as it is. */
    if (arguments->output)
        arguments->output = SK_TRY_ALLOC(sk_expand_home(arguments->output, arena), err);
    const bool two = takes_two(command);
    if (*command->operand && !(two ? arguments->data : arguments->file) &&
        !(arguments->given & SK_FLAG_HELP))
        return SK_FAIL(err, SK_BAD_INPUT, "%s needs %s: skerry %s %s", command->name,
                       two                                ? "two files"
                       : strstr(command->operand, "NAME") ? "a name or a file"
                                                          : "a file",
                       command->name, command->operand);
    return SK_OK;
}
