/* Builds the root that a core sees: the view, read-only, at its usual paths; its own /proc and a
 * few devices; one small tmpfs behind its home, /tmp and /dev/shm; and any workspace.
 *
 * The work is done on a stage, with the old root at /old and the new one at /new, so that no path
 * of the host, /tmp included, is covered while it is still needed. */
#include "server/sandbox/kernel.h"
#include "server/sandbox/plan.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* The flags of mount_setattr, which older headers lack. */
enum {
    SET_READ_ONLY = 1,
    SET_NO_SETUID = 2,
    RECURSIVE = 0x8000,
};

static const struct {
    const char *source, *path;
} writable[] = {{"/room/home", RJ_PRIVATE_HOME}, {"/room/tmp", "/tmp"}, {"/room/shm", "/dev/shm"}};

typedef struct {
    char text[PATH_MAX + 8];
} path_text;

static path_text under(const char *root, const char *path)
{
    path_text joined;
    snprintf(joined.text, sizeof joined.text, "%s%s", root, path);
    return joined;
}

/* A failure that matters shows when the path is used. */
static void make_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0555);
        *slash = '/';
    }
}

static bool make_read_only(const char *path, unsigned recursive)
{
    struct {
        uint64_t set, clear, propagation, user_namespace;
    } change = {.set = SET_READ_ONLY | SET_NO_SETUID};
    if (syscall(SYS_mount_setattr, AT_FDCWD, path, recursive, &change, sizeof change) == 0)
        return true;
    /* Before Linux 5.12. The flags that the host locked have to be repeated. */
    struct statvfs now;
    return errno == ENOSYS && statvfs(path, &now) == 0 &&
           mount(NULL, path, NULL,
                 MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID |
                     (now.f_flag & (ST_NODEV | ST_NOEXEC)),
                 NULL) == 0;
}

static bool bind_at(const char *source, const char *path, bool may_write, rj_error *error)
{
    path_text target = under("/new", path);
    struct stat info;
    if (stat(source, &info) != 0)
        return rj_plan_fail(error, "%s", path);
    make_parents(target.text);
    if (S_ISDIR(info.st_mode))
        mkdir(target.text, 0555);
    else
        mknod(target.text, S_IFREG | 0444, 0);
    if (mount(source, target.text, NULL, MS_BIND | MS_REC, NULL) != 0 ||
        (!may_write && !make_read_only(target.text, RECURSIVE)))
        return rj_plan_fail(error, "mounting %s", path);
    return true;
}

static bool mount_empty(const char *path, const char *options, rj_error *error)
{
    mkdir(path, 0755);
    return mount("tmpfs", path, "tmpfs", MS_NOSUID | MS_NODEV, options) == 0 ||
           rj_plan_fail(error, "mounting a tmpfs");
}

static bool enter_stage(rj_error *error)
{
    if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0)
        return rj_plan_fail(error, "making the mounts private");
    if (!mount_empty("/tmp", "mode=755", error))
        return false;
    if (mkdir("/tmp/old", 0755) != 0 || syscall(SYS_pivot_root, "/tmp", "/tmp/old") != 0 ||
        chdir("/") != 0)
        return rj_plan_fail(error, "changing the root");
    return mount_empty("/new", "mode=755", error);
}

static bool add_scratch(bool bounded, rj_error *error)
{
    char options[80] = "mode=755";
    if (bounded)
        snprintf(options, sizeof options, "mode=755,size=%d,nr_inodes=%d", RJ_MAX_SCRATCH,
                 RJ_MAX_SCRATCH_FILES);
    bool done = mount_empty("/room", options, error);
    for (size_t i = 0; done && i < RJ_COUNT(writable); i++) {
        mkdir(writable[i].source, 0700);
        done = bind_at(writable[i].source, writable[i].path, true, error);
    }
    return done;
}

static bool add_workspace(const rj_view *view, rj_error *error)
{
    return !view->workspace[0] ||
           bind_at(under("/old", view->workspace).text, RJ_PRIVATE_WORKSPACE, true, error);
}

