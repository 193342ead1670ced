/* LLVM IR for LLVM's SPIR-V back end: a Vulkan compute shader, which leaves @main's status in word 0 of its buffer.
 *
 * Logical SPIR-V has no addresses and no recursion, and Vulkan's floats need not be exact. So only integers are taken.
 * Drivers inline everything, and would fold the whole case. To stop that, the constants in @main's calls and phis are
 * mixed with word 1 of the buffer, which is zero. */
#include "core/emit/lower.h"
#include "core/emit/writers.h"
#include "core/ir/builder.h"
#include "core/ir/uses.h"
#include "core/text/text.h"

/* lavapipe leaves a shader's loops after 65,535 iterations in all, without a word. */
enum { MOST_STEPS = 60000 };

#define BUFFER "target(\"spirv.VulkanBuffer\", [0 x i32], 12, 1)"
#define WORD_OF_BUFFER(index)                                                                                          \
    "  %buffer = call " BUFFER " @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @buffer.name)\n" \
    "  %word = call ptr addrspace(11) @llvm.spv.resource.getpointer(" BUFFER " %buffer, i32 " index ")\n"

static const char shader[] =
    "\n@buffer.name = private constant [7 x i8] c\"buffer\\00\"\n"
    "\ndefine internal i32 @shader.zero() {\n" WORD_OF_BUFFER(
        "1") "  %zero = load i32, ptr addrspace(11) %word\n"
             "  ret i32 %zero\n"
             "}\n"
             "\ndefine void @main() \"hlsl.shader\"=\"compute\" \"hlsl.numthreads\"=\"1,1,1\" {\n"
             "  %status = call i32 @shader.start()\n" WORD_OF_BUFFER(
                 "0") "  store i32 %status, ptr addrspace(11) %word\n"
                      "  ret void\n"
                      "}\n";

static bool has_only_integers(const Function *function) {
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (each, block)
            for (uint32_t i = each->op == OP_CALL; i <= each->operands.count; i++) {
                const Type *type = i < each->operands.count ? instruction_operand(each, i)->type : each->value.type;
                if (type->kind > TYPE_INT)
                    return false;
            }
    return true;
}

/* Takes away functions that nothing calls, for as long as there are any. Only a cycle is left over. */
static bool is_recursive(Arena *arena, const Module *module) {
    uint32_t *calls = ARENA_ARRAY(arena, uint32_t, module->functions.count);
    VECTOR(const Function *) uncalled = {0};
    for (uint32_t i = 0; i < module->functions.count; i++)
        FOR_BLOCKS (block, module->functions.items[i])
            FOR_INSTRUCTIONS (each, block)
                if (each->op == OP_CALL)
                    calls[instruction_callee(each)->value.id]++;
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (!calls[i])
            VECTOR_PUSH(arena, uncalled, module->functions.items[i]);
    for (uint32_t i = 0; i < uncalled.count; i++)
        FOR_BLOCKS (block, uncalled.items[i])
            FOR_INSTRUCTIONS (each, block)
                if (each->op == OP_CALL && !--calls[instruction_callee(each)->value.id])
                    VECTOR_PUSH(arena, uncalled, instruction_callee(each));
    return uncalled.count < module->functions.count;
}

static bool suits_a_shader(Arena *arena, const Lowered *lowered, Diagnostic *diagnostic) {
    const Module *module = lowered->module;
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (!has_only_integers(module->functions.items[i]))
            return diagnostic_fail(diagnostic,
                                   "cannot translate @%.*s: a shader takes only integers, and has no memory",
                                   SPAN_ARGS(module->functions.items[i]->value.name));
    if (is_recursive(arena, module))
        return diagnostic_fail(diagnostic, "a shader cannot be recursive");
    if (lowered->steps > MOST_STEPS)
        return diagnostic_fail(diagnostic, "it runs too long for a shader");
    return lowered->start || diagnostic_fail(diagnostic, "a shader needs a @main");
}

static void hide_constants(Function *entry_point, Function *zero_function) {
    Builder builder = builder_before(entry_point->first->first);
    Value *zero = named(build_call(&builder, zero_function, NULL), "zero");
    FOR_BLOCKS (block, entry_point)
        FOR_INSTRUCTIONS (user, block)
            for (uint32_t i = 0; (user->op == OP_CALL || user->op == OP_PHI) && i < user->operands.count; i++) {
                Value *operand = instruction_operand(user, i);
                builder = builder_before(user->op == OP_CALL ? user : use_block((Use){user, i})->last);
                if (as_constant(operand) && !type_is_bool(operand->type))
                    instruction_set_operand(
                        user, i,
                        build_binary(&builder, OP_XOR, build_resize(&builder, zero, operand->type, false), operand));
            }
}

bool write_spirv(Arena *scratch, const Module *module, Buffer *out, Diagnostic *diagnostic) {
    Lowered lowered;
    if (!lower_module(scratch, module, (LowerOptions){.most_bits = 64, .profiles = true}, &lowered, diagnostic) ||
        !suits_a_shader(scratch, &lowered, diagnostic))
        return false;
    Module *shaded = lowered.module;
    for (uint32_t i = 0; i < shaded->functions.count; i++) {
        Function *function = shaded->functions.items[i];
        function->value.name = span_of(arena_printf(scratch, "%.*s.%u", SPAN_ARGS(function->value.name), i));
        function->linkage = SPAN("internal");
        function->attributes = (Span){0};
    }
    for (uint32_t i = 0; i < shaded->globals.count; i++)
        shaded->globals.items[i]->removed = true;
    lowered.start->value.name = SPAN("shader.start");
    Function *zero =
        module_add_function(shaded, module_unused_name(shaded, SPAN("shader.zero")), lowered.start->signature);
    zero->value.name = SPAN("shader.zero");
    zero->removed = true;
    hide_constants(instruction_callee(lowered.start->first->last->previous), zero);
    shaded->header = module->header;
    shaded->triple = SPAN(SPIRV_TRIPLE);
    text_write(shaded, out);
    buffer_puts(out, shader);
    return true;
}
