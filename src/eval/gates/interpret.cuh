/* Gate code on a GPU. A gate takes one instruction a word, so memory traffic is all that counts.
 * The stack is therefore in registers, with code for each of its heights, which leaves the cache to
 * the columns. Programs that outgrow the registers put the bottom of their stack in local
 * memory. */
#ifndef SK_EVAL_GATES_INTERPRET_CUH
#define SK_EVAL_GATES_INTERPRET_CUH

#include "eval/gates/bit_strip.h"

namespace sk_gates {

constexpr int levels = 5; /* values in registers, the accumulator among them */

/* What an instruction does to the values, of which the accumulator is the last. */
enum : uint32_t {
    WITH_COLUMN = 0, /* plus one of the five gates of two operands, counted from SK_AND */
    WITH_POPPED = 5,
    NEGATE = 10,
    LOAD,
    LOAD_BELOW,
    EXCHANGE,
    KEEP,
    CHOOSE_BY_COLUMN,
    CHOOSE_BY_FIRST,
    CHOOSE_BY_LAST,
    ACTIONS
};

/* A step is a decoded instruction: an action, plus ACTIONS for each value held before it, plus its
 * column's offset. */
constexpr uint32_t PAUSE = 0, CASES = SK_BIT_BLOCK_WORDS;
static_assert(ACTIONS * (levels + 1) <= CASES, "the distance leaves room for the rest");

SK_INLINE uint32_t action_of(uint32_t head) {
    const uint32_t gate = head >> 16;
    const bool pops = head & SK_STACK_POP,
               swapped = (head & SK_STACK_ACTION) == SK_STACK_SWAPPED + SK_STACK_CALL;
    uint32_t action = (pops ? WITH_POPPED : WITH_COLUMN) + gate - SK_AND;
    action = gate == 0 ? LOAD : action;
    action = gate == SK_NOT ? NEGATE : action;
    if (gate == SK_BRANCHES)
        action = pops ? (swapped ? KEEP : EXCHANGE) : (swapped ? LOAD_BELOW : LOAD);
    if (gate == SK_SELECT)
        action = pops ? (swapped ? CHOOSE_BY_FIRST : CHOOSE_BY_LAST) : CHOOSE_BY_COLUMN;
    return action;
}

/* The values that an action takes, and those that it leaves in their place. */
SK_INLINE constexpr int taken_by(uint32_t action) {
    return (action != LOAD) + (action - WITH_POPPED < NEGATE - WITH_POPPED || action >= EXCHANGE) +
           (action >= CHOOSE_BY_FIRST);
}

SK_INLINE constexpr int left_by(uint32_t action) {
    return 1 + (action - LOAD_BELOW <= KEEP - LOAD_BELOW);
}

SK_INLINE constexpr bool fits(uint32_t action, int held) {
    return held >= taken_by(action) && held - taken_by(action) + left_by(action) <= levels;
}

struct machine {
    sk_bit_strip values[levels];
    const uint32_t *columns; /* from the thread's first word */
};

/* Loads a step's column. `rest` is the step without the column's offset, and is a constant where
 * this is compiled. */
SK_INLINE sk_bit_strip fetch(const machine &self, uint32_t step, uint32_t rest) {
    const uint32_t *words; /* computed here, and not before the jump */
    asm volatile("mad.wide.u32 %0, %1, 4, %2;" : "=l"(words) : "r"(step), "l"(self.columns));
    __builtin_assume(__isGlobal(words));
    const uint4 *column = (const uint4 *)(words - rest);
    const uint4 first = column[0], last = column[SK_WARP];
    return {{first.x, first.y, first.z, first.w, last.x, last.y, last.z, last.w}};
}

/* A copy that stays where it is written, as with sk_copy_here(). */
SK_INLINE sk_bit_strip copy_here(sk_bit_strip value) {
    SK_EACH_WORD (i)
        asm volatile("mov.b32 %0, %0;" : "+r"(value.at[i]));
    return value;
}

template <uint32_t gate> SK_INLINE void combine(sk_bit_strip &first, const sk_bit_strip &second) {
    constexpr uint32_t a = 0xF0, b = 0xCC;
    constexpr uint8_t tables[] = {a & b, a | b, 0xFF ^ (a & b), 0xFF ^ (a | b), a ^ b, 0xFF ^ a};
    SK_EACH_WORD (i)
        asm volatile("lop3.b32 %0, %0, %1, 0, %2;"
                     : "+r"(first.at[i])
                     : "r"(second.at[i]), "n"(tables[gate - SK_AND]));
}

template <uint32_t action, int held> SK_INLINE void act(machine &self, uint32_t step) {
    constexpr uint32_t rest = ACTIONS * held + action;
    sk_bit_strip *const its = self.values + SK_MAX(held - taken_by(action), 0);
    if constexpr (!fits(action, held)) {
        __builtin_unreachable();
    } else if constexpr (action < WITH_POPPED) {
        combine<SK_AND + action - WITH_COLUMN>(its[0], fetch(self, step, rest));
    } else if constexpr (action < NEGATE) {
        combine<SK_AND + action - WITH_POPPED>(its[0], its[1]);
    } else if constexpr (action == NEGATE) {
        combine<SK_NOT>(its[0], its[0]);
    } else if constexpr (action == LOAD) {
        its[0] = fetch(self, step, rest);
    } else if constexpr (action == LOAD_BELOW) {
        its[1] = copy_here(its[0]);
        its[0] = fetch(self, step, rest);
    } else if constexpr (action == EXCHANGE) {
        for (int i = 0; i < 3; i++)
            combine<SK_XOR>(its[i % 2], its[1 - i % 2]);
    } else if constexpr (action == CHOOSE_BY_COLUMN) {
        its[0] = sk_bit_strip_choose(fetch(self, step, rest), its[0], its[1]);
    } else if constexpr (action == CHOOSE_BY_FIRST) {
        its[0] = sk_bit_strip_choose(its[0], its[1], its[2]);
    } else if constexpr (action == CHOOSE_BY_LAST) {
        its[0] = sk_bit_strip_choose(its[2], its[0], its[1]);
    }
}

#define SK_GATE_CASE(held, action)                                                                 \
    case ACTIONS *(held) + (action):                                                               \
        act<action, held>(self, step);                                                             \
        continue;
#define SK_GATE_CASES_3(held, first)                                                               \
    SK_GATE_CASE(held, first) SK_GATE_CASE(held, first + 1) SK_GATE_CASE(held, first + 2)
#define SK_GATE_CASES_9(held, first)                                                               \
    SK_GATE_CASES_3(held, first) SK_GATE_CASES_3(held, first + 3) SK_GATE_CASES_3(held, first + 6)
#define SK_GATE_CASES(held) SK_GATE_CASES_9(held, 0) SK_GATE_CASES_9(held, 9)

/* Runs the steps that the lanes hold, from lane `at` until a PAUSE, and gives the lane of that. */
SK_INLINE uint32_t run_steps(machine &self, uint32_t steps, uint32_t at) {
    static_assert(ACTIONS == 18 && levels == 5, "each has its case");
    for (uint32_t next = __shfl_sync(SK_ALL_LANES, steps, at);; at++) {
        const uint32_t step = next;
        next = __shfl_sync(SK_ALL_LANES, steps, at + 1);
        switch (step % CASES) {
            SK_GATE_CASE(0, LOAD)
            SK_GATE_CASES(1)
            SK_GATE_CASES(2)
            SK_GATE_CASES(3)
            SK_GATE_CASES(4)
            SK_GATE_CASES(5)
        case PAUSE:
            asm volatile(""); /* keeps the exit's copies here, and not before every jump */
            return at;
        default:
            __builtin_unreachable();
        }
    }
}

/* Spills a register to local memory, or reloads one. Gives how many values are then in local
 * memory. */
SK_INLINE int shift(machine &self, sk_bit_strip *below, int count, bool up) {
    if (up) {
        below[count] = self.values[0];
        SK_UNROLLED for (int i = 1; i < levels; i++) {
            self.values[i - 1] = copy_here(self.values[i]);
        }
        return count + 1;
    }
    SK_UNROLLED for (int i = levels - 1; i > 0; i--) {
        self.values[i] = copy_here(self.values[i - 1]);
    }
    self.values[0] = below[count - 1];
    return count - 1;
}

} // namespace sk_gates

