-- +goose Up

CREATE TABLE checks (
    id         integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    project_id text NOT NULL REFERENCES projects,
    name       text NOT NULL,
    kind       text NOT NULL,
    enabled    boolean NOT NULL,
    settings   jsonb NOT NULL,
    UNIQUE (project_id, name)
);

-- One row per trace. All else that is derived from a trace hangs on it, so deleting it deletes that too.
-- It holds no evidence: that is worked out from the trace when it is read.
CREATE TABLE check_results (
    trace_id    uuid PRIMARY KEY,
    occurred_at timestamptz NOT NULL,
    -- The trace's updated_at. A verdict on another version is dropped.
    version     timestamptz NOT NULL,
    private     boolean NOT NULL,
    project_id  text NOT NULL,
    -- Ids of checks. A check that is in neither list has given no verdict.
    passed      integer[] NOT NULL,
    failed      integer[] NOT NULL
);
CREATE INDEX check_results_by_project ON check_results (project_id, occurred_at);

-- What there is to review: a row for each failed check, and one named 'comment' for a turn with comments.
CREATE TABLE findings (
    trace_id     uuid NOT NULL REFERENCES check_results ON DELETE CASCADE,
    occurred_at  timestamptz NOT NULL,
    question_key bigint NOT NULL,
    -- A hash of the asker, to count people by.
    person       bigint NOT NULL,
    -- It says something of a private trace's answer or rows.
    admins_only  boolean NOT NULL,
    project_id   text NOT NULL,
    name         text NOT NULL,
    PRIMARY KEY (trace_id, name)
);
CREATE INDEX findings_by_name ON findings (name, occurred_at, trace_id);
CREATE INDEX findings_by_question ON findings (project_id, question_key, person) INCLUDE (occurred_at, name, admins_only);

-- Checking that waits for the import to commit, a row per batch.
CREATE TABLE check_backlog (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    task      text NOT NULL,
    trace_ids uuid[] NOT NULL,
    due_at    timestamptz NOT NULL
);

-- How far a run over history has got.
CREATE TABLE check_run_cursors (
    run_id      text PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    occurred_at timestamptz NOT NULL,
    trace_id    uuid NOT NULL
);

CREATE TABLE judge (
    only_row      boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    enabled       boolean NOT NULL DEFAULT false,
    -- The URL and the key, sealed.
    endpoint      bytea,
    model         text NOT NULL DEFAULT '',
    sample_rate   double precision NOT NULL DEFAULT 0.1,
    daily_cap     integer NOT NULL DEFAULT 500,
    send_rows     boolean NOT NULL DEFAULT false,
    counted_day   timestamptz NOT NULL DEFAULT 'epoch',
    requests      integer NOT NULL DEFAULT 0,
    failures      integer NOT NULL DEFAULT 0,
    paused_until  timestamptz NOT NULL DEFAULT 'epoch',
    last_error    text
);
INSERT INTO judge DEFAULT VALUES;

-- What a model said of a trace or, while due_at is set, is yet to be asked.
CREATE TABLE judgements (
    trace_id    uuid NOT NULL REFERENCES check_results ON DELETE CASCADE,
    check_id    integer NOT NULL REFERENCES checks ON DELETE CASCADE,
    -- Of what is judged, so that a new rating does not pay for a new request.
    digest      bigint NOT NULL,
    occurred_at timestamptz NOT NULL,
    due_at      timestamptz,
    attempts    integer NOT NULL DEFAULT 0,
    reason      text NOT NULL DEFAULT '',
    topic       text,
    PRIMARY KEY (trace_id, check_id)
);
CREATE INDEX judgements_due ON judgements (occurred_at) WHERE due_at IS NOT NULL;
CREATE INDEX judgements_by_check ON judgements (check_id, occurred_at);

CREATE TABLE review_marks (
    project_id   text NOT NULL REFERENCES projects,
    question_key bigint NOT NULL,
    handled_at   timestamptz NOT NULL,
    handled_by   text NOT NULL,
    note         text NOT NULL,
    PRIMARY KEY (project_id, question_key)
);

CREATE INDEX traces_by_error ON traces (error_type, occurred_at) WHERE error_type IS NOT NULL;
CREATE INDEX traces_openers ON traces (project_id, question_key, sql_shape, occurred_at) WHERE NOT follow_up AND sql_shape IS NOT NULL;

-- A row for each verdict of a check that is on. Those on private traces are for roles that may read the traces anyway.
CREATE VIEW genie_checks AS
SELECT r.trace_id, r.project_id, r.occurred_at AS asked_at, c.name,
       CASE WHEN c.id = ANY (r.failed) THEN 'fail' ELSE 'pass' END::text AS result,
       (c.kind NOT IN ('built_in', 'expression'))::boolean AS model_judged
FROM check_results r
JOIN checks c ON c.project_id = r.project_id AND c.enabled AND (c.id = ANY (r.failed) OR c.id = ANY (r.passed))
WHERE NOT r.private OR has_table_privilege('traces'::regclass, 'SELECT');
