#ifndef RJ_ADMIN_TOKEN_H
#define RJ_ADMIN_TOKEN_H

#include "common/base/buffer.h"

/* The token in the data folder's `admin-token`. With `create`, one is written if there is none. */
rj_status rj_admin_token_load(const char *data, bool create, rj_buffer *token, rj_error *error);

#endif
