/* A counterexample in words. The objects that an input's pointers point to are named A, B and so on. */
#include "core/refinement/judge.h"

#include "core/text/text.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_LINES = 40, MOST_VALUES = 16, LONGEST_TEXT = 200 };

const char *const mismatch_names[MISMATCH_COUNT] = {"different value",  "more poison",     "new undefined behaviour",
                                                    "different memory", "different calls", "never ends"};

typedef struct {
    World *world;
    Buffer text;
    uint8_t letters[INPUT_OBJECTS + 1], letter_count; /* by object, from 1 */
} Describer;

static const char *take(Describer *describer) {
    Buffer *text = &describer->text;
    for (size_t i = 0; i < text->length; i++)
        if (text->data[i] < ' ' || text->data[i] > '~')
            text->data[i] = '?';
    const char *line = arena_string(describer->world->arena, buffer_span(text));
    text->length = 0;
    return line;
}

static void write_place(Describer *describer, const Program *program, MemoryPlace place) {
    const Allocation *object = &program->objects.items[place.object < program->first_allocated ? place.object : 0];
    uint8_t *letter = object->kind == ALLOCATION_INPUT ? &describer->letters[place.object] : NULL;
    if (letter && !*letter)
        *letter = ++describer->letter_count;
    if (letter)
        buffer_printf(&describer->text, "%c%.*s", 'A' + (*letter - 1) % 26, (*letter - 1) / 26, "''");
    else if (object->symbol)
        buffer_printf(&describer->text, "@%.*s", SPAN_ARGS(object->symbol->name));
    else
        buffer_puts(&describer->text, place.object ? "a local object" : "null");
    if (place.address != object->address && place.object < program->first_allocated)
        buffer_printf(&describer->text, "%+" PRId64, (int64_t)(place.address - object->address));
}

static void write_integer(Buffer *out, Wide bits, uint32_t width) {
    SignedWide number = wide_signed(bits, width);
    if (width == 1)
        buffer_puts(out, bits ? "true" : "false");
    else if (number == (int64_t)number)
        buffer_signed(out, (int64_t)number);
    else
        buffer_printf(out, "u0x%" PRIX64 "%016" PRIX64, (uint64_t)(bits >> 64), (uint64_t)bits);
}

static void write_bits(Describer *describer, const Program *program, const Cell *cell, Leaf leaf) {
    Buffer *out = &describer->text;
    if (cell->doubts & DOUBTS_POISON || (cell->unknown == wide_mask(leaf.bits) && !(cell->doubts & DOUBT_NAN))) {
        buffer_puts(out, cell->doubts & DOUBTS_POISON ? "poison"
                         : cell->doubts & DOUBT_UNDEF ? "undef"
                                                      : "of the compiler's choice");
        return;
    }
    if (leaf.kind == TYPE_POINTER)
        write_place(describer, program, (MemoryPlace){cell->provenance & PROVENANCE_INDEX, (uint64_t)cell->bits});
    else if (leaf_is_float(leaf))
        buffer_printf(out, "%.*g", leaf.kind == TYPE_DOUBLE ? 17 : 9, float_value(cell->bits, leaf.kind));
    else
        write_integer(out, cell->bits, leaf.bits);
    if (leaf_is_float(leaf) && !cell->doubts && isnan(float_value(cell->bits, leaf.kind)))
        buffer_printf(out, "(0x%" PRIX64 ")", (uint64_t)cell->bits);
    if (cell->unknown && !(cell->doubts & DOUBT_NAN))
        buffer_printf(out, " (but for the bits 0x%" PRIX64 ")", (uint64_t)cell->unknown);
}

static void write_value(Describer *describer, const Program *program, const Cell *cell, Leaf leaf) {
    static const char *const names[TYPE_OTHER + 1] = {
        [TYPE_HALF] = "half", "bfloat", "float", "double", "ptr", [TYPE_OTHER] = "bits"};
    if (names[leaf.kind])
        buffer_printf(&describer->text, "%s ", names[leaf.kind]);
    else
        buffer_printf(&describer->text, "i%u ", leaf.bits);
    write_bits(describer, program, cell, leaf);
}

