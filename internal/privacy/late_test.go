package privacy_test

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
	"github.com/genietrail/genietrail/inventory"
)

func TestATurnThatNamesItsAskerLateIsErased(t *testing.T) {
	s := newScene(t)
	s.addAna()
	turn := s.ask(time.Hour, byAna(secret))
	var named atomic.Bool
	host := s.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		s.Workspace.ServeHTTP(reply, r)
		body := reply.Body.Bytes()
		if !named.Load() {
			body = bytes.ReplaceAll(body, fmt.Append(nil, `"user_id":`, anaID), []byte(`"user_id":null`))
		}
		maps.Copy(w.Header(), reply.Header())
		w.Header().Del("Content-Length")
		w.WriteHeader(reply.Code)
		_, _ = w.Write(body)
	}))
	s.Connect(inventory.Input{Host: &host})
	stored := s.Trace(turn)
	equal(t, "the asker at first", stored.UserID, nil)
	s.erase(anaAddress)
	named.Store(true)
	s.Clock.Advance(time.Second)
	s.Await(s.App.Sync(s.Ctx, s.Admin, s.ConnectionID, "", true))
	s.holdsNone(secret, stored.ID.String())
}

func TestTwoErasuresThatTurnOutToBeOfOnePersonReachAsFarAsTheLater(t *testing.T) {
	s := newScene(t)
	s.addAna()
	s.Workspace.SetSwitches(fake.Switches{SCIMStatus: http.StatusForbidden})
	s.ask(time.Hour, byAna(secret))
	s.table.Write(s.byAddress()...)
	s.connect()
	s.erase(fmt.Sprint(anaID))
	s.Clock.Advance(time.Hour)
	s.ask(time.Minute, byAna(secret))
	s.readAll()
	s.erase(anaAddress)
	equal(t, "turns while nothing links the two", len(s.Traces()), 1)
	s.Workspace.SetSwitches(fake.Switches{})
	s.Pass(2 * day)
	s.readAll()
	s.holdsNone(secret, anaAddress)
}
