/* Attributes, metadata and flags from which a compiler may assume what the interpreter does not check.
 *
 * A mutant can break any of them, and its result would then prove nothing. The writers of other languages just drop
 * them. */
#include "core/interpreter/portable/state.h"

const char *attributes_objection(const Interpreter *interpreter, const Attributes *attributes) {
    Span word = attributes->unknown.length ? attributes->unknown : attributes->unmodelled;
    if (word.length)
        return arena_printf(interpreter->arena, "%.*s is not modelled", SPAN_ARGS(word));
    if (!attributes->promise.length || interpreter->options.trust_promises)
        return NULL;
    return arena_printf(interpreter->arena, "%.*s " RUN_UNCHECKED_PROMISE, SPAN_ARGS(attributes->promise));
}

const char *promise_of_instruction(const Interpreter *interpreter, const Instruction *instruction) {
    if (instruction->flags & FLAGS_FAST_MATH & ~(uint32_t)(FLAG_NNAN | FLAG_NINF))
        return "fast-math flags other than nnan and ninf allow more than one result";
    if (instruction->flags & FLAGS_FAST_MATH && instruction_is_call(instruction) && !instruction_intrinsic(instruction))
        return "fast-math flags on a call are not checked";
    if (interpreter->forces_vectors && op_table[instruction->op].class == CLASS_FLOAT_BINARY)
        return "a loop hint may allow floating-point arithmetic to be reordered";
    if (!instruction->trailer.length)
        return NULL;
    Attributes attachments = attributes_of_attachments(instruction);
    return attributes_objection(interpreter, &attachments);
}

static bool forces_vectors(Span text) {
    return span_find(text, "llvm.loop.vectorize.enable") || span_find(text, "llvm.loop.vectorize.width");
}

bool module_forces_vectors(const Module *module) {
    for (uint32_t i = 0; i < module->footer.count; i++)
        if (forces_vectors(module->footer.items[i]))
            return true;
    return forces_vectors(module->source);
}
