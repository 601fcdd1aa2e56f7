/* From an operator's settings to a place that can be connected to. */
#ifndef RJ_SITE_H
#define RJ_SITE_H

#include "server/store/driver.h"

#include <limits.h>

typedef struct {
    rj_db_place place;
    char address[PATH_MAX];
    int lock; /* of the data folder, or -1 */
} rj_site;

/* With `own`, a data folder is made and locked; without, it must hold a database already. Close
 * the site whatever the status, and after its connections. */
rj_status rj_site_open(const rj_store_options *options, bool own, rj_site *site, rj_error *error);
/* A SQLite file that nothing else writes to. */
rj_status rj_site_of_file(const char *path, rj_site *site, rj_error *error);
void rj_site_close(rj_site *site);

#endif
