#ifndef RJ_HELP_H
#define RJ_HELP_H

#include "server/cli/cli.h"

#include <stdio.h>

/* Lists the commands of a group, such as "admin", or with NULL those of the program. */
void rj_help_list(FILE *out, const char *group);
void rj_help_command(FILE *out, const rj_command *command);
/* Is `group` the first word of the command's name, with more after it? */
bool rj_command_in_group(const rj_command *command, const char *group);

#endif
