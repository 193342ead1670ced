/* Escaping untrusted bytes, such as a compiler's output, for a terminal, HTML or Markdown. Each function appends to
 * `out`. */
#pragma once

#include "core/base/buffer.h"

/* Valid UTF-8 with no control characters but tabs and newlines. Any other byte is written as \xNN. */
void escape_utf8(Buffer *out, Span text);

/* The same on one line: tabs and newlines become spaces. For terminals, logs and comments. */
void escape_line(Buffer *out, Span text);

/* For an element's content or a quoted attribute. */
void escape_html(Buffer *out, Span text);

/* A Markdown code block, fenced with more backticks than the text holds in a row. */
void escape_markdown_block(Buffer *out, const char *language, Span text);

/* A Markdown code span. */
void escape_markdown_span(Buffer *out, Span text);
