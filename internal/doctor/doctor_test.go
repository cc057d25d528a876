package doctor_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/genietrail/genietrail/connector"
	"github.com/genietrail/genietrail/internal/doctor"
	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
)

type unpaced struct{}

func (unpaced) Wait(ctx context.Context) error                      { return ctx.Err() }
func (unpaced) Throttled(context.Context, time.Time, time.Duration) {}

// world is a workspace on which every check holds.
type world struct {
	*fake.Workspace
	now          time.Time
	space        *fake.Space
	chats        []*fake.Conversation
	agent        *fake.Conversation
	newest, aged *fake.Turn
	options      doctor.Options
}

func newWorld(switches fake.Switches) *world {
	w := &world{now: time.Date(2027, 1, 15, 12, 0, 0, 0, time.UTC)}
	w.options = doctor.Options{Now: w.now, MayRead: func(string) bool { return true }}
	switches.Paging.MaxSize = 3
	w.Workspace = fake.New(fake.Options{Now: func() time.Time { return w.now }, Switches: switches})
	w.SetChatSharing(fake.SharingOn)
	w.space = w.AddSpace(fake.SpaceSpec{Title: "SECRET title"})
	exchange := fake.Answered("SECRET question", "SECRET answer")
	for _, age := range []time.Duration{30 * time.Hour, 20 * time.Minute, 10 * time.Minute} {
		w.chats = append(w.chats, w.space.StartChat(w.now.Add(-age)))
		w.newest = w.chats[len(w.chats)-1].Ask(exchange)
	}
	w.aged = w.chats[0].Turns()[0]
	w.aged.Rate(fake.Down, "SECRET comment")
	w.agent = w.space.StartAgent(w.now.Add(-30 * time.Minute))
	w.agent.Ask(exchange)
	return w
}

func (w *world) examine(t *testing.T) doctor.Report {
	t.Helper()
	server := httptest.NewServer(w)
	defer server.Close()
	client, err := connector.New(connector.Config{Host: server.URL, Credential: connector.Credential{Token: fake.DefaultToken}}, connector.Options{RetryWait: time.Microsecond})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	report, err := doctor.Examine(t.Context(), client.WithLimiter(unpaced{}), w.options)
	if err != nil {
		t.Fatal(err)
	}
	if seen := w.Requests(); seen.Total != report.Requests || seen.Total > doctor.MaxRequests || len(seen.Violations) > 0 {
		t.Errorf("it reports %d requests; the workspace saw %d, with the violations %v", report.Requests, seen.Total, seen.Violations)
	}
	printed, _ := json.Marshal(report)
	for _, secret := range []string{"SECRET", "North Sound", "ops.ferry", "01f1", "127.0.0.1", fake.DefaultToken, fake.DefaultUserName, fake.DefaultWorkspaceID, fmt.Sprint(fake.DefaultUserID)} {
		if strings.Contains(string(printed), secret) {
			t.Errorf("the report holds %q: %s", secret, printed)
		}
	}
	return report
}

func (w *world) answer(pathEnd string, status int, body string) {
	w.Intercept(func(reply http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, pathEnd) {
			return false
		}
		reply.WriteHeader(status)
		fmt.Fprint(reply, body)
		return true
	})
}

