/* What this machine offers to cores: a sandbox, programs, and the operator's settings for them.
 * There is one of these for the whole process. After rj_host_configure, any thread may ask. */
#ifndef RJ_HOST_H
#define RJ_HOST_H

#include "common/base/status.h"
#include "server/base/settings.h"

#include <limits.h>
#include <stddef.h>

/* Call it once, before any thread starts. The settings' texts must outlive every job. Cores are
 * kept from the settings file and the TLS key, and with `has_data` from the data folder. */
rj_status rj_host_configure(const rj_settings *settings, bool has_data, rj_error *error);
const rj_settings *rj_host_settings(void);
/* Fills `paths` with the absolute paths that no core may read, and gives how many. */
uint32_t rj_host_hidden(const char *paths[RJ_MAX_HIDDEN]);

/* The real path of a folder for what can be made again: .cache in the data folder, or for a command
 * that has none, the user's own cache. It is made if it is missing. Errors are RJ_GAME_UNAVAILABLE.
 */
rj_status rj_host_cache(char *folder, size_t capacity, rj_error *error);

/* The protections that a sandbox has here, found by trial on the first call. RJ_GAME_UNAVAILABLE
 * if they are too few to confine a game, unless the operator has accepted that. */
rj_status rj_host_guards(unsigned *guards, rj_error *error);
/* Makes that trial now, so that a server says at its start what is missing. */
void rj_host_log_sandbox(void);

/* Would a sandbox find `program`? A name with a slash in it is a path from `folder`. */
bool rj_host_has_program(const char *program, const char *folder);
/* The same, and where. */
bool rj_host_find_program(const char *program, const char *folder, char path[PATH_MAX]);
/* The path of libfaketime, which gives a process a false clock; NULL if it is not installed. */
const char *rj_host_faketime(void);

#endif
