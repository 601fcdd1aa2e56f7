/* Turns an admin command into requests, and prints what comes back. */
#include "server/cli/admin/admin.h"

#include "server/base/files.h"
#include "server/base/log.h"
#include "server/cli/admin/client.h"
#include "server/cli/admin/table.h"
#include "server/formats/document.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define POLL_MICROSECONDS 100000
#define SETTINGS_DEPTH 32

typedef struct {
    const rj_call *call;
    const rj_admin_command *command;
    rj_admin_client *client;
    rj_buffer path;
    json_t *body; /* NULL for a GET */
    rj_admin_reply reply;
    rj_error error;
} session;

static bool has(const session *self, const char *flag)
{
    return rj_call_option(self->call, flag) != NULL;
}

/* Takes over `value`, which is NULL where the text for it was not UTF-8. */
static rj_status set_field(session *self, const char *name, size_t length, json_t *value)
{
    char *key = strndup(name, length);
    int failure = json_object_set_new(self->body, key, value);
    free(key);
    if (failure)
        return rj_fail(&self->error, RJ_INVALID_REQUEST, "%.*s: not UTF-8", (int)length, name);
    return RJ_OK;
}

static rj_status set_text(session *self, const char *name, const char *text)
{
    return set_field(self, name, strlen(name), json_string(text));
}

static rj_status set_path(session *self, const char *pattern, const char *id)
{
    const char *star = strchrnul(pattern, '*');
    if (*star && (!id || !*id || strchr(id, '/')))
        return rj_fail(&self->error, RJ_INVALID_REQUEST, "\"%s\" is not an id", id ? id : "");
    rj_buffer_clear(&self->path);
    rj_buffer_add(&self->path, pattern, (size_t)(star - pattern));
    if (*star) {
        rj_admin_add_escaped(&self->path, id);
        rj_buffer_add_text(&self->path, star + 1);
    }
    return RJ_OK;
}

static rj_status send_request(session *self, const char *method, const json_t *body)
{
    return rj_admin_send(self->client, method, &self->path, body, &self->reply, &self->error);
}

static rj_status add_flags(session *self)
{
    static const char *const local[] = {"json", "csv", "all", "cursor", "file", "delete-runs"};
    rj_status status = RJ_OK;
    for (const rj_option *flag = self->command->command.options; flag->name; flag++) {
        const char *value = rj_call_option(self->call, flag->name);
        for (size_t i = 0; i < RJ_COUNT(local); i++)
            value = strcmp(flag->name, local[i]) == 0 ? NULL : value;
        if (!value || status != RJ_OK)
            continue;
        char name[32];
        rj_text_copy(name, sizeof name, flag->name);
        for (char *dash; (dash = strchr(name, '-'));)
            *dash = '_';
        if (self->body)
            status = set_text(self, name, flag->value ? value : "true");
        else
            rj_admin_add_query(&self->path, name, value);
    }
    if (has(self, "csv"))
        rj_admin_add_query(&self->path, "format", "csv");
    return status;
}

static rj_status add_file(session *self, const char *path)
{
    rj_buffer text = {0};
    json_t *settings = NULL;
    rj_status status = rj_file_read(path, RJ_MAX_CONFIG, &text, &self->error);
    if (status == RJ_OK) {
        status = rj_document_read_json(rj_buffer_text(&text), text.size, SETTINGS_DEPTH, &settings,
                                       &self->error);
        if (status != RJ_OK)
            rj_error_at(&self->error, "%s", path);
    }
    if (status == RJ_OK && json_object_update(self->body, settings) != 0)
        status = rj_fail_memory(&self->error);
    json_decref(settings);
    rj_buffer_free(&text);
    return status;
}

/* A list or an object is read as JSON, and nothing at all as null. The rest stays text, which the
 * server reads as a number where it wants one: the version 1.10 must not become 1.1. */
