#include "base/functions.h"

#define NAME(id, name, ...) [id] = #name,

/* clang-format off */
const char *const sk_function_names[SK_FIRST_USER_FUNCTION] = {
    SK_FUNCTIONS(NAME)
    [SK_FIRST_SHORTHAND] = "nop", "recip", "iteration", "const",
                           "add_const", "sub_const", "mul_const", "div_const",
    [SK_FIRST_GATE] = "and", "or", "nand", "nor", "xor", "not", "if",
    [SK_IF_NEGATIVE] = "ifneg"};
/* clang-format on */
