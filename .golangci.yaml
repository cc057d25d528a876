version: "2"

run:
  build-tags: [integration, bench, mlflow, sdk, spark, dist, fit]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign

  exclusions:
    presets: [std-error-handling] # unchecked Close, Remove and printing
    rules:
      # Tests talk to their own servers, and end with their process.
      - { path: _test\.go$, linters: [noctx, bodyclose] }
      # These list the words of many languages.
      - { path: grounded/(lexicon|topics)\.go$, linters: [misspell] }

  settings:
    errcheck:
      exclude-functions:
        - (github.com/jackc/pgx/v5.Tx).Rollback # deferred, it fails after every commit
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,*testing.B,testing.TB" }]
        - name: context-keys-type
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: time-equal
        - name: unexported-return
        - name: unreachable-code
        - name: var-declaration
