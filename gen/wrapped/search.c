/* Finding the calls of a wrapped function, by having the interpreter try them one at a time. */
#include "core/base/version.h"
#include "core/interpreter/portable/interpreter.h"
#include "core/interpreter/portable/supported.h"
#include "core/ir/answer.h"
#include "gen/wrapped/parts.h"

enum {
    MOST_TRIES = 16,
    STRICT_TRIES = 11,  /* after which a function with few calls also takes one that breaks an nsw */
    HOPELESS_TRIES = 8, /* after which one with none is given up, unless only an nsw was in the way */
    FUEL_FOR_A_CALL = 8000,
    MOST_LANDMARKS = 16,
    LARGEST_SIZE = 64,
};

/* Unless other passes are named, patterns are drawn for these. Every optimising compiler has their like, and whole
 * programs give them far less to do than they give the passes over branches. */
static const char common_passes[] = "indvars,loop-reduce,slsr,loop-vectorize";

struct Wrapper {
    BareBuilder *builder;
};

typedef struct {
    Choice choice;
    uint32_t widths[WRAPPED_ARGUMENTS], count; /* of the arguments that the function takes */
    uint32_t element_bits;
    int64_t landmarks[MOST_LANDMARKS]; /* constants that it compares with */
    uint32_t landmark_count;
    bool overflowed; /* in the last try */
} Search;

Wrapper *wrapper_new(Arena *arena, uint32_t llvm_version) {
    Wrapper *wrapper = ARENA_NEW(arena, Wrapper);
    wrapper->builder = bare_builder_new(arena, llvm_version, true);
    return wrapper;
}

static uint32_t width_of(Type *type) {
    const Type *scalar = type_scalar(type);
    return !type_is_int(scalar) ? 16 : scalar->bits < 64 ? scalar->bits : 64;
}

static void note_landmarks(Search *search, const Instruction *instruction) {
    Wide bits;
    for (uint32_t i = 0; i < instruction->operands.count && search->landmark_count < MOST_LANDMARKS; i++)
        if (value_as_int(instruction_operand(instruction, i), &bits))
            search->landmarks[search->landmark_count++] =
                (int64_t)wide_signed(bits, instruction_operand(instruction, i)->type->bits);
}

static Search start_search(const Function *function, uint64_t seed) {
    Search search = {choice_from_seed(~seed), .element_bits = 32};
    for (uint32_t i = 0; i < function->arguments.count && search.count < WRAPPED_ARGUMENTS; i++)
        if (function->arguments.items[i]->type->kind != TYPE_POINTER)
            search.widths[search.count++] = width_of(function->arguments.items[i]->type);
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (each, block) {
            if (each->op == OP_ICMP || each->op == OP_SWITCH)
                note_landmarks(&search, each);
            search.element_bits = each->op == OP_LOAD ? width_of(each->value.type) : search.element_bits;
        }
    return search;
}

/* A wild argument is near a limit of its type, a half or a third of one, or anywhere. */
static uint64_t draw_argument(Search *search, const WrappedCall *call, uint32_t index, uint32_t wild_percent) {
    Choice *choice = &search->choice;
    uint64_t nudge = (uint64_t)choice_below(choice, 5) - 2, least = (uint64_t)1 << (search->widths[index] - 1);
    if (search->widths[index] == 1)
        return choice_below(choice, 2);
    if (index && choice_percent(choice, 20))
        return call->arguments[choice_below(choice, index)] + nudge * choice_between(choice, 1, 4);
    if (search->landmark_count && choice_percent(choice, 20))
        return (uint64_t)search->landmarks[choice_below(choice, search->landmark_count)] +
               (uint64_t)((int64_t)nudge / 2);
    if (!choice_percent(choice, wild_percent))
        return choice_percent(choice, 75) ? (uint64_t)choice_below(choice, 13) - 3 : choice_between(choice, 10, 40);
    uint64_t room = choice_skewed(choice, 0, 40), divisor = choice_skewed(choice, 2, 9);
    switch (choice_below(choice, 7)) {
    case 0:
    case 1: return least - 1 - room;
    case 2:
    case 3: return room - least;
    case 4: return least / divisor - room;
    case 5: return room - least / divisor;
    default: return choice_bits(choice);
    }
}

static WrappedCall draw_call(Search *search, uint32_t wild_percent) {
    WrappedCall call = {.contents = choice_below(&search->choice, 1 << 9)};
    if (search->element_bits > 8 && choice_percent(&search->choice, wild_percent / 2))
        call.contents |= (search->element_bits - choice_between(&search->choice, 6, 9)) << CONTENTS_SHIFT;
    for (uint32_t i = 0; i < search->count; i++)
        call.arguments[i] = draw_argument(search, &call, i, wild_percent);
    return call;
}

