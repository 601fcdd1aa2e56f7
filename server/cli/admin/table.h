#ifndef RJ_ADMIN_TABLE_H
#define RJ_ADMIN_TABLE_H

#include "common/base/buffer.h"

#include <jansson.h>

/* Appends a reply for a person to read: a line for each member, and a table for each list of
 * objects. Nothing that a player wrote can reach the terminal as a control character. */
void rj_admin_write_table(json_t *reply, rj_buffer *out);

#endif
