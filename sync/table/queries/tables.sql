-- name: GetTable :one
SELECT * FROM trace_tables WHERE connection_id = sqlc.arg(connection_id)::text;

-- name: GetWorkspaceTable :one
SELECT * FROM trace_tables WHERE workspace_id = @workspace_id;

-- name: SaveTable :exec
-- Other rows than before are read from the start of the reach again. That costs little, as unchanged hours are skipped.
INSERT INTO trace_tables AS t (workspace_id, connection_id, table_name, warehouse_id, schedule, services, all_workspaces,
                               progress_at, next_read_at, complete_from, ratings_from)
VALUES (@workspace_id, sqlc.arg(connection_id)::text, @table_name, @warehouse_id, @schedule, @services, @all_workspaces,
        @now, @next_read_at, @complete_from, @complete_from)
ON CONFLICT (workspace_id) DO UPDATE
SET connection_id = excluded.connection_id, table_name = excluded.table_name, warehouse_id = excluded.warehouse_id,
    schedule = excluded.schedule, services = excluded.services, all_workspaces = excluded.all_workspaces,
    progress_at = excluded.progress_at, next_read_at = excluded.next_read_at, error_cause = NULL, error = NULL, error_at = NULL,
    complete_as_of = CASE WHEN (t.table_name, t.services, t.all_workspaces) = (excluded.table_name, excluded.services, excluded.all_workspaces)
                          THEN t.complete_as_of END;

-- name: TurnOff :exec
UPDATE trace_tables SET connection_id = NULL WHERE connection_id = sqlc.arg(connection_id)::text;

-- name: DueTables :many
SELECT c.id FROM trace_tables t JOIN connections c ON c.id = t.connection_id WHERE NOT c.sync_paused AND t.next_read_at <= @now;

-- name: SetNextRead :exec
UPDATE trace_tables SET next_read_at = @next_read_at WHERE workspace_id = @workspace_id;

-- name: SetRead :exec
UPDATE trace_tables
SET complete_as_of = greatest(complete_as_of, sqlc.arg(started_at)::timestamptz), progress_at = @now,
    error_cause = NULL, error = NULL, error_at = NULL
WHERE workspace_id = @workspace_id;

-- name: SetFailed :exec
UPDATE trace_tables SET error_cause = sqlc.arg(cause)::text, error = sqlc.arg(error)::text, error_at = coalesce(error_at, sqlc.arg(now)::timestamptz)
WHERE workspace_id = @workspace_id;

-- name: SetRatingsRead :exec
-- It leaves alone the time if another run has stored spans in the meantime.
UPDATE trace_tables SET ratings_error = NULL, ratings_from = CASE WHEN ratings_round = @round THEN @next_from ELSE ratings_from END
WHERE workspace_id = @workspace_id;

-- name: SetRatingsFailed :exec
UPDATE trace_tables SET ratings_error = sqlc.arg(error)::text WHERE workspace_id = @workspace_id;

-- name: ExtendReach :exec
UPDATE trace_tables SET complete_from = least(complete_from, @reach) WHERE workspace_id = @workspace_id AND complete_from <= @until;

-- name: ListHours :many
SELECT hour, spans, last_record FROM trace_table_hours WHERE workspace_id = @workspace_id AND hour >= @since;

-- name: SaveHours :exec
-- The ratings of turns that have only now arrived are to be read again.
WITH ratings AS (
    UPDATE trace_tables t
    SET ratings_from = least(t.ratings_from, (sqlc.arg(hours)::timestamptz[])[1]), ratings_round = t.ratings_round + 1, progress_at = @now
    WHERE t.workspace_id = @workspace_id)
INSERT INTO trace_table_hours (workspace_id, hour, spans, last_record)
SELECT @workspace_id, unnest(sqlc.arg(hours)::timestamptz[]), unnest(sqlc.arg(spans)::bigint[]), unnest(sqlc.arg(last_records)::text[])
ON CONFLICT (workspace_id, hour) DO UPDATE SET spans = excluded.spans, last_record = excluded.last_record;

-- name: LockTraces :exec
-- One lock for all tables, since two connections may name the same one.
SELECT pg_advisory_xact_lock(2, 0);

-- name: ListProductProjects :many
SELECT * FROM product_projects;

-- name: AddProductProject :exec
INSERT INTO product_projects (source, name, project_id, pipeline_id) VALUES (@source, @name, @project_id, @pipeline_id);
