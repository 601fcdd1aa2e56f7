#include "common/sim/result.h"

#include <string.h>

static const char *const names[] = {"playing", "won", "lost", "illegal"};

const char *rj_outcome_name(rj_outcome outcome)
{
    return names[outcome];
}

bool rj_outcome_find(const char *name, rj_outcome *outcome)
{
    for (rj_outcome each = RJ_PLAYING; each < RJ_ILLEGAL; each++) {
        if (strcmp(names[each], name) == 0) {
            *outcome = each;
            return true;
        }
    }
    return false;
}
