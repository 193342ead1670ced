/* Exception handling: where pads stand, and which edges may lead to them. */
#include "core/ir/verify/verifier.h"

static const Instruction *first_real(const Block *block) {
    const Instruction *first = block_first_non_phi(block);
    while (first->op == OP_DEBUG_RECORD)
        first = first->next;
    return first;
}

static bool may_enter_pad(const Edge *edge, const Instruction *pad) {
    const Instruction *terminator = edge->from->last;
    if (pad->op == OP_CATCHPAD)
        return pad->operands.count && instruction_operand(pad, 0) == &terminator->value;
    if (terminator->op == OP_INVOKE)
        return terminator->successors.items[0] != edge;
    return pad->op != OP_LANDINGPAD && (terminator->op == OP_CLEANUPRET || terminator->op == OP_CATCHSWITCH);
}

/* Before LLVM 3 there were no landing pads, and an invoke could unwind to any block. */
static bool must_enter_pad(const Verifier *verifier, const Edge *edge) {
    const Instruction *terminator = edge->from->last;
    if (terminator->op == OP_INVOKE)
        return terminator->successors.count > 1 && terminator->successors.items[1] == edge &&
               (verifier->first_landingpad || verifier->function->module->dialect != DIALECT_LEGACY);
    return terminator->op == OP_CLEANUPRET || terminator->op == OP_CATCHSWITCH;
}

static bool verify_entries(Verifier *verifier, const Block *block, const Instruction *first) {
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        const Edge *edge = block->predecessors.items[i];
        if (instruction_is_pad(first) && !may_enter_pad(edge, first))
            return verifier_fail(verifier, edge->from->last, "%s starts with a %.*s, which this edge may not enter",
                                 verifier_block_name(verifier, block), SPAN_ARGS(op_table[first->op].keyword));
        if (!instruction_is_pad(first) && must_enter_pad(verifier, edge))
            return verifier_fail(verifier, edge->from->last, "an unwind edge leads to %s, which starts with no pad",
                                 verifier_block_name(verifier, block));
    }
    return true;
}

bool verify_pads(Verifier *verifier, const Block *block) {
    const Instruction *first = first_real(block);
    bool may_lack_personality = verifier->function->module->dialect == DIALECT_LEGACY;
    for (const Instruction *each = first; each; each = each->next) {
        if (!instruction_is_pad(each) && each->op != OP_RESUME)
            continue;
        Span keyword = op_table[each->op].keyword;
        if (!verifier->function->personality && !may_lack_personality)
            return verifier_fail(verifier, each, "a %.*s is in a function with no personality", SPAN_ARGS(keyword));
        if (instruction_is_pad(each) && each != first)
            return verifier_fail(verifier, each, "a %.*s must come first after the phis", SPAN_ARGS(keyword));
        if (instruction_is_pad(each) && block == verifier->function->first)
            return verifier_fail(verifier, each, "a %.*s is in the entry block", SPAN_ARGS(keyword));
        if (each->op == OP_LANDINGPAD && !may_lack_personality &&
            !types_compatible(each->value.type, verifier->first_landingpad->value.type))
            return verifier_fail(verifier, each, "the function's landingpads differ in type");
    }
    return verify_entries(verifier, block, first);
}
