#ifndef RJ_ROUTER_H
#define RJ_ROUTER_H

#include "server/http/http.h"

/* The first route for this method and path, or NULL. `params` point into `scratch`, which has room
 * for a copy of the path. */
const rj_route *rj_router_find(const rj_route *routes, const char *method, const char *path,
                               char *scratch, const char *params[2]);
/* Appends the methods that the path has, as for an Allow header, and gives their routes' flags. */
unsigned rj_router_methods(const rj_route *routes, const char *path, rj_buffer *out);

#endif