static bool add_system(rj_error *error)
{
    static const char *const links[][2] = {{"/proc/self/fd", "/new/dev/fd"},
                                           {"/proc/self/fd/0", "/new/dev/stdin"},
                                           {"/proc/self/fd/1", "/new/dev/stdout"},
                                           {"/proc/self/fd/2", "/new/dev/stderr"}};
    for (const char *const *device = rj_view_devices; *device; device++) {
        path_text source = under("/old", *device);
        if (access(source.text, F_OK) == 0 && !bind_at(source.text, *device, false, error))
            return false;
    }
    for (size_t i = 0; i < RJ_COUNT(links); i++)
        if (symlink(links[i][0], links[i][1]) != 0)
            return rj_plan_fail(error, "linking %s", links[i][1]);
    /* Read-only, because root needs no capability to write to /proc/sys. */
    mkdir("/new/proc", 0555);
    return mount("proc", "/new/proc", "proc", MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) ==
               0 ||
           rj_plan_fail(error, "mounting /proc");
}

static bool is_hidden(const rj_view *view, const char *path)
{
    RJ_EACH_PATH (hidden, view->hidden)
        if (rj_path_within(path, hidden))
            return true;
    return false;
}

/* Puts something empty over a hidden path, and then what is readable inside it back. */
static bool cover(const rj_view *view, const char *hidden, rj_error *error)
{
    path_text target = under("/new", hidden);
    struct stat info;
    bool shown = stat(target.text, &info) == 0;
    if (shown && !S_ISDIR(info.st_mode))
        return bind_at("/old/dev/null", hidden, false, error);
    if (shown && !mount_empty(target.text, "mode=555", error))
        return false;
    RJ_EACH_PATH (path, view->readable)
        if (rj_path_within(path, hidden) && !bind_at(under("/old", path).text, path, false, error))
            return false;
    return !shown || make_read_only(target.text, 0) || rj_plan_fail(error, "covering %s", hidden);
}

static bool add_view(const rj_view *view, rj_error *error)
{
    RJ_EACH_PATH (path, view->readable)
        if (!is_hidden(view, path) && !bind_at(under("/old", path).text, path, false, error))
            return false;
    RJ_EACH_PATH (hidden, view->hidden)
        if (!cover(view, hidden, error))
            return false;
    return true;
}

/* One that fails is there already, inside something that was mounted. */
static void add_links(const rj_view *view)
{
    RJ_EACH_PATH (path, view->links) {
        path_text link = under("", path);
        path += strlen(path) + 1;
        size_t length = strlen(link.text);
        while (length > 1 && link.text[length - 1] == '/')
            link.text[--length] = '\0';
        make_parents(link.text);
        if (symlink(path, link.text) != 0)
            continue;
    }
}

/* A part of the view may lie in /tmp. Each folder there that leads to one becomes a read-only
 * mount, which a core can neither change nor move. */
static bool pin_folders(const char *place, rj_error *error)
{
    glob_t found;
    if (glob(under(place, "/*").text, GLOB_PERIOD, NULL, &found) != 0)
        return rj_plan_fail(error, "listing %s", place);
    bool done = true;
    for (size_t i = 0; done && i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i], *name = strrchr(path, '/') + 1;
        struct stat info;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && lstat(path, &info) == 0 &&
            S_ISDIR(info.st_mode))
            done =
                (mount(path, path, NULL, MS_BIND | MS_REC, NULL) == 0 && make_read_only(path, 0)) ||
                rj_plan_fail(error, "mounting %s", path);
    }
    globfree(&found);
    return done;
}

bool rj_mounts_enter(const rj_view *view, bool bounded, rj_error *error)
{
    if (!enter_stage(error) || !add_scratch(bounded, error) || !add_workspace(view, error) ||
        !add_system(error) || !add_view(view, error))
        return false;
    if (chdir("/new") != 0 || syscall(SYS_pivot_root, ".", ".") != 0 ||
        umount2(".", MNT_DETACH) != 0 || chdir("/") != 0)
        return rj_plan_fail(error, "leaving the old root");
    add_links(view);
    for (size_t i = 0; i < RJ_COUNT(writable); i++)
        if (!pin_folders(writable[i].path, error))
            return false;
    return make_read_only("/", 0) || rj_plan_fail(error, "making the root read-only");
}

bool rj_mounts_make_room(uint64_t job_size, rj_error *error)
{
    char options[32];
    snprintf(options, sizeof options, "size=%llu", (unsigned long long)job_size + RJ_MAX_SCRATCH);
    return mount(NULL, RJ_PRIVATE_HOME, NULL, MS_REMOUNT | MS_NOSUID | MS_NODEV, options) == 0 ||
           rj_plan_fail(error, "making room for the job");
}

void rj_mounts_clear(const rj_view *view)
{
    for (size_t i = 0; i < RJ_COUNT(writable); i++) {
        chmod(writable[i].path, 0700);
        rj_scratch_clear(writable[i].path);
    }
    add_links(view);
}
