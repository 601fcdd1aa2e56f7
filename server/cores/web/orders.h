/* The orders that the verifier's page takes. static/verifier/orders.js says what each one does. */
#ifndef RJ_WEB_ORDERS_H
#define RJ_WEB_ORDERS_H

#include "server/cores/job.h"

/* Begins the JSON object of an order. Add its other members, and end it. */
void rj_web_order_begin(rj_buffer *order, const char *action);
/* Adds the member `job`: the game and the replay, as the harness takes them. */
void rj_web_order_add_job(rj_buffer *order, const rj_job *job);
/* Only the members of a job that come from its game. */
void rj_web_order_add_game(rj_buffer *order, const rj_game *game);

#endif
