CREATE OR REPLACE FUNCTION outdate_name_block() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE name_blocks SET bloom = NULL
    WHERE last_player = (SELECT min(last_player) FROM name_blocks WHERE last_player >= NEW.number);
    RETURN NULL;
END $$;

-- A new player can fall into a block when the clock of their node is behind.
CREATE OR REPLACE FUNCTION outdate_blocks_of_new_names() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE name_blocks SET bloom = NULL WHERE last_player = ANY (ARRAY(
        SELECT (SELECT min(last_player) FROM name_blocks WHERE last_player >= number)
        FROM new_players));
    RETURN NULL;
END $$;

CREATE TRIGGER players_name_insert AFTER INSERT ON players REFERENCING NEW TABLE AS new_players
FOR EACH STATEMENT EXECUTE FUNCTION outdate_blocks_of_new_names();

CREATE TRIGGER players_name_update AFTER UPDATE OF skeleton ON players FOR EACH ROW
WHEN (OLD.skeleton <> NEW.skeleton) EXECUTE FUNCTION outdate_name_block();
