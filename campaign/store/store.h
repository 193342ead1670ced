/* A campaign directory, format 1.
 *
 *     format            the format version
 *     corpus/HASH.ll    inputs worth keeping, named by the XXH3 of their bytes
 *     origins/HASH.json see campaign/store/origin.h
 *     findings/ID/      see campaign/store/finding.h
 *     progress.json     see campaign/store/progress.h
 *     coverage          see harness/coverage/map.h
 *     report.html
 *     .lock             held by whoever writes
 *     .merged           the hashes of the files whose counts merging has added
 *     .graphs/          the report's pictures, as a cache
 *
 * One process at a time has it open for writing. Every file and every finding appears whole or not at all, and opening
 * clears away what a killed writer left half made. Reading needs no lock: see findings_load. */
#pragma once

#include "campaign/store/finding.h"

enum { STORE_FORMAT = 1 };

#define STORE_DEFAULT_DIRECTORY "phistress-out"
#define STORE_ORIGINS "origins"

/* The prefix of every temporary file and directory, here and in core/base/file.c. */
#define STORE_TEMPORARY_PREFIX ".phistress-"

typedef struct {
    const char *directory, *corpus, *origins, *findings; /* absolute paths */
    int lock;
} Store;

/* Creates the directory if it is missing or empty. Refuses one that holds something else, one of a later format, and
 * one that another process has open. Children do not inherit the lock across exec. */
bool store_open(Arena *arena, Store *store, const char *directory, Diagnostic *diagnostic);
void store_close(Store *store);

/* Takes a shared lock on the campaign directory that holds `finding`, if there is one, so that no campaign starts there
 * while that finding is changed. Call store_close afterwards, even on failure; the store has no other use. */
bool store_hold_around(Arena *arena, Store *store, const char *finding, Diagnostic *diagnostic);

/* Whether `directory` has a format file. */
bool store_is_at(const char *directory);

/* False if that file names a format that this release cannot read. */
bool store_check_format(const char *directory, Diagnostic *diagnostic);

/* Keeps an input, unless it is there already. Returns its path, or NULL on failure. `added` may be NULL. */
const char *store_add_input(Arena *arena, const Store *store, Span bytes, bool *added, Diagnostic *diagnostic);

/* Adds a finding as finding_create does. If its signature has a directory already, that one's count grows by
 * finding->count instead, and `added` is false. */
bool store_add_finding(Arena *arena, const Store *store, Finding *finding, const FindingFile *files, size_t file_count,
                       bool *added, Diagnostic *diagnostic);
