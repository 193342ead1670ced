#include "campaign/report/export.h"
#include "campaign/triage/record.h"
#include "core/base/escape.h"
#include "core/base/figure.h"
#include "core/base/file.h"
#include "core/base/version.h"
#include "harness/repro/script.h"

enum { SHOWN_LOG_LINES = 40, LONGEST_LOG_LINE = 200, LARGEST_SHOWN_CASE = 48 << 10 };

static const char *const symptoms[FINDING_KIND_COUNT] = {
    [FINDING_CRASH] = "The compiler crashes on the case below.",
    [FINDING_VERIFIER] = "The case below is valid, but the compiler's own verifier rejects what a pass makes of it.",
    [FINDING_WRONG_RESULT] = "The program below is miscompiled: it has no undefined behaviour, and must return 0.",
    [FINDING_HANG] = "The compiler does not finish on the case below.",
    [FINDING_MEMORY] = "The compiler uses memory without bound on the case below.",
    [FINDING_SLOW] = "The compiler's time or memory grows faster than its input on cases of the shape below.",
    [FINDING_ACCEPTS_INVALID] = "The case below is not valid IR, and LLVM accepts it.",
    [FINDING_REJECTS_VALID] = "LLVM accepts the case below, and then cannot read what it writes for it.",
};

static const char configuration[] =
    "# Run these tests with: lit -v DIRECTORY. Each fails while its bug is there. LLVM_BIN names another LLVM's\n"
    "# bin directory. A test whose tools are missing is unsupported.\n"
    "import glob\n"
    "import os\n"
    "import tempfile\n"
    "\n"
    "import lit.formats\n"
    "\n"
    "named = os.environ.get(\"LLVM_BIN\")\n"
    "path = [named or default_llvm, *os.environ.get(\"PATH\", \"\").split(os.pathsep), default_llvm]\n"
    "path += sorted(glob.glob(\"/usr/lib/llvm-*/bin\"), reverse=True)\n"
    "path = [os.path.abspath(directory) for directory in path if os.path.isdir(directory)]\n"
    "config.name = \"phistress\"\n"
    "config.test_format = lit.formats.ShTest()\n"
    "config.excludes = [\"Output\"]\n"
    "config.environment[\"PATH\"] = os.pathsep.join(path)\n"
    "config.environment[\"HOME\"] = os.environ.get(\"HOME\", tempfile.gettempdir())\n"
    "for directory in path:\n"
    "    if os.access(directory, os.R_OK):\n"
    "        config.available_features.update(os.listdir(directory))\n"
    "# A linker may come from another LLVM, but no tool under test may.\n"
    "places = [named] if named else [default_llvm, *os.environ.get(\"PATH\", \"\").split(os.pathsep)]\n"
    "config.available_features -= {tool for tool in under_test\n"
    "                              if not any(os.path.exists(os.path.join(place, tool)) for place in places)}\n";

FindingFile export_configuration(Arena *arena, const char *llvm_directory) {
    Buffer text = {0};
    buffer_puts(&text, "default_llvm = b\"");
    for (const char *at = llvm_directory; at && *at; at++)
        buffer_printf(&text, *at >= ' ' && *at <= '~' && *at != '"' && *at != '\\' ? "%c" : "\\x%02x", (uint8_t)*at);
    buffer_puts(&text, "\".decode(errors=\"surrogateescape\")\nunder_test = [");
    for (const Tool *tool = tool_table; tool < tool_table + tool_count; tool++)
        if (tool->from_llvm && tool->job != TOOL_LINKER)
            buffer_printf(&text, "\"%s\", ", tool->name);
    buffer_printf(&text, "]\n\n%sconfig.suffixes = {", configuration);
    const Language *language;
    for (size_t index = 0; (language = language_at(index)); index++)
        if (language->comment)
            buffer_printf(&text, "%s\"%s\"", index ? ", " : "", language->extension);
    buffer_puts(&text, "}\n");
    return (FindingFile){"lit.cfg.py", buffer_take(arena, &text)};
}

const char *export_common_llvm(Arena *arena, Findings findings) {
    const char *common = NULL;
    for (uint32_t i = 0; i < findings.count; i++) {
        const Recipe *recipe = record_recipe(arena, findings.items[i], &(Diagnostic){0});
        if (!recipe || !recipe->llvm)
            continue;
        if (common && strcmp(common, recipe->llvm) != 0)
            return NULL;
        common = recipe->llvm;
    }
    return common && file_exists(arena_printf(arena, "%s/opt", common)) ? common : NULL;
}

