#include "campaign/cases/cases.h"
#include "campaign/cases/features.h"
#include "campaign/cases/pool.h"
#include "campaign/cases/seeds.h"
#include "campaign/schedule/guidance.h"
#include "campaign/triage/record.h"
#include "core/base/escape.h"
#include "core/base/file.h"
#include "core/interpreter/portable/known_answer.h"
#include "core/text/backport.h"
#include "core/text/text.h"
#include "harness/targets/advice.h"
#include "harness/trust/trust.h"
#include "mutate/mutate.h"

enum {
    DONOR_PERCENT = 25,       /* of mutants, that may splice in parts of a seed */
    SAME_RECIPE_PERCENT = 50, /* of a kept input's mutants, that run under the recipe with which it reached new code */
    ADVISED_PERCENT = 85,     /* the same for a batch, which keeps only that recipe's passes, system and options */

    /* Bounds on the search for a generated case without the forbidden features: draws, and bytes if its size is set. */
    MOST_DRAWS = 64,
    MOST_BYTES_DRAWN = 512 << 10,
};

/* What other constructs bring with them: a loop its preheader, a mesh a phi for a compare. Few cases lack them all. */
static const FeatureSet incidental_features = FEATURE_SET(PHI_CHAINS) | FEATURE_SET(LCSSA) | FEATURE_SET(BOOLS) |
                                              FEATURE_SET(POINTERS) | FEATURE_SET(EMPTY_BLOCKS) |
                                              FEATURE_SET(CRITICAL_EDGES);

/* Factors on a method's weight. Whoever names seeds wants them used, and a parser learns little from valid IR. */
static const double user_seed_factor = 3, valid_for_parser_factor = 0.3;

/* Themes of computation, and the rare types that they leave in kept inputs, mostly test the back ends' legalisation of
 * types. It has no phi in it, and so much code that it would win most of the time. These are the factors on a theme's
 * weight, and on the reward of any such case. */
static const double theme_factor = 0.25, legalisation_reward = 0.2;

typedef enum { PARENT_GENERATED, PARENT_SEED, PARENT_KEPT } ParentKind;

/* A way to make a case: where its parent comes from, and how that is mutated. */
typedef struct {
    const char *name;
    ParentKind parent;
    Mode mode;
    uint32_t most_steps; /* of mutation; 0 for the parent as it is */
    unsigned takers;     /* a set of TAKES_, of which the target must have one */
    double weight;       /* how often it is used, against the others that suit the target */
    const char *only;    /* the mutations; NULL for all of the mode's */
    const char *last;    /* a mutation to apply afterwards, to the whole module; may be NULL */
} Method;

enum { PROGRAMS = TAKES_GENERATED | TAKES_VALID };

#define COMMON_THEMES "compute-integers,compute-vectors"
#define RARE_THEMES "compute-floats,compute-masked,compute-memory,compute-undefined,compute-aggregates"
#define FRAME_THEMES "compute-calls,compute-memory,compute-undefined,compute-floats,compute-vectors"

