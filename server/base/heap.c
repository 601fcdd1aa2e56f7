#include "server/base/heap.h"

#include <malloc.h>
#include <unistd.h>

void rj_heap_configure(void)
{
    /* Left to itself, glibc comes to keep large blocks, and a burst of large bodies would stay
     * resident for good. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 2 << 20);
    /* Caches pass from thread to thread, and each arena keeps the most that it ever held. The
     * default is eight arenas for each core. */
    mallopt(M_ARENA_MAX, (int)sysconf(_SC_NPROCESSORS_ONLN));
}

void rj_heap_trim(void)
{
    malloc_trim(0);
}
