#include "campaign/ledger.h"
#include "base/hash.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>

static void share_mutex(pthread_mutex_t *mutex) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

Ledger *ledger_new(Diagnostic *diagnostic) {
    Ledger *ledger = mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (ledger == MAP_FAILED) {
        diagnostic_fail(diagnostic, "cannot make shared memory: %s", strerror(errno));
        return NULL;
    }
    share_mutex(&ledger->state);
    share_mutex(&ledger->disk);
    return ledger;
}

void ledger_free(Ledger *ledger) {
    if (ledger)
        munmap(ledger, sizeof *ledger);
}

void ledger_lock(pthread_mutex_t *mutex) {
    if (pthread_mutex_lock(mutex) == EOWNERDEAD)
        pthread_mutex_consistent(mutex);
}

void ledger_unlock(pthread_mutex_t *mutex) { pthread_mutex_unlock(mutex); }

Entry *ledger_entry(Ledger *ledger, const char *signature) {
    uint64_t hash = hash_bytes(span_of(signature));
    uint32_t index = 0;
    while (index < ledger->entry_count && ledger->entry_hashes[index] != hash)
        index++;
    if (index == LEDGER_ENTRIES)
        return NULL;
    Entry *entry = &ledger->entries[index];
    if (index == ledger->entry_count) {
        snprintf(entry->signature, sizeof entry->signature, "%s", signature);
        ledger->entry_hashes[ledger->entry_count++] = hash;
    }
    while (entry->same_as)
        entry = entry->same_as;
    return entry;
}

void ledger_dismiss(Ledger *ledger, const char *format, ...) {
    char reason[PROGRESS_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    ledger_lock(&ledger->state);
    progress_reason(&ledger->run, reason)->cases++;
    ledger_unlock(&ledger->state);
}

void ledger_fail(Ledger *ledger, const Diagnostic *cause) {
    ledger_lock(&ledger->state);
    if (!ledger->failed)
        ledger->failure = *cause;
    ledger->failed = true;
    ledger_unlock(&ledger->state);
}

void ledger_release(Ledger *ledger, uint32_t worker) {
    ledger_lock(&ledger->state);
    for (Entry *entry = ledger->entries; entry < ledger->entries + ledger->entry_count; entry++)
        if (entry->owner == worker + 1) {
            entry->owner = 0;
            entry->given_up = entry->name[0] != '\0';
        }
    ledger_unlock(&ledger->state);
}
