/* What is written on instructions and functions: names, flags, attributes, branch weights and loop hints. */
#include "gen/finish/finish.h"

/* The flags that LLVM 13 has, of those that the interpreter can test. */
static uint32_t old_flags(const Instruction *instruction) {
    OpClass class = op_table[instruction->op].class;
    if (class == CLASS_INT_BINARY)
        return FLAGS_WRAP | FLAG_EXACT;
    if (class == CLASS_FLOAT_BINARY || instruction->op == OP_FCMP)
        return FLAG_NNAN | FLAG_NINF;
    return FLAG_INBOUNDS;
}

static void hope_for_flags(Gen *gen, Instruction *instruction, uint32_t percent) {
    uint32_t newer = FLAGS_WRAP | FLAG_DISJOINT | FLAG_NNEG | FLAG_SAMESIGN;
    uint32_t flags = gen_requested(gen, FEATURE_FLAGS) ? old_flags(instruction) : 0;
    if (gen_requested(gen, FEATURE_NEW_FLAGS))
        flags |= newer & ~old_flags(instruction);
    flags &= op_table[instruction->op].flags;
    if (flags && gen_percent(gen, percent))
        instruction->flags |=
            gen->required || gen_percent(gen, 90) ? flags : flags & (uint32_t)choice_bits(&gen->choice);
}

static void add_trailer(Gen *gen, Instruction *instruction, const char *kind, uint32_t node) {
    instruction->trailer = arena_concat(gen->arena, instruction->trailer, span_of(gen_name(gen, kind, node, "")));
}

static void add_weights(Gen *gen, Instruction *terminator) {
    Buffer text = {0};
    buffer_puts(&text, "!{!\"branch_weights\"");
    for (uint32_t i = 0; i < terminator->successors.count; i++) {
        buffer_puts(&text, ", i32 ");
        buffer_unsigned(&text, gen_skewed(gen, i == 0, 100000));
    }
    buffer_putc(&text, '}');
    add_trailer(gen, terminator, ", !prof !", module_add_metadata(gen->module, buffer_string(&text)));
    buffer_free(&text);
}

/* Adds a hint that leaves the loop's meaning alone. Forced vectorization is not among them, since it lets float
 * arithmetic be reordered. */
static void add_loop_hint(Gen *gen, Instruction *latch) {
    static const char *const hints[] = {
        "unroll.count\", i32 2",
        "unroll.count\", i32 3",
        "unroll.count\", i32 4",
        "unroll.disable\"",
        "unroll.runtime.disable\"",
        "interleave.count\", i32 2",
        "interleave.count\", i32 4",
        "mustprogress\"",
        "distribute.enable\", i1 true",
        "unroll_and_jam.count\", i32 2",
        "vectorize.predicate.enable\", i1 true",
    };
    Module *module = gen->module;
    uint32_t hint = module_add_metadata(module, arena_printf(gen->arena, "!{!\"llvm.loop.%s}", GEN_OF(gen, hints)));
    const char *node = arena_printf(gen->arena, "distinct !{!%u, !%u}", module->metadata_count, hint);
    add_trailer(gen, latch, ", !llvm.loop !", module_add_metadata(module, node));
}

static void mark_terminator(Gen *gen, Instruction *terminator) {
    if ((terminator->op != OP_BR && terminator->op != OP_SWITCH) || terminator->successors.count < 2)
        return;
    if (gen_wants(gen, FEATURE_BRANCH_WEIGHTS, 40))
        add_weights(gen, terminator);
    Edge *const *edges = terminator->successors.items;
    if ((edges[0]->to == edges[0]->from || edges[1]->to == edges[1]->from) && gen_percent(gen, 50))
        add_loop_hint(gen, terminator);
}

static void add_attributes(Gen *gen) {
    static const char *const choices[] = {" optsize",
                                          " minsize optsize",
                                          " cold",
                                          " hot",
                                          " mustprogress",
                                          " willreturn",
                                          " nofree",
                                          " \"frame-pointer\"=\"all\"",
                                          " \"no-jump-tables\"=\"true\""};
    Span *attributes = &gen->function->attributes;
    *attributes = arena_concat(gen->arena, *attributes, span_of(GEN_OF(gen, choices)));
}

void finish_marks(Gen *gen, const char *value_name) {
    bool has_flags = gen->requested & (FEATURE_SET(FLAGS) | FEATURE_SET(NEW_FLAGS));
    uint32_t flag_percent = has_flags && (gen->required || gen_percent(gen, 85)) ? 100 : 50;
    Span name = span_or_empty(value_name);
    FOR_BLOCKS (block, gen->function) {
        FOR_INSTRUCTIONS (instruction, block) {
            if (!instruction->value.name.length && instruction->value.type->kind != TYPE_VOID)
                instruction->value.name = value_name ? name : op_table[instruction->op].keyword;
            if (has_flags)
                hope_for_flags(gen, instruction, flag_percent);
        }
        if (gen_requested(gen, FEATURE_BRANCH_WEIGHTS))
            mark_terminator(gen, block->last);
    }
    if (gen_wants(gen, FEATURE_ATTRIBUTES, 60))
        add_attributes(gen);
}
