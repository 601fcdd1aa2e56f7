#include "server/base/embedded.h"

#include <string.h>

const rj_embedded *rj_embedded_find(const char *name)
{
    for (const rj_embedded *file = rj_embedded_files; file->name; file++)
        if (strcmp(file->name, name) == 0)
            return file;
    return NULL;
}