/* Gives a program's output. The lanes decode a run of instructions together. */
SK_INLINE sk_bit_strip sk_gates_run(const sk_instruction *code, sk_truth_strip strip,
                                    sk_team team) {
    using namespace sk_gates;
    constexpr uint32_t run = SK_WARP - 1; /* the last lane always has a pause */
    const uint32_t count = code[0].head;
    machine self = {{}, strip.first + sk_bit_strip_place(0, team)};
    sk_bit_strip below[SK_MOST_GATE_SLOTS + 1 - levels];
    int spilled = 0;
    uint32_t height = 0;
    sk_instruction coming = code[SK_MIN(1 + team.lane, count)];
    for (uint32_t start = 1; start <= count; start += run) {
        const uint32_t length = SK_MIN(count + 1 - start, run), action = action_of(coming.head);
        const uint32_t distance =
            sk_truth_distance(strip, coming.head & SK_STACK_COLUMN ? coming.operand : 0);
        coming = code[SK_MIN(start + run + team.lane, count)];
        const bool live = team.lane < length;
        const int change = live ? left_by(action) - taken_by(action) : 0,
                  before = (int)sk_team_accumulate(team, &height, change) - change;
        for (uint32_t at = 0;;) {
            const int held = before - spilled;
            at = run_steps(
                self, distance + (live && fits(action, held) ? ACTIONS * held + action : PAUSE),
                at);
            if (at == length)
                break;
            spilled = shift(self, below, spilled, __shfl_sync(SK_ALL_LANES, held, at) == levels);
        }
    }
    return self.values[0];
}

#endif
