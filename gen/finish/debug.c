/* Debug information: a location for each instruction, and #dbg_value records for phis. */
#include "gen/finish/finish.h"

enum { VARIABLES = 3 };

static uint32_t add_node(Gen *gen, const char *text) { return module_add_metadata(gen->module, text); }

static void add_line(Gen *gen, const char *text) { VECTOR_PUSH(gen->arena, gen->module->footer, span_of(text)); }

/* Adds five consecutive metadata nodes. Other code finds the file just before gen->debug_unit, and the types of
 * variables and functions just after it. */
static void add_unit(Gen *gen) {
    Arena *arena = gen->arena;
    uint32_t file = add_node(gen, "!DIFile(filename: \"case.c\", directory: \"\")");
    gen->debug_unit = add_node(gen, arena_printf(arena,
                                                 "distinct !DICompileUnit(language: DW_LANG_C99, file: !%u, "
                                                 "isOptimized: true, emissionKind: FullDebug)",
                                                 file));
    add_node(gen, "!DIBasicType(name: \"word\", size: 32, encoding: DW_ATE_signed)");
    add_node(gen, "!DISubroutineType(types: !{})");
    uint32_t version = add_node(gen, "!{i32 2, !\"Debug Info Version\", i32 3}");
    add_line(gen, arena_printf(arena, "!llvm.dbg.cu = !{!%u}", gen->debug_unit));
    add_line(gen, arena_printf(arena, "!llvm.module.flags = !{!%u}", version));
}

static void add_records(Gen *gen, Block *block, uint32_t first_variable, uint32_t location) {
    if (block_is_pad(block))
        return;
    Builder builder = builder_before(block_first_non_phi(block));
    FOR_PHIS (phi, block) {
        Value *value = &phi->value;
        if (type_is_aggregate(value->type) || !gen_percent(gen, 60))
            continue;
        const char *variable = gen_name(gen, ", !", first_variable + gen_below(gen, VARIABLES), ", !DIExpression(), !");
        build(&builder, OP_DEBUG_RECORD, NULL, &value, 1)->trailer = span_of(gen_name(gen, variable, location, ""));
    }
}

void finish_debug_records(Gen *gen) {
    if (!gen_wants(gen, FEATURE_DEBUG_RECORDS, 80))
        return;
    if (!gen->debug_unit)
        add_unit(gen);
    Arena *arena = gen->arena;
    Function *function = gen->function;
    uint32_t unit = gen->debug_unit, line = 1;
    uint32_t scope = add_node(gen, arena_printf(arena,
                                                "distinct !DISubprogram(name: \"%.*s\", file: !%u, type: !%u, "
                                                "spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !%u)",
                                                SPAN_ARGS(function->value.name), unit - 1, unit + 2, unit));
    for (uint32_t i = 0; i < VARIABLES; i++)
        add_node(gen,
                 arena_printf(arena, "!DILocalVariable(name: \"v%u\", scope: !%u, type: !%u)", i, scope, unit + 1));
    function->attributes = arena_concat(arena, function->attributes, span_of(gen_name(gen, " !dbg !", scope, "")));
    FOR_BLOCKS (block, function) {
        const char *start = gen_name(gen, "!DILocation(line: ", line++, ", scope: !");
        uint32_t location = add_node(gen, gen_name(gen, start, scope, ")"));
        Span attachment = span_of(gen_name(gen, ", !dbg !", location, ""));
        FOR_INSTRUCTIONS (instruction, block)
            instruction->trailer =
                instruction->trailer.length ? arena_concat(arena, instruction->trailer, attachment) : attachment;
        add_records(gen, block, scope + 1, location);
    }
}
