-- +goose Up

CREATE TABLE coverage (
    space_key bigint PRIMARY KEY REFERENCES spaces,
    state     text NOT NULL,
    remedy    text NOT NULL,
    since     timestamptz NOT NULL,
    -- When the state turns to sync_failing unless a sync makes progress first. Null while that cannot happen.
    stale_at  timestamptz,
    -- The start of the 24 hours of evidence behind the state.
    evidence_from timestamptz
);

CREATE TABLE coverage_changes (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    space_key bigint NOT NULL REFERENCES spaces,
    state     text NOT NULL,
    remedy    text NOT NULL,
    since     timestamptz NOT NULL
);
CREATE INDEX coverage_changes_by_space ON coverage_changes (space_key, id);
