/* Seeds: finding them, and judging what each is good for.
 *
 * Only their paths are kept, so a directory of any size costs little memory and little time at the start. */
#pragma once

#include "campaign/store/inputs.h"
#include "campaign/workers/worker.h"

/* Lists the user's seeds and tells the watcher what they are. False if a path cannot be read or holds no seed. */
bool seeds_add_users(Arena *arena, Campaign *campaign, Watcher watcher, Diagnostic *diagnostic);

/* Then lists the files that the user added to the corpus, and the built-in seeds. */
bool seeds_add_others(Arena *arena, Campaign *campaign, Strings corpus, Diagnostic *diagnostic);

/* The text as a campaign wants it; empty if it is no use. Runs nothing. */
Span seed_text(Worker *worker, uint32_t seed);

/* The same, with its grade. The first time, that takes a run of LLVM's verifier and of our interpreter. A seed
 * of the user's that no target can take is named, with the reason, and becomes GRADE_UNUSABLE. */
Grade seed_load(Worker *worker, uint32_t seed, Span *text);

/* A seed of at least this grade; false if none turns up. */
bool seed_pick(Worker *worker, Grade grade, uint32_t *seed, Span *text);

/* The grade that a target needs of its cases. */
Grade grade_needed(const Target *target);

/* source_as_seed, in syntax that this LLVM reads. */
Span seed_prepare(Arena *arena, const Source *source, const Toolchain *toolchain);
