-- The index that finds copies: runs of a board that share a stretch of input share a sketch.
CREATE TABLE sketches (
    board BIGINT NOT NULL REFERENCES boards ON DELETE CASCADE,
    sketch BIGINT NOT NULL,
    run BIGINT NOT NULL,
    PRIMARY KEY (board, sketch, run)
) {clustered};
