#include "server/cli/game_steps.h"

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static void print_word(const char *word)
{
    bool plain = true;
    for (const char *c = word; *c; c++)
        plain = plain && (isalnum((unsigned char)*c) || strchr("/._-+=", *c));
    fputs(plain ? "" : "'", stdout);
    for (const char *c = word; *c; c++) {
        if (*c == '\'')
            fputs("'\\'", stdout);
        putchar(*c);
    }
    fputs(plain ? "" : "'", stdout);
}

void rj_print_step(const char *program, const char *arguments, const char *folder)
{
    fputs("  ", stdout);
    print_word(program);
    printf(" %s ", arguments);
    print_word(folder);
    putchar('\n');
}

void rj_print_own_step(const char *arguments, const char *folder)
{
    rj_print_step(program_invocation_name, arguments, folder);
}
