/* repro.sh, in POSIX shell. */
#include "harness/repro/parts.h"

#include "core/base/file.h"
#include "harness/oracle/oracle.h"

#include <ctype.h>

static void write_variable(const char *tool, Buffer *out) {
    buffer_puts(out, "TOOL_");
    for (const char *at = file_base_name(tool); *at; at++)
        buffer_putc(out, (char)(isalnum((unsigned char)*at) ? toupper(*at) : '_'));
}

static void write_tool(const Recipe *recipe, const Toolchain *toolchain, const char *tool, Buffer *out) {
    Arena arena = {0};
    const char *path = recipe_find_tool(&arena, recipe, toolchain, tool);
    write_variable(tool, out);
    buffer_puts(out, "=$(locate \"${");
    write_variable(tool, out);
    buffer_puts(out, ":-");
    if (tool_belongs_to_llvm(tool))
        buffer_printf(out, "${LLVM_BIN:+$LLVM_BIN/%s}", tool);
    buffer_puts(out, "}\" ");
    script_word(path ? path : tool, out);
    if (tool_belongs_to_llvm(tool))
        buffer_printf(out, " %s-%u", tool, toolchain->llvm_version);
    buffer_putc(out, ' ');
    script_word(file_base_name(tool), out);
    buffer_puts(out, ") || exit 125\n");
    arena_free(&arena);
}

static void write_matcher(const char *name, const char *const *messages, Buffer *out) {
    buffer_printf(out, "%s() {\n    grep -qF", name);
    for (size_t index = 0; messages[index]; index++) {
        buffer_puts(out, index && index % 3 == 0 ? " \\\n        -e " : " -e ");
        script_word(messages[index], out);
    }
    buffer_puts(out, " log\n}\n");
}

static const char locate_function[] =
    "# The program that was asked for, if one was; otherwise the first of the others that exists.\n"
    "locate() {\n"
    "    if [ -n \"$1\" ]; then set -- \"$1\"; else shift; fi\n"
    "    for tool; do\n"
    "        case $tool in /*) ;; */*) tool=$PWD/$tool ;; *) tool=$(command -v -- \"$tool\") ;; esac\n"
    "        [ -x \"$tool\" ] && printf '%s\\n' \"$tool\" && return\n"
    "    done\n"
    "    printf 'cannot find %s\\n' \"$1\" >&2\n"
    "    return 1\n"
    "}\n";

/* The shell's test of $status and log for the bug, in a step that is under test; empty if it shows elsewhere. */
static const char *bug_test(const Repro *repro) {
    switch (repro->kind) {
    case FINDING_HANG:
        return strstr(repro->signature, HANG_FLOOD)
                   ? "[ $status = 153 ] || [ \"$(wc -c <log)\" -ge $((blocks * 512)) ]"
                   : "[ $status = 124 ] || [ $status = 137 ] || [ $status = 152 ] || grep -q 'Killed signal' log";
    case FINDING_SLOW: return "[ $status = 124 ] || [ $status = 137 ] || [ $status = 152 ]";
    case FINDING_MEMORY: return "[ $status != 0 ]";
    case FINDING_ACCEPTS_INVALID: return "[ $status = 0 ]";
    case FINDING_WRONG_RESULT:
    case FINDING_REJECTS_VALID: return "";
    case FINDING_VERIFIER:
        return "[ $status != 0 ] && { faulted || grep -q -e 'see current operation' -e 'Trip Count' log; }";
    default: return "[ $status -gt 128 ] && [ $status != 137 ] || { [ $status != 0 ] && faulted; }";
    }
}

static void write_compile(const Repro *repro, const char *test, Buffer *out) {
    buffer_printf(out,
                  "compile() {\n    tries=%u\n    while [ $((tries -= 1)) -ge 0 ]; do\n        attempt \"$@\"\n"
                  "        if [ $status != 0 ] && misused; then exit 125; fi\n",
                  script_tries(repro));
    if (*test)
        buffer_printf(out, "        if %s; then exit 1; fi\n", test);
    buffer_puts(out, "    done\n    [ $status = 0 ] || exit \"$on_error\"\n}\n");
}

