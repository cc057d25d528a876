package fakeworkspace_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	fake "github.com/genietrail/genietrail/internal/fakeworkspace"
)

func TestChatTurnThroughItsLife(t *testing.T) {
	f := newFixture(t)
	chat, exchange := f.chat(), fake.Answered("Riders?", "Many.")
	exchange.Status = fake.Running
	turn := chat.Ask(exchange)
	f.expect(messagesPath(chat), 200, `"status":"ASKING_AI"`, `"user_id":9007199254740993`, `"created_timestamp":1799236800000`, "!attachments")

	f.now = f.now.Add(9 * time.Second)
	turn.Finish(fake.Completed)
	turn.Rate(fake.Down, "No")
	turn.Comment(0, "Please check")
	f.expect(messagesPath(chat), 200, "Many.", `"last_updated_timestamp":1799236809000`, `"feedback":{"rating":"NEGATIVE","comment":"No"}`)
	f.expect(resultPath(turn), 200, `"data_array":[["North Sound","48210"],[null,"37"]]`, `"type_name":"LONG"`)
	f.expect(messagesPath(chat)+"/"+turn.ID+"/comments", 200, "Please check")

	before := turn.Truth()
	f.now = f.now.Add(time.Hour)
	turn.Rerun(0, nil)
	turn.WithdrawRating()
	f.expect(resultPath(turn), 200, `"result":{}`, `"total_row_count":0`, "!"+before.Queries[0].StatementID)
	f.expect(messagesPath(chat), 200, `"last_updated_timestamp":1799236809000`, `"rating":"NONE"`)
	if after := turn.Truth(); len(before.Queries[0].Rows) != 2 || after.Rating != "" || !after.ChangedAt.Equal(f.now) {
		t.Errorf("truth before = %+v, after = %+v", before, after)
	}

	turn.EditQuery(0, "SELECT 7", [][]string{{"7", fake.Null}})
	f.SetSwitches(fake.Switches{TypedRows: true, Seconds: true})
	f.expect(messagesPath(chat), 200, "SELECT 7", `"created_timestamp":1799236800,`)
	f.expect(resultPath(turn), 200, `"data_typed_array":[{"values":[{"str":"7"},{}]}]`, "!data_array")

	turn.Regenerate(fake.Exchange{Status: fake.Failed, Error: "No such table", ErrorType: "NEW_KIND"})
	f.expect(messagesPath(chat), 200, "Riders?", `"error":{"error":"No such table","type":"NEW_KIND"}`, "!Many.")
}

func TestExpiryLooks(t *testing.T) {
	for look, want := range map[fake.ExpiryLook]struct {
		status int
		body   string
	}{
		fake.ExpiryEmptyResponse: {200, `{"statement_response":{}}`},
		fake.ExpiryEmptyObject:   {200, "!statement_response"},
		fake.ExpiryClosed:        {200, `"state":"CLOSED"`},
		fake.ExpiryStatus:        {400, "QUERY_RESULT_EXPIRED"},
		fake.ExpiryNotFound:      {404, "RESOURCE_DOES_NOT_EXIST"},
		fake.ExpiryBadRequest:    {400, "has expired"},
	} {
		f := newFixture(t)
		f.SetSwitches(fake.Switches{Expiry: look})
		turn := f.chat().Ask(fake.Answered("Riders?", "Many."))
		f.now = f.now.Add(7*day - time.Millisecond)
		f.expect(resultPath(turn), 200, "48210")
		f.now = f.now.Add(time.Millisecond)
		f.expect(resultPath(turn), want.status, want.body, "!48210")
		if query := turn.Truth().Queries[0]; !query.Expired || len(query.Rows) != 2 {
			t.Errorf("look %d: truth = %+v, want expired with its rows", look, query)
		}
	}
}

