package trace_test

import (
	"testing"

	"github.com/genietrail/genietrail/internal/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }
