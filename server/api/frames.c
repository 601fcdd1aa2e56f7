#include "server/api/frames.h"

#include "server/base/media.h"

#include <string.h>

static void add_policy(const rj_request *request, const char *prefix, rj_reply *reply)
{
    rj_buffer policy = {0}, origin = {0};
    rj_request_origin(request, &origin);
    /* A server with a public address is also reached by other names, as on its own machine. */
    const char *host = rj_request_header(request, "Host");
    bool is_alias = host && !strpbrk(host, " \t;,'*/") && !strstr(rj_buffer_text(&origin), host);
    rj_frame_policy(rj_buffer_text(&origin), is_alias ? host : NULL, prefix, &policy);
    rj_reply_header(reply, "Content-Security-Policy", rj_buffer_text(&policy));
    /* No file leaves without its policy: a failed body is answered as an error. */
    reply->body.failed |= policy.failed || origin.failed || reply->headers.failed;
    rj_buffer_free(&policy);
    rj_buffer_free(&origin);
}

void rj_frame_reply(const rj_request *request, const char *prefix, const char *name, bool harnessed,
                    const void *data, size_t size, rj_reply *reply)
{
    reply->type = rj_media_type(name);
    rj_frame_body(name, harnessed, data, size, &reply->body);
    /* This covers what the policy does not: WebRTC, and connections opened ahead of a request. */
    rj_reply_header(reply, "Connection-Allowlist", "(response-origin); webrtc=block");
    rj_reply_header(reply, "X-DNS-Prefetch-Control", "off");
    rj_reply_header(reply, "Referrer-Policy", "no-referrer");
    /* The page around it may be an embed, which has this and so asks it of its frames. */
    rj_reply_header(reply, "Cross-Origin-Embedder-Policy", "require-corp");
    add_policy(request, prefix, reply);
}
