#include "core/refinement/changes.h"

#include "core/base/hash.h"
#include "core/text/text.h"

enum { MOST_DEPTH = 64 };

typedef VECTOR(const Value *) Symbols;

struct SymbolChange {
    enum { CHANGE_UNSEEN, CHANGE_NOT_WITHIN, CHANGE_NONE, CHANGE_FOUND } state;
    uint32_t visit;
    SymbolChange *reached_from;
    Symbols uses;
};

/* One walk over two things side by side. */
typedef struct {
    Changes *changes;
    uint32_t *values, *blocks; /* by the source's id: the target's, plus 1 */
    Symbols uses;
} Pairing;

Changes changes_start(Arena *arena, Program *source, Program *target) {
    return (Changes){
        arena, source, target,
        .symbols = ARENA_ARRAY(arena, SymbolChange, source->module->functions.count + source->module->globals.count)};
}

static bool same_type(const Type *a, const Type *b, uint32_t depth) {
    if (!a || !b || a == b || depth > MOST_DEPTH)
        return a == b;
    if (a->kind != b->kind || a->bits != b->bits || a->count != b->count || a->address_space != b->address_space ||
        a->packed != b->packed || a->scalable != b->scalable || a->variadic != b->variadic)
        return false;
    if (a->name.length || b->name.length)
        return span_equal(a->name, b->name);
    for (uint64_t i = 0; a->fields && i < a->count; i++)
        if (!same_type(a->fields[i], b->fields[i], depth + 1))
            return false;
    return same_type(a->element, b->element, depth + 1);
}

/* opt writes its -mcpu and -mattr into every function. */
static bool names_processor(Token key) {
    return key.kind == TOKEN_STRING && span_is_listed(key.text, " \"target-cpu\" \"target-features\" \"tune-cpu\" ");
}

/* A sum over its attributes, since their order does not matter. */
static uint64_t hash_attributes(const Program *program, Span text, bool in_group) {
    uint64_t sum = 0;
    Lexer lexer = lexer_start(text);
    for (Attribute attribute; text.length && attribute_next(&lexer, &attribute);) {
        const Span *group = attribute.token.kind == TOKEN_HASH && !in_group
                                ? map_get(&program->outline.groups, attribute.token.text)
                                : NULL;
        uint64_t hash = hash_bytes(attribute.token.text) + hash_bytes(attribute.value) / 2;
        Lexer ahead = lexer;
        Token token = lexer_next(&ahead);
        hash += token.kind == TOKEN_INTEGER ? hash_bytes(token.text) / 2 : 0;
        for (int depth = token_is(token, '('); depth > 0 && (token = lexer_next(&ahead)).kind != TOKEN_END;
             depth += token_nesting(token))
            hash = hash_pair(hash, hash_bytes(token.text));
        sum += group ? hash_attributes(program, *group, true)
               : attribute.token.kind == TOKEN_METADATA || names_processor(attribute.token) ? 0
                                                                                            : hash;
    }
    return sum;
}

static bool same_attributes(const Pairing *pairing, Span a, Span b) {
    return hash_attributes(pairing->changes->source, a, false) == hash_attributes(pairing->changes->target, b, false);
}

static bool same_node(Changes *changes, const Metadata *a, const Metadata *b) {
    if (a->kind != b->kind || a->integer != b->integer || !span_equal(a->text, b->text) ||
        a->operands.count != b->operands.count)
        return false;
    const Metadata *paired = map_get(&changes->nodes, (Span){(const char *)&a, sizeof a});
    if (paired || !a->operands.count)
        return paired == b || !paired;
    Span key = arena_copy(changes->arena, (Span){(const char *)&a, sizeof a});
    *map_slot(changes->arena, &changes->nodes, key) = (void *)b;
    for (uint32_t i = 0; i < a->operands.count; i++)
        if (!same_node(changes, a->operands.items[i], b->operands.items[i])) {
            *map_slot(changes->arena, &changes->nodes, key) = NULL;
            return false;
        }
    return true;
}

static bool next_attachment(Lexer *lexer, Span *kind) {
    while (metadata_next_attachment(lexer, kind))
        if (!span_is_listed(*kind, " !dbg !prof !llvm.loop !DIAssignID "))
            return true;
    return false;
}

static bool must_progress(Program *program, const Instruction *branch) {
    return metadata_has_loop_hint(&program->promises.metadata, branch, "llvm.loop.mustprogress");
}

