/* The one table of settings, which drives flags, variables, --config and the help. */
#ifndef RJ_CLI_SETTINGS_H
#define RJ_CLI_SETTINGS_H

#include "common/base/buffer.h"
#include "server/base/settings.h"

typedef enum {
    RJ_SETTING_TEXT,
    RJ_SETTING_SWITCH, /* on or off; a flag alone means on */
    RJ_SETTING_CHOICE, /* one of the words in `value`, which are apart by | */
    RJ_SETTING_NUMBER,
    RJ_SETTING_SIZE,  /* bytes, or KiB, MiB, GiB */
    RJ_SETTING_LIMIT, /* a number, or off for 0 */
    RJ_SETTING_CORES, /* a number, or auto for one to each core */
} rj_setting_kind;

typedef struct {
    const char *name;
    size_t offset;
    rj_setting_kind kind;
    unsigned uses; /* the commands that take it: RJ_USES_... */
    const char *value, *fallback;
    int64_t min, max;
    const char *help; /* NULL keeps it out of the help */
} rj_setting;

/* Ends with a NULL name. */
extern const rj_setting rj_setting_table[];

/* Case does not matter, and _ stands for -. NULL if there is none. */
const rj_setting *rj_setting_find(const char *name);
/* Text is not copied. */
rj_status rj_setting_apply(const rj_setting *setting, const char *text, rj_settings *settings,
                           rj_error *error);
/* 1 for on, yes or true; 0 for their opposites; -1 for any other word. */
int rj_setting_read_switch(const char *word);
rj_status rj_setting_read_number(const char *text, int64_t min, int64_t max, int64_t *value,
                                 rj_error *error);

void rj_settings_default(rj_settings *settings);
/* These two fill the settings in the groups `uses` and pass over the others, so that one file or
 * environment serves every command. `texts` holds the file's values: free it after the settings. */
rj_status rj_settings_read_file(const char *path, unsigned uses, rj_settings *settings,
                                rj_buffer *texts, rj_error *error);
rj_status rj_settings_read_environment(unsigned uses, rj_settings *settings, rj_error *error);

#endif
