CREATE OR REPLACE FUNCTION outdate_name_block() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE name_blocks SET bloom = NULL
    WHERE last_player = (SELECT min(last_player) FROM name_blocks WHERE last_player >= NEW.number);
    RETURN NULL;
END $$;

-- A new player can fall into a block when the clock of their node is behind.
CREATE TRIGGER players_name_insert AFTER INSERT ON players
FOR EACH ROW EXECUTE FUNCTION outdate_name_block();

CREATE TRIGGER players_name_update AFTER UPDATE OF skeleton ON players FOR EACH ROW
WHEN (OLD.skeleton <> NEW.skeleton) EXECUTE FUNCTION outdate_name_block();
