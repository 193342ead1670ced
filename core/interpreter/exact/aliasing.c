/* What pointers may be used for: the promises of the calls that received them, and those of accesses about each other.
 *
 * For the second, a byte keeps a list of how it has been accessed, with one entry for each set of tags and provenance.
 * Only accesses that have tags, or go to an object that was passed as noalias, are listed. */
#include "core/interpreter/exact/state.h"

enum { MOST_DERIVATIONS = 1 << 21, MOST_HISTORY = 1 << 22, CHECKED_BYTES = 64 };

static PointerDerivation *derivation_of(const Program *program, uint32_t provenance) {
    return provenance & PROVENANCE_DERIVED ? &program->derivations.items[provenance & PROVENANCE_INDEX] : NULL;
}

/* Without the derivations of calls that have returned. */
static uint32_t live_provenance(const Program *program, uint32_t provenance) {
    uint32_t guessed = provenance & PROVENANCE_GUESSED;
    for (const PointerDerivation *each; (each = derivation_of(program, provenance)) && !each->depth;)
        provenance = each->parent;
    return provenance | guessed;
}

#define FOR_DERIVATIONS(each, program, provenance)                                                                     \
    for (PointerDerivation * (each) = derivation_of(program, live_provenance(program, provenance)); (each);            \
         (each) = derivation_of(program, (each)->parent))

bool exact_derive(Program *program, Cell *pointer, const ValuePromises *promises) {
    if (pointer->doubts || !pointer->provenance)
        return true;
    if (program->derivations.count == exact_limit(program, MOST_DERIVATIONS))
        return exact_unknown(program, "it passes too many pointers with attributes");
    PointerDerivation derivation = {exact_object_index(program, pointer->provenance),
                                    live_provenance(program, pointer->provenance),
                                    program->frames.count - 1,
                                    promises->flags,
                                    (uint64_t)pointer->bits,
                                    promises->byval ? 0 : promises->initializes, /* nobody can see the copy's */
                                    ++program->time};
    program->has_noalias |= promises->flags & PROMISE_NOALIAS;
    if (promises->flags & PROMISE_NOALIAS)
        program->objects.items[derivation.object].watched = program->run;
    pointer->provenance = program->derivations.count | PROVENANCE_DERIVED | (pointer->provenance & PROVENANCE_GUESSED);
    VECTOR_PUSH(program->arena, program->live_derivations, program->derivations.count);
    VECTOR_PUSH(program->arena, program->derivations, derivation);
    return true;
}

bool exact_is_based_on(const Program *program, uint32_t provenance, uint32_t derivation) {
    FOR_DERIVATIONS(each, program, provenance)
    if (each == &program->derivations.items[derivation])
        return true;
    return false;
}

bool exact_bypasses_noalias(const Program *program, const Cell *pointer) {
    for (uint32_t i = 0; i < program->live_derivations.count; i++) {
        uint32_t index = program->live_derivations.items[i];
        const PointerDerivation *each = &program->derivations.items[index];
        if (each->flags & PROMISE_NOALIAS && each->object == exact_object_index(program, pointer->provenance) &&
            !exact_is_based_on(program, pointer->provenance, index))
            return true;
    }
    return false;
}

uint32_t exact_permission(const Program *program, const Cell *pointer) {
    const Allocation *object = exact_object(program, pointer);
    uint32_t allowed = MAY_ACCESS | MAY_CAPTURE, depth = program->frames.count - 1;
    if (object->depth && program->frames.items[object->depth].in_tail_call)
        return 0;
    FOR_DERIVATIONS(each, program, pointer->provenance)
    allowed &= (each->flags & PROMISE_NO_READ ? 0 : MAY_READ) | (each->flags & PROMISE_NO_WRITE ? 0 : MAY_WRITE) |
               (each->flags & PROMISE_NO_CAPTURE ? 0 : MAY_CAPTURE);
    const PointerDerivation *received = derivation_of(program, live_provenance(program, pointer->provenance));
    for (; depth > object->depth && program->frames.items[depth].restricted; depth--) {
        const CallFrame *frame = &program->frames.items[depth];
        while (received && received->depth > depth)
            received = derivation_of(program, received->parent);
        bool is_argument = received && received->depth == depth;
        if (object->kind != ALLOCATION_HEAP || is_argument || !program->is_target)
            allowed &= (is_argument ? frame->contract->effects.arguments : frame->contract->effects.other) |
                       MAY_CAPTURE | (object->constant ? MAY_READ : 0);
    }
    return object->constant ? allowed & ~(uint32_t)MAY_WRITE : allowed;
}

static uint64_t covered_bytes(const PointerDerivation *derivation, uint64_t address, uint64_t size) {
    SignedWide start = (int64_t)(address - derivation->address), end = start + size;
    start = start < 0 ? 0 : start;
    end = end > CHECKED_BYTES ? CHECKED_BYTES : end;
    return start < end ? (uint64_t)(wide_mask((uint32_t)end) & ~wide_mask((uint32_t)start)) : 0;
}

