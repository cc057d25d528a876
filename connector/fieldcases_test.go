package connector

import (
	"net/http"
	"strings"
	"testing"
)

// Each test here is a failure that people reported with this API, or with pollers of it.

func messagesOf(t *testing.T, entries string) []Message {
	t.Helper()
	return must(serve(t, ok(`{"messages":[`+entries+`]}`)).Messages(t.Context(), "s", "c"))(t)
}

func itemsOf(t *testing.T, entries string) []Item {
	t.Helper()
	return must(serve(t, ok(`{"object":"list","data":[`+entries+`]}`)).Items(t.Context(), "s", "c"))(t)
}

func resultOf(t *testing.T, body string, limit ResultLimit) Result {
	t.Helper()
	return must(serve(t, ok(body)).Result(t.Context(), "s", "c", "m", "a", limit))(t)
}

func succeeded(manifest, chunk string) string {
	return `{"statement_response":{"status":{"state":"SUCCEEDED"},"manifest":{` + manifest + `},"result":{` + chunk + `}}}`
}

func TestFieldCaseOrder(t *testing.T) {
	w := serve(t, pages("page_token", map[string]string{
		"": `{"messages":[{"id":"c","created_timestamp":30},{"id":"b","created_timestamp":20}],"next_page_token":"p"}`,
		"p": `{"messages":[{"id":"b","created_timestamp":20,"status":"COMPLETED"},{"id":"a","created_timestamp":20},
			{"id":"z","created_timestamp":10}]}`,
	}))
	equal(t, must(w.Messages(t.Context(), "s", "c"))(t), []Message{
		{ID: "z", CreatedAt: millis(10_000), InSeconds: true}, {ID: "a", CreatedAt: millis(20_000), InSeconds: true},
		{ID: "b", CreatedAt: millis(20_000), InSeconds: true, Status: "COMPLETED"}, {ID: "c", CreatedAt: millis(30_000), InSeconds: true},
	})
}

func TestFieldCaseEmptyPageWithToken(t *testing.T) {
	w := serve(t, pages("page_token", map[string]string{
		"":  `{"next_page_token":"a"}`,
		"a": `{"spaces":[{"space_id":"s1"}],"next_page_token":"b"}`,
		"b": `{"spaces":[{"space_id":"s1"},{"space_id":"s2"}],"next_page_token":""}`,
	}))
	equal(t, must(w.Spaces(t.Context()))(t), []Space{{ID: "s1"}, {ID: "s2"}})
	equal(t, must(w.Conversations(t.Context(), "s", ""))(t), ConversationPage{NextToken: "a"})
}

func TestFieldCaseTokenAnsweredWithItself(t *testing.T) {
	w := serve(t, ok(`{"next_page_token":"a","has_more":true}`))
	wantCause(t, errOf(w.Conversations(t.Context(), "s", "a")), CauseMalformed)
	wantCause(t, errOf(w.Spaces(t.Context())), CauseMalformed)
	wantCause(t, errOf(w.Messages(t.Context(), "s", "c")), CauseMalformed)
	wantCause(t, errOf(w.Items(t.Context(), "s", "c")), CauseMalformed)
}

func TestFieldCaseSeveralTexts(t *testing.T) {
	got := messagesOf(t, `{"id":"m","attachments":[{"attachment_id":"q","query":{"query":"SELECT 1"}},
		{"attachment_id":"t","text":{"content":"Which year?","purpose":"FOLLOW_UP_QUESTION"}},{"text":{"content":"One."}}]}`)
	equal(t, got[0].Attachments, []Attachment{
		{ID: "q", Query: &Query{SQL: "SELECT 1"}}, {ID: "t", Text: &Text{Content: "Which year?", Clarifying: true}},
		{Text: &Text{Content: "One."}},
	})
}

func TestFieldCaseSelfCorrection(t *testing.T) {
	got := messagesOf(t, `{"id":"m","attachments":[{"query":{"query":"SELECT x"}},{"text":{"content":"Retrying"}},
		{"query":{"query":"SELECT 7"}},{"text":{"content":"Seven."}}]}`)
	equal(t, got[0].Attachments, []Attachment{
		{Query: &Query{SQL: "SELECT x"}}, {Text: &Text{Content: "Retrying"}},
		{Query: &Query{SQL: "SELECT 7"}}, {Text: &Text{Content: "Seven."}},
	})
}

func TestFieldCaseNoProse(t *testing.T) {
	got := messagesOf(t, `{"id":"m","attachments":[{"query":{"query":"SELECT 1"}},{"suggested_questions":{}}]}`)
	equal(t, got, []Message{{ID: "m", Attachments: []Attachment{{Query: &Query{SQL: "SELECT 1"}}, {}}}})
}