func TestEachBehaviourShowsInItsCheckAndNoOther(t *testing.T) {
	expire := func(w *world) { w.aged.ExpireResults() }
	private := func(w *world) { w.chats[2].SetPrivate(true) }
	unmanaged := func(w *world) { w.AddSpace(fake.SpaceSpec{Title: "SECRET"}).SetCanManage(false) }
	for name, tc := range map[string]struct {
		switches fake.Switches
		arrange  func(*world)
		want     []string // "check result: part of the detail"; every other check holds
	}{
		"the likeliest workspace": {},
		"differences that do not matter": {switches: fake.Switches{
			MessagesOldestFirst: true, UserIDsAsStrings: true, LegacyMessageIDs: true, TypedRows: true, AgentAnswer: fake.AnswerInBoth,
			DeletedIs403: true, UnsharedIs404: true, TrashLag: time.Minute, OrgIDAbsent: true, ResultLifetime: fake.Forever,
			Paging: fake.Paging{TokenLifetime: time.Minute},
		}},
		"novelties":         {switches: fake.Switches{Novelties: true}, want: []string{"messages holds: unknown kind"}},
		"seconds":           {switches: fake.Switches{Seconds: true}, want: []string{"time_units differs: 8 of 8"}},
		"a slow clock":      {arrange: func(w *world) { w.options.Now = w.now.Add(-time.Hour) }, want: []string{"time_units fails: future"}},
		"no creation times": {switches: fake.Switches{CreatedAbsent: true}, want: []string{"list_order differs: no creation time"}},
		"oldest first":      {switches: fake.Switches{Order: fake.OldestFirst}, want: []string{"list_order differs: 3 of 4"}},
		"shuffled":          {switches: fake.Switches{Order: fake.Shuffled}, want: []string{"list_order differs: not listed newest first"}},
		"by activity": {
			switches: fake.Switches{Order: fake.LatestActivityFirst}, want: []string{"list_order differs: 1 of 4"},
			arrange: func(w *world) { w.chats[0].Ask(fake.Answered("SECRET", "SECRET")) },
		},
		"empty pages":       {switches: fake.Switches{Paging: fake.Paging{EmptyPages: true}}, want: []string{"paging differs: empty"}},
		"overlapping pages": {switches: fake.Switches{Paging: fake.Paging{Overlap: true}}, want: []string{"paging differs: overlap"}},
		"repeating pages": {
			switches: fake.Switches{Paging: fake.Paging{RepeatToken: true, Only: []fake.Endpoint{fake.ListConversations}}},
			want:     []string{"paging fails: pages repeat", "ratings untested:"},
		},
		"no update times":          {switches: fake.Switches{LastUpdated: fake.UpdatedAbsent}, want: []string{"latency differs: 4 of 4"}},
		"ratings move the update":  {switches: fake.Switches{LastUpdated: fake.UpdatedByAnything}, want: []string{"latency differs: 1 of 4"}},
		"hidden ratings":           {switches: fake.Switches{FeedbackHidden: true}, want: []string{"ratings untested: No turn"}},
		"no agent type":            {switches: fake.Switches{AgentTypeAbsent: true}, want: []string{"agent_type differs: 4 of 4"}},
		"no agent API":             {switches: fake.Switches{AgentAPIDisabled: true}, want: []string{"agent_items fails: turned off"}},
		"answers in messages":      {switches: fake.Switches{AgentAnswer: fake.AnswerInMessages}, want: []string{"agent_items differs: message alone"}},
		"answers nowhere":          {switches: fake.Switches{AgentAnswer: fake.AnswerInNeither}, want: []string{"agent_items fails: neither"}},
		"chunks":                   {switches: fake.Switches{ChunkRows: 1}, want: []string{"results differs: only a part"}},
		"results last a day":       {switches: fake.Switches{ResultLifetime: 24 * time.Hour}, want: []string{"results differs: 30 hours"}},
		"expiry as an empty reply": {switches: fake.Switches{Expiry: fake.ExpiryEmptyObject}, arrange: expire, want: []string{"results differs: 30 hours"}},
		"expiry as closed":         {switches: fake.Switches{Expiry: fake.ExpiryClosed}, arrange: expire, want: []string{"results differs: 30 hours"}},
		"expiry as a status":       {switches: fake.Switches{Expiry: fake.ExpiryStatus}, arrange: expire, want: []string{"results differs: 30 hours"}},
		"expiry as 404":            {switches: fake.Switches{Expiry: fake.ExpiryNotFound}, arrange: expire, want: []string{"results differs: 3 of 4"}},
		"expiry as 400":            {switches: fake.Switches{Expiry: fake.ExpiryBadRequest}, arrange: expire, want: []string{"results differs: 3 of 4"}},
		"another statement": {
			arrange: func(w *world) {
				w.answer("/query-result", 200, `{"statement_response":{"statement_id":"other","status":{"state":"SUCCEEDED"},"result":{"data_array":[["1"]]}}}`)
			},
			want: []string{"statement_ids fails: 4 of 4"},
		},
		"failing results": {
			arrange: func(w *world) { w.answer("/query-result", 500, `{"message":"SECRET"}`) },
			want:    []string{"results fails: HTTP 500", "statement_ids untested:"},
		},
		"no rows are kept":       {arrange: func(w *world) { w.options.NoResults = true }, want: []string{"results untested: result_rows", "statement_ids untested:"}},
		"private and stripped":   {arrange: private, want: []string{"chat_sharing differs: no attachments"}},
		"private and forbidden":  {switches: fake.Switches{Private: fake.PrivateForbidden}, arrange: private, want: []string{"chat_sharing differs: messages are refused"}},
		"private with SQL":       {switches: fake.Switches{Private: fake.PrivateSQLOnly}, arrange: private, want: []string{"chat_sharing differs: the SQL shows"}},
		"private with no result": {switches: fake.Switches{Private: fake.PrivateSQLEmptyResult}, arrange: private, want: []string{"chat_sharing differs: the SQL shows"}},
		"private in agent mode": {
			switches: fake.Switches{Private: fake.PrivateSQLOnly}, arrange: func(w *world) { w.agent.SetPrivate(true) },
			want: []string{"chat_sharing differs: items are refused", "agent_items untested:"},
		},
		"sharing is off":        {arrange: func(w *world) { w.SetChatSharing(fake.SharingOff) }, want: []string{"chat_sharing fails: is off"}},
		"sharing is for admins": {arrange: func(w *world) { w.SetChatSharing(fake.SharingAdminsOnly) }, want: []string{"chat_sharing holds: unknown"}},
		"no CAN MANAGE":         {arrange: unmanaged, want: []string{"permissions fails: 1 of 2"}},
		"no CAN MANAGE, as 404": {switches: fake.Switches{NoManageIs404: true}, arrange: unmanaged, want: []string{"permissions fails: 1 of 2"}},
		"names are refused":     {switches: fake.Switches{SCIMStatus: 403}, want: []string{"names differs: forbidden"}},
		"names are throttled":   {switches: fake.Switches{SCIMStatus: 500}, want: []string{"names differs: throttled"}},
		"Me is refused":         {switches: fake.Switches{MeRefused: true}, want: []string{"identity differs: may not ask"}},
		"no workspace id":       {switches: fake.Switches{OrgIDAbsent: true, DiscoveryAbsent: true}, want: []string{"identity differs: which workspace"}},
		"no scope":              {switches: fake.Switches{ScopeMissing: true}, want: []string{"credential fails: genie scope"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(tc.switches)
			if tc.arrange != nil {
				tc.arrange(w)
			}
			met := 0
			for _, f := range w.examine(t).Findings {
				result, detail := "holds", ""
				for _, want := range tc.want {
					if rest, mine := strings.CutPrefix(want, f.Check+" "); mine {
						result, detail, _ = strings.Cut(rest, ":")
						met++
					}
				}
				if string(f.Result) != result || !strings.Contains(f.Detail, strings.TrimSpace(detail)) {
					t.Errorf("%s %s: %s; want %s:%s", f.Check, f.Result, f.Detail, result, detail)
				}
			}
			if met != len(tc.want) {
				t.Errorf("only %d of the checks in %q were made", met, tc.want)
			}
		})
	}
}