func TestPrivateLooks(t *testing.T) {
	for look, want := range map[fake.PrivateLook]struct {
		messages, result int
		sql              string
	}{
		fake.PrivateStripped:       {200, 403, "!SELECT"},
		fake.PrivateForbidden:      {403, 403, "!SELECT"},
		fake.PrivateSQLOnly:        {200, 403, "SELECT"},
		fake.PrivateSQLEmptyResult: {200, 200, "SELECT"},
	} {
		f := newFixture(t)
		f.SetSwitches(fake.Switches{Private: look})
		chat := f.chat()
		turn := chat.Ask(fake.Answered("Riders?", "Many."))
		chat.SetPrivate(true)
		f.expect(messagesPath(chat), want.messages, want.sql, "!Many.")
		f.expect(resultPath(turn), want.result, "!48210")
		f.expect(itemsPath(chat), 403, `{"error":{"type":"PERMISSION_DENIED"`, "does not own conversation")
		chat.SetPrivate(false)
		f.expect(messagesPath(chat), 200, "Many.")
	}
}

func TestAccess(t *testing.T) {
	f := newFixture(t)
	chat := f.chat()
	chat.Ask(fake.Answered("Riders?", "Many."))
	space := chat.Space
	f.expect(spacePath(space)+"/conversations", 200, "!"+chat.ID)
	f.expect(spacePath(space)+"?include_serialized_space=true", 200, `"serialized_space":"{\"version\":2`, "etag")

	chat.Delete()
	f.expect(conversationsPath(space), 200, "!conversations")
	f.expect(messagesPath(chat), 404)
	chat.Restore()
	f.expect(conversationsPath(space), 200, chat.ID, "GENIE_CONVERSATION_TYPE_CHAT")

	space.SetCanManage(false)
	f.expect(conversationsPath(space), 403)
	f.expect(messagesPath(chat), 403)
	space.Unshare()
	f.expect(spacePath(space), 403, "Can View")
	space.Restore()
	f.expect(spacesPath, 200, space.ID)

	f.SetSwitches(fake.Switches{TrashLag: time.Minute})
	space.Trash()
	f.expect(spacesPath, 200, "!"+space.ID)
	f.expect(spacePath(space), 200)
	f.now = f.now.Add(time.Minute)
	f.expect(spacePath(space), 404, "has been trashed")
}

func TestAgentItems(t *testing.T) {
	f := newFixture(t)
	agent := f.AddSpace(fake.SpaceSpec{}).StartAgent(f.now)
	exchange := fake.Answered("Why late?", "Fog.\n\nAnd wind.")
	exchange.Chart, exchange.Tools = "Causes", []fake.ToolCall{{Name: "search", Arguments: "{}", Output: "none"}}
	turn := agent.Ask(exchange)
	agent.Ask(fake.Exchange{Question: "And fuel?", Status: fake.Failed})

	var got []string
	for after, more := "", true; more; {
		list := decode[struct {
			More bool   `json:"has_more"`
			Last string `json:"last_id"`
			Data []struct{ Type, Role, Name string }
		}](t, f.get(itemsPath(agent)+"?limit=3&after="+after))
		for _, item := range list.Data {
			got = append(got, strings.TrimSpace(item.Type+" "+item.Role+item.Name))
		}
		after, more = list.Last, list.More
	}
	want := []string{
		"message user", "reasoning", "function_call execute_sql", "function_call_output",
		"function_call search", "function_call_output", "function_call generate_visualization", "function_call_output",
		"message assistant", "message user", "message system",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	f.expect(itemsPath(agent), 200, `| North Sound | 48210 |`, `"text":"Fog."`, `"text":"And wind."`)
	f.expect(messagesPath(agent), 200, "SELECT", "!Fog.", "!thoughts")
	f.expect(resultPath(turn), 200, "48210")
	f.expect(itemsPath(f.chat()), 404, "cannot be retrieved via the items endpoint")

	f.SetSwitches(fake.Switches{AgentAnswer: fake.AnswerInMessages})
	f.expect(itemsPath(agent), 200, "!Fog.")
	f.expect(messagesPath(agent), 200, "Fog.")
}

type conversationList struct {
	Conversations []struct {
		ID string `json:"conversation_id"`
	}
	Next string `json:"next_page_token"`
}

func TestPagingListsEverythingInOrder(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		f := newFixture(t)
		space := f.AddSpace(fake.SpaceSpec{})
		var want []string
		for _, age := range slices.Sorted(slices.Values(rapid.SliceOfN(rapid.IntRange(0, 9), 0, 25).Draw(rt, "ages"))) {
			want = append(want, space.StartChat(f.now.Add(time.Duration(age)*time.Second)).ID)
		}
		switches := fake.Switches{
			Order: fake.Order(rapid.IntRange(0, 3).Draw(rt, "order")),
			Paging: fake.Paging{
				MaxSize:    rapid.IntRange(0, 4).Draw(rt, "size"),
				EmptyPages: rapid.Bool().Draw(rt, "empty"), Overlap: rapid.Bool().Draw(rt, "overlap"),
			},
		}
		f.SetSwitches(switches)

		var got []string
		for token, more := "", true; more; more = token != "" {
			list := decode[conversationList](t, f.get(conversationsPath(space)+"&page_token="+token))
			for _, c := range list.Conversations {
				got = append(got, c.ID)
			}
			token = list.Next
		}
		if switches.Paging.Overlap {
			got = slices.Compact(got)
		}
		if switches.Order == fake.Shuffled {
			slices.Sort(got)
		} else if switches.Order != fake.OldestFirst {
			slices.Reverse(want)
		}
		if !slices.Equal(got, want) {
			rt.Fatalf("listed %v, want %v", got, want)
		}
	})
}

