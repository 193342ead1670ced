/* A probe: one shape, grown along one of its sizes and given to one compiler, and what that cost. */
#pragma once

#include "campaign/scale/fit.h"
#include "campaign/store/store.h"
#include "harness/runner/runner.h"

typedef enum { AXIS_FAN_IN, AXIS_PHIS, AXIS_DEPTH, AXIS_BLOCKS, AXIS_COUNT } Axis;
typedef enum { COST_TIME, COST_MEMORY, COST_COUNT } Cost;

/* As gen's options spell them: "fan-in". */
extern const char *const axis_names[AXIS_COUNT];

typedef struct {
    uint32_t size;            /* along the axis */
    double bytes;             /* of the case */
    double costs[COST_COUNT]; /* CPU seconds and bytes, each the least of its runs */
} SizeSample;

/* The caller sets the fields before `samples` and zeroes the rest. */
typedef struct {
    GenOptions options;
    Axis axis;
    const Recipe *recipe;
    double seconds; /* growing ends with the first run that takes this long */

    VECTOR(SizeSample) samples; /* in ascending size */
    Fit fits[COST_COUNT];
    const char *pass;     /* whose time grows most beyond linear; NULL if that is not known */
    uint32_t failed_size; /* the least that did not compile; 0 if all did */
    Outcome failure;      /* what came of it, without the log */
} Probe;

/* The least size, of at least 2, that the shape can have along the axis; 0 if it has no such size. */
uint32_t probe_least_size(GenOptions options, Axis axis);

/* The options for the case of that size. */
GenOptions probe_options(const Probe *probe, uint32_t size);

/* Appends that case. False if the shape cannot be so large. */
bool probe_write_case(const Probe *probe, uint32_t size, Buffer *out);

/* A copy without the verifiers, whose growth no user meets, and without the steps that link and run the case. */
Recipe *probe_recipe(Arena *arena, const Recipe *recipe);

/* Grows the shape, fits both costs and blames a pass. Takes a few times probe->seconds. */
void probe_run(Arena *arena, Runner *runner, Probe *probe);

/* From the compiler's own timers, at two sizes. NULL if it has none that we can read. */
const char *probe_blame(Arena *arena, Runner *runner, const Probe *probe);

/* Appends a table of the samples and a verdict, for a terminal. */
void probe_print(const Probe *probe, Buffer *out);

/* Appends a self-contained SVG with a row of two graphs for each probe. */
void probes_plot(const Probe *probes, uint32_t count, Buffer *out);

/* Adds a `slow` finding for each cost that is super-linear, and a finding for a crash on the way. Appends their
 * ids to `ids`. */
bool probe_record(Arena *arena, Runner *runner, const Toolchain *toolchain, const Store *store, const Probe *probe,
                  Strings *ids, Diagnostic *diagnostic);
