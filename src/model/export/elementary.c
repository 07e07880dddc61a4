#include "model/export/elementary.h"

#include "base/functions/float32_source.h"

#include <ctype.h>

sk_function_set sk_elementary_functions(void) {
    sk_function_set all = 0;
    for (size_t i = 0; i < SK_LENGTH(routines); i++)
        all |= (sk_function_set)(routines[i].function != SHARED) << routines[i].function;
    return all;
}

void sk_spell_elementary(sk_spellings spellings) {
    for (size_t i = 0; i < SK_LENGTH(routines); i++)
        if (routines[i].function != SHARED)
            spellings[routines[i].function] =
                (sk_spelling)SK_ENCLOSING(routines[i].name, SK_BINDS_ATOM);
}

static void write_routine(sk_text *out, const sk_dialect *dialect, const routine *self) {
    sk_text_add(out, "%s%s(", dialect->define, self->name);
    for (size_t i = 0; i < SK_LENGTH(self->parameters) && self->parameters[i]; i++)
        sk_text_add(out, "%s%s%s", i ? ", " : "", dialect->parameter, self->parameters[i]);
    sk_text_add(out, ")%s", dialect->open);
    const char *line = self->lines;
    for (const char *end; (end = strchr(line, '\n')); line = end + 1)
        sk_text_add(out, "    %s%.*s%s\n", dialect->declare, (int)(end - line), line, dialect->end);
    sk_text_add(out, "    return %s%s\n%s", line, dialect->end, dialect->close);
}

/* Whether any routine that is needed calls `name`. */
static bool is_called(const char *name, const bool *needed) {
    for (size_t i = 0; i < SK_LENGTH(routines); i++) {
        const char *lines = routines[i].lines;
        for (const char *at = lines; needed[i] && (at = strstr(at, name)); at++)
            if (at[strlen(name)] == '(' &&
                (at == lines || !(isalnum((unsigned char)at[-1]) || at[-1] == '_')))
                return true;
    }
    return false;
}

void sk_write_elementary(sk_text *out, const sk_dialect *dialect, sk_function_set called) {
    static const char *const primitives[SK_PRIMITIVES] = {[SK_SCALED] = "scaled",
                                                          [SK_EXPONENT] = "exponent_of",
                                                          [SK_FAR_ANGLE] = "far_angle",
                                                          [SK_ROOT] = "sqrt"};
    called &= sk_elementary_functions();
    bool needed[SK_LENGTH(routines)] = {false};
    for (size_t i = SK_LENGTH(routines); i-- > 0;)
        needed[i] = called >> routines[i].function & 1 || is_called(routines[i].name, needed);
    for (size_t i = 0; called && i < SK_PRIMITIVES; i++)
        if (dialect->primitives[i] && (i == SK_BASICS || is_called(primitives[i], needed)))
            sk_text_add(out, "%s", dialect->primitives[i]);
    for (size_t i = 0; i < SK_LENGTH(routines); i++)
        if (needed[i])
            write_routine(out, dialect, &routines[i]);
}
