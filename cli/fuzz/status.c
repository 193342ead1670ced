#include "cli/fuzz/status.h"
#include "cli/common/command.h"
#include "cli/fuzz/news.h"
#include "core/base/clock.h"
#include "core/base/escape.h"
#include "core/base/figure.h"
#include "core/base/file.h"

#include <math.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { SHOWN_REASONS = 5, SHOWN_PASSES = 8, REASON_WIDTH = 100 };

static const double shortest_log_gap = 5, longest_log_gap = 600;

static void put_totals(Buffer *out, const Sample *now) {
    buffer_printf(out, "%s case%s (%s/s)", figure_count(now->cases).text, figure_plural(now->cases),
                  figure_short(round((double)now->cases / fmax(1, now->seconds))).text);
    if (now->parser_inputs)
        buffer_printf(out, ", %s parser inputs", figure_count(now->parser_inputs).text);
    if (now->blocks)
        buffer_printf(out, ", %s blocks", figure_count(now->blocks).text);
    buffer_printf(out, ", %s kept", figure_count(now->inputs).text);
}

static void put_findings(Buffer *out, const Sample *now) {
    buffer_printf(out, "%s finding%s, %s reduced", figure_count(now->findings).text, figure_plural(now->findings),
                  figure_count(now->reduced).text);
}

static void put_targets(Buffer *out, const Progress *run, uint32_t most_rows) {
    const char *format = "  %-17s %11s %8s %5s %8s %8s %10s %8s\n";
    buffer_printf(out, format, "target", "cases", "failed", "new", "rejected", "unsupp.", "blocks", "CPU");
    for (uint32_t i = 0; i < run->target_count && i < most_rows; i++) {
        const Tally *row = &run->targets[i];
        buffer_printf(out, format, row->name, figure_count(row->cases).text, figure_count(row->failures).text,
                      figure_count(row->findings).text, figure_count(row->rejected).text,
                      figure_count(row->unsupported).text, figure_count(row->blocks).text,
                      figure_duration(row->seconds).text);
    }
}

static void put_large_share(Buffer *out, const Progress *run) {
    const char *format = "  %-17s %11s %8s %5s %8s\n";
    if (run->large_count) {
        buffer_putc(out, '\n');
        buffer_printf(out, format, "large share", "turns", "failed", "new", "time");
    }
    for (const Tally *row = run->large; row < run->large + run->large_count; row++)
        buffer_printf(out, format, row->name, figure_count(row->cases).text, figure_count(row->failures).text,
                      figure_count(row->findings).text, figure_duration(row->seconds).text);
}

static void put_functions(Buffer *out, const Progress *run) {
    Tally sum = progress_functions(run);
    if (sum.functions)
        buffer_printf(out, "Of %s function%s in batches, opt changed %s, and compare judged %s of those.\n",
                      figure_count(sum.functions).text, figure_plural(sum.functions), figure_count(sum.changed).text,
                      figure_count(sum.judged).text);
}

static void put_reasons(Buffer *out, const char *heading, const Tally *reasons, uint32_t count) {
    buffer_puts(out, count ? heading : "");
    for (uint32_t i = 0; i < count && i < SHOWN_REASONS; i++)
        buffer_printf(out, "  %7s  %.*s\n", figure_count(reasons[i].cases).text, REASON_WIDTH, reasons[i].name);
}

static void put_seed_functions(Buffer *out, const Progress *run) {
    uint64_t used = tallies_cases(run->seeds_used, run->seeds_used_count);
    uint64_t all = used + tallies_cases(run->seeds_unused, run->seeds_unused_count);
    if (all)
        buffer_printf(out, "\nOf the %s function%s in the seeds that were read, " TARGET_OF_BATCHES " can use %s%s\n",
                      figure_count(all).text, figure_plural(all), figure_count(used).text, used ? ":" : ".");
    put_reasons(out, "", run->seeds_used, run->seeds_used_count);
    put_reasons(out, "The commonest reasons why not the others:\n", run->seeds_unused, run->seeds_unused_count);
}

/* Only for a campaign that was aimed at a few; the report has them all. */
static void put_passes(Buffer *out, const Progress *run) {
    for (const Tally *row = run->passes; run->pass_count <= SHOWN_PASSES && row < run->passes + run->pass_count; row++)
        if (row->functions)
            buffer_printf(out, "  %s ran on %s case%s, and changed %s of %s measured.\n", row->name,
                          figure_count(row->cases).text, figure_plural(row->cases), figure_count(row->changed).text,
                          figure_count(row->functions).text);
}

