/* Writing types, operands and constants. */
#include "core/ir/constant.h"
#include "core/text/lexer.h"
#include "core/text/write/writer.h"

static void write_types(Buffer *out, Type *const *types, uint64_t count) {
    for (uint64_t i = 0; i < count; i++) {
        if (i)
            buffer_puts(out, ", ");
        text_write_type(types[i], out);
    }
}

static void write_pointer_type(Buffer *out, const Type *type) {
    if (type->element)
        text_write_type(type->element, out);
    else
        buffer_puts(out, "ptr");
    if (type->address_space) {
        buffer_puts(out, " addrspace(");
        buffer_unsigned(out, type->address_space);
        buffer_putc(out, ')');
    }
    if (type->element)
        buffer_putc(out, '*');
}

static void write_sequence_type(Buffer *out, const Type *type) {
    buffer_putc(out, type->kind == TYPE_ARRAY ? '[' : '<');
    if (type->scalable)
        buffer_puts(out, "vscale x ");
    buffer_unsigned(out, type->count);
    buffer_puts(out, " x ");
    text_write_type(type->element, out);
    buffer_putc(out, type->kind == TYPE_ARRAY ? ']' : '>');
}

static void write_struct_type(Buffer *out, const Type *type) {
    buffer_puts(out, type->packed ? "<{" : "{");
    if (type->count) {
        buffer_putc(out, ' ');
        write_types(out, type->fields, type->count);
        buffer_putc(out, ' ');
    }
    buffer_puts(out, type->packed ? "}>" : "}");
}

static void write_function_type(Buffer *out, const Type *type) {
    text_write_type(type->element, out);
    buffer_puts(out, " (");
    write_types(out, type->fields, type->count);
    if (type->variadic)
        buffer_puts(out, type->count ? ", ..." : "...");
    buffer_putc(out, ')');
}

void text_write_type(const Type *type, Buffer *out) {
    static const Span keywords[] = {
        [TYPE_VOID] = SPAN_INIT("void"),   [TYPE_HALF] = SPAN_INIT("half"),         [TYPE_BFLOAT] = SPAN_INIT("bfloat"),
        [TYPE_FLOAT] = SPAN_INIT("float"), [TYPE_DOUBLE] = SPAN_INIT("double"),     [TYPE_TOKEN] = SPAN_INIT("token"),
        [TYPE_LABEL] = SPAN_INIT("label"), [TYPE_METADATA] = SPAN_INIT("metadata"), [TYPE_OTHER] = SPAN_INIT("?")};
    if (type->name.length) {
        buffer_append(out, type->name);
        return;
    }
    switch (type->kind) {
    case TYPE_INT:
        buffer_putc(out, 'i');
        buffer_unsigned(out, type->bits);
        break;
    case TYPE_POINTER: write_pointer_type(out, type); break;
    case TYPE_VECTOR:
    case TYPE_ARRAY: write_sequence_type(out, type); break;
    case TYPE_STRUCT: write_struct_type(out, type); break;
    case TYPE_FUNCTION: write_function_type(out, type); break;
    default: buffer_append(out, keywords[type->kind]);
    }
}

static void write_magnitude(Buffer *out, Wide number) {
    if (number <= UINT64_MAX) {
        buffer_unsigned(out, (uint64_t)number);
        return;
    }
    write_magnitude(out, number / 10);
    buffer_putc(out, (char)('0' + (int)(number % 10)));
}

static void write_integer(Buffer *out, uint32_t width, Wide bits) {
    if (width == 1) {
        buffer_append(out, bits ? SPAN("true") : SPAN("false"));
        return;
    }
    bool negative = width && width <= WIDE_BITS && bits >> (width - 1) & 1;
    if (negative)
        buffer_putc(out, '-');
    write_magnitude(out, negative ? -bits & wide_mask(width) : bits);
}

static void write_aggregate(Writer *writer, const Constant *constant) {
    const Type *type = constant->value.type;
    const char *open = type->kind == TYPE_VECTOR ? "<" : type->kind == TYPE_ARRAY ? "[" : type->packed ? "<{ " : "{ ";
    const char *close = type->kind == TYPE_VECTOR ? ">" : type->kind == TYPE_ARRAY ? "]" : type->packed ? " }>" : " }";
    buffer_puts(writer->out, open);
    write_typed_values(writer, constant->elements, type->count);
    buffer_puts(writer->out, close);
}

void text_write_symbol(Buffer *out, Span name) {
    uint64_t number;
    buffer_putc(out, '@');
    if (name_is_plain(name) || span_to_number(name, &number))
        buffer_append(out, name);
    else
        write_quoted(out, name);
}

static void write_local(Writer *writer, Span name) {
    char *end = buffer_reserve(writer->out, name.length + 1);
    if (!name.length) {
        PUT(writer, "<badref>");
        return;
    }
    *end = '%';
    memcpy(end + 1, name.data, name.length);
    writer->out->length += name.length + 1;
}

