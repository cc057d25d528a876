-- +goose Up

-- == Sync ==

-- How far a space has been read. The row is made at its first registration and outlives a disconnect.
CREATE TABLE space_progress (
    space_key      bigint PRIMARY KEY REFERENCES spaces,
    complete_from  timestamptz NOT NULL,
    complete_as_of timestamptz,
    cursor_at      timestamptz,
    -- The starts of the last listing that was stored whole, and of the last one that went to the end of the list.
    listed_at      timestamptz,
    walked_at      timestamptz,
    -- Set when the list came out of order or a conversation seems deleted: the next listing goes to the end.
    walk_due       boolean NOT NULL DEFAULT false,
    list_error     text,
    list_error_at  timestamptz,
    progress_at    timestamptz,
    last_synced_at timestamptz,
    conversations         bigint NOT NULL DEFAULT 0,
    agent_conversations   bigint NOT NULL DEFAULT 0,
    unread_conversations  bigint NOT NULL DEFAULT 0,
    failing_conversations bigint NOT NULL DEFAULT 0
);

-- Every read rewrites its row. The free space and the lack of indexes on times keep that an in-page update.
CREATE TABLE conversations (
    key             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    space_key       bigint NOT NULL,
    -- Grows with each stored read. A read changes traces only if no other was stored since it was handed out.
    revision        bigint NOT NULL DEFAULT 0,
    created_at      timestamptz,
    first_seen_at   timestamptz NOT NULL,
    -- Earlier than the space's walked_at when the last complete listing left the conversation out.
    listed_at       timestamptz NOT NULL,
    active_at       timestamptz NOT NULL,
    tried_at        timestamptz,
    read_at         timestamptz,
    retry_since     timestamptz,
    retry_at        timestamptz,
    -- When the audit log last named it. It is due until it has been tried since.
    hinted_at       timestamptz,
    failures        integer NOT NULL DEFAULT 0,
    unfinished      boolean NOT NULL DEFAULT false,
    has_traces      boolean NOT NULL DEFAULT false,
    refused         boolean NOT NULL DEFAULT false,
    deleted         boolean NOT NULL DEFAULT false,
    conversation_id text NOT NULL,
    mode            text NOT NULL,
    tried_by_run    text NOT NULL DEFAULT '',
    last_error      text NOT NULL DEFAULT '',
    UNIQUE (space_key, conversation_id)
) WITH (fillfactor = 70);
CREATE INDEX conversations_refused ON conversations (space_key) WHERE refused AND NOT deleted;

-- The stored statements that the query history is still to be asked about.
CREATE TABLE untimed_statements (
    trace_id         uuid NOT NULL,
    conversation_key bigint NOT NULL,
    space_key        bigint NOT NULL,
    occurred_at      timestamptz NOT NULL,
    tries            integer NOT NULL DEFAULT 0,
    statement_id     text NOT NULL,
    PRIMARY KEY (trace_id, statement_id)
);

-- How many requests in a row the query history has shown a credential nothing of a warehouse, or with * has failed.
CREATE TABLE history_misses (
    connection_id   text NOT NULL REFERENCES connections ON DELETE CASCADE,
    warehouse_id    text NOT NULL,
    credential_hash bytea NOT NULL,
    misses          integer NOT NULL,
    missed_at       timestamptz NOT NULL,
    PRIMARY KEY (connection_id, warehouse_id)
);

-- The three tables below are a run's checkpoint, and are emptied when it ends.
CREATE TABLE run_checkpoints (
    run_id  text PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    planned boolean NOT NULL DEFAULT false,
    -- The newest turn that a backfill had to leave because it was unfinished.
    newest_skipped_at timestamptz
);

CREATE TABLE run_listings (
    run_id     text NOT NULL REFERENCES run_checkpoints ON DELETE CASCADE,
    space_key  bigint NOT NULL,
    state      text NOT NULL DEFAULT 'pending',
    started_at timestamptz,
    page_token text NOT NULL DEFAULT '',
    newest_at  timestamptz,
    walk       boolean NOT NULL DEFAULT false,
    unordered  boolean NOT NULL DEFAULT false,
    error      text NOT NULL DEFAULT '',
    PRIMARY KEY (run_id, space_key)
);

CREATE TABLE run_reads (
    run_id           text NOT NULL,
    conversation_key bigint NOT NULL,
    active_at        timestamptz NOT NULL,
    -- A backfill's read met a passing failure, and waits until all the others are done.
    set_aside        boolean NOT NULL DEFAULT false,
    PRIMARY KEY (conversation_key, run_id)
);
CREATE INDEX run_reads_in_order ON run_reads (run_id, set_aside, active_at DESC);

-- == The trace table and the audit log ==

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

-- == Coverage ==

CREATE TABLE coverage (
    space_key bigint PRIMARY KEY REFERENCES spaces,
    state     text NOT NULL,
    remedy    text NOT NULL,
    since     timestamptz NOT NULL,
    -- When the state turns to sync_failing unless a sync makes progress first. Null while that cannot happen.
    stale_at  timestamptz,
    -- The start of the 24 hours of evidence behind the state.
    evidence_from timestamptz
);

CREATE TABLE coverage_changes (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    space_key bigint NOT NULL REFERENCES spaces,
    state     text NOT NULL,
    remedy    text NOT NULL,
    since     timestamptz NOT NULL
);
CREATE INDEX coverage_changes_by_space ON coverage_changes (space_key, id);

-- The view reads the database's clock, because it must notice that the service is down.
CREATE VIEW genie_coverage AS
SELECT s.workspace_id, s.space_id, s.title, s.registration,
       CASE WHEN v.stale_at < now() THEN 'sync_failing' ELSE v.state END AS state,
       CASE WHEN v.stale_at < now() THEN v.stale_at ELSE v.since END AS since,
       CASE WHEN v.stale_at < now() THEN 'Scheduled syncs have stopped. Check that genietrail is running.'
            ELSE v.remedy END AS remedy,
       c.sync_paused, p.last_synced_at,
       CASE WHEN p.complete_from IS NOT NULL THEN greatest(
           p.complete_from, horizon(k.expired_before, k.retention_seconds, now()), n.expired_before) END AS complete_from,
       p.complete_as_of, s.project_id
FROM spaces s
JOIN connections c ON c.id = s.connection_id
JOIN coverage v ON v.space_key = s.key
LEFT JOIN space_progress p ON p.space_key = s.key
LEFT JOIN privacy_settings k ON k.project_id = s.project_id
LEFT JOIN turn_counts n ON n.workspace_id = s.workspace_id AND n.space_id = s.space_id;
