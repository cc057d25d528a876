-- name: ListFacts :many
-- The evidence is a space's turns and refused conversations, in the 24 hours up to the newest of them.
SELECT s.key, p.last_synced_at, p.progress_at, p.list_error, p.list_error_at,
       coalesce(p.failing_conversations, 0)::bigint AS failing_conversations,
       coalesce(w.start, 'epoch')::timestamptz AS evidence_from,
       t.turns::bigint, t.partial::bigint, t.withheld::bigint, r.refused::bigint,
       v.state, v.remedy, v.since, v.stale_at, v.evidence_from AS stored_evidence_from
FROM spaces s
LEFT JOIN space_progress p ON p.space_key = s.key
LEFT JOIN coverage v ON v.space_key = s.key
CROSS JOIN LATERAL (
    SELECT greatest(
        (SELECT max(x.occurred_at) FROM traces x WHERE x.space_id = s.space_id AND x.workspace_id = s.workspace_id),
        (SELECT max(coalesce(c.created_at, c.first_seen_at)) FROM conversations c WHERE c.space_key = s.key AND c.refused AND NOT c.deleted)
    ) - interval '24 hours' AS start OFFSET 0) w
CROSS JOIN LATERAL (
    -- Rows that Databricks had dropped before the space was registered are history that a backfill found, and no fault.
    SELECT count(*) AS turns,
           count(*) FILTER (WHERE x.partial AND (x.occurred_at >= s.registered_at - interval '168 hours'
                                                 OR x.gaps @? '$[*] ? (@.reason != "expired")')) AS partial,
           count(*) FILTER (WHERE x.gaps @> '[{"reason": "withheld"}]') AS withheld
    FROM traces x WHERE x.space_id = s.space_id AND x.workspace_id = s.workspace_id AND x.occurred_at >= w.start) t
CROSS JOIN LATERAL (
    SELECT count(*) AS refused FROM conversations c
    WHERE c.space_key = s.key AND c.refused AND NOT c.deleted AND coalesce(c.created_at, c.first_seen_at) >= w.start) r
WHERE s.connection_id = @connection_id::text;

-- name: SaveCoverage :exec
-- In the arrays, the time 0001-01-01 stands for null.
WITH fresh AS (
    SELECT unnest(@space_keys::bigint[]) AS space_key, unnest(@states::text[]) AS state, unnest(@remedies::text[]) AS remedy,
           unnest(@since::timestamptz[]) AS since,
           nullif(unnest(@stale_at::timestamptz[]), '0001-01-01 00:00:00Z') AS stale_at,
           nullif(unnest(@evidence_from::timestamptz[]), '0001-01-01 00:00:00Z') AS evidence_from),
changes AS (
    INSERT INTO coverage_changes (space_key, state, remedy, since)
    SELECT f.space_key, f.state, f.remedy, f.since
    FROM fresh f LEFT JOIN coverage v USING (space_key) WHERE v.state IS DISTINCT FROM f.state)
INSERT INTO coverage (space_key, state, remedy, since, stale_at, evidence_from)
SELECT space_key, state, remedy, since, stale_at, evidence_from FROM fresh
ON CONFLICT (space_key) DO UPDATE
SET state = excluded.state, remedy = excluded.remedy, since = excluded.since, stale_at = excluded.stale_at,
    evidence_from = excluded.evidence_from;

-- name: StaleConnections :many
SELECT DISTINCT s.connection_id::text FROM coverage v JOIN spaces s ON s.key = v.space_key
WHERE v.stale_at < @at::timestamptz AND s.connection_id IS NOT NULL;

-- name: ListCoverage :many
SELECT s.key, v.state, v.remedy, v.since, v.evidence_from, p.last_synced_at, p.complete_from, p.complete_as_of,
       greatest(horizon(k.expired_before, k.retention_seconds, sqlc.arg(now)::timestamptz), n.expired_before, '0001-01-01 00:00Z')::timestamptz AS kept_from,
       coalesce(n.turns, 0)::bigint AS turns, coalesce(p.conversations, 0)::bigint AS conversations,
       coalesce(p.agent_conversations, 0)::bigint AS agent_conversations,
       coalesce(p.unread_conversations, 0)::bigint AS unread_conversations
FROM spaces s
JOIN coverage v ON v.space_key = s.key
LEFT JOIN space_progress p ON p.space_key = s.key
LEFT JOIN turn_counts n ON n.workspace_id = s.workspace_id AND n.space_id = s.space_id
LEFT JOIN privacy_settings k ON k.project_id = s.project_id
WHERE s.key = ANY (@space_keys::bigint[]);

-- name: ListChanges :many
SELECT id, state, remedy, since FROM coverage_changes WHERE space_key = @space_key AND id < @before ORDER BY id DESC LIMIT @size;

-- name: ListProductFacts :many
-- The evidence is a product's turns in the 24 hours up to its newest one, less those that may still have been running.
SELECT p.source, p.name, p.project_id, (t.connection_id IS NULL)::boolean AS turned_off,
       greatest(t.complete_from, horizon(k.expired_before, k.retention_seconds, sqlc.arg(now)::timestamptz))::timestamptz AS complete_from,
       t.schedule, t.progress_at, t.complete_as_of, t.error_cause, t.error,
       t.error_at, t.ratings_error, n.turns::bigint AS turns, coalesce(w.start, 'epoch')::timestamptz AS evidence_from,
       (SELECT count(*) FROM traces x
        WHERE x.partial AND x.project_id = p.project_id AND x.space_id IS NULL AND (t.all_workspaces OR x.workspace_id = t.workspace_id)
          AND x.occurred_at >= w.start
          AND (x.asked_at IS NOT NULL OR x.occurred_at < t.complete_as_of - make_interval(secs => sqlc.arg(longest_turn)::float8))) AS partial
FROM trace_tables t
JOIN product_projects p ON p.source <> 'gateway' OR p.name = ANY (t.services)
LEFT JOIN privacy_settings k ON k.project_id = p.project_id
CROSS JOIN LATERAL (
    SELECT coalesce(sum(c.turns), 0) AS turns FROM turn_counts c
    WHERE c.space_id = p.source || '/' || p.name AND (t.all_workspaces OR c.workspace_id = t.workspace_id)) n
CROSS JOIN LATERAL (
    SELECT (SELECT x.occurred_at FROM traces x
            WHERE n.turns > 0 AND x.project_id = p.project_id AND (t.all_workspaces OR x.workspace_id = t.workspace_id)
            ORDER BY x.occurred_at DESC LIMIT 1) - interval '24 hours' AS start OFFSET 0) w
WHERE t.workspace_id = sqlc.arg(workspace_id)::text
ORDER BY p.source DESC, p.name;

-- name: PruneChanges :execrows
-- A change goes once the state that it began has long ended, so the one that began the present state always stays.
DELETE FROM coverage_changes WHERE id IN (
    SELECT c.id FROM coverage_changes c
    WHERE c.since < @before
      AND (SELECT n.since FROM coverage_changes n WHERE n.space_key = c.space_key AND n.id > c.id ORDER BY n.id LIMIT 1) < @before
    LIMIT @size FOR UPDATE SKIP LOCKED);
