/* A cursor names a gap between two entries, not a rank, so paging neither repeats nor skips an
 * entry when others come and go above it. */
#ifndef RJ_CURSOR_H
#define RJ_CURSOR_H

#include "server/boards/ranks.h"

typedef struct {
    int64_t period;
    rj_gap gap;
    bool backwards;
} rj_cursor;

typedef struct {
    char text[56];
} rj_cursor_text;

rj_cursor_text rj_cursor_write(const rj_secret *secret, int64_t board, const rj_cursor *cursor);
/* False for any text that was not written for that board. */
bool rj_cursor_read(const rj_secret *secret, int64_t board, const char *text, rj_cursor *cursor);

#endif
