/* Rewriting instructions that the subset lacks, with those that every case needs (gen/subset.c) and any others that it
 * has.
 *
 * An instruction becomes the last step of its own replacement, so its uses need no change. Whatever bounds a loop or an
 * index keeps its value. Other operations only stay defined, since the answer is computed afterwards. */
#include "core/emit/printer.h"
#include "gen/finish/finish.h"

/* A switch becomes a search tree, whose leaves are chains of up to this many compares. */
enum { LONGEST_CHAIN = 8 };

static void rewrite(Gen *gen, Instruction *instruction);

static bool has(const Gen *gen, Op op) { return subset_has_op(&gen->subset, op); }

static Value *number_like(Gen *gen, const Value *model, Wide bits) {
    return constant_bits(gen->module, model->type, bits);
}

/* Builds a step before `user`, and rewrites that in turn. */
static Value *step(Gen *gen, Instruction *user, Op op, Value *a, Value *b) {
    Builder builder = builder_before(user);
    Value *result = build_binary(&builder, op, a, b);
    rewrite(gen, as_instruction(result));
    return result;
}

static Value *cast_step(Instruction *user, Op op) {
    Builder builder = builder_before(user);
    return build_unary(&builder, op, instruction_operand(user, 0), user->value.type);
}

static void become(Gen *gen, Instruction *instruction, Op op, Value *const *operands, uint32_t count) {
    instruction->op = op;
    instruction->flags = 0;
    instruction->operands.count = 0;
    for (uint32_t i = 0; i < count; i++)
        VECTOR_PUSH(gen->arena, instruction->operands, operands[i]);
    rewrite(gen, instruction);
}

static void become_binary(Gen *gen, Instruction *instruction, Op op, Value *a, Value *b) {
    become(gen, instruction, op, (Value *[]){a, b}, 2);
}

/* Whether it is a constant with one number in every lane. */
static bool is_uniform(const Value *value, Wide *bits) {
    for (uint64_t i = 1; value->kind == CONSTANT_AGGREGATE && i < value->type->count; i++)
        if (!value_equal(as_constant(value)->elements[i], as_constant(value)->elements[0]))
            return false;
    return value_as_int(value->kind == CONSTANT_AGGREGATE ? as_constant(value)->elements[0] : value, bits);
}

/* By doubling and adding, or by shifting over the zeros of the factor. */
static void multiply_by(Gen *gen, Instruction *product, Value *value, Wide factor) {
    Value *sum = number_like(gen, value, 0);
    for (uint32_t distance = 0; factor; factor >>= 1, distance++) {
        if (!(factor & 1))
            continue;
        if (distance && has(gen, OP_SHL))
            value = step(gen, product, OP_SHL, value, number_like(gen, value, distance));
        for (; distance && !has(gen, OP_SHL); distance--)
            value = step(gen, product, OP_ADD, value, value);
        distance = 0;
        if (factor > 1)
            sum = as_constant(sum) ? value : step(gen, product, OP_ADD, sum, value);
        else
            become_binary(gen, product, OP_ADD, value, sum);
    }
    if (product->op != OP_ADD)
        become_binary(gen, product, OP_AND, value, sum);
}

static void rewrite_product(Gen *gen, Instruction *product, Value *a, Value *b) {
    Wide number;
    bool shifts = product->op == OP_SHL;
    if (!is_uniform(b, &number))
        become_binary(gen, product, shifts ? OP_LSHR : OP_XOR, a, b);
    else if (shifts && has(gen, OP_MUL))
        become_binary(gen, product, OP_MUL, a, number_like(gen, a, (Wide)1 << number));
    else
        multiply_by(gen, product, a, shifts ? (Wide)1 << number : number);
}

/* Divisors are positive, so signed and unsigned division agree once the dividend has lost its sign. */
static void rewrite_division(Gen *gen, Instruction *division, Value *a, Value *b) {
    static const Op other_sign[OP_COUNT] = {
        [OP_UDIV] = OP_SDIV, [OP_SDIV] = OP_UDIV, [OP_UREM] = OP_SREM, [OP_SREM] = OP_UREM};
    Op op = division->op;
    a = step(gen, division, OP_AND, a, number_like(gen, a, wide_mask(type_scalar(a->type)->bits - 1)));
    if (has(gen, other_sign[op]))
        become_binary(gen, division, other_sign[op], a, b);
    else if (op == OP_UDIV || op == OP_SDIV)
        become_binary(gen, division, has(gen, OP_UREM) || has(gen, OP_SREM) ? OP_UREM : OP_AND, a, b);
    else if (has(gen, OP_UDIV) || has(gen, OP_SDIV))
        become_binary(gen, division, OP_SUB, a, step(gen, division, OP_MUL, step(gen, division, OP_UDIV, a, b), b));
    else
        become_binary(gen, division, OP_AND, a, step(gen, division, OP_ADD, b, number_like(gen, b, ~(Wide)0)));
}

static void rewrite_extension(Gen *gen, Instruction *extension, Value *value) {
    Value *wide = &extension->value;
    uint32_t bits = type_scalar(value->type)->bits;
    bool is_signed = extension->op == OP_SEXT;
    Value *sign = number_like(gen, wide, (Wide)1 << (bits - 1));
    if (bits == 1)
        become(gen, extension, OP_SELECT,
               (Value *[]){value, number_like(gen, wide, is_signed ? ~(Wide)0 : 1), number_like(gen, wide, 0)}, 3);
    else if (is_signed)
        become_binary(gen, extension, OP_SUB, step(gen, extension, OP_XOR, cast_step(extension, OP_ZEXT), sign), sign);
    else
        become_binary(gen, extension, OP_AND, cast_step(extension, OP_SEXT), number_like(gen, wide, wide_mask(bits)));
}

