/* The system calls that are allowed. Any other fails with ENOSYS, which is what makes a library
 * fall back from a newer call to an older one.
 *
 * Left out on purpose: ptrace and its kin; mounts, namespaces, keys, BPF and io_uring; memfd and
 * System V memory, which belong to no process and so would not be counted. */
#include "server/sandbox/plan.h"
#include "server/sandbox/process.h"

#include <assert.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#ifdef __x86_64__
#include <asm/prctl.h>
#endif

enum {
    OWN_PID = 0x7ead1234 /* stands in a compiled filter for the process that will load it */
};

static const char computing[] =
    "read write readv writev recvfrom recvmsg sendto sendmsg close brk mmap mmap2 munmap mremap "
    "mprotect madvise futex exit exit_group rt_sigreturn rt_sigprocmask rt_sigaction sigaltstack "
    "restart_syscall clock_gettime clock_gettime64 gettimeofday getpid gettid getrandom "
    "sched_yield";

static const char reading[] = "pread64 lseek _llseek fstat fstat64 newfstatat fstatat64 statx "
                              "getdents64";

static const char programs[] =
    /* files */
    "stat stat64 lstat lstat64 statfs statfs64 fstatfs fstatfs64 access faccessat faccessat2 "
    "readlink readlinkat getcwd chdir fchdir getdents pwrite64 preadv pwritev creat mkdir mkdirat "
    "rmdir unlink unlinkat rename renameat renameat2 link linkat symlink symlinkat mknodat "
    "ftruncate ftruncate64 fsync fdatasync flock fadvise64 sendfile umask getxattr lgetxattr "
    "fgetxattr dup dup2 dup3 pipe pipe2 close_range "
    /* waiting */
    "poll ppoll select _newselect pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait "
    "epoll_pwait eventfd eventfd2 signalfd4 timerfd_create timerfd_settime timerfd_gettime "
    "nanosleep clock_nanosleep clock_nanosleep_time64 futex_time64 clock_getres time times alarm "
    "setitimer getitimer timer_create timer_settime timer_gettime timer_delete pause sigreturn "
    "rt_sigsuspend rt_sigtimedwait rt_sigpending "
    /* memory and processes */
    "msync mlock munlock mincore membarrier get_mempolicy pkey_alloc pkey_free pkey_mprotect "
    "cacheflush fork "
    "vfork execve execveat wait4 waitid arch_prctl prctl set_tid_address set_robust_list rseq "
    "set_tls set_thread_area getcpu sched_getaffinity sched_getparam sched_getscheduler "
    "sched_get_priority_min sched_get_priority_max getpriority getrlimit ugetrlimit setrlimit "
    "getrusage sysinfo uname personality capget getppid getpgrp getpgid getsid getuid geteuid "
    "getgid getegid getresuid getresgid getgroups getuid32 geteuid32 getgid32 getegid32 setuid "
    "setgid setresuid setresgid "
    /* sockets that it already has */
    "getsockname getpeername getsockopt setsockopt shutdown";

/* Landlock does not govern these. They are safe only where nothing outside is within reach. */
static const char with_namespaces[] =
    "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat truncate "
    "setsid setpgid socketpair bind listen accept accept4 connect";

static const char signalling[] = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo";

typedef struct {
    scmp_filter_ctx context;
    int failure;
} filter;

static void add(filter *f, uint32_t action, const char *names, const struct scmp_arg_cmp *when)
{
    while (*names && !f->failure) {
        char name[32];
        size_t length = strcspn(names, " ");
        snprintf(name, sizeof name, "%.*s", (int)length, names);
        names += length + (names[length] == ' ');
        int call = seccomp_syscall_resolve_name(name);
        if (call >= 0) /* else this processor has no such call */
            f->failure = -seccomp_rule_add_array(f->context, action, call, when ? 1 : 0, when);
    }
}

