/* phistress convert: one file to another dialect or language. */
#include "cli/common/command.h"
#include "cli/common/input.h"
#include "core/emit/emit.h"
#include "core/text/backport.h"
#include "core/text/upgrade.h"

typedef struct {
    const char *emit, *dialect, *output;
} ConvertOptions;

static const Option options[] = {
    {"emit", "L", language_help, OPTION_TEXT, .offset = offsetof(ConvertOptions, emit)},
    {"dialect", "D", "the dialect of .ll to write: ptr, typed or legacy", OPTION_TEXT,
     .offset = offsetof(ConvertOptions, dialect)},
    {"output", "PATH", "write here rather than to standard output", OPTION_TEXT,
     .offset = offsetof(ConvertOptions, output), .letter = 'o'},
    {0},
};

/* The text as LLVM 22 reads it, whether it is older or newer. */
static Span upgraded(Arena *arena, const char *path, Span text) {
    Buffer out = {0};
    Strings losses = {0};
    text_upgrade(arena, text, &out, &losses);
    text = text_backport(arena, buffer_take(arena, &out), &losses);
    for (uint32_t i = 0; i < losses.count; i++)
        command_note("%s: %s", path, losses.items[i]);
    return text;
}

/* Other dialects and languages are all made from LLVM 22's ptr dialect, and from a module that is valid. */
static Module *valid_ptr_module(const char *path, Module *module) {
    Arena *arena = module->arena;
    Span text = module->source;
    if (module->dialect != DIALECT_PTR || !span_equal(text_backport(arena, text, NULL), text))
        module = input_read(arena, path, &(Source){.text = upgraded(arena, path, text)});
    Fault fault;
    if (!module || verify_module(module, &fault))
        return module;
    input_report_fault(path, &fault);
    return NULL;
}

static int translate(const char *path, Module *module, const Language *language, Dialect dialect, const char *output) {
    Buffer out = {0};
    Diagnostic diagnostic;
    module = valid_ptr_module(path, module);
    if (!module)
        return STATUS_BAD_INPUT;
    bool done = language ? language->write(module->arena, module, &out, &diagnostic)
                         : text_write_as(module, dialect, &out, &diagnostic);
    int status = done ? command_write(output, buffer_span(&out)) : command_report(path, &diagnostic);
    buffer_free(&out);
    return status;
}

/* The result is read back as a check: if our own reader cannot follow it, LLVM is unlikely to. */
static int upgrade(Arena *arena, const char *path, Span text, const char *output) {
    text = upgraded(arena, path, text);
    const Module *module = text_read(arena, text, &(Diagnostic){0});
    for (uint32_t i = 0; module && i < module->functions.count; i++) {
        const Function *function = module->functions.items[i];
        if (function->frozen)
            command_note("%s: LLVM may still reject @%.*s: %s", path, SPAN_ARGS(function->value.name),
                         function->frozen->message);
    }
    return command_write(output, text);
}

/* A file that needed cleaning before it could be read is returned as it was saved. */
static int copy(const Source *source, const Module *module, const ConvertOptions *chosen) {
    if (!chosen->emit && !chosen->dialect && !source->from_bitcode && !span_equal(source->text, source->bytes))
        return command_write(chosen->output, source->bytes);
    Buffer out = {0};
    text_write(module, &out);
    int status = command_write(chosen->output, buffer_span(&out));
    buffer_free(&out);
    return status;
}

static int run_convert(Invocation *invocation) {
    ConvertOptions chosen = {0};
    if (!command_parse(invocation, &(OptionGroup){options, &chosen}, 1))
        return invocation->status;
    if (invocation->operands.count != 1)
        return command_misused(invocation, "name one file");
    Diagnostic diagnostic;
    Dialect dialect = DIALECT_PTR;
    const Language *language = language_named(chosen.emit ? chosen.emit : "llvm", &diagnostic);
    if (!language || (chosen.dialect && !dialect_parse(chosen.dialect, &dialect, &diagnostic)))
        return command_misused(invocation, "%s", diagnostic.message);
    bool is_llvm = language_is_llvm(language->name);
    if (chosen.dialect && !is_llvm)
        return command_misused(invocation, "--dialect applies only to --emit llvm");

    const char *path = invocation->operands.items[0];
    Source source;
    if (!input_load(invocation->arena, path, &source))
        return STATUS_BAD_INPUT;
    if (source.is_excerpt && !chosen.emit && !chosen.dialect) {
        command_note("%s: this is an excerpt, not whole IR, and is copied as it is", path);
        return command_write(chosen.output, source.bytes);
    }
    bool is_partial;
    Module *module = input_read_partial(invocation->arena, path, &source, &is_partial);
    if (!module)
        return STATUS_BAD_INPUT;
    if (chosen.dialect && dialect == DIALECT_PTR)
        return upgrade(invocation->arena, path, source.text, chosen.output);
    if (is_llvm && (!chosen.dialect || dialect == module->dialect))
        return copy(&source, module, &chosen);
    return is_partial ? STATUS_BAD_INPUT : translate(path, module, is_llvm ? NULL : language, dialect, chosen.output);
}

const Command command_convert = {
    .name = "convert",
    .usage = "FILE [--emit L] [--dialect D] [-o PATH]",
    .summary = "Upgrade old syntax, change the dialect, or translate to another language.",
    .run = run_convert,
};
