package app_test

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/genietrail/genietrail/coverage"
	"github.com/genietrail/genietrail/internal/alert"
	"github.com/genietrail/genietrail/internal/app"
	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/check"
	"github.com/genietrail/genietrail/internal/export"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/internal/jobs"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/problem"
	"github.com/genietrail/genietrail/internal/secret"
	"github.com/genietrail/genietrail/inventory"
)

// keyed is a service with one secret of every kind, and a receiver for all that they lead to.
type keyed struct {
	*apptest.Env
	space                  *fake.Space
	url                    string
	channelID, destination string

	mu       sync.Mutex
	received map[string]string // the bodies, by path and Authorization header
}

const (
	toChannel     = "/hook "
	toDestination = "/v1/traces Bearer of the destination"
	toJudge       = "/chat/completions Bearer judges"
)

func newKeyed(t *testing.T) *keyed {
	k := &keyed{Env: apptest.New(t), received: map[string]string{}}
	k.url = k.Serve(k)
	k.space = k.Workspace.AddSpace(fake.SpaceSpec{Title: "Ferries"})
	k.Connect(inventory.Input{})
	channel, err := k.App.CreateAlertChannel(k.Ctx, k.Admin, k.channelInput())
	k.Must(err)
	destination, err := k.App.CreateDestination(k.Ctx, k.Admin, k.destinationInput())
	k.Must(err)
	k.channelID, k.destination = channel.ID, destination.ID
	k.setJudge()
	_, err = k.App.CreateCheck(k.Ctx, k.Admin, *k.Space(k.space.ID).ProjectID, check.Input{Name: "relevant", Kind: "relevance"})
	k.Must(err)
	return k
}

func (k *keyed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	k.mu.Lock()
	defer k.mu.Unlock()
	route := r.URL.Path + " " + r.Header.Get("Authorization")
	if k.received[route] += string(body); route == toJudge {
		_, _ = io.WriteString(w, `{"choices": [{"message": {"content": "{\"verdict\": \"pass\"}"}}]}`)
	}
}

func (k *keyed) wantReceived(route, text string, want bool) {
	k.T.Helper()
	k.mu.Lock()
	defer k.mu.Unlock()
	if strings.Contains(k.received[route], text) != want {
		k.T.Errorf("%q arrived at %s: %t, want %t", text, route, !want, want)
	}
}

func (k *keyed) channelInput() alert.ChannelInput {
	return alert.ChannelInput{Kind: new("webhook"), URL: new(k.url + "/hook")}
}

func (k *keyed) destinationInput() export.Input {
	return export.Input{Kind: "otlp", URL: k.url + "/v1/traces", Headers: map[string]string{"Authorization": "Bearer of the destination"}, Settle: new("1m")}
}

func (k *keyed) setJudge() {
	_, err := k.App.SetJudge(k.Ctx, k.Admin, check.JudgeInput{Enabled: new(true), URL: &k.url, APIKey: new("judges"), Model: new("m"), SampleRate: new(1.0)})
	k.Must(err)
}

func (k *keyed) ask(question string, ago time.Duration) *fake.Turn {
	return k.space.StartChat(k.Clock.Ago(ago)).Ask(fake.Answered(question, "Many."))
}

func (k *keyed) newKey() secret.Key {
	key, err := secret.ParseKey(secret.NewKey())
	k.Must(err)
	return key
}

func (k *keyed) rotate() {
	k.Config.Key, k.Config.KeyChange = k.newKey(), app.KeyChange{From: new(k.Config.Key)}
	k.Restart()
}

func (k *keyed) loseKey() {
	k.Config.Key, k.Config.KeyChange = k.newKey(), app.KeyChange{DropSecrets: true}
	k.Restart()
}

func (k *keyed) wantAudited(action, detail string) {
	k.T.Helper()
	log, err := k.App.AuditLog(k.Ctx, k.Admin, page.Request{})
	k.Must(err)
	var details []string
	for _, entry := range log.Items {
		if entry.Action == action {
			details = append(details, entry.Detail)
		}
	}
	if !slices.Equal(details, []string{detail}) {
		k.T.Errorf("the audit log has for %s %q, want %q", action, details, detail)
	}
}

// wantWorking uses every secret.
func (k *keyed) wantWorking() {
	k.T.Helper()
	turn := k.ask("Does it all work?", time.Minute)
	k.Sync()
	k.Trace(turn)
	k.Pass(2 * time.Minute)
	_, err := k.App.TestAlertChannel(k.Ctx, k.Admin, k.channelID)
	k.Must(err)
	k.wantReceived(toChannel, "this channel works", true)
	k.wantReceived(toDestination, "Does it all work?", true)
	k.wantReceived(toJudge, "Does it all work?", true)
}

const oneOfEach = "1 connection, 1 alert channel, 1 destination, 1 judge"

