/* Converting a stored finding to what it takes to run it again, and a failing run to a finding's fields and files. */
#pragma once

#include "campaign/reduce/reduce.h"
#include "campaign/store/finding.h"
#include "campaign/triage/duplicate_key.h"
#include "harness/runner/runner.h"

/* A recipe as JSON text, and back. `text` may be NULL, which is a failure. */
const char *record_recipe_text(Arena *arena, const Recipe *recipe);
Recipe *record_parse_recipe(Arena *arena, const char *text, Diagnostic *diagnostic);

/* NULL if the finding has none, or one that cannot be read. */
Recipe *record_recipe(Arena *arena, const Finding *finding, Diagnostic *diagnostic);

/* `given`, with the limits that the finding was judged by in place of zeros. */
Limits record_limits(const Finding *finding, Limits given);

/* What a run must show to be this finding. It has no aliases: a reduced case must keep the finding's own signature. */
Failure record_failure(const Finding *finding);

/* The interestingness test that suits such a failure of the recipe, under the limits that the runner has now. */
Interestingness *record_test(Arena *arena, Runner *runner, const Recipe *recipe, Failure failure);

/* Fills in `reduction` from the finding's smallest input, ready for reduce_run. With no such file, that is what its
 * `regenerate` makes. */
bool record_load(Arena *arena, const Finding *finding, Reduction *reduction, Diagnostic *diagnostic);

/* Of its smallest input; zeroed if that cannot be read. */
DuplicateKey record_duplicate_key(const Finding *finding);

/* If the wrong result of this program is the doing of one of opt's passes, and compare sees that too, gives the
 * reduction a recipe of opt and compare alone, its confirmed outcome, and a fresh start. The program must be fully
 * reduced, or compare might see another bug, in code that the answer does not depend on. */
bool record_try_comparison(Arena *arena, Runner *runner, const Finding *finding, Reduction *reduction);

/* The signature, with no number, that a stored finding should have after this reduction. A wrong result's gains the
 * symptom that compare sees and, at the end, the operations that it needs. NULL if it stays as it is. */
const char *record_finer_signature(Arena *arena, const Finding *finding, const Reduction *reduction);

/* The translation of its smallest input that the finding holds, which a later release's writer might not make again.
 * False if the recipe reads LLVM assembly, or the file is missing or is what our writer makes. `run` is record_load's.
 */
bool record_translation(Arena *arena, const Finding *finding, const Reduction *run, Span *text);

/* Stores what the baseline said of the finding's smallest input. */
void record_mark(Arena *arena, const Toolchain *baseline, const Judgement *judgement, Finding *finding);

/* Whether its mark was made against an LLVM of that directory and release. */
bool record_is_marked_by(const Finding *finding, const Toolchain *baseline);

/* Once the reducer has run with `test`: the mark of its result. A finding that was reduced with no baseline loses its
 * mark, which spoke of another case. */
void record_reduced_mark(Arena *arena, const Interestingness *test, const Reduction *reduction, Finding *finding);

/* Sets the finding's kind, signature (unless it has been stored), site, target, pass, counterexample, command,
 * compiler, recipe, limits (the runner's), non_default, reduction_done, phi_need, build and known_as from a confirmed
 * run, and appends its files: STEM.ll, the translation if the recipe reads another language, repro.sh and log. `stem`
 * is "case" or "reduced". Writes nothing: see finding_create and finding_update. */
bool record_describe(Arena *arena, Runner *runner, const Toolchain *toolchain, const Reduction *run, const char *stem,
                     Finding *finding, FindingFiles *files, Diagnostic *diagnostic);