static const Method methods[] = {
    {"generated", PARENT_GENERATED, MODE_PRESERVE, 0, PROGRAMS, 30, NULL, NULL},
    {"generated preserve", PARENT_GENERATED, MODE_PRESERVE, 12, PROGRAMS, 8, NULL, NULL},
    {"generated valid", PARENT_GENERATED, MODE_VALID, 24, PROGRAMS, 12, NULL, NULL},
    {"generated integers", PARENT_GENERATED, MODE_VALID, 12, PROGRAMS, 6, "compute-integers", NULL},
    {"generated vectors", PARENT_GENERATED, MODE_VALID, 12, PROGRAMS, 12, "compute-vectors", NULL},
    {"generated floats", PARENT_GENERATED, MODE_VALID, 12, TAKES_RARE, 20, "compute-floats", NULL},
    {"generated masked", PARENT_GENERATED, MODE_VALID, 12, TAKES_RARE, 12, "compute-masked", NULL},
    {"generated scalable", PARENT_GENERATED, MODE_VALID, 12, TAKES_RARE, 10, "compute-scalable", NULL},
    {"generated memory", PARENT_GENERATED, MODE_VALID, 12, TAKES_RARE, 10, "compute-memory", NULL},
    {"generated undefined", PARENT_GENERATED, MODE_VALID, 12, TAKES_RARE, 12, "compute-undefined", NULL},
    {"generated aggregates", PARENT_GENERATED, MODE_VALID, 8, TAKES_RARE, 10, "compute-aggregates", NULL},
    {"generated calls", PARENT_GENERATED, MODE_VALID, 8, TAKES_RARE, 8, "compute-calls", NULL},
    {"generated x87", PARENT_GENERATED, MODE_VALID, 8, TAKES_RARE, 4, "compute-x87", NULL},
    {"generated strict", PARENT_GENERATED, MODE_VALID, 12, TAKES_RARE, 16, "compute-floats", "strict-floats"},
    {"generated options", PARENT_GENERATED, MODE_VALID, 8, TAKES_RARE, 24, FRAME_THEMES, "compiler-options"},
    {"generated invalid", PARENT_GENERATED, MODE_INVALID, 3, TAKES_INVALID, 20, NULL, NULL},
    {"generated text", PARENT_GENERATED, MODE_TEXT, 4, TAKES_INVALID, 5, NULL, NULL},
    {"seed preserve", PARENT_SEED, MODE_PRESERVE, 12, PROGRAMS, 8, NULL, NULL},
    {"seed valid", PARENT_SEED, MODE_VALID, 24, PROGRAMS, 10, NULL, NULL},
    {"seed invalid", PARENT_SEED, MODE_INVALID, 3, TAKES_INVALID, 15, NULL, NULL},
    {"seed text", PARENT_SEED, MODE_TEXT, 4, TAKES_INVALID, 30, NULL, NULL},
    {"kept", PARENT_KEPT, MODE_PRESERVE, 0, PROGRAMS, 10, NULL, NULL},
    {"kept preserve", PARENT_KEPT, MODE_PRESERVE, 8, PROGRAMS, 4, NULL, NULL},
    {"kept valid", PARENT_KEPT, MODE_VALID, 24, PROGRAMS, 10, NULL, NULL},
    {"kept common", PARENT_KEPT, MODE_VALID, 8, PROGRAMS, 8, COMMON_THEMES, NULL},
    {"kept rare", PARENT_KEPT, MODE_VALID, 8, TAKES_RARE, 12, RARE_THEMES, NULL},
    {"kept options", PARENT_KEPT, MODE_VALID, 2, TAKES_RARE, 8, "compiler-options", NULL},
    {"kept text", PARENT_KEPT, MODE_TEXT, 4, TAKES_INVALID, 10, NULL, NULL},
};

/* Under --passes no back end is tested, and all new code is the user's concern. */
static bool may_stray(const Target *target) { return !target->follows_aim || !target_is_aimed(target); }

static const Method *choose_method(Worker *worker, const Target *target) {
    double weights[COUNT_OF(methods)] = {0};
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        const Method *method = &methods[i];
        if (!(method->takers & target->takes) || (method->parent == PARENT_KEPT && !worker->options->guided))
            continue;
        bool has_user_seeds = method->parent == PARENT_SEED && worker->campaign->user_seed_count;
        bool is_valid_for_parser = target->takes & TAKES_INVALID && method->takers != TAKES_INVALID;
        weights[i] = method->weight * (has_user_seeds ? user_seed_factor : 1) *
                     (is_valid_for_parser ? valid_for_parser_factor : 1) *
                     (method->only && may_stray(target) ? theme_factor : 1) *
                     guidance_factor(worker, target, method->name);
    }
    uint32_t index = worker_pick(worker, weights, COUNT_OF(methods));
    return index < COUNT_OF(methods) ? &methods[index] : NULL;
}

static bool draw_case(Worker *worker, const Target *target, Case *made) {
    GenOptions options = worker->options->gen;
    options.triple = NULL;
    if (made->recipe->dialect == DIALECT_TYPED)
        options.more_options = "--dialect typed";
    options.seed = worker_draw_seed(worker);
    options.subset = made->recipe->subset;
    options.with |= made->recipe->with;
    options.without |= made->recipe->without & ~options.with;
    if (!options.shape || strcmp(options.shape, "mixed") == 0) {
        guidance_choose_size(worker, target, &options, &made->tags);
        guidance_choose_features(worker, target, &options);
    }
    FeatureSet used = 0;
    Module *module = gen_case(&worker->arena, &options, &used, &(Diagnostic){0});
    if (!module)
        return false;
    for (int feature = 0; feature < FEATURE_COUNT; feature++)
        if (used & FEATURE_BIT(feature))
            tags_add(&made->tags, span_of(feature_table[feature].name));
    Buffer text = {0};
    bool written = text_write_as(module, made->recipe->dialect, &text, &(Diagnostic){0});
    made->text = buffer_take(&worker->arena, &text);
    if (!written)
        return false;
    gen_command(&options, &text);
    made->regenerate = buffer_take(&worker->arena, &text).data;
    made->grade = used & FEATURE_BIT(FEATURE_FUNCLETS) ? GRADE_VALID : GRADE_SELF_CHECKING;
    return true;
}

