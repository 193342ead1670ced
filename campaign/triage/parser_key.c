#include "campaign/triage/parser_key.h"

#include "campaign/store/fingerprint.h"
#include "campaign/triage/operations.h"
#include "core/base/hash.h"
#include "core/text/lexer.h"
#include "harness/oracle/log.h"
#include "harness/oracle/signature.h"
#include "harness/oracle/stack_trace.h"

#include <ctype.h>

static const char *const retired_families[] = {"@llvm.x86.",    "@llvm.nvvm.",  "@llvm.arm.", "@llvm.aarch64.",
                                               "@llvm.amdgcn.", "@llvm.riscv.", NULL};

/* Constructs that LLVM goes on reading after it should have rejected them, and so fails on in several functions. A
 * reduced case holds one only if it needs it. */
static const char *const unchecked_constructs[] = {"!nvvm.annotations", "@llvm.experimental.gc.relocate",
                                                   "!DIGlobalVariableExpression(", "!\"CG Profile\""};

/* Kinds of metadata that one function of the verifier checks alike. */
static const char *const alike_kinds[] = {" !range !absolute_symbol !noalias.addrspace ", " !noalias !alias.scope "};

typedef struct {
    bool any, attached; /* to an instruction or a function, and other than debug locations */
} Metadata;

static Span usual_kind(Span kind) {
    for (size_t i = 0; i < COUNT_OF(alike_kinds); i++)
        if (span_is_listed(kind, alike_kinds[i]))
            return span_of(alike_kinds[i]);
    return kind;
}

/* A function of the verifier that trusts one kind of metadata crashes at each operand that it reads. */
static Metadata add_metadata_kinds(DuplicateKey *key, Span text) {
    Metadata metadata = {0};
    Lexer lexer = lexer_start(text);
    for (Token token, previous = {0}; (token = lexer_next(&lexer)).kind != TOKEN_END; previous = token) {
        metadata.any |= token.kind == TOKEN_METADATA;
        if (token.kind != TOKEN_METADATA || isdigit((unsigned char)token.text.data[1]))
            continue;
        duplicate_key_add_ingredient(key, usual_kind(token.text));
        metadata.attached |= islower((unsigned char)token.text.data[1]) && !span_is(token.text, "!dbg") &&
                             (token_is(previous, ',') || token_is(previous, ')'));
    }
    return metadata;
}

/* A hash of the one intrinsic that the case has, besides the statepoint that some need; 0 if it has none, or more. */
static uint64_t sole_intrinsic(Span text) {
    Arena arena = {0};
    Strings operations = operations_all(&arena, text);
    uint64_t hash = 0, count = 0;
    for (uint32_t i = 0; i < operations.count; i++)
        if (span_starts_with(span_of(operations.items[i]), "llvm.") && !strstr(operations.items[i], "statepoint")) {
            hash = hash_bytes(span_of(operations.items[i]));
            count++;
        }
    arena_free(&arena);
    return count == 1 ? hash : 0;
}

/* An upgrade rewrites the calls of a retired intrinsic and then frees it, which leaves any other use dangling. */
static bool takes_address_of_retired(Span text) {
    Lexer lexer = lexer_start(text);
    for (Token token = lexer_next(&lexer), next; token.kind != TOKEN_END; token = next) {
        next = lexer_next(&lexer);
        if (token.kind == TOKEN_GLOBAL && log_holds_any(token.text, retired_families) && !token_is(next, '('))
            return true;
    }
    return false;
}

/* The parser lets any constant be the bound of a subrange, but the code that hashes, prints and stores one takes it
 * for an integer. Returns the kind of the first node with another constant, or else an empty span. */
static Span subrange_with_odd_bound(Span text) {
    Lexer lexer = lexer_start(text);
    Span node = SPAN("");
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        if (span_is_listed(token.text, " !DISubrange !DIGenericSubrange !DISubrangeType "))
            node = token.text;
        if (!span_is_listed(token.text, " count: lowerBound: upperBound: stride: bias: "))
            continue;
        Lexer ahead = lexer;
        Token first = lexer_next(&ahead), second = lexer_next(&ahead);
        bool is_integer = first.kind == TOKEN_INTEGER || (first.kind == TOKEN_WORD && second.kind == TOKEN_INTEGER);
        bool is_metadata = first.kind == TOKEN_METADATA || token_is(first, '!') || token_is_word(first, "null");
        if (node.length && !is_integer && !is_metadata)
            return node;
    }
    return SPAN("");
}

/* LLVM's upgrades of old IR do not check the types of what they rewrite, and the invalid IR that they leave can crash,
 * hang or use up memory anywhere later. Such a failure comes and goes, so its reduction may never end. */
static bool looks_like_damage(FindingKind kind, const char *signature, const Reduction *reduction) {
    return kind != FINDING_CRASH || strstr(signature, CORRUPTED_MEMORY) || strstr(signature, UPGRADING_AN_INTRINSIC) ||
           strstr(signature, "raw_ostream") ||
           (reduction->progress.caution > 0 && !span_find(reduction->text, " asm "));
}

static DuplicateKey key_of_cause(const char *cause, bool is_early) {
    return (DuplicateKey){hash_bytes(span_of(cause)), .is_early = is_early};
}

DuplicateKey parser_key_of(FindingKind kind, const char *signature, const Reduction *reduction) {
    Span text = reduction->text;
    DuplicateKey key = {hash_pair(fingerprint_of(text), kind), .place = hash_bytes(signature_stem(signature)),
                        .loosely_alike = true};
    Metadata metadata = add_metadata_kinds(&key, text);
    bool has_retired = log_holds_any(text, retired_families), is_damage = looks_like_damage(kind, signature, reduction);
    /* Nothing but the upgrade looks at an intrinsic that is only declared. */
    bool only_declares = span_find(text, "@llvm.") && !span_find(text, "define ");
    if (strstr(signature, "stack overflow in llvm::LLParser::"))
        return key_of_cause("deep nesting", true);
    for (size_t i = 0; i < COUNT_OF(unchecked_constructs); i++)
        if (span_find(text, unchecked_constructs[i]))
            return key_of_cause(unchecked_constructs[i], false);
    if ((has_retired && is_damage) || ((has_retired || only_declares) && !metadata.any) ||
        takes_address_of_retired(text))
        return key_of_cause(UPGRADING_AN_INTRINSIC, has_retired && is_damage);
    Span subrange = subrange_with_odd_bound(text);
    if (subrange.length)
        return (DuplicateKey){.sufficient = hash_bytes(subrange)};
    /* A call that has an attachment may be there only to carry that. */
    key.decisive = metadata.attached ? 0 : sole_intrinsic(text);
    return key;
}
