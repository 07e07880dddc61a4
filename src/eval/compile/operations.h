/* Each function in PTX, with the bits that the interpreters give. */
#ifndef SK_EVAL_COMPILE_OPERATIONS_H
#define SK_EVAL_COMPILE_OPERATIONS_H

#include "base/text.h"
#include "base/user_function.h"

typedef struct {
    sk_text *out;
    const sk_user_function *user_functions;
    bool fast;
    uint32_t architecture;
} sk_ptx_writer;

/* A 32-bit register, or a number. */
typedef struct {
    char text[16];
} sk_ptx_name;

sk_ptx_name sk_ptx_register(const char *family, uint32_t number);
sk_ptx_name sk_ptx_number(uint32_t bits);

/* Before a kernel: adds what these functions call. */
void sk_ptx_define(const sk_ptx_writer *to, sk_function_set functions);

/* In a kernel: declares the registers that functions work in, which are named s, t, w and p. */
void sk_ptx_declare(const sk_ptx_writer *to);

/* Adds `target = function(a, b)`, or a copy for SK_STEP_COPY; a function of one operand gets it as
 * both. `when` is NULL, or a predicate for the write, such as "!%g". The target may be an operand.
 */
void sk_ptx_apply(const sk_ptx_writer *to, uint32_t function, const char *when, sk_ptx_name target,
                  sk_ptx_name a, sk_ptx_name b);

/* Whether it uses an approximate instruction, which reads only the last operand. */
bool sk_ptx_approximates(const sk_ptx_writer *to, uint32_t function);

/* About how many instructions that takes to run. */
uint32_t sk_ptx_cost(const sk_ptx_writer *to, uint32_t function);

#endif
