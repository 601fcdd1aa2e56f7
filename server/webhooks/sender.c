/* What an answer does:
 *
 *   2xx                     the delivery is done
 *   400, 413, 422           the receiver works but refuses this one, which waits while others go on
 *   410; 404 from a chat    the receiver is gone, so the webhook is disabled
 *   anything else, or none  the receiver is in trouble, so the whole webhook pauses too
 *
 * A pause is as long as the delivery's own wait, up to RJ_LONGEST_WEBHOOK_PAUSE_MS. So a short
 * outage keeps the order, and one delivery that always fails holds up the rest only so long. */
#include "server/webhooks/sender.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/base/outgoing.h"
#include "server/webhooks/announce.h"
#include "server/webhooks/message.h"
#include "server/webhooks/signature.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>

enum {
    LEASE_MS = 2 * RJ_WEBHOOK_TIMEOUT_MS,
    READ_ANSWER = 16384, /* more than Discord's echo of a message, so the connection is kept */
    SHOWN_ANSWER = 200,
};

typedef struct {
    const rj_webhooks_parts *parts;
    const atomic_bool *stopping;
    const char *id; /* for a test */
    int64_t webhook, number;
    rj_message message;
    bool in_hand;   /* the message is to be sent */
    bool attempted; /* it has been, and the outcome is not stored yet */
    bool leaving;   /* take no more */
    rj_outgoing_answer answer;
    rj_error trouble;
} sender;

/* A time that is further off than `longest` was set by a clock that was wrong. */
static bool has_passed(int64_t time, int64_t longest, int64_t now)
{
    return time <= now || time > now + 2 * longest;
}

bool rj_webhook_may_send(const rj_webhook *hook, int64_t number, int64_t now)
{
    return hook->enabled && has_passed(hook->paused_until, RJ_LONGEST_DELIVERY_WAIT_MS, now) &&
           (hook->sender == number || has_passed(hook->lease_until, LEASE_MS, now));
}

/* ---- One attempt ---- */

/* Without wait=true, Discord answers before it has stored a message, and so can lose one. */
static void write_url(const rj_webhook *hook, rj_buffer *url)
{
    rj_buffer_add(url, hook->url, strcspn(hook->url, "#"));
    if (hook->format == RJ_HOOK_DISCORD && !strstr(hook->url, "wait="))
        rj_buffer_add_text(url, strchr(rj_buffer_text(url), '?') ? "&wait=true" : "?wait=true");
}

static void post(sender *self, const char *url, const char *body)
{
    const rj_message *message = &self->message;
    rj_id id =
        rj_id_write(rj_store_secret(self->parts->store), RJ_ID_DELIVERY, message->delivery.number);
    int64_t seconds = rj_clock_now() / RJ_SECOND;
    char lines[3][96];
    snprintf(lines[0], sizeof lines[0], "webhook-id: %s", id.text);
    snprintf(lines[1], sizeof lines[1], "webhook-timestamp: %" PRId64, seconds);
    snprintf(lines[2], sizeof lines[2], "webhook-signature: %s",
             rj_signature_of(message->hook.secret, id.text, seconds, body).text);
    const char *headers[] = {"Content-Type: application/json", lines[0], lines[1], lines[2], NULL};
    rj_outgoing_call call = {.url = url,
                             .headers = headers,
                             .body = body,
                             .timeout_ms = RJ_WEBHOOK_TIMEOUT_MS,
                             .max_answer = READ_ANSWER,
                             .cancel = self->stopping};
    if (rj_outgoing_send(&call, &self->answer, &self->trouble) == RJ_OK)
        rj_error_set(&self->trouble, "the receiver answered %u", self->answer.status);
}

/* RJ_OK if the receiver was tried, whatever came of that. */
static rj_status attempt(sender *self, rj_error *error)
{
    rj_buffer url = {0}, body = {0};
    write_url(&self->message.hook, &url);
    rj_status status = rj_buffer_status(&url, error);
    if (status == RJ_OK)
        status = rj_message_write(self->parts, &self->message, &body, error);
    if (status == RJ_OK)
        post(self, url.data, body.data);
    rj_buffer_free(&url);
    rj_buffer_free(&body);
    return status;
}

