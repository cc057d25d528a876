package connector

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

const wholeMessage = `{"message_id":"m1","user_id":7301944826115507,"content":"Riders by route","status":"COMPLETED",
"created_timestamp":1798700000210,"last_updated_timestamp":1798700009480,"feedback":{"rating":"NEGATIVE","comment":"Too few"},"attachments":[
{"attachment_id":"a1","query":{"query":"SELECT route, SUM(pax) FROM ops.ferry.trips WHERE year = :y GROUP BY 1","title":"Riders","description":"Per route.",
"statement_id":"st","query_result_metadata":{"row_count":2,"is_truncated":true},"parameters":[{"keyword":"y","value":"2026","sql_type":"INT"}],
"thoughts":[{"thought_type":"THOUGHT_TYPE_DATA_SOURCING","content":"- ops.ferry.trips"}]}},
{"attachment_id":"a2","suggested_questions":{"questions":["Split by month?"]}},{"attachment_id":"a3","viz":{"title":"Bars","query_attachment_id":"a1"}},
{"attachment_id":"a4","hologram":{}},{"text":{"content":"North Sound.","purpose":"TEXT_ATTACHMENT_PURPOSE_ANSWER"}}]}`

func TestMessageIsReadWhole(t *testing.T) {
	equal(t, messagesOf(t, wholeMessage), []Message{{
		ID: "m1", UserID: "7301944826115507", Question: "Riders by route", Status: "COMPLETED",
		CreatedAt: millis(1798700000210), UpdatedAt: millis(1798700009480), Rating: "NEGATIVE", RatingComment: "Too few",
		Attachments: []Attachment{
			{ID: "a1", Query: &Query{
				SQL: "SELECT route, SUM(pax) FROM ops.ferry.trips WHERE year = :y GROUP BY 1", Title: "Riders", Description: "Per route.",
				StatementID: "st", RowCount: new(int64(2)), Truncated: true,
				Parameters: []Parameter{{"y", "2026", "INT"}}, Thoughts: []Thought{{"data_sourcing", "- ops.ferry.trips"}},
			}},
			{ID: "a2", SuggestedQuestions: []string{"Split by month?"}}, {ID: "a3", Chart: &Chart{"Bars", "a1"}},
			{ID: "a4"}, {Text: &Text{Content: "North Sound."}},
		},
	}})
}

func TestMalformedMessageSpoilsOnlyItself(t *testing.T) {
	got := messagesOf(t, `{"attachments":"oops","id":"a","content":"kept"},{"id":"b"},7,null,
		{"created_timestamp":"noon","id":"c"},{"id":"d","user_id":{}},{"id":"e","created_timestamp":1e300}`)
	equal(t, got, []Message{
		{Malformed: true}, {Malformed: true}, {ID: "a", Question: "kept", Malformed: true}, {ID: "b"},
		{ID: "c", Malformed: true}, {ID: "d", Malformed: true}, {ID: "e", Malformed: true},
	})
}

func TestForeignReplyIsNeverAnEmptyList(t *testing.T) {
	for body, want := range map[string]Cause{
		`{}`: "", ``: CauseUnavailable, `null`: CauseMalformed, `[]`: CauseMalformed, `OK`: CauseMalformed, `{} x y`: CauseMalformed,
		`{"status":"ok"}`: CauseMalformed, `{"error_code":"INTERNAL_ERROR","message":"x"}`: CauseMalformed,
		`{"spaces":{},"conversations":"","messages":1,"data":true,"statement_response":[]}`: CauseMalformed,
	} {
		t.Run(body, func(t *testing.T) {
			w := serve(t, ok(body))
			wantCause(t, errOf(w.Spaces(t.Context())), want)
			wantCause(t, errOf(w.Conversations(t.Context(), "s", "")), want)
			wantCause(t, errOf(w.Messages(t.Context(), "s", "c")), want)
			wantCause(t, errOf(w.Items(t.Context(), "s", "c")), want)
			wantCause(t, errOf(w.Result(t.Context(), "s", "c", "m", "a", roomy)), want)
		})
	}
}

func TestPartialListingOfSpacesIsAnError(t *testing.T) {
	for _, second := range []string{`null`, `{"spaces":[{"title":"no id"}]}`, `{"next_page_token":"b"}`} {
		spaces, err := serve(t, pages("page_token", map[string]string{
			"": `{"spaces":[{"space_id":"s"}],"next_page_token":"a"}`, "a": second, "b": `{"next_page_token":"a"}`,
		})).Spaces(t.Context())
		wantCause(t, err, CauseMalformed)
		equal(t, spaces, nil)
	}
}