static void observe_doubt(void *context, const Instruction *instruction, uint32_t flags) {
    ((Search *)context)->overflowed |= flags & instruction->flags & FLAG_NSW;
}

/* A call that takes as many steps to the same checksum as an earlier one shows nothing more. */
static bool is_repeat(const RunResult *results, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (results[i].checksum == results[count].checksum && results[i].steps == results[count].steps)
            return true;
    return false;
}

/* Even code that no call reaches must be translated and linked. */
static bool is_modelled(Arena *arena, const Module *module) {
    Layouts layouts = {.arena = arena};
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const Function *function = module->functions.items[i];
        if (!function->first && !function->intrinsic && !function->removed)
            return false;
        FOR_BLOCKS (block, function)
            for (const Instruction *each = block->first; each && !block_is_pad(block); each = each->next)
                if (model_objection(&layouts, each))
                    return false;
    }
    return true;
}

/* In scalars, as other languages write it. */
static uint64_t size_of(const Function *function) {
    uint64_t size = 0;
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (each, block)
            size += each->value.type->kind == TYPE_VECTOR ? each->value.type->count : 1;
    return size;
}

static bool search_in(Wrapper *wrapper, Arena *arena, WrappedFunction *function, WrappedFilter filter) {
    static const uint8_t wild_percents[] = {0, 50, 20, 80, 35};
    Gen gen = gen_start(arena, choice_from_seed(0));
    function->bare.passes = function->bare.passes ? function->bare.passes : common_passes;
    Runnable runnable = runnable_build(&gen, wrapper->builder, &function->bare);
    if (size_of(runnable.function) > LARGEST_SIZE || !is_modelled(arena, gen.module) ||
        !filter.accepts(filter.context, gen.module))
        return false;
    function->call_count = 1;
    Value **row = program_build(&gen, function, &runnable, 1);
    Search search = start_search(runnable.function, function->bare.seed);
    RunResult results[WRAPPED_MOST_CALLS];
    Arena scratch = {0};
    uint32_t found = 0, returned = 0;
    for (uint32_t tries = 0; tries < (returned ? MOST_TRIES : HOPELESS_TRIES) && found < WRAPPED_MOST_CALLS; tries++) {
        function->calls[found] = draw_call(&search, wild_percents[tries % COUNT_OF(wild_percents)]);
        program_set_call(&gen, row, &function->calls[found]);
        search.overflowed = false;
        results[found] = run_module(&scratch, gen.module,
                                    (RunOptions){FUEL_FOR_A_CALL, .observe_doubt = observe_doubt, .context = &search});
        arena_reset(&scratch);
        if (results[found].end != RUN_RETURNED)
            continue;
        returned++;
        tries += is_repeat(results, found); /* more will mostly be repeats too */
        found += !is_repeat(results, found) && (!search.overflowed || (tries >= STRICT_TRIES && found < 2));
    }
    arena_free(&scratch);
    function->call_count = found;
    return found;
}

bool wrapper_search(Wrapper *wrapper, WrappedFunction *function, WrappedFilter filter) {
    Arena arena = {0};
    bool found = search_in(wrapper, &arena, function, filter);
    arena_free(&arena);
    return found;
}

Module *wrapper_program(Wrapper *wrapper, Arena *arena, WrappedFunction *functions, uint32_t count,
                        Diagnostic *diagnostic) {
    Gen gen = gen_start(arena, choice_from_seed(0));
    Arena scratch = {0};
    Runnable *runnables = ARENA_ARRAY(arena, Runnable, count);
    for (uint32_t i = 0; i < count; i++)
        runnables[i] = runnable_build(&gen, wrapper->builder, &functions[i].bare);
    program_build(&gen, functions, runnables, count);
    RunResult result =
        run_module(&scratch, gen.module, (RunOptions){.fuel = (uint64_t)count * WRAPPED_MOST_CALLS * FUEL_FOR_A_CALL});
    arena_free(&scratch);
    if (result.end != RUN_RETURNED) {
        diagnostic_fail(diagnostic, "the functions have no known answer together: %s", result.reason.message);
        return NULL;
    }
    answer_set(answer_find_check(gen.module), result.checksum);
    gen.module->header =
        SPAN("; phistress " PHISTRESS_VERSION ": wrapped functions, each named after its seed\n" ANSWER_REMARK);
    return gen.module;
}