/* ---- What follows from it ---- */

/* Up to a tenth is added, so that what failed together does not come back together. */
static int64_t backoff(int64_t failures, int64_t longest, uint32_t thousandths)
{
    int64_t wait = RJ_FIRST_DELIVERY_WAIT_MS;
    for (int64_t i = 1; i < failures && wait < longest; i++)
        wait *= 4;
    wait = wait < longest ? wait : longest;
    return wait + wait * thousandths / 1000;
}

static int64_t at_least_as_asked(const sender *self, int64_t wait)
{
    int64_t asked = self->answer.retry_after_ms;
    asked = asked < RJ_LONGEST_DELIVERY_WAIT_MS ? asked : RJ_LONGEST_DELIVERY_WAIT_MS;
    return wait > asked ? wait : asked;
}

/* The receiver's own words are not kept: they could repeat a player's name. */
static void note_attempt(const sender *self, rj_delivery *delivery, int64_t now)
{
    bool delivered = self->answer.status / 100 == 2;
    delivery->attempts++;
    delivery->tried_at = now;
    delivery->answer = self->answer.status;
    delivery->detail = delivered ? (rj_error){0} : self->trouble;
    delivery->state = delivered ? RJ_DELIVERY_DELIVERED : RJ_DELIVERY_FAILED;
}

static void judge_receiver(const sender *self, rj_webhook *hook, int64_t now, uint32_t jitter)
{
    unsigned status = self->answer.status;
    if (status / 100 == 2 || status == 400 || status == 413 || status == 422) {
        hook->failures = 0;
        hook->trouble = (rj_error){0};
        return;
    }
    hook->failures++;
    hook->trouble = self->trouble;
    hook->paused_until =
        now + at_least_as_asked(self, backoff(hook->failures, RJ_LONGEST_WEBHOOK_PAUSE_MS, jitter));
    if (status == 410 || (status == 404 && hook->format != RJ_HOOK_JSON)) {
        hook->enabled = false;
        rj_error_set(&hook->trouble, "the receiver answered %u, which says that it is gone",
                     status);
    }
}

static void settle(rj_db *db, sender *self, rj_webhook *hook, int64_t now)
{
    rj_delivery *delivery = &self->message.delivery;
    uint32_t jitter = randombytes_uniform(100);
    note_attempt(self, delivery, now);
    if (delivery->state == RJ_DELIVERY_FAILED && delivery->attempts < RJ_MAX_DELIVERY_ATTEMPTS) {
        int64_t wait = backoff(delivery->attempts, RJ_LONGEST_DELIVERY_WAIT_MS, jitter);
        delivery->state = RJ_DELIVERY_PENDING;
        delivery->retry_at = now + at_least_as_asked(self, wait);
    }
    rj_store_update_delivery(db, delivery);
    if (strcmp(hook->url, self->message.hook.url) == 0) /* or an admin has mended it meanwhile */
        judge_receiver(self, hook, now, jitter);
}

/* ---- One delivery after another ---- */

static bool take_next(rj_db *db, sender *self, int64_t now)
{
    rj_delivery *delivery = &self->message.delivery;
    while (rj_store_next_delivery(db, self->webhook, now, delivery)) {
        const char *obsolete = rj_message_load(db, self->parts->boards, &self->message);
        if (obsolete) {
            delivery->state = RJ_DELIVERY_WITHDRAWN;
            rj_error_set(&delivery->detail, "%s", obsolete);
        } else if (self->message.too_early) {
            delivery->retry_at = now + RJ_RESCORE_WAIT_MS;
        } else {
            return true;
        }
        rj_store_update_delivery(db, delivery);
        if (!rj_db_time_left(db))
            break;
    }
    return false;
}

