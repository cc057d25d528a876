-- +goose Up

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