/* A triangle, and a phi. */
static void rewrite_select(Gen *gen, Instruction *select) {
    Value *condition = instruction_operand(select, 0), *chosen = instruction_operand(select, 1),
          *other = instruction_operand(select, 2);
    Block *head = select->block, *join = block_split(select, SPAN("chosen"));
    Block *arm = block_new(head->function, SPAN("choose"), head);
    instruction_remove(head->last);
    Builder builder = builder_at_end(head);
    const Edge *direct = build_branch(&builder, condition, arm, join)->successors.items[1],
               *through = block_branch_to(arm, join);
    become_binary(gen, select, OP_PHI, chosen, chosen);
    phi_set(select, direct, other);
    phi_set(select, through, chosen);
}

/* Gives the last label of the block's new terminator the phi entries of one of the switch's edges. */
static void copy_entries(const Edge *edge, const Edge *original) {
    FOR_PHIS (phi, edge->to)
        phi_set(phi, edge, phi_incoming(phi, original));
}

static void search_cases(Block *block, Value *selector, const SwitchCase *cases, uint32_t count, Block *otherwise) {
    for (uint32_t i = 0; i < count; i++) {
        Builder builder = builder_at_end(block);
        bool halves = count > LONGEST_CHAIN;
        Block *next = halves || i + 1 < count ? block_new(block->function, SPAN("test"), block) : otherwise;
        Block *first = halves ? block_new(block->function, SPAN("test"), block) : cases[i].edge->to;
        Value *test =
            build_compare(&builder, halves ? ICMP_ULT : ICMP_EQ, selector, (Value *)cases[halves ? count / 2 : i].key);
        const Edge *taken = build_branch(&builder, test, first, next)->successors.items[0];
        if (halves) {
            search_cases(first, selector, cases, count / 2, otherwise);
            search_cases(next, selector, cases + count / 2, count - count / 2, otherwise);
            return;
        }
        copy_entries(taken, cases[i].edge);
        block = next;
    }
}

static void rewrite_switch(Gen *gen, Instruction *dispatch) {
    Block *head = dispatch->block, *otherwise = block_new(head->function, SPAN("otherwise"), head);
    uint32_t count = dispatch->operands.count - 1;
    Block *first = count ? block_new(head->function, SPAN("test"), head) : otherwise;
    copy_entries(block_branch_to(otherwise, dispatch->successors.items[0]->to), dispatch->successors.items[0]);
    search_cases(first, instruction_operand(dispatch, 0), switch_cases(gen->arena, dispatch, false), count, otherwise);
    instruction_remove(dispatch);
    block_branch_to(head, first);
}

static void rewrite(Gen *gen, Instruction *instruction) {
    if (has(gen, instruction->op))
        return;
    if (instruction->op == OP_UNREACHABLE)
        become(gen, instruction, OP_RET,
               (Value *[]){constant_zero(gen->module, instruction->block->function->signature->element)}, 1);
    if (!instruction->operands.count)
        return;
    Value *a = instruction_operand(instruction, 0), *part;
    Value *b = instruction_operand(instruction, instruction->operands.count - 1);
    switch (instruction->op) {
    case OP_SUB:
        part = step(gen, instruction, OP_XOR, b, number_like(gen, b, ~(Wide)0));
        become_binary(gen, instruction, OP_ADD, step(gen, instruction, OP_ADD, a, part), number_like(gen, b, 1));
        break;
    case OP_OR:
        part = step(gen, instruction, OP_AND, a, b);
        become_binary(gen, instruction, OP_XOR, step(gen, instruction, OP_XOR, a, b), part);
        break;
    case OP_MUL:
    case OP_SHL: rewrite_product(gen, instruction, a, b); break;
    case OP_ASHR: become_binary(gen, instruction, OP_LSHR, a, b); break;
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM: rewrite_division(gen, instruction, a, b); break;
    case OP_ZEXT:
    case OP_SEXT: rewrite_extension(gen, instruction, a); break;
    case OP_TRUNC: /* to i1, since the case then has no other widths */
        instruction->predicate = ICMP_NE;
        become_binary(gen, instruction, OP_ICMP, step(gen, instruction, OP_AND, a, number_like(gen, a, 1)),
                      number_like(gen, a, 0));
        break;
    case OP_FNEG:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FDIV: become_binary(gen, instruction, OP_FADD, a, b); break;
    case OP_SITOFP:
    case OP_UITOFP: become(gen, instruction, instruction->op == OP_SITOFP ? OP_UITOFP : OP_SITOFP, &a, 1); break;
    case OP_SELECT: rewrite_select(gen, instruction); break;
    case OP_SWITCH: rewrite_switch(gen, instruction); break;
    default: break; /* its feature is off, or the case is thrown away */
    }
}

/* From the end, so that splitting a block moves only a little of it each time. */
void finish_subset(Gen *gen, Function *function) {
    Instructions lacking = {0};
    for (Block *block = function->first; block && subset_limits_ops(&gen->subset); block = block->next)
        FOR_INSTRUCTIONS (instruction, block)
            if (!has(gen, instruction->op))
                VECTOR_PUSH(gen->arena, lacking, instruction);
    while (lacking.count)
        rewrite(gen, VECTOR_POP(lacking));
}
