/* What keeper.c, init.c and core.c share. They are the three processes of a sandbox. */
#ifndef RJ_INSIDE_H
#define RJ_INSIDE_H

#include "server/sandbox/plan.h"

typedef struct {
    rj_plan plan;
    rj_view view;
    rj_filter filter; /* the core's, if there is seccomp */
    int program;      /* this one, which becomes a library's host */
    bool new_user;
    uid_t user;
    gid_t group;
} rj_inside;

static inline bool rj_inside_has(const rj_inside *inside, unsigned guard)
{
    return inside->plan.head.guards & guard;
}

/* `file` goes with it, unless it is -1. */
void rj_inside_report(rj_report message, int file);
/* With errno. Gives an exit status. */
int rj_inside_report_fault(const rj_error *error);
/* As fork, into new `namespaces` if any are named. */
pid_t rj_inside_fork(unsigned long namespaces);

/* Init's process. Gives its exit status. */
int rj_init_main(rj_inside *inside);

/* In init, once: makes what every core inherits. */
bool rj_core_process_prepare(rj_inside *inside, rj_error *error);
/* Starts the plan's command, confined, with `streams` as its standard three. -1 with errno. */
pid_t rj_core_process_start(const rj_inside *inside, const int streams[3]);

#endif