func TestRotationKeepsEverySecret(t *testing.T) {
	k := newKeyed(t)
	first := k.Config
	k.Config.Key, k.Config.KeyChange = k.newKey(), app.KeyChange{From: &first.Key}
	var replicas errgroup.Group
	for range 4 {
		replicas.Go(func() error { _, err := app.New(k.Ctx, k.Config); return err })
	}
	k.Must(replicas.Wait())
	k.Config.KeyChange = app.KeyChange{}
	k.Restart()
	k.wantWorking()
	k.wantAudited("secret_key.rotate", "kept the secrets of "+oneOfEach)

	for name, change := range map[string]app.KeyChange{"the old key": {}, "two wrong keys": {From: new(k.newKey())}} {
		first.KeyChange = change
		if _, err := app.New(k.Ctx, first); !errors.Is(err, secret.ErrOtherKey) {
			t.Errorf("a start with %s gave %v", name, err)
		}
	}
}

func TestRotationThatFailsChangesNothing(t *testing.T) {
	k := newKeyed(t)
	var endpoint []byte
	k.Must(k.Pool.QueryRow(k.Ctx, `UPDATE judge SET endpoint = endpoint || 'x' RETURNING substr(endpoint, 1, length(endpoint) - 1)`).Scan(&endpoint))
	next := k.Config
	next.Key, next.KeyChange = k.newKey(), app.KeyChange{From: &k.Config.Key, DropSecrets: true}
	if _, err := app.New(k.Ctx, next); err == nil || !strings.Contains(err.Error(), "judge endpoint is damaged") {
		t.Fatalf("the rotation gave %v", err)
	}
	_, err := k.Pool.Exec(k.Ctx, `UPDATE judge SET endpoint = $1`, endpoint)
	k.Must(err)
	k.Restart()
	k.wantWorking()
}

func TestReplicaOnTheOldKeyStoresNoSecretAndStops(t *testing.T) {
	k := newKeyed(t)
	stale := k.App
	k.rotate()
	_, connection := stale.UpdateConnection(k.Ctx, k.Admin, k.ConnectionID, inventory.Input{Token: new(fake.DefaultToken)})
	_, channel := stale.CreateAlertChannel(k.Ctx, k.Admin, k.channelInput())
	_, destination := stale.CreateDestination(k.Ctx, k.Admin, k.destinationInput())
	_, judge := stale.SetJudge(k.Ctx, k.Admin, check.JudgeInput{APIKey: new("another")})
	for _, err := range []error{connection, channel, destination, judge, stale.Watch(k.Ctx)} {
		if err == nil || !strings.Contains(err.Error(), "restart this replica") {
			t.Errorf("the replica on the old key gave %v", err)
		}
	}
	k.wantWorking()
}

func TestRotationWaitsForASecretThatIsBeingStored(t *testing.T) {
	k := newKeyed(t)
	waiting := func(want int) {
		for n := 0; n < want; {
			k.Must(k.Pool.QueryRow(k.Ctx, `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`).Scan(&n))
		}
	}
	var both errgroup.Group
	next := k.Config
	next.Key, next.KeyChange = k.newKey(), app.KeyChange{From: new(k.Config.Key)}
	k.Must(pgx.BeginFunc(k.Ctx, k.Pool, func(gate pgx.Tx) error {
		if _, err := gate.Exec(k.Ctx, `LOCK audit_log`); err != nil {
			return err
		}
		both.Go(func() error { _, err := k.App.CreateDestination(k.Ctx, k.Admin, k.destinationInput()); return err })
		waiting(1)
		both.Go(func() error { _, err := app.New(k.Ctx, next); return err })
		waiting(2)
		return nil
	}))
	k.Must(both.Wait())
	k.Config = next
	k.Restart()
	if all, err := k.App.Destinations(k.Ctx, k.Admin); err != nil || len(all) != 2 {
		t.Errorf("%d destinations can be read (%v), want 2", len(all), err)
	}
}

// wantLost checks what each holder of a secret says of itself.
func (k *keyed) wantLost(want bool) {
	k.T.Helper()
	conn, connErr := k.App.Connection(k.Ctx, k.Admin, k.ConnectionID)
	channel, channelErr := k.App.AlertChannel(k.Ctx, k.Admin, k.channelID)
	destination, destinationErr := k.App.Destination(k.Ctx, k.Admin, k.destination)
	judge, judgeErr := k.App.Judge(k.Ctx, k.Admin)
	k.Must(errors.Join(connErr, channelErr, destinationErr, judgeErr))
	for holder, said := range map[string]*string{
		"connection": conn.LastError, "channel": channel.LastError, "destination": destination.LastError, "judge": judge.LastError,
		"space": new(k.Space(k.space.ID).Coverage.Remedy),
	} {
		if got := said != nil && strings.Contains(*said, "lost with the secret key"); got != want {
			k.T.Errorf("the %s says that its secret was lost: %t, want %t", holder, got, want)
		}
	}
}

