#include "harness/coverage/breakpoints.h"

#include "harness/coverage/layout.h"
#include "harness/coverage/map.h"

#if HAVE_BREAKPOINTS

#include <Zydis/Zydis.h>
#include <ucontext.h>
#include <unistd.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

static struct {
    bool attached;
    Image image;
    const uint8_t *original; /* the code as it is in its file */
    uint8_t *writable;       /* a second view of the code that runs */
    CoverageBuild *build;
    CoverageWord *reached;
    BlockHook *hook;
    ZydisDecoder decoder;
    struct sigaction program_action;
} state;

static void arm_unless_reached(size_t offset) {
    if (!(state.reached[offset / 64] >> offset % 64 & 1))
        state.writable[offset] = BREAKPOINT;
}

/* Puts a breakpoint on each block of a function. A block starts at the target of a jump, and after a jump or return.
 * Padding NOPs after those are skipped, or an aligned block that only a jump table leads to would be missed. */
static void arm_blocks(size_t start, size_t end) {
    ZydisDecodedInstruction instruction;
    bool follows_branch = false, is_padding = false;
    for (size_t at = start; at < end; at += instruction.length) {
        if (ZYAN_FAILED(
                ZydisDecoderDecodeInstruction(&state.decoder, NULL, state.original + at, end - at, &instruction)))
            return;
        if (is_padding && instruction.mnemonic == ZYDIS_MNEMONIC_NOP)
            continue;
        if (follows_branch)
            arm_unless_reached(at);
        ZydisInstructionCategory category = instruction.meta.category;
        bool jumps = category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR;
        is_padding = category == ZYDIS_CATEGORY_UNCOND_BR || category == ZYDIS_CATEGORY_RET;
        follows_branch = jumps || is_padding;
        if (jumps && instruction.raw.imm[0].is_relative) {
            size_t target = at + instruction.length + (size_t)instruction.raw.imm[0].value.s;
            if (target > start && target < end)
                arm_unless_reached(target);
        }
    }
}

/* Handles a trap that is not ours as the program's own action for SIGTRAP would have. */
static void pass_on_trap(int number, siginfo_t *info, void *context) {
    struct sigaction action = state.program_action;
    if ((unsigned)action.sa_flags & SA_RESETHAND)
        state.program_action = (struct sigaction){.sa_handler = SIG_DFL};
    if (action.sa_handler == SIG_IGN && info->si_code != SI_KERNEL)
        return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        state.attached = false;
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        raise(number);
    } else if (action.sa_flags & SA_SIGINFO) {
        action.sa_sigaction(number, info, context);
    } else {
        action.sa_handler(number);
    }
}

/* Marks the block as reached and restores its first byte. Other processes edit the same code meanwhile, and any of them
 * may be killed half-way. That is safe because only the original code decides whether a trap is ours, and a function's
 * entry is restored only after its blocks are armed. */
static void on_trap(int number, siginfo_t *info, void *context) {
    greg_t *next = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    size_t offset = (uintptr_t)*next - 1 - (uintptr_t)state.image.code;
    if (info->si_code != SI_KERNEL || offset >= state.image.code_size || state.original[offset] == BREAKPOINT) {
        pass_on_trap(number, info, context);
        return;
    }
    arm_blocks(offset, offset + image_function_size(&state.image, offset));
    if (coverage_mark(state.build, state.reached, offset))
        state.hook((uint32_t)offset);
    state.writable[offset] = state.original[offset];
    --*next;
}