func TestPagingQuirks(t *testing.T) {
	f := newFixture(t)
	space := f.AddSpace(fake.SpaceSpec{})
	oldest, middle := space.StartChat(f.now), space.StartChat(f.now)
	space.StartChat(f.now)
	f.SetSwitches(fake.Switches{Paging: fake.Paging{MaxSize: 2, Overlap: true, RepeatToken: true, TokenLifetime: time.Minute}})
	token := decode[conversationList](t, f.get(conversationsPath(space))).Next
	second := conversationsPath(space) + "&page_token=" + token
	f.expect(second, 200, middle.ID, oldest.ID, token)
	f.now = f.now.Add(time.Minute)
	f.expect(second, 400, "expired")

	f.SetSwitches(fake.Switches{Order: fake.LatestActivityFirst, Paging: fake.Paging{EmptyPages: true, Only: []fake.Endpoint{fake.ListSpaces}}})
	oldest.Ask(fake.Exchange{At: f.now})
	f.expect(conversationsPath(space)+"&page_size=1", 200, oldest.ID)
	f.expect(spacesPath, 200, "next_page_token", "!spaces")
}

func TestCredentials(t *testing.T) {
	const me = "/api/2.0/preview/scim/v2/Me"
	f := newFixture(t)
	if got := f.get(me).Header().Get("X-Databricks-Org-Id"); got != fake.DefaultWorkspaceID {
		t.Errorf("org id = %q", got)
	}
	f.expect(fmt.Sprint("/api/2.0/preview/scim/v2/Users/", fake.DefaultUserID), 200, fake.DefaultUserName)
	f.token = ""
	f.expect(me, 401, "Credential was not sent")
	f.expect("/oidc/.well-known/oauth-authorization-server", 200, `"token_endpoint":"http://example.com/oidc/v1/token"`)

	signIn := func() {
		form := strings.NewReader("grant_type=client_credentials&scope=all-apis")
		f.token = decode[struct {
			Token string `json:"access_token"`
		}](t, f.call(http.MethodPost, "/oidc/v1/token", form, func(r *http.Request) {
			r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			r.SetBasicAuth(fake.DefaultClientID, fake.DefaultClientSecret)
		})).Token
	}
	for _, spoil := range []func(){func() { f.now = f.now.Add(time.Hour) }, f.ExpireOAuthTokens, f.RevokeCredential} {
		signIn()
		f.expect(me, 200, fake.DefaultClientID)
		spoil()
		f.expect(me, 403, `"error_code":403`, "Invalid access token")
	}
	f.RestoreCredential()
	f.expect(me, 200)
	f.SetIPBlocked(true)
	f.expect(me, 403, "is blocked by Databricks IP ACL")
}
