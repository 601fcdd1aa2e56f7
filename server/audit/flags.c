#include "server/audit/flags.h"

#include "server/base/json_writer.h"

#include <stdarg.h>
#include <stdio.h>

const char *const rj_flag_codes[RJ_FLAG_COUNT] = {"desync", "slow",    "unsealed",
                                                  "copied", "inhuman", "outlier"};

/* By how seldom an honest run earns the flag. */
static const int64_t weights[RJ_FLAG_COUNT] = {
    [RJ_FLAG_COPIED] = 50,  [RJ_FLAG_INHUMAN] = 40,  [RJ_FLAG_SLOW] = 30,
    [RJ_FLAG_OUTLIER] = 15, [RJ_FLAG_UNSEALED] = 10, [RJ_FLAG_DESYNC] = 5,
};

void rj_flags_begin(rj_flags *flags, rj_flag flag, const char *format, ...)
{
    char detail[RJ_MAX_DETAIL];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);

    flags->set |= 1U << flag;
    rj_json_object(&flags->items, NULL);
    rj_json_text(&flags->items, "code", rj_flag_codes[flag]);
    rj_json_text(&flags->items, "detail", detail);
}

int64_t rj_flags_severity(const rj_flags *flags)
{
    int64_t severity = 0;
    for (int flag = 0; flag < RJ_FLAG_COUNT; flag++)
        if (flags->set >> flag & 1)
            severity += weights[flag];
    return severity;
}