static bool map_original(const Image *image) {
    int file = open(image->path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    state.original = mmap(NULL, image->code_size, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, (off_t)image->file_offset);
    close(file);
    return state.original != MAP_FAILED;
}

static bool copy_code(int map, int64_t offset, size_t first) {
    const Image *image = &state.image;
    if (pwrite(map, state.original, image->code_size, offset) != (ssize_t)image->code_size)
        return false;
    for (uint32_t i = 0; i < image_function_count(image); i++) {
        size_t start = image_function_start(image, i);
        if (start >= first && start < image->code_size)
            state.writable[start] = BREAKPOINT;
    }
    madvise((void *)state.original, image->code_size, MADV_DONTNEED);
    madvise(state.writable, image->code_size, MADV_DONTNEED);
    return true;
}

static bool share_code(int map, size_t first) {
    const Image *image = &state.image;
    CoverageHeader *header = coverage_view(map, 0, sizeof *header);
    if (!header)
        return false;
    int slot = coverage_claim(map, header, image->identity, image->code_size);
    if (slot < 0)
        return false;
    state.build = &header->builds[slot];
    int64_t offset = (int64_t)state.build->code_offset;
    bool is_first = !offset;
    if (is_first) {
        size_t skew = (uintptr_t)image->code % HUGE_PAGE_SIZE;
        offset = coverage_grow(map, header, skew + image->code_size);
        if (offset < 0)
            return false;
        offset += (int64_t)skew;
    }
    size_t bits_size = coverage_word_count(image->code_size) * sizeof(CoverageWord);
    state.reached = coverage_view(map, state.build->bits_offset, bits_size);
    state.writable = coverage_view(map, offset, image->code_size);
    if (!state.reached || !state.writable || (is_first && !copy_code(map, offset, first)))
        return false;
    state.build->code_offset = (uint64_t)offset;
    return true;
}

/* The copy is mapped elsewhere first: a refused MAP_FIXED could leave the process with no code at all. */
static bool swap_code(int map) {
    size_t size = state.image.code_size;
    void *copy = mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_SHARED, map, (off_t)state.build->code_offset);
    if (copy == MAP_FAILED)
        return false;
    struct sigaction action = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO | SA_NODEFER};
    sigaction(SIGTRAP, &action, &state.program_action);
    state.attached = mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, state.image.code) != MAP_FAILED;
    if (!state.attached)
        sigaction(SIGTRAP, &state.program_action, NULL);
    /* Huge pages spare each forked run some hundreds of page faults. A kernel that refuses loses only that. */
    madvise(state.image.code, size, MADV_COLLAPSE);
    return state.attached;
}

bool breakpoints_attach(const Image *image, size_t first, int map, BlockHook *hook, Diagnostic *diagnostic) {
    if (!image_function_count(image))
        return diagnostic_fail(diagnostic, "%s has no table of its functions (.eh_frame_hdr)", image->path);
    if (image->code_size > COVERAGE_MOST_CODE)
        return diagnostic_fail(diagnostic, "%s has more than %d bytes of code", image->path, COVERAGE_MOST_CODE);
    if ((uintptr_t)memset - (uintptr_t)(image->code + first) < image->code_size - first)
        return diagnostic_fail(diagnostic, "%s has its own memset, which the trap handler would call", image->path);
    state.image = *image;
    state.hook = hook;
    ZydisDecoderInit(&state.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&state.decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    coverage_lock(map, true);
    bool done = (map_original(image) && share_code(map, first) && swap_code(map)) ||
                diagnostic_fail(diagnostic, "cannot set breakpoints in %s: %s", image->path,
                                errno == EFBIG ? COVERAGE_CRAMPED : strerror(errno));
    coverage_lock(map, false);
    return done;
}

struct sigaction *breakpoints_program_action(void) {
    return state.attached ? &state.program_action : NULL;
}

void breakpoints_forget(uint32_t offset) {
    state.reached[offset / 64] &= ~((uint64_t)1 << offset % 64);
    state.build->count--;
    state.writable[offset] = BREAKPOINT;
}

void breakpoints_detach(void) {
    size_t size = state.image.code_size;
    if (state.attached)
        mremap((void *)state.original, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, state.image.code);
}

#else

bool breakpoints_attach(const Image *image, size_t first, int map, BlockHook *hook, Diagnostic *diagnostic) {
    (void)image, (void)first, (void)map, (void)hook;
    return diagnostic_fail(diagnostic, "breakpoint coverage needs x86-64 Linux and a build with Zydis");
}

struct sigaction *breakpoints_program_action(void) {
    return NULL;
}
void breakpoints_forget(uint32_t offset) { (void)offset; }
void breakpoints_detach(void) {}

#endif