/* One write stores the outcome of a delivery and takes the next. */
static rj_status step(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    sender *self = context;
    int64_t now = rj_clock_now();
    rj_webhook hook;
    self->in_hand = false;
    if (!rj_store_load_webhook(db, self->webhook, &hook))
        return RJ_OK;
    if (self->attempted)
        settle(db, self, &hook, now);
    self->message.hook = hook;
    self->in_hand =
        !self->leaving && rj_webhook_may_send(&hook, self->number, now) && take_next(db, self, now);
    if (self->in_hand || hook.sender == self->number) {
        hook.sender = self->number;
        hook.lease_until = self->in_hand ? now + LEASE_MS : 0;
    }
    rj_store_save_webhook(db, &hook);
    return RJ_OK;
}

void rj_sender_send_due(const rj_webhooks_parts *parts, int64_t webhook,
                        const atomic_bool *stopping)
{
    sender self = {.parts = parts,
                   .stopping = stopping,
                   .webhook = webhook,
                   .number = rj_number_next(rj_clock_now())};
    rj_error error;
    while (rj_store_write(parts->store, step, &self, &error) == RJ_OK && self.in_hand) {
        bool tried = attempt(&self, &error) == RJ_OK;
        /* An attempt that this node cut short says nothing about the receiver. */
        self.attempted = tried && (self.answer.status != 0 || !*stopping);
        self.leaving = !tried || *stopping;
        if (!tried || (self.attempted && self.answer.status / 100 != 2))
            rj_log(RJ_LOG_WARN, "webhook %s: %s", self.message.hook.id,
                   (tried ? self.trouble : error).detail);
    }
    rj_outgoing_free(&self.answer);
}

/* ---- A test ---- */

static rj_status find_webhook(rj_db *db, void *context, rj_error *error)
{
    sender *self = context;
    return rj_webhook_find(db, self->id, &self->message.hook, error);
}

static rj_status log_test(rj_db *db, void *context, rj_error *error)
{
    sender *self = context;
    rj_delivery *delivery = &self->message.delivery;
    rj_webhook *hook = &self->message.hook;
    rj_status status = find_webhook(db, self, error);
    if (status != RJ_OK)
        return status;
    delivery->webhook = hook->number;
    rj_store_add_delivery(db, delivery, "");
    if (delivery->state == RJ_DELIVERY_DELIVERED && hook->enabled) {
        hook->failures = hook->paused_until = 0;
        hook->trouble = (rj_error){0};
        rj_store_save_webhook(db, hook);
    }
    return RJ_OK;
}

/* A test names no player, so the receiver's reason for refusing it can be shown. */
static void add_reason(const sender *self, rj_error *detail)
{
    const rj_buffer *body = &self->answer.body;
    rj_buffer reason = {0};
    rj_log_escape(&reason, body->data, body->size < SHOWN_ANSWER ? body->size : SHOWN_ANSWER);
    rj_error_set(detail, "%s: %s", self->trouble.detail, rj_buffer_text(&reason));
    rj_buffer_free(&reason);
}

rj_status rj_sender_test(const rj_webhooks_parts *parts, const char *id,
                         const atomic_bool *stopping, rj_delivery *delivery, rj_error *error)
{
    int64_t now = rj_clock_now();
    sender self = {.parts = parts, .stopping = stopping, .id = id};
    rj_delivery *test = &self.message.delivery;
    *test = (rj_delivery){
        .number = rj_number_next(now), .event = RJ_HOOK_TEST, .created_at = now, .facts = "{}"};
    rj_status status = rj_store_read(parts->store, find_webhook, &self, error);
    if (status == RJ_OK)
        status = attempt(&self, error);
    if (status == RJ_OK) {
        note_attempt(&self, test, rj_clock_now());
        if (self.answer.status >= 400 && self.answer.body.size > 0)
            add_reason(&self, &test->detail);
        status = rj_store_write(parts->store, log_test, &self, error);
    }
    *delivery = *test;
    rj_outgoing_free(&self.answer);
    return status;
}
