-- +goose Up

-- A workspace's unified trace table. Without a connection it is off, and its progress waits for it to be turned on again.
CREATE TABLE trace_tables (
    workspace_id   text PRIMARY KEY REFERENCES workspaces,
    connection_id  text UNIQUE REFERENCES connections ON DELETE SET NULL,
    table_name     text NOT NULL,
    warehouse_id   text NOT NULL,
    schedule       text NOT NULL,
    services       text[] NOT NULL,
    all_workspaces boolean NOT NULL,
    -- When it was last saved, or a read last got on.
    progress_at    timestamptz NOT NULL,
    next_read_at   timestamptz NOT NULL,
    complete_from  timestamptz NOT NULL,
    -- The start of the last read that went to its end.
    complete_as_of timestamptz,
    -- Ratings changed since then are still to be read.
    ratings_from   timestamptz NOT NULL,
    -- Counts the times that spans were stored, whose ratings a read already under way may have passed over.
    ratings_round  bigint NOT NULL DEFAULT 0,
    error_cause    text,
    error          text,
    error_at       timestamptz,
    ratings_error  text,
    audit_log      boolean NOT NULL DEFAULT false,
    -- The start of the last whole read of the audit log.
    audit_read_at  timestamptz,
    audit_error    text
);

-- What Databricks' audit log showed of the last week. An event that is here has acted, and does not again.
CREATE TABLE audit_log_events (
    at              timestamptz NOT NULL,
    workspace_id    text NOT NULL,
    event_id        text NOT NULL,
    deed            text NOT NULL,
    space_id        text NOT NULL,
    conversation_id text NOT NULL,
    PRIMARY KEY (workspace_id, event_id)
);

-- What an hour of the table held when it was last read whole.
CREATE TABLE trace_table_hours (
    workspace_id text NOT NULL REFERENCES trace_tables,
    hour         timestamptz NOT NULL,
    spans        bigint NOT NULL,
    last_record  text NOT NULL,
    PRIMARY KEY (workspace_id, hour)
);

-- One project per Genie product or gateway service, for the whole installation.
CREATE TABLE product_projects (
    source      text NOT NULL,
    name        text NOT NULL,
    project_id  text NOT NULL REFERENCES projects,
    pipeline_id text NOT NULL REFERENCES pipelines,
    PRIMARY KEY (source, name)
);
