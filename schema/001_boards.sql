-- Migrations are portable SQL but for two words, which the store replaces:
--   {key}        a whole-number primary key
--   {clustered}  stores a table in the order of its primary key, where the database can
-- Times are milliseconds since 1970. A `number` is what an id stands for (server/base/ids.h).

-- One row. Every write transaction locks it, which puts the writes of all nodes in one order.
CREATE TABLE installation (
    one {key},
    secret BYTEA NOT NULL,
    last_change BIGINT NOT NULL
);

CREATE TABLE boards (
    number {key},
    id TEXT NOT NULL UNIQUE,
    revision BIGINT NOT NULL,
    settings TEXT NOT NULL
);

-- A manifest makes each of its boards once, so one that an admin deleted stays deleted.
CREATE TABLE manifest_boards (
    id TEXT PRIMARY KEY,
    game TEXT NOT NULL
);

-- Two names are the same if their skeletons or their shapes are (server/players/names.c).
CREATE TABLE players (
    number {key},
    name TEXT NOT NULL,
    skeleton TEXT NOT NULL,
    shape TEXT,                       -- NULL for a guest
    guest INTEGER NOT NULL,
    external_id TEXT,
    token_hash BYTEA,
    banned INTEGER NOT NULL DEFAULT 0,
    UNIQUE (skeleton, guest)
);
CREATE UNIQUE INDEX players_shape ON players (shape) WHERE shape IS NOT NULL;
CREATE UNIQUE INDEX players_external ON players (external_id) WHERE external_id IS NOT NULL;
CREATE UNIQUE INDEX players_token ON players (token_hash) WHERE token_hash IS NOT NULL;

-- What is left of a player who was erased while banned: hashes of their name and external id.
CREATE TABLE erased_bans (
    mark BIGINT NOT NULL,
    player BIGINT NOT NULL,
    PRIMARY KEY (mark, player)
) {clustered};

-- Each player's best accepted run. Banned players have none. `card` repeats what else an entry
-- shows of the run and the player (server/store/bests.h), so that a board loads in one scan.
CREATE TABLE bests (
    board BIGINT NOT NULL REFERENCES boards ON DELETE CASCADE,
    period BIGINT NOT NULL,
    player BIGINT NOT NULL,
    run BIGINT NOT NULL,
    value BIGINT NOT NULL,
    tiebreak BIGINT NOT NULL,
    card TEXT NOT NULL,
    PRIMARY KEY (board, period, player)
) {clustered};

-- The bounded log that memory follows, numbered from installation.last_change.
CREATE TABLE changes (
    number {key},
    kind INTEGER NOT NULL,
    board BIGINT NOT NULL,
    period BIGINT NOT NULL,
    player BIGINT NOT NULL
);
