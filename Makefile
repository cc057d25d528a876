SQLC_VERSION := 1.31.1
LINT_VERSION := 2.12.2

# A tool on the PATH is used if its version is ours; otherwise ours is built into .tools.
# $(call tool,name,version)
tool = $(if $(shell $(1) version 2>/dev/null | grep -Fw -e $(2) -e v$(2)),$(shell command -v $(1)),.tools/$(2)/$(1))
SQLC := $(call tool,sqlc,$(SQLC_VERSION))
LINT := $(call tool,golangci-lint,$(LINT_VERSION))

# Property tests draw the same cases each time. Give another seed to draw others.
RAPID_SEED ?= 1
export RAPID_SEED

.PHONY: bench build dist fit fuzz test test-all test-dist soak test-sdk test-mlflow test-spark lint generate tools

build:
	CGO_ENABLED=0 go build -trimpath -o bin/genietrail ./cmd/genietrail

# Release archives and their checksums. PLATFORMS=linux/amd64 builds one.
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
VERSION ?= $(shell git describe --tags --always --dirty)
DIST ?= dist
dist:
	PLATFORMS='$(PLATFORMS)' VERSION='$(VERSION)' DIST='$(DIST)' scripts/dist

# Needs only Go and an installed PostgreSQL: the tests start their own servers.
test:
	go test ./...

# Also needs PgBouncer, Chromium and promtool.
test-all:
	go test -tags integration ./...

# Runs the demo from an unpacked archive, and from go install of the last commit.
test-dist:
	go test -tags dist ./e2e -run TestDist -v -count=1

# Linux only. BENCH picks benchmarks, as in BENCH=FirstLoad or BENCH=Throttle/50; SCALE=0.1 shrinks them to a tenth.
BENCH ?= .
SCALE ?= 1
bench:
	BENCH_SCALE=$(SCALE) go test -tags bench -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 0 -p 1 ./bench/...

# Fuzzes one target after another. FUZZ picks targets, as in FUZZ=Spans. Left to itself, Go spends up to a minute shrinking
# each input that reaches new code, and fuzzes nothing meanwhile.
FUZZTIME ?= 15s
fuzz:
	@git grep -Eo '^func Fuzz[[:alnum:]]*$(FUZZ)[[:alnum:]]*' -- '*_test.go' | sed 's|/[^/]*:func||' | while read -r package target; do \
		echo "$$package $$target"; \
		go test "./$$package" -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x || exit; \
	done

# Fits the weights of the check of figures to its tuning cases. It takes about 9 minutes on two cores, and 6 GB.
fit:
	GOGC=40 go test -tags fit ./internal/check/grounded -run TestFit -v -count=1 -timeout 0

# The long soak. SEED chooses its traffic and faults.
soak:
	go test -tags integration ./e2e -run TestSoak -v -count=1 -timeout 0 -soak.rounds $(or $(ROUNDS),10) -soak.seed $(or $(SEED),1)

# SDK_PYTHON names a Python that has databricks-sdk.
test-sdk:
	go test -tags sdk ./e2e -run TestOfficialSDK -v -count=1

# SPARK_PYTHON names a Python that has pyspark 4.1. Java must be on the PATH.
test-spark:
	go test -tags spark ./sync/table -run TestRealSpark -v -count=1

# MLFLOW names the mlflow command.
test-mlflow:
	go test -tags mlflow ./internal/export -run TestMLflow -v -count=1 -timeout 30m

# A shared cache would replay another checkout's findings under that checkout's paths, where exclusions miss them.
lint: $(LINT)
	GOLANGCI_LINT_CACHE="$(CURDIR)/.tools/lint-cache" $(LINT) run

generate: $(SQLC)
	$(SQLC) generate
ifneq ($(shell find internal -name '*.templ'),)
	go tool templ generate -path internal
endif

tools: $(SQLC) $(LINT)

.tools/$(SQLC_VERSION)/sqlc:
	CGO_ENABLED=0 GOBIN="$(CURDIR)/$(@D)" go install github.com/sqlc-dev/sqlc/cmd/sqlc@v$(SQLC_VERSION)

.tools/$(LINT_VERSION)/golangci-lint:
ifneq ($(shell command -v micromamba),) # seconds, where building it takes minutes
	micromamba create -y -q -p "$(CURDIR)/$(@D)/env" -c conda-forge golangci-lint=$(LINT_VERSION)
	ln -sf env/bin/golangci-lint $@
else
	CGO_ENABLED=0 GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)
endif
