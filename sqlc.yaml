# Each package keeps its own queries, and gets a private package of generated code.
version: "2"
overrides:
  go:
    overrides:
      - { db_type: timestamptz, go_type: time.Time }
      - { db_type: timestamptz, nullable: true, go_type: { type: Time, import: time, pointer: true } }
      - { db_type: uuid, go_type: github.com/google/uuid.UUID }
sql:
  - &package
    engine: postgresql
    schema: migrations
    queries: inventory/queries
    gen:
      go: &go
        out: inventory/internal/db
        package: db
        sql_package: pgx/v5
        emit_pointers_for_null_types: true
        omit_unused_structs: true
        omit_sqlc_version: true
        query_parameter_limit: 3
  - { <<: *package, queries: sync/queries, gen: { go: { <<: *go, out: sync/internal/db } } }
  - { <<: *package, queries: coverage/queries, gen: { go: { <<: *go, out: coverage/internal/db } } }
  - { <<: *package, queries: internal/jobs/queries, gen: { go: { <<: *go, out: internal/jobs/internal/db } } }
  - { <<: *package, queries: internal/trace/queries, gen: { go: { <<: *go, out: internal/trace/internal/db } } }
  - { <<: *package, queries: internal/insight/queries, gen: { go: { <<: *go, out: internal/insight/internal/db } } }
  - { <<: *package, queries: internal/check/queries, gen: { go: { <<: *go, out: internal/check/internal/db } } }
  - { <<: *package, queries: internal/pace/queries, gen: { go: { <<: *go, out: internal/pace/internal/db } } }
  - { <<: *package, queries: internal/access/queries, gen: { go: { <<: *go, out: internal/access/internal/db } } }
  - { <<: *package, queries: sync/table/queries, gen: { go: { <<: *go, out: sync/table/internal/db } } }
  - { <<: *package, queries: internal/alert/queries, gen: { go: { <<: *go, out: internal/alert/internal/db } } }
  - { <<: *package, queries: internal/privacy/queries, gen: { go: { <<: *go, out: internal/privacy/internal/db } } }
  - { <<: *package, queries: internal/export/queries, gen: { go: { <<: *go, out: internal/export/internal/db } } }
  - { <<: *package, queries: internal/metrics/queries, gen: { go: { <<: *go, out: internal/metrics/internal/db } } }
