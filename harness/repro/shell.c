/* repro.sh, in POSIX shell. */
#include "harness/repro/parts.h"

#include "core/base/escape.h"
#include "core/base/file.h"
#include "core/ir/answer.h"
#include "harness/oracle/rules.h"

#include <ctype.h>

enum { GENEROUS_CPU_MULTIPLE = 3, WALL_MULTIPLE = 20, SPARE_WALL_SECONDS = 60 };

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
    if (!tool_belongs_to_llvm(tool))
        buffer_puts(out, "}\" ");
    else if (recipe_tests_tool(recipe, tool))
        buffer_printf(out, "${LLVM_BIN:+$LLVM_BIN/%s}}\" ", tool);
    else /* LLVM_BIN is only the first place to look */
        buffer_printf(out, "}\" ${LLVM_BIN:+\"$LLVM_BIN/%s\"} ", tool);
    script_word(path ? path : tool, out);
    if (tool_belongs_to_llvm(tool))
        buffer_printf(out, " %s-%u", tool, toolchain->llvm_version);
    buffer_putc(out, ' ');
    script_word(file_base_name(tool), out);
    buffer_puts(out, ") || exit 125\n");
    arena_free(&arena);
}

static const char locate_function[] =
    "# The program that was asked for, if one was; otherwise the first of the others that exists.\n"
    "locate() {\n"
    "    if [ -n \"$1\" ]; then set -- \"$1\"; else shift; fi\n"
    "    for tool; do\n"
    "        case $tool in /*) ;; */*) tool=$PWD/$tool ;; *) tool=$(command -v -- \"$tool\") ;; esac\n"
    "        [ -f \"$tool\" ] && [ -x \"$tool\" ] && printf '%s\\n' \"$tool\" && return\n"
    "    done\n"
    "    printf 'cannot find %s\\n' \"$1\" >&2\n"
    "    return 1\n"
    "}\n";

/* Runs a command under the limits, with its output in `log`. Unless the bug is one of time, the limit on that is
 * generous, for a slower machine or a debug build. */
static void write_attempt(const Repro *repro, Buffer *out) {
    Limits limits = limits_complete(repro->limits);
    unsigned long cpu = whole_seconds(limits.cpu_seconds) * (repro_is_timed(repro) ? 1 : GENEROUS_CPU_MULTIPLE);
    unsigned long wall =
        repro_hangs(repro, HANG_ASLEEP) ? whole_seconds(limits.wall_seconds) : WALL_MULTIPLE * cpu + SPARE_WALL_SECONDS;
    buffer_printf(out, "\nattempt() {\n    (\n        ulimit -c 0; ulimit -f %llu; ulimit -t %lu\n",
                  (unsigned long long)limits.output / 512, cpu);
    if (repro->failure.kind == FINDING_MEMORY)
        buffer_printf(out, "        ulimit -d %llu\n", (unsigned long long)limits.memory / 1024);
    buffer_printf(out,
                  "        exec timeout -k 5 %lu \"$@\"\n    ) >log 2>&1 </dev/null\n"
                  "    status=$?\n    tail -c 65536 log >&2\n}\n",
                  wall);
    buffer_printf(out,
                  "\n# check JUDGE COMMAND...: a failure may depend on where memory lies, so one run may not show it.\n"
                  "check() {\n    judge=$1 tries=%u refused= unsure=\n    shift\n"
                  "    while [ $((tries -= 1)) -ge 0 ]; do attempt \"$@\"; $judge; done\n"
                  "    [ -z \"$unsure\" ] || exit 125\n    [ -z \"$refused\" ] || exit 0\n}\n",
                  failure_tries(&repro->failure, repro->recipe));
}

/* An emulator or an engine that fails without a word looks like a program that does, unless it cannot even give its
 * version. */
static void write_start_check(const Step *step, Buffer *out) {
    ToolJob job = step_tool(step)->job;
    if (step_runs_case(step) && !step_tool(step)->lacks_version && (job == TOOL_EMULATOR || job == TOOL_ENGINE)) {
        buffer_printf(out, "case $status in 0 | %d) ;; *) timeout 60 \"$", ANSWER_MISMATCH_STATUS);
        write_variable(step->words.items[0], out);
        buffer_puts(out, "\" --version >version 2>&1 </dev/null || exit 125 ;; esac\n    ");
    }
}

static void write_judges(const Repro *repro, Buffer *out) {
    static const JudgeStyle style = {{[SCRIPT_GO_ON] = ":",
                                      [SCRIPT_BUG] = "exit 1",
                                      [SCRIPT_FIXED] = "refused=1",
                                      [SCRIPT_CANNOT_TELL] = "unsure=1"},
                                     "\n    ",
                                     " ||\n        ",
                                     " \\\n           "};
    buffer_puts(out, "\n# Each step's judge reads its status and its output as phistress does.");
    for (uint32_t index = 0; index < repro->recipe->steps.count; index++) {
        if (!step_is_under_test(&repro->recipe->steps.items[index]))
            continue;
        buffer_printf(out, "\njudge_%u() {\n    ", index + 1);
        write_start_check(&repro->recipe->steps.items[index], out);
        script_judge(repro, index, &style, out);
        buffer_puts(out, "\n}\n");
    }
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
    if (step_is_under_test(step))
        buffer_printf(out, "check judge_%u ", index + 1);
    buffer_puts(out, step->role == STEP_COMPARE ? "attempt " : "");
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
    if (step->role == STEP_COMPARE)
        buffer_puts(out, "\ncase $status in 0) ;; 1) exit 1 ;; *) exit 125 ;; esac\n");
    else
        buffer_puts(out, step_is_under_test(step) ? "\n" : " || exit 125\n");
    arena_free(&arena);
}

static void write_heading(const Repro *repro, const char *file, Buffer *out) {
    Buffer command = {0};
    script_command(repro->recipe, file, &command);
    buffer_puts(out, "#!/bin/sh\n# ");
    escape_line(out, span_of(repro->failure.signature));
    buffer_puts(out, "\n#\n#     ");
    escape_line(out, buffer_span(&command));
    if (recipe_ends_with_comparison(repro->recipe))
        buffer_puts(out, "\n#\n# " COMPARISON_REMARK);
    buffer_puts(
        out,
        "\n#\n# usage: repro.sh [CASE]\n# Exits 1 if the bug is there, 0 if it is fixed, and 125 if it cannot tell.\n"
        "# LLVM_BIN names the bin directory of another LLVM, and each TOOL_ variable below another program.\n\n");
    buffer_free(&command);
}

void script_repro(const Repro *repro, const Toolchain *toolchain, const char *file, Buffer *out) {
    const Recipe *recipe = repro->recipe;
    const char *extension = recipe_extension(recipe);
    write_heading(repro, file, out);
    buffer_puts(out, locate_function);
    for (uint32_t index = 0; index < recipe->steps.count; index++)
        if (script_first_uses_tool(recipe, index))
            write_tool(recipe, toolchain, recipe->steps.items[index].words.items[0], out);
    write_attempt(repro, out);
    write_judges(repro, out);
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
