/* The product's version. The Makefile reads it from here. */
#pragma once

#define PHISTRESS_VERSION "0.2.0"
