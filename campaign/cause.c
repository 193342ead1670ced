#include "campaign/cause.h"

#include "base/hash.h"
#include "corpus/fingerprint.h"
#include "harness/signature.h"
#include "harness/survey.h"

static const char *const retired_families[] = {"@llvm.x86.", "@llvm.nvvm.", "@llvm.arm.", "@llvm.aarch64.", NULL};

/* LLVM's upgrades trust the types of what they upgrade, and what they spoil crashes anywhere later. */
static const char *upgrade_behind(const char *signature, Span text) {
    if (strstr(signature, "the verifier"))
        return NULL;
    if (span_find(text, "!nvvm.annotations"))
        return "annotations";
    return log_holds_any(text, retired_families) && !span_find(text, "!") ? "intrinsic" : NULL;
}

/* A pass that crashes on one rare intrinsic does so with another message for each type. */
static uint64_t cause_of_crash(const char *signature, const char *pass, const Reduction *reduction) {
    Span text = reduction->text;
    const char *upgrade =
        step_runs(&reduction->recipe->steps.items[0], "llvm-as") ? upgrade_behind(signature, text) : NULL;
    if (upgrade)
        return hash_bytes(span_of(upgrade));
    Arena arena = {0};
    Survey survey = survey_module(&arena, text);
    arena_free(&arena);
    if (!pass || survey.exotic || survey.rare_intrinsic_changes != 1)
        return fingerprint_of(text);
    return hash_pair(hash_bytes(span_of(pass)), hash_bytes(survey.rare_intrinsic));
}

uint64_t cause_of(FindingKind kind, const char *signature, const char *pass, const Reduction *reduction) {
    const Recipe *recipe = reduction->recipe;
    const char *triple = recipe->triple ? recipe->triple : "";
    uint64_t machine = hash_bytes((Span){triple, strcspn(triple, "-")});
    uint64_t tool = hash_bytes(span_of(recipe->steps.items[0].words.items[0]));
    uint64_t cause =
        kind == FINDING_CRASH ? cause_of_crash(signature, pass, reduction) : fingerprint_of(reduction->text);
    return hash_pair(hash_pair(cause, kind), hash_pair(machine, tool));
}
