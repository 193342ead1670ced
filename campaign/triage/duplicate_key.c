#include "campaign/triage/duplicate_key.h"

#include "campaign/store/fingerprint.h"
#include "campaign/triage/change_key.h"
#include "campaign/triage/operations.h"
#include "campaign/triage/parser_key.h"
#include "core/base/hash.h"
#include "core/ir/constant.h"
#include "core/text/lexer.h"
#include "core/text/text.h"
#include "harness/catalog/requirements.h"
#include "harness/oracle/counterexample.h"
#include "harness/oracle/signature.h"

/* The one uncommon intrinsic that the case needs; empty if there is none, or more. */
static Span sole_rare_intrinsic(Span text) {
    Arena arena = {0};
    Requirements requirements = module_requirements(&arena, text);
    arena_free(&arena);
    return !requirements.exotic && requirements.rare_intrinsic_changes == 1 ? requirements.rare_intrinsic : SPAN("");
}

static bool has_only_empty_functions(Span text) {
    static const char *const idle_words[] = {"define", "internal", "fastcc", "void", "ret", "br", "label"};
    Lexer lexer = lexer_start(text);
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        bool is_idle = token.kind != TOKEN_WORD && token.kind != TOKEN_STRING;
        for (size_t i = 0; i < COUNT_OF(idle_words); i++)
            is_idle |= token_is_word(token, idle_words[i]);
        if (!is_idle)
            return false;
    }
    return true;
}

/* Whether a constant index is beyond a vector's lanes. That is valid and gives poison, but a pass that takes the index
 * on trust corrupts its own memory, and then fails in any way. */
static bool names_a_missing_lane(Span text) {
    Arena arena = {0};
    const Module *module = text_read(&arena, text, &(Diagnostic){0});
    bool found = false;
    for (uint32_t i = 0; module && i < module->functions.count; i++)
        FOR_BLOCKS (block, module->functions.items[i])
            FOR_INSTRUCTIONS (each, block) {
                Wide lane;
                found |= (each->op == OP_EXTRACTELEMENT || each->op == OP_INSERTELEMENT) &&
                         value_as_int(instruction_operand(each, each->operands.count - 1), &lane) &&
                         !instruction_operand(each, 0)->type->scalable &&
                         lane >= instruction_operand(each, 0)->type->count;
            }
    arena_free(&arena);
    return found;
}

static uint64_t hash_options(const Step *step) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < step->words.count; i++)
        if (i == 0 || step_word_is_optional(step, step->words.items[i]))
            hash = hash_pair(hash, hash_bytes(span_of(step->words.items[i])));
    return hash;
}

void duplicate_key_add_ingredient(DuplicateKey *key, Span name) {
    uint64_t bit = hash_bytes(name) % (INGREDIENT_WORDS * 64);
    key->ingredients[bit / 64] |= UINT64_C(1) << bit % 64;
}

/* These fold each operation in code of its own, so the same mistake on another operation is another bug. */
static const char passes_of_many_folds[] =
    " instcombine aggressive-instcombine instsimplify vector-combine simplifycfg "
    "correlated-propagation slp-vectorizer loop-vectorize codegenprepare ";

/* The class of a method, since several of its methods may take part in one recursion. */
static Span recursing_part(Span name) {
    const char *separator = memrchr(name.data, ':', name.length);
    Span owner = span_between(name.data, separator);
    return span_ends_with(owner, " llvm:") ? name : owner;
}

/* One wrong value or branch shows as any of these, as the code after it has it. */
static uint64_t hash_symptom(Span symptom) {
    bool is_plain = span_is(symptom, mismatch_names[MISMATCH_MEMORY]) ||
                    span_is(symptom, mismatch_names[MISMATCH_CALLS]) ||
                    span_is(symptom, mismatch_names[MISMATCH_NO_END]);
    return symptom.length ? hash_bytes(is_plain ? span_of(mismatch_names[MISMATCH_VALUE]) : symptom) : 0;
}

static DuplicateKey key_of_wrong_result(const char *signature, const char *pass, Span text, Span log) {
    Arena arena = {0};
    Span stem = signature_stem(signature), symptom = counterexample_symptom(signature);
    DuplicateKey key = {
        .place = hash_bytes(span_slice(stem, 0, stem.length - (symptom.length ? symptom.length + strlen(": ") : 0))),
        .symptom = hash_symptom(symptom)};
    ChangeKeys change = change_keys_of(text, log);
    key.decisive = change.small_change ? hash_pair(key.place, change.small_change) : 0;
    if (change.kept_promise && !span_is_listed(span_or_empty(pass), passes_of_many_folds))
        key.sufficient = hash_pair(key.place, change.kept_promise);
    /* What follows such a loop is only what makes its end visible. */
    if (span_ends_with(symptom, COMPARE_LEAVES_LOOP))
        key.sufficient = hash_pair(key.place, key.symptom);
    key.size = symptom.length ? text.length : 0;
    Strings operations = operations_of(&arena, text);
    for (uint32_t i = 0; i < operations.count; i++)
        duplicate_key_add_ingredient(&key, span_of(operations.items[i]));
    arena_free(&arena);
    return key;
}

/* Reductions of one bug differ a little in what they keep, so one set may hold the other and as many again. Loosely,
 * it need hold only half of the other. */
