/* printf, puts and putchar. What is observed is the text, since a compiler turns one of them into another. */
#include "core/interpreter/exact/state.h"

#include <stdio.h>

enum { MOST_OUTPUT = 1 << 24, LONGEST_SPECIFICATION = 12, LONGEST_FIELD = 1024 };

static bool emit(Program *program, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++)
        VECTOR_PUSH(program->arena, program->output, text[i]);
    program->changes++;
    program->fuel -= (int64_t)length;
    return exact_may_have_effects(program) &&
           (program->output.count < MOST_OUTPUT || exact_unknown(program, "it prints too much"));
}

static bool emit_string(Program *program, const Cell *pointer) {
    uint8_t character;
    for (uint64_t i = 0; exact_read_character(program, pointer, i, &character); i++)
        if (!character || !emit(program, (const char *)&character, 1))
            return !character;
    return false;
}

static bool refuse(Program *program) { return exact_unknown(program, "this use of printf is not modelled"); }

/* `specification` holds the %, flags, width and precision. `shortened` counts the letters h. */
static bool emit_field(Program *program, char *specification, uint32_t shortened, char letter, const Cell *value,
                       Leaf leaf) {
    char text[LONGEST_FIELD];
    size_t end = strlen(specification);
    uint32_t bits = shortened ? 32u >> shortened : leaf.bits;
    int length = -1;
    if (letter == 's' && leaf.kind == TYPE_POINTER && end == 1)
        return emit_string(program, value);
    if (strchr("diuxXo", letter) && leaf.kind == TYPE_INT && leaf.bits <= 64) {
        memcpy(specification + end, (char[]){'l', 'l', letter, 0}, 4);
        length = snprintf(text, sizeof text, specification,
                          (long long)(letter == 'd' || letter == 'i' ? (Wide)wide_signed(value->bits, bits)
                                                                     : value->bits & wide_mask(bits)));
    }
    memcpy(specification + end, (char[]){letter, 0}, 2);
    if (letter == 'c' && leaf.kind == TYPE_INT)
        length = snprintf(text, sizeof text, specification, (int)(uint8_t)value->bits);
    if (strchr("feEgGaA", letter) && leaf.kind == TYPE_DOUBLE)
        length = snprintf(text, sizeof text, specification, float_value(value->bits, TYPE_DOUBLE));
    return length >= 0 && length < LONGEST_FIELD ? emit(program, text, (size_t)length) : refuse(program);
}

/* `at` is just after the %, and is left after the conversion. */
static bool convert(Program *program, const Action *action, Cell *registers, uint64_t *at, uint32_t *argument) {
    char specification[LONGEST_SPECIFICATION + 4] = "%";
    uint32_t length = 1, shortened = 0, lengthened = 0, digits = 0;
    uint8_t letter;
    for (;;) {
        if (!exact_read_character(program, &registers[action->a], (*at)++, &letter))
            return false;
        if (!letter || length == LONGEST_SPECIFICATION || digits > 3 || shortened > 2)
            return refuse(program);
        if (!strchr("-+ #.0123456789hlzjt", letter))
            break;
        shortened += letter == 'h';
        lengthened += letter > 'h';
        digits = letter >= '0' && letter <= '9' ? digits + 1 : 0;
        if (letter <= '9')
            specification[length++] = (char)letter;
    }
    if (letter == '%')
        return emit(program, "%", 1);
    if (*argument == action->count || action_lanes(action, *argument) != 1)
        return refuse(program);
    Leaf leaf = action_leaf(action, *argument);
    const Cell *value = action_lane(action, registers, (*argument)++, 0);
    if (!lengthened && leaf.kind == TYPE_INT && leaf.bits > 32)
        leaf.bits = 32;
    return exact_require_known(program, value, "printf is given") &&
           emit_field(program, specification, shortened, (char)letter, value, leaf);
}

bool run_printf(Program *program, const Action *action, Cell *registers) {
    uint32_t before = program->output.count, argument = 1;
    uint8_t character;
    for (uint64_t at = 0; exact_read_character(program, &registers[action->a], at++, &character);) {
        registers[action->to] = cell_known((program->output.count - before) & wide_mask(action->operation.result_bits));
        if (!character || !(character == '%' ? convert(program, action, registers, &at, &argument)
                                             : emit(program, (const char *)&character, 1)))
            return !character;
    }
    return false;
}

/* Its result is any number that is not negative. */
bool run_puts(Program *program, const Action *action, Cell *registers) {
    registers[action->to] =
        cell_partly_known(1, program->is_target ? 0 : wide_mask(action->operation.result_bits - 1u), 0);
    return emit_string(program, &registers[action->a]) && emit(program, "\n", 1);
}

bool run_putchar(Program *program, const Action *action, Cell *registers) {
    const Cell *character = &registers[action->a];
    registers[action->to] = cell_known((uint8_t)character->bits);
    return exact_require_known(program, character, "putchar is given") &&
           emit(program, &(char){(char)character->bits}, 1);
}
