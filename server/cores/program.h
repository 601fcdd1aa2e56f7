/* Plays a job on a program that reads it and prints a RESULT line. Every run gets a new process, in
 * a sandbox that is kept for the next; and where it can be, that process is started ahead. */
#ifndef RJ_PROGRAM_H
#define RJ_PROGRAM_H

#include "server/cores/kind.h"

/* In a word of the command, these become the paths of the job and of its replay file. With no
 * RJ_JOB_MARK, the job comes on standard input. */
#define RJ_JOB_MARK "{job}"
#define RJ_FILE_MARK "{file}"

typedef struct {
    const char *path; /* of the file that the command runs */
    rj_plan plan;     /* with the command. Only a clip's may depend on the run */
    /* Fills in the job's results once the program has ended, and gives its status. What it printed
     * is in play->watch.printed. `clip` is the folder that it drew in, or -1. */
    rj_status (*read)(rj_play *play, int wait_status, int clip);
} rj_program;

rj_status rj_program_play(rj_play *play, const rj_program *program);
/* The `rest` of a kind that uses the above. */
void rj_program_rest(void *kept);

#endif
