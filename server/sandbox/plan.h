/* What the server and a sandbox's keeper say to each other, and the parts that a keeper is made
 * of. keeper.c explains the whole. */
#ifndef RJ_PLAN_H
#define RJ_PLAN_H

#include "common/base/buffer.h"
#include "server/sandbox/maps.h"
#include "server/sandbox/usage.h"

#include <errno.h>
#include <linux/filter.h>
#include <string.h>
#include <sys/types.h>

/* The protections, as bits. */
enum {
    RJ_GUARD_NAMESPACES = 1,
    RJ_GUARD_LANDLOCK = 2,
    RJ_GUARD_SCOPES = 4, /* Landlock keeps signals inside, from Linux 6.12 on */
    RJ_GUARD_SECCOMP = 8,
    RJ_GUARD_CAPABILITIES = 16, /* root's are given up */
    RJ_GUARD_LIMITS = 32,       /* on memory, output, processes and the scratch folder */
};

/* Beside the guards, for seccomp: the core has a network of its own, which it may use. */
#define RJ_OWN_LOOPBACK 0x100U
/* Likewise: it can write to a disk, which it must not be able to fill with one call. */
#define RJ_HAS_WORKSPACE 0x200U

#define RJ_PROGRAM_PATH "/usr/local/bin:/usr/bin:/bin:/usr/local/games:/usr/games"
#define RJ_PRIVATE_HOME "/scratch" /* the scratch folder, where there are namespaces */
#define RJ_PRIVATE_WORKSPACE "/scratch-on-disk"
#define RJ_JOB_FILE "job.json"
#define RJ_CLIP_FOLDER "clip"

/* It is sent as this head and then NUL-ended text: the scratch folder, the game's folder or
 * "", the replay file's name or "", libfaketime's path or "", the workspace or "", and the three
 * lists. With no command the sandbox is only tried. */
typedef struct {
    int64_t clock_shift; /* seconds that the core's clock is ahead, by way of `faketime` */
    uint32_t guards;
    uint32_t command_count, read_count, hidden_count;
    uint32_t rounds; /* times that the command is run for one job, one after the other */
    bool job_on_input;
    bool runs_self; /* the command is this program, and its first word the role that it takes */
    bool hosts;     /* the command gets the sandbox's channel, a packet socket, as descriptor 3 */
    bool talks;     /* the channel is a stream, and the command gets it as descriptors 3 and 4 */
    bool loopback;  /* with namespaces and `talks`: see rj_loopback_open */
    bool lists_dev; /* it may read the names under /dev, even where that is the host's */
    bool unused[6]; /* in place of padding, so that equal plans are equal bytes */
} rj_plan_head;

typedef struct {
    rj_plan_head head;
    const char *scratch, *folder;
    const char *faketime;
    /* A folder on disk, free of links, in which the core may write too. It is for work that is too
     * large for memory. The caller makes it, measures it and removes it. */
    const char *workspace;
    const char *replay_name; /* in the scratch folder */
    const char *command[RJ_MAX_COMMAND_WORDS + 1];
    const char *read[RJ_MAX_COMMAND_WORDS];
    const char *hidden[RJ_MAX_HIDDEN];
} rj_plan;

/* The workspace's path as the core will see it. */
const char *rj_plan_workspace(const rj_plan *plan);
void rj_plan_write(const rj_plan *plan, rj_buffer *out);
/* `plan` is left pointing into `written`. */
void rj_plan_read(const void *written, rj_plan *plan);

/* The server's order to start a core; or, after one that was `ahead`, to give it its job. */
typedef struct {
    uint64_t job_size, replay_size; /* of the two parts of the job's descriptor */
    bool ahead;                     /* there is no job yet, and the core is to wait for it */
    bool draws;                     /* it needs RJ_CLIP_FOLDER */
    bool clears; /* when the core has ended, the sandbox is made fit for another */
} rj_launch;

