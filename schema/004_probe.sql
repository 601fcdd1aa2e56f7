-- After a write has failed, the server writes a row here until that works again. Otherwise empty.
CREATE TABLE probe (
    one {key},
    filler BYTEA NOT NULL
);
