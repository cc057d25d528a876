-- +goose Up

-- A project without a row keeps everything as it came. The row whose project_id is empty is copied to each new project.
CREATE TABLE privacy_settings (
    project_id             text PRIMARY KEY,
    -- 0 is for ever.
    retention_seconds      bigint NOT NULL DEFAULT 0,
    rows_retention_seconds bigint NOT NULL DEFAULT 0,
    mask_sensitive         boolean NOT NULL DEFAULT false,
    follow_deletions       boolean NOT NULL DEFAULT false,
    -- Turns, and rows, from before these times expired under earlier settings, and stay gone.
    expired_before         timestamptz NOT NULL DEFAULT '0001-01-01 00:00Z',
    rows_expired_before    timestamptz NOT NULL DEFAULT '0001-01-01 00:00Z',
    -- Stored turns from before this time have lost their rows.
    rows_dropped_before    timestamptz NOT NULL DEFAULT '0001-01-01 00:00Z',
    -- Stored turns from this time on are still to be masked.
    unmasked_from          timestamptz
);

-- A row for each id and each address of an erased person, as a digest: see internal/trace/rules.go.
CREATE TABLE erasures (
    digest    bytea PRIMARY KEY,
    id        text NOT NULL,
    erased_at timestamptz NOT NULL,
    -- What could not be found out about the person.
    caveat    text NOT NULL
);

-- Erased turns that came as spans. A span that is read again, or late, may not say whose it is.
CREATE TABLE erased_traces (
    trace_id uuid PRIMARY KEY,
    -- Its first spans were stored before one named the person, and are still to be deleted.
    held     boolean NOT NULL
);
CREATE INDEX erased_traces_held ON erased_traces (trace_id) WHERE held;

CREATE INDEX traces_deleted_at_source ON traces (project_id) WHERE deleted_at_source;

-- What was asked before the horizon has expired.
CREATE FUNCTION horizon(expired_before timestamptz, retention_seconds bigint, at timestamptz) RETURNS timestamptz
LANGUAGE sql STABLE AS $$ SELECT greatest(expired_before, at - make_interval(secs => nullif(retention_seconds, 0))) $$;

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
