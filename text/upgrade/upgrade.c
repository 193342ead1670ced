#include "text/upgrade.h"

void text_upgrade(Arena *arena, Span text, Buffer *out, Strings *losses) {
    (void)arena, (void)losses;
    buffer_append(out, text);
}
