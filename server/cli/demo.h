#ifndef RJ_DEMO_H
#define RJ_DEMO_H

#include "server/api/api.h"

/* Posts a few bot runs and one forged score the way every upload goes, and prints what came of
 * them and what to try next. On later starts they are resends, and add nothing. */
rj_status rj_demo_run(rj_app *app, const char *url, rj_error *error);

#endif
