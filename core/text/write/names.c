#include "core/text/write/names.h"

#include "core/text/lexer.h"
#include "core/text/name_table.h"
#include "core/text/spelling.h"

/* LLVM refuses a local name of more than 1,024 characters; this leaves room for a counter. */
enum { LONGEST_HINT = 1000, MOST_DIGITS = 10, NAME_CLASSES = 512 };

typedef struct {
    Arena *arena;
    Names names;
    NameTable taken;
    Buffer quoted;
    uint32_t counter, next_number;
    uint32_t values_read, blocks_read;
    bool wanted[NAME_CLASSES];
} Namer;

void write_quoted(Buffer *out, Span text) {
    buffer_putc(out, '"');
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\')
            buffer_putc(out, (char)byte);
        else
            buffer_append(out, (Span){(char[]){'\\', "0123456789ABCDEF"[byte >> 4], "0123456789ABCDEF"[byte & 15]}, 3});
    }
    buffer_putc(out, '"');
}

static Span with_number(Arena *arena, Span stem, uint32_t number) {
    char digits[MOST_DIGITS];
    size_t start = sizeof digits;
    do
        digits[--start] = (char)('0' + number % 10);
    while (number /= 10);
    return arena_concat(arena, stem, (Span){digits + start, sizeof digits - start});
}

/* Returns the hint, with a number added if it is taken. One counter serves the whole function, as in LLVM, so a million
 * equal hints cost one probe each. */
static Span claim(Namer *namer, Span hint) {
    Span name = hint;
    void **slot;
    while (*(slot = name_slot(namer->arena, &namer->taken, name)))
        name = with_number(namer->arena, span_slice(hint, 0, hint.length < LONGEST_HINT ? hint.length : LONGEST_HINT),
                           ++namer->counter);
    *slot = namer;
    if (name_is_plain(name))
        return name;
    namer->quoted.length = 0;
    write_quoted(&namer->quoted, name);
    return arena_copy(namer->arena, buffer_span(&namer->quoted));
}

/* A cheap hash of a name without its trailing digits. A hint and the names made from it by numbering all share a class,
 * so names of different classes cannot collide. */
static unsigned class_of(Span name) {
    size_t length = name.length < LONGEST_HINT ? name.length : LONGEST_HINT;
    while (length && name.data[length - 1] >= '0' && name.data[length - 1] <= '9')
        length--;
    return length ? ((uint8_t)name.data[0] * 7u + (uint8_t)name.data[length - 1] * 31u + (unsigned)length * 61u) %
                        NAME_CLASSES
                  : 0;
}

static void note_hint(Namer *namer, Span hint) {
    if (hint.length)
        namer->wanted[class_of(hint)] = true;
}

/* Keeps each name that is unchanged since it was read. Those need no quotes and differ from each other, so they need no
 * check. */
static void keep_names_in_place(Namer *namer, const Function *function) {
    note_hint(namer, SPAN("tmp"));
    note_hint(namer, SPAN("bb"));
    for (uint32_t i = 0; i < function->arguments.count; i++)
        note_hint(namer, function->arguments.items[i]->name);
    FOR_BLOCKS (block, function) {
        if (block->id < namer->blocks_read && block_name_is_in_place(block))
            namer->names.blocks[block->id] = block->name;
        else
            note_hint(namer, block->name);
        FOR_INSTRUCTIONS (instruction, block) {
            const Value *value = &instruction->value;
            if (value->id < namer->values_read && value_name_is_in_place(instruction))
                namer->names.values[value->id] = value->name;
            else
                note_hint(namer, value->name);
        }
    }
}

/* Marks the kept names as taken. Only those in the class of some hint can collide, so the rest stay out of the
 * table. */
static void reserve_names(Namer *namer, const Span *names, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (names[i].length && namer->wanted[class_of(names[i])])
            *name_slot(namer->arena, &namer->taken, names[i]) = namer;
}

static void keep_name(Namer *namer, Span *name, Span hint, bool was_read) {
    if (was_read && hint.length && !name->length)
        *name = claim(namer, hint);
}

static void keep_names_read(Namer *namer, const Function *function) {
    Names names = namer->names;
    keep_names_in_place(namer, function);
    reserve_names(namer, names.values, namer->values_read);
    reserve_names(namer, names.blocks, namer->blocks_read);
    for (uint32_t i = 0; i < function->arguments.count; i++) {
        const Value *argument = function->arguments.items[i];
        keep_name(namer, &names.values[argument->id], argument->name, argument->id < namer->values_read);
    }
    if (!function_original(function)->has_quoted_names)
        return;
    FOR_BLOCKS (block, function) {
        keep_name(namer, &names.blocks[block->id], block->name, block->id < namer->blocks_read);
        FOR_INSTRUCTIONS (each, block)
            keep_name(namer, &names.values[each->value.id], each->value.name, each->value.id < namer->values_read);
    }
}

/* `fallback` names what would otherwise be numbered. */
static inline void assign(Namer *namer, Span *name, Span hint, Span fallback) {
    if (name->length)
        return;
    if (hint.length > LONGEST_HINT)
        hint.length = LONGEST_HINT;
    if (hint.length || fallback.length)
        *name = claim(namer, hint.length ? hint : fallback);
    else
        *name = with_number(namer->arena, (Span){0}, namer->next_number++);
}

/* What is added to a function that was read gets a name, so that the numbers of the rest stay as they were. */
static void assign_value(Namer *namer, const Value *value) {
    bool added = namer->blocks_read && value->id >= namer->values_read;
    if (!namer->names.values[value->id].length && value->type->kind != TYPE_VOID)
        assign(namer, &namer->names.values[value->id], value->name, added ? SPAN("tmp") : (Span){0});
}

/* A new block whose address is taken needs a name: LLVM accepts a numbered block's address only before or within its
 * function, which is sure only for blocks that were read. */
static void assign_block(Namer *namer, const Block *block) {
    bool needs_name = block->id >= namer->blocks_read && (namer->blocks_read || block->address_taken);
    assign(namer, &namer->names.blocks[block->id], block->name, needs_name ? SPAN("bb") : (Span){0});
}

Names names_assign(Arena *arena, const Function *function) {
    const Original *original = function_original(function);
    Namer namer = {.arena = arena};
    namer.names.values = ARENA_ARRAY(arena, Span, function->value_count);
    namer.names.blocks = ARENA_ARRAY(arena, Span, function->block_count);
    if (original) {
        namer.values_read = original->value_count;
        namer.blocks_read = original->block_count;
        keep_names_read(&namer, function);
    } else {
        name_table_reserve(arena, &namer.taken, ((size_t)function->value_count + function->block_count) / 2);
    }
    FOR_BLOCKS (block, function)
        if (block->address_taken && block->name.length)
            assign_block(&namer, block);
    for (uint32_t i = 0; i < function->arguments.count; i++)
        assign_value(&namer, function->arguments.items[i]);
    FOR_BLOCKS (block, function) {
        assign_block(&namer, block);
        FOR_INSTRUCTIONS (instruction, block)
            assign_value(&namer, &instruction->value);
    }
    buffer_free(&namer.quoted);
    return namer.names;
}
