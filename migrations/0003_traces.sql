-- +goose Up

-- == Traces ==

CREATE EXTENSION IF NOT EXISTS pg_trgm;

-- No foreign keys: projects are never deleted, and a check per row would slow the import.
CREATE TABLE traces (
    -- Derived from source, workspace, space, conversation and message, so a turn cannot be stored twice.
    id                uuid PRIMARY KEY,
    -- asked_at, or the best stand-in when Genie gave no time. It orders and filters; it is never shown.
    occurred_at       timestamptz NOT NULL,
    asked_at          timestamptz,
    imported_at       timestamptz NOT NULL,
    updated_at        timestamptz NOT NULL,
    latency_ms        bigint,
    -- Shared by near-identical questions.
    question_key      bigint NOT NULL,
    -- Shared by turns whose last query is the same but for its literals.
    sql_shape         bigint,
    tokens            bigint,
    cost              double precision,
    query_count       integer NOT NULL,
    partial           boolean NOT NULL,
    empty_result      boolean NOT NULL,
    follow_up         boolean NOT NULL,
    private           boolean NOT NULL,
    deleted_at_source boolean NOT NULL,
    rows_expired      boolean NOT NULL DEFAULT false,
    masked            boolean NOT NULL DEFAULT false,
    source            text NOT NULL,
    workspace_id      text NOT NULL,
    space_id          text,
    conversation_id   text NOT NULL,
    message_id        text NOT NULL,
    project_id        text NOT NULL,
    pipeline_id       text NOT NULL,
    user_id           text,
    status            text NOT NULL,
    rating            text,
    error_type        text,
    model             text,
    outcome           text,
    channel           text,
    scheduled_task_id text,
    continues_id      uuid,
    gaps              jsonb NOT NULL,
    agent_name        text NOT NULL,
    question          text NOT NULL,
    answer            text,
    error             text,
    rating_comment    text,
    -- JSON null until they have been read.
    comments          jsonb NOT NULL,
    -- What reports count and filters find: see internal/trace/labels.go.
    labels            text[] NOT NULL DEFAULT '{}',
    -- The question, the SQL and the answer, folded for matching.
    search_text       text NOT NULL
);
CREATE INDEX traces_newest ON traces (occurred_at, id);
CREATE INDEX traces_by_space ON traces (space_id, occurred_at, id);
CREATE INDEX traces_by_project ON traces (project_id, occurred_at, id);
CREATE INDEX traces_by_user ON traces (user_id, occurred_at, id);
CREATE INDEX traces_by_conversation ON traces (conversation_id);
CREATE INDEX traces_by_question ON traces (question_key, occurred_at);
CREATE INDEX traces_continuing ON traces (continues_id) WHERE continues_id IS NOT NULL;
CREATE INDEX traces_by_sql ON traces (sql_shape, occurred_at) WHERE sql_shape IS NOT NULL;
-- For queries on genie_turns, which shows asked_at.
CREATE INDEX traces_by_asked_at ON traces (asked_at);
CREATE INDEX traces_by_latency ON traces (latency_ms);
CREATE INDEX traces_without_query ON traces (occurred_at, id) WHERE query_count = 0;
CREATE INDEX traces_partial ON traces (occurred_at, id) WHERE partial;
CREATE INDEX traces_rated ON traces (rating, occurred_at, id) WHERE rating IS NOT NULL;
CREATE INDEX traces_not_completed ON traces (status, occurred_at, id) WHERE status <> 'COMPLETED';
CREATE INDEX traces_by_error ON traces (error_type, occurred_at) WHERE error_type IS NOT NULL;
CREATE INDEX traces_openers ON traces (project_id, question_key, sql_shape, occurred_at) WHERE NOT follow_up AND sql_shape IS NOT NULL;
CREATE INDEX traces_deleted_at_source ON traces (project_id) WHERE deleted_at_source;
CREATE INDEX traces_commented ON traces (occurred_at, id) WHERE comments @> '[{}]';
-- With the week and the filters' values beside the text, a search fetches only the rows that may be on its page.
-- internal/trace/conditions.go repeats the two expressions.
CREATE INDEX traces_search ON traces USING gin (
    search_text gin_trgm_ops,
    (ARRAY[date_bin('7 days', occurred_at, '2001-01-01 00:00Z')]),
    (array_remove(ARRAY[workspace_id, project_id, space_id, user_id, source, status, rating, error_type,
                        CASE WHEN partial THEN 'partial' END, CASE WHEN empty_result THEN 'empty_result' END] || labels, NULL))
);

-- Apart from traces, so that lists never touch result rows.
CREATE TABLE trace_steps (
    trace_id  uuid PRIMARY KEY,
    -- About the memory that loading the trace takes.
    bytes     integer NOT NULL,
    steps     json NOT NULL,
    telemetry json
);

CREATE TABLE turn_counts (
    workspace_id text NOT NULL,
    -- For a turn of no space, its source and its agent's name, with a slash between them.
    space_id     text NOT NULL,
    turns        bigint NOT NULL,
    -- Just after the newest turn that retention deleted. It holds even once the space feeds another project.
    expired_before timestamptz,
    PRIMARY KEY (workspace_id, space_id)
);