/* Draws until a case has no forbidden feature. If none turns up, the last may keep what the generator cannot avoid. */
static bool generate(Worker *worker, const Target *target, Case *made) {
    const GenOptions *gen = &worker->options->gen;
    made->recipe = guidance_choose_recipe(worker, target, (RecipeOptions){.with = gen->with, .any_dialect = true},
                                          GRADE_SELF_CHECKING, made->method);
    bool is_sized = gen->fan_in || gen->phis || gen->depth || gen->blocks || gen->regions;
    CaseTags tags = made->tags;
    FeatureSet left = FEATURES_ALL;
    for (size_t draws = 0, bytes = 0; left && draws < MOST_DRAWS && bytes < MOST_BYTES_DRAWN; draws++) {
        made->tags = tags;
        if (!made->recipe || !draw_case(worker, target, made))
            return false;
        left = features_in(made->text, made->forbidden);
        bytes += is_sized ? made->text.length : 0;
    }
    made->forbidden &= ~left;
    return gen->shape || gen->with || !(left & ~incidental_features);
}

static const char *seed_name(Worker *worker, uint32_t seed) {
    Buffer line = {0};
    escape_line(&line, span_of(file_base_name(worker->campaign->seeds.items[seed])));
    return buffer_take(&worker->arena, &line).data;
}

/* A shell comment for the finding's "regenerate" commands, which names the seed that a file came from. */
static const char *seed_remark(Worker *worker, const char *file, uint32_t seed) {
    return arena_printf(&worker->arena, "# %s is the seed %s, in current syntax and without optnone", file,
                        seed_name(worker, seed));
}

static bool take_seed(Worker *worker, const Target *target, Grade grade, Case *made) {
    uint32_t seed;
    if (!seed_pick(worker, grade, &seed, &made->text))
        return false;
    made->grade = (Grade)worker->shared->seed_grades[seed];
    made->regenerate = seed_remark(worker, "parent.ll", seed);
    made->parent = made->text;
    made->run_line = run_line_choose(worker, target, seed, made->text, false);
    made->from_user = seed < worker->campaign->user_seed_count;
    return true;
}

static bool take_kept(Worker *worker, const Target *target, Grade grade, bool as_it_is, Case *made) {
    Arena *arena = &worker->arena;
    Origin origin;
    if (!(made->ancestor = pool_pick(worker, target, grade)) ||
        !pool_load(worker, made->ancestor, &made->text, &origin))
        return false;
    const char *path = pool_path(arena, worker->campaign, &made->ancestor->input);
    /* A directory may come from anywhere, so its word is no reason to execute an input. */
    bool is_vouched_for = !as_it_is || !made->ancestor->input.from_earlier_run || origin.grade < GRADE_SELF_CHECKING ||
                          answer_holds(arena, made->text);
    made->grade = is_vouched_for ? origin.grade : GRADE_VALID;
    made->parent = as_it_is ? (Span){0} : made->text;
    made->regenerate = arena_printf(arena, "# %s is the corpus's %s; its first lines say how it was made",
                                    as_it_is ? "case.ll" : "parent.ll", file_base_name(path));
    if (!as_it_is && !made->ancestor->input.from_earlier_run && strcmp(origin.target, target->name) == 0 &&
        choice_percent(&worker->choice, SAME_RECIPE_PERCENT))
        made->recipe = record_parse_recipe(arena, origin.recipe, &(Diagnostic){0});
    /* One with a plugin or a test's options would need approval. */
    if (made->recipe && !trust_recipe(worker->options->toolchain, made->recipe, &(Diagnostic){0}))
        made->recipe = NULL;
    return made->grade >= grade;
}

static Span choose_donor(Worker *worker, Mode mode) {
    Span text = {0};
    if ((mode != MODE_VALID && mode != MODE_TEXT) || !choice_percent(&worker->choice, DONOR_PERCENT))
        return text;
    uint32_t seed;
    return seed_pick(worker, mode == MODE_TEXT ? GRADE_TEXT : GRADE_VALID, &seed, &text) ? text : (Span){0};
}

/* The command that a mutant's opening comments record. */
static Span recorded_command(Span mutant) {
    const char *start = span_find(mutant, "phistress mutate ");
    Span rest = span_slice(mutant, start ? (size_t)(start - mutant.data) : mutant.length, mutant.length), line = {0};
    span_next_field(&rest, '\n', &line);
    return line;
}

