#include "server/cli/cli.h"

#include "server/cli/admin/admin.h"

#pragma weak rj_command_serve
#pragma weak rj_command_verify
#pragma weak rj_command_simulate
#pragma weak rj_command_convert
#pragma weak rj_command_inspect
#pragma weak rj_command_bot
#pragma weak rj_command_clip
#pragma weak rj_command_game_new
#pragma weak rj_command_game_check
#pragma weak rj_command_backup
#pragma weak rj_command_restore
#pragma weak rj_command_check
#pragma weak rj_command_export
#pragma weak rj_command_import

static const rj_command *const commands[] = {
    &rj_command_serve,      &rj_command_verify, &rj_command_simulate, &rj_command_convert,
    &rj_command_inspect,    &rj_command_bot,    &rj_command_clip,     &rj_command_game_new,
    &rj_command_game_check, &rj_command_backup, &rj_command_restore,  &rj_command_check,
    &rj_command_export,     &rj_command_import,
};

const rj_command *rj_command_at(size_t index)
{
    for (size_t i = 0; i < RJ_COUNT(commands); i++)
        if (commands[i] && index-- == 0)
            return commands[i];
    return rj_admin_command_at(index);
}
