/* Landlock needs no privilege, so it holds where namespaces are refused, as in most containers.
 * Beside files, it keeps a core from tracing or reading any process outside. */
#include "server/sandbox/kernel.h"
#include "server/sandbox/plan.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The kernel's interface, which is newer than the headers that distributions ship. */
enum {
    EXECUTE = 1 << 0,
    WRITE_FILE = 1 << 1,
    READ_FILE = 1 << 2,
    READ_DIR = 1 << 3,
    REFER = 1 << 13,    /* version 2 */
    TRUNCATE = 1 << 14, /* version 3 */
    TCP = 3,            /* version 4: bind and connect */
    SCOPES = 3,         /* version 6: abstract sockets and signals */
    ASK_VERSION = 1,
    PATH_BENEATH = 1,

    READ = EXECUTE | READ_FILE | READ_DIR,
    OF_FILES = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE,
    ANYTHING = (TRUNCATE << 1) - 1,
};

typedef struct {
    int file;
    uint64_t handled;
} rule_set;

int rj_landlock_version(void)
{
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, ASK_VERSION);
    return version > 0 ? (int)version : 0;
}

static bool begin(rule_set *rules, bool scoped, bool allows_tcp, rj_error *error)
{
    int version = rj_landlock_version();
    rules->handled =
        (uint64_t)((REFER - 1) | (version >= 2 ? REFER : 0) | (version >= 3 ? TRUNCATE : 0));
    uint64_t handled[3] = {rules->handled, version >= 4 && !allows_tcp ? TCP : 0,
                           scoped ? SCOPES : 0};
    rules->file = (int)syscall(SYS_landlock_create_ruleset, handled, sizeof handled, 0);
    return rules->file >= 0 || rj_plan_fail(error, "starting Landlock");
}

static bool enforce(rule_set *rules, rj_error *error)
{
    bool done = (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                 syscall(SYS_landlock_restrict_self, rules->file, 0) == 0) ||
                rj_plan_fail(error, "enforcing Landlock");
    close(rules->file);
    return done;
}

/* A rule that cannot be added leaves less allowed, never more, so none is an error. */
static void allow_file(const rule_set *rules, int file, uint64_t access)
{
    struct stat info;
    if (fstat(file, &info) != 0 || S_ISLNK(info.st_mode))
        return;
    struct __attribute__((packed)) {
        uint64_t access;
        int32_t file;
    } rule = {access & rules->handled & (S_ISDIR(info.st_mode) ? ANYTHING : OF_FILES), file};
    syscall(SYS_landlock_add_rule, rules->file, PATH_BENEATH, &rule, 0);
}

static void allow(const rule_set *rules, const char *path, uint64_t access)
{
    int file = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (file < 0)
        return;
    allow_file(rules, file, access);
    close(file);
}

/* Rules can only allow. So a folder with something hidden inside is allowed entry by entry. */
static void allow_around(const rule_set *rules, const char *path, const rj_view *view)
{
    bool holds_hidden = false;
    RJ_EACH_PATH (hidden, view->hidden) {
        if (strcmp(hidden, path) == 0)
            return;
        holds_hidden |= rj_path_within(hidden, path);
    }
    if (!holds_hidden) {
        allow(rules, path, READ);
        return;
    }
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char inner[PATH_MAX];
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            snprintf(inner, sizeof inner, "%s/%s", path, entry->d_name) < PATH_MAX)
            allow_around(rules, inner, view);
    }
    closedir(folder);
}

/* The host's /proc shows every process's arguments, so only harmless parts of it are allowed. */
static void allow_shared_proc(const rule_set *rules)
{
    static const char *const parts[] = {"/proc/cpuinfo",     "/proc/meminfo", "/proc/stat",
                                        "/proc/filesystems", "/proc/sys/vm",  "/proc/self/"};
    for (size_t i = 0; i < RJ_COUNT(parts); i++)
        allow(rules, parts[i], READ_FILE | READ_DIR);
}

bool rj_landlock_confine(const rj_plan *plan, const rj_view *view, int program, rj_error *error)
{
    rule_set rules;
    if (!begin(&rules, plan->head.guards & RJ_GUARD_SCOPES, plan->head.loopback, error))
        return false;
    allow_file(&rules, program, READ);
    allow(&rules, plan->scratch, ANYTHING);
    if (plan->workspace[0])
        allow(&rules, rj_plan_workspace(plan), ANYTHING);
    if (plan->head.lists_dev)
        allow(&rules, "/dev", READ_DIR);
    for (const char *const *device = rj_view_devices; *device; device++)
        allow(&rules, *device, READ_FILE | WRITE_FILE);
    if (plan->head.guards & RJ_GUARD_NAMESPACES) {
        allow(&rules, "/", READ);
        allow(&rules, "/tmp", ANYTHING);
        allow(&rules, "/dev/shm", ANYTHING);
    } else {
        allow_shared_proc(&rules);
        RJ_EACH_PATH (path, view->readable)
            allow_around(&rules, path, view);
        /* Runtimes list it to find their modules, even where the data folder is inside it. */
        allow(&rules, plan->folder, READ_DIR);
    }
    return enforce(&rules, error);
}

bool rj_landlock_confine_to(int folder, rj_error *error)
{
    rule_set rules;
    if (!begin(&rules, false, false, error))
        return false;
    allow_file(&rules, folder, READ_FILE | READ_DIR);
    return enforce(&rules, error);
}
