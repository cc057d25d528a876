-- name: Totals :many
-- One statement, so that the figures are of one moment. It reads no table that holds a row for each turn, except through
-- an index of what still waits.
WITH synced AS (
    -- A space counts from when it was registered or its schedule resumed, if that is later than its last sync.
    SELECT 'spaces' AS origin, greatest(p.last_synced_at, s.registered_at, c.sync_scheduled_at) AS synced_at,
           coalesce(p.complete_as_of, s.registered_at) AS complete_as_of
    FROM spaces s JOIN connections c ON c.id = s.connection_id LEFT JOIN space_progress p ON p.space_key = s.key
    WHERE s.registration = 'registered' AND s.visible AND s.can_manage IS NOT FALSE AND NOT c.sync_paused
    UNION ALL
    SELECT 'trace_tables', t.progress_at, coalesce(t.complete_as_of, t.progress_at) FROM trace_tables t WHERE t.connection_id IS NOT NULL)
SELECT 'spaces'::text AS gauge, (CASE WHEN v.stale_at < sqlc.arg(now)::timestamptz THEN 'sync_failing' ELSE v.state END)::text AS label,
       count(*)::float8 AS value
FROM coverage v JOIN spaces s ON s.key = v.space_key WHERE s.connection_id IS NOT NULL GROUP BY 2
UNION ALL SELECT 'connections', c.status, count(*) FROM connections c GROUP BY 2
UNION ALL SELECT 'trace_tables', CASE WHEN t.error IS NULL THEN 'ok' ELSE 'error' END, count(*)
          FROM trace_tables t WHERE t.connection_id IS NOT NULL GROUP BY 2
UNION ALL SELECT 'destinations', CASE WHEN d.paused THEN 'paused' WHEN d.failing_since IS NULL THEN 'ok' ELSE 'failing' END, count(*)
          FROM destinations d GROUP BY 2
UNION ALL SELECT 'turns', CASE WHEN n.space_id LIKE '%/%' THEN split_part(n.space_id, '/', 1) ELSE 'genie_space' END, sum(n.turns)
          FROM turn_counts n GROUP BY 2
UNION ALL SELECT 'sync_age_seconds', y.origin, extract(epoch FROM sqlc.arg(now)::timestamptz - min(y.synced_at)) FROM synced y GROUP BY 2
UNION ALL SELECT 'completeness_lag_seconds', y.origin, extract(epoch FROM sqlc.arg(now)::timestamptz - min(y.complete_as_of)) FROM synced y GROUP BY 2
UNION ALL SELECT 'backlog', 'runs', count(*) FROM runs r WHERE r.state IN ('queued', 'running')
UNION ALL SELECT 'backlog', 'conversations', count(*) FROM run_reads d
          WHERE d.run_id IN (SELECT r.id FROM runs r WHERE r.state IN ('queued', 'running'))
UNION ALL SELECT 'backlog', 'checks', coalesce(sum(cardinality(b.trace_ids)), 0) FROM check_backlog b
UNION ALL SELECT 'backlog', 'judgements', count(*) FROM judgements j WHERE j.due_at IS NOT NULL
UNION ALL SELECT 'backlog', 'exports', count(*) FROM exports e WHERE e.pending
UNION ALL SELECT 'backlog', 'alert_deliveries', count(*) FROM alert_deliveries a WHERE a.state = 'pending';