func TestLostKeyCostsOnlyTheSecrets(t *testing.T) {
	k := newKeyed(t)
	old, waiting := k.ask("Asked long ago", 40*24*time.Hour), k.ask("In the backlog", time.Minute)
	k.Clock.Advance(time.Second)
	run, err := k.App.Sync(k.Ctx, k.Admin, k.ConnectionID, "", false)
	for ended := false; !ended && err == nil; { // without the chores, so that the export and the judge are still to come
		ended, _, err = k.App.Work(k.Ctx, run.ID)
	}
	k.Must(err)
	backfill, err := k.App.Backfill(k.Ctx, k.Admin, k.ConnectionID, k.space.ID, "", "")
	k.Must(err)

	k.loseKey()
	k.wantAudited("secret_key.reset", "dropped the secrets of "+oneOfEach)
	k.wantLost(true)
	k.Trace(waiting)
	meanwhile := k.ask("Asked meanwhile", 0)
	for range 3 {
		k.Pass(4 * 24 * time.Hour)
	}
	if run := k.Sync(); run.State != jobs.Failed || !strings.Contains(*run.Error, "enter it again") {
		t.Errorf("a sync without a credential is %s", run.State)
	}
	if _, err := k.App.Examine(k.Ctx, k.Admin, k.ConnectionID); !problem.Is(err, http.StatusConflict) {
		t.Errorf("the doctor without a credential gave %v", err)
	}

	t.Log("other changes, and a rotation, leave the secrets lost")
	k.Update(inventory.Input{Name: new("renamed")})
	_, channelErr := k.App.UpdateAlertChannel(k.Ctx, k.Admin, k.channelID, alert.ChannelInput{Name: new("renamed")})
	_, destinationErr := k.App.UpdateDestination(k.Ctx, k.Admin, k.destination, export.Input{Name: new(""), Gzip: new(false)})
	_, judgeErr := k.App.SetJudge(k.Ctx, k.Admin, check.JudgeInput{Enabled: new(false)})
	k.Must(errors.Join(channelErr, destinationErr, judgeErr))
	k.rotate()
	k.wantLost(true)
	_, channelErr = k.App.UpdateAlertChannel(k.Ctx, k.Admin, k.channelID, alert.ChannelInput{RotateSecret: true})
	_, destinationErr = k.App.UpdateDestination(k.Ctx, k.Admin, k.destination, export.Input{Headers: map[string]string{"A": "b"}})
	_, judgeErr = k.App.SetJudge(k.Ctx, k.Admin, check.JudgeInput{APIKey: new("judges")})
	for _, err := range []error{channelErr, destinationErr, judgeErr} {
		if refusal := problem.As(err); refusal == nil || refusal.Field != "url" {
			t.Errorf("half of a secret gave %v", err)
		}
	}

	t.Log("once they are entered again, all that waited goes on")
	k.setJudge()
	channel, channelErr := k.App.UpdateAlertChannel(k.Ctx, k.Admin, k.channelID, k.channelInput())
	_, destinationErr = k.App.UpdateDestination(k.Ctx, k.Admin, k.destination, k.destinationInput())
	if k.Must(errors.Join(channelErr, destinationErr)); channel.Secret == "" {
		t.Error("the webhook's new signing secret was not shown")
	}
	k.Update(inventory.Input{Token: new(fake.DefaultToken)})
	k.Pass(2 * time.Minute)
	k.wantLost(false)
	if k.Await(backfill, nil).State != jobs.Succeeded || k.Space(k.space.ID).Coverage.State == coverage.AuthenticationError {
		t.Error("the backfill did not go on, or the space did not recover")
	}
	for _, turn := range []*fake.Turn{old, waiting, meanwhile} {
		k.wantReceived(toDestination, k.Trace(turn).Question, true)
		k.wantReceived(toJudge, k.Trace(turn).Question, true)
	}
	k.wantReceived(toChannel, "was lost with the secret key", true)
	k.wantReceived(toChannel, "Databricks rejects", false)
}

// A new column of bytes fails this test until it is a secret.Column, or is listed here as not sealed.
func TestRotationReachesEveryColumnOfBytes(t *testing.T) {
	notSealed := []string{"erasures.digest", "history_misses.credential_hash", "insight_blocks.turns", "sessions.hash", "sessions.token_hash", "tokens.hash"}
	k := newKeyed(t)
	rows, _ := k.Pool.Query(k.Ctx, `SELECT table_name || '.' || column_name
		FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
		WHERE table_schema = current_schema() AND table_type = 'BASE TABLE' AND udt_name = 'bytea' AND table_name NOT LIKE 'river%'`)
	columns, err := pgx.CollectRows(rows, pgx.RowTo[string])
	k.Must(err)
	contents := func(column string) (all string) {
		table, _, _ := strings.Cut(column, ".")
		k.Must(k.Pool.QueryRow(k.Ctx, `SELECT coalesce(array_agg(`+column+`)::text, '') FROM `+table).Scan(&all))
		return all
	}
	before := map[string]string{}
	for _, column := range columns {
		before[column] = contents(column)
	}
	k.rotate()
	for _, column := range columns {
		if rotated := contents(column) != before[column]; rotated == slices.Contains(notSealed, column) {
			t.Errorf("%s was rotated: %t. Make it a secret.Column and fill it in newKeyed, or list it as not sealed", column, rotated)
		}
	}
}
