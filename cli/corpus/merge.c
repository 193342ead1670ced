/* phistress corpus add and merge. */
#include "campaign/store/merge.h"
#include "campaign/report/publish.h"
#include "cli/corpus/commands.h"
#include "core/base/figure.h"
#include "core/base/file.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { SHOWN_SKIPS = 10 };

static const Option names_table[] = {
    {"ignore-names", NULL, "files that differ only in names and comments are duplicates too", .kind = OPTION_FLAG},
    {0},
};

typedef bool Adder(Merge *merge, const char *path, Diagnostic *diagnostic);

static bool holds_findings(const char *path) {
    Arena arena = {0};
    bool holds = store_is_at(path) || findings_load(&arena, path, &(Findings){0}, &(Strings){0}, &(Diagnostic){0});
    arena_free(&arena);
    return holds;
}

static bool merge_path(Merge *merge, const char *path, Diagnostic *diagnostic) {
    return (holds_findings(path) ? merge_directory : merge_inputs)(merge, path, diagnostic);
}

/* All sources are checked first, so that a mistyped one leaves no output behind and nothing half merged. */
static bool check_sources(Strings sources, Diagnostic *diagnostic) {
    for (uint32_t i = 0; i < sources.count; i++) {
        if (access(sources.items[i], R_OK) != 0)
            return diagnostic_fail(diagnostic, "cannot read %s: %s", sources.items[i], strerror(errno));
        if (store_is_at(sources.items[i]) && !store_check_format(sources.items[i], diagnostic))
            return false;
    }
    return true;
}

static bool add_all(Merge *merge, Strings sources, Adder *add, Diagnostic *diagnostic) {
    char resolved[PATH_MAX];
    for (uint32_t i = 0; i < sources.count; i++) {
        bool itself = realpath(sources.items[i], resolved) && strcmp(resolved, merge->store->directory) == 0;
        if (!itself && !add(merge, sources.items[i], diagnostic))
            return false;
    }
    return true;
}

static bool write_report(Arena *arena, const Store *store, Diagnostic *diagnostic) {
    Monitor *monitor = monitor_open(NULL, NULL, diagnostic);
    Buffer page = {0};
    bool written =
        monitor &&
        publish(arena, monitor, (PublishOptions){.directory = store->directory}, &page, &(Strings){0}, diagnostic) &&
        file_replace(arena_printf(arena, "%s/" STORE_REPORT, store->directory), buffer_span(&page), 0, diagnostic);
    if (monitor)
        monitor_close(monitor);
    buffer_free(&page);
    return written;
}

static int tell(const Merge *merge, const char *directory) {
    for (uint32_t i = 0; i < merge->skipped.count && i < SHOWN_SKIPS; i++)
        command_note("skipping %s", merge->skipped.items[i]);
    if (merge->skipped.count > SHOWN_SKIPS)
        command_note("skipping %u more", merge->skipped.count - SHOWN_SKIPS);
    command_note("%s: %s new input%s, %s already there", directory, figure_count(merge->new_inputs).text,
                 figure_plural(merge->new_inputs), figure_count(merge->known_inputs).text);
    if (merge->new_findings + merge->known_findings)
        command_note("%s: %s new finding%s, %s already there", directory, figure_count(merge->new_findings).text,
                     figure_plural(merge->new_findings), figure_count(merge->known_findings).text);
    return STATUS_DONE;
}

static int run_with(Invocation *invocation, Adder *add) {
    const char *directory = NULL;
    Store store;
    Merge merge = {invocation->arena, .store = &store};
    OptionGroup groups[] = {{corpus_output_table, &directory}, {names_table, &merge.ignore_names}};
    if (!command_parse(invocation, groups, COUNT_OF(groups)))
        return invocation->status;
    Strings sources = invocation->operands;
    if (sources.count < (directory ? 1 : 2))
        return command_misused(invocation, "name what to add, and with -o the campaign directory to add it to");
    if (!directory) {
        directory = *sources.items++;
        sources.count--;
    }
    Diagnostic diagnostic;
    if (!check_sources(sources, &diagnostic))
        return command_report(NULL, &diagnostic);
    bool done = store_open(invocation->arena, &store, directory, &diagnostic) &&
                add_all(&merge, sources, add, &diagnostic) &&
                (add != merge_path || write_report(invocation->arena, &store, &diagnostic));
    if (done)
        merge_sync(&merge);
    store_close(&store);
    for (uint32_t i = 0; i < store.notes.count; i++)
        command_note("%s", store.notes.items[i]);
    return done ? tell(&merge, directory) : command_report(NULL, &diagnostic);
}

static int run_add(Invocation *invocation) { return run_with(invocation, merge_inputs); }
static int run_merge(Invocation *invocation) { return run_with(invocation, merge_path); }

const Command corpus_add = {
    .name = "corpus add",
    .usage = "PATH... -o DIR",
    .summary = "Add files of IR, or those below directories, to a campaign's corpus.\n"
               "Without -o, DIR is the first operand.",
    .run = run_add,
};

const Command corpus_merge = {
    .name = "corpus merge",
    .usage = "SOURCE_DIR... -o DIR",
    .summary = "Join the inputs and findings of several campaigns, such as shards.\n"
               "Without -o, DIR is the first operand.",
    .run = run_merge,
};