static void write_call(Describer *describer, const Draw *draw) {
    if (draw->index)
        buffer_printf(&describer->text, "call %u, ", draw->index);
    buffer_printf(&describer->text, "%s%.*s%s ", draw->callee.length ? "@" : "through a pointer",
                  SPAN_ARGS(draw->callee), draw->index ? "," : "");
}

/* Conducts are drawn even where a call cannot show them, so only those that the trace holds are listed. */
static bool write_part(Describer *describer, const Draw *draw) {
    const World *world = describer->world;
    const Event *event =
        draw->index && draw->index <= world->trace->events.count ? &world->trace->events.items[draw->index - 1] : NULL;
    if (draw->kind == DRAW_CONDUCT ||
        (draw->kind != DRAW_MEMORY && (draw->index > world->position || (event && event->conduct == CONDUCT_UNWIND))))
        return false;
    if (draw->kind == DRAW_MEMORY) {
        write_place(describer, world->source, draw->place);
        buffer_puts(&describer->text, " holds ");
    } else {
        write_call(describer, draw);
        buffer_puts(&describer->text, draw->kind == DRAW_RESULT ? "returns " : "writes ");
    }
    write_value(describer, world->source, &draw->value, draw->leaf);
    if (draw->kind == DRAW_WRITTEN) {
        buffer_puts(&describer->text, " at ");
        write_place(describer, world->source, draw->place);
    }
    return true;
}

static void list_arguments(Describer *describer, const Function *function, Counterexample *example) {
    World *world = describer->world;
    const Draw *draw = world->drawing.drawn.items, *end = draw + world->drawing.drawn.count;
    example->arguments = ARENA_ARRAY(world->arena, const Wide *, function->arguments.count);
    for (uint32_t i = 0, numbered = 0; i < function->arguments.count; i++) {
        const Value *argument = function->arguments.items[i];
        bool is_scalar = argument->type->kind <= TYPE_POINTER;
        if (argument->name.length)
            buffer_printf(&describer->text, "%%%.*s = %s", SPAN_ARGS(argument->name), is_scalar ? "" : "(");
        else
            buffer_printf(&describer->text, "%%%u = %s", numbered++, is_scalar ? "" : "(");
        for (const Draw *first = draw; draw < end && draw->kind == DRAW_ARGUMENT && draw->index == i; draw++) {
            buffer_puts(&describer->text, draw == first ? "" : ", ");
            write_value(describer, world->source, &draw->value, draw->leaf);
            if (is_scalar && draw->leaf.kind != TYPE_POINTER && !draw->value.doubts)
                example->arguments[i] = arena_grow(world->arena, &draw->value.bits, sizeof(Wide), sizeof(Wide));
        }
        buffer_puts(&describer->text, is_scalar ? "" : ")");
        VECTOR_PUSH(world->arena, example->input, take(describer));
    }
}

static void list_rest(Describer *describer, Counterexample *example) {
    World *world = describer->world;
    const Draws *drawn = &world->drawing.drawn;
    uint32_t lines = 0;
    for (const Draw *draw = drawn->items; draw && draw < drawn->items + drawn->count; draw++)
        if (draw->kind != DRAW_ARGUMENT && write_part(describer, draw) && ++lines <= MOST_LINES)
            VECTOR_PUSH(world->arena, example->input, take(describer));
        else
            describer->text.length = 0;
    if (lines > MOST_LINES)
        VECTOR_PUSH(world->arena, example->input, arena_printf(world->arena, "and %u more values", lines - MOST_LINES));
    for (uint32_t i = 0; i < world->trace->events.count; i++) {
        const Event *event = &world->trace->events.items[i];
        if (event->kind != EVENT_CALL || event->conduct < CONDUCT_UNWIND)
            continue;
        write_call(describer, &(Draw){.index = i + 1, .callee = event->callee});
        buffer_puts(&describer->text, event->conduct == CONDUCT_UNWIND ? "unwinds" : "never returns");
        VECTOR_PUSH(world->arena, example->input, take(describer));
    }
}

