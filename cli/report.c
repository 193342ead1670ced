/* phistress report: writes a directory's report.html again. */
#include "campaign/report/publish.h"
#include "campaign/store/store.h"
#include "cli/common/command.h"

static const Option option_table[] = {
    {"output", "PATH", "where to write it, or - for standard output (DIR/report.html)", OPTION_TEXT, .letter = 'o'},
    {0},
};

static int run(Invocation *invocation) {
    Arena *arena = invocation->arena;
    PublishOptions options = {0};
    if (!command_parse(invocation, &(OptionGroup){option_table, &options.page}, 1))
        return invocation->status;
    if (invocation->operands.count != 1)
        return command_misused(invocation, "name one campaign directory, or a directory of findings");
    options.directory = invocation->operands.items[0];
    Diagnostic diagnostic;
    Monitor *monitor = monitor_open(NULL, NULL, &diagnostic);
    if (!monitor)
        return command_report(NULL, &diagnostic);
    Buffer page = {0};
    Strings skipped = {0};
    bool published = publish(arena, monitor, options, &page, &skipped, &diagnostic);
    Span text = buffer_take(arena, &page);
    monitor_close(monitor);
    if (!published)
        return command_report(NULL, &diagnostic);
    for (uint32_t i = 0; i < skipped.count; i++)
        command_note("%s", skipped.items[i]);
    if (options.page)
        return command_write(options.page, text);
    const char *path = arena_printf(arena, "%s/" STORE_REPORT, options.directory);
    if (!file_replace(path, text, 0, &diagnostic))
        return command_report(NULL, &diagnostic);
    command_note("wrote %s", path);
    return STATUS_DONE;
}

const Command command_report_page = {
    .name = "report",
    .usage = "DIR [-o PATH]",
    .summary = "Write the report of a campaign, or of a directory of findings, as one HTML page.",
    .run = run,
};
