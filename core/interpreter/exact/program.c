/* Preparing a module, starting and ending its runs. */
#include "core/interpreter/exact/state.h"

enum { MOST_CALL_DEPTH = 1000, SPARE_CELLS = 1 << 21, CELLS_PER_BYTE = 2, WIDE_SCALE = 12, MOST_ORIGINS = 1 << 16 };

/* 2 if the module's first vscale_range allows it, since 1 would hide a forgotten multiplication. */
static uint32_t choose_vscale(Span text) {
    const char *range = span_find(text, "vscale_range(");
    Lexer lexer = lexer_start(range ? span_between(range, span_end(text)) : (Span){0});
    uint32_t bounds[2] = {2, 2}, count = 0;
    for (Token token; count < 2 && (token = lexer_next(&lexer)).kind != TOKEN_END && !token_is(token, ')');)
        if (token.kind == TOKEN_INTEGER)
            bounds[1] = bounds[count++] = (uint8_t)token_integer(token);
    return bounds[0] > 2 ? bounds[0] : bounds[1] == 1 ? 1 : 2;
}

Program *exact_prepare(Arena *arena, Module *module, Span data_layout, const Program *source) {
    Program *program = ARENA_NEW(arena, Program);
    *program = (Program){.arena = arena,
                         .module = module,
                         .outline = text_outline(arena, module),
                         .is_target = source != NULL,
                         .code = ARENA_ARRAY(arena, Code *, module->functions.count),
                         .contracts = ARENA_ARRAY(arena, const Contract *, module->functions.count),
                         .cells_left = SPARE_CELLS + CELLS_PER_BYTE * (int64_t)module->source.length,
                         .most_depth = MOST_CALL_DEPTH};
    program->layout = source ? data_layout_parse(arena, data_layout, source->layout.vscale)
                             : data_layout_parse(arena, data_layout, choose_vscale(module->source));
    program->promises =
        (PromiseReader){arena, module, &program->layout, !source, {arena, &program->outline, .source = module->source}};

    const Footprint *pointer = footprint_of(&program->layout, type_plain(&module->types, TYPE_POINTER));
    bool is_wide = pointer && pointer->size == 8 && (source || !span_find(module->source, "addrspace"));
    program->scale = source ? source->scale : is_wide ? WIDE_SCALE : 0;
    exact_place_symbols(program, source);
    exact_reset(program, 0);
    return program;
}

void exact_reset(Program *program, uint64_t fuel) {
    for (uint32_t i = 1; i < program->frames.count; i++)
        program->frames.items[i].code->active = 0;
    exact_reset_memory(program);
    program->entered.count = program->frames.count = program->result.count = program->output.count =
        program->origins.count = 0;
    VECTOR_PUSH(program->arena, program->frames, (CallFrame){0});
    VECTOR_PUSH(program->arena, program->origins, (PoisonOrigin){NULL, NULL});
    program->run++;
    program->fuel = fuel > INT64_MAX ? INT64_MAX : (int64_t)fuel;
    program->time = program->changes = 1;
    program->freezes = program->choice_count = program->new_transfers = program->relaxed = program->compared_count = 0;
    program->has_noalias = program->may_spread_poison = program->inexact = program->assumed_initializer = false;
    program->action = NULL;
    program->end = (RunEnding){0};
}

bool exact_stop(Program *program, EndKind ending, const char *reason, Span name) {
    program->end = (RunEnding){ending, reason, NULL, name, .at = program->action ? program->action->instruction : NULL};
    return false;
}

bool exact_require_defined(Program *program, const Cell *cell, const char *use) {
    if (!(cell->doubts & (DOUBTS_POISON | DOUBTS_UNDEF)))
        return true;
    exact_stop(program, cell->doubts & (DOUBT_POISON | DOUBT_UNDEF) ? END_UNDEFINED : END_UNKNOWN, use, (Span){0});
    program->end.subject = cell->doubts & DOUBT_POISON          ? "poison"
                           : cell->doubts & DOUBT_UNDEF         ? "undef"
                           : cell->doubts & DOUBT_MAY_BE_POISON ? "what may be poison"
                                                                : "what may depend on undef";
    program->end.origin = cell->doubts & DOUBT_POISON ? cell->provenance : 0;
    return false;
}