/* A copy that keeps only those of the user's own binaries which are still there, and which a bare name would miss. */
static const Recipe *with_tools_in_use(Arena *arena, const Toolchain *toolchain, const Recipe *recipe) {
    Recipe *copy = recipe_copy(arena, recipe);
    copy->tools.count = 0;
    for (uint32_t i = 0; i < recipe->tools.count; i++) {
        const char *name = recipe->tools.items[i].name, *path = recipe_find_tool(arena, recipe, toolchain, name);
        const char *usual = toolchain_find(arena, toolchain, name);
        if (path && (!usual || strcmp(path, usual) != 0))
            VECTOR_PUSH(arena, copy->tools, (ToolPath){name, path});
    }
    return copy;
}

static Span test_text(Arena *arena, const Finding *finding, const Recipe *recipe, Span input) {
    Buffer text = {0};
    script_lit(&(Repro){recipe, record_failure(finding), record_limits(finding, (Limits){0})}, &text);
    buffer_putc(&text, '\n');
    buffer_append(&text, input);
    return buffer_take(arena, &text);
}

static void put_log(Arena *arena, Buffer *out, const Finding *finding) {
    Span log = finding_log(arena, finding), line;
    Buffer shown = {0};
    if (log.length == 0)
        return;
    for (int lines = 0; span_next_field(&log, '\n', &line); lines++) {
        if (lines == SHOWN_LOG_LINES) {
            buffer_puts(&shown, "[...]\n");
            break;
        }
        buffer_append(&shown, span_slice(line, 0, line.length < LONGEST_LOG_LINE ? line.length : LONGEST_LOG_LINE));
        buffer_putc(&shown, '\n');
    }
    buffer_puts(out, "\n## Output\n\n");
    escape_markdown_block(out, "text", buffer_take(arena, &shown));
}

static void put_remarks(Buffer *out, const Finding *finding) {
    if (finding->kind == FINDING_HANG || finding->kind == FINDING_SLOW)
        buffer_printf(out, " The limit was %s.", figure_duration((double)finding->time_limit).text);
    if (finding->kind == FINDING_MEMORY)
        buffer_printf(out, " The limit was %s MB.", figure_count(finding->memory_limit >> 20).text);
    if (finding->intermittent)
        buffer_puts(out, " It does not fail on every run, which suggests a fault of memory.");
    if (finding->non_default)
        buffer_puts(out, " It was found with options that are not the default.");
    if (finding->compiler) {
        buffer_puts(out, "\n\nVersion: ");
        escape_markdown_span(out, span_of(finding->compiler));
    }
    if (finding->pass) {
        buffer_puts(out, "\n\nPass: ");
        escape_markdown_span(out, span_of(finding->pass));
    }
}

static void put_file(Buffer *out, const char *name, const char *language, Span text) {
    buffer_putc(out, '\n');
    escape_markdown_span(out, span_of(name));
    buffer_puts(out, ":\n\n");
    if (text.length <= LARGEST_SHOWN_CASE)
        escape_markdown_block(out, language, text);
    else
        buffer_puts(out, "It is too large to show; attach the test of the same name as this report.\n");
}

static Span report_text(Arena *arena, const Finding *finding, const Recipe *recipe, Span input) {
    const char *extension = recipe_extension(recipe), *file = arena_printf(arena, "case%s", extension);
    Buffer text = {0}, command = {0};
    buffer_puts(&text, "# ");
    escape_markdown_span(&text, span_of(finding->signature));
    buffer_printf(&text, "\n\n%s", symptoms[finding->kind]);
    put_remarks(&text, finding);
    buffer_puts(&text, "\n\n## To reproduce\n\n");
    script_command(recipe, file, &command);
    escape_markdown_block(&text, "sh", buffer_take(arena, &command));
    put_file(&text, file, language_is_llvm(recipe->language) ? "llvm" : extension + 1, input);
    for (uint32_t i = 0; i < recipe->files.count; i++)
        put_file(&text, recipe->files.items[i].name, "text", span_of(recipe->files.items[i].text));
    put_log(arena, &text, finding);
    buffer_printf(&text, "\nA fuzzer, phistress " PHISTRESS_VERSION ", made this case%s.\n",
                  finding_file(arena, finding, "reduced") ? " and reduced it" : "");
    return buffer_take(arena, &text);
}

bool export_finding(Arena *arena, const Toolchain *toolchain, const Finding *finding, Export *exported,
                    Diagnostic *diagnostic) {
    Reduction run;
    Buffer translation = {0};
    if (!record_load(arena, finding, &run, diagnostic))
        return false;
    bool translated = recipe_translate(run.recipe, run.text, &translation, diagnostic);
    Span input = buffer_take(arena, &translation);
    Span stored;
    if (record_translation(arena, finding, run.recipe, &stored))
        input = stored;
    else if (!translated)
        return false;
    const char *id = finding_id(arena, finding);
    exported->test = (FindingFile){arena_printf(arena, "%s%s", id, recipe_extension(run.recipe)),
                                   test_text(arena, finding, with_tools_in_use(arena, toolchain, run.recipe), input)};
    exported->report = (FindingFile){arena_printf(arena, "%s.md", id), report_text(arena, finding, run.recipe, input)};
    return true;
}
