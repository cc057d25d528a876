//go:build sdk

package e2e

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/postgres/pgtest"
	"github.com/genietrail/genietrail/internal/servicetest"
	"github.com/genietrail/genietrail/inventory"
)

type space struct {
	ID          string `json:"space_id"`
	Title       string `json:"title"`
	Description string `json:"description"`
	WarehouseID string `json:"warehouse_id"`
}

// The fake and the connector were written from the same reading of the API. The SDK is a reading by its makers.
func TestOfficialSDKReadsWhatWeStore(t *testing.T) {
	w := newWorkspace(t, fake.Options{Switches: fake.Switches{Paging: fake.Paging{MaxSize: 3}, AgentAnswer: fake.AnswerInBoth}})
	estate := fake.NewEstate(w.Workspace, fake.EstateSpec{Spaces: 5, Conversations: 120, Days: 5, Users: 10})
	w.start(estate.Spaces[0], time.Hour) // has a NULL cell

	python := exec.Command(cmp.Or(os.Getenv("SDK_PYTHON"), "python3"), "testdata/read_with_sdk.py")
	python.Stderr, python.Env = os.Stderr, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "DATABRICKS_HOST=" + w.url, "DATABRICKS_AUTH_TYPE=oauth-m2m",
		"DATABRICKS_CLIENT_ID=" + fake.DefaultClientID, "DATABRICKS_CLIENT_SECRET=" + fake.DefaultClientSecret,
	}
	output, err := python.Output()
	if err != nil {
		t.Fatalf("SDK_PYTHON must name a Python with databricks-sdk (see docs/replicas.md): %v", err)
	}
	var sdk struct {
		Spaces []space
		Turns  []turn
	}
	must(t, json.Unmarshal(output, &sdk))
	if held := len(w.Truth().Turns); len(sdk.Turns) != held {
		t.Fatalf("the SDK read %d of %d turns", len(sdk.Turns), held)
	}
	for i, turn := range sdk.Turns { // SDK 0.102 has no field for a rating's comment
		sdk.Turns[i].RatingComment = w.Turn(turn.MessageID).Truth().RatingComment
	}

	database := store{t, pgtest.URL(t)}
	s := servicetest.Start(t, database.url)
	conn := w.connect(s, inventory.Input{})
	s.Await("the import ends", patience, s.Idle)
	var spaces page.List[space]
	s.Get(conn+"/spaces", &spaces)
	if diff := gocmp.Diff(sdk.Spaces, spaces.Items, cmpopts.SortSlices(func(a, b space) bool { return a.ID < b.ID })); diff != "" {
		t.Errorf("spaces (-SDK +ours):\n%s", diff)
	}
	if difference := database.difference(sdk.Turns); difference != "" {
		t.Errorf("turns (-SDK +ours): %s", difference)
	}
	t.Logf("compared %d spaces and %d turns", len(sdk.Spaces), len(sdk.Turns))
}
