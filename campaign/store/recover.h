/* Putting a campaign directory in order as it is opened. For campaign/store/ alone. */
#pragma once

#include "campaign/store/store.h"

/* Finishes or clears away what a killed writer left half done, and makes the subdirectories. Whatever is damaged, and
 * any link or pipe in the place of an entry, moves to damaged/ with a line in store->notes. The caller holds the lock.
 */
bool store_recover(Arena *arena, Store *store, Diagnostic *diagnostic);
