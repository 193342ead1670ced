/* Keeping users' names out of what is passed around: report.html, and exported bug reports. */
#pragma once

#include "core/base/buffer.h"

/* Appends `text` with ~ in place of each home directory that starts a path: $HOME, /root, and any /home/NAME or
 * /Users/NAME, since the text may come from another user. O(text). */
void privacy_hide_homes(Buffer *out, Span text);