static bool are_alike(const DuplicateKey *a, const DuplicateKey *b) {
    int in_a = 0, in_b = 0, in_both = 0;
    for (size_t i = 0; i < INGREDIENT_WORDS; i++) {
        in_a += __builtin_popcountll(a->ingredients[i]);
        in_b += __builtin_popcountll(b->ingredients[i]);
        in_both += __builtin_popcountll(a->ingredients[i] & b->ingredients[i]);
    }
    int fewer = in_a < in_b ? in_a : in_b, more = in_a + in_b - fewer;
    return a->loosely_alike ? in_both && 2 * in_both >= fewer : in_both == fewer && more <= 2 * fewer;
}

bool duplicate_key_rules_out(const DuplicateKey *key, Span text) {
    Arena arena = {0};
    DuplicateKey all = {0};
    Strings operations = operations_all(&arena, text);
    for (uint32_t i = 0; i < operations.count; i++)
        duplicate_key_add_ingredient(&all, span_of(operations.items[i]));
    arena_free(&arena);
    uint64_t missing = 0;
    for (size_t i = 0; i < INGREDIENT_WORDS; i++)
        missing |= key->ingredients[i] & ~all.ingredients[i];
    return missing != 0;
}

static bool differ(uint64_t one, uint64_t other) { return one && other && one != other; }

bool duplicate_keys_match(const DuplicateKey *a, const DuplicateKey *b) {
    return (a->sufficient && a->sufficient == b->sufficient) || (a->decisive && a->decisive == b->decisive) ||
           (a->place && a->place == b->place && !differ(a->symptom, b->symptom) && !differ(a->decisive, b->decisive) &&
            are_alike(a, b));
}

DuplicateKey duplicate_key_of(FindingKind kind, const char *signature, const char *pass, const Reduction *reduction) {
    const Step *step = &reduction->recipe->steps.items[0];
    if (kind == FINDING_WRONG_RESULT)
        return key_of_wrong_result(signature, pass, reduction->text, reduction->outcome.log);
    /* An assertion says which bug it is. */
    if (signature_has_source_line(signature))
        return (DuplicateKey){.sufficient =
                                  hash_pair(hash_bytes(signature_stem(signature)), fingerprint_of(reduction->text))};
    if (recipe_starts_with_parser(reduction->recipe) && kind != FINDING_ACCEPTS_INVALID &&
        kind != FINDING_REJECTS_VALID)
        return parser_key_of(kind, signature, reduction);
    /* An analysis that recurses too deep does so for whichever pass asks it first, and on cases too large to reduce. */
    const char *recursion = kind == FINDING_CRASH ? strstr(signature, "by a stack overflow in llvm::") : NULL;
    if (recursion)
        return (DuplicateKey){.sufficient = hash_bytes(recursing_part(signature_stem(recursion))), .is_early = true};
    /* If even empty functions fail, the options are at fault, whichever pass it is that fails. */
    if (reduction->recipe->steps.count == 1 && recipe_has_unusual_options(reduction->recipe) &&
        has_only_empty_functions(reduction->text))
        return (DuplicateKey){.sufficient = hash_options(step)};
    bool is_opt_alone = reduction->recipe->steps.count == 1 && step_tool(step)->job == TOOL_OPTIMISER;
    if (pass && is_opt_alone && !span_is_listed(span_of(pass), passes_of_many_folds) &&
        names_a_missing_lane(reduction->text))
        return (DuplicateKey){.decisive = hash_bytes(span_of(pass))};
    const char *triple = reduction->recipe->triple ? reduction->recipe->triple : "";
    bool in_pass = pass && (kind == FINDING_CRASH || kind == FINDING_HANG);
    Span intrinsic = in_pass ? sole_rare_intrinsic(reduction->text) : SPAN("");
    /* A pass that fails on one uncommon intrinsic does so with another message for each type. */
    uint64_t what = intrinsic.length ? hash_pair(hash_bytes(span_of(pass)), hash_bytes(intrinsic))
                                     : fingerprint_of(reduction->text);
    what = hash_pair(hash_pair(what, kind), hash_bytes(span_of(step->words.items[0])));
    /* A back end's passes hand a fault on, but each of opt's that fails on one case has a bug of its own. */
    if (pass && step_tool(step)->job == TOOL_OPTIMISER)
        what = hash_pair(what, hash_bytes(span_of(pass)));
    /* The options of a user's own tool may select any part of it. */
    for (uint32_t i = 1; !step_tool(step)->name[0] && i < step->words.count; i++)
        what = hash_pair(what, hash_bytes(span_of(step->words.items[i])));
    /* Back ends share the code that expands an intrinsic, and each fails in its own way on its output. */
    bool is_shared = intrinsic.length && (kind == FINDING_HANG || strstr(signature, "cannot select"));
    /* Code that only an unusual option of llc reaches has seldom been run, and fails at one place after another. */
    bool needs_options = kind == FINDING_CRASH && step_tool(step)->job == TOOL_CODE_GENERATOR &&
                         recipe_has_unusual_options(reduction->recipe);
    return (DuplicateKey){
        hash_pair(what, hash_bytes((Span){triple, strcspn(triple, "-")})), .decisive = is_shared ? what : 0,
        .place = needs_options ? hash_pair(hash_bytes(signature_stem(signature)), hash_options(step)) : 0};
}
