#include "core/base/figure.h"

#include "core/base/span.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

Figure figure_count(uint64_t count) {
    Figure figure = {0};
    char digits[24], *out = figure.text;
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return figure;
}

Figure figure_short(double count) {
    static const char *const suffixes[] = {"", "k", "M", "G", "T"};
    Figure figure;
    size_t scale = 0;
    for (; count >= 999.5 && scale + 1 < COUNT_OF(suffixes); scale++)
        count /= 1000;
    snprintf(figure.text, sizeof figure.text, "%.3g%s", count, suffixes[scale]);
    return figure;
}

Figure figure_duration(double seconds) {
    Figure figure;
    unsigned whole = seconds < UINT_MAX ? (unsigned)seconds : UINT_MAX, minutes = whole / 60, hours = minutes / 60;
    if (hours >= 48)
        snprintf(figure.text, sizeof figure.text, "%ud %uh", hours / 24, hours % 24);
    else if (hours)
        snprintf(figure.text, sizeof figure.text, "%uh %02um", hours, minutes % 60);
    else if (minutes)
        snprintf(figure.text, sizeof figure.text, "%um %02us", minutes, whole % 60);
    else
        snprintf(figure.text, sizeof figure.text, "%us", whole);
    return figure;
}
