-- name: LockBudget :one
-- Returns no row when the connection has gone.
WITH locked AS (
    INSERT INTO request_budgets (connection_id, next_slot_at, paused_until, throttled_at, rate, refused_rate)
    SELECT k.id, 'epoch', 'epoch', 'epoch', 0, 0 FROM connections k WHERE k.id = @connection_id
    ON CONFLICT (connection_id) DO UPDATE SET rate = request_budgets.rate
    RETURNING *)
SELECT l.next_slot_at, l.paused_until, l.throttled_at, l.rate, l.refused_rate,
       c.max_requests_per_second AS ceiling, clock_timestamp()::timestamptz AS now
FROM locked l JOIN connections c ON c.id = l.connection_id;

-- name: SaveBudget :exec
UPDATE request_budgets
SET next_slot_at = @next_slot_at, paused_until = @paused_until, throttled_at = @throttled_at,
    rate = @rate, refused_rate = @refused_rate
WHERE connection_id = @connection_id;

-- name: DeleteBudget :exec
DELETE FROM request_budgets WHERE connection_id = @connection_id;