static void list_bounds(Describer *describer, Counterexample *example) {
    World *world = describer->world;
    for (uint32_t i = 1; i <= INPUT_OBJECTS; i++) {
        const Allocation *object = &world->target->objects.items[i];
        if (!describer->letters[i])
            continue;
        buffer_printf(&describer->text, "%" PRId64 " bytes are allocated at ", object->high - object->low);
        write_place(describer, world->target, (MemoryPlace){i, object->address + (uint64_t)object->low});
        VECTOR_PUSH(world->arena, example->input, take(describer));
    }
}

static void write_event(Describer *describer, const Program *program, const Event *event, const Observed *values,
                        uint32_t count) {
    static const char *const endings[END_ENDLESS + 1] = {"returns", "exits with", "unwinds", "stops", "loops for ever"};
    Buffer *out = &describer->text;
    uint32_t with_stored = count;
    while (count && values[count - 1].holder.object)
        count--;
    if (event->kind == EVENT_END) {
        buffer_printf(out, "%s%s", endings[event->ending], count ? " " : "");
    } else {
        buffer_puts(out, event->kind == EVENT_CALL            ? "calls "
                         : event->kind == EVENT_VOLATILE_LOAD ? "makes a volatile load at "
                                                              : "makes a volatile store at ");
        write_place(describer, program,
                    (MemoryPlace){event->address.provenance & PROVENANCE_DERIVED
                                      ? 0
                                      : event->address.provenance & PROVENANCE_INDEX,
                                  (uint64_t)event->address.bits});
        buffer_puts(out, event->kind == EVENT_CALL ? "(" : count ? " of " : "");
    }
    for (uint32_t i = 0; i < count && i < MOST_VALUES; i++) {
        buffer_puts(out, i ? ", " : "");
        write_value(describer, program, &values[i].cell, values[i].leaf);
    }
    buffer_printf(out, "%s%s", count > MOST_VALUES ? ", ..." : "", event->kind == EVENT_CALL ? ")" : "");
    for (uint32_t i = count; i < with_stored; i++) {
        buffer_puts(out, ", with ");
        write_value(describer, program, &values[i].cell, values[i].leaf);
        buffer_puts(out, " at ");
        write_place(describer, program, values[i].holder);
    }
    if (describer->world->position)
        buffer_printf(out, " after %u call%s", describer->world->position, describer->world->position == 1 ? "" : "s");
}

static void write_bytes(Describer *describer, const Byte *bytes) {
    const Difference *difference = &describer->world->difference;
    const Program *target = describer->world->target;
    Leaf leaf = {TYPE_INT, (uint8_t)(8 * difference->byte_count), 0};
    Cell cell = exact_decode_bytes(target, bytes, leaf);
    buffer_puts(&describer->text, ", leaving ");
    write_value(describer, target, &cell, leaf);
    buffer_puts(&describer->text, " at ");
    if (difference->place.object)
        write_place(describer, target, difference->place);
    else
        buffer_printf(&describer->text, "offset %" PRIu64 " from value %" PRIu64, difference->offset,
                      difference->place.address + 1);
}

static void write_output(Describer *describer, const char *text, uint32_t length) {
    uint32_t start = length > LONGEST_TEXT ? length - LONGEST_TEXT : 0;
    buffer_printf(&describer->text, ", having printed \"%s", start ? "..." : "");
    for (uint32_t i = start; i < length; i++)
        buffer_append(&describer->text, text[i] == '\n' ? SPAN("\\n") : (Span){&text[i], 1});
    buffer_putc(&describer->text, '"');
}

