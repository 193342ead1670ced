/* cmpxchg and atomicrmw, as one thread sees them. A weak cmpxchg never fails spuriously. */
#include "core/interpreter/exact/state.h"

#include "core/text/text.h"

static const Cell zero;

/* A back end widens a narrow atomic access to the word around it. */
static void reserve_word(Program *program, const Cell *pointer) {
    enum { WORD_BYTES = 8 };
    if (!pointer->doubts)
        exact_holds(program, exact_object(program, pointer), (uint64_t)pointer->bits & -(uint64_t)WORD_BYTES,
                    WORD_BYTES);
}

static MemoryAccess access_of(const Action *action, Cell *registers) {
    uint64_t stated = action->instruction->alignment, size = action->operands[1].type->stored;
    return (MemoryAccess){registers[action->a], .alignment = stated ? stated : size & -size,
                          .tags = action_tags(action)};
}

bool run_compare_exchange(Program *program, const Action *action, Cell *registers) {
    const Footprint *type = action->operands[1].type;
    Leaf leaf = action_leaf(action, 1);
    Operation equal = {.op = OP_ICMP, .predicate = ICMP_EQ, leaf.kind, leaf.bits, TYPE_INT, 1};
    Cell *old = &registers[action->to], *same = old + 1;
    reserve_word(program, &registers[action->a]);
    return exact_load(program, access_of(action, registers), type, old) &&
           exact_compute(program, equal, 0, (const Cell *[]){old, &registers[action->b], &zero}, same) &&
           exact_require_known(program, same, "a cmpxchg on") &&
           (!same->bits ||
            exact_store(program, access_of(action, registers), type, action_lane(action, registers, 2, 0)));
}

static const struct {
    const char *word;
    Op op; /* OP_FREEZE for none */
    Intrinsic intrinsic;
} updates[] = {
    {"xchg", OP_FREEZE, 0},
    {"add", OP_ADD, 0},
    {"usub_sat", OP_CALL, INTRINSIC_USUB_SAT},
    {"sub", OP_SUB, 0},
    {"and", OP_AND, 0},
    {"or", OP_OR, 0},
    {"xor", OP_XOR, 0},
    {"fadd", OP_FADD, 0},
    {"fsub", OP_FSUB, 0},
    {"max", OP_CALL, INTRINSIC_SMAX},
    {"min", OP_CALL, INTRINSIC_SMIN},
    {"umax", OP_CALL, INTRINSIC_UMAX},
    {"umin", OP_CALL, INTRINSIC_UMIN},
    {"fmax", OP_CALL, INTRINSIC_MAXNUM},
    {"fmin", OP_CALL, INTRINSIC_MINNUM},
};

bool run_read_modify_write(Program *program, const Action *action, Cell *registers) {
    Lexer lexer = lexer_start(text_spelling(action->instruction));
    lexer_next(&lexer);
    Token word = lexer_next(&lexer);
    size_t row = 0;
    while (row < COUNT_OF(updates) && !token_is_word(word, updates[row].word))
        row++;
    if (row == COUNT_OF(updates))
        return exact_stop(program, END_UNKNOWN, "this atomicrmw is not modelled: ", word.text);
    Leaf leaf = action_leaf(action, 1);
    Operation operation = {
        (uint16_t)updates[row].intrinsic, (uint8_t)updates[row].op, .kind = leaf.kind, leaf.bits, leaf.kind, leaf.bits};
    Cell *old = &registers[action->to], updated = registers[action->b];
    reserve_word(program, &registers[action->a]);
    return exact_load(program, access_of(action, registers), action->type, old) &&
           (operation.op == OP_FREEZE ||
            exact_compute(program, operation, 0, (const Cell *[]){old, &registers[action->b], &zero}, &updated)) &&
           exact_store(program, access_of(action, registers), action->type, &updated);
}
