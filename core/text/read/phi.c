/* Reading phis, and matching their entries with the edges into their block. */
#include "core/text/read/reader.h"

static inline bool gap_is(const char *start, const char *end, Span text) {
    return (size_t)(end - start) == text.length && names_equal(start, text.data, text.length);
}

/* Reads one entry. Returns whether it is spaced and spelled as the writer would do it; `lead` is what the writer puts
 * before it. */
static bool read_entry(Reader *reader, Span lead, const char *lead_start) {
    PendingInstruction *draft = &reader->draft;
    expect(reader, '[');
    const char *start = reader->token.text.data;
    Value *value = read_value(reader, draft->fields.value.type);
    const char *value_end = reader->previous_end;
    add_hole(reader, start, draft->entries.count, false);
    expect(reader, ',');
    const char *label = reader->token.text.data;
    VECTOR_PUSH(&reader->lasting, draft->entries, (PhiEntry){.value = value, .from = use_label(reader)});
    add_hole(reader, label, draft->entries.count - 1, true);
    const char *label_end = reader->previous_end;
    expect(reader, ']');
    return !reader->failed && gap_is(lead_start, start, lead) && gap_is(value_end, label, SPAN(", ")) &&
           gap_is(label_end, reader->previous_end, SPAN(" ]")) && value_end[-1] != '"' && label_end[-1] != '"';
}

void read_phi(Reader *reader) {
    PendingInstruction *draft = &reader->draft;
    Type *type = draft->fields.value.type = read_type(reader);
    if (type->kind == TYPE_VOID || type->kind == TYPE_FUNCTION)
        reader_reject(reader, draft->start, "a phi cannot have a void or function type");
    const char *end = reader->previous_end;
    draft->phi_prefix = (uint32_t)(end - draft->start);
    bool plain = true;
    for (bool more = token_is(reader->token, '['); more; more = accept_operand_comma(reader)) {
        plain &= read_entry(reader, draft->entries.count ? SPAN(", [ ") : SPAN(" [ "), end);
        end = reader->previous_end;
    }
    if (plain)
        draft->holes.count = 0;
}

static bool is_uniformly(const Value *whole, ValueKind kind) {
    const Constant *constant = as_constant(whole);
    if (whole->kind == CONSTANT_INT || whole->kind == CONSTANT_FLOAT)
        return kind == CONSTANT_ZERO && !constant->bits;
    for (uint64_t i = 0; whole->kind == CONSTANT_AGGREGATE && i < whole->type->count; i++)
        if (!is_uniformly(constant->elements[i], kind))
            return false;
    return whole->kind == CONSTANT_AGGREGATE || whole->kind == kind;
}

static bool same_entry(const Value *a, const Value *b) {
    if (value_equal(a, b) || (as_constant(a) && as_constant(b) && span_equal(a->name, b->name)))
        return true;
    const Value *whole = a->kind == CONSTANT_AGGREGATE ? a : b, *other = whole == a ? b : a;
    return other->kind >= CONSTANT_ZERO && other->kind <= CONSTANT_POISON && is_uniformly(whole, other->kind);
}

/* LLVM folds expressions as it reads them, so two that differ here may be one constant there. */
static bool may_fold_together(const Value *a, const Value *b) {
    bool first = a->kind >= CONSTANT_EXPRESSION, second = b->kind >= CONSTANT_EXPRESSION;
    const Value *other = first ? b : a;
    return (first || second) && !value_is_local(other) && other->kind != CONSTANT_UNDEF &&
           other->kind != CONSTANT_POISON;
}

static const char *label_of(Reader *reader, const Block *block) {
    if (block->name.length)
        return arena_printf(&reader->scratch, "%%%.*s", SPAN_ARGS(block->name));
    const Pending *pending = reader->functions.items[reader->function->value.id];
    return arena_printf(&reader->scratch, "%%%u", pending->block_numbers.items[block->id]);
}

static void take_entry(Reader *reader, Instruction *phi, PhiEntry *entry, Edge *edge) {
    const char *at = spelling_name(phi->spelling).data;
    if (!edge || edge->to != phi->block) {
        reader_reject(reader, at, "a phi has an entry for %s, which does not branch to its block",
                      label_of(reader, entry->from));
        return;
    }
    Value **operand = &phi->operands.items[edge->slot];
    if (*operand && !same_entry(*operand, entry->value)) {
        bool certain = !may_fold_together(*operand, entry->value);
        reader_reject(reader, at, "a phi's entries for %s differ", label_of(reader, entry->from));
        reader->invalid = certain;
    }
    *operand = entry->value;
    entry->edge = edge;
}

static void connect_phi(Reader *reader, Instruction *phi, Edge *const *edge_from, uint32_t *counts) {
    Edges edges = phi->block->predecessors;
    phi->operands = (Values){reader_take(reader, edges.count * sizeof(Value *)), edges.count, edges.count};
    for (uint32_t i = 0; i < phi->order->entries.count && !reader->failed; i++) {
        PhiEntry *entry = &phi->order->entries.items[i];
        take_entry(reader, phi, entry, edge_from[entry->from->id]);
        counts[entry->from->id]++;
    }
    for (uint32_t i = 0; i < edges.count && !reader->failed; i++) {
        const Edge *edge = edges.items[i];
        uint32_t *count = &counts[edge->from->id];
        if (*count != edge->count)
            reader_reject(reader, spelling_name(phi->spelling).data, "a phi has %u %s for %s, but needs %u", *count,
                          *count == 1 ? "entry" : "entries", label_of(reader, edge->from), edge->count);
        *count = 0;
    }
}

void connect_phis(Reader *reader) {
    Edge **edge_from = ARENA_ARRAY(&reader->scratch, Edge *, reader->function->block_count);
    uint32_t *counts = ARENA_ARRAY(&reader->scratch, uint32_t, reader->function->block_count);
    FOR_BLOCKS (block, reader->function) {
        for (uint32_t i = 0; block->first->op == OP_PHI && i < block->predecessors.count; i++)
            edge_from[block->predecessors.items[i]->from->id] = block->predecessors.items[i];
        FOR_PHIS (phi, block)
            if (!reader->failed)
                connect_phi(reader, phi, edge_from, counts);
    }
}