func TestSpacesThatMayNotBeReadAreNot(t *testing.T) {
	w := newWorld(fake.Switches{})
	w.options.MayRead = func(string) bool { return false }
	report := w.examine(t)
	asked := w.Requests().ByEndpoint
	if asked[fake.ListConversations] != 1 || asked[fake.ListMessages]+asked[fake.ListItems]+asked[fake.GetQueryResult] > 0 {
		t.Errorf("beyond the test of the permission, it asked for %v", asked)
	}
	if report.Count(doctor.Fails)+report.Count(doctor.Differs) > 0 || report.Count(doctor.Holds) != 4 {
		t.Errorf("only what needs no conversation can hold: %+v", report)
	}
}

func TestRequestsAreBounded(t *testing.T) {
	large := newWorld(fake.Switches{})
	large.SetSwitches(fake.Switches{})
	fake.NewEstate(large.Workspace, fake.EstateSpec{Spaces: 40, Conversations: 2000})
	if report := large.examine(t); report.Cut || report.Count(doctor.Fails) > 0 {
		t.Errorf("a large estate should need no cut: %+v", report)
	}

	endless := newWorld(fake.Switches{})
	for range 3 * doctor.MaxRequests {
		endless.chats[2].Ask(fake.Answered("SECRET", "SECRET"))
	}
	if report := endless.examine(t); !report.Cut || report.Requests != doctor.MaxRequests {
		t.Errorf("cut = %v after %d requests", report.Cut, report.Requests)
	}
}
