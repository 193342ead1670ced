/* lit.cfg.py, with which exported tests run outside LLVM's tree. */
#include "campaign/export/export.h"

#include "core/base/file.h"
#include "core/base/resource.h"
#include "core/emit/emit.h"
#include "harness/catalog/emulators.h"

static const char configuration[] =
    "# Run these tests with: lit -v DIRECTORY. Each fails while its bug is there. LLVM_BIN names another LLVM's\n"
    "# bin directory. A test whose tools are missing is unsupported.\n"
    "import glob\n"
    "import os\n"
    "import subprocess\n"
    "import tempfile\n"
    "\n"
    "import lit.formats\n"
    "\n"
    "named = os.environ.get(\"LLVM_BIN\")\n"
    "path = [named or default_llvm, *os.environ.get(\"PATH\", \"\").split(os.pathsep), default_llvm]\n"
    "path += [*sorted(glob.glob(\"/usr/lib/llvm-*/bin\"), reverse=True), default_phistress]\n"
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
    "                              if not any(os.path.exists(os.path.join(place, tool)) for place in places)}\n"
    "config.available_features |= {\"no-\" + tool for tool in under_test if tool not in config.available_features}\n"
    "# An emulator, engine or linker that cannot start says nothing about a bug.\n"
    "for tool in config.available_features & helpers:\n"
    "    probe = [\"sh\", \"-c\", '\"$0\" --version', tool]\n"
    "    if subprocess.run(probe, env=config.environment, capture_output=True).returncode:\n"
    "        config.available_features.remove(tool)\n";

static void put_python_path(Buffer *out, const char *variable, Span path) {
    buffer_printf(out, "%s = b\"", variable);
    for (const char *at = path.data; at < span_end(path); at++)
        buffer_printf(out, *at >= ' ' && *at <= '~' && *at != '"' && *at != '\\' ? "%c" : "\\x%02x", (uint8_t)*at);
    buffer_puts(out, "\".decode(errors=\"surrogateescape\")\n");
}

FindingFile export_configuration(Arena *arena, const char *llvm_directory) {
    Buffer text = {0};
    const char *self = resource_executable(arena);
    put_python_path(&text, "default_llvm", span_or_empty(llvm_directory));
    put_python_path(&text, "default_phistress", self ? span_between(self, file_base_name(self)) : SPAN(""));
    buffer_puts(&text, "under_test = [");
    for (const Tool *tool = tool_table; tool < tool_table + tool_count; tool++)
        if (tool->from_llvm && tool->job != TOOL_LINKER)
            buffer_printf(&text, "\"%s\", ", tool->name);
    buffer_puts(&text, "]\nhelpers = {");
    for (const Tool *tool = tool_table; tool < tool_table + tool_count; tool++)
        if (tool->job == TOOL_LINKER || (tool->job == TOOL_ENGINE && !tool->lacks_version))
            buffer_printf(&text, "\"%s\", ", tool->name);
    for (const Emulator *emulator = emulator_table; emulator < emulator_table + emulator_count; emulator++)
        buffer_printf(&text, "\"%s\", ", emulator->program);
    buffer_printf(&text, "}\n\n%sconfig.suffixes = {", configuration);
    const Language *language;
    for (size_t index = 0; (language = language_at(index)); index++)
        if (language->comment)
            buffer_printf(&text, "%s\"%s\"", index ? ", " : "", strrchr(language->extension, '.'));
    buffer_puts(&text, "}\n");
    return (FindingFile){"lit.cfg.py", buffer_take(arena, &text)};
}
