-- +goose Up

CREATE TABLE tokens (
    id           text PRIMARY KEY DEFAULT gen_random_uuid()::text,
    hash         bytea NOT NULL UNIQUE,
    name         text NOT NULL,
    role         text NOT NULL,
    project_ids  text[] NOT NULL,
    created_at   timestamptz NOT NULL,
    last_used_at timestamptz
);

-- A console session, or a one-time link to one. It stands for a token and is worth nothing once that token is gone.
CREATE TABLE sessions (
    hash       bytea PRIMARY KEY,
    token_hash bytea NOT NULL,
    is_link    boolean NOT NULL,
    expires_at timestamptz NOT NULL
);

CREATE TABLE audit_log (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at       timestamptz NOT NULL,
    actor    text NOT NULL,
    token_id text,
    address  text,
    action   text NOT NULL,
    target   text NOT NULL,
    detail   text NOT NULL
);
