/* Decides which paths a core may read. The mounts and the Landlock rules both follow it. */
#include "server/sandbox/plan.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

const char *const rj_view_devices[] = {"/dev/null",   "/dev/zero",    "/dev/full",
                                       "/dev/random", "/dev/urandom", NULL};

/* /etc also holds passwords and keys, which a core run by root would own. So only what runtimes
 * look for is taken from it. */
static const char *const system_paths[] = {
    "/{usr,bin,sbin,lib,lib32,lib64,libx32,opt,nix/store,gnu/store,sys/devices/system/cpu}",
    "/etc/{ld.so.cache,alternatives,passwd,group,nsswitch.conf,localtime,os-release}",
    "/etc/{fonts,X11,glvnd,vulkan,drirc,openal,mono,dotnet,ssl/openssl.cnf,java*,python3*}",
    "/var/cache/fontconfig",
};

bool rj_path_within(const char *path, const char *folder)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

static const char *holder_of(const char *path, const rj_buffer *list)
{
    RJ_EACH_PATH (folder, *list)
        if (rj_path_within(path, folder))
            return folder;
    return NULL;
}

static void add_text(rj_buffer *list, const char *text)
{
    rj_buffer_add(list, text, strlen(text) + 1);
}

static void add_pattern(rj_view *view, const char *pattern);

/* A path that is missing, or that the sandbox has its own of, is passed over. */
static void add_path(rj_view *view, const char *path)
{
    char real[PATH_MAX];
    if (!realpath(path, real) || holder_of(real, &view->hidden) || rj_path_within(real, "/proc") ||
        rj_path_within(real, "/dev") || strcmp(real, RJ_PRIVATE_HOME) == 0)
        return;
    if (strcmp(real, "/") == 0) {
        if (strcmp(path, "/") == 0)
            add_pattern(view, "/*");
        return;
    }
    if (!holder_of(real, &view->readable))
        add_text(&view->readable, real);
    if (path[0] == '/' && strcmp(path, real) != 0 && !strstr(path, "/..")) {
        add_text(&view->links, path);
        add_text(&view->links, real);
    }
}

static void add_pattern(rj_view *view, const char *pattern)
{
    glob_t found;
    int outcome = glob(pattern, GLOB_BRACE, NULL, &found);
    view->readable.failed |= outcome == GLOB_NOSPACE;
    if (outcome != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++)
        add_path(view, found.gl_pathv[i]);
    globfree(&found);
}

bool rj_view_make(const rj_plan *plan, rj_view *view, rj_error *error)
{
    char real[PATH_MAX];
    view->workspace = plan->workspace;
    for (uint32_t i = 0; i < plan->head.hidden_count; i++)
        if (realpath(plan->hidden[i], real))
            add_text(&view->hidden, real);
    for (size_t i = 0; i < RJ_COUNT(system_paths); i++)
        add_pattern(view, system_paths[i]);
    for (uint32_t i = 0; i < plan->head.read_count; i++)
        add_path(view, plan->read[i]);

    if (plan->folder[0]) {
        /* Games may be kept inside the data folder, but not be it. */
        const char *hidden = holder_of(plan->folder, &view->hidden);
        if (hidden && strcmp(hidden, plan->folder) == 0) {
            errno = EACCES;
            return rj_plan_fail(error, "%s is both the game's folder and the data folder", hidden);
        }
        if (hidden || !holder_of(plan->folder, &view->readable))
            add_text(&view->readable, plan->folder);
    }
    if (view->readable.failed || view->hidden.failed || view->links.failed) {
        errno = ENOMEM;
        return rj_plan_fail(error, "listing what the game may read");
    }
    return true;
}