func TestConversationsKeepTheirOrderAndCountTheUnreadable(t *testing.T) {
	w := serve(t, ok(`{"conversations":[{"conversation_id":"b","created_timestamp":1798703000120,"agent_type":"GENIE_CONVERSATION_TYPE_AGENT"},
		{"title":"x"},{"conversation_id":[]},{"conversation_id":"a","agent_type":"GENIE_CONVERSATION_TYPE_CHAT"},{"conversation_id":"c","agent_type":3}]}`))
	equal(t, must(w.Conversations(t.Context(), "s", ""))(t), ConversationPage{Unreadable: 2, Conversations: []Conversation{
		{ID: "b", CreatedAt: millis(1798703000120), Mode: ModeAgent}, {ID: "a", Mode: ModeChat}, {ID: "c"},
	}})
}

func TestItemsSpanPagesAndKeepRepeatedIDs(t *testing.T) {
	const thought = `{"type":"reasoning","id":"r","content":[{"text":"Hm."}]}`
	w := serve(t, pages("after", map[string]string{
		"": `{"has_more":true,"last_id":"r","data":[{"type":"message","role":"user","id":"m_input"},` + thought + `]}`,
		"r": `{"has_more":true,"data":[` + thought + `,{"type":"function_call","id":"r","name":"search","arguments":"not JSON"},
			{"type":"function_call","id":"x","name":"execute_sql","arguments":"{"}]}`,
		"x": `{"has_more":false,"last_id":"q","data":[{"type":"novel"},{"type":"message","role":"user","id":"q","content":7}]}`,
	}))
	equal(t, must(w.Items(t.Context(), "s", "c"))(t), []Item{
		{Kind: ItemQuestion, MessageID: "m"}, {Kind: ItemReasoning, MessageID: "m", Text: "Hm."},
		{Kind: ItemCall, MessageID: "m", Tool: "search", Arguments: "not JSON"},
		{Kind: ItemCall, MessageID: "m", Tool: "execute_sql", Arguments: "{", Malformed: true},
		{Kind: ItemOther, MessageID: "m"}, {Kind: ItemQuestion, Malformed: true},
	})
}

func TestResultStates(t *testing.T) {
	one := [][]*string{{new("x")}}
	for body, want := range map[string]Result{
		`{"statement_response":{"statement_id":"st","status":{"state":"FAILED","error":{"message":"No table"}}}}`: {State: ResultFailed, StatementID: "st", Error: "No table"},
		`{"statement_response":{"status":{"state":"CANCELED"}}}`:                                                  {State: ResultFailed},
		`{"statement_response":{"status":{"state":"RUNNING"}}}`:                                                   {State: ResultPending},
		`{"statement_response":{"status":{"state":"NOVEL"}}}`:                                                     {State: ResultPending},

		succeeded(`"total_row_count":3`, ``):                                      {State: ResultReady, RowCount: new(int64(3)), Truncated: true},
		succeeded(``, `"data_array":[["x"]],"next_chunk_index":1,"row_count":1`):  {State: ResultReady, Rows: one, Truncated: true},
		succeeded(`"truncated":true,"total_row_count":1`, `"data_array":[["x"]]`): {State: ResultReady, Rows: one, RowCount: new(int64(1)), Truncated: true},
		succeeded(`"schema":{"columns":[{"name":"n","type_name":"LONG","type_text":"BIGINT"}]}`, `"data_array":[["x"]]`): {
			State: ResultReady, Columns: []Column{{"n", "BIGINT"}}, Rows: one, RowCount: new(int64(1)),
		},
	} {
		equal(t, resultOf(t, body, roomy), want)
	}
}

func TestResultKeepsTheLongestPrefixThatFits(t *testing.T) {
	cell := rapid.OneOf(rapid.StringMatching(`[a-c"<é\n\],]{0,9}`), rapid.Just(strings.Repeat("x", 9000)))
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.SliceOfN(rapid.SliceOfN(rapid.Ptr(cell, true), 1, 3), 1, 6).Draw(t, "rows")
		limit := ResultLimit{Rows: rapid.IntRange(0, 7).Draw(t, "most rows"), Bytes: rapid.IntRange(0, 20_000).Draw(t, "most bytes")}
		sent, _ := json.MarshalIndent(rows, "", " ")
		got, failure := decodeResult([]byte(succeeded(``, `"data_array":`+string(sent))), limit)
		fit := 0
		for room := limit.Bytes; fit < min(len(rows), limit.Rows) && rowSize(rows[fit]) <= room; fit++ {
			room -= rowSize(rows[fit])
		}
		kept, _ := json.Marshal(append([][]*string{}, got.Rows...))
		want, _ := json.Marshal(rows[:fit])
		if failure != nil || string(kept) != string(want) || got.Cut != (fit < len(rows)) || got.Truncated != got.Cut {
			t.Fatalf("kept %d rows, want %d; cut %v; failure %v", len(got.Rows), fit, got.Cut, failure)
		}
	})
}

