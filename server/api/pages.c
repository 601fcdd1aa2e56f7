/* The pages: one document for all their routes, and the files that it loads. */
#include "server/api/unfurl.h"
#include "server/base/embedded.h"
#include "server/base/media.h"

#include <assert.h>
#include <string.h>

#define UNFURL_MARK "<!-- unfurl -->"

#define POLICY                                                                                     \
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' blob: data:; "       \
    "media-src blob:; object-src 'none'; base-uri 'none'; form-action 'self'"
#define UNFRAMED POLICY "; frame-ancestors 'none'"

static rj_status open_file(const char *name, const char *policy, rj_reply *reply,
                           const rj_embedded **file)
{
    if (!(*file = rj_embedded_find(name)))
        return rj_fail(&reply->error, RJ_NOT_FOUND, "there is no file /%.200s", name);
    reply->type = rj_media_type(name);
    rj_reply_header(reply, "Content-Security-Policy", policy);
    rj_reply_header(reply, "Referrer-Policy", "same-origin");
    return RJ_OK;
}

static rj_status reply_file(const char *name, const char *policy, rj_reply *reply)
{
    const rj_embedded *file;
    rj_status status = open_file(name, policy, reply, &file);
    if (status == RJ_OK)
        rj_buffer_add(&reply->body, file->data, file->size);
    return status;
}

/* GET /static/... */
rj_status rj_api_static(rj_app *app, const rj_request *request, rj_reply *reply)
{
    (void)app;
    return reply_file(request->path + 1, UNFRAMED, reply);
}

/* GET /admin, /players/... and the rest: the document finds its own way from the address. */
rj_status rj_api_page(rj_app *app, const rj_request *request, rj_reply *reply)
{
    (void)app;
    (void)request;
    return reply_file("static/index.html", UNFRAMED, reply);
}

/* The same, for the pages whose links people share. */
rj_status rj_api_shared_page(rj_app *app, const rj_request *request, rj_reply *reply)
{
    const rj_embedded *file;
    rj_status status = open_file("static/index.html", UNFRAMED, reply, &file);
    if (status != RJ_OK)
        return status;
    const char *mark = strstr(file->data, UNFURL_MARK);
    assert(mark);
    rj_buffer_add(&reply->body, file->data, (size_t)(mark - file->data));
    rj_unfurl(app, request, &reply->body);
    rj_buffer_add_text(&reply->body, mark + strlen(UNFURL_MARK));
    return RJ_OK;
}

/* GET /embed/...: the one document that may be framed. It has no way to the admin's pages, or to
 * those on which a player changes or erases themselves. */
rj_status rj_api_embed(rj_app *app, const rj_request *request, rj_reply *reply)
{
    (void)app;
    (void)request;
    /* A page that is isolated, as for SharedArrayBuffer, can frame only what is isolated too. */
    rj_reply_header(reply, "Cross-Origin-Embedder-Policy", "require-corp");
    return reply_file("static/embed/index.html", POLICY, reply);
}
