-- name: LockBudget :one
-- Returns no row when the connection has gone.
WITH locked AS (
    INSERT INTO request_budgets (connection_id)
    SELECT k.id FROM connections k WHERE k.id = @connection_id
    ON CONFLICT (connection_id) DO UPDATE SET rate = request_budgets.rate
    RETURNING *)
SELECT l.next_slot_at, l.paused_until, l.rate,
       l.refused_rate, l.proven_rate, l.strain, l.refused_at, l.accepted, l.pause_ms, l.heeded_at,
       c.max_requests_per_second AS ceiling, clock_timestamp()::timestamptz AS now
FROM locked l JOIN connections c ON c.id = l.connection_id;

-- name: SaveBudget :exec
UPDATE request_budgets
SET next_slot_at = @next_slot_at, paused_until = @paused_until, rate = @rate,
    refused_rate = @refused_rate, proven_rate = @proven_rate, strain = @strain, refused_at = @refused_at,
    accepted = @accepted, pause_ms = @pause_ms, heeded_at = @heeded_at
WHERE connection_id = @connection_id;

-- name: DeleteBudget :exec
DELETE FROM request_budgets WHERE connection_id = @connection_id;
