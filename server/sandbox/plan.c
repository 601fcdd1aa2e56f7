#include "server/sandbox/plan.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

static_assert(sizeof(rj_plan_head) ==
                  offsetof(rj_plan_head, unused) + sizeof((rj_plan_head){0}).unused,
              "a plan's head has no padding");

bool rj_plan_fail(rj_error *error, const char *format, ...)
{
    int cause = errno;
    char what[RJ_MAX_DETAIL];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    rj_error_set(error, "%s: %s", what, strerror(cause));
    errno = cause;
    return false;
}

const char *rj_plan_workspace(const rj_plan *plan)
{
    return plan->head.guards & RJ_GUARD_NAMESPACES ? RJ_PRIVATE_WORKSPACE : plan->workspace;
}

static void add_texts(rj_buffer *out, const char *const *texts, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        rj_buffer_add(out, texts[i] ? texts[i] : "", texts[i] ? strlen(texts[i]) + 1 : 1);
}

void rj_plan_write(const rj_plan *plan, rj_buffer *out)
{
    rj_buffer_add(out, &plan->head, sizeof plan->head);
    add_texts(out,
              (const char *[]){plan->scratch, plan->folder, plan->replay_name, plan->faketime,
                               plan->workspace},
              5);
    add_texts(out, plan->command, plan->head.command_count);
    add_texts(out, plan->read, plan->head.read_count);
    add_texts(out, plan->hidden, plan->head.hidden_count);
}

static void take_texts(const char **next, const char **texts, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        texts[i] = *next;
        *next += strlen(*next) + 1;
    }
}

void rj_plan_read(const void *written, rj_plan *plan)
{
    const char *next = (const char *)written + sizeof plan->head;
    *plan = (rj_plan){0};
    memcpy(&plan->head, written, sizeof plan->head);
    assert(plan->head.command_count < RJ_COUNT(plan->command));
    assert(plan->head.read_count <= RJ_COUNT(plan->read));
    assert(plan->head.hidden_count <= RJ_COUNT(plan->hidden));
    take_texts(&next, &plan->scratch, 1);
    take_texts(&next, &plan->folder, 1);
    take_texts(&next, &plan->replay_name, 1);
    take_texts(&next, &plan->faketime, 1);
    take_texts(&next, &plan->workspace, 1);
    take_texts(&next, plan->command, plan->head.command_count);
    take_texts(&next, plan->read, plan->head.read_count);
    take_texts(&next, plan->hidden, plan->head.hidden_count);
}
