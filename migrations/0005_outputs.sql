-- +goose Up

-- == Checks and review ==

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

-- The conversations from which a turn was deleted, where the turns that stay would not show it.
CREATE TABLE thinned_conversations (
    -- A hash of the conversation's id.
    key       bigint PRIMARY KEY,
    -- When the first of the deleted turns was asked.
    lost_from timestamptz NOT NULL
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

-- A row for each verdict of a check that is on. Those on private traces are for roles that may read the traces anyway.
CREATE VIEW genie_checks AS
SELECT r.trace_id, r.project_id, r.occurred_at AS asked_at, c.name,
       CASE WHEN c.id = ANY (r.failed) THEN 'fail' ELSE 'pass' END::text AS result,
       (c.kind NOT IN ('built_in', 'expression'))::boolean AS model_judged
FROM check_results r
JOIN checks c ON c.project_id = r.project_id AND c.enabled AND (c.id = ANY (r.failed) OR c.id = ANY (r.passed))
WHERE NOT r.private OR has_table_privilege('traces'::regclass, 'SELECT');

-- == Alerts ==

CREATE TABLE alert_channels (
    id         text PRIMARY KEY DEFAULT gen_random_uuid()::text,
    name       text NOT NULL,
    kind       text NOT NULL,
    -- The part of the URL that may be shown. The whole of it is in secrets, sealed together with the signing secret.
    origin     text NOT NULL,
    secrets    bytea NOT NULL,
    enabled    boolean NOT NULL DEFAULT true,
    created_at timestamptz NOT NULL
);

CREATE TABLE alert_rules (
    id         text PRIMARY KEY DEFAULT gen_random_uuid()::text,
    position   bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    channel_id text NOT NULL REFERENCES alert_channels ON DELETE CASCADE,
    project_id text REFERENCES projects,
    kind       text NOT NULL,
    enabled    boolean NOT NULL,
    -- What only some kinds have: states, a check, a threshold and so on.
    settings   jsonb NOT NULL
);

-- An alert belongs to a channel, not to a rule, so that many rules which see one cause make one alert.
CREATE TABLE alerts (
    id         text PRIMARY KEY DEFAULT gen_random_uuid()::text,
    position   bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    channel_id text NOT NULL REFERENCES alert_channels ON DELETE CASCADE,
    kind       text NOT NULL,
    topic      text NOT NULL,
    state      text NOT NULL,
    rule_ids   text[] NOT NULL,
    summary    text NOT NULL,
    advice     text NOT NULL,
    path       text NOT NULL,
    -- The spaces, projects or connections that the alert still holds for, or last held for.
    subjects   jsonb NOT NULL,
    started_at timestamptz NOT NULL,
    grown_at   timestamptz NOT NULL,
    ended_at   timestamptz
);
CREATE INDEX alerts_open ON alerts (kind) WHERE ended_at IS NULL;
CREATE INDEX alerts_newest ON alerts (position);

-- The queue and the log in one.
CREATE TABLE alert_deliveries (
    id              text PRIMARY KEY DEFAULT 'msg_' || replace(gen_random_uuid()::text, '-', ''),
    position        bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    channel_id      text NOT NULL REFERENCES alert_channels ON DELETE CASCADE,
    message         jsonb NOT NULL,
    state           text NOT NULL,
    attempts        integer NOT NULL DEFAULT 0,
    created_at      timestamptz NOT NULL,
    next_attempt_at timestamptz NOT NULL,
    -- Until then, a replica is at work on an attempt.
    leased_until    timestamptz NOT NULL,
    last_attempt_at timestamptz,
    last_error      text
);
CREATE INDEX alert_deliveries_pending ON alert_deliveries (channel_id, position) WHERE state = 'pending';
CREATE INDEX alert_deliveries_by_channel ON alert_deliveries (channel_id, position);

-- == Destinations ==

CREATE TABLE destinations (
    id              text PRIMARY KEY,
    kind            text NOT NULL,
    name            text NOT NULL,
    -- The URL and the headers, sealed.
    address         bytea NOT NULL,
    project_id      text REFERENCES projects,
    settle_seconds  bigint NOT NULL,
    include_rows    boolean NOT NULL,
    paused          boolean NOT NULL,
    created_at      timestamptz NOT NULL,
    next_attempt_at timestamptz NOT NULL,
    failures        integer NOT NULL DEFAULT 0,
    failing_since   timestamptz,
    last_error      text,
    -- The requests that the receiver has rejected since it last took one.
    rejections      integer NOT NULL DEFAULT 0,
    last_sent_at    timestamptz,
    sent            bigint NOT NULL DEFAULT 0
);

-- A row is written in the transaction that stores its trace, so none is passed over, however late that commits.
CREATE TABLE exports (
    trace_id       uuid NOT NULL,
    destination_id text NOT NULL REFERENCES destinations ON DELETE CASCADE,
    queued_at      timestamptz NOT NULL,
    changed_at     timestamptz NOT NULL,
    version        integer NOT NULL DEFAULT 0,
    pending        boolean NOT NULL DEFAULT true,
    -- A part of the trace is still being retried.
    incomplete     boolean NOT NULL,
    -- A request that held the trace has left, and may have arrived.
    attempted      boolean NOT NULL DEFAULT false,
    sent           boolean NOT NULL DEFAULT false,
    -- A digest of the rating and its comment as they were sent.
    sent_rating    text NOT NULL DEFAULT '',
    rejection      text,
    PRIMARY KEY (trace_id, destination_id)
);
CREATE INDEX exports_pending ON exports (destination_id, changed_at) WHERE pending;
CREATE INDEX exports_rejected ON exports (destination_id, trace_id) WHERE rejection IS NOT NULL;

CREATE TABLE openlayer_pipelines (
    destination_id text NOT NULL REFERENCES destinations ON DELETE CASCADE,
    origin         text NOT NULL,
    pipeline_id    text NOT NULL,
    PRIMARY KEY (destination_id, origin)
);
