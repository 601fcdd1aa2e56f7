-- A new player can fall into a block when the clock of their node is behind.
CREATE TRIGGER players_name_insert AFTER INSERT ON players
WHEN NEW.number <= (SELECT max(last_player) FROM name_blocks)
BEGIN
    UPDATE name_blocks SET bloom = NULL
    WHERE last_player = (SELECT min(last_player) FROM name_blocks WHERE last_player >= NEW.number);
END;

CREATE TRIGGER players_name_update AFTER UPDATE OF skeleton ON players
WHEN OLD.skeleton <> NEW.skeleton
BEGIN
    UPDATE name_blocks SET bloom = NULL
    WHERE last_player = (SELECT min(last_player) FROM name_blocks WHERE last_player >= NEW.number);
END;
