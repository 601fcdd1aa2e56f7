CREATE OR REPLACE FUNCTION tally_run() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.same_as = 0 THEN
        UPDATE run_tallies SET runs = runs - 1
        WHERE board = OLD.board AND version = OLD.version AND code = OLD.code;
    END IF;
    IF TG_OP = 'UPDATE' AND NEW.same_as = 0 THEN
        INSERT INTO run_tallies VALUES (NEW.board, NEW.version, NEW.code, 1)
        ON CONFLICT (board, version, code) DO UPDATE SET runs = run_tallies.runs + 1;
    END IF;
    RETURN NULL;
END $$;

-- New runs come a batch at a time, and most have the same tally.
CREATE OR REPLACE FUNCTION tally_new_runs() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO run_tallies
    SELECT board, version, code, count(*) FROM new_runs WHERE same_as = 0 GROUP BY 1, 2, 3
    ON CONFLICT (board, version, code) DO UPDATE SET runs = run_tallies.runs + excluded.runs;
    RETURN NULL;
END $$;

CREATE TRIGGER runs_tally_insert AFTER INSERT ON runs REFERENCING NEW TABLE AS new_runs
FOR EACH STATEMENT EXECUTE FUNCTION tally_new_runs();

CREATE TRIGGER runs_tally_delete AFTER DELETE ON runs
FOR EACH ROW EXECUTE FUNCTION tally_run();

CREATE TRIGGER runs_tally_update AFTER UPDATE OF board, version, code, same_as ON runs FOR EACH ROW
WHEN ((OLD.board, OLD.version, OLD.code, OLD.same_as)
    <> (NEW.board, NEW.version, NEW.code, NEW.same_as))
EXECUTE FUNCTION tally_run();

-- The audit log has one exception: an erasure takes the player's name out of admins' reasons.
DROP TRIGGER events_append_only ON events;
CREATE TRIGGER events_append_only
BEFORE UPDATE OF number, at, actor, action, board, player, run, details OR DELETE OR TRUNCATE
ON events FOR EACH STATEMENT EXECUTE FUNCTION refuse_audit_change();

CREATE OR REPLACE FUNCTION keep_audit_reason() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT 1 FROM players WHERE number = OLD.player AND name = '') THEN
        RAISE EXCEPTION 'the audit log is append-only';
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER events_keep_reason BEFORE UPDATE OF reason ON events
FOR EACH ROW EXECUTE FUNCTION keep_audit_reason();

-- These rows are deleted before their board is, and to check each new one costs nearly as much as
-- to store it.
ALTER TABLE bests DROP CONSTRAINT bests_board_fkey;
ALTER TABLE sketches DROP CONSTRAINT sketches_board_fkey;