void exact_note_initialised(Program *program, uint32_t provenance, uint64_t address, uint64_t size) {
    FOR_DERIVATIONS(each, program, provenance)
    each->uninitialised &= ~covered_bytes(each, address, size);
}

bool exact_reads_initialised(Program *program, MemoryAccess *access, MemoryPlace place) {
    FOR_DERIVATIONS(each, program, access->pointer.provenance) {
        uint64_t early = access->kind == MAY_READ && each->uninitialised
                             ? each->uninitialised & covered_bytes(each, place.address, access->size)
                             : 0;
        if (early && (!program->is_target || wide_ones(early) < access->size))
            return exact_unknown(program, "it reads what initializes says is yet to be written");
        access->unreadable = early ? "initializes" : access->unreadable;
    }
    return true;
}

static bool lists_scope(const Metadata *list, const Metadata *scope) {
    for (uint32_t i = 0; i < list->operands.count; i++)
        if (list->operands.items[i] == scope)
            return true;
    return false;
}

static Span scope_key(const Metadata *const *scope) { return (Span){(const char *)scope, sizeof *scope}; }

/* NULL if this run has neither used nor declared the scope. */
static ScopeStart *find_start(const Program *program, const Metadata *scope) {
    ScopeStart *start = map_get(&program->scope_starts, scope_key(&scope));
    return start && start->run == program->run ? start : NULL;
}

static void start_scope(Program *program, const Metadata *scope, uint64_t time) {
    ScopeStart *start = map_get(&program->scope_starts, scope_key(&scope));
    start = start ? start : ARENA_NEW(program->arena, ScopeStart);
    *start = (ScopeStart){scope, program->run, time};
    *map_slot(program->arena, &program->scope_starts, scope_key(&start->scope)) = start;
}

/* A scope that has been used but never declared starts at time 0. */
static void note_scopes(Program *program, const Metadata *list) {
    for (uint32_t i = 0; list && i < list->operands.count; i++)
        if (!find_start(program, list->operands.items[i]))
            start_scope(program, list->operands.items[i], 0);
}

/* Whether `noalias` lists all the scopes of some domain in `scopes`, none of which has been declared anew `since`. */
static bool excludes(const Program *program, const Metadata *noalias, const Metadata *scopes, uint64_t since) {
    for (uint32_t i = 0; noalias && scopes && i < scopes->operands.count; i++) {
        const Metadata *domain = metadata_operand(scopes->operands.items[i], 1, METADATA_NODE);
        bool covered = domain;
        for (uint32_t j = 0; covered && j < scopes->operands.count; j++) {
            const Metadata *scope = scopes->operands.items[j];
            const ScopeStart *start = find_start(program, scope);
            covered = metadata_operand(scope, 1, METADATA_NODE) != domain ||
                      (lists_scope(noalias, scope) && (!start || start->time < since));
        }
        if (covered)
            return true;
    }
    return false;
}

bool run_scope_declaration(Program *program, const Action *action, Cell *registers) {
    (void)registers;
    Lexer lexer = lexer_start(instruction_operand(action->instruction, 1)->name);
    const Metadata *scope = metadata_operand(metadata_read(&program->promises.metadata, &lexer), 0, METADATA_NODE);
    const ScopeStart *start = find_start(program, scope);
    if (start && !start->time && !exact_suspect(program, "an alias scope is used before it is declared"))
        return false;
    start_scope(program, scope, ++program->time);
    return true;
}

/* Which promise the access breaks, given an earlier one of the same byte; NULL if none. */
static const char *conflict(const Program *program, const MemoryAccess *access, uint32_t object,
                            const PastAccess *past) {
    const CallFrame *frame = exact_frame(program);
    const AliasTags *now = access->tags, *then = past->tags;
    uint64_t when = access->kind == MAY_WRITE && past->read_at > past->written_at ? past->read_at : past->written_at;
    if (!when)
        return NULL;
    if (now && then && now->tbaa && then->tbaa && !tbaa_may_alias(now->tbaa, then->tbaa))
        return "an access breaks !tbaa";
    uint64_t both_wrote = access->kind == MAY_WRITE ? past->written_at : 0;
    uint64_t since = program->runs_ahead ? both_wrote : when;
    if (now && then && since > frame->time && past->function == frame->code->function &&
        (excludes(program, now->noalias, then->scopes, since) || excludes(program, then->noalias, now->scopes, since)))
        return "an access breaks !noalias";
    if (past->provenance == access->pointer.provenance ||
        (past->provenance | access->pointer.provenance) & PROVENANCE_GUESSED)
        return NULL;
    if (program->speculates_reads)
        when = both_wrote;
    for (uint32_t i = 0; i < program->live_derivations.count; i++) {
        uint32_t index = program->live_derivations.items[i];
        const PointerDerivation *each = &program->derivations.items[index];
        if (each->flags & PROMISE_NOALIAS && each->object == object && each->time < when &&
            exact_is_based_on(program, past->provenance, index) !=
                exact_is_based_on(program, access->pointer.provenance, index))
            return "an access breaks noalias";
    }
    return NULL;
}