func TestCanManage(t *testing.T) {
	w := serve(t, inTurn(ok(`{}`), reply(403, `{"error_code":"PERMISSION_DENIED"}`), reply(404, `{}`), reply(500, ``)))
	for _, want := range []bool{true, false, false} {
		equal(t, must(w.CanManage(t.Context(), "s"))(t), want)
	}
	wantCause(t, errOf(w.CanManage(t.Context(), "s")), CauseUnavailable)
}

func TestChatSharing(t *testing.T) {
	w := serve(t, inTurn(ok(`{"effective_boolean_val":{"value":true}}`), ok(`{"effective_boolean_val":{"value":false}}`),
		ok(`{}`), reply(404, `{}`), reply(403, `{}`), reply(401, `{}`)))
	for _, want := range []*bool{new(true), new(false), nil, nil, nil} {
		equal(t, must(w.ChatSharing(t.Context()))(t), want)
	}
	wantCause(t, errOf(w.ChatSharing(t.Context())), CauseCredential)
}

func TestUserName(t *testing.T) {
	w := serve(t, routes{
		routeUser.with("1"):      ok(`{"userName":"ada@example.test","displayName":"Ada"}`),
		routePrincipal.with("2"): ok(`{"applicationId":"0a-1b","displayName":"slack-bot"}`),
		routePrincipal.with("3"): ok(`{"applicationId":"0a-1b"}`),
	}.serve)
	for id, want := range map[string]string{"1": "ada@example.test", "2": "slack-bot", "3": "0a-1b"} {
		equal(t, must(w.UserName(t.Context(), id))(t), want)
	}
}

func TestCheckFindsTheWorkspaceID(t *testing.T) {
	noSCIM := reply(403, `{"message":"does not have required scopes: scim"}`)
	discovery := ok(`{"workspace_id":22}`)
	for _, tc := range []struct {
		me, discovery http.HandlerFunc
		configured    string
		want          Identity
	}{
		{reply(200, `{"userName":"ada"}`, "X-Databricks-Org-Id", "11"), discovery, "33", Identity{"11", "ada"}},
		{noSCIM, discovery, "33", Identity{WorkspaceID: "22"}},
		{noSCIM, ok(`<html>`), "33", Identity{WorkspaceID: "33"}},
		{noSCIM, nil, "", Identity{}},
	} {
		w := serveWith(t, routes{routeSpaces.path: ok(`{}`), routeMe.path: tc.me, routeHostMetadata.path: tc.discovery}.serve,
			Config{WorkspaceID: tc.configured, Credential: Credential{Token: testToken}}, Options{})
		equal(t, must(w.Check(t.Context()))(t), tc.want)
	}
}

func TestCheckNamesTheCause(t *testing.T) {
	for want, answer := range map[Cause]http.HandlerFunc{
		CauseNotWorkspace: http.NotFound,
		CauseCredential:   reply(403, `Invalid access token`),
		CauseIPBlocked:    reply(403, `is blocked by Databricks IP ACL`),
		CauseScope:        reply(403, `does not have required scopes: genie`),
		CauseForbidden:    reply(403, `{}`),
		CauseThrottled:    reply(429, ``, "Retry-After", "30"),
	} {
		wantCause(t, errOf(serve(t, answer).Check(t.Context())), want)
	}
	silent := serveWith(t, stall, Config{Credential: Credential{Token: testToken}}, Options{Timeout: 20 * time.Millisecond})
	wantCause(t, errOf(silent.Check(t.Context())), CauseUnreachable)
}

func BenchmarkDecodeMessages(b *testing.B) {
	body := []byte(`{"messages":[` + wholeMessage + `,` + strings.Replace(wholeMessage, "m1", "m2", 1) + `]}`)
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		var list messageList
		p, _ := decodePage[wireMessage](body, "messages")
		list.add(p)
	}
}
