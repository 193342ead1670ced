/* Writing a module: its source with whatever changed put in place, then whatever was added. */
#include "core/text/unmodelled.h"
#include "core/text/write/writer.h"

static void write_word(Writer *writer, Span word) {
    if (!word.length)
        return;
    write_source(writer, word);
    PUT(writer, " ");
}

static void write_parameters(Writer *writer, const Function *function) {
    PUT(writer, "(");
    for (uint32_t i = 0; i < function->arguments.count; i++) {
        const Value *argument = function->arguments.items[i];
        if (i)
            PUT(writer, ", ");
        text_write_type(argument->type, writer->out);
        Span attributes = text_parameter_attributes(function, i);
        if (attributes.length) {
            PUT(writer, " ");
            buffer_append(writer->out, attributes);
        }
        if (function->first &&
            !(writer->module->dialect == DIALECT_LEGACY && name_is_number(writer->names.values[argument->id]))) {
            PUT(writer, " ");
            write_value(writer, argument);
        }
    }
    if (function->signature->variadic)
        buffer_puts(writer->out, function->arguments.count ? ", ..." : "...");
    PUT(writer, ")");
}

/* The personality stands between the attributes proper and attachments such as !dbg. */
static void write_attributes(Writer *writer, const Function *function) {
    Span all = function->attributes;
    size_t split = 0;
    for (bool quoted = false; split < all.length && (quoted || all.data[split] != '!'); split++)
        quoted ^= all.data[split] == '"';
    Span attributes = span_trim(span_slice(all, 0, split)), attachments = span_slice(all, split, all.length);
    if (attributes.length) {
        PUT(writer, " ");
        write_source(writer, attributes);
    }
    if (function->personality && function->first && writer->module->dialect != DIALECT_LEGACY) {
        PUT(writer, " personality ");
        write_typed_value(writer, function->personality);
    }
    if (attachments.length && function->first) {
        PUT(writer, " ");
        write_source(writer, attachments);
    }
}

/* A declaration cannot keep the linkage of the definition that it once was. */
static Span declared_linkage(Span linkage) {
    static const char *const defining[] = {"internal", "private", "linkonce_odr",        "linkonce",
                                           "weak_odr", "weak",    "available_externally"};
    Span rest = linkage, word = {0};
    span_next_field(&rest, ' ', &word);
    for (size_t i = 0; i < COUNT_OF(defining); i++)
        if (span_is(word, defining[i]))
            return rest;
    return linkage;
}

static void write_new_header(Writer *writer, const Function *function) {
    buffer_puts(writer->out, function->first ? "define " : "declare ");
    write_word(writer, function->first ? function->linkage : declared_linkage(function->linkage));
    text_write_type(function->signature->element, writer->out);
    PUT(writer, " ");
    text_write_symbol(writer->out, function->value.name);
    write_parameters(writer, function);
    write_attributes(writer, function);
    if (function->first)
        PUT(writer, " {\n");
}

static void write_spelled_header(Writer *writer, const Function *function) {
    const Spelling *spelling = function->spelling;
    Span text = spelling_text(spelling);
    size_t done = 0;
    for (uint32_t i = 0; i < spelling->hole_count; i++) {
        Hole hole = spelling->holes[i];
        Span name = writer->names.values[function->arguments.items[hole.index]->id];
        write_source(writer, span_slice(text, done, hole.start));
        done = hole.start + hole.length;
        if (!hole.length && name_is_number(name))
            continue;
        if (!hole.length)
            PUT(writer, " ");
        write_name_over(writer, span_slice(text, hole.start, done), '%', name);
    }
    write_source(writer, span_slice(text, done, text.length));
    buffer_append(writer->out, spelling_after(spelling));
}

static bool header_is_as_read(const Function *function, const Original *original) {
    return original && function->signature == original->type && function->personality == original->operand &&
           function->arguments.count == original->type->count && span_equal(function->value.name, original->name) &&
           span_equal(function->linkage, original->linkage) && span_equal(function->attributes, original->attributes) &&
           !function->first == !original->block_count && !function->parameters;
}

