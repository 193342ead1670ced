/* Numbers as people read them. The text lives in the returned value, so several can go in one printf. */
#pragma once

#include <stdint.h>

typedef struct {
    char text[32];
} Figure;

/* "1,234,567" */
Figure figure_count(uint64_t count);

/* "950", "2.5k", "1.2M" */
Figure figure_short(double count);

/* "42s", "3m 05s", "2h 07m", "3d 4h" */
Figure figure_duration(double seconds);

/* "" for 1, and otherwise "s". */
static inline const char *figure_plural(uint64_t count) { return count == 1 ? "" : "s"; }
