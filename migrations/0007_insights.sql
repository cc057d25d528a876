-- +goose Up

-- What insights need of each turn, packed by week: a million turns are read as some thousand rows.
CREATE TABLE insight_blocks (
    week         timestamptz NOT NULL,
    project_id   text NOT NULL,
    workspace_id text NOT NULL,
    space_id     text,
    source       text NOT NULL,
    turns        bytea NOT NULL,
    -- A line for each of those turns, with tabs between its labels.
    labels       text NOT NULL
);
ALTER TABLE insight_blocks ALTER turns SET STORAGE EXTERNAL;
CREATE INDEX insight_blocks_by_week ON insight_blocks (week, project_id);

-- The weeks of a project whose blocks are out of date. It has no key, so that writers never wait for each other.
CREATE TABLE insight_changes (
    week       timestamptz NOT NULL,
    project_id text NOT NULL
);

-- internal/insight/block.go reads this layout.
-- +goose StatementBegin
CREATE FUNCTION insight_pack(week timestamptz, project text)
RETURNS TABLE (workspace_id text, space_id text, source text, turns bytea, labels text) LANGUAGE sql STABLE AS $$
    SELECT t.workspace_id, t.space_id, t.source, string_agg(
        timestamptz_send(t.occurred_at) || int8send(t.question_key)
        || int8send(coalesce(hashtextextended(nullif(t.user_id, '') COLLATE "C", 0), 0))
        || int4send(least(coalesce(t.latency_ms, -1), 2147483647)::int)
        || set_byte('\x00', 0, (t.status = 'FAILED')::int + 2 * (t.rating IS NOT NULL)::int + 4 * ((t.rating = 'down') IS TRUE)::int
                               + 8 * (t.query_count > 0)::int + 16 * t.empty_result::int + 32 * t.follow_up::int), ''),
        string_agg(array_to_string(t.labels, E'\t'), E'\n')
    FROM traces t
    WHERE t.project_id = project AND t.occurred_at >= week AND t.occurred_at < week + interval '168 hours'
    GROUP BY 1, 2, 3
$$;
-- +goose StatementEnd

-- Triggers, so that whatever adds, changes or deletes a trace is followed without having to know of insights.
-- +goose StatementBegin
CREATE FUNCTION insight_note_changes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO insight_changes (week, project_id)
    SELECT DISTINCT date_bin('7 days', occurred_at, '2001-01-01 00:00Z'), project_id FROM changed;
    RETURN NULL;
END
$$;
-- +goose StatementEnd
CREATE TRIGGER insight_added AFTER INSERT ON traces REFERENCING NEW TABLE AS changed EXECUTE FUNCTION insight_note_changes();
CREATE TRIGGER insight_deleted AFTER DELETE ON traces REFERENCING OLD TABLE AS changed EXECUTE FUNCTION insight_note_changes();
CREATE TRIGGER insight_updated_from AFTER UPDATE ON traces REFERENCING OLD TABLE AS changed EXECUTE FUNCTION insight_note_changes();
CREATE TRIGGER insight_updated_to AFTER UPDATE ON traces REFERENCING NEW TABLE AS changed EXECUTE FUNCTION insight_note_changes();