static bool apply_mutations(Worker *worker, MutateOptions options, Case *made) {
    Buffer text = {0};
    options.seed = worker_draw_seed(worker);
    bool mutated = mutate_text(&worker->arena, made->text, &options, &text, NULL, &(Diagnostic){0});
    made->text = buffer_take(&worker->arena, &text);
    made->regenerate = arena_printf(&worker->arena, "%s%s%.*s", made->regenerate, options.path ? "\n" : " | ",
                                    SPAN_ARGS(recorded_command(made->text)));
    return mutated;
}

static bool mutate_in_steps(Worker *worker, const Method *method, uint32_t steps, Case *made) {
    MutateOptions options = {.mode = method->mode, .steps = steps, .path = made->parent.length ? "parent.ll" : NULL},
                  last = {.mode = method->mode};
    if (method->only)
        mutations_parse(method->only, &options.only, &(Diagnostic){0});
    else
        options.donor = made->donor = choose_donor(worker, method->mode);
    options.donor_path = options.donor.length ? "donor.ll" : NULL;
    if (method->last)
        mutations_parse(method->last, &last.only, &(Diagnostic){0});
    Grade best = method->mode == MODE_PRESERVE || method->mode == MODE_VALID ? GRADE_VALID : GRADE_TEXT;
    made->grade = made->grade < best ? made->grade : best;
    return apply_mutations(worker, options, made) && (!method->last || apply_mutations(worker, last, made));
}

/* A mutant that has a forbidden feature, or leaves the subset, gives way to one of fewer steps. */
static bool mutate(Worker *worker, const Target *target, const Method *method, Case *made) {
    Case parent = *made;
    for (uint32_t steps = choice_skewed(&worker->choice, 1, method->most_steps); steps; steps /= 2) {
        *made = parent;
        if (!mutate_in_steps(worker, method, steps, made))
            return false;
        if (!features_in(made->text, made->forbidden) &&
            subset_admits_text(&target->subset, made->text, &(Diagnostic){0}))
            return true;
    }
    return false;
}

/* Even a preserving mutant goes before the interpreter: a fault of the mutator's must not pass for the compiler's. */
static bool give_answer(Worker *worker, Case *made) {
    const char *before = made->text.data;
    if (!answer_renew(&worker->arena, &made->text))
        return false;
    if (made->text.data != before)
        made->regenerate = arena_printf(&worker->arena, "%s\n# then the expected checksum is what phistress run prints",
                                        made->regenerate);
    made->grade = GRADE_SELF_CHECKING;
    return true;
}

/* A mutant may have gained what the recipe for its parent cannot take. */
static bool still_suits(const Target *target, const Recipe *recipe, const Requirements *requirements,
                        RecipeOptions options) {
    FeatureSet lacking = language_is_llvm(recipe->language) ? recipe->without : target->without;
    return !requirements->exotic && !requirements->rare && !(requirements->features & lacking) &&
           recipe_expects_rejection(recipe) == options.invalid;
}

/* A front end's output is trusted to suit its own back end, but what a mutation adds to it is not. */
static bool outgrew_back_end(Worker *worker, const Requirements *requirements, const Case *made) {
    const BackEnd *back_end = requirements->triple ? back_end_of_triple(requirements->triple) : NULL;
    return back_end && requirements->names_processor && made->parent.length &&
           requirements->extras & ~back_end->extras & ~module_requirements(&worker->arena, made->parent).extras;
}

static void note_recipe(Case *made) {
    tags_add_back_end(&made->tags, made->recipe, made->method);
    tags_add_recipe(&made->tags, made->recipe);
}

/* Gives a case that exists already its recipe. */
static bool finish(Worker *worker, const Target *target, RecipeOptions options, Case *made) {
    Requirements requirements = module_requirements(&worker->arena, made->text);
    if (requirements.rare && made->ancestor && !(target->takes & (TAKES_RARE | TAKES_INVALID)))
        return false;
    if (outgrew_back_end(worker, &requirements, made) ||
        !subset_admits_text(&target->subset, made->text, &(Diagnostic){0}))
        return false;
    made->tests_legalisation |= requirements.rare && made->ancestor && may_stray(target);
    options.input = made->text;
    options.from_user = made->from_user;
    options.advice = options.advice ? options.advice : made->run_line.advice;
    options.requirements = &requirements;
    if (!made->recipe || !still_suits(target, made->recipe, &requirements, options))
        made->recipe = guidance_choose_recipe(worker, target, options, made->grade, made->method);
    if (made->recipe)
        note_recipe(made);
    return made->recipe;
}