static void allow(filter *f, const char *names)
{
    add(f, SCMP_ACT_ALLOW, names, NULL);
}

/* Where the argument's bits under `mask` are `value`. */
static void allow_if(filter *f, const char *names, unsigned argument, uint64_t mask, uint64_t value)
{
    struct scmp_arg_cmp when = {argument, SCMP_CMP_MASKED_EQ, mask, value};
    add(f, SCMP_ACT_ALLOW, names, &when);
}

/* The other requests include ways to signal any process and to type on a terminal. */
static void allow_requests(filter *f)
{
    static const unsigned ioctls[] = {TCGETS,  TIOCGWINSZ, TIOCGPGRP, FIONREAD,
                                      FIONBIO, FIOCLEX,    FIONCLEX};
    static const unsigned fcntls[] = {F_DUPFD,  F_DUPFD_CLOEXEC, F_GETFD,     F_SETFD,
                                      F_GETFL,  F_SETFL,         F_GETLK,     F_SETLK,
                                      F_SETLKW, F_OFD_GETLK,     F_OFD_SETLK, F_OFD_SETLKW};
    for (size_t i = 0; i < RJ_COUNT(ioctls); i++)
        allow_if(f, "ioctl", 1, UINT32_MAX, ioctls[i]);
    for (size_t i = 0; i < RJ_COUNT(fcntls); i++)
        allow_if(f, "fcntl fcntl64", 1, UINT32_MAX, fcntls[i]);
}

static void allow_programs(filter *f, unsigned guards)
{
    allow(f, programs);
    allow_requests(f);
    allow_if(f, "clone", 0,
             CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWPID | CLONE_NEWIPC |
                 CLONE_NEWUTS | CLONE_NEWCGROUP,
             0);
    allow_if(f, "prlimit64", 0, UINT32_MAX, 0);
    /* These do nothing and succeed: they could reach any process, and Mono aborts if they fail. */
    add(f, SCMP_ACT_ERRNO(0), "sched_setscheduler sched_setparam sched_setaffinity setpriority",
        NULL);
    /* As on a file system that has no attributes. With ENOSYS, Python's copytree gives up. */
    add(f, SCMP_ACT_ERRNO(ENOTSUP), "listxattr llistxattr flistxattr setxattr lsetxattr fsetxattr",
        NULL);

    /* Before Linux 6.2, Landlock lets a file that is opened for reading be emptied. */
    static const unsigned opens[][2] = {{O_TRUNC, 0}, {O_ACCMODE, O_WRONLY}, {O_ACCMODE, O_RDWR}};
    for (size_t i = 0; i < RJ_COUNT(opens); i++) {
        allow_if(f, "open", 1, opens[i][0], opens[i][1]);
        allow_if(f, "openat", 2, opens[i][0], opens[i][1]);
    }

    if (guards & (RJ_GUARD_NAMESPACES | RJ_GUARD_SCOPES))
        allow(f, signalling);
    else
        allow_if(f, "kill tgkill", 0, UINT32_MAX, OWN_PID);

    if (guards & RJ_GUARD_NAMESPACES) {
        allow(f, with_namespaces);
        if (!(guards & RJ_HAS_WORKSPACE))
            allow(f, "fallocate");
        allow_if(f, "socket", 0, UINT32_MAX, AF_UNIX);
        if (guards & RJ_OWN_LOOPBACK)
            allow_if(f, "socket", 0, UINT32_MAX, AF_INET);
    } else {
        /* A pair of datagram sockets could still send to any address. */
        allow_if(f, "socketpair", 1, 0xf, SOCK_STREAM);
        allow_if(f, "socketpair", 1, 0xf, SOCK_SEQPACKET);
        allow_if(f, "utimensat", 1, UINT64_MAX, 0);
        add(f, SCMP_ACT_ERRNO(EPERM), "socket setsid setpgid chmod fchmod fchmodat", NULL);
    }
}

