-- A run's number is given on receipt, so the lower of two was received first.
CREATE TABLE runs (
    number {key},
    board BIGINT NOT NULL REFERENCES boards ON DELETE CASCADE,
    player BIGINT NOT NULL REFERENCES players ON DELETE CASCADE,
    period BIGINT NOT NULL,
    submitted_at BIGINT NOT NULL,
    version TEXT NOT NULL,
    seed BIGINT NOT NULL,
    claimed_score BIGINT NOT NULL,
    ticket BIGINT NOT NULL,           -- 0: none
    meta TEXT NOT NULL,
    size BIGINT NOT NULL,             -- of the stored replay
    claim BIGINT NOT NULL,            -- a hash of version, seed, start and claimed score
    inputs BYTEA NOT NULL,            -- a hash of the frames up to the finish, once that is known
    status TEXT NOT NULL,
    frames BIGINT NOT NULL,
    score BIGINT NOT NULL,
    outcome TEXT NOT NULL,            -- '' until the run has been played
    stats TEXT NOT NULL,              -- a JSON object
    value BIGINT NOT NULL,            -- the board's metric
    tiebreak BIGINT NOT NULL,         -- the metric of its tiebreak, or 0
    fingerprint BYTEA,                -- a hash of game, inputs and score, if those are distinctive
    code TEXT NOT NULL,               -- why it was rejected or failed, or 'ok'
    detail TEXT NOT NULL,
    diverged_after BIGINT NOT NULL,
    diverged_by BIGINT NOT NULL,      -- 0: the hashes agree
    flags TEXT NOT NULL,              -- a JSON array
    flag_set INTEGER NOT NULL,        -- a bit for each kind of flag
    severity INTEGER NOT NULL,
    decided INTEGER NOT NULL,         -- an admin has had the last word
    queued INTEGER NOT NULL,          -- it waits for an admin's review
    was_held INTEGER NOT NULL,        -- when it was removed
    output TEXT NOT NULL,             -- the end of what a failed core printed
    same_as BIGINT NOT NULL           -- a pending run that proved to be a resend of this one, or 0
);
CREATE UNIQUE INDEX runs_resend ON runs (player, board, claim, inputs);
CREATE INDEX runs_player ON runs (player, number);
CREATE INDEX runs_board ON runs (board, number);
CREATE INDEX runs_unlisted ON runs (status, number) WHERE status <> 'accepted';
CREATE INDEX runs_fingerprint ON runs (fingerprint, number) WHERE fingerprint IS NOT NULL;
CREATE INDEX runs_flagged ON runs (number) WHERE flag_set <> 0;
CREATE INDEX runs_review ON runs (severity, number) WHERE queued = 1;

CREATE TABLE replays (
    run {key} REFERENCES runs ON DELETE CASCADE,
    data BYTEA NOT NULL
);

-- What is left of a run that `keep` deleted, so that nobody else can then send it as their own.
CREATE TABLE retired_runs (
    fingerprint BYTEA NOT NULL,
    run BIGINT NOT NULL,
    player BIGINT NOT NULL REFERENCES players ON DELETE CASCADE,
    PRIMARY KEY (fingerprint, run)
) {clustered};
CREATE INDEX retired_runs_player ON retired_runs (player);

-- One row for each pending run.
CREATE TABLE queue (
    run {key} REFERENCES runs ON DELETE CASCADE,
    game TEXT NOT NULL,               -- ID/VERSION
    address BIGINT NOT NULL,
    turn BIGINT NOT NULL,             -- runs are claimed in this order
    attempt BIGINT NOT NULL,          -- a verdict applies only under the number that it began with
    lost BIGINT NOT NULL,             -- attempts that came to nothing
    lease_until BIGINT NOT NULL       -- 0: unclaimed
);
CREATE INDEX queue_turn ON queue (game, turn, run);
CREATE INDEX queue_address ON queue (address);

CREATE TABLE tickets (
    number {key},
    board BIGINT NOT NULL REFERENCES boards ON DELETE CASCADE,
    player BIGINT NOT NULL REFERENCES players ON DELETE CASCADE,
    period BIGINT NOT NULL,
    seed BIGINT NOT NULL,
    seal_every BIGINT NOT NULL,
    max_frames BIGINT NOT NULL,
    issued_at BIGINT NOT NULL,
    seal_count BIGINT NOT NULL,
    spent_by BIGINT NOT NULL          -- a run, or 0
);
CREATE INDEX tickets_player ON tickets (player, spent_by, number);
CREATE INDEX tickets_unused ON tickets (number) WHERE spent_by = 0;

CREATE TABLE seals (
    ticket BIGINT NOT NULL REFERENCES tickets ON DELETE CASCADE,
    frame BIGINT NOT NULL,
    hash BYTEA NOT NULL,
    received_at BIGINT NOT NULL,
    PRIMARY KEY (ticket, frame)
) {clustered};

-- The files that each game version had when it first verified a run.
CREATE TABLE game_versions (
    game TEXT PRIMARY KEY,            -- ID/VERSION
    digest TEXT NOT NULL
);

-- Append-only. It holds ids and never names, so erasing a player leaves it as it is.
CREATE TABLE events (
    number {key},
    at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    board TEXT NOT NULL,              -- '' where it does not apply
    player BIGINT NOT NULL,           -- 0 likewise
    run BIGINT NOT NULL,
    reason TEXT NOT NULL,
    details TEXT NOT NULL             -- a JSON object
);
CREATE INDEX events_run ON events (run, number) WHERE run <> 0;
CREATE INDEX events_player ON events (player, number) WHERE player <> 0;

CREATE TABLE reverifications (
    number {key},
    board TEXT NOT NULL,
    version TEXT NOT NULL,
    applies INTEGER NOT NULL,
    status TEXT NOT NULL,
    detail TEXT NOT NULL,
    done BIGINT NOT NULL,
    total BIGINT NOT NULL,
    changed BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);

CREATE TABLE reverified_runs (
    job BIGINT NOT NULL REFERENCES reverifications ON DELETE CASCADE,
    run BIGINT NOT NULL,
    change TEXT NOT NULL,             -- a JSON object
    PRIMARY KEY (job, run)
) {clustered};