static bool same_attachments(Changes *changes, const Instruction *a, const Instruction *b) {
    int surplus = 0;
    Lexer first = lexer_start(a->trailer), second = lexer_start(b->trailer);
    for (Span kind; next_attachment(&second, &kind);)
        surplus++;
    for (Span kind, other; next_attachment(&first, &kind); surplus--) {
        second = lexer_start(b->trailer);
        do
            if (!next_attachment(&second, &other))
                return false;
        while (!span_equal(kind, other));
        const Metadata *node = metadata_read(&changes->source->promises.metadata, &first);
        if (!same_node(changes, node, metadata_read(&changes->target->promises.metadata, &second)))
            return false;
    }
    return !surplus && must_progress(changes->source, a) == must_progress(changes->target, b);
}

static bool is_zero(const Value *value, uint32_t depth) {
    for (uint64_t i = 0; value->kind == CONSTANT_AGGREGATE && i < value->type->count; i++)
        if (depth > MOST_DEPTH || !is_zero(as_constant(value)->elements[i], depth + 1))
            return false;
    return value->kind == CONSTANT_AGGREGATE || value->kind == CONSTANT_ZERO ||
           ((value->kind == CONSTANT_INT || value->kind == CONSTANT_FLOAT) && !as_constant(value)->bits);
}

static bool same_operation(Pairing *pairing, const Instruction *a, const Instruction *b, uint32_t depth);

static bool same_value(Pairing *pairing, const Value *a, const Value *b, uint32_t depth) {
    if (!a || !b || value_is_local(a))
        return a && b ? value_is_local(b) && pairing->values[a->id] == b->id + 1 : a == b;
    if (!same_type(a->type, b->type, 0) || depth > MOST_DEPTH)
        return false;
    if (a->kind != b->kind)
        return is_zero(a, 0) && is_zero(b, 0);
    if (!as_constant(a)) {
        if (!as_function(a) || !as_function(a)->intrinsic) /* opt gives their declarations attributes */
            VECTOR_PUSH(pairing->changes->arena, pairing->uses, a);
        return span_equal(a->name, b->name);
    }
    const Constant *x = (const Constant *)a, *y = (const Constant *)b;
    for (uint64_t i = 0; a->kind == CONSTANT_AGGREGATE && i < a->type->count; i++)
        if (!same_value(pairing, x->elements[i], y->elements[i], depth + 1))
            return false;
    if (a->kind == CONSTANT_EXPRESSION)
        return same_operation(pairing, x->expression, y->expression, depth + 1);
    if (a->kind == CONSTANT_INT || a->kind == CONSTANT_FLOAT)
        return x->bits == y->bits;
    return a->kind <= CONSTANT_AGGREGATE || span_equal(a->name, b->name);
}

static bool same_operation(Pairing *pairing, const Instruction *a, const Instruction *b, uint32_t depth) {
    if (a->op != b->op || a->flags != b->flags || a->predicate != b->predicate ||
        a->operands.count != b->operands.count || a->successors.count != b->successors.count ||
        !same_type(a->value.type, b->value.type, 0) || !same_type(a->access_type, b->access_type, 0))
        return false;
    for (uint32_t i = 0; a->op != OP_PHI && i < a->operands.count; i++)
        if (!same_value(pairing, instruction_operand(a, i), instruction_operand(b, i), depth))
            return false;
    return true;
}

static uint64_t alignment_of(Program *program, const Instruction *access) {
    const Footprint *type =
        access->alignment || (access->op != OP_LOAD && access->op != OP_STORE)
            ? NULL
            : footprint_of(&program->layout,
                           access->op == OP_LOAD ? access->value.type : instruction_operand(access, 0)->type);
    return type ? type->alignment : access->alignment;
}

static bool same_text(Pairing *pairing, const Instruction *a, const Instruction *b) {
    if (!instruction_is_call(a) || (a->traits | b->traits) & TRAIT_METADATA)
        return same_attributes(pairing, text_spelling(a), text_spelling(b));
    for (uint32_t place = 0; place <= a->argument_count + 1; place++)
        if (!same_attributes(pairing, a->opaque ? text_call_attributes(a, place) : (Span){0},
                             b->opaque ? text_call_attributes(b, place) : (Span){0}))
            return false;
    return a->argument_count == b->argument_count;
}

static bool same_instruction(Pairing *pairing, const Instruction *a, const Instruction *b) {
    Changes *changes = pairing->changes;
    if (!same_operation(pairing, a, b, 0) || a->argument_count != b->argument_count ||
        (alignment_of(changes->source, a) != alignment_of(changes->target, b) &&
         (a->op != OP_ALLOCA || a->alignment)) ||
        ((a->opaque || b->opaque) && !same_text(pairing, a, b)) ||
        ((a->trailer.length || b->trailer.length) && !same_attachments(changes, a, b)))
        return false;
    for (uint32_t i = 0; i < a->successors.count; i++) {
        const Edge *from = a->successors.items[i], *to = b->successors.items[i];
        if (pairing->blocks[from->to->id] != to->to->id + 1)
            return false;
        const Instruction *other = to->to->first;
        for (const Instruction *phi = from->to->first; phi && phi->op == OP_PHI; phi = phi->next, other = other->next)
            if (!same_value(pairing, phi_incoming(phi, from), phi_incoming(other, to), 0))
                return false;
    }
    return true;
}