/* libseccomp gives its program only to a descriptor. */
static bool finish(filter *f, rj_filter *compiled, rj_error *error)
{
    int ends[2] = {-1, -1};
    if (!f->failure)
        f->failure =
            pipe2(ends, O_CLOEXEC | O_NONBLOCK) ? errno : -seccomp_export_bpf(f->context, ends[1]);
    if (!f->failure) {
        ssize_t size = read(ends[0], compiled->steps, sizeof compiled->steps);
        assert(size > 0 && (size_t)size < sizeof compiled->steps);
        compiled->count = (unsigned short)((size_t)size / sizeof *compiled->steps);
    }
    rj_close(&ends[0]);
    rj_close(&ends[1]);
    seccomp_release(f->context);
    errno = f->failure;
    return !f->failure || rj_plan_fail(error, "compiling the seccomp filter");
}

static filter begin(uint32_t otherwise)
{
    scmp_filter_ctx context = seccomp_init(otherwise);
    return (filter){context, context ? 0 : ENOMEM};
}

bool rj_seccomp_compile(rj_calls calls, unsigned guards, rj_filter *compiled, rj_error *error)
{
    filter f = begin(SCMP_ACT_ERRNO(ENOSYS));
    /* As it loads a filter the kernel runs it for every call, so a tree is loaded sooner. */
    seccomp_attr_set(f.context, SCMP_FLTATR_CTL_OPTIMIZE, 2);
    allow(&f, computing);
    if (calls != RJ_CALLS_COMPUTING)
        allow(&f, reading);
    if (calls == RJ_CALLS_READING)
        allow_if(&f, "openat", 2, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY);
    if (calls == RJ_CALLS_PROGRAM)
        allow_programs(&f, guards);
    return finish(&f, compiled, error);
}

bool rj_seccomp_compile_rewound(int stream, const rj_span far[2], rj_filter *compiled,
                                rj_error *error)
{
    filter f = begin(SCMP_ACT_KILL);
    allow(&f, "exit_group clock_gettime gettimeofday time");
    allow_if(&f, "recvfrom sendto sendmsg", 0, UINT32_MAX, (uint64_t)stream);
    allow_if(&f, "write writev", 0, UINT32_MAX, STDOUT_FILENO);
    allow_if(&f, "write writev", 0, UINT32_MAX, STDERR_FILENO);
    /* Only such as change nothing: a wait with no signal mask, and questions. */
    allow_if(&f, "ppoll", 3, UINT64_MAX, 0);
    allow_if(&f, "sigaltstack", 0, UINT64_MAX, 0);
#ifdef __x86_64__
    allow_if(&f, "arch_prctl", 0, UINT32_MAX, ARCH_GET_FS);
#endif
    for (size_t i = 0; i < 2 && !f.failure; i++)
        f.failure = -seccomp_rule_add(f.context, SCMP_ACT_ALLOW, SCMP_SYS(madvise), 3,
                                      SCMP_A0(SCMP_CMP_EQ, (uintptr_t)far[i].start),
                                      SCMP_A1(SCMP_CMP_EQ, far[i].size),
                                      SCMP_A2(SCMP_CMP_EQ, MADV_DONTNEED));
    return finish(&f, compiled, error);
}

bool rj_seccomp_load(const rj_filter *compiled, rj_error *error)
{
    rj_filter own = *compiled;
    for (size_t i = 0; i < own.count; i++)
        if (own.steps[i].k == OWN_PID)
            own.steps[i].k = (uint32_t)getpid();
    const struct sock_fprog program = {own.count, own.steps};
    return (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0) ||
           rj_plan_fail(error, "loading the seccomp filter");
}

bool rj_seccomp_confine(rj_calls calls, unsigned guards, rj_error *error)
{
    rj_filter compiled;
    return rj_seccomp_compile(calls, guards, &compiled, error) && rj_seccomp_load(&compiled, error);
}
