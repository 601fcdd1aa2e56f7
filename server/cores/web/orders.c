#include "server/cores/web/orders.h"

#include "server/base/json_writer.h"
#include "server/cores/protocol.h"
#include "server/cores/web/site.h"

void rj_web_order_begin(rj_buffer *order, const char *action)
{
    rj_json_object(order, NULL);
    rj_json_text(order, "action", action);
    rj_json_int(order, "stretch", RJ_WEB_STRETCH);
}

/* Even a run of no frames has its event at frame 0, as in the job protocol. */
static void add_events(rj_buffer *order, const rj_inputs *inputs)
{
    rj_json_array(order, "events");
    for (uint32_t event = 0; event == 0 || event < inputs->count; event++) {
        rj_json_array(order, NULL);
        rj_json_int(order, NULL, inputs->count ? inputs->at[event] : 0);
        for (uint32_t lane = 0; lane < rj_layout_lanes(&inputs->layout); lane++)
            rj_json_int(order, NULL, inputs->count ? rj_inputs_row(inputs, event)[lane] : 0);
        rj_json_end_array(order);
    }
    rj_json_end_array(order);
}

/* Leaves the object `job` open. */
static void begin_job(rj_buffer *order, const rj_game *game)
{
    rj_buffer url = {0};
    rj_site_write_game_url(game, &url);
    rj_json_object(order, "job");
    rj_json_text(order, "url", rj_buffer_text(&url));
    rj_json_raw(order, "game", game->public_json);
    order->failed |= url.failed;
    rj_buffer_free(&url);
}

void rj_web_order_add_game(rj_buffer *order, const rj_game *game)
{
    begin_job(order, game);
    rj_json_end_object(order);
}

void rj_web_order_add_job(rj_buffer *order, const rj_job *job)
{
    const rj_values *names = &job->game->spec.start;
    int64_t start[RJ_MAX_START] = {0};
    rj_protocol_start_values(job, start);

    begin_job(order, job->game);
    rj_json_int(order, "seed", (int64_t)job->replay->seed);
    rj_json_object(order, "start");
    for (uint32_t i = 0; i < names->count; i++)
        rj_json_int(order, names->names[i], start[i]);
    rj_json_end_object(order);
    rj_json_int(order, "frames", job->replay->inputs.frames);
    rj_json_int(order, "hash_every", job->hash_every);
    add_events(order, &job->replay->inputs);
    rj_json_end_object(order);
}
