#include "campaign/reduce/phis.h"

#include "core/ir/builder.h"
#include "core/ir/edge.h"
#include "core/ir/uses.h"
#include "core/ir/verify.h"
#include "core/text/lexer.h"
#include "core/text/text.h"
#include "harness/recipe/pipeline.h"

/* Past this, demoting one phi after another would take too long. */
enum { MOST_PHIS = 1000 };

static uint32_t count_phis(Span text) {
    uint32_t count = 0;
    Lexer lexer = lexer_start(text);
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;)
        count += token_is_word(token, "phi");
    return count;
}

/* The result of an invoke exists only on its edge, which then gets a block of its own. */
static Instruction *end_of(Edge *edge, const Value *incoming) {
    bool is_made_there = incoming == &edge->from->last->value && edge_can_split(edge);
    return is_made_there ? edge_split(edge, SPAN("split"))->last : edge->from->last;
}

static void demote(Instruction *phi, uint32_t flags) {
    Block *block = phi->block;
    Builder builder = builder_before(block_first_non_phi(block->function->first));
    Value *slot = named(build_alloca(&builder, phi->value.type, 0), "slot");
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        builder = builder_before(end_of(block->predecessors.items[i], instruction_operand(phi, i)));
        build_store(&builder, instruction_operand(phi, i), slot, 0)->flags = flags;
    }
    builder = builder_before(block_first_non_phi(block));
    if (block_is_pad(block) || &builder.before->value == slot)
        builder.before = builder.before->next;
    Value *load = named(build_load(&builder, phi->value.type, slot, 0), "reload");
    as_instruction(load)->flags = flags;
    function_replace_uses(block->function, &phi->value, load);
    instruction_remove(phi);
}

/* Empty if that cannot be done. */
static Span without_phis(Arena *arena, Span text, uint32_t flags) {
    Module *module = text_read(arena, text, &(Diagnostic){0});
    Fault fault;
    if (!module || module->dialect != DIALECT_PTR || module_count_frozen(module) || !verify_module(module, &fault) ||
        span_find(text, "catchswitch"))
        return SPAN("");
    for (uint32_t i = 0; i < module->functions.count; i++)
        FOR_BLOCKS (block, module->functions.items[i])
            while (block->first->op == OP_PHI)
                demote(block->first, flags);
    Buffer out = {0};
    if (verify_module(module, &fault))
        text_write(module, &out);
    return buffer_take(arena, &out);
}

/* An optimiser would put the phis straight back, unless the accesses are volatile. */
static bool promotes_memory(const Recipe *recipe) {
    const Step *step = recipe->steps.items;
    Span pass = pipeline_sole_pass(step_pipeline(step));
    return step_tool(step)->job != TOOL_CODE_GENERATOR && (!pass.length || span_is_listed(pass, " sroa mem2reg "));
}

PhiNeed phis_needed(Interestingness *test, Attempt attempt) {
    uint32_t count = count_phis(attempt.text);
    if (!count || count > MOST_PHIS)
        return count ? PHI_NEED_UNKNOWN : PHI_NOT_NEEDED;
    Arena arena = {0};
    Outcome outcome;
    attempt.text = without_phis(&arena, attempt.text, promotes_memory(attempt.recipe) ? FLAG_VOLATILE : 0);
    Recurrence end = attempt.text.length ? interestingness_check(test, attempt, &outcome) : FAILURE_UNTESTED;
    arena_free(&arena);
    bool is_gone = end == FAILURE_GONE && !test->failure.intermittent;
    return end == FAILURE_SAME ? PHI_NOT_NEEDED : is_gone ? PHI_NEEDED : PHI_NEED_UNKNOWN;
}
