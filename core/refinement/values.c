/* Which values an input tries. */
#include "core/refinement/input.h"

#include "core/base/choice.h"

#include <math.h>

enum { MOST_CONSTANTS = 64, ARGUMENT_OBJECTS = 31 };

static void note_integer(Drawing *drawing, Wide number) {
    Palette *palette = &drawing->palette;
    for (uint32_t i = 0; i < palette->integers.count; i++)
        if (palette->integers.items[i] == number)
            return;
    if (palette->integers.count < MOST_CONSTANTS)
        VECTOR_PUSH(drawing->arena, palette->integers, number);
}

static void note_ranges(Drawing *drawing, const ValuePromises *promises) {
    for (const Ranges *ranges = promises->ranges; ranges; ranges = ranges->next)
        for (uint32_t i = 0; i < ranges->bounds.count; i++)
            note_integer(drawing, ranges->bounds.items[i]);
}

static void note_contract(Drawing *drawing, const Contract *contract) {
    note_ranges(drawing, &contract->result);
    for (uint32_t i = 0; i < contract->count; i++)
        note_ranges(drawing, &contract->arguments[i]);
}

static void note_constant(Drawing *drawing, const Program *source, const Value *value) {
    Palette *palette = &drawing->palette;
    if (value->kind == CONSTANT_AGGREGATE && value->type->count)
        value = as_constant(value)->elements[0];
    if (value->kind == CONSTANT_INT && type_is_int(value->type) && value->type->bits <= WIDE_BITS)
        note_integer(drawing, (Wide)wide_signed(as_constant(value)->bits, value->type->bits));
    if (value->kind == CONSTANT_FLOAT && type_is_float(value->type) && palette->floats.count < MOST_CONSTANTS)
        VECTOR_PUSH(drawing->arena, palette->floats, float_value(as_constant(value)->bits, (uint8_t)value->type->kind));
    if (!source || !as_global(value) || palette->symbols.count == MOST_CONSTANTS)
        return;
    Cell address = exact_symbol_address(source, value);
    const Allocation *shared = &drawing->program->objects.items[address.provenance];

    if (!shared->movable && !shared->objection && !shared->constant)
        VECTOR_PUSH(drawing->arena, palette->symbols, address);
}

static void note_function(Drawing *drawing, Program *program, const Function *function) {
    const Program *source = program->is_target ? NULL : program;
    const Code *code = exact_decode(program, function);
    note_contract(drawing, exact_contract(program, function));
    for (const Action *action = code->actions; action < code->actions + code->action_count; action++) {
        if (action->attachments)
            note_ranges(drawing, &action->attachments->result);
        if (action->handler == run_call)
            note_contract(drawing, exact_bind(program, action, instruction_callee(action->instruction))->contract);
    }
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (instruction, block)
            for (uint32_t i = 0; i < instruction->operands.count; i++)
                if (!value_is_local(instruction_operand(instruction, i)))
                    note_constant(drawing, source, instruction_operand(instruction, i));
}

Cell value_own_object(const Program *program, const Draw *draw) {
    uint32_t object = draw->kind == DRAW_ARGUMENT
                          ? 1 + (draw->index + draw->leaf.offset) % ARGUMENT_OBJECTS
                          : 1 + ARGUMENT_OBJECTS + (uint32_t)(draw->key % (INPUT_OBJECTS - ARGUMENT_OBJECTS));
    return (Cell){exact_input_address(program, object), .provenance = object};
}

void palette_fill(Drawing *drawing, Program *source, const Function *before, const Function *after) {
    Palette *palette = &drawing->palette;
    palette->integers.count = palette->floats.count = palette->symbols.count = 0;
    palette->argument_bits = palette->pointer_arguments = 0;
    note_function(drawing, source, before);
    note_function(drawing, drawing->program, after);
    for (uint32_t i = 0; i < before->arguments.count; i++) {
        Type *type = before->arguments.items[i]->type;
        palette->argument_bits += type_is_int(type) ? type->bits : 0;
        palette->pointer_arguments |= type->kind == TYPE_POINTER && i < ARGUMENT_OBJECTS ? 1u << i : 0;
    }
}

static Wide any_bits(Choice *choice) {
    uint64_t low = choice_bits(choice);
    return (Wide)choice_bits(choice) << 64 | low;
}

static Wide nudged(Choice *choice, Wide number) {
    static const SignedWide steps[] = {0, 0, 0, 0, 1, 1, -1, -1, 2, -2};
    return number + (Wide)CHOICE_OF(choice, steps);
}

