-- name: AddDelivery :one
INSERT INTO alert_deliveries (channel_id, message, state, created_at, next_attempt_at, leased_until)
VALUES (@channel_id, @message, @state, @now, @now, @now) RETURNING *;

-- name: ClaimDeliveries :many
-- Only the oldest pending message of a channel can be claimed, which keeps the order. Those of a channel whose URL was lost wait.
UPDATE alert_deliveries d SET leased_until = @leased_until
FROM alert_channels c
WHERE c.id = d.channel_id AND c.secrets <> '' AND d.id IN (
    SELECT x.id FROM alert_deliveries x
    WHERE x.state = 'pending' AND x.next_attempt_at <= @now AND x.leased_until <= @now
      AND NOT EXISTS (SELECT FROM alert_deliveries e WHERE e.channel_id = x.channel_id AND e.state = 'pending' AND e.position < x.position)
    FOR UPDATE SKIP LOCKED)
RETURNING sqlc.embed(d), sqlc.embed(c);

-- name: RecordAttempt :one
-- A message that was dropped while its attempt was under way does not become pending again.
UPDATE alert_deliveries
SET state = CASE WHEN @state::text = 'pending' THEN state ELSE @state END, attempts = attempts + 1, last_error = @last_error,
    last_attempt_at = @now::timestamptz, leased_until = @now::timestamptz, next_attempt_at = @next_attempt_at
WHERE id = @id RETURNING *;

-- name: HastenDeliveries :exec
UPDATE alert_deliveries SET next_attempt_at = @now WHERE channel_id = @channel_id AND state = 'pending';

-- name: DropDeliveries :exec
UPDATE alert_deliveries SET state = 'failed', last_error = coalesce(last_error, 'the channel was switched off')
WHERE channel_id = @channel_id AND state = 'pending';

-- name: ListDeliveries :many
SELECT * FROM alert_deliveries
WHERE (@channel_id::text = '' OR channel_id = @channel_id) AND position < @before
ORDER BY position DESC LIMIT @size;

-- name: PruneDeliveries :execrows
DELETE FROM alert_deliveries WHERE id IN (
    SELECT d.id FROM alert_deliveries d WHERE d.state <> 'pending' AND d.created_at < @before LIMIT @size FOR UPDATE SKIP LOCKED);
