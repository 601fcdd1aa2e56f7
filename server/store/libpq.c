#include "server/store/libpq.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

rj_libpq rj_pq;
static rj_error problem;

static void load(void)
{
#define ENTRY(name) {"PQ" #name, &rj_pq.name},
    static const struct {
        const char *name;
        void *pointer;
    } functions[] = {RJ_LIBPQ_FUNCTIONS(ENTRY)};
#undef ENTRY

    void *library = dlopen("libpq.so.5", RTLD_NOW | RTLD_LOCAL), *found = library;
    for (size_t i = 0; found && i < RJ_COUNT(functions); i++) {
        found = dlsym(library, functions[i].name);
        memcpy(functions[i].pointer, &found, sizeof found);
    }
    if (!found)
        rj_error_set(&problem, "--database needs libpq (Debian's libpq5): %s", dlerror());
}

rj_status rj_libpq_load(rj_error *error)
{
    static pthread_once_t loaded = PTHREAD_ONCE_INIT;
    pthread_once(&loaded, load);
    return problem.detail[0] ? rj_fail(error, RJ_INTERNAL, "%s", problem.detail) : RJ_OK;
}