static void write_function(Writer *writer, const Function *function) {
    const Original *original = function_original(function);
    bool as_read = header_is_as_read(function, original);
    if (original && function->source.length && (function->frozen || (as_read && !function->edited))) {
        write_source(writer, function->source);
        return;
    }
    writer->function = function;
    writer->names = names_assign(&writer->scratch, function);
    if (as_read && function->spelling && function->first)
        write_spelled_header(writer, function);
    else
        write_new_header(writer, function);
    if (function->first) {
        write_blocks(writer);
        write_source(writer, original && original->ending.length ? original->ending : SPAN("}"));
    }
    writer->function = NULL;
    arena_reset(&writer->scratch);
}

static bool global_is_as_read(const Global *global, const Original *original) {
    return original && global->source.length && global->content_type == original->type &&
           global->initializer == original->operand && global->alignment == original->alignment &&
           global->is_constant == original->is_constant && span_equal(global->linkage, original->linkage) &&
           span_equal(global->value.name, original->name);
}

static void write_global(Writer *writer, const Global *global, const Original *original) {
    if (global_is_as_read(global, original)) {
        write_source(writer, global->source);
        return;
    }
    text_write_symbol(writer->out, global->value.name);
    PUT(writer, " = ");
    if (!global->initializer && !span_starts_with(global->linkage, "extern"))
        PUT(writer, "external ");
    write_word(writer, global->initializer ? global->linkage : declared_linkage(global->linkage));
    buffer_puts(writer->out, global->is_constant ? "constant " : "global ");
    text_write_type(global->content_type, writer->out);
    if (global->initializer) {
        PUT(writer, " ");
        write_value(writer, global->initializer);
    }
    if (global->alignment) {
        PUT(writer, ", align ");
        buffer_unsigned(writer->out, global->alignment);
    }
    if (original)
        buffer_append(writer->out, original->ending);
}

static void write_target(Writer *writer, const char *key, Span text) {
    if (!text.length)
        return;
    buffer_puts(writer->out, key);
    buffer_append(writer->out, text);
    PUT(writer, "\"\n");
}

static void write_source_with_changes(Writer *writer) {
    const Module *module = writer->module;
    for (uint32_t i = 0; i < module->functions.count; i++)
        writer->edited |= module->functions.items[i]->edited || module->functions.items[i]->removed;
    size_t done = 0;
    for (uint32_t i = 0; i < module->layout->symbols.count; i++) {
        const Original *original = module->layout->symbols.items[i];
        const Function *function = as_function(original->symbol);
        const Global *global = as_global(original->symbol);
        size_t start = (size_t)(original->source.data - module->source.data);
        write_source(writer, span_slice(module->source, done, start));
        done = start + original->source.length;
        if (function && !function->removed)
            write_function(writer, function);
        else if (global && !global->removed)
            write_global(writer, global, original);
        else if (done < module->source.length && module->source.data[done] == '\n')
            done++;
    }
    write_source(writer, span_slice(module->source, done, module->source.length));
}

static void start_paragraph(Writer *writer, size_t start) {
    if (writer->out->length == start)
        return;
    write_line_break(writer);
    PUT(writer, "\n");
}

static void write_additions(Writer *writer, size_t start) {
    const Module *module = writer->module;
    bool first = true;
    for (uint32_t i = module->layout ? module->layout->global_count : 0; i < module->globals.count; i++) {
        if (module->globals.items[i]->removed)
            continue;
        if (first)
            start_paragraph(writer, start);
        first = false;
        write_global(writer, module->globals.items[i], NULL);
        PUT(writer, "\n");
    }
    for (uint32_t i = module->layout ? module->layout->function_count : 0; i < module->functions.count; i++) {
        if (module->functions.items[i]->removed)
            continue;
        start_paragraph(writer, start);
        write_function(writer, module->functions.items[i]);
        PUT(writer, "\n");
    }
    if (module->footer.count)
        start_paragraph(writer, start);
    for (uint32_t i = 0; i < module->footer.count; i++) {
        buffer_append(writer->out, module->footer.items[i]);
        write_line_break(writer);
    }
}

void text_write(const Module *module, Buffer *out) {
    Writer writer = {.out = out, .module = module};
    const Layout *layout = module->layout;
    size_t start = out->length;
    buffer_append(out, module->header);
    if (module->header.length)
        write_line_break(&writer);
    if (!layout || !layout->data_layout.data)
        write_target(&writer, "target datalayout = \"", module->data_layout);
    if (!layout || !layout->triple.data)
        write_target(&writer, "target triple = \"", module->triple);
    if (layout)
        write_source_with_changes(&writer);
    write_additions(&writer, start);
    arena_free(&writer.scratch);
    arena_free(&writer.lasting);
}
