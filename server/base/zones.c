#include "server/base/zones.h"

#include "common/base/text.h"
#include "server/base/clock.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unicode/ucal.h>
#include <unicode/ustring.h>

/* A calendar is slow to open, so each zone's stays open. There are some 600 zones. */
typedef struct zone {
    struct zone *next;
    UCalendar *calendar;
    char name[RJ_MAX_ID + 1];
} zone;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static zone *opened;

static zone *find_opened(const char *name)
{
    zone *found = opened;
    while (found && strcasecmp(found->name, name) != 0)
        found = found->next;
    return found;
}

/* ICU also knows names such as EST, which have no daylight saving and so are seldom what is meant.
 */
static bool spell(char name[RJ_MAX_ID + 1])
{
    UErrorCode failure = U_ZERO_ERROR;
    UEnumeration *names = ucal_openTimeZones(&failure);
    const char *known;
    while ((known = uenum_next(names, NULL, &failure)) && strcasecmp(known, name) != 0)
        continue;
    bool found = known && strchr(known, '/') && rj_text_copy(name, RJ_MAX_ID + 1, known);
    uenum_close(names);
    return found;
}

static rj_status open_zone(char name[RJ_MAX_ID + 1], rj_error *error)
{
    if (!spell(name))
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "zone: \"%s\" is not UTC or a zone such as America/New_York", name);
    UChar id[RJ_MAX_ID + 1];
    UErrorCode failure = U_ZERO_ERROR;
    UCalendar *calendar = ucal_open(u_uastrcpy(id, name), -1, "", UCAL_GREGORIAN, &failure);
    zone *made = U_SUCCESS(failure) ? malloc(sizeof *made) : NULL;
    if (!made) {
        ucal_close(calendar);
        return rj_fail_memory(error);
    }
    *made = (zone){.next = opened, .calendar = calendar};
    rj_text_copy(made->name, sizeof made->name, name);
    opened = made;
    return RJ_OK;
}

rj_status rj_zone_open(char name[RJ_MAX_ID + 1], rj_error *error)
{
    /* Calendars and settings screens show "America/New York". */
    rj_text_trim(name);
    for (char *space; (space = strchr(name, ' '));)
        *space = '_';
    if (!name[0] || strcasecmp(name, "UTC") == 0 || strcasecmp(name, "GMT") == 0) {
        memset(name, 0, RJ_MAX_ID + 1);
        return RJ_OK;
    }
    pthread_mutex_lock(&lock);
    const zone *known = find_opened(name);
    if (known)
        rj_text_copy(name, RJ_MAX_ID + 1, known->name);
    rj_status status = known ? RJ_OK : open_zone(name, error);
    pthread_mutex_unlock(&lock);
    return status;
}

int64_t rj_zone_wall_time(const char *name, int64_t time)
{
    if (!name[0])
        return time;
    UErrorCode failure = U_ZERO_ERROR;
    pthread_mutex_lock(&lock);
    const zone *known = find_opened(name);
    assert(known);
    ucal_setMillis(known->calendar, (UDate)time, &failure);
    int32_t offset = ucal_get(known->calendar, UCAL_ZONE_OFFSET, &failure) +
                     ucal_get(known->calendar, UCAL_DST_OFFSET, &failure);
    pthread_mutex_unlock(&lock);
    return time + offset;
}

/* When clocks would show `wall` if they kept the offset that they have at `time`. */
static int64_t by_offset_at(const char *name, int64_t wall, int64_t time)
{
    return wall - (rj_zone_wall_time(name, time) - time);
}

int64_t rj_zone_moment(const char *name, int64_t wall)
{
    int64_t one = by_offset_at(name, wall, wall - RJ_DAY);
    int64_t other = by_offset_at(name, wall, wall + RJ_DAY);
    int64_t early = one < other ? one : other, late = one < other ? other : one;
    return early == late || rj_zone_wall_time(name, early) >= wall ? early : late;
}
