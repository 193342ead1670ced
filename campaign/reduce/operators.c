/* Turning arithmetic into addition. Wrong results are told apart by the operations that their reduced cases hold, so an
 * operation that only carries a value along must not stay. */
#include "campaign/reduce/edit_rules.h"

static Op addition_for(Op op) {
    OpClass class = op_table[op].class;
    return class == CLASS_INT_BINARY ? OP_ADD : class == CLASS_FLOAT_BINARY ? OP_FADD : op;
}

static bool is_other_arithmetic(const Edit *edit, Place place) {
    const Instruction *instruction = place.instruction;
    return (edit->trace || edit->witness) && !instruction->opaque && addition_for(instruction->op) != instruction->op;
}

static void make_addition(Edit *edit, Place place) {
    (void)edit;
    place.instruction->op = addition_for(place.instruction->op);
    place.instruction->flags = 0;
    instruction_changed(place.instruction);
}

const EditRule rule_additions = {AT_INSTRUCTION, .applies = is_other_arithmetic, .apply = make_addition,
                                 .unweighed = true};
