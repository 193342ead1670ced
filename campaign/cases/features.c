#include "campaign/cases/features.h"

#include "core/ir/answer.h"
#include "core/ir/loops.h"
#include "core/text/lexer.h"
#include "core/text/text.h"
#include "harness/catalog/requirements.h"

#define IF(condition, id) ((condition) ? FEATURE_SET(id) : 0)

/* The words that show a feature, beyond those that module_requirements knows. */
static const struct {
    Feature feature;
    const char *words;
} feature_words[] = {
    {FEATURE_UNDEF, " undef "},
    {FEATURE_POISON, " poison "},
    {FEATURE_FLOATS, " fp128 x86_fp80 ppc_fp128 "},
    {FEATURE_VECTORS, " vscale "},
    {FEATURE_UNREACHABLE, " unreachable "},
    {FEATURE_DIVISION, " udiv urem "},
    {FEATURE_FREEZE, " freeze "},
    {FEATURE_FLAGS, " nsw nuw exact inbounds nnan ninf nsz arcp contract afn reassoc fast "},
    {FEATURE_NEW_FLAGS, " disjoint nneg samesign nusw "},
    {FEATURE_BRANCH_WEIGHTS, " !prof !llvm.loop "},
    {FEATURE_DEBUG_RECORDS, " !dbg #dbg_value #dbg_declare #dbg_assign #dbg_label "},
};

static FeatureSet features_of_words(Span text) {
    FeatureSet found = 0;
    Lexer lexer = lexer_start(text);
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        bool is_name = token.kind == TOKEN_WORD || token.kind == TOKEN_METADATA || token.kind == TOKEN_HASH;
        for (size_t i = 0; is_name && i < COUNT_OF(feature_words); i++)
            found |= span_is_listed(token.text, feature_words[i].words) ? FEATURE_BIT(feature_words[i].feature) : 0;
    }
    return found;
}

static bool is_phi(const Value *value) { return as_instruction(value) && as_instruction(value)->op == OP_PHI; }

static bool is_phi_of_constants(const Value *value) {
    for (uint32_t i = 0; is_phi(value) && i < as_instruction(value)->operands.count; i++)
        if (value_is_local(instruction_operand(as_instruction(value), i)))
            return false;
    return is_phi(value);
}

/* The reader bounds how deeply constants nest. */
static bool has_expression(const Value *value) {
    for (uint64_t i = 0; value->kind == CONSTANT_AGGREGATE && i < value->type->count; i++)
        if (has_expression(as_constant(value)->elements[i]))
            return true;
    return value->kind == CONSTANT_EXPRESSION;
}

static FeatureSet features_of_operands(const Instruction *instruction) {
    FeatureSet found = 0;
    for (uint32_t i = 0; i < instruction->operands.count; i++) {
        Value *operand = instruction_operand(instruction, i);
        bool is_self = operand == &instruction->value;
        found |= IF(has_expression(operand), CONSTANT_EXPRESSIONS) | IF(type_is_aggregate(operand->type), AGGREGATES) |
                 IF(instruction->op == OP_ICMP && type_scalar(operand->type)->kind == TYPE_POINTER, POINTERS);
        if (instruction->op == OP_PHI)
            found |= IF(is_self, SELF_ENTRIES) | IF(!is_self && is_phi(operand), PHI_CHAINS);
    }
    return found;
}

static FeatureSet features_of_instruction(const Instruction *instruction) {
    Op op = instruction->op;
    Type *scalar = type_scalar(instruction->value.type);
    bool branches = (op == OP_BR || op == OP_SWITCH) && instruction->operands.count;
    bool calls = instruction_is_call(instruction) && instruction_intrinsic(instruction) == INTRINSIC_NONE &&
                 instruction_operand(instruction, 0)->kind != CONSTANT_ASM;
    return features_of_operands(instruction) | IF(type_is_aggregate(instruction->value.type), AGGREGATES) |
           IF(op == OP_PHI && instruction->operands.count == 1, LCSSA) |
           IF(branches && is_phi_of_constants(instruction_operand(instruction, 0)), PHI_BRANCHES) |
           IF(type_is_bool(scalar) && (op == OP_PHI || op_table[op].class == CLASS_INT_BINARY), BOOLS) |
           IF(scalar->kind == TYPE_POINTER && (op == OP_PHI || op == OP_SELECT), POINTERS) |
           IF(op_table[op].class == CLASS_MEMORY, MEMORY) | IF(calls, CALLS) |
           IF((op == OP_TRUNC || op == OP_GETELEMENTPTR) && instruction->flags & FLAGS_WRAP, NEW_FLAGS);
}

