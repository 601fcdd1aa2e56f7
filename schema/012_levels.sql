-- The boards ID-N that are still being made, edited or deleted in batches, oldest plan first.
CREATE TABLE planned_levels (
    number {key},
    id TEXT NOT NULL,
    start_name TEXT NOT NULL,
    next_value BIGINT NOT NULL,       -- still to do: the levels to make, or else the boards with
    last_value BIGINT NOT NULL,       -- numbers in this range
    title TEXT NOT NULL,              -- as it was declared, or ''
    settings TEXT NOT NULL,           -- of one of the levels to make, or the changes of an edit
    by_manifest INTEGER NOT NULL,
    action INTEGER NOT NULL,          -- server/store/boards.h
    actor TEXT NOT NULL,
    delete_runs INTEGER NOT NULL      -- those beyond an edit's `keep`
);

-- A release is a job over all of a game's boards, or over those that `board` names.
ALTER TABLE reverifications ADD COLUMN game TEXT NOT NULL DEFAULT '';    -- '' unless it is a release
ALTER TABLE reverifications ADD COLUMN choice TEXT NOT NULL DEFAULT '';  -- keep, rescore or afresh
ALTER TABLE reverifications ADD COLUMN skipped BIGINT NOT NULL DEFAULT 0;
ALTER TABLE reverifications ADD COLUMN moved BIGINT NOT NULL DEFAULT 0;
ALTER TABLE reverifications ADD COLUMN unmoved BIGINT NOT NULL DEFAULT 0;

-- All that another node, or this one after a restart, needs to go on with a job.
ALTER TABLE reverifications ADD COLUMN actor TEXT NOT NULL DEFAULT '';
ALTER TABLE reverifications ADD COLUMN preview BIGINT NOT NULL DEFAULT 0;  -- the job that binds it
ALTER TABLE reverifications ADD COLUMN boards_moved INTEGER NOT NULL DEFAULT 0;
ALTER TABLE reverifications ADD COLUMN at_board BIGINT NOT NULL DEFAULT 0; -- lower ones are played
ALTER TABLE reverifications ADD COLUMN run_cursor BIGINT NOT NULL DEFAULT 0; -- the last played there
ALTER TABLE reverifications ADD COLUMN holder BIGINT NOT NULL DEFAULT 0;   -- the thread that has it
ALTER TABLE reverifications ADD COLUMN lease_until BIGINT NOT NULL DEFAULT 0;
UPDATE reverifications SET status = 'failed', detail = 'the server was stopped: start it again'
WHERE status = 'running';

CREATE TABLE unmoved_boards (
    job BIGINT NOT NULL REFERENCES reverifications ON DELETE CASCADE,
    board TEXT NOT NULL,
    detail TEXT NOT NULL,             -- why it cannot take the version
    PRIMARY KEY (job, board)
) {clustered};

-- The first place that was last seen on an overall board whose records a webhook wants.
CREATE TABLE overall_leaders (
    board BIGINT PRIMARY KEY REFERENCES boards ON DELETE CASCADE,
    period BIGINT NOT NULL,
    player BIGINT NOT NULL REFERENCES players ON DELETE CASCADE,
    run BIGINT NOT NULL,
    value BIGINT NOT NULL,
    tiebreak BIGINT NOT NULL
);

-- A run that was scored anew never claimed its old score under its new version.
UPDATE gamejolt_scores SET label = ''
WHERE (SELECT score <> claimed_score FROM runs WHERE number = gamejolt_scores.run);
UPDATE runs SET claimed_score = score WHERE code = 'ok' AND outcome <> ''
AND number IN (SELECT run FROM events WHERE run <> 0 AND action = 'reverify');
