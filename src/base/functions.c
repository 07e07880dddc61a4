#include "base/functions.h"

#define NAME(id, name, operands, value) name,

const char *const sk_function_names[SK_FUNCTION_COUNT + 1] = {SK_FUNCTIONS(NAME) NULL};
