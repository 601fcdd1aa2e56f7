/* ---- Runs ---- */
#define RJ_VERDICT_WAIT_MS 5000   /* that an upload waits before it is answered with 202 */
#define RJ_LEASE_MS 15000         /* after which a silent node's runs go to another */
#define RJ_MAX_LOST_ATTEMPTS 3    /* then a run is failed, lest it take down node after node */
#define RJ_PENDING_SHARES 8       /* one address may have this fraction of --max-pending */
#define RJ_DISTINCTIVE_CHANGES 50 /* of input: with fewer, two honest runs can be the same */
#define RJ_MAX_RESEND_LENGTHS 32  /* earlier finishes tried on an upload before it is played */
#define RJ_MAX_LATER_COPIES 64    /* that one verdict exposes, having overtaken it in the queue */
#define RJ_MAX_TRIMMED 64         /* runs that `keep` deletes for one upload */
#define RJ_TICKET_DAYS 30         /* a run may wait this long in a client's offline queue */
#define RJ_MAX_SEALS 16384        /* for one ticket: a day's play at the default pace */
#define RJ_SPARE_SEALS 64         /* beyond those that the longest run is due */
#define RJ_SEALS_A_MINUTE 600     /* for one ticket: ten a second, or a backlog sent at once */
#define RJ_SEALS_PER_TICKET 20    /* on average over --max-tickets, before the oldest tickets go */
#define RJ_MAX_REASON 1000        /* bytes in the reason for a decision */
#define RJ_MAX_LIST 1000          /* items in one page of a list */
#define RJ_MAX_REVERIFYING 4      /* jobs at once on one node: each has a thread */
#define RJ_KEPT_REVERIFICATIONS 100 /* the newest, with their lists of changes */
#define RJ_MAX_DIVERGENCES 50       /* places listed for each version: the most frequent */
#define RJ_SWEEP_MS 60000           /* between looks for what has been kept long enough */
#define RJ_SWEEP_BATCH 256          /* rows deleted in one write, so that uploads go on between */
