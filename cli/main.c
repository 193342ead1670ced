/* The phistress program: finds the command and runs it. */
#include "cli/common/command.h"
#include "core/base/version.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

static const Command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "cli/commands.def"
#undef COMMAND
};

static void print_overview(FILE *stream) {
    fputs("usage: phistress COMMAND [ARGUMENT...]\n\n"
          "Generates, mutates and fuzzes phi-heavy LLVM IR.\n\ncommands:\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *summary = commands[i]->summary;
        fprintf(stream, "  %-9s %.*s\n", commands[i]->name, (int)strcspn(summary, "\n"), summary);
    }
    fputs("\n'phistress COMMAND --help' lists a command's options; 'phistress --version' prints the version.\n"
          "Exit status: 0 done, 1 a check failed, 2 bad usage or unreadable input.\n",
          stream);
}

static int dispatch(Arena *arena, int count, char **words) {
    if (count < 2) {
        print_overview(stderr);
        return STATUS_BAD_INPUT;
    }
    Span first = span_of(words[1]);
    if (span_is(first, "--help") || span_is(first, "-h") || span_is(first, "help")) {
        print_overview(stdout);
        return STATUS_DONE;
    }
    if (span_is(first, "--version"))
        return command_write(NULL, SPAN("phistress " PHISTRESS_VERSION "\n"));
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        Invocation invocation = {commands[i], arena, .argument_count = count - 2, .arguments = words + 2};
        if (span_is(first, commands[i]->name))
            return commands[i]->run(&invocation);
    }
    return command_fail("unknown %s '%s' (see 'phistress --help')", words[1][0] == '-' ? "option" : "command",
                        words[1]);
}

int main(int count, char **words) {
    /* A closed pipe and a file-size limit become write errors, which get a message and a documented status. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    Arena arena = {0};
    int status = dispatch(&arena, count, words);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status != STATUS_BAD_INPUT)
        status = command_fail("cannot write to standard output: %s", strerror(errno));
    arena_free(&arena);
    return status;
}
