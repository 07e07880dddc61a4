#include "base/functions.h"

#define NAME(id, name, operands, value) [id] = (name),

const char *const sk_function_names[SK_FIRST_USER_FUNCTION] = {[SK_FIRST_SHORTHAND] = "nop",
                                                               "recip",
                                                               "iteration",
                                                               "const",
                                                               "add_const",
                                                               "sub_const",
                                                               "mul_const",
                                                               "div_const",
                                                               [SK_FIRST_GATE] = "and",
                                                               "or",
                                                               "nand",
                                                               "nor",
                                                               "xor",
                                                               "not",
                                                               "if",
                                                               SK_FUNCTIONS(NAME)};
