-- name: LockConnection :exec
SELECT pg_advisory_xact_lock(1, hashtext(@id::text));

-- name: ShareConnection :exec
SELECT pg_advisory_xact_lock_shared(1, hashtext(@id::text));

-- name: ListConnections :many
SELECT sqlc.embed(c), sqlc.embed(w)
FROM connections c JOIN workspaces w ON w.id = c.workspace_id
WHERE (@id::text = '' OR c.id = @id)
ORDER BY c.created_at, c.id;

-- name: ConnectionRevision :one
SELECT revision FROM connections WHERE id = @id;

-- name: FindWorkspace :one
SELECT w.ignore_rules, c.id AS connection_id, c.name
FROM workspaces w LEFT JOIN connections c ON c.workspace_id = w.id
WHERE w.id = @id;

-- name: IsDisconnected :one
SELECT EXISTS (SELECT FROM workspaces w WHERE w.host = @host AND NOT EXISTS (SELECT FROM connections c WHERE c.workspace_id = w.id));

-- name: SaveWorkspace :exec
INSERT INTO workspaces (id, host, ignore_rules) VALUES (@id, @host, @ignore_rules)
ON CONFLICT (id) DO UPDATE SET host = excluded.host, ignore_rules = excluded.ignore_rules;

-- name: SaveConnection :exec
INSERT INTO connections (
    id, workspace_id, name, credential, auth_type, policy, default_policy_project_id,
    scan_schedule, scan_paused, sync_schedule, sync_paused, initial_reach_seconds, overlap_seconds, revisit_max_seconds,
    revisit_budget, max_requests_per_second, result_rows, status, last_error, next_scan_at, next_sync_at,
    sync_scheduled_at, created_at)
VALUES (
    @id, @workspace_id, @name, @credential, @auth_type, @policy, @default_policy_project_id,
    @scan_schedule, @scan_paused, @sync_schedule, @sync_paused, @initial_reach_seconds, @overlap_seconds, @revisit_max_seconds,
    @revisit_budget, @max_requests_per_second, @result_rows, @status, @last_error, @next_scan_at, @next_sync_at,
    @sync_scheduled_at, @created_at)
ON CONFLICT (id) DO UPDATE
SET name = @name, credential = @credential, auth_type = @auth_type, policy = @policy,
    default_policy_project_id = @default_policy_project_id, scan_schedule = @scan_schedule, scan_paused = @scan_paused,
    sync_schedule = @sync_schedule, sync_paused = @sync_paused, initial_reach_seconds = @initial_reach_seconds,
    overlap_seconds = @overlap_seconds, revisit_max_seconds = @revisit_max_seconds, revisit_budget = @revisit_budget,
    max_requests_per_second = @max_requests_per_second, result_rows = @result_rows, status = @status, last_error = @last_error,
    next_scan_at = @next_scan_at, next_sync_at = @next_sync_at, sync_scheduled_at = @sync_scheduled_at,
    revision = connections.revision + 1;

-- name: BumpRevision :exec
UPDATE connections SET revision = revision + 1 WHERE id = @id;

-- name: DeleteConnection :exec
DELETE FROM connections WHERE id = @id;

-- name: SetStatus :exec
UPDATE connections SET status = @status, last_error = @last_error WHERE id = @id;

-- name: LoseCredential :exec
UPDATE connections SET status = @status, last_error = sqlc.arg(last_error)::text, revision = revision + 1 WHERE id = @id;

-- name: SetScanned :exec
UPDATE connections SET last_scan_at = @at::timestamptz, chat_sharing = @chat_sharing WHERE id = @id;

-- name: SetSynced :exec
UPDATE connections SET last_sync_at = @at::timestamptz WHERE id = @id;

-- name: DueConnections :many
SELECT id FROM connections WHERE NOT scan_paused AND next_scan_at <= @now OR NOT sync_paused AND next_sync_at <= @now;

-- name: SetNextRuns :exec
UPDATE connections SET next_scan_at = @next_scan_at, next_sync_at = @next_sync_at WHERE id = @id;

-- name: ScanBy :exec
UPDATE connections SET next_scan_at = least(next_scan_at, sqlc.arg(latest)::timestamptz) WHERE id = @id;
