#include "harness/libfuzzer/heap.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *memory);

/* A slab holds chunks of one size, which is a number of grains. */
enum { GRAIN = 16, MOST_GRAINS = 1024, SLAB_SIZE = 1 << 16, HEAP_SIZE = 1 << 28 };

/* What does not fit a slab is a mapping of its own: a page that ends in this header, the memory, and a fence. */
typedef struct {
    uintptr_t size, seal;
} LargeHeader;

enum { LARGEST = 1 << 26 };

/* What neither can give spills into glibc's heap, and the latest of those are remembered. */
enum { MOST_SPILLED = 1 << 12 };

/* A free chunk. Its first two words are overwritten, as in glibc, so that a use after free which crashes llvm-as mostly
 * crashes here too. */
typedef struct {
    uintptr_t next, noise;
} FreeChunk;

#define SCRAMBLE ((uintptr_t)UINT64_C(0x5a5a00005a5a5a5a))

static _Thread_local bool is_on;

static struct {
    char *start;
    size_t used, page, spilled_count;
    void *spilled[MOST_SPILLED];
    char *first_free[MOST_GRAINS + 1], *fresh[MOST_GRAINS + 1];
    uint16_t grains_in_slab[HEAP_SIZE / SLAB_SIZE];
    enum __attribute__((packed)) { CHUNK_NONE, CHUNK_LIVE, CHUNK_FREE } states[HEAP_SIZE / GRAIN];
} heap;

/* The fence after it stops an overrun before that reaches libFuzzer's memory, where the input is. */
static char *map_fenced(size_t size) {
    char *start =
        mmap(NULL, size + heap.page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED || mprotect(start + size, heap.page, PROT_NONE) == 0)
        return start;
    munmap(start, size + heap.page);
    return MAP_FAILED;
}

void heap_switch(bool on) {
    if (!heap.start) {
        heap.page = (size_t)getpagesize();
        heap.start = map_fenced(HEAP_SIZE);
    }
    is_on = on && heap.start != MAP_FAILED;
}

static size_t offset_of(const void *memory) { return (uintptr_t)memory - (uintptr_t)heap.start; }
static bool is_ours(const void *memory) { return offset_of(memory) < heap.used; }
static size_t grains_of(const void *memory) { return heap.grains_in_slab[offset_of(memory) / SLAB_SIZE]; }

static bool is_chunk(const void *memory, int state) {
    return is_ours(memory) && offset_of(memory) % GRAIN == 0 && (int)heap.states[offset_of(memory) / GRAIN] == state;
}

static char *take_fresh(size_t grains) {
    char **fresh = &heap.fresh[grains];
    if (!*fresh) {
        if (heap.used == HEAP_SIZE)
            return NULL;
        heap.grains_in_slab[heap.used / SLAB_SIZE] = (uint16_t)grains;
        *fresh = heap.start + heap.used;
        heap.used += SLAB_SIZE;
    }
    char *chunk = *fresh;
    *fresh = offset_of(chunk) % SLAB_SIZE + 2 * grains * GRAIN <= SLAB_SIZE ? chunk + grains * GRAIN : NULL;
    return chunk;
}

/* A list that has been written over is dropped, and its chunks with it. */
static char *take_chunk(size_t grains) {
    char *chunk = heap.first_free[grains];
    if (!is_chunk(chunk, CHUNK_FREE) || grains_of(chunk) != grains)
        return take_fresh(grains);
    heap.first_free[grains] = (char *)(((FreeChunk *)chunk)->next ^ SCRAMBLE);
    return chunk;
}

/* What LLVM has leaked has filled the process's ceiling. That is no fault of this input, and every later one would fail
 * too. */
static _Noreturn void leave_exhausted(void) {
    fputs("phistress: out of memory\n", stderr);
    _exit(EXIT_FAILURE);
}

static uintptr_t seal_of(const void *memory, size_t size) { return (uintptr_t)memory ^ size ^ SCRAMBLE; }

static void *take_large(size_t size) {
    if (size > LARGEST)
        abort();
    size = (size / heap.page + 1) * heap.page;
    char *start = map_fenced(heap.page + size);
    if (start == MAP_FAILED)
        return NULL;
    LargeHeader *memory = (LargeHeader *)(start + heap.page);
    memory[-1] = (LargeHeader){size, seal_of(memory, size)};
    return memory;
}

/* 0 unless take_large made it. glibc too has a header before its memory, so that can be read. */
static size_t large_size(const void *memory) {
    if (!heap.page || !memory || (uintptr_t)memory & (heap.page - 1))
        return 0;
    LargeHeader header = ((const LargeHeader *)memory)[-1];
    return header.seal == seal_of(memory, header.size) ? header.size : 0;
}

static void *note_spill(void *memory) {
    if (!memory)
        leave_exhausted();
    return heap.spilled[heap.spilled_count++ % MOST_SPILLED] = memory;
}

static bool forget_spill(const void *memory) {
    for (size_t age = 1; age <= MOST_SPILLED && age <= heap.spilled_count; age++) {
        void **slot = &heap.spilled[(heap.spilled_count - age) % MOST_SPILLED];
        if (*slot == memory) {
            *slot = heap.spilled[--heap.spilled_count % MOST_SPILLED];
            heap.spilled[heap.spilled_count % MOST_SPILLED] = NULL;
            return true;
        }
    }
    return false;
}

static void *allocate(size_t size) {
    void *memory = size <= MOST_GRAINS * GRAIN ? take_chunk(size ? (size + GRAIN - 1) / GRAIN : 1) : take_large(size);
    if (is_ours(memory))
        heap.states[offset_of(memory) / GRAIN] = CHUNK_LIVE;
    return memory ? memory : note_spill(__libc_malloc(size));
}

static void release(void *memory) {
    if (!is_chunk(memory, CHUNK_LIVE))
        abort();
    char **first = &heap.first_free[grains_of(memory)];
    heap.states[offset_of(memory) / GRAIN] = CHUNK_FREE;
    *(FreeChunk *)memory = (FreeChunk){(uintptr_t)*first ^ SCRAMBLE, SCRAMBLE};
    *first = memory;
}

void *malloc(size_t size) { return is_on ? allocate(size) : __libc_malloc(size); }

void *calloc(size_t count, size_t size) {
    size_t total;
    if (!is_on || __builtin_mul_overflow(count, size, &total))
        return __libc_calloc(count, size);
    void *memory = allocate(total);
    return memory ? memset(memory, 0, total) : NULL;
}

/* Aligned operator new comes here. */
void *aligned_alloc(size_t alignment, size_t size) {
    if (alignment <= GRAIN)
        return malloc(size);
    void *memory = __libc_memalign(alignment, size);
    return is_on ? note_spill(memory) : memory;
}

/* While our heap is on, a pointer that it did not hand out is leaked: it is more often garbage than an older
 * allocation. */
void free(void *memory) {
    if (is_ours(memory))
        release(memory);
    else if (large_size(memory))
        munmap((char *)memory - heap.page, large_size(memory) + 2 * heap.page);
    else if (!is_on || (memory && forget_spill(memory)))
        __libc_free(memory);
}

void *realloc(void *memory, size_t size) {
    if (!memory)
        return malloc(size);
    size_t old_size = is_ours(memory) ? grains_of(memory) * GRAIN : large_size(memory);
    if (!old_size)
        return is_on && forget_spill(memory) ? note_spill(__libc_realloc(memory, size + !size))
                                             : __libc_realloc(memory, size);
    void *moved = malloc(size);
    if (!moved)
        return NULL;
    memcpy(moved, memory, size < old_size ? size : old_size);
    free(memory);
    return moved;
}