func TestFieldCaseFieldsComeAndGo(t *testing.T) {
	got := messagesOf(t, `{"id":"m1","novel":1},{"message_id":"m2","id":"old","attachments":null,"error":null,"created_timestamp":0}`)
	equal(t, got, []Message{{ID: "m1"}, {ID: "m2"}})
	w := serve(t, ok(`{"conversations":[{"conversation_id":"c"}]}`))
	equal(t, must(w.Conversations(t.Context(), "s", ""))(t).Conversations, []Conversation{{ID: "c"}})
}

func TestFieldCaseUnits(t *testing.T) {
	got := messagesOf(t, `{"id":"m","created_timestamp":1798000000,"last_updated_timestamp":"1798000000123"}`)
	equal(t, got, []Message{{ID: "m", CreatedAt: millis(1798000000000), UpdatedAt: millis(1798000000123), InSeconds: true}})
}

func TestFieldCaseNewValues(t *testing.T) {
	got := messagesOf(t, `{"id":"m","status":"PONDERING","error":{"type":"BRAND_NEW_KIND","error":"No such table"}}`)
	equal(t, got, []Message{{ID: "m", Status: "PONDERING", ErrorType: "BRAND_NEW_KIND", Error: "No such table"}})
}

func TestFieldCaseExpiredRows(t *testing.T) {
	for _, answer := range []http.HandlerFunc{
		ok(`{}`), ok(`{"statement_response":{}}`), ok(`{"statement_response":null}`),
		ok(`{"statement_response":{"status":{"state":"CLOSED"},"manifest":{"total_row_count":2}}}`),
		reply(400, `{"error_code":"BAD_REQUEST","message":"The query result has expired"}`),
		reply(404, `QUERY_RESULT_EXPIRED: gone`),
	} {
		equal(t, must(serve(t, answer).Result(t.Context(), "s", "c", "m", "a", roomy))(t), Result{State: ResultExpired})
	}
}

func TestFieldCaseZeroRows(t *testing.T) {
	equal(t, resultOf(t, succeeded(`"total_row_count":0`, ``), roomy), Result{State: ResultReady, RowCount: new(int64(0))})
}

func TestFieldCaseTypedRows(t *testing.T) {
	got := resultOf(t, succeeded(``, `"data_typed_array":[{"values":[{"str":"red"},{}]}]`), roomy)
	equal(t, got.Rows, [][]*string{{new("red"), nil}})
}

func TestFieldCaseNumbers(t *testing.T) {
	got := resultOf(t, succeeded(``, `"data_array":[["4.25E7","9007199254740993",9007199254740993]]`), roomy)
	equal(t, got.Rows, [][]*string{{new("4.25E7"), new("9007199254740993"), new("9007199254740993")}})
	equal(t, messagesOf(t, `{"id":"a","user_id":9007199254740993},{"id":"b","user_id":"42"}`),
		[]Message{{ID: "a", UserID: "9007199254740993"}, {ID: "b", UserID: "42"}})
}

func TestFieldCaseAgentPairing(t *testing.T) {
	got := itemsOf(t, `{"type":"function_call","id":"t_ab","call_id":"t_ab","name":"execute_sql","created_at":1798703008.2,
		"arguments":"{\"title\":\"Causes\",\"sql\":\"SELECT 1\"}","metadata":{"message_id":"m"}},
		{"type":"function_call_output","id":"pub_t_AB_output","call_id":"t_ab","output":"| fog |","metadata":{"statement_id":"st"}}`)
	equal(t, got, []Item{
		{Kind: ItemCall, MessageID: "m", CallID: "t_ab", Tool: "execute_sql", CreatedAt: millis(1798703008200),
			Arguments: `{"title":"Causes","sql":"SELECT 1"}`, SQL: "SELECT 1", Title: "Causes"},
		{Kind: ItemOutput, MessageID: "m", CallID: "t_ab", Text: "| fog |", StatementID: "st"},
	})
}

func TestFieldCaseAgentAnswer(t *testing.T) {
	got := itemsOf(t, `{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Fog."},
		{"type":"output_text","text":"","metadata":{"viz":{"attachment_id":"v"}}},{"type":"output_text","text":"Mostly."}]}`)
	equal(t, got, []Item{{Kind: ItemAnswer, Text: "Fog.\n\nMostly."}})
}

func TestFieldCaseAgentFailure(t *testing.T) {
	got := itemsOf(t, `{"type":"message","role":"user","id":"m_input","status":"completed","content":[{"text":"Why?"}]},
		{"type":"message","role":"system","id":"m_error","status":"failed","content":[{"text":"No warehouse"}]}`)
	equal(t, got, []Item{
		{Kind: ItemQuestion, MessageID: "m", Status: "completed", Text: "Why?"},
		{Kind: ItemFailure, MessageID: "m", Status: "failed", Text: "No warehouse"},
	})
}

func TestFieldCaseOnePrivateThread(t *testing.T) {
	w := serve(t, routes{
		routeItems.with("s", "private"): reply(403, `{"error":{"type":"PERMISSION_DENIED","message":"User 1 does not own conversation"}}`),
		routeItems.with("s", "shared"):  ok(`{"data":[{"type":"reasoning"}]}`),
	}.serve)
	wantCause(t, errOf(w.Items(t.Context(), "s", "private")), CauseForbidden)
	equal(t, must(w.Items(t.Context(), "s", "shared"))(t), []Item{{Kind: ItemReasoning}})
}

