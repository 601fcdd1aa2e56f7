/* The memory that this process can write to. */
#ifndef RJ_MAPS_H
#define RJ_MAPS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char *start;
    size_t size;
} rj_span;

typedef struct {
    rj_span spans[256];
    size_t count;
    bool shared; /* some of it would stay in common with a fork */
} rj_maps;

/* False if /proc does not tell, or there are more spans than fit. */
bool rj_maps_read(rj_maps *maps);
/* Takes `hole` out of the spans. False if that leaves too many. */
bool rj_maps_cut(rj_maps *maps, rj_span hole);

#endif
