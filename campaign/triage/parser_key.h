/* Duplicate keys for failures of LLVM's parser and verifier, where a few faults cause a great many. */
#pragma once

#include "campaign/triage/duplicate_key.h"

DuplicateKey parser_key_of(FindingKind kind, const char *signature, const Reduction *reduction);
