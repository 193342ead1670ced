/* wrong-entries FILE COUNT DIRECTORY: writes up to COUNT copies of FILE, each with a wrong constant in another entry of
 * a phi, as a miscompiling pass might leave it. The same file always gives the same copies. */
#include "core/base/choice.h"
#include "core/base/file.h"
#include "core/base/hash.h"
#include "core/ir/constant.h"
#include "core/text/text.h"

#include <stdio.h>

/* Every type that gets a fault holds these exactly, and they avoid the small numbers that a right value often is. */
enum { NARROWEST_INTEGER = 8, LEAST_WRONG_VALUE = 32, GREATEST_WRONG_VALUE = 127 };

typedef struct {
    Instruction *phi;
    const Edge *edge;
} Entry;

typedef VECTOR(Entry) Entries;

/* Any value is right for an entry that is undef or poison. */
static bool can_be_wrong(const Value *incoming) {
    const Type *type = incoming->type;
    return incoming->kind != CONSTANT_UNDEF && incoming->kind != CONSTANT_POISON &&
           (type_is_float(type) || (type_is_int(type) && type->bits >= NARROWEST_INTEGER));
}

/* @main is left out because it does the checking. */
static Entries find_entries(const Module *module) {
    Entries entries = {0};
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const Function *function = module->functions.items[i];
        if (span_is(function->value.name, "main"))
            continue;
        FOR_BLOCKS (block, function)
            FOR_PHIS (phi, block)
                for (uint32_t slot = 0; slot < block->predecessors.count; slot++)
                    if (can_be_wrong(instruction_operand(phi, slot)))
                        VECTOR_PUSH(module->arena, entries, (Entry){phi, block->predecessors.items[slot]});
    }
    return entries;
}

static Span text_with_fault(Module *module, Entry entry, Choice *choice) {
    Value *right = phi_incoming(entry.phi, entry.edge), *wrong = right;
    while (value_equal(wrong, right))
        wrong = constant_int(module, right->type, choice_between(choice, LEAST_WRONG_VALUE, GREATEST_WRONG_VALUE));
    Buffer out = {0};
    phi_set(entry.phi, entry.edge, wrong);
    text_write(module, &out);
    phi_set(entry.phi, entry.edge, right);
    return buffer_take(module->arena, &out);
}

static bool write_copies(Arena *arena, const char *path, uint64_t count, const char *directory,
                         Diagnostic *diagnostic) {
    Span text;
    if (!file_read_into(arena, path, FILE_SIZE_LIMIT, &text, diagnostic))
        return false;
    Module *module = text_read(arena, text, diagnostic);
    if (!module)
        return diagnostic_name_file(diagnostic, path);
    Entries entries = find_entries(module);
    Choice choice = choice_from_seed(hash_bytes(text));
    choice_shuffle(&choice, entries.items, entries.count, sizeof(Entry));
    bool written = file_make_directories(directory, diagnostic);
    for (uint32_t i = 0; written && i < count && i < entries.count; i++)
        written = file_write(arena_printf(arena, "%s/%u.ll", directory, i),
                             text_with_fault(module, entries.items[i], &choice), diagnostic);
    return written;
}

int main(int argc, char **argv) {
    Arena arena = {0};
    Diagnostic diagnostic = {.message = "usage: wrong-entries FILE COUNT DIRECTORY"};
    uint64_t count;
    bool done = argc == 4 && span_to_number(span_of(argv[2]), &count) &&
                write_copies(&arena, argv[1], count, argv[3], &diagnostic);
    if (!done)
        fprintf(stderr, "%s\n", diagnostic.message);
    arena_free(&arena);
    return done ? 0 : 2;
}
