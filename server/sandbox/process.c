#include "server/sandbox/process.h"

#include "server/sandbox/kernel.h"

#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_SENT_FILES = 3,
    NICENESS = 5, /* a third of a server thread's share: reads stay quick, and runs still end */

    /* How shells, `env` and the dynamic loader exit for a program that they were to run. */
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNALLED = 128, /* plus the signal's number */
};

/* Whatever started the server may have left descriptors open across exec. */
static void close_the_rest(void)
{
    if (syscall(SYS_close_range, RJ_FD_COUNT, ~0U, 0) == 0)
        return;
    /* Before Linux 5.9. */
    DIR *open_files = opendir("/proc/self/fd");
    if (!open_files)
        return;
    for (const struct dirent *entry; (entry = readdir(open_files));) {
        int file = (int)strtol(entry->d_name, NULL, 10);
        if (file >= RJ_FD_COUNT && file != dirfd(open_files))
            close(file);
    }
    closedir(open_files);
}

void rj_process_take_role(int count, char **words, const char *role, int (*run)(void))
{
    if (count != 1 || strcmp(words[0], role) != 0)
        return;
    prctl(PR_SET_NAME, role);
    close_the_rest();
    _exit(run());
}

/* Each descriptor is first copied to a higher number, so that placing one overwrites no other. */
static int place_files(posix_spawn_file_actions_t *actions, const int files[RJ_FD_COUNT],
                       int copies[RJ_FD_COUNT])
{
    int failure = 0;
    for (int i = 0; !failure && i < RJ_FD_COUNT; i++) {
        if (files[i] < 0) {
            failure = posix_spawn_file_actions_addopen(actions, i, "/dev/null", O_RDWR, 0);
            continue;
        }
        copies[i] = fcntl(files[i], F_DUPFD_CLOEXEC, RJ_FD_COUNT);
        failure = copies[i] < 0 ? errno : posix_spawn_file_actions_adddup2(actions, copies[i], i);
    }
    return failure;
}

/* A signal meant for the server, from a terminal or a service manager, must leave its workers to
 * finish their runs. They end when the server does. */
static void set_signals(posix_spawnattr_t *attributes)
{
    sigset_t signals;
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(attributes, &signals);
    sigemptyset(&signals);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigmask(attributes, &signals);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
                                             POSIX_SPAWN_SETPGROUP);
}

rj_status rj_process_start(const char *role, const int files[RJ_FD_COUNT], pid_t *pid,
                           rj_error *error)
{
    char *words[] = {(char *)role, NULL}, *environment[] = {NULL};
    int copies[RJ_FD_COUNT] = {-1, -1, -1, -1, -1, -1};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    set_signals(&attributes);

    /* /proc/self/exe is still this very program after an upgrade has replaced its file. */
    int failure = place_files(&actions, files, copies);
    if (!failure)
        failure = posix_spawn(pid, "/proc/self/exe", &actions, &attributes, words, environment);

    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    for (int i = 0; i < RJ_FD_COUNT; i++)
        rj_close(&copies[i]);
    if (!failure)
        return RJ_OK;
    *pid = 0;
    return rj_fail(error, RJ_OVERLOADED, "cannot start a worker from /proc/self/exe: %s",
                   strerror(failure));
}

int rj_process_reap(pid_t pid)
{
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

/* No fault raises these: an operator, a service manager or a kernel short of memory sends them. */
static bool comes_from_outside(int number)
{
    return number == SIGKILL || number == SIGTERM || number == SIGINT || number == SIGHUP;
}

static rj_status blame_exit(int code, rj_error *error)
{
    if (code == EXIT_CANNOT_RUN || code == EXIT_NOT_FOUND)
        return rj_fail(error, RJ_GAME_UNAVAILABLE,
                       "the game exited with status %d: a program or a shared library that it "
                       "needs is missing, or cannot be run",
                       code);
    if (comes_from_outside(code - EXIT_SIGNALLED))
        return rj_fail(error, RJ_OVERLOADED, "the game's process was killed (status %d)", code);
    return rj_fail(error, RJ_VERIFIER_FAILED, "the game exited with status %d%s", code,
                   code ? "" : " before it gave a result");
}

rj_status rj_process_blame(int wait_status, rj_error *error)
{
    if (WIFEXITED(wait_status))
        return blame_exit(WEXITSTATUS(wait_status), error);
    int number = WTERMSIG(wait_status);
    if (comes_from_outside(number))
        return rj_fail(error, RJ_OVERLOADED, "the game's process was killed");
    if (number == SIGXFSZ)
        return rj_fail(error, RJ_VERIFIER_FAILED, "the game wrote a file of more than %d MiB",
                       RJ_MAX_SCRATCH >> 20);
    return rj_fail(error, RJ_VERIFIER_FAILED, "the game crashed with signal %d (%s)", number,
                   strsignal(number));
}

void rj_close(int *file)
{
    if (*file >= 0)
        close(*file);
    *file = -1;
}

typedef union {
    struct cmsghdr header;
    char room[CMSG_SPACE(MOST_SENT_FILES * sizeof(int))];
} sent_files;

bool rj_send_with_files(int socket, const void *data, size_t size, const int *files, size_t count)
{
    sent_files extra = {.room = {0}};
    struct iovec part = {(void *)data, size};
    struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
    assert(count <= MOST_SENT_FILES);
    if (count > 0) {
        extra.header.cmsg_len = CMSG_LEN(count * sizeof *files);
        extra.header.cmsg_level = SOL_SOCKET;
        extra.header.cmsg_type = SCM_RIGHTS;
        memcpy(extra.room + CMSG_LEN(0), files, count * sizeof *files);
        message.msg_control = &extra;
        message.msg_controllen = extra.header.cmsg_len;
    }
    return sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT) == (ssize_t)size;
}

ssize_t rj_receive_with_files(int socket, void *data, size_t size, int *files, size_t count)
{
    sent_files extra = {.room = {0}};
    struct iovec part = {data, size};
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = &extra,
                             .msg_controllen = CMSG_LEN(count * sizeof *files)};
    assert(count <= MOST_SENT_FILES);
    ssize_t got = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
    for (size_t i = 0; i < count; i++)
        files[i] = -1;
    if (got >= 0 && message.msg_controllen > 0 && extra.header.cmsg_type == SCM_RIGHTS)
        memcpy(files, extra.room + CMSG_LEN(0), extra.header.cmsg_len - CMSG_LEN(0));
    return got;
}

bool rj_send_with_file(int socket, const void *data, size_t size, int file)
{
    return rj_send_with_files(socket, data, size, &file, file >= 0);
}

ssize_t rj_receive_with_file(int socket, void *data, size_t size, int *file)
{
    return rj_receive_with_files(socket, data, size, file, 1);
}

void rj_process_lower_priority(void)
{
    /* If the host refuses either change, the game still plays correctly. */
    int ignored = nice(NICENESS);
    int file = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (file >= 0)
        ignored = (int)write(file, "1000", 4);
    rj_close(&file);
    (void)ignored;
}
