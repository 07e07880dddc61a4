/* A model as text for sympy.sympify(). */
#include "data/formula.h"
#include "model/export/code.h"

enum {
    MOST_HEIGHT = 60,     /* of one expression: Python refuses 200 levels of brackets */
    SPARE_TERMS = 2000,   /* that one expression may have beyond a few times the model's own */
    MOST_PIECE = 1 << 16, /* terms of a definition */
    MOST_DEFINITIONS = 1 << 18
};

/* Small whole numbers are written as integers, so that SymPy can simplify powers and signs. */
static sk_binding number(sk_text *out, double value) {
    if (!(fabs(value) <= 100 && value == floor(value)))
        return sk_code_number(out, value, "oo", "nan");
    sk_text_add(out, "%d", (int)value);
    return value < 0 ? SK_BINDS_NEGATIVE : SK_BINDS_ATOM;
}

/* SymPy reserves many short names, but no lower-case letter, with or without digits. Other names
 * are written as Symbol(). */
static void symbol(sk_text *out, const char *name) {
    if (((*name >= 'a' && *name <= 'z') || *name == 'X') &&
        !name[1 + strspn(name + 1, "0123456789")]) {
        sk_text_add(out, "%s", name);
        return;
    }
    sk_text_add(out, "Symbol(");
    sk_code_python_string(out, name, '\'');
    sk_text_add(out, ")");
}

/* SymPy's Min and Max give NaN for a first operand that is NaN, where Skerry's give the second, so
 * those need a Piecewise, as pdiv does. But one Piecewise in the condition of another takes SymPy
 * exponential time, and then does not lambdify. So these functions have further spellings,
 * under numbers that are free once the job's functions are written out. */
enum {
    NESTED_PDIV = SK_FIRST_USER_FUNCTION + SK_OWN_EACH,
    DIVIDING_PDIV,
    EXACT_MINIMUM,
    EXACT_MAXIMUM
};

static const sk_spellings spellings = {
    [SK_PDIV] = {"Piecewise((0, Eq(@b, 0)), (@a / @b, True))",
                 SK_BINDS_ATOM,
                 {SK_BINDS_PRODUCT, SK_BINDS_POWER}},
    [NESTED_PDIV] = {"@a * sign(@b)**2 / @b**(sign(@b)**2)",
                     SK_BINDS_PRODUCT,
                     {SK_BINDS_PRODUCT, SK_BINDS_ATOM}},
    [DIVIDING_PDIV] = {"Piecewise((Abs(@b), Eq(@b, 0)), (@a / @b, True))",
                       SK_BINDS_ATOM,
                       {SK_BINDS_PRODUCT, SK_BINDS_POWER}},
    [SK_SQUARE] = {"@a**2", SK_BINDS_POWER, {SK_BINDS_ATOM}},
    [SK_POW] = {"@a**@b", SK_BINDS_POWER, {SK_BINDS_ATOM, SK_BINDS_ATOM}},
    [SK_IF_NEGATIVE] = SK_ENCLOSING("Piecewise((@b, @a < 0), (@c, True))", SK_BINDS_ATOM),
    [SK_AND] = SK_ENCLOSING("And(@a, @b)", SK_BINDS_ATOM),
    [SK_OR] = SK_ENCLOSING("Or(@a, @b)", SK_BINDS_ATOM),
    [SK_NAND] = SK_ENCLOSING("Nand(@a, @b)", SK_BINDS_ATOM),
    [SK_NOR] = SK_ENCLOSING("Nor(@a, @b)", SK_BINDS_ATOM),
    [SK_XOR] = SK_ENCLOSING("Xor(@a, @b)", SK_BINDS_ATOM),
    [SK_NOT] = SK_ENCLOSING("Not(@a)", SK_BINDS_ATOM),
    [SK_IF] = SK_ENCLOSING("ITE(@a, @b, @c)", SK_BINDS_ATOM),
    [EXACT_MINIMUM] = SK_ENCLOSING("Piecewise((@a, @a < @b), (@b, True))", SK_BINDS_ATOM),
    [EXACT_MAXIMUM] = SK_ENCLOSING("Piecewise((@a, @a > @b), (@b, True))", SK_BINDS_ATOM)};