static const Instruction *skip_debug(const Instruction *instruction) {
    while (instruction && instruction_is_debug(instruction))
        instruction = instruction->next;
    return instruction;
}

/* The first pass pairs the values and blocks by their order, and the second compares them. */
static bool walk_bodies(Pairing *pairing, const Function *a, const Function *b, bool compares) {
    const Block *x = a->first, *y = b->first;
    for (; x && y; x = x->next, y = y->next) {
        const Instruction *first = skip_debug(x->first), *second = skip_debug(y->first);
        pairing->blocks[x->id] = y->id + 1;
        for (; first && second; first = skip_debug(first->next), second = skip_debug(second->next)) {
            pairing->values[first->value.id] = second->value.id + 1;
            if (first->op != second->op || (compares && !same_instruction(pairing, first, second)))
                return false;
        }
        if (first || second)
            return false;
    }
    return !x && !y;
}

static bool same_function(Pairing *pairing, const Function *a, const Function *b) {
    if (a->frozen || b->frozen)
        return span_equal(a->source, b->source);
    if (!same_type(a->signature, b->signature, 0))
        return false;
    pairing->values = ARENA_ARRAY(pairing->changes->arena, uint32_t, a->value_count + a->block_count);
    pairing->blocks = pairing->values + a->value_count;
    for (uint32_t i = 0; i < a->arguments.count; i++)
        pairing->values[a->arguments.items[i]->id] = b->arguments.items[i]->id + 1;
    if (!walk_bodies(pairing, a, b, false) || !walk_bodies(pairing, a, b, true))
        return false;
    for (uint32_t i = 0; i < a->arguments.count; i++)
        if (!same_attributes(pairing, text_parameter_attributes(a, i), text_parameter_attributes(b, i)))
            return false;
    return same_attributes(pairing, a->linkage, b->linkage) && same_attributes(pairing, a->attributes, b->attributes);
}

static bool same_symbol(Pairing *pairing, const Value *symbol) {
    const Value *other = module_find(pairing->changes->target->module, symbol->name);
    const Global *a = as_global(symbol), *b = as_global(other);
    if (!other || other == symbol || other->kind != symbol->kind)
        return other == symbol;
    if (!a)
        return same_function(pairing, as_function(symbol), as_function(other));
    return a->is_constant == b->is_constant && a->alignment == b->alignment &&
           same_type(a->content_type, b->content_type, 0) && same_attributes(pairing, a->linkage, b->linkage) &&
           same_value(pairing, a->initializer, b->initializer, 0);
}

static SymbolChange *change_of(Changes *changes, const Value *symbol) {
    SymbolChange *change =
        &changes->symbols[symbol->id + (as_global(symbol) ? changes->source->module->functions.count : 0)];
    Pairing pairing = {.changes = changes};
    if (change->state == CHANGE_UNSEEN) {
        change->state = same_symbol(&pairing, symbol) ? CHANGE_NOT_WITHIN : CHANGE_FOUND;
        change->uses = pairing.uses;
    }
    return change;
}

bool changes_reach(Changes *changes, const Function *source, const Function *target) {
    Pairing pairing = {.changes = changes};
    if (!same_function(&pairing, source, target))
        return true;
    SymbolChange root = {.uses = pairing.uses};
    VECTOR(SymbolChange *) reached = {0};
    VECTOR_PUSH(changes->arena, reached, &root);
    changes->visit++;
    for (uint32_t i = 0; i < reached.count; i++)
        for (uint32_t use = 0; use < reached.items[i]->uses.count; use++) {
            SymbolChange *change = change_of(changes, reached.items[i]->uses.items[use]);
            for (SymbolChange *user = reached.items[i]; change->state == CHANGE_FOUND && user;
                 user = user->reached_from)
                user->state = CHANGE_FOUND;
            if (change->state == CHANGE_FOUND)
                return true;
            if (change->state == CHANGE_NONE || change->visit == changes->visit)
                continue;
            change->visit = changes->visit;
            change->reached_from = reached.items[i];
            VECTOR_PUSH(changes->arena, reached, change);
        }
    for (uint32_t i = 0; i < reached.count; i++)
        reached.items[i]->state = CHANGE_NONE;
    return false;
}
