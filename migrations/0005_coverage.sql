-- +goose Up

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
       c.sync_paused, p.last_synced_at, p.complete_from, p.complete_as_of, s.project_id
FROM spaces s
JOIN connections c ON c.id = s.connection_id
JOIN coverage v ON v.space_key = s.key
LEFT JOIN space_progress p ON p.space_key = s.key;
