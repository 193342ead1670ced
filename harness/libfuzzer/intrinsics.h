/* Calls to the intrinsics of the LLVM under test, with the signatures that it gives them. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/choice.h"

/* Appends the declaration of some intrinsic and a function that calls it. False if LLVM would name none. */
bool intrinsics_write_call(Choice *choice, Buffer *out);
