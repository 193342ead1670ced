#include "campaign/triage/record.h"
#include "campaign/store/entry.h"
#include "campaign/store/json.h"
#include "campaign/triage/operations.h"
#include "campaign/triage/shipped.h"
#include "core/base/file.h"
#include "gen/gen.h"
#include "harness/interestingness/by_comparison.h"
#include "harness/interestingness/by_recipe.h"
#include "harness/oracle/counterexample.h"
#include "harness/oracle/log.h"
#include "harness/oracle/signature.h"
#include "harness/recipe/build_hash.h"
#include "harness/recipe/json.h"
#include "harness/repro/script.h"
#include "harness/trust/trust.h"

#include <inttypes.h>
#include <math.h>

Recipe *record_parse_recipe(Arena *arena, const char *text, Diagnostic *diagnostic) {
    json_t *json = text ? json_loads(text, 0, NULL) : NULL;
    Recipe *recipe = json ? recipe_from_json(arena, json, diagnostic) : NULL;
    if (!json)
        diagnostic_fail(diagnostic, "it has no \"recipe\"");
    json_decref(json);
    return recipe;
}

Recipe *record_recipe(Arena *arena, const Finding *finding, Diagnostic *diagnostic) {
    Diagnostic cause;
    Recipe *recipe = record_parse_recipe(arena, finding->recipe, &cause);
    if (!recipe)
        diagnostic_fail(diagnostic, "%s/finding.json: %s", finding->directory, cause.message);
    return recipe;
}

/* A finding may be someone else's, so it cannot ask for more of the machine than the defaults give, but for time. */
enum { LONGEST_STORED_SECONDS = 600 };

Limits record_limits(const Finding *finding, Limits given) {
    Limits usual = limits_complete((Limits){0});
    if (given.cpu_seconds == 0)
        given.cpu_seconds = fmin((double)finding->time_limit, LONGEST_STORED_SECONDS);
    if (!given.memory && finding->memory_limit < usual.memory)
        given.memory = finding->memory_limit;
    if (!given.output && finding->output_limit < usual.output)
        given.output = finding->output_limit;
    return limits_complete(given);
}

Failure record_failure(const Finding *finding) {
    return (Failure){finding->kind, finding->signature, .intermittent = finding->intermittent};
}

Interestingness *record_test(Arena *arena, Runner *runner, const Recipe *recipe, Failure failure) {
    if (recipe_ends_with_comparison(recipe) && failure.kind == FINDING_WRONG_RESULT)
        return comparison_test(arena, runner, failure);
    RecipeTest *test = ARENA_NEW(arena, RecipeTest);
    *test = recipe_test(runner, failure);
    return &test->test;
}

/* A finding may be someone else's, and the largest case of gen takes gigabytes. */
enum { LARGEST_REGENERATED_SIZE = 50000 };

static bool is_modest(const GenOptions *options, Diagnostic *diagnostic) {
    return fmax(options->fan_in, 1) * fmax(options->phis, 1) * fmax(options->depth, 1) * fmax(options->blocks, 1) <=
               LARGEST_REGENERATED_SIZE ||
           diagnostic_fail(diagnostic, "its sizes multiply to more than %d; run it yourself, with -o case.ll",
                           LARGEST_REGENERATED_SIZE);
}

/* A huge case may be left out of a finding, if one command of gen makes it. */
static bool regenerate(Arena *arena, const Finding *finding, Span *text, Diagnostic *diagnostic) {
    GenOptions options;
    Diagnostic cause = {.message = "it is missing"};
    Buffer out = {0};
    bool made = finding->regenerate && gen_parse_command(arena, finding->regenerate, &options, &cause) &&
                is_modest(&options, &cause) && gen_write_case(&options, &out, &cause);
    *text = buffer_take(arena, &out);
    return made ||
           diagnostic_fail(diagnostic, "%s has neither a reduced.ll nor a case.ll, and \"regenerate\" makes none: %s",
                           finding->directory, cause.message);
}

bool record_load(Arena *arena, const Finding *finding, Reduction *reduction, Diagnostic *diagnostic) {
    const char *path = finding_input(arena, finding);
    *reduction = (Reduction){.recipe = record_recipe(arena, finding, diagnostic)};
    if (!path)
        return reduction->recipe && regenerate(arena, finding, &reduction->text, diagnostic);
    return reduction->recipe && file_read_into(arena, path, FILE_SIZE_LIMIT, &reduction->text, diagnostic);
}

