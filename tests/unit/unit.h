/* cmocka, with the headers that it expects to come first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* A test that main does not list would never run. */
#pragma GCC diagnostic error "-Wunused-function"

#define TEST(name) static void name(void **state __attribute__((unused)))
