#include "server/cli/help.h"

#include "server/cli/settings.h"

#include <string.h>

enum {
    MARGIN = 32,
    WIDTH = 100
};

/* A term, then its explanation from the margin on, wrapped between words. */
static void print_row(FILE *out, const char *prefix, const char *name, const char *value,
                      const char *help)
{
    int column = fprintf(out, "  %s%s%s%s", prefix, name, value ? " " : "", value ? value : "");
    bool fresh = true;
    while (*help) {
        int length = (int)strcspn(help, " ");
        if (column + 1 + length > WIDTH || (fresh && column >= MARGIN - 1)) {
            fputc('\n', out);
            column = 0;
        }
        column += fprintf(out, "%*s%.*s", column < MARGIN ? MARGIN - column : 1, "", length, help);
        help += length + (help[length] == ' ');
        fresh = false;
    }
    fputc('\n', out);
}

bool rj_command_in_group(const rj_command *command, const char *group)
{
    size_t length = strlen(group);
    return strncmp(command->name, group, length) == 0 && command->name[length] == ' ';
}

void rj_help_list(FILE *out, const char *group)
{
    if (!group)
        fputs("runjudge, a leaderboard that plays every run before it lists the score.\n\n", out);
    fprintf(out, "Usage: runjudge %s%sCOMMAND [FLAGS]\n\n", group ? group : "", group ? " " : "");
    const rj_command *command;
    for (size_t i = 0; (command = rj_command_at(i)); i++)
        if (group ? rj_command_in_group(command, group) : !rj_command_in_group(command, "admin"))
            print_row(out, "", command->name, command->arguments, command->summary);
    if (!group)
        print_row(out, "", "admin", "...", "Manage a running server");
    fputs(
        "\n`runjudge COMMAND --help` lists a command's flags; `runjudge --version`, the version.\n",
        out);
}

static void print_settings(FILE *out, unsigned uses)
{
    fputs(
        "\nSettings. Each is also a variable (--max-depth is RUNJUDGE_MAX_DEPTH) and a key in the\n"
        "--config file; a flag beats a variable, which beats the file.\n",
        out);
    print_row(out, "--", "config", "FILE", "an INI file of settings");
    for (const rj_setting *setting = rj_setting_table; setting->name; setting++) {
        char help[256];
        if (!(setting->uses & uses) || !setting->help)
            continue;
        if (setting->value && setting->fallback)
            snprintf(help, sizeof help, "%s (default %s)", setting->help, setting->fallback);
        else
            rj_text_copy(help, sizeof help, setting->help);
        print_row(out, "--", setting->name, setting->value, help);
    }
}

void rj_help_command(FILE *out, const rj_command *command)
{
    bool arguments = command->arguments && *command->arguments;
    fprintf(out, "Usage: runjudge %s%s%s [FLAGS]\n\n  %s\n", command->name, arguments ? " " : "",
            arguments ? command->arguments : "", command->summary);
    if (command->options && command->options->name)
        fputs("\nFlags.\n", out);
    for (const rj_option *option = command->options; option && option->name; option++)
        print_row(out, "--", option->name, option->value, option->help);
    if (command->uses)
        print_settings(out, command->uses);
}