DuplicateKey record_duplicate_key(const Finding *finding) {
    Arena arena = {0};
    Reduction reduction;
    DuplicateKey key = {0};
    if (finding->kind != FINDING_SLOW && record_load(&arena, finding, &reduction, &(Diagnostic){0})) {
        reduction.outcome.log = finding->counterexample ? finding_log(&arena, finding) : SPAN("");
        key = duplicate_key_of(finding->kind, finding->signature, finding->pass, &reduction);
    }
    arena_free(&arena);
    return key;
}

bool record_try_comparison(Arena *arena, Runner *runner, const Finding *finding, Reduction *reduction) {
    const Step *first = reduction->recipe->steps.items;
    const char *pass = finding->kind == FINDING_WRONG_RESULT && reduction->progress.done ? finding->pass : NULL;
    if (!pass || !recipe_needs_answer(reduction->recipe) || step_tool(first)->job != TOOL_OPTIMISER ||
        !step_has_word(first, COMPARED_FILE))
        return false;
    const Recipe *recipe = recipe_with_comparison(arena, reduction->recipe);
    Outcome outcome = runner_confirm(runner, recipe, reduction->text);
    if (outcome.verdict != VERDICT_FINDING || outcome.kind != FINDING_WRONG_RESULT || strcmp(outcome.pass, pass) != 0)
        return false;
    outcome.log = arena_copy(arena, outcome.log);
    reduction->recipe = recipe;
    reduction->outcome = outcome;
    reduction->progress = (ReduceProgress){.failed_by_default = reduction->progress.failed_by_default};
    return true;
}

const char *record_finer_signature(Arena *arena, const Finding *finding, const Reduction *reduction) {
    bool gains_symptom =
        recipe_ends_with_comparison(reduction->recipe) && !counterexample_symptom(finding->signature).length;
    if (finding->kind != FINDING_WRONG_RESULT || (!gains_symptom && !reduction->progress.done))
        return NULL;
    const char *operations =
        reduction->progress.done ? operations_text(arena, operations_of(arena, reduction->text)) : "";
    return signature_with_operations(arena, gains_symptom ? reduction->outcome.signature : finding->signature,
                                     operations);
}

bool record_translation(Arena *arena, const Finding *finding, const Reduction *run, Span *text) {
    const char *stem = finding_file(arena, finding, "reduced") ? "reduced" : "case";
    const char *path = arena_printf(arena, "%s/%s%s", finding->directory, stem, recipe_extension(run->recipe));
    Buffer fresh = {0};
    Diagnostic ignored;
    if (language_is_llvm(run->recipe->language) || !entry_read(arena, path, FILE_SIZE_LIMIT, text, &ignored))
        return false;
    bool translated = recipe_translate(run->recipe, run->text, &fresh, &ignored);
    return !span_equal(buffer_take(arena, &fresh), *text) || !translated;
}

const char *record_recipe_text(Arena *arena, const Recipe *recipe) {
    json_t *json = recipe_to_json(recipe);
    const char *text = json_text(arena, json, JSON_COMPACT);
    json_decref(json);
    return text;
}

void record_mark(Arena *arena, const Toolchain *baseline, const Judgement *judgement, Finding *finding) {
    finding->baseline = (FindingBaseline){
        mark_names[judgement->mark], judgement->detail[0] ? arena_string(arena, span_of(judgement->detail)) : NULL,
        arena_printf(arena, "LLVM %s", baseline->llvm_release), baseline->llvm_directory};
}

bool record_is_marked_by(const Finding *finding, const Toolchain *baseline) {
    return span_is(span_or_empty(finding->baseline.llvm), baseline->llvm_directory) &&
           span_is(log_after(span_or_empty(finding->baseline.compiler), "LLVM "), baseline->llvm_release);
}

void record_reduced_mark(Arena *arena, const Interestingness *test, const Reduction *reduction, Finding *finding) {
    if (!test->baseline) {
        finding->baseline = (FindingBaseline){0};
        return;
    }
    /* The test has held any other mark. An unknown one may have given way on a candidate that was then taken back. */
    if (finding_mark(finding) == test->mark && test->mark != MARK_UNKNOWN)
        return;
    Judgement judgement = baseline_judge(
        test->baseline, (BaselineQuestion){reduction->recipe, reduction->text, &reduction->outcome, test->limits,
                                           .is_final = true, .intermittent = finding->intermittent});
    if (judgement.mark)
        record_mark(arena, test->baseline->toolchain, &judgement, finding);
}

