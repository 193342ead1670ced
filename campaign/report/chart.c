/* A line chart as inline SVG. */
#include "campaign/report/sections.h"

/* The size of the picture and the edges of the plot within it, in pixels. */
enum { WIDTH = 360, HEIGHT = 170, LEFT = 42, RIGHT = 352, TOP = 12, BOTTOM = 148 };

static double value_of(const Sample *sample, size_t offset) {
    return (double)*(const uint64_t *)((const char *)sample + offset);
}

/* The top of the vertical axis: a round number, at least `value`, and even so that the middle label is whole too. */
static double axis_top(double value) {
    static const double steps[] = {2, 4, 6, 8, 10, 12, 16};
    for (uint64_t scale = 1;; scale *= 10)
        for (size_t i = 0; i < COUNT_OF(steps); i++)
            if (steps[i] * (double)scale >= value)
                return steps[i] * (double)scale;
}

static void put_axes(Buffer *out, double top, double seconds) {
    static const char *const anchors[] = {"start", "middle", "end"};
    for (int i = 0; i <= 2; i++) {
        int y = BOTTOM - i * (BOTTOM - TOP) / 2;
        buffer_printf(out, "<path class=\"grid\" d=\"M%d %dH%d\"/>", LEFT, y, RIGHT);
        buffer_printf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>", LEFT - 6, y + 4,
                      figure_short(top * i / 2).text);
        buffer_printf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>", LEFT + i * (RIGHT - LEFT) / 2,
                      HEIGHT - 5, anchors[i], figure_duration(seconds * i / 2).text);
    }
}

static const Sample *sample_at(const Progress *progress, uint32_t index) {
    return index < progress->sample_count ? &progress->samples[index] : &progress->now;
}

static void put_points(Buffer *out, const Progress *progress, size_t offset, double top) {
    for (uint32_t i = 0; i <= progress->sample_count; i++) {
        const Sample *sample = sample_at(progress, i);
        buffer_printf(out, " %.1f,%.1f", LEFT + (RIGHT - LEFT) * sample->seconds / progress->now.seconds,
                      BOTTOM - (BOTTOM - TOP) * value_of(sample, offset) / top);
    }
}

void report_chart(Buffer *out, const Progress *progress, const char *title, size_t offset) {
    double highest = 0;
    for (uint32_t i = 0; i <= progress->sample_count; i++)
        if (value_of(sample_at(progress, i), offset) > highest)
            highest = value_of(sample_at(progress, i), offset);
    if (highest == 0 || progress->now.seconds <= 0)
        return;
    double top = axis_top(highest);
    buffer_printf(out, "<figure><figcaption>%s</figcaption>", title);
    buffer_printf(out, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s over time\">", WIDTH, HEIGHT, title);
    put_axes(out, top, progress->now.seconds);
    buffer_printf(out, "<polygon class=\"area\" points=\"%d,%d", LEFT, BOTTOM);
    put_points(out, progress, offset, top);
    buffer_printf(out, " %d,%d\"/><polyline class=\"curve\" points=\"", RIGHT, BOTTOM);
    put_points(out, progress, offset, top);
    buffer_puts(out, "\"/></svg></figure>\n");
}
