/* libpq, loaded on first use: linked, it and the libraries that it needs would double the memory
 * of a server that runs on SQLite. */
#ifndef RJ_LIBPQ_H
#define RJ_LIBPQ_H

#include "common/base/status.h"

#include <libpq-fe.h>

/* clang-format off */
#define RJ_LIBPQ_FUNCTIONS(X) \
    X(clear) X(cmdTuples) X(connectdbParams) X(conninfoFree) X(conninfoParse) X(consumeInput) \
    X(enterPipelineMode) X(errorMessage) X(exitPipelineMode) X(finish) X(flush) X(freemem) \
    X(ftype) X(getisnull) X(getlength) X(getResult) X(getvalue) X(isBusy) X(notifies) X(ntuples) \
    X(pipelineSync) X(resultErrorField) X(resultStatus) X(sendPrepare) X(sendQuery) \
    X(sendQueryPrepared) X(setnonblocking) X(setNoticeProcessor) X(setSingleRowMode) X(socket) \
    X(status) X(transactionStatus)
/* clang-format on */

/* rj_pq.clear is PQclear. */
#define RJ_LIBPQ_MEMBER(name) __typeof__(PQ##name) *(name);
typedef struct {
    RJ_LIBPQ_FUNCTIONS(RJ_LIBPQ_MEMBER)
} rj_libpq;
#undef RJ_LIBPQ_MEMBER

extern rj_libpq rj_pq;

rj_status rj_libpq_load(rj_error *error);

#endif
