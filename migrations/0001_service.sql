-- +goose Up

-- == The secret key ==

-- A value sealed with the secret key, so that a start with another key is refused before it can do harm.
CREATE TABLE installation (
    only_row  boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    key_check bytea NOT NULL
);

-- == Access ==

CREATE TABLE tokens (
    id           text PRIMARY KEY DEFAULT gen_random_uuid()::text,
    hash         bytea NOT NULL UNIQUE,
    name         text NOT NULL,
    role         text NOT NULL,
    project_ids  text[] NOT NULL,
    created_at   timestamptz NOT NULL,
    last_used_at timestamptz
);

-- A console session, or a one-time link to one. It stands for a token and is worth nothing once that token is gone.
CREATE TABLE sessions (
    hash       bytea PRIMARY KEY,
    token_hash bytea NOT NULL,
    is_link    boolean NOT NULL,
    expires_at timestamptz NOT NULL
);

CREATE TABLE audit_log (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at       timestamptz NOT NULL,
    actor    text NOT NULL,
    token_id text,
    address  text,
    action   text NOT NULL,
    target   text NOT NULL,
    detail   text NOT NULL
);

-- == Runs ==

CREATE TABLE runs (
    id                    text PRIMARY KEY DEFAULT gen_random_uuid()::text,
    kind                  text NOT NULL,
    -- No foreign key: a run stays readable after its connection has gone.
    connection_id         text,
    space_id              text,
    params                jsonb NOT NULL,
    -- Runs that would do the same work share a lane, in which one runs and at most one waits.
    lane                  text NOT NULL,
    -- Only a schedule has asked for it.
    scheduled             boolean NOT NULL DEFAULT false,
    state                 text NOT NULL DEFAULT 'queued',
    requests              bigint NOT NULL DEFAULT 0,
    conversations_total   bigint NOT NULL DEFAULT 0,
    conversations_read    bigint NOT NULL DEFAULT 0,
    conversations_refused bigint NOT NULL DEFAULT 0,
    conversations_failed  bigint NOT NULL DEFAULT 0,
    turns_imported        bigint NOT NULL DEFAULT 0,
    turns_updated         bigint NOT NULL DEFAULT 0,
    turns_total           bigint NOT NULL DEFAULT 0,
    turns_deleted         bigint NOT NULL DEFAULT 0,
    turns_checked         bigint NOT NULL DEFAULT 0,
    error                 text,
    -- How often the run was postponed since it last stored a conversation or a turn.
    setbacks              integer NOT NULL DEFAULT 0,
    created_at            timestamptz NOT NULL,
    started_at            timestamptz,
    finished_at           timestamptz,
    position              bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    -- The River job that may work on the run, and when it last showed life, by the database's clock.
    job_id                bigint NOT NULL DEFAULT 0,
    alive_at              timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE UNIQUE INDEX runs_one_per_lane ON runs (lane, state) WHERE state IN ('queued', 'running');
CREATE INDEX runs_newest ON runs (position);
CREATE INDEX runs_by_connection ON runs (connection_id, position);