static void write_functions(const Repro *repro, Buffer *out) {
    Limits limits = limits_complete(repro->limits);
    bool asleep = repro->kind == FINDING_HANG && strstr(repro->signature, HANG_ASLEEP);
    unsigned long cpu =
        whole_seconds(limits.cpu_seconds) * (repro->kind == FINDING_HANG || repro->kind == FINDING_SLOW ? 1 : 3);
    buffer_printf(out, "blocks=%llu\nattempt() {\n    (\n        ulimit -c 0; ulimit -f $blocks; ulimit -t %lu\n",
                  (unsigned long long)limits.output / 512, cpu);
    if (repro->kind == FINDING_MEMORY)
        buffer_printf(out, "        ulimit -d %llu\n", (unsigned long long)limits.memory / 1024);
    buffer_printf(out, "        exec timeout -k 5 %lu \"$@\"\n    ) >log 2>&1 </dev/null\n",
                  asleep ? whole_seconds(limits.wall_seconds) : 20 * cpu + 60);
    buffer_puts(
        out, "    status=$?\n    tail -c 65536 log >&2\n    [ $status != 126 ] && [ $status != 127 ] || exit 125\n}\n");
    const char *test = bug_test(repro);
    if (strstr(test, "faulted"))
        write_matcher("faulted", oracle_internal_errors, out);
    write_matcher("misused", oracle_usage_errors, out);
    write_compile(repro, test, out);
    if (!recipe_needs_answer(repro->recipe))
        return;
    bool prints = VECTOR_LAST(repro->recipe->steps).role == STEP_PRINT;
    buffer_printf(out, "check() {\n    attempt \"$@\"\n    [ $status = 0 ]%s || exit 1\n}\n",
                  prints ? " && [ \"$(cat log)\" = 0 ]" : "");
}

static void write_file(const SupportFile *file, Buffer *out) {
    buffer_puts(out, "printf %s ");
    script_word(file->text, out);
    buffer_puts(out, " > ");
    script_word(file->name, out);
    buffer_putc(out, '\n');
}

static void write_script_step(const Repro *repro, uint32_t index, const char *file, Buffer *out) {
    const Step *step = &repro->recipe->steps.items[index];
    bool helper = step->role == STEP_SETUP || step->role == STEP_LINK;
    if (step->role == STEP_REREAD && repro->kind == FINDING_REJECTS_VALID)
        buffer_puts(out, "on_error=1\n");
    buffer_puts(out, helper ? "" : step_runs_case(step) ? "check " : "compile ");
    Arena arena = {0};
    Strings words = step_words(&arena, step, file);
    if (step_runs_output(step)) {
        script_word(words.items[0], out);
    } else {
        buffer_puts(out, "\"$");
        write_variable(words.items[0], out);
        buffer_putc(out, '"');
    }
    script_arguments(words, out);
    script_redirection(step, out);
    buffer_puts(out, helper ? " || exit 125\n" : "\n");
    arena_free(&arena);
}

void script_repro(const Repro *repro, const Toolchain *toolchain, const char *file, Buffer *out) {
    const Recipe *recipe = repro->recipe;
    const char *extension = recipe_extension(recipe);
    buffer_puts(out, "#!/bin/sh\n# ");
    for (const char *at = repro->signature; *at; at++)
        buffer_putc(out, (char)(*at == '\n' ? ' ' : *at));
    buffer_puts(
        out,
        "\n#\n# usage: repro.sh [CASE]\n# Exits 1 if the bug is there, 0 if it is fixed, and 125 if it cannot tell.\n"
        "# LLVM_BIN names the bin directory of another LLVM, and each TOOL_ variable below another program.\n\n");
    buffer_puts(out, locate_function);
    for (uint32_t index = 0; index < recipe->steps.count; index++)
        if (script_first_uses_tool(recipe, index))
            write_tool(recipe, toolchain, recipe->steps.items[index].words.items[0], out);
    buffer_printf(out, "\non_error=%d\n", script_may_reject(recipe, &recipe->steps.items[0]) ? 0 : 125);
    write_functions(repro, out);
    buffer_puts(out, "\n[ $# -gt 0 ] || set -- \"$(dirname -- \"$0\")\"/");
    script_word(file, out);
    buffer_printf(out,
                  "\nwork=$(mktemp -d) || exit 125\ntrap 'rm -rf \"$work\"' EXIT\ntrap 'exit 125' HUP INT TERM\n"
                  "cp -- \"$1\" \"$work/case%s\" && cd \"$work\" || exit 125\nexport LC_ALL=C TMPDIR=\"$work\"\n",
                  extension);
    for (uint32_t index = 0; index < recipe->files.count; index++)
        write_file(&recipe->files.items[index], out);
    buffer_putc(out, '\n');
    Buffer name = {0};
    buffer_printf(&name, "case%s", extension);
    for (uint32_t index = 0; index < recipe->steps.count; index++)
        write_script_step(repro, index, buffer_string(&name), out);
    buffer_puts(out, "exit 0\n");
    buffer_free(&name);
}