bool exact_require_known(Program *program, const Cell *cell, const char *use) {
    if (!cell->doubts || !exact_require_defined(program, cell, use))
        return !cell->doubts;
    exact_unknown(program, use);
    program->end.subject = "a value that the compiler may choose";
    return false;
}

Cell exact_poison(Program *program, const char *cause) {
    if (!program->action || program->origins.count == MOST_ORIGINS)
        return cell_poison(0);
    PoisonOrigin origin = {program->action->instruction, cause}, last = VECTOR_LAST(program->origins);
    if (origin.instruction != last.instruction || origin.cause != last.cause)
        VECTOR_PUSH(program->arena, program->origins, origin);
    return cell_poison(program->origins.count - 1);
}

const char *exact_explain(Arena *arena, RunEnding end) {
    enum { LONGEST_NAME = 100 };
    Span name = span_slice(end.name, 0, end.name.length < LONGEST_NAME ? end.name.length : LONGEST_NAME);
    char *text = arena_printf(arena, "%s%s%s%.*s", end.reason ? end.reason : "", end.subject ? " " : "",
                              end.subject ? end.subject : "", SPAN_ARGS(name));
    for (char *at = text; *at; at++)
        if (*at < ' ' || *at > '~')
            *at = '?';
    return text;
}

Program *program_new(Arena *arena, Module *module) {
    Program *program = exact_prepare(arena, module, module->data_layout, NULL);
    program->initialises_globals = true;
    for (Allocation *object = program->objects.items; object < program->objects.items + program->objects.count;
         object++) {
        const Global *global = as_global(object->symbol);
        object->movable |= global ? global->initializer != NULL : object->symbol != NULL; /* the linker places them */
        if (global && global->alignment)
            object->alignment = global->alignment;
    }
    return program;
}

static void pass_arguments(const Code *code, const Wide *arguments, Cell *cell) {
    for (uint32_t i = 0; i < code->function->arguments.count; i++) {
        const Footprint *type = code->values[code->function->arguments.items[i]->id].type;
        for (const Leaf *leaf = type->leaves; leaf < type->leaves + type->leaf_count; leaf++) {
            Wide all = wide_mask(leaf->bits), bits = arguments ? *arguments++ & all : 0;
            *cell++ = arguments && leaf->kind != TYPE_POINTER ? cell_known(bits) : cell_partly_known(0, all, 0);
        }
    }
}

CallResult program_call(Program *program, const Function *function, const Wide *arguments, uint64_t fuel) {
    exact_reset(program, fuel);
    int64_t given = program->fuel;
    Cell *registers = exact_open(program, function);
    if (registers)
        pass_arguments(exact_decode(program, function), arguments, registers);
    if (registers && exact_start(program, function))
        exact_execute(program);
    Wide *bits = ARENA_ARRAY(program->arena, Wide, program->result.count);
    uint32_t doubts = 0;
    for (uint32_t i = 0; i < program->result.count; i++) {
        bits[i] = program->result.items[i].bits;
        doubts |= program->result.items[i].doubts;
    }
    /* The run followed one way of each choice that decided a branch, and the others may end otherwise. */
    if (program->choice_count && program->end.ending != END_UNKNOWN)
        exact_unknown(program, "a branch depends on a value that the compiler may choose");
    return (CallResult){.ending = program->end.ending,
                        .is_known = !doubts,
                        .is_poison = doubts & (DOUBT_POISON | DOUBT_UNDEF),
                        .result = bits,
                        .result_count = program->result.count,
                        .output = {program->output.items, program->output.count},
                        .steps = (uint64_t)(given - (program->fuel > 0 ? program->fuel : 0)),
                        .at = program->end.at,
                        .reason = program->end.reason ? exact_explain(program->arena, program->end) : NULL};
}