/* pi and E are written only if no input has such a name. SymPy could tell the two apart, but the
 * code from lambdify() cannot. */
static sk_notation notation_for(const sk_schema *schema, sk_spellings all) {
    sk_spell_functions(all, spellings, SK_TO_SYMPY);
    const bool clash = sk_is_among("pi", schema->names, schema->input_count) ||
                       sk_is_among("e", schema->names, schema->input_count);
    return (sk_notation){all, number, symbol, "(", ")", true, {!clash, "pi", "E"}};
}

typedef struct {
    uint32_t height;
    double written; /* terms, counting those that are repeated */
    bool may_be_nan, has_cases;
    bool keeps_nan; /* SymPy may give NaN where Skerry has a number */
    bool has_ifneg, needs_definitions;
} shape;

static shape joined(shape a, shape b) {
    return (shape){SK_MAX(a.height, b.height),
                   a.written + b.written,
                   a.may_be_nan || b.may_be_nan,
                   a.has_cases || b.has_cases,
                   a.keeps_nan || b.keeps_nan,
                   a.has_ifneg || b.has_ifneg,
                   a.needs_definitions || b.needs_definitions};
}

/* Respells each pdiv in a divisor or a base so that it has no case that is a literal 0. SymPy
 * raises each case of a Piecewise to the power, and cannot lambdify what it makes of 1 / 0. */
static void hide_zeros(sk_term *last) {
    const sk_term *first = sk_operand_start(last);
    for (sk_term *term = last; term > first; term--)
        if (term->kind == SK_TERM_FUNCTION && term->index == SK_PDIV)
            term->index = DIVIDING_PDIV;
}

/* Chooses the spelling of a call, from the shapes of its first operand and of the rest. */
static shape spell_call(sk_term *call, shape a, shape b) {
    const uint32_t function = call->index;
    const bool partial = sk_function_is(function, SK_PARTIAL);
    shape own = joined(a, b);
    own.height++;
    own.written++;
    own.may_be_nan |= partial;
    /* SymPy would apply it to each case, which may be a constant outside its domain. */
    own.needs_definitions |= own.has_ifneg && (partial || function == SK_PDIV);
    if ((function == SK_DIV || function == SK_PDIV) && b.has_cases)
        hide_zeros(call - 1);
    if (function == SK_POW && a.has_cases)
        hide_zeros((sk_term *)sk_operand_start(call - 1) - 1);
    if (function == SK_CBRT) {
        own.written *= 2;
    } else if (function == SK_PDIV) {
        call->index = b.has_cases ? NESTED_PDIV : SK_PDIV;
        own.written += b.written * (b.has_cases ? 2 : 1);
        own.keeps_nan |= b.has_cases && a.may_be_nan;
        own.has_cases = true;
    } else if ((function == SK_MINIMUM || function == SK_MAXIMUM) && a.may_be_nan) {
        own.keeps_nan |= own.has_cases;
        if (!own.has_cases) {
            call->index = function == SK_MINIMUM ? EXACT_MINIMUM : EXACT_MAXIMUM;
            own.written *= 2;
        }
        own.may_be_nan = own.has_cases || b.may_be_nan;
        own.has_cases = true;
    } else if (function == SK_IF_NEGATIVE) {
        /* ifneg cannot be written without a condition, and SymPy refuses to compare a NaN. */
        own.needs_definitions |= a.has_cases || a.may_be_nan;
        own.has_cases = own.has_ifneg = true;
    }
    return own;
}

/* Readies a formula for writing, in place, and gives its shape. It must call none of the job's
 * functions. */