static Span block_name(Writer *writer, const Block *block) {
    const Function *function = block->function;
    if (function == writer->function)
        return writer->names.blocks[block->id];
    if (function->module != writer->module)
        return (Span){0};
    if (!writer->address_names)
        writer->address_names = ARENA_ARRAY(&writer->lasting, Names, writer->module->functions.count);
    Names *names = &writer->address_names[function->value.id];
    if (!names->blocks)
        *names = names_assign(&writer->lasting, function);
    return names->blocks[block->id];
}

void write_block_name(Writer *writer, const Block *block) { write_local(writer, block_name(writer, block)); }

void write_name_over(Writer *writer, Span written, char sigil, Span name) {
    bool is_label = sigil == ':';
    if (written.length > 1 && written.data[written.length - 1 - is_label] == '"' && !name_is_number(name)) {
        TokenKind kind = is_label ? TOKEN_LABEL : written.data[0] == '"' ? TOKEN_STRING : TOKEN_LOCAL;
        Span old = token_name(&writer->scratch, (Token){kind, written});
        if (span_equal(old, token_name(&writer->scratch, (Token){TOKEN_STRING, name}))) {
            buffer_append(writer->out, written);
            return;
        }
    }
    if (is_label) {
        buffer_append(writer->out, name);
        PUT(writer, ":");
    } else {
        write_local(writer, name);
    }
}

static uint32_t first_patch_from(const Layout *layout, const char *at) {
    uint32_t low = 0, high = layout->patches.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if ((uintptr_t)layout->patches.items[middle].text.data < (uintptr_t)at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void write_source(Writer *writer, Span text) {
    const Layout *layout = writer->module->layout;
    uint32_t count = layout ? layout->patches.count : 0;
    for (uint32_t i = count ? first_patch_from(layout, text.data) : 0; i < count; i++) {
        const Patch *patch = &layout->patches.items[i];
        size_t start = (uintptr_t)patch->text.data - (uintptr_t)text.data;
        if (start >= text.length)
            break;
        if (patch->block ? !patch->block->function->edited : !writer->edited)
            continue;
        buffer_append(writer->out, span_slice(text, 0, start));
        if (patch->block)
            write_name_over(writer, patch->text, '%', block_name(writer, patch->block));
        text = span_slice(text, start + patch->text.length, text.length);
    }
    buffer_append(writer->out, text);
}

static void write_block_address(Writer *writer, const Block *block) {
    PUT(writer, "blockaddress(");
    text_write_symbol(writer->out, block->function->value.name);
    PUT(writer, ", ");
    write_block_name(writer, block);
    PUT(writer, ")");
}

static void write_constant(Writer *writer, const Constant *constant) {
    const Type *type = constant->value.type;
    const Layout *layout = writer->module->layout;
    switch (constant->value.kind) {
    case CONSTANT_INT: write_integer(writer->out, type->bits, constant->bits); break;
    case CONSTANT_FLOAT:
        float_write(writer->out, float_format_of(type), constant->bits, layout ? layout->floats : FLOATS_OF_LLVM_22);
        break;
    case CONSTANT_ZERO:
        buffer_puts(writer->out, type->kind == TYPE_POINTER ? "null"
                                 : type->kind == TYPE_TOKEN ? "none"
                                                            : "zeroinitializer");
        break;
    case CONSTANT_POISON:
        buffer_puts(writer->out, writer->module->dialect == DIALECT_LEGACY ? "undef" : "poison");
        break;
    case CONSTANT_AGGREGATE: write_aggregate(writer, constant); break;
    case CONSTANT_EXPRESSION: write_operation(writer, constant->expression); break;
    case CONSTANT_BLOCK_ADDRESS: write_block_address(writer, constant->block); break;
    default: PUT(writer, "undef");
    }
}

void write_value(Writer *writer, const Value *value) {
    if (!value)
        PUT(writer, "<null operand>");
    else if (value_is_local(value))
        write_local(writer, local_name(writer, value));
    else if (value->kind < CONSTANT_INT)
        text_write_symbol(writer->out, value->name);
    else if (value->name.length && value->kind != CONSTANT_BLOCK_ADDRESS)
        write_source(writer, value->name);
    else
        write_constant(writer, (const Constant *)value);
}

void write_typed_value(Writer *writer, const Value *value) {
    if (value) {
        text_write_type(value->type, writer->out);
        PUT(writer, " ");
    }
    write_value(writer, value);
}

void write_typed_values(Writer *writer, Value *const *values, uint64_t count) {
    for (uint64_t i = 0; i < count; i++) {
        if (i)
            PUT(writer, ", ");
        write_typed_value(writer, values[i]);
    }
}
