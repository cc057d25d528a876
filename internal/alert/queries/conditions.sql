-- name: TroubledConnections :many
SELECT c.id, c.name, c.status, (c.credential = '')::boolean AS credential_lost,
       ARRAY(SELECT s.project_id FROM spaces s WHERE s.connection_id = c.id AND s.registration = 'registered')::text[] AS project_ids
FROM connections c WHERE c.status <> 'ok' ORDER BY c.id;

-- name: SpacesAwaitingApproval :many
SELECT c.id AS connection_id, c.name AS connection_name, s.workspace_id, s.space_id, s.title
FROM spaces s JOIN connections c ON c.id = s.connection_id
WHERE s.registration = 'awaiting_approval' ORDER BY lower(s.title), s.key;

-- name: UncoveredSpaces :many
-- A gap is recent if it lies in a turn or conversation that no backfill can have added, and that is not old.
SELECT c.id AS connection_id, c.name AS connection_name, s.workspace_id, s.space_id, s.title, s.project_id::text, v.state,
       (p.list_error IS NOT NULL)::boolean AS list_failed,
       (v.state = 'sync_failing' AND EXISTS (
           SELECT FROM (SELECT r.finished_at FROM runs r WHERE r.connection_id = c.id AND r.kind = 'sync' ORDER BY r.position DESC LIMIT 1) latest
           WHERE latest.finished_at IS NULL OR latest.finished_at > v.since))::boolean AS sync_tried,
       (v.state IN ('chat_sharing_disabled', 'partial_data') AND (
           coalesce(p.failing_conversations, 0) > 0
           OR EXISTS (SELECT FROM traces t WHERE t.space_id = s.space_id AND t.workspace_id = s.workspace_id AND t.partial AND t.occurred_at >= w.start)
           OR EXISTS (SELECT FROM conversations x WHERE x.space_key = s.key AND x.refused AND NOT x.deleted AND x.created_at >= w.start)
       ))::boolean AS recent_gap
FROM spaces s
JOIN connections c ON c.id = s.connection_id
JOIN coverage v ON v.space_key = s.key
LEFT JOIN space_progress p ON p.space_key = s.key
CROSS JOIN LATERAL (SELECT greatest(@recent::timestamptz, s.registered_at - make_interval(secs => c.initial_reach_seconds)) AS start) w
WHERE s.registration = 'registered' AND v.state <> 'monitoring_active'
ORDER BY lower(s.title), s.key;

-- name: CheckRates :many
-- Only a backfill adds turns from before a space's initial reach, so those never count. While none of a project's
-- spaces can be read, its window stands still, or the failures would age out and seem mended.
SELECT p.id AS project_id, p.name AS project_name, k.name AS check_name, bool_or(reach.read_until IS NOT NULL)::boolean AS unread,
       (sum(g.turns) FILTER (WHERE k.id = ANY (g.failed)))::bigint AS failed, sum(g.turns)::bigint AS checked
FROM projects p
LEFT JOIN (
    SELECT s.project_id, max(s.registered_at - make_interval(secs => c.initial_reach_seconds)) AS start,
           CASE WHEN bool_and(v.state IN ('authentication_error', 'missing_can_manage', 'sync_failing')) THEN max(x.last_synced_at) END AS read_until
    FROM spaces s JOIN connections c ON c.id = s.connection_id JOIN coverage v ON v.space_key = s.key JOIN space_progress x ON x.space_key = s.key
    WHERE s.registration = 'registered' GROUP BY s.project_id) reach ON reach.project_id = p.id
CROSS JOIN LATERAL (
    SELECT r.passed, r.failed, count(*) AS turns FROM check_results r
    WHERE r.project_id = p.id
      AND r.occurred_at >= greatest(coalesce(reach.read_until, @now::timestamptz) - make_interval(secs => @window_seconds::float8), reach.start)
    GROUP BY r.passed, r.failed) g
JOIN checks k ON k.project_id = p.id AND k.enabled AND k.id = ANY (g.passed || g.failed)
GROUP BY p.id, k.name HAVING bool_or(k.id = ANY (g.failed))
ORDER BY k.name, lower(p.name), p.id;

-- name: IsCheckOn :one
SELECT EXISTS (SELECT FROM checks WHERE name = @name AND project_id = ANY (sqlc.arg(project_ids)::text[]) AND enabled);

-- name: CheckNames :many
SELECT DISTINCT name FROM checks ORDER BY name;

-- name: FailingTables :many
SELECT c.id, c.name,
       ARRAY(SELECT p.project_id FROM product_projects p WHERE p.source <> 'gateway' OR p.name = ANY (t.services))::text[] AS project_ids
FROM trace_tables t JOIN connections c ON c.id = t.connection_id WHERE t.error IS NOT NULL ORDER BY c.id;
