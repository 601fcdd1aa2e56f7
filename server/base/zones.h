/* IANA time zones. A wall time is a local date and time, counted as if it were UTC. The zone "" is
 * UTC. Any thread may call these. */
#ifndef RJ_ZONES_H
#define RJ_ZONES_H

#include "common/base/status.h"

/* Gives `name` its proper spelling. RJ_INVALID_REQUEST unless it is a zone such as
 * America/New_York. The other two take only names that this has passed. */
rj_status rj_zone_open(char name[RJ_MAX_ID + 1], rj_error *error);
int64_t rj_zone_wall_time(const char *name, int64_t time);
/* The first moment at which the zone's clocks show `wall` or later: they may skip it or show it
 * twice. */
int64_t rj_zone_moment(const char *name, int64_t wall);

#endif