static void describe_fields(Arena *arena, Runner *runner, const Reduction *run, const char *file, Finding *finding) {
    const Outcome *outcome = &run->outcome;
    const Limits *limits = runner_limits(runner);
    Buffer command = {0};
    script_command(run->recipe, file, &command);
    finding->command = buffer_take(arena, &command).data;
    finding->kind = outcome->kind;
    if (!finding->directory)
        finding->signature = arena_string(arena, span_of(outcome->signature));
    if (finding->kind == FINDING_CRASH && strcmp(outcome->signature, outcome->bucket) != 0)
        finding->site = arena_printf(arena, "%016" PRIx64, outcome->site);
    finding->target = run->recipe->target;
    finding->pass = outcome->pass[0] ? arena_string(arena, span_of(outcome->pass)) : NULL;
    if (recipe_ends_with_comparison(run->recipe) && outcome->kind == FINDING_WRONG_RESULT)
        finding->counterexample = arena_string(arena, counterexample_in_log(outcome->log));
    finding->recipe = record_recipe_text(arena, run->recipe);
    finding->time_limit = (uint64_t)ceil(limits->cpu_seconds);
    finding->memory_limit = limits->memory;
    finding->output_limit = limits->output;
    /* A fault of a default pipeline stays one when the reducer has narrowed it to a single pass. */
    bool failed_by_default = run->progress.failed_by_default || (finding->directory && !finding->non_default);
    finding->non_default = !failed_by_default && recipe_has_unusual_options(run->recipe);
    finding->reduction_done = run->progress.done;
    finding->phi_need = run->progress.phi_need;
    finding->fixed_in = finding->fails_as = NULL;
}

static const char *known_as(Arena *arena, const Finding *finding, const Reduction *run) {
    Arena scratch = {0};
    Shipped shipped = shipped_load(&scratch);
    const Finding *match = shipped_match(&shipped, finding, run);
    const char *name = match ? arena_string(arena, span_of(file_base_name(match->directory))) : NULL;
    arena_free(&scratch);
    return name;
}

/* The compiler's name and version. While a campaign is stopping no tool can be run, so the version must come from
 * elsewhere. */
static const char *compiler_of(Arena *arena, Runner *runner, const Toolchain *toolchain, const Reduction *run,
                               const char *known) {
    const char *answer = runner_compiler_version(arena, runner, run->recipe, run->outcome.step);
    if (strpbrk(answer, "0123456789"))
        return answer;
    if (known)
        return known;
    bool stock = tool_belongs_to_llvm(answer) && toolchain->llvm_version && !tool_paths_get(run->recipe->tools, answer);
    return stock ? arena_printf(arena, "LLVM %s", toolchain->llvm_release) : answer;
}

bool record_describe(Arena *arena, Runner *runner, const Toolchain *toolchain, const Reduction *run, const char *stem,
                     Finding *finding, FindingFiles *files, Diagnostic *diagnostic) {
    const char *extension = recipe_extension(run->recipe), *file = arena_printf(arena, "%s%s", stem, extension);
    Buffer text = {0};
    VECTOR_PUSH(arena, *files, (FindingFile){arena_printf(arena, "%s.ll", stem), run->text});
    VECTOR_PUSH(arena, *files, (FindingFile){"log", arena_copy(arena, run->outcome.log)});
    if (strcmp(extension, ".ll") != 0) {
        bool translated = recipe_translate(run->recipe, run->text, &text, diagnostic);
        VECTOR_PUSH(arena, *files, (FindingFile){file, buffer_take(arena, &text)});
        if (!translated)
            return false;
    }
    if (finding->directory && !finding->found_command && !finding_file(arena, finding, "reduced"))
        finding->found_command = finding->command;
    trust_remember(toolchain, run->recipe);
    describe_fields(arena, runner, run, file, finding);
    finding->compiler = compiler_of(arena, runner, toolchain, run, finding->compiler);
    finding->build = recipe_build_hash(arena, run->recipe, toolchain);
    finding->known_as = known_as(arena, finding, run);
    Repro repro = {run->recipe, record_failure(finding), *runner_limits(runner)};
    script_repro(&repro, toolchain, file, &text);
    VECTOR_PUSH(arena, *files, (FindingFile){"repro.sh", buffer_take(arena, &text)});
    return true;
}