static FeatureSet features_of_block(const Block *block) {
    FeatureSet found = 0;
    FOR_INSTRUCTIONS (instruction, block)
        found |= features_of_instruction(instruction);
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        const Edge *edge = block->predecessors.items[i];
        bool is_critical = block->predecessors.count > 1 && block_successors(edge->from).count > edge->count;
        found |= IF(edge->count > 1, DUPLICATE_EDGES) | IF(is_critical, CRITICAL_EDGES);
    }
    bool only_jumps = block->first && block->first->op == OP_BR && block->first->successors.count == 1;
    return found | IF(only_jumps && block != block->function->first, EMPTY_BLOCKS);
}

/* Whether two edges leave one loop, or two return to its header. */
static bool has_multiple_exits(Arena *arena, const Function *function, const Dominators *tree, const Loops *loops) {
    bool *has_exit = ARENA_ARRAY(arena, bool, function->block_count);
    for (uint32_t i = 0; i < tree->order.count; i++) {
        const Block *block = tree->order.items[i];
        const Loop *own = loops->innermost[block->id];
        const Loop *entered = own && own->header == block ? own->parent : own;
        uint32_t latches = 0;
        for (uint32_t slot = 0; slot < block->predecessors.count; slot++) {
            const Block *from = block->predecessors.items[slot]->from;
            latches += dominators_reach(tree, from) && block_dominates(tree, block, from);
            for (const Loop *left = loops->innermost[from->id]; left && left != own && left != entered;
                 left = left->parent) {
                if (has_exit[left->header->id])
                    return true;
                has_exit[left->header->id] = true;
            }
        }
        if (latches > 1)
            return true;
    }
    return false;
}

/* Every generated function has these two. */
static bool has_unusual_attributes(const Function *function) {
    Lexer lexer = lexer_start(function->attributes);
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;)
        if (!span_is_listed(token.text, " noinline nounwind "))
            return true;
    return false;
}

static FeatureSet features_of_function(Arena *arena, const Function *function) {
    Dominators tree = dominators_build(arena, function);
    Loops loops = loops_find(arena, &tree);
    FeatureSet found = IF(loops.irreducible, IRREDUCIBLE) | IF(has_unusual_attributes(function), ATTRIBUTES) |
                       IF(has_multiple_exits(arena, function, &tree, &loops), MULTI_EXIT);
    FOR_BLOCKS (block, function)
        found |= features_of_block(block) | IF(!dominators_reach(&tree, block), UNREACHABLE);
    return found;
}

static FeatureSet features_of_module(Arena *arena, const Module *module) {
    /* The function that checks the answer loads its inputs and calls the others, in a loop. */
    const FeatureSet of_the_check = FEATURE_SET(MEMORY) | FEATURE_SET(CALLS) | FEATURE_SET(CRITICAL_EDGES);
    const Instruction *check = answer_find_check(module);
    FeatureSet found = 0;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const Function *function = module->functions.items[i];
        FeatureSet excused = check && check->block->function == function ? of_the_check : 0;
        found |= function->first ? features_of_function(arena, function) & ~excused : 0;
    }
    for (uint32_t i = 0; i < module->globals.count; i++) {
        const Value *initializer = module->globals.items[i]->initializer;
        found |= IF(initializer && has_expression(initializer), CONSTANT_EXPRESSIONS);
    }
    return found;
}

FeatureSet features_in(Span text, FeatureSet sought) {
    if (!sought)
        return 0;
    Arena arena = {0};
    FeatureSet found = module_requirements(&arena, text).features | features_of_words(text);
    const Module *module = sought & ~found ? text_read(&arena, text, &(Diagnostic){0}) : NULL;
    found |= module ? features_of_module(&arena, module) : 0;
    arena_free(&arena);
    return found & sought;
}

FeatureSet features_of(const Module *module, Span text, Requirements requirements, FeatureSet sought) {
    return (requirements.features | features_of_words(text) | features_of_module(module->arena, module)) & sought;
}
