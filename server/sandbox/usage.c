/* Control groups would count exactly, but an ordinary user or a container is seldom given one,
 * and a limit on address space stops runtimes that reserve gigabytes and touch little. So /proc is
 * read, many times a second. */
#include "server/sandbox/usage.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

enum {
    OURS = 2, /* the keeper and init */
    TEXT_SIZE = 4096,
    SCRATCH_DEPTH = 32,
    CENSUS_USES = 10, /* a process has its number a moment before it is listed */

    STAT_NAME = 2,
    STAT_STATE = 3,
    STAT_FIRST_TIME = 14, /* user and system time; then both again, of children that have ended */
    STAT_LAST_TIME = 17,
};

typedef struct {
    pid_t found[OURS + RJ_MAX_CORE_PROCESSES + 1];
    size_t count;
    uint32_t threads;
    bool all_asleep; /* start it as true to have each thread's state read */
} family;

static bool read_text(const char *path, char text[TEXT_SIZE])
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? -1 : read(file, text, TEXT_SIZE - 1);
    if (file >= 0)
        close(file);
    text[size > 0 ? size : 0] = '\0';
    return size > 0;
}

static bool read_proc(pid_t pid, const char *name, char text[TEXT_SIZE])
{
    char path[320];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return read_text(path, text);
}

bool rj_usage_available(void)
{
    return access("/proc/thread-self/children", R_OK) == 0;
}

static uint64_t bytes_of(const char *text, const char *label)
{
    const char *line = strstr(text, label);
    return line ? strtoull(line + strlen(label), NULL, 10) * 1024 : 0;
}

/* It is asked of a thread, because a process whose first thread has ended shows no memory. */
static uint64_t memory_of(pid_t thread, bool exact)
{
    char text[TEXT_SIZE];
    if (exact && read_proc(thread, "smaps_rollup", text) && strstr(text, "\nPss_Anon:"))
        return bytes_of(text, "\nPss_Anon:") + bytes_of(text, "\nPss_Shmem:") +
               bytes_of(text, "\nSwapPss:");
    read_proc(thread, "status", text);
    return bytes_of(text, "\nRssAnon:") + bytes_of(text, "\nRssShmem:") +
           bytes_of(text, "\nVmSwap:");
}

/* The numbered field of a `stat` file, as proc(5) counts them; "" if there is none. The second is
 * a name that may hold spaces and brackets, so counting starts after it. */
static const char *stat_field(const char *text, int number)
{
    const char *at = strrchr(text, ')');
    for (int field = STAT_NAME; at && field < number; field++)
        at = strchr(at + 1, ' ');
    return at ? at + 1 : "";
}

static bool is_asleep(pid_t pid, pid_t thread)
{
    char path[64], text[TEXT_SIZE];
    snprintf(path, sizeof path, "task/%d/stat", thread);
    read_proc(pid, path, text);
    char state = stat_field(text, STAT_STATE)[0];
    return state != 'R' && state != 'D' && state != 'T';
}

/* Adds the children of each of its threads, and gives the last thread, or 0. */
static pid_t add_children(family *f, pid_t pid)
{
    char path[64], text[TEXT_SIZE];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *threads = opendir(path);
    pid_t last = 0;
    for (const struct dirent *entry;
         threads && f->threads <= OURS + RJ_MAX_CORE_THREADS && (entry = readdir(threads));) {
        if (entry->d_name[0] == '.')
            continue;
        last = (pid_t)strtol(entry->d_name, NULL, 10);
        f->threads++;
        f->all_asleep = f->all_asleep && is_asleep(pid, last);
        snprintf(path, sizeof path, "task/%d/children", last);
        read_proc(pid, path, text);
        char *next = text;
        for (long child; f->count < sizeof f->found / sizeof *f->found &&
                         (child = strtol(next, &next, 10)) > 0;)
            f->found[f->count++] = (pid_t)child;
    }
    if (threads)
        closedir(threads);
    return last;
}

static void take_census(pid_t keeper, bool exact, rj_census *census)
{
    family f = {.found = {keeper}, .count = 1};
    rj_process_usage *usage = &census->usage;
    for (size_t i = 0; i < f.count; i++) {
        pid_t thread = add_children(&f, f.found[i]);
        if (i < OURS)
            continue;
        census->members[usage->processes++] = thread;
        usage->memory += thread > 0 ? memory_of(thread, exact) : 0;
    }
    usage->threads = f.threads > OURS ? f.threads - OURS : 0;
}

rj_process_usage rj_usage_of_processes(pid_t keeper, bool exact)
{
    rj_census census = {0};
    take_census(keeper, exact, &census);
    return census.usage;
}

/* 0 if the system does not say. */
static long newest_number(void)
{
    char text[TEXT_SIZE];
    read_text("/proc/sys/kernel/ns_last_pid", text);
    return strtol(text, NULL, 10);
}

