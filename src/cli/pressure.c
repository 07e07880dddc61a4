/* skerry pressure */
#include "operators/pressure.h"
#include "cli/cli.h"

static sk_status find_tournament(const sk_arguments *arguments, bool replacement,
                                 double *tournament, sk_error *err) {
    if (!arguments->tournament == !arguments->pressure)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "give either --tournament M, for its pressure, or --pressure P, for its "
                       "tournament");
    if (!arguments->size && !replacement)
        return SK_FAIL(err, SK_BAD_INPUT,
                       "give --size N: without --replacement, pressure depends on the deme's size");
    if (arguments->pressure) {
        if (sk_tournament_for(arguments->size, arguments->pressure, replacement, tournament, err))
            return SK_FAIL(err, SK_BAD_INPUT, "--pressure %s", err->message);
        return SK_OK;
    }
    const uint32_t most = replacement ? SK_MAX_TOURNAMENT : arguments->size;
    if (!sk_parse_number(arguments->tournament, tournament) || *tournament < 1 ||
        *tournament > most)
        return SK_FAIL(err, SK_BAD_INPUT, "--tournament must be a number from 1 to %u%s, not '%s'",
                       most, replacement ? "" : ", the deme's size", arguments->tournament);
    return SK_OK;
}

static sk_status pressure(const sk_arguments *arguments, sk_arena *arena, sk_error *err) {
    (void)arena;
    const bool replacement = arguments->given & SK_FLAG_REPLACEMENT;
    double tournament;
    SK_TRY(find_tournament(arguments, replacement, &tournament, err));
    const double many = 100 * sk_pressure_of(arguments->size, tournament, replacement);
    if (arguments->given & SK_FLAG_JSON)
        return sk_print_json(
            json_pack("{so so sb so}", "size",
                      arguments->size ? json_integer(arguments->size) : json_null(), "tournament",
                      sk_json_number(sk_with_digits(tournament, 9)), "replacement", replacement,
                      "many_from_few", sk_json_number(sk_with_digits(many, 9))),
            0, err);
    printf("tournament     %.6g, ", tournament);
    if (replacement)
        printf("with replacement\n");
    else
        printf("without replacement, of %u\n", arguments->size);
    printf("many_from_few  %.3f%% of parents come from the best %.3f%%\n", many, 100 - many);
    return SK_OK;
}

const sk_command sk_pressure_command = {
    "pressure", "", "give a tournament's selection pressure, or the reverse",
    SK_FLAG_SIZE | SK_FLAG_TOURNAMENT | SK_FLAG_PRESSURE | SK_FLAG_REPLACEMENT | SK_FLAG_JSON,
    .run = pressure};
