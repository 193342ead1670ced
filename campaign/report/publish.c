#include "campaign/report/publish.h"
#include "campaign/report/page.h"
#include "campaign/store/store.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/hash.h"
#include "core/emit/emit.h"
#include "core/text/text.h"
#include "harness/catalog/toolchain.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* Past these a picture is unreadable, and slow to lay out. */
enum { MOST_BLOCKS = 60, LARGEST_CASE = 256 << 10, LARGEST_PICTURE = 256 << 10 };

typedef struct {
    Arena *arena, scratch;
    Monitor *monitor;
    const char *dot;   /* NULL without Graphviz */
    const char *cache; /* NULL outside a campaign directory */
    Map used;          /* paths in the cache */
    double deadline;
} Painter;

static bool is_worth_drawing(const Module *module) {
    uint32_t blocks = 0;
    for (uint32_t i = 0; i < module->functions.count; i++)
        FOR_BLOCKS (block, module->functions.items[i]) {
            blocks++;
        }
    return blocks > 0 && blocks <= MOST_BLOCKS;
}

static Span draw(Painter *painter, Span text) {
    Arena *scratch = &painter->scratch;
    Diagnostic ignored;
    const Language *language = language_named("dot", &ignored);
    const Module *module = text_read(scratch, text, &ignored);
    const char *directory = monitor_directory(painter->monitor);
    const char *words[] = {painter->dot, "-Tsvg", "graph.dot", "-o", "graph.svg"};
    Buffer graph = {0};
    Span picture = {0};
    if (language && module && is_worth_drawing(module) && language->write(scratch, module, &graph, &ignored) &&
        file_write(arena_printf(scratch, "%s/graph.dot", directory), buffer_span(&graph), &ignored)) {
        ProcessResult result = monitor_run(painter->monitor, (Strings){words, COUNT_OF(words), COUNT_OF(words)},
                                           limits_complete((Limits){.cpu_seconds = 2}), LAUNCH_FRESH, &graph);
        if (result.end != PROCESS_EXITED || result.code != 0 ||
            !file_read_into(painter->arena, arena_printf(scratch, "%s/graph.svg", directory), LARGEST_PICTURE, &picture,
                            &ignored))
            picture = (Span){0};
    }
    buffer_free(&graph);
    return picture;
}

static Span graph_of(Painter *painter, const Finding *finding) {
    Diagnostic ignored;
    Span text, picture = {0};
    char name[HASH_NAME_SIZE];
    arena_reset(&painter->scratch);
    const char *input = finding_input(&painter->scratch, finding);
    if (!input || !file_read_into(&painter->scratch, input, LARGEST_CASE, &text, &ignored))
        return picture;
    hash_name(text, name);
    const char *cached = painter->cache ? arena_printf(painter->arena, "%s/%s.svg", painter->cache, name) : NULL;
    if (cached)
        *map_slot(painter->arena, &painter->used, span_of(cached)) = painter;
    if (cached && file_read_into(painter->arena, cached, LARGEST_PICTURE, &picture, &ignored))
        return picture;
    if (!painter->dot || (painter->deadline > 0 && clock_wall() > painter->deadline))
        return (Span){0};
    picture = draw(painter, text);
    if (cached && picture.length && file_make_directories(painter->cache, &ignored))
        file_write(cached, picture, &ignored);
    return picture;
}

static void prune_cache(Painter *painter) {
    Strings paths = {0};
    if (painter->cache)
        file_list(painter->arena, painter->cache, &paths, &(Diagnostic){0});
    for (uint32_t i = 0; i < paths.count; i++)
        if (!map_get(&painter->used, span_of(paths.items[i])))
            unlink(paths.items[i]);
}

/* Links are relative, so they can be made only when the page lies in the directory. */
static const char *link_prefix(Arena *arena, PublishOptions options, const char *absolute) {
    char resolved[PATH_MAX];
    const char *page = options.page;
    const char *parent = page ? arena_printf(arena, "%.*s.", (int)(file_base_name(page) - page), page) : absolute;
    if (!realpath(parent, resolved) || strcmp(resolved, absolute) != 0)
        return NULL;
    return finding_is_at(arena, absolute)                                    ? "../"
           : file_is_directory(arena_printf(arena, "%s/findings", absolute)) ? "findings/"
                                                                             : "";
}

bool publish(Arena *arena, Monitor *monitor, PublishOptions options, Buffer *out, Strings *skipped,
             Diagnostic *diagnostic) {
    char resolved[PATH_MAX];
    const char *directory = realpath(options.directory, resolved) ? resolved : options.directory;
    Report report = {.title = file_base_name(directory), .running = options.running};
    if (!findings_load(arena, directory, &report.findings, skipped, diagnostic))
        return false;
    report_sort(&report.findings);
    Painter painter = {arena, .monitor = monitor, .dot = toolchain_find(arena, &(Toolchain){0}, "dot"),
                       .cache = store_is_at(directory) ? arena_printf(arena, "%s/.graphs", directory) : NULL,
                       .deadline = options.seconds > 0 ? clock_wall() + options.seconds : 0};
    Span *graphs = ARENA_ARRAY(arena, Span, report.findings.count + 1);
    for (uint32_t i = 0; i < report.findings.count; i++)
        graphs[i] = graph_of(&painter, report.findings.items[i]);
    prune_cache(&painter);
    arena_free(&painter.scratch);

    Progress *progress = ARENA_NEW(arena, Progress);
    progress_load(directory, progress);
    progress_sort(progress);
    report.graphs = graphs;
    report.progress = progress;
    report.link_prefix = link_prefix(arena, options, directory);
    report_write(&report, out);
    return true;
}
