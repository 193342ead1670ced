/* A grammar learnt from the corpus: which runs of tokens have stood between which two neighbours.
 *
 * Swapping one such phrase for another mostly gives text that parses, and it carries syntax from any seed into any
 * other, including syntax that is newer than phistress. Memory is fixed: old phrases give way to new ones. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/choice.h"

/* Takes a sample of the phrases of `text`. */
void phrases_learn(Choice *choice, Span text);

/* Appends `text` with one phrase replaced, inserted or deleted. False if none was found that fits. */
bool phrases_swap(Choice *choice, Span text, Buffer *out);