func TestFieldCaseDeadToken(t *testing.T) {
	w := serve(t, reply(403, `{"error_code":403,"message":"Invalid access token."}`))
	wantCause(t, errOf(w.CanManage(t.Context(), "s")), CauseCredential)
	equal(t, w.requests.Load(), 1)
}

func TestFieldCaseTokenExpiry(t *testing.T) {
	w := serveOAuth(t, nil)
	must(w.Spaces(t.Context()))(t)
	w.minutes.Store(54)
	must(w.Spaces(t.Context()))(t)
	equal(t, w.issued.Load(), 1)

	w.minutes.Store(56)
	must(w.Spaces(t.Context()))(t)
	equal(t, w.issued.Load(), 2)

	w.oldestValid.Store(3)
	must(w.Spaces(t.Context()))(t)
	equal(t, w.issued.Load(), 3)

	w.oldestValid.Store(100)
	wantCause(t, errOf(w.Spaces(t.Context())), CauseCredential)
	equal(t, w.issued.Load(), 4)
}

func TestFieldCaseIPList(t *testing.T) {
	w := serve(t, reply(403, `{"error_code":"403","message":"Source IP address: 192.0.2.1 is blocked by Databricks IP ACL for workspace: 1"}`))
	_, err := w.CanManage(t.Context(), "s")
	wantCause(t, err, CauseIPBlocked)
	mentions(t, err, "outbound address")
}

func TestFieldCaseLoginPage(t *testing.T) {
	for _, answer := range []http.HandlerFunc{
		reply(302, "", "Location", "/login.html"),
		reply(200, "\n<!doctype html><title>Sign in</title>", "Content-Type", "text/html"),
	} {
		w := serve(t, answer)
		_, err := w.Spaces(t.Context())
		wantCause(t, err, CauseNotWorkspace)
		mentions(t, err, "login page")
		equal(t, w.requests.Load(), 1)
	}
}

func TestFieldCasePastedHost(t *testing.T) {
	equal(t, must(ParseHost("https://ws.example.test/browse?o=123"))(t), Host{"https://ws.example.test", "123"})
	w := serveWith(t, func(w http.ResponseWriter, r *http.Request) {
		equal(t, r.URL.Path, routeSpaces.path)
		equal(t, r.Header.Get("X-Databricks-Workspace-Id"), "123")
		ok(`{}`)(w, r)
	}, Config{Host: "/browse?o=123", Credential: Credential{Token: testToken}}, Options{})
	must(w.Spaces(t.Context()))(t)
}

func TestFieldCaseProfiles(t *testing.T) {
	env := profileEnv(t, "[DEFAULT]\n\n[__settings__]\ndefault_profile = prod\n\n[prod]\nhost = ws.example.test # ours\ntoken = ab#1\n\n"+
		"[laptop]\nhost = ws.example.test\nauth_type = databricks-cli\n")
	cfg, found, err := LoadConfig(env.get, "DEFAULT")
	equal(t, must(cfg, err)(t), Config{Host: "https://ws.example.test", Credential: Credential{Token: "ab#1"}})
	equal(t, found, true)
	_, _, err = LoadConfig(env.get, "laptop")
	mentions(t, err, `"databricks-cli" is not supported`)
}

func TestFieldCaseNameLookUp(t *testing.T) {
	for want, answer := range map[Cause]http.HandlerFunc{
		CauseForbidden: reply(403, `{"detail":"Only admins","status":"403"}`),
		CauseNotFound:  reply(404, `{"detail":"No such user","status":"404"}`),
		CauseThrottled: reply(500, `{"detail":"REQUEST_LIMIT_EXCEEDED: slow down","status":"500"}`),
	} {
		limiter := &recordingLimiter{}
		wantCause(t, errOf(serve(t, answer).WithLimiter(limiter).UserName(t.Context(), "7")), want)
		equal(t, len(limiter.throttles), 0)
		if want == CauseThrottled {
			equal(t, limiter.waits.Load(), 1)
		}
	}
}

func TestFieldCaseTextPostgresRefuses(t *testing.T) {
	got := messagesOf(t, `{"id":"m","content":"a\u0000b \\u0000 \ud800 `+"\xff"+`"}`)
	equal(t, got[0].Question, "ab \\u0000 \uFFFD \uFFFD")
	equal(t, resultOf(t, succeeded(``, `"data_array":[["a\u0000b","`+"\xff"+`"]]`), roomy).Rows, [][]*string{{new("ab"), new("\uFFFD")}})
	equal(t, itemsOf(t, `{"type":"function_call","name":"execute_sql","arguments":"{\"sql\":\"a\\u0000b\"}"}`)[0].SQL, "ab")
}

func mentions(t testing.TB, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error that says %q", err, words)
	}
}
