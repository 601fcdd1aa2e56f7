#include "server/cores/host.h"

#include "server/base/files.h"
#include "server/base/log.h"
#include "server/sandbox/sandbox.h"

#include <assert.h>
#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

static struct {
    rj_settings settings;
    bool has_data;
    uint32_t hidden_count;
    char hidden[RJ_MAX_HIDDEN][PATH_MAX];

    pthread_mutex_t lock; /* guards the two below; no other lock is taken under it but the log's */
    bool probed;
    unsigned guards;
} host = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The path is made absolute, because a keeper works in another folder. It may not exist yet. */
static rj_status hide(const char *path, rj_error *error)
{
    char here[PATH_MAX] = "";
    if (!path)
        return RJ_OK;
    if (path[0] != '/' && !getcwd(here, sizeof here))
        return rj_fail(error, RJ_INVALID_REQUEST, "the current folder: %s", strerror(errno));
    assert(host.hidden_count < RJ_MAX_HIDDEN);
    if (snprintf(host.hidden[host.hidden_count++], PATH_MAX, "%s/%s", here, path) >= PATH_MAX)
        return rj_fail(error, RJ_INVALID_REQUEST, "%.200s: the path is too long", path);
    return RJ_OK;
}

rj_status rj_host_configure(const rj_settings *settings, bool has_data, rj_error *error)
{
    const char *secrets[] = {has_data ? settings->data : NULL, settings->tls_key, settings->config};
    rj_status status = RJ_OK;
    host.settings = *settings;
    host.has_data = has_data;
    host.hidden_count = 0;
    for (size_t i = 0; status == RJ_OK && i < RJ_COUNT(secrets); i++)
        status = hide(secrets[i], error);
    return status;
}

const rj_settings *rj_host_settings(void)
{
    return &host.settings;
}

uint32_t rj_host_hidden(const char *paths[RJ_MAX_HIDDEN])
{
    for (uint32_t i = 0; i < host.hidden_count; i++)
        paths[i] = host.hidden[i];
    return host.hidden_count;
}

rj_status rj_host_cache(char *folder, size_t capacity, rj_error *error)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    char path[PATH_MAX], real[PATH_MAX];
    if (host.has_data)
        snprintf(path, sizeof path, "%s/.cache", host.settings.data);
    else if (cache && cache[0] == '/')
        snprintf(path, sizeof path, "%s/runjudge", cache);
    else
        snprintf(path, sizeof path, "%s/.cache/runjudge", home ? home : ".");
    rj_error cause;
    if (rj_folder_make(path, 0700, &cause) != RJ_OK)
        return rj_fail(error, RJ_GAME_UNAVAILABLE, "%.400s%s", cause.detail,
                       host.has_data ? ""
                                     : ". Set XDG_CACHE_HOME to a folder that you can write in");
    if (!realpath(path, real) || !rj_text_copy(folder, capacity, real))
        return rj_fail(error, RJ_GAME_UNAVAILABLE, "%.400s cannot be used as a cache", path);
    return RJ_OK;
}

/* What a game could do under only these protections, or NULL if they confine it. */
static const char *danger_of(unsigned guards)
{
    if (!(guards & (RJ_GUARD_NAMESPACES | RJ_GUARD_LANDLOCK)))
        return "with neither namespaces nor Landlock, a game can read and write whatever this "
               "program can, the data folder included";
    if (!(guards & RJ_GUARD_SECCOMP))
        return "with no seccomp, a game can make any system call, and so may get out";
    if (!(guards & RJ_GUARD_CAPABILITIES) || !(guards & RJ_GUARD_LIMITS))
        return "a game keeps its capabilities, or has no limits";
    return NULL;
}

rj_status rj_host_guards(unsigned *guards, rj_error *error)
{
    rj_status status = RJ_OK;
    pthread_mutex_lock(&host.lock);
    if (!host.probed) {
        status = rj_sandbox_probe(&host.guards, error);
        host.probed = status == RJ_OK;
        if (host.probed && host.settings.unsafe_no_sandbox && danger_of(host.guards))
            rj_log(RJ_LOG_WARN, "sandbox: GAMES RUN UNCONFINED, as --unsafe-no-sandbox asks: %s",
                   danger_of(host.guards));
    }
    *guards = host.guards;
    pthread_mutex_unlock(&host.lock);

    if (status == RJ_OK && danger_of(*guards) && !host.settings.unsafe_no_sandbox)
        return rj_fail(
            error, RJ_GAME_UNAVAILABLE,
            "this host has no sandbox: %s. Use a kernel or container that allows seccomp "
            "and either Landlock or user namespaces, or accept the risk with "
            "--unsafe-no-sandbox",
            danger_of(*guards));
    return status;
}

void rj_host_log_sandbox(void)
{
    unsigned guards = 0;
    rj_error error;
    if (rj_host_guards(&guards, &error) != RJ_OK)
        rj_log(RJ_LOG_WARN, "sandbox: only the built-in game can run: %s", error.detail);
}

static bool is_program(const char *folder, size_t folder_length, const char *name,
                       char path[PATH_MAX])
{
    struct stat info;
    return snprintf(path, PATH_MAX, "%.*s/%s", (int)folder_length, folder, name) < PATH_MAX &&
           stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0;
}

bool rj_host_find_program(const char *program, const char *folder, char path[PATH_MAX])
{
    if (strchr(program, '/'))
        return is_program(folder, program[0] == '/' ? 0 : strlen(folder), program, path);
    for (const char *place = RJ_PROGRAM_PATH; *place;) {
        size_t length = strcspn(place, ":");
        if (is_program(place, length, program, path))
            return true;
        place += length + (place[length] == ':');
    }
    return false;
}

bool rj_host_has_program(const char *program, const char *folder)
{
    char path[PATH_MAX];
    return rj_host_find_program(program, folder, path);
}

static char faketime[PATH_MAX];

static void find_faketime(void)
{
    glob_t found;
    /* Debian's folder is named for the processor, and other processors' may lie beside it. */
    struct utsname system;
    char pattern[256];
    if (uname(&system) != 0)
        return;
    snprintf(pattern, sizeof pattern,
             "/usr/{lib/%s-*,lib64,lib,local/lib}/{faketime,libfaketime}/libfaketimeMT.so.1",
             system.machine);
    if (glob(pattern, GLOB_BRACE, NULL, &found) != 0)
        return;
    rj_text_copy(faketime, sizeof faketime, found.gl_pathv[0]);
    globfree(&found);
}

const char *rj_host_faketime(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_faketime);
    return faketime[0] ? faketime : NULL;
}
