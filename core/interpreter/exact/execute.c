/* Running actions, and branching. */
#include "core/interpreter/exact/state.h"

enum { MOST_DECIDED_BITS = 3 };

/* The fuel is checked last, so that a run which lacks it stops at the start of a block and can go on from there. */
static inline bool transfer_to(Program *program, Transfer *transfer, Cell *registers) {
    const Copy *copies = transfer->copies.items;
    uint32_t count = transfer->copies.count;
    if (transfer->overlapped) {
        Cell *spare = exact_resize(program, &program->spare, count);
        for (uint32_t i = 0; i < count; i++)
            spare[i] = registers[copies[i].from];
        for (uint32_t i = 0; i < count; i++)
            registers[copies[i].to] = spare[i];
    } else {
        for (uint32_t i = 0; i < count; i++)
            registers[copies[i].to] = registers[copies[i].from];
    }
    program->new_transfers += transfer->taken_in != program->search;
    transfer->taken_in = program->search;
    program->block = transfer->block;
    program->next = &exact_frame(program)->code->actions[transfer->action];
    return (program->fuel -= transfer->cost) >= 0 ||
           exact_stop(program, END_OUT_OF_FUEL, "it has not ended", (Span){0});
}

bool exact_transfer(Program *program, Transfer *transfer) { return transfer_to(program, transfer, program->registers); }

/* A source that branches on a choice takes the way that Program.choices says, and keeps to it for that value. */
static bool decide(Program *program, const Action *action, Cell *registers, Wide *bits) {
    Cell cell = registers[action->a];
    *bits = cell.bits;
    if (!cell.unknown || cell.doubts & (DOUBTS_POISON | DOUBTS_UNDEF) || wide_ones(cell.unknown) > MOST_DECIDED_BITS ||
        program->choice_count + wide_ones(cell.unknown) > MOST_CHOICES)
        return exact_require_known(program, &cell, "a branch on");
    for (Wide left = cell.unknown; left; left &= left - 1, program->changes++)
        cell.bits =
            (cell.bits & ~(left & -left)) | (program->choices >> program->choice_count++ & 1 ? left & -left : 0);
    if (value_is_local(instruction_operand(action->instruction, 0)))
        registers[action->a] = cell_known(cell.bits);
    *bits = cell.bits;
    return true;
}

bool run_branch(Program *program, const Action *action, Cell *registers) {
    Wide condition;
    return decide(program, action, registers, &condition) && exact_transfer(program, action->transfers[condition & 1]);
}

static Transfer *find_case(const Action *action, Wide value) {
    for (uint32_t low = 0, high = action->cases.count; low < high;) {
        const CaseTransfer *middle = &action->cases.items[(low + high) / 2];
        if (middle->value == value)
            return middle->transfer;
        *(middle->value < value ? &low : &high) = (low + high) / 2 + (middle->value < value);
    }
    return action->transfers[0];
}

static inline void note_comparison(Program *program, Wide x, Wide y) {
    uint64_t *pair = program->compared[program->compared_count++ % COUNT_OF(program->compared)];
    pair[0] = (uint64_t)x;
    pair[1] = (uint64_t)y;
}

/* Operands that are equal for the first time count as a new edge, since a select or an `and` may hide the branch. */
static inline void note_equality(Program *program, const Action *action) {
    uint32_t *search = &program->equal_in[action->to % COUNT_OF(program->equal_in)];
    program->new_transfers += *search != program->search;
    *search = program->search;
}

bool run_switch(Program *program, const Action *action, Cell *registers) {
    Wide value;
    if (!decide(program, action, registers, &value))
        return false;
    if (action->cases.count)
        note_comparison(program, value,
                        action->cases.items[(program->hint + program->compared_count) % action->cases.count].value);
    return exact_transfer(program, find_case(action, value));
}

bool run_indirect_branch(Program *program, const Action *action, Cell *registers) {
    const Cell *address = &registers[action->a];
    if (address->doubts != (DOUBT_CHOSEN | DOUBT_ADDRESS) && !exact_require_known(program, address, "a branch on"))
        return false;
    Transfer *transfer = find_case(action, address->bits);
    return transfer ? exact_transfer(program, transfer)
                    : exact_undefined(program, "an indirectbr to another address than its labels'");
}

bool run_unreachable(Program *program, const Action *action, Cell *registers) {
    (void)action, (void)registers;
    return exact_undefined(program, "unreachable is reached");
}

bool run_unmodelled(Program *program, const Action *action, Cell *registers) {
    (void)registers;
    return exact_stop(program, END_UNKNOWN, action->reason, action->name);
}

/* It counts as progress, as llvm.sideeffect and a fence do. */
bool run_nothing(Program *program, const Action *action, Cell *registers) {
    program->changes++;
    for (uint32_t i = 0; i < action->type->leaf_count; i++)
        registers[action->to + i] = cell_known(0);
    return true;
}

static inline bool add(const Action *action, const Cell *a, const Cell *b, Cell *to) {
    unsigned spare = 64u - action->operation.bits;
    uint64_t x = (uint64_t)a->bits << spare, y = (uint64_t)b->bits << spare, sum = x + y;
    if ((sum < x && action->flags & FLAG_NUW) || (((x ^ sum) & (y ^ sum)) >> 63 && action->flags & FLAG_NSW))
        return false;
    *to = cell_known(sum >> spare);
    return true;
}

static inline bool compute(const Action *action, const Cell *a, const Cell *b, Cell *to) {
    Number number = integer_compute(action->operation, a->bits, b->bits, 0);
    if (number.broken & action->flags || number.poison || number.unsupported)
        return false;
    *to = cell_known(number.value);
    return true;
}

void exact_execute(Program *program) {
    Cell *registers = program->registers;
    for (const Action *action = program->next;;) {
        const Cell *a = &registers[action->a], *b = &registers[action->b];
        Cell *to = &registers[action->to];
        bool is_known = !(a->doubts | b->doubts), is_done = false;
        switch ((ShortCut)action->short_cut) {
        case SHORT_ADD: is_done = is_known && add(action, a, b, to); break;
        case SHORT_COMPARE:
            note_comparison(program, a->bits, b->bits);
            if (a->bits == b->bits)
                note_equality(program, action);
            /* fall through */
        case SHORT_INTEGER: is_done = is_known && compute(action, a, b, to); break;
        case SHORT_SELECT:
            if ((is_done = !a->doubts))
                *to = a->bits ? *b : registers[action->operands[2].first];
            break;
        case SHORT_BRANCH:
        case SHORT_JUMP:
            if (action->short_cut == SHORT_BRANCH && !is_known)
                break;
            program->action = action;
            if (!transfer_to(program, action->transfers[action->short_cut == SHORT_BRANCH && a->bits], registers))
                return;
            action = program->next;
            continue;
        case SHORT_NONE: break;
        }
        if (is_done) {
            action++;
            continue;
        }
        program->action = action;
        program->next = action + 1;
        if (!action->handler(program, action, registers))
            return;
        action = program->next;
        registers = program->registers;
    }
}
