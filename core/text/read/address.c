/* Block addresses, which name a block from anywhere in the module, even by its number. */
#include "core/text/read/reader.h"

#include <stdlib.h>

void read_block_address(Reader *reader, Constant *constant) {
    Address address = {.constant = constant};
    advance(reader);
    expect(reader, '(');
    address.function = expect_token(reader, TOKEN_GLOBAL, "a function");
    expect(reader, ',');
    address.label = expect_token(reader, TOKEN_LOCAL, "a label");
    expect(reader, ')');
    if (!reader->failed)
        VECTOR_PUSH(&reader->lasting, reader->addresses, address);
}

/* The map key of a numbered block. It starts with a NUL, which no name does. */
static Span number_key(Reader *reader, uint64_t number) {
    return arena_concat(&reader->lasting, SPAN("\0"), (Span){(const char *)&number, sizeof number});
}

static Block *find_block(Reader *reader, const Address *address) {
    Function *function = as_function(module_find(reader->module, token_name(&reader->lasting, address->function)));
    if (!function || !function->first)
        return NULL;
    Pending *pending = reader->functions.items[function->value.id];
    if (!pending->blocks.count)
        FOR_BLOCKS (block, function)
            *map_slot(&reader->lasting, &pending->blocks,
                      block->name.length ? block->name : number_key(reader, pending->block_numbers.items[block->id])) =
                block;
    Span name = token_name(&reader->lasting, address->label);
    uint64_t number;
    bool numbered = token_is_numbered(address->label) && span_to_number(name, &number);
    return map_get(&pending->blocks, numbered ? number_key(reader, number) : name);
}

static int compare_patches(const void *left, const void *right) {
    const char *a = ((const Patch *)left)->text.data, *b = ((const Patch *)right)->text.data;
    return (a > b) - (a < b);
}

/* Sorts the patches and drops those that overlap, which come from text that was read twice or lies within a
 * directive. */
static void sort_patches(Layout *layout) {
    if (!layout->patches.count)
        return;
    Patch *patches = layout->patches.items;
    qsort(patches, layout->patches.count, sizeof *patches, compare_patches);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < layout->patches.count; i++)
        if (patches[i].text.data >= patches[kept - 1].text.data + patches[kept - 1].text.length)
            patches[kept++] = patches[i];
    layout->patches.count = kept;
}

void resolve_block_addresses(Reader *reader) {
    Layout *layout = reader->module->layout;
    for (uint32_t i = 0; i < reader->addresses.count; i++) {
        const Address *address = &reader->addresses.items[i];
        Block *block = find_block(reader, address);
        if (!block)
            continue;
        block->address_taken = true;
        VECTOR_PUSH(reader->arena, layout->patches, (Patch){address->label.text, block});
        if (address->constant) {
            address->constant->value.kind = CONSTANT_BLOCK_ADDRESS;
            address->constant->block = block;
        }
    }
    sort_patches(layout);
}