static rj_status add_settings(session *self)
{
    const char *file = rj_call_option(self->call, "file");
    rj_status status = file ? add_file(self, file) : RJ_OK;
    size_t first = strchr(self->command->path, '*') ? 1 : 0;
    for (size_t i = first; status == RJ_OK && i < self->call->argument_count; i++) {
        const char *pair = self->call->arguments[i], *equals = strchr(pair, '=');
        if (!equals || equals == pair)
            return rj_fail(&self->error, RJ_INVALID_REQUEST, "\"%s\" is not NAME=VALUE", pair);
        const char *text = equals + 1;
        /* A board's setting goes back to its default by "": null would keep one that guards it. */
        bool of_board = self->command->kind == RJ_ADMIN_BOARD && !strchr(pair, '.');
        json_t *value =
            *text || of_board ? json_loads(text, JSON_REJECT_DUPLICATES, NULL) : json_null();
        status = set_field(self, pair, (size_t)(equals - pair), value ? value : json_string(text));
    }
    return status;
}

static rj_status prepare(session *self)
{
    const rj_admin_command *command = self->command;
    const char *argument = self->call->argument_count > 0 ? self->call->arguments[0] : NULL;
    if (has(self, "csv") && has(self, "json"))
        return rj_fail(&self->error, RJ_INVALID_REQUEST, "choose either --csv or --json");
    if (strcmp(command->method, "GET") != 0 && !(self->body = json_object()))
        return rj_fail_memory(&self->error);

    rj_status status = RJ_OK;
    if (command->kind == RJ_ADMIN_BOARD || command->kind == RJ_ADMIN_SETTINGS)
        status = add_settings(self);
    if (command->kind == RJ_ADMIN_DECISION)
        status = set_text(self, "action", strchr(command->command.name, ' ') + 1);
    if (command->field)
        status = set_text(self, command->field, argument);
    if (status == RJ_OK)
        status = set_path(self, command->path, argument);
    if (command->kind == RJ_ADMIN_PLAIN && self->call->argument_count == 2) {
        rj_buffer_add_byte(&self->path, '/');
        rj_admin_add_escaped(&self->path, self->call->arguments[1]);
    }
    if (status == RJ_OK && command->kind == RJ_ADMIN_JOB && self->call->argument_count == 2)
        status = set_text(self, "version", self->call->arguments[1]);
    if (command->kind == RJ_ADMIN_BOARD)
        rj_admin_add_query(&self->path, "delete_runs", has(self, "delete-runs") ? "true" : "false");
    if (status == RJ_OK)
        status = add_flags(self);
    return status;
}

/* Adds the lists of a later page to those of the first. */
static rj_status gather(session *self, json_t **whole)
{
    const char *key;
    json_t *value;
    if (!json_is_object(self->reply.json))
        return rj_fail(&self->error, RJ_INTERNAL, "the reply is not JSON: is that runjudge?");
    if (!*whole) {
        *whole = json_incref(self->reply.json);
        return RJ_OK;
    }
    json_object_foreach(self->reply.json, key, value)
    {
        if (strcmp(key, "retried") == 0) /* the one count that each page adds to */
            json_integer_set(value, json_integer_value(value) +
                                        json_integer_value(json_object_get(*whole, key)));
        if (strcmp(key, "unmoved_boards") == 0) /* the one list that each page repeats */
            continue;
        if (json_is_array(value) ? json_array_extend(json_object_get(*whole, key), value)
                                 : json_object_set(*whole, key, value))
            return rj_fail_memory(&self->error);
    }
    return RJ_OK;
}

/* JSON leaves some characters raw that a terminal would obey, so on one it is written in ASCII. */
static rj_status print_whole(session *self, json_t *whole)
{
    rj_buffer table = {0};
    if (has(self, "json") || self->command->kind == RJ_ADMIN_DOWNLOAD) {
        json_dumpf(whole, stdout,
                   isatty(STDOUT_FILENO) ? JSON_INDENT(2) | JSON_ENSURE_ASCII : JSON_COMPACT);
        putchar('\n');
        return RJ_OK;
    }
    rj_admin_write_table(whole, &table);
    fputs(rj_buffer_text(&table), stdout);
    rj_status status = rj_buffer_status(&table, &self->error);
    rj_buffer_free(&table);
    return status;
}

