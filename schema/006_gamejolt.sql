-- The games that speak Game Jolt's protocol. The key is needed as it is, to check signatures.
CREATE TABLE gamejolt_games (
    id {key},
    private_key TEXT NOT NULL,
    primary_table BIGINT NOT NULL,
    enrol INTEGER NOT NULL
);

-- By the board's id, so that a board which is deleted and made again keeps its table.
CREATE TABLE gamejolt_tables (
    game BIGINT NOT NULL REFERENCES gamejolt_games ON DELETE CASCADE,
    id BIGINT NOT NULL,
    board TEXT NOT NULL,
    PRIMARY KEY (game, id)
) {clustered};

CREATE TABLE gamejolt_users (
    player {key} REFERENCES players ON DELETE CASCADE,
    token_hash BYTEA NOT NULL,
    guesses BIGINT NOT NULL,          -- wrong tokens since `guessed_at`
    guessed_at BIGINT NOT NULL
);

CREATE TABLE gamejolt_scores (
    run {key} REFERENCES runs ON DELETE CASCADE,
    label TEXT NOT NULL,              -- the score as the game shows it
    bare INTEGER NOT NULL             -- its replay came as `inputs` alone
);
