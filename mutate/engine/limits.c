#include "mutate/engine/limits.h"

typedef struct {
    const char *prefix;
    MutationLimit limit;
} Limit;

/* Calls that forbid new edges. A second return from setjmp reads values that phis along new edges would have
 * overwritten, and new edges change which threads reach a convergent call together. */
enum { TRAITS_FIXING_FLOW = TRAIT_CONVERGENT | TRAIT_RETURNS_TWICE | TRAIT_NO_DUPLICATE };

/* Callees that limit mutation although no attribute says so. They go by the start of their names, to cover whole
 * families of intrinsics. */
static const Limit callee_limits[] = {
    {"llvm.coro.", LIMIT_IN_PLACE},  {"llvm.experimental.convergence.", LIMIT_IN_PLACE},
    {"llvm.callbr.", LIMIT_NONE},    {"llvm.amdgcn.cs.chain", LIMIT_IN_PLACE},
    {"llvm.amdgcn.", LIMIT_CUT},     {"llvm.nvvm.", LIMIT_CUT},
    {"llvm.spv.", LIMIT_CUT},        {"llvm.dx.", LIMIT_CUT},
    {"llvm.eh.sjlj.", LIMIT_CUT},    {"llvm.seh.", LIMIT_CUT},
    {"llvm.localescape", LIMIT_CUT}, {"setjmp", LIMIT_CUT},
    {"_setjmp", LIMIT_CUT},          {"sigsetjmp", LIMIT_CUT},
    {"__sigsetjmp", LIMIT_CUT},      {"vfork", LIMIT_CUT},
    {"getcontext", LIMIT_CUT},
};

static MutationLimit least(MutationLimit a, MutationLimit b) { return a < b ? a : b; }

static MutationLimit instruction_limit(const Instruction *instruction) {
    const Function *callee = instruction_callee(instruction);
    for (size_t i = 0; callee && i < COUNT_OF(callee_limits); i++)
        if (span_starts_with(callee->value.name, callee_limits[i].prefix))
            return callee_limits[i].limit;
    /* Such values may pass through phis, but there is no constant to give a new entry. */
    Span type = instruction->value.type->name;
    if (span_is(type, "x86_amx") || span_starts_with(type, "target"))
        return LIMIT_IN_PLACE;
    /* Funclet pads are tokens, so this also keeps edges from crossing between funclets. */
    bool fixes_flow = instruction->traits & TRAITS_FIXING_FLOW || instruction->value.type->kind == TYPE_TOKEN ||
                      instruction->op == OP_UNKNOWN;
    return fixes_flow ? LIMIT_CUT : LIMIT_FLOW;
}

MutationLimit function_mutation_limit(const Function *function) {
    MutationLimit limit = function->traits & TRAIT_NAKED ? LIMIT_NONE : LIMIT_FLOW;
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (instruction, block)
            limit = least(limit, instruction_limit(instruction));
    return limit;
}
