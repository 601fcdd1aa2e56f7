/* A run, and an event of the audit log, as the API shows them. */
#ifndef RJ_RUN_JSON_H
#define RJ_RUN_JSON_H

#include "server/api/api.h"
#include "server/store/events.h"

/* Writes the members into an open object. Only an admin is shown flags and what a core said. */
void rj_api_write_run(const rj_app *app, rj_buffer *out, const rj_run_view *view, bool admin);
void rj_api_write_divergence(rj_buffer *out, const rj_run *run);
/* Why the run was refused, in words for anybody. */
const char *rj_api_public_detail(const rj_run *run);

/* (events.c) */
void rj_api_write_event(const rj_app *app, rj_buffer *out, const rj_event *event);

/* Replies with a run as GET /v1/admin/runs/{id} does. */
rj_status rj_api_reply_admin_run(rj_app *app, int64_t number, rj_reply *reply);

#endif
