-- In the arrays below, the time 0001-01-01 stands for null.

-- name: AddConversations :exec
INSERT INTO conversations (space_key, conversation_id, mode, created_at, first_seen_at, listed_at, active_at)
SELECT @space_key, id, mode, created_at, @listed_at::timestamptz, @listed_at::timestamptz, least(created_at, @listed_at::timestamptz)
FROM (SELECT unnest(@ids::text[]) AS id, unnest(@modes::text[]) AS mode,
             nullif(unnest(@created::timestamptz[]), '0001-01-01 00:00:00Z') AS created_at) listed
ORDER BY id
ON CONFLICT (space_key, conversation_id) DO NOTHING;

-- name: MarkListed :exec
-- A deleted conversation that is listed again counts as unread.
UPDATE conversations
SET listed_at = greatest(listed_at, @listed_at::timestamptz), deleted = false,
    tried_at = CASE WHEN NOT deleted THEN tried_at END, read_at = CASE WHEN NOT deleted THEN read_at END,
    revision = revision + deleted::integer
WHERE key IN (
    SELECT c.key FROM conversations c
    WHERE c.key = ANY (ARRAY(
        SELECT (SELECT k.key FROM conversations k WHERE k.space_key = @space_key AND k.conversation_id = id) FROM unnest(@ids::text[]) id))
      AND (c.deleted OR c.listed_at < @older_than)
    ORDER BY c.key FOR NO KEY UPDATE);

-- name: RetryRefused :exec
UPDATE conversations SET retry_at = @now::timestamptz
WHERE key IN (
    SELECT c.key FROM conversations c WHERE c.space_key = ANY (@space_keys::bigint[]) AND c.refused AND NOT c.deleted
    ORDER BY c.key FOR NO KEY UPDATE);

-- name: LockConversations :many
SELECT key, revision FROM conversations WHERE key = ANY (@keys::bigint[]) ORDER BY key FOR NO KEY UPDATE;

-- name: GetConversation :one
SELECT * FROM conversations WHERE key = @key;

-- name: SaveConversations :exec
UPDATE conversations c
SET revision = c.revision + 1, mode = u.mode, active_at = u.active_at, tried_by_run = u.tried_by_run,
    tried_at = nullif(u.tried_at, '0001-01-01 00:00:00Z'), read_at = nullif(u.read_at, '0001-01-01 00:00:00Z'),
    retry_since = nullif(u.retry_since, '0001-01-01 00:00:00Z'), retry_at = nullif(u.retry_at, '0001-01-01 00:00:00Z'),
    failures = u.failures, last_error = u.last_error, unfinished = u.unfinished, has_traces = u.has_traces,
    refused = u.refused, deleted = u.deleted
FROM (SELECT unnest(@keys::bigint[]) AS key, unnest(@modes::text[]) AS mode, unnest(@active_at::timestamptz[]) AS active_at,
             unnest(@tried_by_run::text[]) AS tried_by_run,
             unnest(@tried_at::timestamptz[]) AS tried_at, unnest(@read_at::timestamptz[]) AS read_at,
             unnest(@retry_since::timestamptz[]) AS retry_since, unnest(@retry_at::timestamptz[]) AS retry_at,
             unnest(@failures::integer[]) AS failures, unnest(@last_errors::text[]) AS last_error,
             unnest(@unfinished::boolean[]) AS unfinished, unnest(@has_traces::boolean[]) AS has_traces,
             unnest(@refused::boolean[]) AS refused, unnest(@deleted::boolean[]) AS deleted) u
WHERE c.key = u.key AND c.key = ANY (@keys::bigint[]);

-- name: LastFailure :one
SELECT coalesce((
    SELECT 'conversation ' || conversation_id || ': ' || last_error FROM conversations
    WHERE space_key = ANY (@space_keys::bigint[]) AND last_error <> '' ORDER BY retry_since DESC LIMIT 1), '')::text;
