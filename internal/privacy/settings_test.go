package privacy_test

import (
	"runtime"
	"testing"

	"github.com/genietrail/genietrail/internal/privacy"
)

func TestAProjectThatIsBeingMadeDoesNotEscapeAChangeForAll(t *testing.T) {
	s := newScene(t)
	making, err := s.Pool.Begin(s.Ctx)
	s.Must(err)
	var id string
	s.Must(making.QueryRow(s.Ctx, "INSERT INTO projects (name, created_at) VALUES ('Trams', $1) RETURNING id", s.Clock.Now()).Scan(&id))
	s.Must(privacy.StartProject(s.Ctx, making, id))

	changed := make(chan error, 1)
	go func() {
		_, err := s.App.ChangePrivacy(s.Ctx, s.Admin, privacy.Change{AllProjects: true, NewProjects: true, MaskSensitive: new(true)})
		changed <- err
	}()
	for len(changed) == 0 && !s.someoneWaits() {
		runtime.Gosched()
	}
	s.Must(making.Commit(s.Ctx))
	s.Must(<-changed)
	overview, err := s.App.Privacy(s.Ctx, s.Admin)
	s.Must(err)
	equal(t, "whether the project masks", overview.Projects[0].MaskSensitive, true)
}

func (s scene) someoneWaits() (waits bool) {
	s.Must(s.Pool.QueryRow(s.Ctx, "SELECT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory')").Scan(&waits))
	return waits
}
