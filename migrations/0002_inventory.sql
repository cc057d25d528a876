-- +goose Up

-- == Projects, connections and spaces ==

CREATE TABLE projects (
    id         text PRIMARY KEY DEFAULT gen_random_uuid()::text,
    name       text NOT NULL,
    created_at timestamptz NOT NULL
);

CREATE TABLE pipelines (
    id         text PRIMARY KEY DEFAULT gen_random_uuid()::text,
    project_id text NOT NULL REFERENCES projects,
    name       text NOT NULL,
    created_at timestamptz NOT NULL,
    UNIQUE (project_id, name)
);

-- A workspace outlives its connection. One without a connection was disconnected by a person.
CREATE TABLE workspaces (
    id           text PRIMARY KEY,
    host         text NOT NULL,
    ignore_rules text NOT NULL
);

CREATE TABLE connections (
    id                        text PRIMARY KEY DEFAULT gen_random_uuid()::text,
    workspace_id              text NOT NULL UNIQUE REFERENCES workspaces,
    name                      text NOT NULL,
    credential                bytea NOT NULL,
    auth_type                 text NOT NULL,
    policy                    text NOT NULL,
    default_policy_project_id text REFERENCES projects,
    scan_schedule             text NOT NULL,
    scan_paused               boolean NOT NULL,
    sync_schedule             text NOT NULL,
    sync_paused               boolean NOT NULL,
    initial_reach_seconds     bigint NOT NULL,
    overlap_seconds           bigint NOT NULL,
    revisit_max_seconds       bigint NOT NULL,
    revisit_budget            integer NOT NULL,
    max_requests_per_second   double precision NOT NULL,
    result_rows               integer NOT NULL,
    -- Grows with each change that work in progress must take up.
    revision                  bigint NOT NULL DEFAULT 1,
    status                    text NOT NULL DEFAULT 'ok',
    last_error                text,
    chat_sharing              boolean,
    next_scan_at              timestamptz NOT NULL,
    next_sync_at              timestamptz NOT NULL,
    -- When the sync schedule was last set or resumed; no sync before it counts as missed.
    sync_scheduled_at         timestamptz NOT NULL,
    last_scan_at              timestamptz,
    last_sync_at              timestamptz,
    created_at                timestamptz NOT NULL
);

-- Disconnecting blanks what Databricks told us and keeps what people decided.
CREATE TABLE spaces (
    key           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    workspace_id  text NOT NULL REFERENCES workspaces,
    space_id      text NOT NULL,
    connection_id text REFERENCES connections,
    title         text NOT NULL,
    description   text NOT NULL,
    warehouse_id  text NOT NULL,
    can_manage    boolean,
    visible       boolean NOT NULL,
    registration  text NOT NULL,
    matching_rule text NOT NULL DEFAULT '',
    opted_out     boolean NOT NULL DEFAULT false,
    registered_at timestamptz,
    project_id    text REFERENCES projects,
    pipeline_id   text REFERENCES pipelines,
    UNIQUE (workspace_id, space_id)
);
CREATE INDEX spaces_by_connection ON spaces (connection_id);

-- Each configuration that a scan has seen in a registered space. Like the traces that name it, it outlives a disconnect.
CREATE TABLE space_versions (
    space_key bigint NOT NULL REFERENCES spaces,
    number    bigint NOT NULL,
    seen_at   timestamptz NOT NULL,
    hash      text NOT NULL,
    -- Against the version before. Not jsonb, which refuses some text.
    changes   json NOT NULL,
    content   text NOT NULL,
    PRIMARY KEY (space_key, number)
);

-- When Databricks last answered a request for a space's configuration, and the update_time that the space then had.
CREATE TABLE configuration_checks (
    space_key   bigint PRIMARY KEY REFERENCES spaces,
    update_time text NOT NULL,
    checked_at  timestamptz NOT NULL
);

-- The state behind a connection's request ceiling. It changes many times a second and is worth nothing after a crash.
CREATE UNLOGGED TABLE request_budgets (
    connection_id text PRIMARY KEY,
    next_slot_at  timestamptz NOT NULL DEFAULT 'epoch',
    paused_until  timestamptz NOT NULL DEFAULT 'epoch',
    rate          double precision NOT NULL DEFAULT 0,
    -- What the 429s have shown of the workspace's own limit.
    refused_rate  double precision NOT NULL DEFAULT 0,
    proven_rate   double precision NOT NULL DEFAULT 0,
    strain        double precision NOT NULL DEFAULT 0,
    refused_at    timestamptz NOT NULL DEFAULT 'epoch',
    accepted      double precision NOT NULL DEFAULT 0,
    pause_ms      bigint NOT NULL DEFAULT 0,
    heeded_at     timestamptz NOT NULL DEFAULT 'epoch'
);
