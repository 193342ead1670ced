/* The part of an intrinsic's name that says which types it is for. */
#pragma once

#include "core/base/buffer.h"
#include "core/ir/type.h"

/* Whether it is an integer, a float, fp128, x86_fp80 or a plain pointer, or a vector of those. */
bool intrinsic_has_suffix(Type *type);

/* Appends ".v4i32" or the like for such a type. */
void intrinsic_write_suffix(Buffer *name, Type *type);
