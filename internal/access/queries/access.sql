-- name: LockTokenNames :exec
SELECT pg_advisory_xact_lock(4, 0);

-- name: CreateToken :one
INSERT INTO tokens (hash, name, role, project_ids, created_at) VALUES (@hash, @name, @role, @project_ids, @now) RETURNING *;

-- name: UnknownProjects :many
SELECT wanted::text FROM unnest(@ids::text[]) AS wanted WHERE wanted NOT IN (SELECT id FROM projects);

-- name: ListTokens :many
SELECT * FROM tokens ORDER BY created_at, id;

-- name: FindToken :one
SELECT * FROM tokens WHERE hash = @hash;

-- name: TouchToken :exec
UPDATE tokens SET last_used_at = @now::timestamptz WHERE id = @id;

-- name: DeleteToken :one
DELETE FROM tokens WHERE id = @id RETURNING name;

-- name: CreateSession :exec
INSERT INTO sessions (hash, token_hash, is_link, expires_at) VALUES (@hash, @token_hash, @is_link, @expires_at);

-- name: FindSession :one
SELECT token_hash FROM sessions WHERE hash = @hash AND NOT is_link AND expires_at > @now;

-- name: TakeLink :one
DELETE FROM sessions WHERE hash = @hash AND is_link AND expires_at > @now RETURNING token_hash;

-- name: DeleteSession :exec
DELETE FROM sessions WHERE hash = @hash;

-- name: PruneSessions :execrows
DELETE FROM sessions WHERE hash IN (SELECT s.hash FROM sessions s WHERE s.expires_at <= @now LIMIT @size FOR UPDATE SKIP LOCKED);

-- name: AddAuditEntry :exec
INSERT INTO audit_log (at, actor, token_id, address, action, target, detail) VALUES (@at, @actor, @token_id, @address, @action, @target, @detail);

-- name: ListAuditEntries :many
SELECT * FROM audit_log WHERE id < @before ORDER BY id DESC LIMIT @size;
