/* A probe as a table for the terminal, and as graphs. */
#include "campaign/scale/probe.h"

#include "harness/repro/script.h"

#include <math.h>

enum { PANEL_WIDTH = 460, ROW_HEIGHT = 330, LEFT = 64, TOP = 74, GRAPH_WIDTH = 370, GRAPH_HEIGHT = 200 };

static const struct {
    const char *name, *unit;
    double scale, least; /* the unit in seconds or bytes, and the least in that unit that is drawn */
} costs[COST_COUNT] = {{"time", "CPU seconds", 1, 0.001}, {"memory", "MiB", 1 << 20, 0.1}};

/* Appends "time grows as size^2.0" or the like. */
static void describe_fit(const Probe *probe, Cost cost, Buffer *out) {
    const Fit *fit = &probe->fits[cost];
    if (!fit->known) {
        buffer_printf(out, "%s stays too near start-up to fit", costs[cost].name);
        return;
    }
    buffer_printf(out, "%s grows as size^%.1f", costs[cost].name, fit->exponent);
    if (fit->super_linear)
        buffer_printf(out, ": super-linear%s%s", probe->pass ? ", in " : "", probe->pass ? probe->pass : "");
}

static void append_title(const Probe *probe, Buffer *out) {
    buffer_printf(out, "%s --%s N: ", probe->options.shape, axis_names[probe->axis]);
    script_command(probe->recipe, "case", out);
}

void probe_print(const Probe *probe, Buffer *out) {
    append_title(probe, out);
    buffer_printf(out, "\n%10s %12s %10s %10s\n", "N", "input KiB", "CPU s", "peak MiB");
    for (uint32_t i = 0; i < probe->samples.count; i++) {
        const SizeSample *sample = &probe->samples.items[i];
        buffer_printf(out, "%10u %12.1f %10.3f %10.1f\n", sample->size, sample->bytes / 1024, sample->costs[COST_TIME],
                      sample->costs[COST_MEMORY] / costs[COST_MEMORY].scale);
    }
    if (probe->failed_size)
        buffer_printf(out, "%10u   %s\n", probe->failed_size,
                      probe->failure.verdict == VERDICT_INTERRUPTED ? "interrupted" : probe->failure.signature);
    for (Cost cost = 0; cost < COST_COUNT && probe->samples.count; cost++) {
        buffer_puts(out, "  ");
        describe_fit(probe, cost, out);
        buffer_putc(out, '\n');
    }
    buffer_putc(out, '\n');
}

/* Empties `text`. */
static void draw_text(Buffer *out, int x, int y, const char *style, Buffer *text, size_t most) {
    buffer_printf(out, "<text x='%d' y='%d' class='%s'>", x, y, style);
    for (size_t i = 0; i < text->length && i < most; i++) {
        char byte = text->data[i];
        if (byte == '<' || byte == '>' || byte == '&')
            buffer_printf(out, "&#%d;", byte);
        else
            buffer_putc(out, (char)(byte >= ' ' && byte <= '~' ? byte : '?'));
    }
    buffer_puts(out, text->length > most ? "...</text>\n" : "</text>\n");
    text->length = 0;
}

/* Both are logarithmic, and run between powers of ten. */
typedef struct {
    int low, high;
} Decades;

typedef struct {
    const Probe *probe;
    Cost cost;
    Decades across, up;
} Graph;

/* In KiB and the cost's unit, beyond start-up. */
static Measurement point_of(const Graph *graph, uint32_t index) {
    const SizeSample *start = graph->probe->samples.items, *sample = start + index;
    return (Measurement){sample->bytes / 1024,
                         (sample->costs[graph->cost] - start->costs[graph->cost]) / costs[graph->cost].scale};
}

static bool is_drawn(const Graph *graph, uint32_t index) {
    return point_of(graph, index).cost >= costs[graph->cost].least;
}

static double share(Decades decades, double value) {
    return (log10(value) - decades.low) / (decades.high - decades.low);
}
static double x_of(const Graph *graph, double size) { return GRAPH_WIDTH * share(graph->across, size); }
static double y_of(const Graph *graph, double cost) { return GRAPH_HEIGHT * (1 - share(graph->up, cost)); }

static void widen(Decades *decades, double value) {
    decades->low = (int)fmin(decades->low, floor(log10(value)));
    decades->high = (int)fmax(decades->high, floor(log10(value)) + 1);
}