static sk_status spell(const sk_export *to, sk_expression *expression, shape *whole) {
    SK_TRY(sk_write_out_formulas(expression, to->arena, SK_TO_SYMPY, false, to->err));
    sk_fold_constants(expression, SK_IN_FLOAT64);
    shape *const stack = SK_TRY_NEW(to->arena, shape, expression->count, to->err), *top = stack;
    for (sk_term *term = expression->terms; term < expression->terms + expression->count; term++) {
        const uint32_t arity = sk_term_arity(term);
        const bool step =
            term->kind == SK_TERM_NAME && term->index >= to->model->schema->input_count;
        top -= arity;
        shape rest = {0};
        for (uint32_t j = 1; j < arity; j++)
            rest = joined(rest, top[j]);
        *top = arity ? spell_call(term, top[0], rest)
                     : (shape){.written = 1, .may_be_nan = step || isnan(term->number)};
        top++;
    }
    *whole = stack[0];
    return SK_OK;
}

/* Leaves `formula` with no terms if the listing is too large or tangled for one expression. */
static sk_status expand(const sk_export *to, const sk_listing *listing, sk_expression *formula,
                        shape *whole) {
    const uint32_t most = SPARE_TERMS + 8 * sk_listing_terms(listing);
    sk_expression calls = {SK_TRY_NEW(to->arena, sk_term, most, to->err), 0}, plain;
    if (!sk_expand_listing(&calls, most, listing, to->model->schema->input_count))
        return SK_OK;
    const sk_status status = sk_expression_inline(
        &plain, to->arena, &calls, sk_user_bodies(to->model->functions), most, to->err);
    if (status != SK_OK)
        return status == SK_BAD_INPUT ? SK_OK : status;
    SK_TRY(spell(to, &plain, whole));
    if (whole->height <= MOST_HEIGHT && whole->written <= most && !whole->needs_definitions)
        *formula = plain;
    return SK_OK;
}

/* What a name stands for: a symbol, or if that is NULL, a number. */
typedef struct {
    const char *symbol;
    double number;
} meaning;

typedef struct {
    const sk_export *to;
    meaning *meanings; /* of the inputs, of the steps as they now are, and of the pieces */
    const char **symbols;
    uint32_t name_count, defined;
    sk_notation notation;
} definer;

static sk_status define_piece(definer *self, const sk_expression *piece, meaning *result) {
    const sk_export *to = self->to;
    sk_expression plain;
    SK_TRY(sk_expression_inline(&plain, to->arena, piece, sk_user_bodies(to->model->functions),
                                MOST_PIECE, to->err));
    for (sk_term *term = plain.terms; term < plain.terms + plain.count; term++)
        if (term->kind == SK_TERM_NAME &&
            !(self->symbols[term->index] = self->meanings[term->index].symbol))
            *term = (sk_term){SK_TERM_NUMBER, 0, self->meanings[term->index].number};
    shape whole;
    SK_TRY(spell(to, &plain, &whole));
    if (whole.written > MOST_PIECE || whole.height > MOST_HEIGHT ||
        self->defined > MOST_DEFINITIONS)
        return SK_FAIL(to->err, SK_BAD_INPUT, "it is too large");
    if (plain.count == 1) {
        const bool named = plain.terms->kind == SK_TERM_NAME;
        *result = (meaning){named ? self->symbols[plain.terms->index] : NULL, plain.terms->number};
        return SK_OK;
    }
    result->symbol =
        SK_TRY_ALLOC(sk_step_name(to->model->schema, self->defined++, to->arena), to->err);
    sk_text_add(to->out, "%s(", self->defined > 1 ? ", " : "");
    symbol(to->out, result->symbol);
    sk_text_add(to->out, ", ");
    sk_write_expression(to->out, &plain, self->symbols, NULL, &self->notation);
    sk_text_add(to->out, ")");
    return SK_OK;
}

/* A definition for each function, so that no Piecewise holds another. */
static sk_status define(definer *self, const sk_expression *expression, meaning *result) {
    sk_pieces pieces;
    SK_TRY(sk_cut_formula(&pieces, self->to->arena, expression, SK_IN_FLOAT64, 1, self->name_count,
                          self->to->err));
    for (uint32_t i = 0; i < pieces.count; i++)
        SK_TRY(define_piece(self, &pieces.items[i],
                            i + 1 < pieces.count ? &self->meanings[self->name_count + i] : result));
    return SK_OK;
}