static void print_csv(const rj_buffer *page, bool with_heading)
{
    const char *text = rj_buffer_text(page);
    if (!with_heading && strchr(text, '\n'))
        text = strchr(text, '\n') + 1;
    if (!isatty(STDOUT_FILENO)) {
        fputs(text, stdout);
        return;
    }
    rj_buffer line = {0};
    for (size_t length; *(text += strspn(text, "\r\n")); text += length) {
        length = strcspn(text, "\r\n");
        rj_buffer_clear(&line);
        rj_log_escape(&line, text, length);
        puts(rj_buffer_text(&line));
    }
    rj_buffer_free(&line);
}

static rj_status print_pages(session *self, const char *method, const json_t *body, bool all)
{
    const char *cursor = rj_call_option(self->call, "cursor");
    size_t path_size = self->path.size;
    json_t *whole = NULL;
    rj_status status = RJ_OK;
    for (bool first = true; status == RJ_OK && (first || (all && cursor)); first = false) {
        if (cursor)
            rj_admin_add_query(&self->path, "cursor", cursor);
        status = send_request(self, method, body);
        if (status != RJ_OK)
            break;
        self->path.data[self->path.size = path_size] = '\0';
        cursor = self->reply.next.data;
        if (has(self, "csv"))
            print_csv(&self->reply.body, first);
        else if (self->reply.status != 204)
            status = gather(self, &whole);
    }
    if (status == RJ_OK && whole)
        status = print_whole(self, whole);
    if (status == RJ_OK && cursor && !has(self, "json") && fflush(stdout) == 0)
        rj_log(RJ_LOG_INFO, "there are more: add --all, or --cursor %s", cursor);
    json_decref(whole);
    return status;
}

static json_int_t job_count(const session *self, const char *key)
{
    return json_integer_value(json_object_get(self->reply.json, key));
}

static bool job_is(const session *self, const char *status)
{
    const char *now = json_string_value(json_object_get(self->reply.json, "status"));
    return now && strcmp(now, status) == 0;
}

static const char *job_text(const session *self, const char *key)
{
    const char *text = json_string_value(json_object_get(self->reply.json, key));
    return text ? text : "";
}

/* After a preview: the commands that would carry it out. */
static void print_choices(const session *self)
{
    static const char *const choices[][2] = {
        {"keep", "To keep the runs as they are, in one ranking with the new version's"},
        {"rescore", "To score them anew, as listed"},
        {"afresh", "To start with empty boards, and archive the old ones"}};
    const char *game = job_text(self, "game"), *board = job_text(self, "board");
    const char *version = job_text(self, "version"), *id = job_text(self, "id");
    if (!game[0] && job_count(self, "changed") > 0)
        printf("\nNothing has changed yet. To apply it:\n  runjudge admin reverify %s%s%s --apply "
               "--preview %s\n",
               board, version[0] ? " --version " : "", version, id);
    for (size_t i = 0; game[0] && i < RJ_COUNT(choices); i++) {
        bool rescore = strcmp(choices[i][0], "rescore") == 0;
        printf("%s%s:\n  runjudge admin release %s %s%s%s --runs %s%s%s\n",
               i == 0 ? "\nNothing has changed yet.\n" : "", choices[i][1], game, version,
               board[0] ? " --board " : "", board, choices[i][0], rescore ? " --preview " : "",
               rescore ? id : "");
    }
}