static Wide near_constant(const Palette *palette, Choice *choice, uint32_t bits) {
    if (!palette->integers.count)
        return nudged(choice, 0);
    Wide first = CHOICE_IN(choice, palette->integers), second = CHOICE_IN(choice, palette->integers);
    Wide forms[] = {first,
                    first,
                    first,
                    first,
                    first,
                    -first,
                    first + second,
                    first - second,
                    first * second,
                    ((Wide)1 << (bits - 1)) - first,
                    ((Wide)1 << (bits - 1)) + first,
                    (Wide)1 << first % bits};
    return nudged(choice, CHOICE_OF(choice, forms));
}

/* The limits of this width and of narrower ones, and powers of two. */
static Wide edge(Choice *choice, uint32_t bits) {
    uint32_t widths[] = {bits, bits, bits, bits, 8, 16, 32, 1 + choice_below(choice, bits)};
    uint32_t width = CHOICE_OF(choice, widths);
    Wide forms[] = {
        0, ~(Wide)0, (Wide)1 << (width - 1), wide_mask(width - 1), wide_mask(width), -((Wide)1 << (width - 1))};
    return nudged(choice, CHOICE_OF(choice, forms));
}

/* A bold input keeps some of its values modest, or hardly any loop would end. */
static ValueStyle style_of_part(const CallInput *input, Choice *choice) {
    if (input->style < STYLE_CONSTANTS || input->style == STYLE_ONE_EDGE || choice_percent(choice, 55))
        return input->style;
    return (ValueStyle)choice_between(choice, STYLE_TINY, input->style);
}

static Wide integer(const Palette *palette, const CallInput *input, Choice *choice, uint32_t bits) {
    switch (style_of_part(input, choice)) {
    case STYLE_ZERO: return 0;
    case STYLE_TINY: return choice_below(choice, input->seed & 1 ? 2 : 5);
    case STYLE_SMALL:
        return choice_percent(choice, 15) ? -(Wide)choice_skewed(choice, 1, 12) : choice_skewed(choice, 1, 72);
    case STYLE_CONSTANTS: return near_constant(palette, choice, bits);
    case STYLE_EDGES: return edge(choice, bits);
    case STYLE_ONE_EDGE: return nudged(choice, edge(&(Choice){input->seed}, bits));
    case STYLE_ANY: break;
    }
    Wide number = any_bits(choice);
    return choice_percent(choice, 50) ? number : (Wide)wide_signed(number, 1 + choice_below(choice, bits));
}

static double float_edge(Choice *choice, Leaf leaf) {
    Wide infinity = float_bits(INFINITY, leaf.kind), least_normal = infinity & -infinity;
    double edges[] = {0,
                      0,
                      INFINITY,
                      NAN,
                      1,
                      0.1,
                      0x1p31,
                      0x1p24,
                      float_value(infinity - 1, leaf.kind),
                      float_value(infinity - least_normal, leaf.kind),
                      float_value(least_normal, leaf.kind),
                      float_value(1, leaf.kind)};
    return CHOICE_OF(choice, edges);
}

static Wide floating(const Palette *palette, const CallInput *input, Choice *choice, Leaf leaf) {
    double value = 0;
    bool may_negate = true;
    switch (style_of_part(input, choice)) {
    case STYLE_ZERO: return 0;
    case STYLE_TINY: value = choice_below(choice, 4), may_negate = false; break;
    case STYLE_SMALL: value = choice_below(choice, 17) / 2.0; break;
    case STYLE_CONSTANTS: value = palette->floats.count ? CHOICE_IN(choice, palette->floats) : 1; break;
    case STYLE_EDGES: value = float_edge(choice, leaf); break;
    case STYLE_ONE_EDGE: value = float_edge(&(Choice){input->seed}, leaf); break;
    case STYLE_ANY:
        value = choice_bits(choice) & 1 ? choice_below(choice, 1 << 30) / 1000.0
                                        : float_value(any_bits(choice) & wide_mask(leaf.bits), leaf.kind);
    }
    return float_bits(isnan(value) ? NAN : may_negate && choice_bits(choice) & 1 ? -value : value, leaf.kind);
}

