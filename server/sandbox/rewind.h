/* Plays run after run in one process, which is put back between them to just what it was before the
 * first. That costs a tenth of a fork. rewind.c says why no run can get around it. */
#ifndef RJ_REWIND_H
#define RJ_REWIND_H

#include "common/base/status.h"

#include <signal.h>

/* It rewinds the process. Any other would ignore it, should the number have been given out anew. */
#define RJ_REWIND_SIGNAL SIGURG

/* Call it before the game's library is loaded. */
void rj_rewind_prepare(void);

/* Sends one byte on `stream`, and from then on calls `play` after each RJ_REWIND_SIGNAL. That may
 * compute, print and use `stream`; any other system call ends the process. A run is expected to
 * allocate about `usual_bytes`. It returns only if this process cannot be rewound. */
void rj_rewind_serve(int stream, size_t usual_bytes, void (*play)(void *), void *context);

#endif