static void describe_sides(Describer *describer, Counterexample *example) {
    World *world = describer->world;
    const Difference *difference = &world->difference;
    const Event *expected = world_next_event(world);
    const Program *target = world->target;
    write_event(describer, world->source, expected, world->trace->values.items + expected->first_value,
                expected->value_count);
    if (difference->aspect == DIFFERS_IN_MEMORY)
        write_bytes(describer, difference->expected);
    if (difference->aspect == DIFFERS_IN_OUTPUT)
        write_output(describer, world->trace->output.items, expected->output_length);
    example->source = take(describer);
    if (difference->aspect != DIFFERS_IN_ENDING)
        write_event(describer, target, &difference->event, world->seen.items, world->seen.count);
    else if (difference->mismatch == MISMATCH_NO_END)
        buffer_puts(&describer->text, "loops for ever");
    else
        buffer_printf(&describer->text, "is undefined: %s", exact_explain(world->arena, target->end));
    if (difference->aspect == DIFFERS_IN_MEMORY)
        write_bytes(describer, difference->found);
    if (difference->aspect == DIFFERS_IN_OUTPUT)
        write_output(describer, target->output.items, target->output.count);
    example->target = take(describer);
}

static const char *cause_of(const World *world) {
    PoisonOrigin origin = world->target->origins.items[world->difference.origin];
    RunEnding end = world->target->end;
    end.name = (Span){0};
    if (world->difference.cause)
        return world->difference.cause;
    if (!origin.instruction)
        return world->difference.mismatch == MISMATCH_UNDEFINED ? exact_explain(world->arena, end) : "";
    Intrinsic intrinsic = instruction_intrinsic(origin.instruction);
    return arena_printf(
        world->arena, "%s on %.*s", origin.cause,
        SPAN_ARGS(intrinsic ? intrinsic_table[intrinsic].name : op_table[origin.instruction->op].keyword));
}

Counterexample describe_counterexample(Judge *judge) {
    World *world = &judge->world;
    Describer describer = {.world = world};
    Counterexample example = {world->difference.mismatch, cause_of(world), .at = world->target->end.at,
                              .origin = world->target->origins.items[world->difference.origin].instruction};
    list_arguments(&describer, judge->source, &example);
    list_rest(&describer, &example);
    describe_sides(&describer, &example);
    if (example.mismatch == MISMATCH_POISON || example.mismatch == MISMATCH_UNDEFINED)
        list_bounds(&describer, &example);
    buffer_free(&describer.text);
    return example;
}

static void write_instruction(Buffer *out, const char *label, const Instruction *instruction) {
    Span text = span_before(text_spelling(instruction), "\n"), name = instruction->value.name;
    size_t start = out->length;
    buffer_printf(out, "  %s %s%.*s%s%.*s    ; in @%.*s", label, name.length ? "%" : "", SPAN_ARGS(name),
                  name.length ? " = " : "",
                  SPAN_ARGS(span_slice(text, 0, text.length < LONGEST_TEXT ? text.length : LONGEST_TEXT)),
                  SPAN_ARGS(instruction->block->function->value.name));
    if (instruction->block->name.length)
        buffer_printf(out, ", block %%%.*s", SPAN_ARGS(instruction->block->name));
    for (size_t i = start; i < out->length; i++)
        if (out->data[i] < ' ' || out->data[i] > '~')
            out->data[i] = '?';
    buffer_putc(out, '\n');
}

void counterexample_write(const Counterexample *example, Buffer *out) {
    buffer_printf(out, "  %s%s%s\n", mismatch_names[example->mismatch], *example->cause ? ": " : "", example->cause);
    for (uint32_t i = 0; i < example->input.count; i++)
        buffer_printf(out, "  %s %s\n", i ? "       " : "input: ", example->input.items[i]);
    buffer_printf(out, "  source: %s\n  target: %s\n", example->source, example->target);
    if (example->at)
        write_instruction(out, "at:    ", example->at);
    if (example->origin)
        write_instruction(out, "poison:", example->origin);
}