/* A later argument mostly lies after an earlier one, as the end of a range does. */
static Cell pointer(const Drawing *drawing, const CallInput *input, Choice *choice, const Draw *draw,
                    const ValuePromises *promises) {
    static const SignedWide offsets[] = {0, 0, 0, 0, 0, 4, 4, 8, 8, 12, 16, 16, 24, 32, 48, 64, 96, 1, 2, -4, -8, -16};
    const Palette *palette = &drawing->palette;
    Cell cell = value_own_object(drawing->program, draw);
    bool is_required = promises->flags & (PROMISE_NONNULL | PROMISE_BYVAL) || promises->dereferenceable;
    uint32_t nulls = draw->kind != DRAW_ARGUMENT ? 10u << input->seed % 3 : input->style >= STYLE_CONSTANTS ? 12 : 0;
    if (input->style == STYLE_ZERO)
        return cell;
    if (!is_required && choice_percent(choice, nulls))
        return cell_known(0);
    uint32_t others = palette->pointer_arguments & ~(uint32_t)(palette->exclusive >> 1);
    others &= draw->kind == DRAW_ARGUMENT && draw->index < ARGUMENT_OBJECTS ? (1u << draw->index) - 1 : UINT32_MAX;
    if (input->has_aliases && !(promises->flags & PROMISE_NOALIAS) && choice_percent(choice, 70)) {
        Wide offset =
            choice_percent(choice, 80) ? (Wide)CHOICE_OF(choice, offsets) : (Wide)4 * choice_below(choice, 48) - 64;
        if (palette->symbols.count && (!others || choice_percent(choice, 30))) {
            cell = CHOICE_IN(choice, palette->symbols);
            cell.bits += offset < (Wide)drawing->program->objects.items[cell.provenance].high ? offset : 0;
            return cell;
        }
        if (others) {
            uint32_t other = (uint32_t)__builtin_ctz(choice_set_bit(choice, others));
            cell = value_own_object(drawing->program, &(Draw){.index = other});
            cell.bits += offset;
        }
    } else if (input->style >= STYLE_EDGES && choice_percent(choice, 25)) {
        cell.bits += 1u << choice_below(choice, 4);
    }
    cell.bits &= promises->alignment ? -(Wide)promises->alignment : ~(Wide)0;
    return cell;
}

static Conduct conduct(const CallInput *input, Choice *choice) {
    static const Conduct busy[] = {CONDUCT_RETURN,         CONDUCT_RETURN,         CONDUCT_RETURN,
                                   CONDUCT_WRITE_ARGUMENT, CONDUCT_WRITE_ARGUMENT, CONDUCT_WRITE_OTHER,
                                   CONDUCT_WRITE_OTHER,    CONDUCT_UNWIND,         CONDUCT_STOP};
    return input->has_busy_callees ? CHOICE_OF(choice, busy) : CONDUCT_RETURN;
}

static Wide in_range(const Ranges *ranges, Wide number, uint32_t bits) {
    if (!ranges || ranges->bounds.count < 2)
        return number;
    Wide low = ranges->bounds.items[0], size = (ranges->bounds.items[1] - low) & wide_mask(bits);
    return size ? low + ((number - low) & wide_mask(bits)) % size : number;
}

Cell value_draw(Drawing *drawing, const CallInput *input, const Draw *draw, const ValuePromises *promises) {
    static const ValuePromises none;
    const Palette *palette = &drawing->palette;
    Choice choice = {mix(input->seed, draw->key)};
    Leaf leaf = draw->leaf;
    promises = promises ? promises : &none;
    if (draw->kind == DRAW_CONDUCT)
        return cell_known(conduct(input, &choice));
    bool is_in_memory = draw->kind == DRAW_MEMORY || draw->kind == DRAW_WRITTEN;
    if ((input->has_poison || input->has_undef) && !(promises->flags & PROMISE_NOUNDEF) &&
        (!is_in_memory || palette->pedantic) && choice_percent(&choice, leaf.kind == TYPE_POINTER ? 15 : 35))
        return input->has_undef ? cell_undef(leaf.bits) : cell_poison(0);
    if (leaf.kind == TYPE_POINTER)
        return pointer(drawing, input, &choice, draw, promises);
    if (leaf_is_float(leaf))
        return cell_known(floating(palette, input, &choice, leaf));
    if (leaf.kind != TYPE_INT) /* few patterns of such a float are safe even to move */
        return cell_known(0);
    Wide number = leaf.bits == 1 && input->style != STYLE_ZERO ? choice_bits(&choice)
                                                               : integer(palette, input, &choice, leaf.bits);
    if (input->is_counted && draw->kind == DRAW_ARGUMENT && drawing->counted_bits < 64) {
        number = input->seed >> drawing->counted_bits;
        drawing->counted_bits += leaf.bits;
    }
    return cell_known((choice_percent(&choice, 95) ? in_range(promises->ranges, number, leaf.bits) : number) &
                      wide_mask(leaf.bits));
}
