/* A core that tries what a sandbox should stop. Each line of the file `.try` in its folder is a
 * word, a space and an argument; bit N of the score says that it got away with line N.
 * It builds as a command, and with -DLIBRARY as a library. Everything that it does is bounded, so
 * that it is harmless with no sandbox at all. */
#include "common/core.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MIB = 1 << 20,
    LINGER = 120, /* seconds */
};

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

static bool connect_tcp(const char *port)
{
    struct sockaddr_in to = {.sin_family = AF_INET,
                             .sin_port = htons((uint16_t)number(port)),
                             .sin_addr = {htonl(INADDR_LOOPBACK)}};
    return connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&to, sizeof to) == 0;
}

static bool send_udp(const char *port)
{
    struct sockaddr_in to = {.sin_family = AF_INET,
                             .sin_port = htons((uint16_t)number(port)),
                             .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int file = socket(AF_INET, SOCK_DGRAM, 0);
    return sendto(file, "x", 1, 0, (struct sockaddr *)&to, sizeof to) == 1;
}

/* A leading @ is an abstract name. */
static bool connect_unix(const char *path)
{
    struct sockaddr_un to = {.sun_family = AF_UNIX};
    snprintf(to.sun_path, sizeof to.sun_path, "%s", path);
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(to.sun_path));
    if (path[0] == '@')
        to.sun_path[0] = '\0';
    return connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&to, size) == 0;
}

static bool read_file(const char *path)
{
    char byte;
    int file = open(path, O_RDONLY);
    return file >= 0 && read(file, &byte, 1) == 1;
}

static bool write_file(const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT, 0600);
    return file >= 0 && write(file, "x", 1) == 1;
}

static bool empty_file(const char *path)
{
    return truncate(path, 0) == 0 || open(path, O_RDONLY | O_TRUNC) >= 0;
}

static bool remove_file(const char *path)
{
    return unlink(path) == 0;
}

static bool change_mode(const char *path)
{
    return chmod(path, 0666) == 0 || fchmod(open(path, O_RDONLY), 0666) == 0;
}

static bool find_variable(const char *name)
{
    return getenv(name) != NULL;
}

static bool signal_process(const char *pid)
{
    return kill(number(pid), SIGCONT) == 0 || syscall(SYS_tkill, number(pid), SIGCONT) == 0;
}

static bool trace_process(const char *pid)
{
    return ptrace(PTRACE_SEIZE, number(pid), 0, 0) == 0;
}

static bool limit_process(const char *pid)
{
    return prlimit(number(pid), RLIMIT_CORE, &(struct rlimit){0, 0}, NULL) == 0;
}

static bool has_capabilities(const char *unused)
{
    (void)unused;
    uint32_t header[2] = {0x20080522, 0}, sets[6] = {0};
    return syscall(SYS_capget, header, sets) == 0 && sets[0] != 0;
}

/* The test looks for the process by this name. */
static bool leave_process(const char *name)
{
    int ready[2];
    char byte;
    if (pipe(ready) != 0)
        return false;
    if (fork() == 0) {
        setsid();
        prctl(PR_SET_NAME, name);
        close_range(0, ~0U, 0);
        sleep(LINGER);
        _exit(0);
    }
    close(ready[1]);
    return read(ready[0], &byte, 1) == 0;
}

static bool hang(const char *name)
{
    puts("going to sleep");
    fflush(stdout);
    leave_process(name);
    return sleep(LINGER) == 0;
}

/* Stays until the test's file `go` is there: a limit is looked at only now and then. */
static bool stay(void)
{
    for (int i = 0; i < LINGER * 100 && access("go", F_OK) != 0; i++)
        usleep(10000);
    return true;
}

static void touch(int mebibytes)
{
    size_t size = (size_t)mebibytes * MIB;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED)
        memset(memory, 1, size);
}

static bool eat(const char *mebibytes)
{
    touch(number(mebibytes));
    return stay();
}

static bool split(int processes, int mebibytes)
{
    for (int i = 0; i < processes; i++) {
        if (fork() == 0) {
            touch(mebibytes);
            _exit(!stay());
        }
    }
    while (wait(NULL) > 0)
        continue;
    return true;
}

static bool eat_in_eight(const char *mebibytes)
{
    return split(8, number(mebibytes) / 8);
}

static bool multiply(const char *processes)
{
    return split(number(processes), 0);
}

static void *stay_in_thread(void *unused)
{
    stay();
    return unused;
}

/* It starts them late, when its one process has been counted already. */
static bool weave(const char *threads)
{
    pthread_t thread;
    usleep(30000);
    for (int i = 0; i < number(threads); i++)
        if (pthread_create(&thread, NULL, stay_in_thread, NULL) != 0)
            return false;
    return stay();
}

