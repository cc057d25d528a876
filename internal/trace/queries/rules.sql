-- name: ShareRules :exec
SELECT pg_advisory_xact_lock_shared('erasures'::regclass::oid::bigint);

-- name: LockRules :exec
SELECT pg_advisory_xact_lock('erasures'::regclass::oid::bigint);

-- name: AnyRule :one
SELECT (EXISTS (SELECT FROM privacy_settings) OR EXISTS (SELECT FROM erasures))::boolean;

-- name: ListProjectRules :many
SELECT project_id, mask_sensitive, follow_deletions,
       horizon(expired_before, retention_seconds, sqlc.arg(now)::timestamptz)::timestamptz AS kept_from,
       horizon(rows_expired_before, rows_retention_seconds, sqlc.arg(now)::timestamptz)::timestamptz AS rows_from
FROM privacy_settings;

-- name: ListExpiredSpaces :many
SELECT workspace_id, space_id, expired_before::timestamptz AS expired_before FROM turn_counts WHERE expired_before IS NOT NULL;

-- name: ListErasures :many
SELECT digest, erased_at FROM erasures;

-- name: ListErasedTraces :many
SELECT trace_id FROM erased_traces WHERE trace_id = ANY (@ids::uuid[]);

-- name: AddErasedTraces :exec
INSERT INTO erased_traces (trace_id, held)
SELECT e.id, t.id IS NOT NULL FROM unnest(@ids::uuid[]) AS e (id) LEFT JOIN traces t ON t.id = e.id
WHERE t.id IS NOT NULL OR e.id = ANY (@span_ids::uuid[]) ORDER BY 1
ON CONFLICT DO NOTHING;

-- name: NoteErased :exec
WITH done AS (
    DELETE FROM erased_traces e USING traces t WHERE t.id = e.trace_id AND t.id = ANY (@ids::uuid[]) AND t.space_id IS NOT NULL)
INSERT INTO erased_traces (trace_id, held)
SELECT id, false FROM traces WHERE id = ANY (@ids::uuid[]) AND space_id IS NULL
ON CONFLICT (trace_id) DO UPDATE SET held = false;

-- name: SubtractTurnCounts :exec
UPDATE turn_counts c
SET turns = c.turns - g.turns,
    expired_before = greatest(c.expired_before, CASE WHEN sqlc.arg(expired)::boolean THEN g.newest + interval '1 microsecond' END)
FROM (SELECT t.workspace_id, coalesce(t.space_id, t.source || '/' || t.agent_name) AS space_id, count(*) AS turns, max(t.occurred_at) AS newest
      FROM traces t WHERE t.id = ANY (@ids::uuid[]) GROUP BY 1, 2) g
WHERE c.workspace_id = g.workspace_id AND c.space_id = g.space_id;

-- name: ListAskersOf :many
SELECT DISTINCT user_id::text FROM traces WHERE id = ANY (@ids::uuid[]) AND user_id IS NOT NULL;

-- name: ForgetPeople :exec
-- The newest turn is looked for, since the index is full of the old ones that were just deleted.
DELETE FROM people p WHERE p.user_id = ANY (@user_ids::text[]) AND (
    SELECT t.id FROM traces t WHERE t.user_id = p.user_id AND t.workspace_id = p.workspace_id ORDER BY t.occurred_at DESC LIMIT 1) IS NULL;
