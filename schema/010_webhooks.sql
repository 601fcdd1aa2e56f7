CREATE TABLE webhooks (
    number {key},
    id TEXT NOT NULL UNIQUE,
    url TEXT NOT NULL,
    secret TEXT NOT NULL,
    format INTEGER NOT NULL,          -- server/store/webhooks.h
    events INTEGER NOT NULL,          -- a bit for each, likewise
    board TEXT NOT NULL,              -- '': any
    game TEXT NOT NULL,               -- '': any
    origin TEXT NOT NULL,             -- of the links in messages, unless --public-url is set
    enabled INTEGER NOT NULL,
    periods_until BIGINT NOT NULL,    -- periods that closed up to then have been announced
    failures BIGINT NOT NULL,         -- of its receiver, in a row
    trouble TEXT NOT NULL,            -- the last of those, or ''
    paused_until BIGINT NOT NULL,
    sender BIGINT NOT NULL,           -- the thread, of any node, that sends for it
    lease_until BIGINT NOT NULL
);

-- The outbox and its log. It holds no name: a message is worded when it is sent.
CREATE TABLE deliveries (
    number {key},
    webhook BIGINT NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    event INTEGER NOT NULL,
    subject TEXT NOT NULL,            -- equal for two announcements of the same thing
    created_at BIGINT NOT NULL,
    board BIGINT NOT NULL,            -- 0 where it does not apply
    period BIGINT NOT NULL,
    player BIGINT REFERENCES players ON DELETE CASCADE,
    run BIGINT NOT NULL,              -- `keep` may delete the run first
    facts TEXT NOT NULL,              -- a JSON object
    state INTEGER NOT NULL,           -- 0: pending
    attempts BIGINT NOT NULL,
    retry_at BIGINT NOT NULL,         -- 0 until an attempt has failed, or it waits for a release
    tried_at BIGINT NOT NULL,
    answer INTEGER NOT NULL,          -- the HTTP status of the last attempt, or 0
    detail TEXT NOT NULL
);
CREATE INDEX deliveries_log ON deliveries (webhook, number);
CREATE INDEX deliveries_pending ON deliveries (webhook, retry_at, number) WHERE state = 0;
CREATE INDEX deliveries_subject ON deliveries (webhook, subject);
CREATE INDEX deliveries_player ON deliveries (player) WHERE player IS NOT NULL;
