#include "server/sandbox/maps.h"

#include "common/base/status.h"

#include <stdio.h>

static bool add(rj_maps *maps, char *start, const char *end)
{
    if (maps->count == RJ_COUNT(maps->spans))
        return false;
    maps->spans[maps->count++] = (rj_span){start, (size_t)(end - start)};
    return true;
}

bool rj_maps_read(rj_maps *maps)
{
    *maps = (rj_maps){0};
    FILE *file = fopen("/proc/self/maps", "re");
    if (!file)
        return false;
    void *start, *end;
    char rights[5];
    bool whole = true;
    while (fscanf(file, "%p-%p %4s%*[^\n]", &start, &end, rights) == 3) {
        if (rights[1] != 'w')
            continue;
        maps->shared |= rights[3] == 's';
        whole &= add(maps, start, end);
    }
    whole &= feof(file) != 0;
    fclose(file);
    return whole;
}

bool rj_maps_cut(rj_maps *maps, rj_span hole)
{
    char *after = hole.start + hole.size;
    for (size_t i = 0; i < maps->count; i++) {
        rj_span *span = &maps->spans[i];
        const char *end = span->start + span->size;
        if (hole.start < span->start || after > end || hole.size == 0)
            continue;
        span->size = (size_t)(hole.start - span->start);
        return add(maps, after, end);
    }
    return true;
}
