/* Integer expressions that compilers recognise and replace whole: averages, absolute differences, high products,
 * saturation, bit fields and the like. Random operations would almost never spell one. */
#pragma once

#include "core/base/choice.h"
#include "core/ir/builder.h"

/* One of them, over two integers of at least 4 bits or two vectors of such, of one type and not scalable. It is defined
 * for all operands and calls no intrinsic. It uses integers of twice the width only if that is at most `most_bits`. */
Value *build_idiom(Builder *builder, Choice *choice, Value *a, Value *b, uint32_t most_bits);
