CREATE INDEX events_actor ON events (actor, number);
CREATE INDEX events_action ON events (action, number);
CREATE INDEX events_board ON events (board, number) WHERE board <> '';
CREATE INDEX events_actor_action ON events (actor, action, number);
CREATE INDEX events_board_action ON events (board, action, number) WHERE board <> '';

-- A removal leaves `decided` as it was, so that a restored run knows whether it still waits.
UPDATE runs SET decided = 0 WHERE status <> 'accepted' AND status = 'removed' AND NOT EXISTS
(SELECT 1 FROM events WHERE run <> 0 AND run = runs.number AND action || '' IN ('approve', 'hold'));

-- Uploads that were refused before they became runs: server/runs/refusals.h.
CREATE TABLE refusals (
    board BIGINT NOT NULL REFERENCES boards ON DELETE CASCADE,
    version TEXT NOT NULL,            -- '': not one that this server has
    code TEXT NOT NULL,
    uploads BIGINT NOT NULL,
    first_at BIGINT NOT NULL,
    last_at BIGINT NOT NULL,
    detail TEXT NOT NULL,             -- what the last was told
    PRIMARY KEY (board, version, code)
) {clustered};

-- The index that finds a part of a name: server/store/name_search.c.
CREATE TABLE name_blocks (
    last_player {key},
    first_player BIGINT NOT NULL,
    bloom BYTEA                       -- NULL: a name in the block has changed since it was made
);
CREATE INDEX name_blocks_outdated ON name_blocks (last_player) WHERE bloom IS NULL;