static bool take_parent(Worker *worker, const Target *target, const Method *method, Case *made) {
    Grade grade = method->mode == MODE_TEXT                       ? GRADE_TEXT
                  : target->takes & (TAKES_VALID | TAKES_INVALID) ? GRADE_VALID
                                                                  : GRADE_SELF_CHECKING;
    switch (method->parent) {
    case PARENT_GENERATED: return generate(worker, target, made);
    case PARENT_SEED: return take_seed(worker, target, grade, made);
    case PARENT_KEPT: return take_kept(worker, target, grade, method->most_steps == 0, made);
    }
    return false;
}

/* LLVM 23 deprecates the old bit patterns of floats. A user's tool, which may be older than the LLVM that is installed,
 * keeps them for as long as that LLVM reads them; so does a mutant of the text, which is to test the parser. */
static void respell_floats(Worker *worker, const Target *target, Case *made) {
    if (worker->options->toolchain->llvm_version <= (uint32_t)LLVM_OF_BACKPORT + target->from_user ||
        made->grade == GRADE_TEXT || !language_is_llvm(made->recipe->language))
        return;
    const char *before = made->text.data;
    made->text = text_respell_floats(&worker->arena, made->text, FLOATS_OF_LLVM_23);
    if (made->text.data != before)
        made->regenerate =
            arena_printf(&worker->arena, "%s\n# then floats are spelt as LLVM 23 spells them", made->regenerate);
}

static bool make_by_some_method(Worker *worker, const Target *target, Case *made) {
    const Method *method = choose_method(worker, target);
    *made = (Case){.method = method ? method->name : "",
                   .tags = tags_of_target(target->name),
                   .forbidden = features_forbidden(worker->options, target),
                   .tests_legalisation = method && method->only && may_stray(target)};
    if (!method || !take_parent(worker, target, method, made))
        return false;
    tags_add(&made->tags, span_of(method->name));
    if (method->parent == PARENT_GENERATED && !method->most_steps) {
        note_recipe(made);
        return true;
    }
    if (method->parent != PARENT_GENERATED && features_in(made->text, made->forbidden))
        return false;
    bool runnable = made->grade == GRADE_SELF_CHECKING;
    bool must_run = grade_needed(target) == GRADE_SELF_CHECKING || (made->recipe && recipe_needs_answer(made->recipe));
    if (method->most_steps &&
        (!mutate(worker, target, method, made) || (must_run && !(runnable && give_answer(worker, made)))))
        return false;
    return finish(worker, target, (RecipeOptions){.invalid = method->mode == MODE_INVALID}, made);
}

bool case_make(Worker *worker, const Target *target, Case *made) {
    if (!make_by_some_method(worker, target, made))
        return false;
    respell_floats(worker, target, made);
    return true;
}

bool case_from_pool(Worker *worker, const Target *target, Case *made) {
    Arena *arena = &worker->arena;
    *made = (Case){.method = "kept", .grade = GRADE_VALID, .tags = tags_of_target(target->name)};
    Origin origin;
    if (!(made->ancestor = pool_pick(worker, target, GRADE_VALID)) ||
        !pool_load(worker, made->ancestor, &made->text, &origin))
        return false;
    made->source = arena_printf(arena, "the corpus's %s",
                                file_base_name(pool_path(arena, worker->campaign, &made->ancestor->input)));
    const Recipe *kept_for = record_parse_recipe(arena, origin.recipe, &(Diagnostic){0});
    Aim *advice = ARENA_NEW(arena, Aim);
    bool is_advised = kept_for && choice_percent(&worker->choice, ADVISED_PERCENT) &&
                      advice_from_command(arena, kept_for->steps.items[0].words, worker->options->toolchain,
                                          target->aim, advice, &(const char *){0});
    return finish(worker, target, (RecipeOptions){.advice = is_advised ? advice : NULL}, made);
}

bool case_from_seed(Worker *worker, const Target *target, uint32_t seed, bool plain, Case *made) {
    *made = (Case){.method = "seed",
                   .tags = tags_of_target(target->name),
                   .regenerate = seed_remark(worker, "case.ll", seed),
                   .source = arena_printf(&worker->arena, "the seed %s", seed_name(worker, seed)),
                   .from_user = true};
    Grade known = (Grade)worker->shared->seed_grades[seed];
    if (known != GRADE_UNKNOWN && known < grade_needed(target))
        return false;
    made->grade = seed_load(worker, seed, &made->text);
    made->run_line = run_line_choose(worker, target, seed, made->text, plain);
    return made->grade >= grade_needed(target) &&
           !features_in(made->text, features_forbidden(worker->options, target)) &&
           finish(worker, target, (RecipeOptions){.plain = plain}, made);
}

double case_worth(const Case *made) { return made->tests_legalisation ? legalisation_reward : 1; }
