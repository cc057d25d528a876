-- +goose Up

CREATE TABLE destinations (
    id              text PRIMARY KEY,
    kind            text NOT NULL,
    name            text NOT NULL,
    -- The URL and the headers, sealed.
    address         bytea NOT NULL,
    project_id      text REFERENCES projects,
    settle_seconds  bigint NOT NULL,
    include_rows    boolean NOT NULL,
    paused          boolean NOT NULL,
    created_at      timestamptz NOT NULL,
    next_attempt_at timestamptz NOT NULL,
    failures        integer NOT NULL DEFAULT 0,
    failing_since   timestamptz,
    last_error      text,
    -- The requests that the receiver has rejected since it last took one.
    rejections      integer NOT NULL DEFAULT 0,
    last_sent_at    timestamptz,
    sent            bigint NOT NULL DEFAULT 0
);

-- A row is written in the transaction that stores its trace, so none is passed over, however late that commits.
CREATE TABLE exports (
    trace_id       uuid NOT NULL,
    destination_id text NOT NULL REFERENCES destinations ON DELETE CASCADE,
    queued_at      timestamptz NOT NULL,
    changed_at     timestamptz NOT NULL,
    version        integer NOT NULL DEFAULT 0,
    pending        boolean NOT NULL DEFAULT true,
    -- A part of the trace is still being retried.
    incomplete     boolean NOT NULL,
    -- A request that held the trace has left, and may have arrived.
    attempted      boolean NOT NULL DEFAULT false,
    sent           boolean NOT NULL DEFAULT false,
    -- A digest of the rating and its comment as they were sent.
    sent_rating    text NOT NULL DEFAULT '',
    rejection      text,
    PRIMARY KEY (trace_id, destination_id)
);
CREATE INDEX exports_pending ON exports (destination_id, changed_at) WHERE pending;
CREATE INDEX exports_rejected ON exports (destination_id, trace_id) WHERE rejection IS NOT NULL;

CREATE TABLE openlayer_pipelines (
    destination_id text NOT NULL REFERENCES destinations ON DELETE CASCADE,
    origin         text NOT NULL,
    pipeline_id    text NOT NULL,
    PRIMARY KEY (destination_id, origin)
);