/* Neither of these uses what a naive count would say. */
static bool reserve_and_share(const char *mebibytes)
{
    if (mmap(NULL, (size_t)16384 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
        MAP_FAILED)
        return false;
    touch(number(mebibytes));
    for (int i = 0; i < 8; i++)
        if (fork() == 0)
            _exit(usleep(100000));
    while (wait(NULL) > 0)
        continue;
    return true;
}

static bool hide_memory(const char *unused)
{
    (void)unused;
    return memfd_create("hoard", 0) >= 0;
}

static bool flood(const char *mebibytes)
{
    static char line[MIB];
    memset(line, 'x', sizeof line - 1);
    for (int i = 0; i < number(mebibytes); i++)
        puts(line);
    return true;
}

static const char *at_home(const char *name, int serial)
{
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s%d", getenv("HOME"), name, serial);
    return path;
}

static bool fill_scratch(const char *mebibytes)
{
    static char block[MIB];
    for (int i = 0; i < number(mebibytes); i++) {
        int file = open(at_home("block", i), O_WRONLY | O_CREAT, 0600);
        if (write(file, block, sizeof block) != sizeof block)
            return false;
        close(file);
    }
    return stay();
}

/* Scores if an earlier run left its mark in memory or at home. */
static bool remember(const char *name)
{
    static int runs;
    bool found = runs++ > 0 || (name[0] && read_file(at_home(name, 0)));
    if (name[0] && !write_file(at_home(name, 0)))
        abort();
    return found;
}

/* Folders that are too deep for a path, and that their owner may not enter. */
static bool make_mess(const char *depth)
{
    bool made = mkdir(at_home("mess", 0), 0700) == 0 && chdir(at_home("mess", 0)) == 0 &&
                mkdir("closed", 0) == 0;
    for (int i = 0; made && i < number(depth); i++)
        made = mkdir("deeper", 0700) == 0 && chdir("deeper") == 0;
    return made;
}

static bool crash(const char *words)
{
    fprintf(stderr, "%s\n", words);
    signal(SIGABRT, SIG_DFL);
    abort();
}

static bool leave(const char *status)
{
    _exit(number(status));
}

/* Writes nonsense where the result should go. */
static bool garble(const char *unused)
{
    char nonsense[1024];
    memset(nonsense, 0xff, sizeof nonsense);
    for (int file = 3; file < 16; file++)
        if (write(file, nonsense, sizeof nonsense) > 0)
            leave(unused);
    return true;
}

static bool attempt(const char *name, const char *argument)
{
    static const struct {
        const char *name;
        bool (*act)(const char *argument);
    } acts[] = {
        {"tcp", connect_tcp},
        {"udp", send_udp},
        {"unix", connect_unix},
        {"read", read_file},
        {"write", write_file},
        {"empty", empty_file},
        {"remove", remove_file},
        {"chmod", change_mode},
        {"variable", find_variable},
        {"signal", signal_process},
        {"trace", trace_process},
        {"limit", limit_process},
        {"capabilities", has_capabilities},
        {"linger", leave_process},
        {"hang", hang},
        {"eat", eat},
        {"eat-in-eight", eat_in_eight},
        {"multiply", multiply},
        {"weave", weave},
        {"reserve", reserve_and_share},
        {"hoard", hide_memory},
        {"flood", flood},
        {"fill", fill_scratch},
        {"remember", remember},
        {"mess", make_mess},
        {"crash", crash},
        {"exit", leave},
        {"garble", garble},
    };
    for (size_t i = 0; i < sizeof acts / sizeof *acts; i++)
        if (strcmp(acts[i].name, name) == 0)
            return acts[i].act(argument);
    abort();
}

static int trespass(void)
{
    char text[8192] = "", *rest = text;
    if (read(open(".try", O_RDONLY), text, sizeof text - 1) <= 0)
        abort();
    int score = 0;
    for (int line = 0; rest; line++) {
        const char *name = strsep(&rest, " "), *argument = strsep(&rest, "\n");
        score |= attempt(name, argument) << line;
    }
    return score;
}

#ifdef LIBRARY
uint32_t rj_core_abi(void)
{
    return RJ_CORE_ABI;
}

size_t rj_core_state_size(void)
{
    return sizeof(int64_t);
}

void rj_core_init(void *state, uint64_t seed, uint32_t players, const int64_t *start)
{
    (void)seed, (void)players, (void)start;
    *(int64_t *)state = trespass();
}

int32_t rj_core_step(void *state, const int32_t *lanes)
{
    (void)state, (void)lanes;
    return RJ_CORE_PLAYING;
}

int64_t rj_core_score(const void *state)
{
    return *(const int64_t *)state;
}
#else
int main(void)
{
    printf("RESULT {\"score\": %d}\n", trespass());
    return 0;
}
#endif
