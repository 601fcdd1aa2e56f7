/* From a delivery to the body of a request. */
#ifndef RJ_MESSAGE_H
#define RJ_MESSAGE_H

#include "server/store/players.h"
#include "server/webhooks/webhooks.h"

typedef struct {
    rj_webhook hook;
    rj_delivery delivery;
    /* What the delivery tells of, as it is now. */
    rj_board board;
    rj_player player;
    unsigned flag_set;
    bool run_kept;
    bool too_early; /* its board is being re-scored, so it may yet prove untrue */
} rj_message;

/* For work: fills in what the delivery tells of. Gives NULL, or why it is no longer to be sent. */
const char *rj_message_load(rj_db *db, rj_boards *boards, rj_message *message);
/* Work must not call this. */
rj_status rj_message_write(const rj_webhooks_parts *parts, const rj_message *message,
                           rj_buffer *body, rj_error *error);

/* Appends the body for Discord or Slack that says what `data`, of the format json, does. */
void rj_chat_write(const rj_message *message, const json_t *data, double fps, rj_buffer *body);

#endif
