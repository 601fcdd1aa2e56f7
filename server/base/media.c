#include "server/base/media.h"

#include "common/base/text.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>
#include <strings.h>

#define HTML "text/html; charset=utf-8"
#define GUARD "/static/frame/guard.js"
#define HARNESS "/static/harness.js"

size_t rj_url_path_tidy(const char *given, char *tidy)
{
    size_t length = 0;
    for (; *given; given++)
        if (given[0] != '/' || (given[1] != '/' && given[1]))
            tidy[length++] = *given;
    if (length == 0)
        tidy[length++] = '/';
    tidy[length] = '\0';
    return length;
}

const char *rj_media_type(const char *name)
{
    static const char *const types[][2] = {
        {".html", HTML},
        {".htm", HTML},
        {".js", "text/javascript; charset=utf-8"},
        {".mjs", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".txt", "text/plain; charset=utf-8"},
        {".json", "application/json"},
        {".xml", "application/xml"},
        {".wasm", "application/wasm"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
        {".jpg", "image/jpeg"},
        {".jpeg", "image/jpeg"},
        {".gif", "image/gif"},
        {".webp", "image/webp"},
        {".avif", "image/avif"},
        {".bmp", "image/bmp"},
        {".ico", "image/x-icon"},
        {".mp3", "audio/mpeg"},
        {".ogg", "audio/ogg"},
        {".opus", "audio/ogg"},
        {".wav", "audio/wav"},
        {".m4a", "audio/mp4"},
        {".flac", "audio/flac"},
        {".mp4", "video/mp4"},
        {".webm", "video/webm"},
        {".woff", "font/woff"},
        {".woff2", "font/woff2"},
        {".ttf", "font/ttf"},
        {".otf", "font/otf"},
    };
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < RJ_COUNT(types); i++)
        if (strcasecmp(extension, types[i][0]) == 0)
            return types[i][1];
    return "application/octet-stream";
}

static bool starts_with(const char *at, const char *end, const char *text)
{
    size_t length = strlen(text);
    return (size_t)(end - at) >= length && strncasecmp(at, text, length) == 0;
}

/* Where a browser ends the comment that opens at `at`, or NULL. "<!-->" is a whole comment. */
static const char *after_comment(const char *at, const char *end)
{
    for (const char *dashes = at + strlen("<!"); dashes < end; dashes++) {
        if (starts_with(dashes, end, "-->"))
            return dashes + strlen("-->");
        if (dashes >= at + strlen("<!--") && starts_with(dashes, end, "--!>"))
            return dashes + strlen("--!>");
    }
    return NULL;
}

/* The length of what must stay first: the doctype, with the blanks and comments before it.
 * An element ahead of the doctype would change how the page is laid out. */
static size_t preamble_size(const char *html, size_t size)
{
    const char *end = html + size;
    for (const char *at = html; at && at < end;) {
        if (isspace((unsigned char)*at)) {
            at++;
        } else if (starts_with(at, end, "<!--")) {
            at = after_comment(at, end);
        } else if (starts_with(at, end, "<!") || starts_with(at, end, "<?")) {
            const char *close = memchr(at, '>', (size_t)(end - at));
            if (close && starts_with(at, end, "<!doctype"))
                return (size_t)(close + 1 - html);
            at = close ? close + 1 : NULL;
        } else {
            break;
        }
    }
    return 0;
}

/* A page's own markup would act on these before any script could stop it: a shadow tree that the
 * guard cannot see into, and connections that no policy covers. Each gets another last letter. */
static void spoil_words(char *html, size_t size)
{
    static const char *const words[] = {"shadowrootmode", "preconnect", "dns-prefetch"};
    for (size_t at = 0; at < size; at++)
        for (size_t i = 0; i < RJ_COUNT(words); i++)
            if ((html[at] | ' ') == words[i][0] && starts_with(html + at, html + size, words[i]))
                html[at + strlen(words[i]) - 1] = '_';
}

void rj_frame_body(const char *name, bool harnessed, const void *data, size_t size, rj_buffer *out)
{
    if (strcmp(rj_media_type(name), HTML) != 0) {
        rj_buffer_add(out, data, size);
        return;
    }
    rj_buffer page = {0};
    rj_text_decode_page(data, size, &page);
    spoil_words(page.data, page.size);
    const char *html = rj_buffer_text(&page);
    size_t preamble = preamble_size(html, page.size);
    assert(preamble <= page.size);
    rj_buffer_add(out, html, preamble);
    rj_buffer_add_text(out, "<script src=\"" GUARD "\"></script>");
    if (harnessed)
        rj_buffer_add_text(out, "<script src=\"" HARNESS "\"></script>");
    rj_buffer_add(out, html + preamble, page.size - preamble);
    out->failed |= page.failed;
    rj_buffer_free(&page);
}

static void add_sources(const char *site, const char *prefix, rj_buffer *out)
{
    /* A policy has no way to write an IPv6 address. It can still keep a game to this server. */
    if (strchr(site, '['))
        rj_buffer_add_text(out, " 'self'");
    else
        rj_buffer_printf(out, " %s%s %s" GUARD " %s" HARNESS, site, prefix, site, site);
}

void rj_frame_policy(const char *site, const char *alias, const char *prefix, rj_buffer *out)
{
    assert(prefix[0] == '/' && prefix[strlen(prefix) - 1] == '/');
    /* Without allow-forms a form's submit event would not fire. It still cannot be sent. */
    rj_buffer_add_text(out, "sandbox allow-scripts allow-pointer-lock allow-forms; "
                            "form-action 'none'; frame-src 'none'; object-src 'none'; "
                            "default-src 'unsafe-inline' 'unsafe-eval' data: blob:");
    add_sources(site, prefix, out);
    if (alias)
        add_sources(alias, prefix, out);
}