/* Progress goes to standard error: in place on a terminal, and else a line for each tenth. */
static rj_status follow_job(session *self)
{
    rj_status status = send_request(self, self->command->method, self->body);
    if (status == RJ_OK)
        status = set_path(self, "/v1/admin/reverify/*?limit=1",
                          json_string_value(json_object_get(self->reply.json, "id")));
    bool terminal = isatty(STDERR_FILENO);
    json_int_t shown = -1;
    bool told_why = false;
    if (status == RJ_OK && job_is(self, "running"))
        rj_log(RJ_LOG_INFO, "job %s", json_string_value(json_object_get(self->reply.json, "id")));
    while (status == RJ_OK && job_is(self, "running")) {
        usleep(POLL_MICROSECONDS);
        status = send_request(self, "GET", NULL);
        json_int_t done = job_count(self, "done"), total = job_count(self, "total");
        json_int_t tenth = total > 0 ? done * 10 / total : 0;
        if (status == RJ_OK && (terminal || tenth != shown))
            fprintf(stderr, "played %lld of %lld runs%c", done, total,
                    terminal && job_is(self, "running") ? '\r' : '\n');
        shown = tenth;
        if (status == RJ_OK && !told_why && job_is(self, "running") &&
            job_text(self, "detail")[0]) {
            rj_log(RJ_LOG_WARN, "the job waits, and will go on by itself: %s",
                   job_text(self, "detail"));
            told_why = true;
        }
    }
    if (status == RJ_OK)
        status = rj_buffer_status(&self->path, &self->error);
    if (status != RJ_OK)
        return status;
    self->path.size = strcspn(self->path.data, "?");
    self->path.data[self->path.size] = '\0';
    status = print_pages(self, "GET", NULL, true);
    if (status == RJ_OK && job_is(self, "failed"))
        status = rj_fail(&self->error, RJ_INTERNAL, "the job failed");
    if (status == RJ_OK && !has(self, "json") &&
        json_is_false(json_object_get(self->reply.json, "apply")))
        print_choices(self);
    return status;
}

static rj_status print_bytes(session *self)
{
    if (isatty(STDOUT_FILENO))
        return rj_fail(&self->error, RJ_INVALID_REQUEST,
                       "this is no text: send it to a file with >");
    rj_status status = send_request(self, "GET", NULL);
    if (status == RJ_OK)
        fwrite(rj_buffer_text(&self->reply.body), 1, self->reply.body.size, stdout);
    return status;
}

static rj_status send_file(session *self)
{
    rj_buffer bytes = {0};
    rj_status status =
        rj_file_read(self->call->arguments[0], RJ_MAX_ADMIN_REPLY, &bytes, &self->error);
    if (status == RJ_OK && bytes.size == 0)
        status = rj_fail(&self->error, RJ_INVALID_REQUEST, "%s is empty", self->call->arguments[0]);
    rj_admin_file file = {.size = (int64_t)bytes.size};
    if (status == RJ_OK && !(file.stream = fmemopen(bytes.data, bytes.size, "r")))
        status = rj_fail_memory(&self->error);
    if (status == RJ_OK) {
        status = rj_admin_send_file(self->client, self->command->method, &self->path, &file,
                                    &self->reply, &self->error);
        fclose(file.stream);
    }
    rj_buffer_free(&bytes);
    return status == RJ_OK ? print_whole(self, self->reply.json) : status;
}

int rj_admin_run(const rj_call *call)
{
    session self = {.call = call, .command = (const rj_admin_command *)call->command};
    rj_status status = rj_admin_connect(&call->settings, &self.client, &self.error);
    if (status == RJ_OK)
        status = prepare(&self);
    if (status == RJ_OK && self.command->kind == RJ_ADMIN_JOB)
        status = follow_job(&self);
    else if (status == RJ_OK && self.command->kind == RJ_ADMIN_BYTES)
        status = print_bytes(&self);
    else if (status == RJ_OK && self.command->kind == RJ_ADMIN_FILE)
        status = send_file(&self);
    else if (status == RJ_OK)
        status = print_pages(&self, self.command->method, self.body, has(&self, "all"));

    int result = rj_call_exit(status, &self.error);
    if (status == RJ_OK && self.command->kind == RJ_ADMIN_TRIAL && job_is(&self, "failed"))
        result = RJ_EXIT_NO;
    if (self.reply.status >= 400 && rj_status_http(status) < 500)
        result = RJ_EXIT_NO;
    rj_admin_disconnect(self.client);
    rj_admin_reply_free(&self.reply);
    rj_buffer_free(&self.path);
    json_decref(self.body);
    return result;
}