/* The descriptors that go with it. */
enum {
    RJ_LAUNCH_JOB,
    RJ_LAUNCH_OUTPUT,
    RJ_LAUNCH_ERRORS,
    RJ_LAUNCH_FILES
};

typedef struct {
    enum {
        RJ_REPORT_READY,  /* with the scratch folder's descriptor */
        RJ_REPORT_FAULT,  /* the core could not be started; `value` is the errno */
        RJ_REPORT_EXITED, /* `value` is the core's wait status, and none of its processes is left */
        RJ_REPORT_EMPTY,  /* init has ended too */
    } kind;
    int value;
    bool reusable; /* when it has exited: the sandbox takes another order */
    rj_error error;
    rj_scratch_usage at_start; /* when ready: what the scratch folder holds */
} rj_report;

/* The keeper's process. Gives its exit status. */
int rj_keeper_main(void);

/* Names what failed and why, keeps errno, and yields false. */
bool rj_plan_fail(rj_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* What a core may see. Each list is of NUL-ended absolute paths. */
typedef struct {
    rj_buffer readable; /* free of links, and none inside another unless a hidden one is between */
    rj_buffer hidden;   /* free of links */
    rj_buffer links;    /* pairs: a path that leads through a link, and where it ends */
    const char *workspace; /* the plan's */
} rj_view;

// NOLINTBEGIN(bugprone-macro-parentheses): `path` is the name that it declares
#define RJ_EACH_PATH(path, list)                                                                   \
    for (const char *path = (list).data; (path) && (path) < (list).data + (list).size;             \
         (path) += strlen(path) + 1)
// NOLINTEND(bugprone-macro-parentheses)

/* Ends with NULL. */
extern const char *const rj_view_devices[];

bool rj_view_make(const rj_plan *plan, rj_view *view, rj_error *error);
/* Is `path` the folder itself, or inside it? */
bool rj_path_within(const char *path, const char *folder);

/* In new namespaces: replaces the root with one that holds only the view and the scratch folder. */
bool rj_mounts_enter(const rj_view *view, bool bounded, rj_error *error);
/* Lets a bounded scratch folder hold a job of this size, beside what the core may write. */
bool rj_mounts_make_room(uint64_t job_size, rj_error *error);
/* Removes what a core has left, wherever it could write. */
void rj_mounts_clear(const rj_view *view);

/* In a new network namespace: gives the core a loopback device, and sends two TCP sockets of that
 * namespace over `channel`: one that listens on port 80, and one that is not yet connected. */
bool rj_loopback_open(int channel, rj_error *error);

/* 0 where the kernel has no Landlock. */
int rj_landlock_version(void);
/* `program` is a descriptor of this program, which may be run. */
bool rj_landlock_confine(const rj_plan *plan, const rj_view *view, int program, rj_error *error);
/* Leaves only reading in `folder`, which is a descriptor. */
bool rj_landlock_confine_to(int folder, rj_error *error);

typedef enum {
    RJ_CALLS_COMPUTING, /* memory, and descriptors that are already open */
    RJ_CALLS_READING,   /* and opening files to read them */
    RJ_CALLS_PROGRAM,   /* what an engine needs */
} rj_calls;

typedef struct {
    unsigned short count;
    struct sock_filter steps[512];
} rj_filter;

/* Compiling costs many times more than loading, which any later process can do. */
bool rj_seccomp_compile(rj_calls calls, unsigned guards, rj_filter *filter, rj_error *error);
/* For rewind.c: a process may print, use `stream`, and hand the two spans back to the kernel. Any
 * other call ends it. */
bool rj_seccomp_compile_rewound(int stream, const rj_span far[2], rj_filter *filter,
                                rj_error *error);
bool rj_seccomp_load(const rj_filter *filter, rj_error *error);

/* Every other system call fails from now on. `guards` says what else is in force. */
bool rj_seccomp_confine(rj_calls calls, unsigned guards, rj_error *error);

#endif
