version: "2"

run:
  build-tags: [integration, bench]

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
    - depguard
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

    # The floors of docs/architecture.md. Each rule denies a floor's own packages and those above it; the $ leaves a
    # package free to import its own subpackages. Commands are the top floor, and Go lets nobody import them.
    depguard:
      rules:
        test-helpers:
          list-mode: lax
          files: ["!$test", "!${config-path}/bench/**", "!**/*test/*.go"]
          deny:
            - { pkg: github.com/genietrail/genietrail/internal/postgres/pgtest, desc: it is for tests }
        simulated-workspace:
          list-mode: lax
          files: ["!$test", "!${config-path}/bench/**", "!**/*test/*.go", "!${config-path}/cmd/**", "!${config-path}/internal/fakeworkspace/**"]
          deny:
            - { pkg: github.com/genietrail/genietrail/internal/fakeworkspace, desc: only commands and tests may use it }
        independent-simulation:
          list-mode: lax
          files: ["!$test", "${config-path}/internal/fakeworkspace/**"]
          deny:
            - { pkg: github.com/genietrail/genietrail/connector, desc: a shared type would hide a mistake in the wire format }
        floor-0:
          list-mode: lax
          files:
            - "!$test"
            - ${config-path}/internal/page/**
            - ${config-path}/internal/parse/**
            - ${config-path}/internal/problem/**
            - ${config-path}/migrations/**
          deny:
            - { pkg: github.com/genietrail/genietrail/connector$, desc: &floors "import only from lower floors" }
            - { pkg: github.com/genietrail/genietrail/policy$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/jobs$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/pace$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/postgres$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/secret$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/sensitive$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/inventory$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/trace$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/sync$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/coverage$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/check$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/insight$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/alert$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/export$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/app$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/api$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/console$, desc: *floors }
        floor-1:
          list-mode: lax
          files:
            - "!$test"
            - ${config-path}/connector/**
            - ${config-path}/policy/**
            - ${config-path}/internal/jobs/**
            - ${config-path}/internal/pace/**
            - ${config-path}/internal/postgres/**
            - ${config-path}/internal/secret/**
            - ${config-path}/internal/sensitive/**
            - "!**/pgtest/**"
          deny:
            - { pkg: github.com/genietrail/genietrail/connector$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/policy$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/jobs$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/pace$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/postgres$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/secret$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/sensitive$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/inventory$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/trace$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/sync$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/coverage$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/check$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/insight$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/alert$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/export$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/app$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/api$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/console$, desc: *floors }
        floor-2:
          list-mode: lax
          files:
            - "!$test"
            - ${config-path}/inventory/**
            - ${config-path}/internal/trace/**
          deny:
            - { pkg: github.com/genietrail/genietrail/inventory$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/trace$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/sync$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/coverage$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/check$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/insight$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/alert$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/export$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/app$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/api$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/console$, desc: *floors }
        floor-3:
          list-mode: lax
          files:
            - "!$test"
            - ${config-path}/sync/**
            - ${config-path}/coverage/**
            - ${config-path}/internal/check/**
            - ${config-path}/internal/insight/**
            - ${config-path}/internal/alert/**
            - ${config-path}/internal/export/**
          deny:
            - { pkg: github.com/genietrail/genietrail/sync$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/coverage$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/check$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/insight$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/alert$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/export$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/app$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/api$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/console$, desc: *floors }
        floor-4:
          list-mode: lax
          files:
            - "!$test"
            - ${config-path}/internal/app/**
          deny:
            - { pkg: github.com/genietrail/genietrail/internal/app$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/api$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/console$, desc: *floors }
        floor-5:
          list-mode: lax
          files:
            - "!$test"
            - ${config-path}/internal/api/**
            - ${config-path}/internal/console/**
          deny:
            - { pkg: github.com/genietrail/genietrail/internal/api$, desc: *floors }
            - { pkg: github.com/genietrail/genietrail/internal/console$, desc: *floors }
