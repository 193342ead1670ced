/* phistress list mutations */
#include "cli/list.h"
#include "mutate/mutate.h"

int list_mutations(Invocation *invocation) {
    if (!command_parse_options(invocation, NULL, 0))
        return invocation->status;
    Buffer out = {0};
    const char *name, *summary;
    Mode mode;
    for (size_t row = 0; mutation_at(row, &name, &mode, &summary); row++)
        buffer_printf(&out, "%-20s %-9s %s%s\n", name, mode_names[mode],
                      mode == MODE_INVALID ? "break the rule that " : "", summary);
    int status = command_write(NULL, buffer_span(&out));
    buffer_free(&out);
    return status;
}
