/* Writing a batch of bare functions as one module. */
#include "core/text/text.h"
#include "gen/bare/builder.h"

static bool was_declared(Arena *arena, Map *declared, Span name) {
    if (map_get(declared, name))
        return true;
    *map_slot(arena, declared, arena_copy(arena, name)) = declared;
    return false;
}

/* Each function is built in a module of its own, so that it cannot come to depend on the others. */
bool bare_write(Arena *arena, BareCase *cases, uint32_t count, uint32_t llvm_version, Buffer *out,
                Diagnostic *diagnostic) {
    for (uint32_t i = 0; i < count; i++)
        if (!bare_pattern_exists(cases[i].pattern, diagnostic))
            return false;
    BareBuilder *builder = bare_builder_new(arena, llvm_version, false);
    Arena scratch = {0};
    Map declared = {0};
    for (uint32_t index = 0, metadata_count = 0; index < count; index++, arena_reset(&scratch)) {
        Module *module = module_new(&scratch);
        module->metadata_count = metadata_count;
        bare_build(builder, &cases[index], module);
        for (uint32_t i = 0; i < module->functions.count; i++) {
            Function *each = module->functions.items[i];
            each->removed = !each->first && was_declared(arena, &declared, each->value.name);
        }
        for (uint32_t i = 0; i < module->globals.count; i++)
            module->globals.items[i]->removed = was_declared(arena, &declared, module->globals.items[i]->value.name);
        metadata_count = module->metadata_count;
        buffer_puts(out, index ? "\n" : "");
        text_write(module, out);
    }
    arena_free(&scratch);
    return true;
}
