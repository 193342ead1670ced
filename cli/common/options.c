/* Reading a command line against tables of options, and --help from the same tables. */
#include "cli/common/command.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>

enum { MOST_OPTIONS = 64, FIRST_CODE = 256, HELP_COLUMN = 24 };

/* The groups' rows in the forms that getopt_long wants. Option i answers to the code FIRST_CODE + i. */
typedef struct {
    const Option *rows[MOST_OPTIONS];
    void *fields[MOST_OPTIONS];
    struct option long_forms[MOST_OPTIONS + 2];
    char short_forms[2 * MOST_OPTIONS + 4];
    int count;
} Table;

static void add_row(Table *table, const Option *row, void *fields) {
    int index = table->count++;
    bool takes_value = row->kind != OPTION_FLAG;
    table->rows[index] = row;
    table->fields[index] = (char *)fields + row->offset;
    table->long_forms[index] = (struct option){row->name, takes_value, NULL, FIRST_CODE + index};
    if (!row->letter)
        return;
    char *end = table->short_forms + strlen(table->short_forms);
    end[0] = row->letter;
    end[1] = takes_value ? ':' : '\0';
}

static int find_row(const Table *table, int code) {
    for (int i = 0; i < table->count; i++)
        if (code == FIRST_CODE + i || (code && code == table->rows[i]->letter))
            return i;
    return -1;
}

static void print_help(const Command *command, const Table *table) {
    printf("usage: phistress %s %s\n\n%s\n\noptions:\n", command->name, command->usage, command->summary);
    for (int i = 0; i < table->count; i++) {
        const Option *row = table->rows[i];
        int width = row->letter ? printf("  -%c, --%s", row->letter, row->name) : printf("  --%s", row->name);
        if (row->value)
            width += printf(" %s", row->value);
        printf("%*s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", row->help);
    }
    printf("%-*s%s\n", HELP_COLUMN, "  -h, --help", "show this text");
}

static int store(Invocation *invocation, const Option *row, void *field, const char *text) {
    uint64_t number;
    switch (row->kind) {
    case OPTION_FLAG: *(bool *)field = true; break;
    case OPTION_TEXT: *(const char **)field = text; break;
    case OPTION_SOLE:
        if (*(const char **)field && strcmp(*(const char **)field, text) != 0)
            return command_misused(invocation, "--%s takes one value, and is given both '%s' and '%s'", row->name,
                                   *(const char **)field, text);
        *(const char **)field = text;
        break;
    case OPTION_LIST: VECTOR_PUSH(invocation->arena, *(Strings *)field, text); break;
    case OPTION_NUMBER:
        if (!span_to_number(span_of(text), &number) || number < row->minimum || number > row->maximum)
            return command_misused(invocation, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                                   row->name, row->minimum, row->maximum, text);
        *(NumberOption *)field = (NumberOption){.given = true, .value = number};
        break;
    }
    return STATUS_DONE;
}

static int refuse(const Invocation *invocation, const Table *table, int code, const char *word) {
    int index = find_row(table, optopt);
    if (index >= 0)
        return command_misused(invocation, code == ':' ? "--%s needs a value" : "--%s takes no value",
                               table->rows[index]->name);
    if (optopt && optopt != 'h')
        return command_misused(invocation, "unknown option '-%c'", optopt);
    return command_misused(invocation, "unknown option '%s'", word);
}

bool command_parse(Invocation *invocation, const OptionGroup *groups, size_t group_count) {
    Table table = {.short_forms = "-:h"};
    for (size_t i = 0; i < group_count; i++)
        for (const Option *row = groups[i].options; row->name; row++)
            add_row(&table, row, groups[i].fields);
    table.long_forms[table.count] = (struct option){"help", no_argument, NULL, 'h'};

    int count = invocation->argument_count + 1;
    char **words = invocation->arguments - 1; /* getopt skips the first word, here the command's name */
    invocation->status = STATUS_DONE;
    optind = 0;
    for (int code; (code = getopt_long(count, words, table.short_forms, table.long_forms, NULL)) != -1;) {
        int index = find_row(&table, code);
        if (code == 'h') {
            print_help(invocation->command, &table);
            return false;
        }
        if (code == 1)
            VECTOR_PUSH(invocation->arena, invocation->operands, optarg);
        else if (index >= 0)
            invocation->status = store(invocation, table.rows[index], table.fields[index], optarg);
        else
            invocation->status = refuse(invocation, &table, code, words[optind - 1]);
        if (invocation->status != STATUS_DONE)
            return false;
    }
    for (int i = optind; i < count; i++)
        VECTOR_PUSH(invocation->arena, invocation->operands, words[i]);
    return true;
}

bool command_parse_options(Invocation *invocation, const OptionGroup *groups, size_t group_count) {
    if (!command_parse(invocation, groups, group_count))
        return false;
    if (invocation->operands.count)
        invocation->status = command_misused(invocation, "unexpected argument '%s'", invocation->operands.items[0]);
    return invocation->operands.count == 0;
}