static void put_erasure(Status *status, Buffer *out) {
    if (status->panel_lines)
        buffer_printf(out, "\r\033[%uA\033[J", status->panel_lines);
    status->panel_lines = 0;
}

static void show(Buffer *text) {
    file_write_all(STDERR_FILENO, buffer_span(text));
    buffer_free(text);
}

void status_clear(Status *status) {
    Buffer out = {0};
    put_erasure(status, &out);
    show(&out);
}

static void put_panel(Buffer *out, const Status *status, const Progress *run, uint32_t rows) {
    buffer_printf(out, "\n%s", figure_duration(run->now.seconds).text);
    if (status->options->deadline > 0)
        buffer_printf(out, ", %s left", figure_duration(ceil(fmax(0, status->options->deadline - clock_wall()))).text);
    buffer_puts(out, ": ");
    put_findings(out, &run->now);
    buffer_putc(out, '\n');
    put_totals(out, &run->now);
    buffer_putc(out, '\n');
    put_functions(out, run);
    if (rows > 7)
        put_targets(out, run, rows - 6);
}

/* Lines are cut to the terminal's width, since one that wrapped would spoil the count of lines to erase. */
static void draw_panel(Status *status, const Progress *run) {
    struct winsize size = {0};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col < 2)
        size = (struct winsize){.ws_row = 24, .ws_col = 80};
    Buffer panel = {0}, out = {0};
    put_panel(&panel, status, run, size.ws_row);
    put_erasure(status, &out);
    for (Span rest = buffer_span(&panel), line; span_next_field(&rest, '\n', &line); status->panel_lines++) {
        buffer_puts(&out, status->panel_lines == 1 ? "\033[1m" : "");
        buffer_append(&out, span_slice(line, 0, line.length < size.ws_col ? line.length : size.ws_col - 1U));
        buffer_puts(&out, status->panel_lines == 1 ? "\033[0m\n" : "\n");
    }
    buffer_free(&panel);
    show(&out);
}

static void tick(void *context, const Progress *run) {
    Status *status = context;
    if (status->live) {
        draw_panel(status, run);
    } else if (run->now.seconds >= status->next_line) {
        Buffer line = {0};
        put_totals(&line, &run->now);
        buffer_puts(&line, "; ");
        put_findings(&line, &run->now);
        command_note("%s: %s", figure_duration(run->now.seconds).text, buffer_string(&line));
        buffer_free(&line);
        status->next_line += fmin(longest_log_gap, shortest_log_gap * ceil(run->now.seconds / 60));
    }
}

static void note(void *context, const char *line) {
    Buffer clean = {0};
    escape_line(&clean, span_of(line));
    status_clear(context);
    command_note("%s", buffer_string(&clean));
    buffer_free(&clean);
}

Watcher status_watcher(Status *status, const CampaignOptions *options) {
    const char *terminal = getenv("TERM");
    *status = (Status){options, isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0,
                       .next_line = shortest_log_gap};
    return (Watcher){note, tick, status};
}

void status_summary(const CampaignOptions *options, const CampaignResult *result, Buffer *out) {
    const Progress *run = &result->run;
    buffer_printf(out, "\nSummary of %s: ", figure_duration(round(run->now.seconds)).text);
    put_totals(out, &run->now);
    buffer_puts(out, "\n\n");
    news_summary(options, result, out);
    buffer_putc(out, '\n');
    put_targets(out, run, run->target_count);
    put_large_share(out, run);
    buffer_puts(out, progress_functions(run).functions ? "\n" : "");
    put_functions(out, run);
    put_passes(out, run);
    put_reasons(out, "The commonest reasons why compare could not judge the rest:\n", run->unjudged,
                run->unjudged_count);
    put_seed_functions(out, run);
    put_reasons(out, "\nThe commonest failures that are not findings:\n", run->reasons, run->reason_count);
}

void status_whereabouts(const CampaignOptions *options, const CampaignResult *result, Buffer *out) {
    buffer_printf(out, "\n%s holds ", options->directory);
    put_findings(out, &result->run.now);
    buffer_printf(out, ". Open %s%sreport.html.\n", options->directory,
                  span_ends_with(span_of(options->directory), "/") ? "" : "/");
}
