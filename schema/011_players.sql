-- One row for each device that a player is signed in on.
CREATE TABLE tokens (
    number {key},
    player BIGINT NOT NULL REFERENCES players ON DELETE CASCADE,
    hash BYTEA NOT NULL UNIQUE,
    way TEXT NOT NULL,                -- how it was got: 'registration', 'code', a provider's id...
    device TEXT NOT NULL,             -- what the device calls itself, or ''
    used_at BIGINT NOT NULL           -- when it last posted, to the hour; 0: not known
);
CREATE INDEX tokens_player ON tokens (player, number);
INSERT INTO tokens (number, player, hash, way, device, used_at)
SELECT number, number, token_hash,
    CASE WHEN external_id IS NULL THEN 'registration' ELSE 'backend' END, '', 0
FROM players WHERE token_hash IS NOT NULL;
DROP INDEX players_token;
ALTER TABLE players DROP COLUMN token_hash;

ALTER TABLE players ADD COLUMN recovery_hash BYTEA;
-- The player who has this one's runs, or 0. Once all have moved, this row has the name ''.
ALTER TABLE players ADD COLUMN merged_into BIGINT NOT NULL DEFAULT 0;
-- A hash of the name that an admin took from them, or 0.
ALTER TABLE players ADD COLUMN barred_name BIGINT NOT NULL DEFAULT 0;
-- Whether they may have had another name or external id, which an erasure cannot search for.
ALTER TABLE players ADD COLUMN renamed INTEGER NOT NULL DEFAULT 0;
UPDATE players SET renamed = 1 WHERE guest = 0;
-- Of a guest: the sender who registered their name, or 0. See server/players/guests.h. With -1, the
-- name was closed to all guests before senders were stored, and it stays so.
ALTER TABLE players ADD COLUMN registrant BIGINT NOT NULL DEFAULT 0;
UPDATE players SET registrant = -1
WHERE guest = 1 AND skeleton IN (SELECT skeleton FROM players WHERE guest = 0);
-- A `guest` above 1 is one poster who was set apart from that name: server/store/guests.h.
CREATE UNIQUE INDEX players_recovery ON players (recovery_hash) WHERE recovery_hash IS NOT NULL;
CREATE INDEX players_merged ON players (merged_into) WHERE merged_into <> 0;

-- A player has at most one.
CREATE TABLE link_codes (
    player {key} REFERENCES players ON DELETE CASCADE,
    hash BYTEA NOT NULL UNIQUE,
    expires_at BIGINT NOT NULL
);

-- Who among the guests of one name sent a run: server/players/guests.h. Both are 0 for other runs.
ALTER TABLE runs ADD COLUMN proof BIGINT NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN sender BIGINT NOT NULL DEFAULT 0;
CREATE INDEX runs_proof ON runs (proof, number) WHERE proof <> 0;

-- The player who has since got the run, or the last of the guest's runs, that it is about; or 0.
ALTER TABLE events ADD COLUMN heir BIGINT NOT NULL DEFAULT 0;
CREATE INDEX events_heir ON events (heir) WHERE heir <> 0;

-- The player to whom the chore moves runs, or 0.
ALTER TABLE chores ADD COLUMN target BIGINT NOT NULL DEFAULT 0;

CREATE TABLE refused_words (
    position {key},
    word TEXT NOT NULL,               -- as the admin wrote it
    whole INTEGER NOT NULL,
    pattern TEXT NOT NULL             -- for LIKE: server/players/words.c
);

-- The services that players sign in with. Their secrets are needed as they are.
CREATE TABLE providers (
    id TEXT PRIMARY KEY,
    settings TEXT NOT NULL            -- a JSON object
);

-- A player's account with a provider. It outlasts the provider's settings.
CREATE TABLE identities (
    provider TEXT NOT NULL,
    subject TEXT NOT NULL,            -- the provider's id for the account
    player BIGINT NOT NULL REFERENCES players ON DELETE CASCADE,
    added_at BIGINT NOT NULL,
    held INTEGER NOT NULL,            -- a board has relied on it, so only an admin can remove it
    PRIMARY KEY (provider, subject)
) {clustered};
CREATE INDEX identities_player ON identities (player);

-- Sign-ins that go through a browser: server/players/browser_sign_in.h.
CREATE TABLE sign_ins (
    number {key},
    expires_at BIGINT NOT NULL,
    provider TEXT NOT NULL,
    stage INTEGER NOT NULL,
    wait_hash BYTEA NOT NULL UNIQUE,
    confirmation_hash BYTEA NOT NULL,
    verifier TEXT NOT NULL,
    redirect_uri TEXT NOT NULL,
    adding INTEGER NOT NULL,
    player BIGINT NOT NULL,           -- 0: not known yet
    token BIGINT NOT NULL,            -- that asked to add the provider, or that was given; or 0
    device TEXT NOT NULL,
    name TEXT NOT NULL,
    subject TEXT NOT NULL,
    code TEXT NOT NULL,               -- why it was refused, or 'ok'
    detail TEXT NOT NULL
);
CREATE INDEX sign_ins_player ON sign_ins (player) WHERE player <> 0;

CREATE TABLE admin_keys (
    number {key},
    name TEXT NOT NULL,
    skeleton TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    hash BYTEA NOT NULL
);
