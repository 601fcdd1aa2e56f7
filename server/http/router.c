#include "server/http/router.h"

#include <string.h>

typedef struct {
    size_t count;
    struct {
        size_t start, length;
    } spans[2];
} captures;

static bool match(const char *pattern, const char *path, captures *found)
{
    const char *at = path;
    found->count = 0;
    for (; *pattern; pattern++) {
        if (*pattern == '{' || *pattern == '*') {
            size_t length = *pattern == '*' ? strlen(at) : strcspn(at, "/");
            if (length == 0 || found->count == RJ_COUNT(found->spans))
                return false;
            found->spans[found->count].start = (size_t)(at - path);
            found->spans[found->count++].length = length;
            at += length;
            pattern += *pattern == '{' ? strcspn(pattern, "}") : 0;
        } else if (*pattern != *at++) {
            return false;
        }
    }
    return !*at;
}

const rj_route *rj_router_find(const rj_route *routes, const char *method, const char *path,
                               char *scratch, const char *params[2])
{
    for (const rj_route *route = routes; route->method; route++) {
        captures found;
        if (strcmp(route->method, method) != 0 || !match(route->pattern, path, &found))
            continue;
        for (size_t i = 0; i < found.count; i++) {
            params[i] = memcpy(scratch, path + found.spans[i].start, found.spans[i].length);
            scratch += found.spans[i].length;
            *scratch++ = '\0';
        }
        return route;
    }
    return NULL;
}

unsigned rj_router_methods(const rj_route *routes, const char *path, rj_buffer *out)
{
    unsigned flags = 0;
    for (const rj_route *route = routes; route->method; route++) {
        captures found;
        if (!match(route->pattern, path, &found) || strstr(rj_buffer_text(out), route->method))
            continue;
        rj_buffer_printf(out, "%s%s%s", out->size ? ", " : "", route->method,
                         strcmp(route->method, "GET") == 0 ? ", HEAD" : "");
        flags |= route->flags;
    }
    return flags;
}
