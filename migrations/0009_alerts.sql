-- +goose Up

CREATE TABLE alert_channels (
    id         text PRIMARY KEY DEFAULT gen_random_uuid()::text,
    name       text NOT NULL,
    kind       text NOT NULL,
    -- The part of the URL that may be shown. The whole of it is in secrets, sealed together with the signing secret.
    origin     text NOT NULL,
    secrets    bytea NOT NULL,
    enabled    boolean NOT NULL DEFAULT true,
    created_at timestamptz NOT NULL
);

CREATE TABLE alert_rules (
    id         text PRIMARY KEY DEFAULT gen_random_uuid()::text,
    position   bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    channel_id text NOT NULL REFERENCES alert_channels ON DELETE CASCADE,
    project_id text REFERENCES projects,
    kind       text NOT NULL,
    enabled    boolean NOT NULL,
    -- What only some kinds have: states, a check, a threshold and so on.
    settings   jsonb NOT NULL
);

-- An alert belongs to a channel, not to a rule, so that many rules which see one cause make one alert.
CREATE TABLE alerts (
    id         text PRIMARY KEY DEFAULT gen_random_uuid()::text,
    position   bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    channel_id text NOT NULL REFERENCES alert_channels ON DELETE CASCADE,
    kind       text NOT NULL,
    topic      text NOT NULL,
    state      text NOT NULL,
    rule_ids   text[] NOT NULL,
    summary    text NOT NULL,
    advice     text NOT NULL,
    path       text NOT NULL,
    -- The spaces, projects or connections that the alert still holds for, or last held for.
    subjects   jsonb NOT NULL,
    started_at timestamptz NOT NULL,
    grown_at   timestamptz NOT NULL,
    ended_at   timestamptz
);
CREATE INDEX alerts_open ON alerts (kind) WHERE ended_at IS NULL;
CREATE INDEX alerts_newest ON alerts (position);

-- The queue and the log in one.
CREATE TABLE alert_deliveries (
    id              text PRIMARY KEY DEFAULT 'msg_' || replace(gen_random_uuid()::text, '-', ''),
    position        bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    channel_id      text NOT NULL REFERENCES alert_channels ON DELETE CASCADE,
    message         jsonb NOT NULL,
    state           text NOT NULL,
    attempts        integer NOT NULL DEFAULT 0,
    created_at      timestamptz NOT NULL,
    next_attempt_at timestamptz NOT NULL,
    -- Until then, a replica is at work on an attempt.
    leased_until    timestamptz NOT NULL,
    last_attempt_at timestamptz,
    last_error      text
);
CREATE INDEX alert_deliveries_pending ON alert_deliveries (channel_id, position) WHERE state = 'pending';
CREATE INDEX alert_deliveries_by_channel ON alert_deliveries (channel_id, position);