static uint64_t later(uint64_t a, uint64_t b) { return a > b ? a : b; }

/* Entries that have become alike, because calls have returned, are merged into the one for this access. */
static bool note_byte(Program *program, const MemoryAccess *access, uint32_t object, uint32_t *head) {
    PastAccess now = {.tags = access->tags,
                      .function = access->tags && (access->tags->scopes || access->tags->noalias)
                                      ? exact_frame(program)->code->function
                                      : NULL,
                      .provenance = live_provenance(program, access->pointer.provenance)};
    uint32_t reused = 0;
    for (uint32_t *link = head; *link;) {
        PastAccess *past = &program->history.items[*link - 1];
        const char *broken = conflict(program, access, object, past);
        if (broken)
            return exact_undefined(program, broken);
        past->provenance = live_provenance(program, past->provenance);
        if (past->provenance != now.provenance || past->function != now.function ||
            (past->tags != now.tags &&
             (!past->tags || !now.tags || past->tags->tbaa != now.tags->tbaa ||
              past->tags->scopes != now.tags->scopes || past->tags->noalias != now.tags->noalias))) {
            link = &past->next;
            continue;
        }
        now.read_at = later(now.read_at, past->read_at);
        now.written_at = later(now.written_at, past->written_at);
        reused = *link;
        *link = past->next;
    }
    *(access->kind == MAY_WRITE ? &now.written_at : &now.read_at) = program->time;
    now.next = *head;
    if (reused)
        program->history.items[reused - 1] = now;
    else
        VECTOR_PUSH(program->arena, program->history, now);
    *head = reused ? reused : program->history.count;
    return program->history.count < exact_limit(program, MOST_HISTORY) ||
           exact_unknown(program, "it makes too many accesses with tags");
}

static bool note_fields(Program *program, const MemoryAccess *access, MemoryPlace place) {
    const Metadata *fields = access->tags->fields;
    for (uint32_t i = 0; i + 2 < fields->operands.count; i += 3) {
        const Metadata *const *field = &fields->operands.items[i];
        AliasTags *tags = map_get(&program->alias_tags, (Span){(const char *)&field[2], sizeof field[2]});
        if (!tags) {
            *map_slot(program->arena, &program->alias_tags, (Span){(const char *)&field[2], sizeof field[2]}) = tags =
                ARENA_NEW(program->arena, AliasTags);
            tags->tbaa = field[2];
        }
        MemoryAccess part = {access->pointer, (uint64_t)field[1]->integer, .kind = access->kind, .tags = tags};
        uint64_t offset = (uint64_t)field[0]->integer;
        if (offset < access->size && part.size <= access->size - offset &&
            !exact_note_access(program, &part, (MemoryPlace){place.object, place.address + offset}))
            return false;
    }
    return true;
}

/* An earlier write breaks !invariant.load, unless it may have initialised the object, as for a byval copy. */
static bool allows_earlier_write(Program *program, uint32_t object) {
    return program->objects.items[object].movable ? exact_suspect(program, "a write may break !invariant.load")
                                                  : exact_undefined(program, "a write breaks !invariant.load");
}

bool exact_note_access(Program *program, const MemoryAccess *access, MemoryPlace place) {
    const AliasTags *tags = access->tags;
    if (access->kind == MAY_WRITE)
        exact_note_initialised(program, access->pointer.provenance, place.address, access->size);
    if (!tags && program->objects.items[place.object].watched != program->run)
        return true;
    if (tags && tags->tbaa && !tbaa_is_modelled(tags->tbaa))
        return exact_unknown(program, "this form of !tbaa is not modelled");
    if (access->size > MOST_HISTORY / 64)
        return exact_unknown(program, "it makes too large an access with tags");
    if (tags && tags->fields && !note_fields(program, access, place))
        return false;
    note_scopes(program, tags ? tags->scopes : NULL);
    note_scopes(program, tags ? tags->noalias : NULL);
    program->time++;
    for (uint64_t address = place.address; address < place.address + access->size; address++) {
        Page *page = exact_page(program, place.object, address);
        if (!page || !note_byte(program, access, place.object, &page->history[address % PAGE_BYTES]))
            return false;
        Byte *byte = &page->bytes[address % PAGE_BYTES];
        if (tags && tags->invariant && byte->marks & BYTE_WRITTEN && !allows_earlier_write(program, place.object))
            return false;
        byte->marks |= tags && tags->invariant ? BYTE_INVARIANT : 0;
    }
    return true;
}
