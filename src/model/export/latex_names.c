#include "model/export/latex_names.h"

#include "model/export/glyphs.h"

#include <stdlib.h>

#define DIGITS "0123456789"
#define LATIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

void sk_latex_text(sk_text *out, const char *text) {
    static const char specials[] = "\\^~<>|";
    static const char *const commands[] = {"backslash", "asciicircum", "asciitilde",
                                           "less",      "greater",     "bar"};
    sk_text_add(out, "\\text{");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        const char *special = strchr(specials, *at);
        const sk_glyph *glyph = sk_letter_at((const char *)at);
        glyph = glyph ? glyph : sk_sign_at((const char *)at);
        if (glyph) {
            sk_text_add(out, "$%s$", glyph->math);
            at += strlen(glyph->character) - 1;
        } else if (special) {
            sk_text_add(out, "\\text%s{}", commands[special - specials]);
        } else {
            sk_text_add(out, strchr("{}$&#%_", *at) ? "\\%c" : "%c",
                        *at < ' ' || *at == 0x7F ? ' ' : *at);
        }
    }
    sk_text_add(out, "}");
}

/* Adds the letter that a text starts with, and gives the rest; or NULL. */
static const char *add_letter(sk_text *out, const char *text) {
    const size_t word = strspn(text, LATIN);
    const sk_glyph *glyph = sk_letter_at(text);
    if (glyph)
        sk_text_add(out, "%s", glyph->math);
    else if (word == 1 || sk_is_greek_name(text, word))
        sk_text_add(out, "%s%.*s", word > 1 ? "\\" : "", (int)word, text);
    else
        return NULL;
    return text + (glyph ? strlen(glyph->character) : word);
}

static bool consists_of(const char *text, const char *set) {
    return *text && !text[strspn(text, set)];
}

/* Adds what stands below a letter, given the rest of its name; false if that is no subscript. */
static bool add_subscript(sk_text *out, const char *rest) {
    if (*rest != '_' && !consists_of(rest, DIGITS)) {
        for (const sk_glyph *sign; (sign = sk_sign_at(rest)) && *sign->math == '_';
             rest += strlen(sign->character))
            sk_text_add(out, "%s", sign->math + 1);
        return !*rest;
    }
    rest += *rest == '_';
    SK_SCOPED(sk_text) letter = {0};
    const char *after = add_letter(&letter, rest);
    out->failed |= letter.failed;
    if (after && (!*after || consists_of(after, DIGITS)))
        sk_text_add(out, "%s%s", sk_text_get(&letter), after);
    else if (consists_of(rest, LATIN DIGITS))
        sk_text_add(out, consists_of(rest, DIGITS) ? "%s" : "\\mathrm{%s}", rest);
    else
        return false;
    return true;
}

static bool add_symbol(sk_text *out, const char *name) {
    const char *rest = add_letter(out, name);
    if (!rest || !*rest)
        return rest != NULL;
    sk_text_add(out, "_{");
    const bool is_subscript = add_subscript(out, rest);
    sk_text_add(out, "}");
    return is_subscript;
}

/* The LaTeX without what only groups it, changes its font or picks a letter's variant; and with
 * no spaces but one between words. */
static const char *look_of(const char *latex, sk_arena *arena) {
    sk_text look = {0};
    for (bool is_spaced = false; *latex; latex++) {
        if (strncmp(latex, "\\text{", 6) == 0 || strncmp(latex, "\\mathrm{", 8) == 0) {
            latex = strchr(latex, '{');
        } else if (*latex == ' ') {
            is_spaced = look.length > 0;
        } else if (!strchr("{}$", *latex)) {
            const bool is_command = *latex == '\\';
            latex += strncmp(latex, "\\var", 4) == 0 ? 4 : is_command;
            sk_text_add(&look, "%s%s%c", is_spaced ? " " : "", is_command ? "\\" : "", *latex);
            is_spaced = false;
        }
    }
    return sk_text_keep(&look, arena);
}

static sk_status keep(sk_latex_name *name, sk_text *latex, sk_arena *arena, sk_error *err) {
    name->latex = SK_TRY_ALLOC(sk_text_keep(latex, arena), err);
    name->look = SK_TRY_ALLOC(look_of(name->latex, arena), err);
    return SK_OK;
}

/* A number other than 0 is put after the text. No name can give a dagger, so that is unlike all. */
static sk_status set_as_text(sk_latex_name *name, size_t number, sk_arena *arena, sk_error *err) {
    sk_text latex = {0};
    sk_latex_text(&latex, name->name);
    if (number)
        sk_text_add(&latex, "_{\\dagger %zu}", number);
    return keep(name, &latex, arena, err);
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const sk_latex_name *)a)->name, ((const sk_latex_name *)b)->name);
}

static int by_look(const void *a, const void *b) {
    const int order = strcmp(((const sk_latex_name *)a)->look, ((const sk_latex_name *)b)->look);
    return order ? order : by_name(a, b);
}

static sk_status tell_apart(sk_latex_names *names, bool by_number, sk_arena *arena, sk_error *err) {
    sk_latex_name *each = names->each;
    qsort(each, names->count, sizeof *each, by_look);
    for (size_t first = 0, end = 0; first < names->count; first = end) {
        while (end < names->count && strcmp(each[end].look, each[first].look) == 0)
            end++;
        for (size_t i = first; i < end && end - first > 1; i++)
            SK_TRY(set_as_text(&each[i], by_number ? i - first + 1 : 0, arena, err));
    }
    return SK_OK;
}

sk_status sk_latex_names_choose(sk_latex_names *names, sk_arena *arena, sk_error *err) {
    sk_latex_name *each = names->each;
    qsort(each, names->count, sizeof *each, by_name);
    size_t distinct = 0;
    for (size_t i = 0; i < names->count; i++)
        if (!distinct || by_name(&each[i], &each[distinct - 1]) != 0)
            each[distinct++] = each[i];
    names->count = distinct;
    for (size_t i = 0; i < distinct; i++) {
        SK_SCOPED(sk_text) symbol = {0};
        SK_TRY(add_symbol(&symbol, each[i].name) ? keep(&each[i], &symbol, arena, err)
                                                 : set_as_text(&each[i], 0, arena, err));
    }
    SK_TRY(tell_apart(names, false, arena, err));
    SK_TRY(tell_apart(names, true, arena, err));
    qsort(each, distinct, sizeof *each, by_name);
    return SK_OK;
}

const char *sk_latex_names_find(const sk_latex_names *names, const char *name) {
    const sk_latex_name key = {.name = name},
                        *found = bsearch(&key, names->each, names->count, sizeof key, by_name);
    return found ? found->latex : NULL;
}