/* Each iteration defines every step anew. */
static sk_status define_listing(definer *self, const sk_listing *listing, meaning *result) {
    sk_arena *arena = self->to->arena;
    const sk_schema *schema = self->to->model->schema;
    const uint32_t count = listing->step_count, iterations = SK_MAX(listing->iterations, 1);
    if ((uint64_t)count * iterations > MOST_DEFINITIONS)
        return SK_FAIL(self->to->err, SK_BAD_INPUT, "it is too large");
    self->name_count = schema->input_count + count;
    self->meanings =
        SK_TRY_NEW(arena, meaning, self->name_count + sk_listing_terms(listing), self->to->err);
    self->symbols = SK_TRY_NEW(arena, const char *, self->name_count + sk_listing_terms(listing),
                               self->to->err);
    meaning *next = SK_TRY_NEW(arena, meaning, count, self->to->err);
    for (uint32_t i = 0; i < schema->input_count; i++)
        self->meanings[i].symbol = schema->names[i];
    meaning *steps = self->meanings + schema->input_count;
    for (uint32_t iteration = 0; iteration < iterations; iteration++) {
        for (uint32_t i = 0; i < count; i++)
            SK_TRY(
                define(self, &listing->steps[i], sk_steps_at_once(listing) ? &next[i] : &steps[i]));
        if (sk_steps_at_once(listing))
            memcpy(steps, next, count * sizeof *steps);
    }
    return define(self, &listing->value, result);
}

static sk_status write_definitions(const sk_export *to, uint32_t count,
                                   const sk_notation *notation) {
    meaning values[SK_MAX_CLASSES] = {0};
    definer self = {.to = to, .notation = *notation};
    sk_text_add(to->out, "([");
    for (uint32_t k = 0; k < count; k++) {
        const sk_status status = define_listing(&self, &to->model->listings[k], &values[k]);
        if (status == SK_BAD_INPUT)
            sk_error_set(to->err, "the model is too large for SymPy; export it to python or c");
        SK_TRY(status);
    }
    for (uint32_t k = 0; k < count; k++) {
        sk_text_add(to->out, k ? ", " : "], [");
        if (values[k].symbol)
            symbol(to->out, values[k].symbol);
        else
            number(to->out, values[k].number);
    }
    sk_text_add(to->out, "])\n");
    sk_note(to->listener, "one expression would be too large, so this is a list of definitions and "
                          "a list of values, as sympy.cse gives");
    return SK_OK;
}

static sk_status write_model(const sk_export *to, uint32_t count) {
    sk_expression formulas[SK_MAX_CLASSES] = {0};
    sk_spellings all;
    const sk_notation notation = notation_for(to->model->schema, all);
    bool keeps_nan = false;
    for (uint32_t k = 0; k < count; k++) {
        shape whole = {0};
        SK_TRY(expand(to, &to->model->listings[k], &formulas[k], &whole));
        if (formulas[k].count == 0)
            return write_definitions(to, count, &notation);
        keeps_nan |= whole.keeps_nan;
    }
    for (uint32_t k = 0; k < count; k++) {
        sk_text_add(to->out, "%s", k ? ", " : count > 1 ? "Tuple(" : "");
        sk_write_expression(to->out, &formulas[k], to->model->schema->names, NULL, &notation);
    }
    sk_text_add(to->out, count > 1 ? ")\n" : "\n");
    if (keeps_nan)
        sk_note(to->listener, "where a nested min, max or pdiv passes over an operand that is NaN, "
                              "SymPy gives NaN; the exports to python and c do not");
    return SK_OK;
}

sk_status sk_export_sympy(const sk_export *to) {
    const uint32_t count = sk_model_listings(to->model->schema);
    SK_TRY(write_model(to, count));
    bool rounds = false;
    for (uint32_t k = 0; k < count; k++)
        rounds |= to->model->listings[k].registers;
    if (rounds)
        sk_note(to->listener, "this leaves out the rounding of each line to float32, so its values "
                              "may be far from the model's; the exports to python and c keep it");
    return SK_OK;
}