CREATE TABLE people (
    workspace_id text NOT NULL,
    user_id      text NOT NULL,
    name         text,
    look_up_at   timestamptz NOT NULL,
    PRIMARY KEY (user_id, workspace_id)
);
CREATE INDEX people_by_name ON people (lower(name));

-- The views keep a private trace's answer and rows from whoever may not read the tables beneath, as Trace.Redact does
-- from a viewer.
CREATE VIEW genie_turns AS
SELECT t.id AS trace_id, t.source, t.workspace_id, t.space_id, t.conversation_id, t.message_id,
       t.project_id, t.pipeline_id, t.user_id, p.name AS user_name, t.question,
       CASE WHEN NOT t.private OR has_table_privilege('traces'::regclass, 'SELECT') THEN t.answer END AS answer, t.status,
       t.error_type, t.error, t.asked_at, t.latency_ms, t.query_count, t.empty_result, t.rating,
       CASE WHEN NOT t.private OR has_table_privilege('traces'::regclass, 'SELECT') THEN t.rating_comment END AS rating_comment,
       CASE WHEN NOT t.private OR has_table_privilege('traces'::regclass, 'SELECT') THEN nullif(t.comments, 'null') END AS comments,
       t.follow_up, t.question_key, t.sql_shape,
       t.partial, t.gaps, t.private, t.deleted_at_source, t.model, t.tokens, t.cost, t.imported_at, t.updated_at,
       t.agent_name, t.outcome, t.channel, t.scheduled_task_id, t.continues_id, t.rows_expired, t.masked
FROM traces t
LEFT JOIN people p USING (workspace_id, user_id);

CREATE VIEW genie_steps AS
SELECT t.id AS trace_id, 0::bigint AS position, 'agent' AS type, t.agent_name AS name,
       jsonb_build_object('question', t.question) AS input,
       jsonb_strip_nulls(jsonb_build_object('text',
           CASE WHEN NOT t.private OR has_table_privilege('traces'::regclass, 'SELECT') THEN t.answer END)) AS output,
       t.latency_ms AS duration_ms, NULL::bigint AS queue_ms, NULL::bigint AS read_bytes
FROM traces t
UNION ALL
SELECT s.trace_id, e.position, e.step ->> 'type', e.step ->> 'name',
       CASE WHEN w.withheld THEN (e.step -> 'input')::jsonb - 'arguments' ELSE (e.step -> 'input')::jsonb END,
       CASE WHEN w.withheld THEN '{"gap": "withheld"}' ELSE (e.step -> 'output')::jsonb END,
       (e.step ->> 'duration_ms')::bigint, (e.step ->> 'queue_ms')::bigint, (e.step ->> 'read_bytes')::bigint
FROM trace_steps s
JOIN traces t ON t.id = s.trace_id,
LATERAL (SELECT t.private AND NOT has_table_privilege('traces'::regclass, 'SELECT') AS withheld) w,
json_array_elements(s.steps) WITH ORDINALITY AS e (step, position);

-- == Privacy ==

-- A project without a row keeps everything as it came. The row whose project_id is empty is copied to each new project.
CREATE TABLE privacy_settings (
    project_id             text PRIMARY KEY,
    -- 0 is for ever.
    retention_seconds      bigint NOT NULL DEFAULT 0,
    rows_retention_seconds bigint NOT NULL DEFAULT 0,
    mask_sensitive         boolean NOT NULL DEFAULT false,
    follow_deletions       boolean NOT NULL DEFAULT false,
    -- Turns, and rows, from before these times expired under earlier settings, and stay gone.
    expired_before         timestamptz NOT NULL DEFAULT '0001-01-01 00:00Z',
    rows_expired_before    timestamptz NOT NULL DEFAULT '0001-01-01 00:00Z',
    -- Stored turns from before this time have lost their rows.
    rows_dropped_before    timestamptz NOT NULL DEFAULT '0001-01-01 00:00Z',
    -- Stored turns from this time on are still to be masked.
    unmasked_from          timestamptz
);

-- A row for each id and each address of an erased person, as a digest: see internal/trace/rules.go.
CREATE TABLE erasures (
    digest    bytea PRIMARY KEY,
    id        text NOT NULL,
    erased_at timestamptz NOT NULL,
    -- What could not be found out about the person.
    caveat    text NOT NULL
);

-- Erased turns that came as spans, since a span that is read again, or late, may not say whose it is. Other turns are here while held.
CREATE TABLE erased_traces (
    trace_id uuid PRIMARY KEY,
    -- It was stored before its source named the person, and is still to be deleted.
    held     boolean NOT NULL
);
CREATE INDEX erased_traces_held ON erased_traces (trace_id) WHERE held;

-- What was asked before the horizon has expired.
CREATE FUNCTION horizon(expired_before timestamptz, retention_seconds bigint, at timestamptz) RETURNS timestamptz
LANGUAGE sql STABLE AS $$ SELECT greatest(expired_before, at - make_interval(secs => nullif(retention_seconds, 0))) $$;

-- == Insights ==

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
