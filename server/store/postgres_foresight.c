/* Answers to look-ups, fetched for a whole batch before any of its writes runs.
 *
 * Each write's `foresee` is run with nothing sent: its look-ups are noted, and find no rows. All of
 * them are then asked in one round trip. A second round asks those that depend on the answers, such
 * as the runs of the player whom a name turned out to mean. Whatever was not foreseen, or may have
 * changed since, is simply asked when it is needed. */
#include "server/base/log.h"
#include "server/store/postgres_batch.h"

#include <assert.h>
#include <endian.h>
#include <stdlib.h>

enum {
    ROUNDS = 2,
    MOST_STATEMENTS = 24,
    MOST_LISTS = 3 * RJ_MAX_BATCH, /* of arguments, for one statement */
};

typedef struct {
    rj_sql *arguments;
    PGresult *result; /* NULL until it is fetched, and once it is forgotten */
    int first, end;   /* its rows there */
} answer;

/* One statement's. */
typedef struct {
    rj_rows *statement;
    bool is_glance;
    size_t count, fetched;
    PGresult *results[ROUNDS];
    answer answers[MOST_LISTS];
} topic;

struct rj_foresight {
    bool rehearsing;
    size_t count;
    topic *topics[MOST_STATEMENTS];
};

static topic *find_topic(const rj_foresight *known, const rj_rows *statement)
{
    for (size_t i = 0; i < known->count; i++)
        if (known->topics[i]->statement == statement)
            return known->topics[i];
    return NULL;
}

static const answer *find_answer(const topic *asked, const rj_sql *arguments)
{
    for (size_t i = 0; asked && i < asked->count; i++) {
        const rj_sql *left = asked->answers[i].arguments, *right = arguments;
        while (left->type != RJ_SQL_END && rj_argument_equal(left, right))
            left++, right++;
        if (left->type == RJ_SQL_END)
            return &asked->answers[i];
    }
    return NULL;
}

/* Without room or memory, it is only not foreseen. */
static void note(rj_foresight *known, rj_rows *statement, const rj_sql *arguments, bool is_glance)
{
    topic *asked = find_topic(known, statement);
    if (!asked && known->count < MOST_STATEMENTS && (asked = calloc(1, sizeof *asked)) != NULL) {
        asked->statement = statement;
        asked->is_glance = is_glance;
        known->topics[known->count++] = asked;
    }
    size_t size;
    rj_sql *copy = asked && asked->count < MOST_LISTS ? rj_arguments_copy(arguments, &size) : NULL;
    if (copy)
        asked->answers[asked->count++].arguments = copy;
}

bool rj_foresight_answer(rj_rows *rows, const rj_sql *arguments, rj_sending how)
{
    rj_foresight *known = rows->db->link.foresight;
    if (!known)
        return false;
    if (how != RJ_LOOKED_UP && how != RJ_GLANCED)
        return known->rehearsing;
    const answer *found = find_answer(find_topic(known, rows), arguments);
    if (!found && known->rehearsing)
        note(known, rows, arguments, how == RJ_GLANCED);
    if (!found || !found->result)
        return known->rehearsing;
    rj_statement *statement = rj_statement_of(rows);
    statement->result = found->result;
    statement->borrowed = true;
    statement->row = found->first - 1;
    statement->end = found->end;
    return true;
}

/* ---- Fetching ---- */

static size_t place_of_row(const PGresult *result, int row)
{
    uint32_t place;
    memcpy(&place, PQgetvalue(result, row, PQnfields(result) - 1), sizeof place);
    return be32toh(place);
}

static void share_out(topic *asked, PGresult *result)
{
    size_t count = asked->count - asked->fetched;
    int row = 0, rows = PQntuples(result);
    for (size_t place = 1; place <= count; place++) {
        answer *one = &asked->answers[asked->fetched + place - 1];
        one->result = result;
        one->first = row;
        while (row < rows && (count == 1 || place_of_row(result, row) == place))
            row++;
        one->end = row;
    }
}

static void ask(rj_db *db, topic *const *topics, size_t count, int round)
{
    /* First, since preparing would pass over the results of what is queued. */
    for (size_t i = 0; i < count; i++)
        rj_statement_prepare(topics[i]->statement, topics[i]->answers[0].arguments,
                             topics[i]->count - topics[i]->fetched);
    for (size_t i = 0; i < count; i++) {
        const rj_sql *lists[MOST_LISTS];
        size_t wanted = 0;
        for (size_t k = topics[i]->fetched; k < topics[i]->count; k++)
            lists[wanted++] = topics[i]->answers[k].arguments;
        rj_link_queue(db);
        rj_statement_send(topics[i]->statement, lists, wanted);
    }
    PGresult *results[MOST_STATEMENTS];
    size_t answered = rj_link_collect(db, results, count);
    assert(answered <= count);
    for (size_t i = 0; i < answered; i++) {
        topics[i]->results[round] = results[i];
        share_out(topics[i], results[i]);
    }
}

/* One write's argument may be at fault. Each then asks for itself, and that one fails alone. */
static void fetch(rj_db *db, rj_foresight *known, int round)
{
    topic *wanting[MOST_STATEMENTS];
    size_t count = 0;
    rj_error why;
    for (size_t i = 0; i < known->count; i++)
        if (known->topics[i]->fetched < known->topics[i]->count)
            wanting[count++] = known->topics[i];
    if (count == 0)
        return;
    rj_changes_begin_trial(db);
    ask(db, wanting, count, round);
    if (!rj_changes_end_trial(db, &why))
        rj_log(RJ_LOG_WARN, "a batch of writes could not read ahead: %s", why.detail);
    for (size_t i = 0; i < count; i++)
        wanting[i]->fetched = wanting[i]->count;
}

void rj_foresight_gather(rj_db *db, rj_write *const *writes, size_t count)
{
    rj_foresight *known = db->link.foresight = calloc(1, sizeof *known);
    for (int round = 0; known && round < ROUNDS && !rj_db_failed(db); round++) {
        known->rehearsing = true;
        for (size_t i = 0; i < count; i++)
            if (writes[i]->foresee)
                writes[i]->foresee(db, writes[i]->context);
        known->rehearsing = false;
        fetch(db, known, round);
    }
}

/* ---- Forgetting ---- */

static bool is_among(const rj_sql *key, const rj_sql *arguments)
{
    while (arguments->type != RJ_SQL_END && !rj_argument_equal(key, arguments))
        arguments++;
    return arguments->type != RJ_SQL_END;
}

void rj_foresight_forget(rj_db *db, const char *table, const rj_sql *arguments)
{
    rj_foresight *known = db->link.foresight;
    for (size_t i = 0; known && i < known->count; i++) {
        topic *asked = known->topics[i];
        if (asked->is_glance || !strstr(asked->statement->sql, table))
            continue;
        for (answer *one = asked->answers; one < asked->answers + asked->count; one++)
            if (!arguments || arguments->type == RJ_SQL_END || one->arguments->type == RJ_SQL_END ||
                is_among(one->arguments, arguments))
                one->result = NULL;
    }
}

void rj_foresight_end(rj_db *db)
{
    rj_foresight *known = db->link.foresight;
    for (size_t i = 0; known && i < known->count; i++) {
        topic *asked = known->topics[i];
        for (size_t k = 0; k < asked->count; k++)
            free(asked->answers[k].arguments);
        for (int round = 0; round < ROUNDS; round++)
            PQclear(asked->results[round]);
        free(asked);
    }
    free(known);
    db->link.foresight = NULL;
}
