/* Attributes, metadata and flags from which a compiler may assume what the interpreter does not check.
 *
 * A mutant can break any of them, and its result would then prove nothing. The writers of other languages just drop
 * them. */
#include "core/interpreter/state.h"

#define UNCHECKED_ATTRIBUTE "an attribute " RUN_UNCHECKED_PROMISE

static bool is_harmless_attachment(Span attachment) {
    static const char *const kinds[] = {"!dbg ",    "!prof ",       "!llvm.loop ",     "!DIAssignID ",
                                        "!srcloc ", "!annotation ", "!unpredictable ", "!nontemporal "};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (span_starts_with(attachment, kinds[i]))
            return true;
    return !attachment.length;
}

static bool has_harmless_trailer(const Instruction *instruction) {
    for (Span rest = instruction->trailer, attachment; span_next_field(&rest, ',', &attachment);)
        if (!is_harmless_attachment(span_trim(attachment)))
            return false;
    return true;
}

const char *promise_of_instruction(const Interpreter *interpreter, const Instruction *instruction) {
    if (instruction->flags & FLAGS_FAST_MATH & ~(uint32_t)(FLAG_NNAN | FLAG_NINF))
        return "fast-math flags other than nnan and ninf allow more than one result";
    if (instruction->flags & FLAGS_FAST_MATH && instruction_is_call(instruction) && !instruction_intrinsic(instruction))
        return "fast-math flags on a call are not checked";
    if (interpreter->forces_vectors && op_table[instruction->op].class == CLASS_FLOAT_BINARY)
        return "a loop hint may allow floating-point arithmetic to be reordered";
    if (interpreter->options.trust_promises)
        return NULL;
    if (instruction->traits & TRAIT_PROMISE ||
        (instruction->traits & TRAIT_NOUNDEF && instruction_intrinsic(instruction)))
        return UNCHECKED_ATTRIBUTE;
    return !instruction->trailer.length || has_harmless_trailer(instruction) ? NULL
                                                                             : "its metadata " RUN_UNCHECKED_PROMISE;
}

const char *promise_of_function(const Interpreter *interpreter, const Function *function) {
    if (span_find(function->linkage, "available_externally"))
        return "another definition may take its place";
    if (function->traits & MODEL_UNKNOWN_TRAITS)
        return "its way of taking parameters is not modelled";
    return function->traits & TRAIT_PROMISE && !interpreter->options.trust_promises ? UNCHECKED_ATTRIBUTE : NULL;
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