static void draw_grid(const Graph *graph, Buffer *out) {
    for (int power = graph->across.low; power <= graph->across.high; power++) {
        double x = x_of(graph, pow(10, power));
        buffer_printf(out, "<path class='grid' d='M%.1f 0V%d'/><text x='%.1f' y='%d' class='middle'>%g</text>\n", x,
                      GRAPH_HEIGHT, x, GRAPH_HEIGHT + 16, pow(10, power));
    }
    for (int power = graph->up.low; power <= graph->up.high; power++) {
        double y = y_of(graph, pow(10, power));
        buffer_printf(out, "<path class='grid' d='M0 %.1fH%d'/><text x='-6' y='%.1f' class='end'>%g</text>\n", y,
                      GRAPH_WIDTH, y + 4, pow(10, power));
    }
    buffer_printf(out, "<text x='%d' y='%d' class='middle'>input, KiB</text>\n", GRAPH_WIDTH / 2, GRAPH_HEIGHT + 34);
    buffer_printf(out, "<text transform='translate(-46 %d) rotate(-90)' class='middle'>%s beyond start-up</text>\n",
                  GRAPH_HEIGHT / 2, costs[graph->cost].unit);
}

/* Where the cost would be, had it grown linearly from the start of the fitted range. */
static void draw_linear_guide(const Graph *graph, Buffer *out) {
    const Fit *fit = &graph->probe->fits[graph->cost];
    Measurement first = point_of(graph, fit->first), last = point_of(graph, fit->last);
    double x = x_of(graph, last.size), y = fmax(0, y_of(graph, first.cost * last.size / first.size));
    buffer_printf(out, "<path class='guide' d='M%.1f %.1fL%.1f %.1f'/>\n", x_of(graph, first.size),
                  y_of(graph, first.cost), x, y);
    buffer_printf(out, "<text x='%.1f' y='%.1f' class='middle'>linear</text>\n", x + 4, y + 20);
}

static void draw_curve(const Graph *graph, Buffer *out) {
    Buffer line = {0};
    buffer_printf(out, "<g class='%s'>\n", graph->probe->fits[graph->cost].super_linear ? "steep" : "calm");
    for (uint32_t i = 0; i < graph->probe->samples.count; i++) {
        if (!is_drawn(graph, i))
            continue;
        Measurement point = point_of(graph, i);
        double x = x_of(graph, point.size), y = y_of(graph, point.cost);
        buffer_printf(&line, "%.1f,%.1f ", x, y);
        buffer_printf(out, "<circle cx='%.1f' cy='%.1f' r='3'><title>N = %u: %.3g %s</title></circle>\n", x, y,
                      graph->probe->samples.items[i].size, point.cost, costs[graph->cost].unit);
    }
    buffer_printf(out, "<polyline points='%s'/></g>\n", buffer_string(&line));
    buffer_free(&line);
}

static void draw_graph(const Probe *probe, Cost cost, Buffer *out) {
    Graph graph = {probe, cost, {99, -99}, {99, -99}};
    Buffer caption = {0};
    for (uint32_t i = 0; i < probe->samples.count; i++) {
        widen(&graph.across, point_of(&graph, i).size);
        if (is_drawn(&graph, i))
            widen(&graph.up, point_of(&graph, i).cost);
    }
    describe_fit(probe, cost, &caption);
    draw_text(out, 16 - LEFT, -16, probe->fits[cost].super_linear ? "alarm" : "caption", &caption, 72);
    buffer_free(&caption);
    if (graph.up.low > graph.up.high)
        return;
    draw_grid(&graph, out);
    if (probe->fits[cost].known)
        draw_linear_guide(&graph, out);
    draw_curve(&graph, out);
}

void probes_plot(const Probe *probes, uint32_t count, Buffer *out) {
    Buffer title = {0};
    int width = COST_COUNT * PANEL_WIDTH;
    buffer_printf(out, "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%u' viewBox='0 0 %d %u'>\n", width,
                  count * ROW_HEIGHT, width, count * ROW_HEIGHT);
    buffer_puts(out, "<title>Growth of compilers' time and memory</title>\n<style>\n"
                     "text{font:12px sans-serif;fill:#555}.title{font:bold 14px sans-serif;fill:#111}\n"
                     ".caption{fill:#111}.alarm{fill:#b3261e}.middle{text-anchor:middle}.end{text-anchor:end}\n"
                     ".grid{stroke:#ddd}.guide{stroke:#777;stroke-dasharray:4 3}polyline{fill:none;stroke-width:2}\n"
                     ".calm{stroke:#1f6fb2;fill:#1f6fb2}.steep{stroke:#b3261e;fill:#b3261e}\n"
                     "</style>\n<rect width='100%' height='100%' fill='#fff'/>\n");
    for (uint32_t row = 0; row < count; row++) {
        append_title(&probes[row], &title);
        draw_text(out, 16, (int)row * ROW_HEIGHT + 30, "title", &title, 108);
        for (Cost cost = 0; cost < COST_COUNT; cost++) {
            buffer_printf(out, "<g transform='translate(%u %u)'>\n", LEFT + cost * PANEL_WIDTH, TOP + row * ROW_HEIGHT);
            draw_graph(&probes[row], cost, out);
            buffer_puts(out, "</g>\n");
        }
    }
    buffer_puts(out, "</svg>\n");
    buffer_free(&title);
}
