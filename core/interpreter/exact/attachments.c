/* What the metadata on an instruction promises. */
#include "core/interpreter/exact/promises.h"

static uint64_t first_integer(const Metadata *node, uint64_t least) {
    const Metadata *number = metadata_operand(node, 0, METADATA_INTEGER);
    return number && number->integer > least ? (uint64_t)number->integer : least;
}

static void note_attachment(PromiseReader *reader, Attachments *found, Span kind, const Metadata *node) {
    ValuePromises *value = &found->result;
    if (span_is(kind, "!range")) {
        Ranges *ranges = promises_add_ranges(reader->arena, value);
        for (uint32_t i = 0; i < node->operands.count; i++)
            VECTOR_PUSH(reader->arena, ranges->bounds, node->operands.items[i]->integer);
    }
    value->flags |= span_is(kind, "!nonnull") ? PROMISE_NONNULL : span_is(kind, "!noundef") ? PROMISE_NOUNDEF : 0;
    value->excluded_classes |= span_is(kind, "!nofpclass") ? (uint32_t)first_integer(node, 0) : 0;
    if (span_is(kind, "!align"))
        value->alignment = first_integer(node, value->alignment);
    if (span_is(kind, "!dereferenceable"))
        value->dereferenceable = first_integer(node, value->dereferenceable);
    if (span_is(kind, "!dereferenceable_or_null"))
        value->dereferenceable_or_null = first_integer(node, value->dereferenceable_or_null);
    found->is_approximate |= span_is(kind, "!fpmath");
    found->tags.fields = span_is(kind, "!tbaa.struct") ? node : found->tags.fields;
    found->tags.tbaa = span_is(kind, "!tbaa") ? node : found->tags.tbaa;
    found->tags.scopes = span_is(kind, "!alias.scope") ? node : found->tags.scopes;
    found->tags.noalias = span_is(kind, "!noalias") ? node : found->tags.noalias;
    found->tags.invariant |= span_is(kind, "!invariant.load");
    if (node->kind != METADATA_NODE)
        found->unmodelled = kind;
}

/* A kind that LLVM does not define means nothing to its passes. */
Attachments attachments_read(PromiseReader *reader, const Instruction *instruction, ValuePromises result) {
    Attachments found = {.result = result};
    Lexer lexer = lexer_start(instruction->trailer);
    for (Span kind; metadata_next_attachment(&lexer, &kind);)
        if (span_is_listed(kind,
                           " !tbaa !tbaa.struct !fpmath !range !nonnull !noundef !nofpclass !align !dereferenceable"
                           " !dereferenceable_or_null !alias.scope !noalias !invariant.load "))
            note_attachment(reader, &found, kind, metadata_read(&reader->metadata, &lexer));
        else if (span_is_listed(kind, " !invariant.group !llvm.access.group !llvm.mem.parallel_loop_access !callees"
                                      " !captures !nofree !noalias.addrspace "))
            found.unmodelled = kind;
    return found;
}