rj_process_usage rj_usage_lately(pid_t keeper, rj_census *census)
{
    const long newest = newest_number();
    bool holds = newest && newest == census->newest && keeper == census->keeper &&
                 ++census->uses < CENSUS_USES;
    census->usage.memory = 0;
    for (uint32_t i = 0; holds && i < census->usage.processes; i++) {
        uint64_t memory = memory_of(census->members[i], false);
        census->usage.memory += memory;
        holds = memory > 0; /* else that thread has ended, and perhaps not its process */
    }
    if (!holds) {
        *census = (rj_census){.keeper = keeper, .newest = newest};
        take_census(keeper, false, census);
    }
    return census->usage;
}

pid_t rj_usage_find_core(pid_t keeper)
{
    family f = {.found = {keeper}, .count = 1};
    for (size_t i = 0; i < OURS && i < f.count; i++)
        add_children(&f, f.found[i]);
    return f.count == OURS + 1 ? f.found[OURS] : 0;
}

/* A parent is read before its children, so one that ends meanwhile is never counted twice. */
rj_time_usage rj_usage_of_time(pid_t root)
{
    family f = {.found = {root}, .count = 1, .all_asleep = true};
    int64_t jiffies = 0;
    for (size_t i = 0; i < f.count; i++) {
        char text[TEXT_SIZE];
        read_proc(f.found[i], "stat", text);
        for (int field = STAT_FIRST_TIME; field <= STAT_LAST_TIME; field++)
            jiffies += strtoll(stat_field(text, field), NULL, 10);
        add_children(&f, f.found[i]);
    }
    return (rj_time_usage){jiffies * 1000 / sysconf(_SC_CLK_TCK), f.all_asleep};
}

static DIR *open_folder(int parent, const char *name)
{
    int file = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = file < 0 ? NULL : fdopendir(file);
    if (file >= 0 && !folder)
        close(file);
    return folder;
}

static const char *next_name(DIR *folder)
{
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return entry->d_name;
    return NULL;
}

static void add_folder(int parent, const char *name, int depth, uint64_t most_files,
                       rj_scratch_usage *usage)
{
    DIR *folder = open_folder(parent, name);
    if (depth == SCRATCH_DEPTH || (!folder && errno == EACCES))
        usage->files = most_files + 1;
    if (!folder)
        return;
    for (const char *inner; usage->files <= most_files && (inner = next_name(folder));) {
        struct stat info;
        if (fstatat(dirfd(folder), inner, &info, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        usage->files++;
        usage->bytes += (uint64_t)info.st_blocks * 512;
        if (S_ISDIR(info.st_mode))
            add_folder(dirfd(folder), inner, depth + 1, most_files, usage);
    }
    closedir(folder);
}

rj_scratch_usage rj_usage_of_scratch(int folder, bool mounted)
{
    rj_scratch_usage usage = {0};
    struct statfs room;
    if (!mounted) {
        add_folder(folder, ".", 0, RJ_MAX_SCRATCH_FILES, &usage);
    } else if (fstatfs(folder, &room) == 0) {
        usage.bytes = (room.f_blocks - room.f_bfree) * (uint64_t)room.f_bsize;
        usage.files = room.f_files - room.f_ffree;
    }
    return usage;
}

rj_scratch_usage rj_usage_of_workspace(const char *path)
{
    rj_scratch_usage usage = {0};
    add_folder(AT_FDCWD, path, 0, RJ_MAX_WORKSPACE_FILES, &usage);
    return usage;
}

/* Moves what `name` holds up into `top`, under new names. */
static void lift_contents(int top, const char *name, unsigned long *serial)
{
    fchmodat(top, name, 0700, 0);
    DIR *folder = open_folder(top, name);
    if (!folder)
        return;
    for (const char *inner; (inner = next_name(folder));) {
        if (unlinkat(dirfd(folder), inner, 0) == 0 || errno != EISDIR)
            continue;
        char lifted[32];
        snprintf(lifted, sizeof lifted, ".lifted-%lu", ++*serial);
        fchmodat(dirfd(folder), inner, 0700, 0);
        renameat(dirfd(folder), inner, top, lifted);
    }
    closedir(folder);
}

/* A core can nest folders deeper than any stack or path, so they are flattened, not descended. */
void rj_scratch_clear(const char *path)
{
    DIR *top = open_folder(AT_FDCWD, path);
    if (!top && errno == EACCES && chmod(path, 0700) == 0) /* a core has locked it */
        top = open_folder(AT_FDCWD, path);
    if (!top)
        return;
    unsigned long serial = 0;
    for (bool progress = true; progress; rewinddir(top)) {
        progress = false;
        for (const char *name; (name = next_name(top));) {
            if (unlinkat(dirfd(top), name, 0) == 0 || errno != EISDIR)
                continue;
            if (unlinkat(dirfd(top), name, AT_REMOVEDIR) == 0 || errno == EBUSY)
                continue; /* it was empty, or is a mount */
            lift_contents(dirfd(top), name, &serial);
            progress |= unlinkat(dirfd(top), name, AT_REMOVEDIR) == 0;
        }
    }
    futimens(dirfd(top), NULL);
    closedir(top);
}

void rj_scratch_remove(const char *path)
{
    rj_scratch_clear(path);
    rmdir(path);
}
