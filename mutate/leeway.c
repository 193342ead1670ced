#include "mutate/leeway.h"

typedef struct {
    const char *prefix;
    Leeway leeway;
} Limit;

/* A second return from setjmp reads values that phis along new edges would have overwritten, and new edges change which
 * threads reach a convergent call together. */
enum { TRAITS_FIXING_FLOW = TRAIT_CONVERGENT | TRAIT_RETURNS_TWICE | TRAIT_NO_DUPLICATE };

/* Callees, by the start of their names, that have such properties without saying so. */
static const Limit callee_limits[] = {
    {"llvm.coro.", LEEWAY_IN_PLACE},  {"llvm.experimental.convergence.", LEEWAY_IN_PLACE},
    {"llvm.callbr.", LEEWAY_NONE},    {"llvm.amdgcn.cs.chain", LEEWAY_IN_PLACE},
    {"llvm.amdgcn.", LEEWAY_CUT},     {"llvm.nvvm.", LEEWAY_CUT},
    {"llvm.spv.", LEEWAY_CUT},        {"llvm.dx.", LEEWAY_CUT},
    {"llvm.eh.sjlj.", LEEWAY_CUT},    {"llvm.seh.", LEEWAY_CUT},
    {"llvm.localescape", LEEWAY_CUT}, {"setjmp", LEEWAY_CUT},
    {"_setjmp", LEEWAY_CUT},          {"sigsetjmp", LEEWAY_CUT},
    {"__sigsetjmp", LEEWAY_CUT},      {"vfork", LEEWAY_CUT},
    {"getcontext", LEEWAY_CUT},
};

static Leeway least(Leeway a, Leeway b) { return a < b ? a : b; }

bool calls_named(const Instruction *instruction, const char *prefix) {
    const Function *callee = instruction_callee(instruction);
    return callee && span_starts_with(callee->value.name, prefix);
}

static Leeway instruction_leeway(const Instruction *instruction) {
    const Function *callee = instruction_callee(instruction);
    for (size_t i = 0; callee && i < COUNT_OF(callee_limits); i++)
        if (span_starts_with(callee->value.name, callee_limits[i].prefix))
            return callee_limits[i].leeway;
    /* Such values may pass through phis, but there is no constant to give a new entry. */
    Span type = instruction->value.type->name;
    if (span_is(type, "x86_amx") || span_starts_with(type, "target"))
        return LEEWAY_IN_PLACE;
    /* Funclet pads are tokens, so this also keeps edges from crossing between funclets. */
    bool fixes_flow = instruction->traits & TRAITS_FIXING_FLOW || instruction->value.type->kind == TYPE_TOKEN ||
                      instruction->op == OP_UNKNOWN;
    return fixes_flow ? LEEWAY_CUT : LEEWAY_FLOW;
}

Leeway function_leeway(const Function *function) {
    Leeway leeway = function->traits & TRAIT_NAKED ? LEEWAY_NONE : LEEWAY_FLOW;
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (instruction, block)
            leeway = least(leeway, instruction_leeway(instruction));
    return leeway;
}
