package connector

import (
	"encoding/json"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

// wantStorable fails on text that PostgreSQL would refuse, and on a time that JSON cannot hold.
func wantStorable(t *testing.T, value any) {
	t.Helper()
	must(json.Marshal(value))(t)
	var visit func(v reflect.Value)
	visit = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.String:
			if s := v.String(); !utf8.ValidString(s) || strings.Contains(s, "\x00") {
				t.Fatalf("unclean text %q", s)
			}
		case reflect.Pointer:
			visit(v.Elem())
		case reflect.Slice:
			for i := range v.Len() {
				visit(v.Index(i))
			}
		case reflect.Struct:
			for i := range v.NumField() {
				visit(v.Field(i))
			}
		}
	}
	visit(reflect.ValueOf(value))
}

func FuzzMessages(f *testing.F) {
	f.Add([]byte(`{"messages":[` + wholeMessage + `]}`))
	f.Add([]byte(`{"messages":[null,{"id":"\u0000","attachments":7,"created_timestamp":"NaN"}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		p, failure := decodePage[wireMessage](body, "messages")
		if failure == nil && !json.Valid(body) {
			t.Fatal("accepted invalid JSON")
		}
		var list messageList
		list.add(p)
		wantStorable(t, list.messages)
		for _, message := range list.messages {
			equal(t, message.ID != "" || message.Malformed, true)
		}
	})
}

func FuzzItems(f *testing.F) {
	f.Add([]byte(`{"has_more":true,"data":[{"type":"message","role":"user","id":"m_input","created_at":1798703000.8,"content":[{"text":"\u0000"}]},
		{"type":"function_call","name":"execute_sql","arguments":"{\"sql\":\"\\u0000\"}"},{"type":"function_call_output","output":{"a":1}}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		p, _ := decodePage[wireItem](body, "data")
		var list itemList
		list.add(p)
		wantStorable(t, list.items)
		equal(t, len(list.items), len(p.entries))
	})
}

func FuzzResult(f *testing.F) {
	f.Add([]byte(succeeded(`"total_row_count":2,"schema":{"columns":[{"name":"n"}]}`, `"data_array":[["a\u0000",null],[1,{}]]`)), uint8(1), uint8(99))
	f.Add([]byte(succeeded(``, `"data_typed_array":[{"values":[{"str":"red"},{}]}]`)), uint8(9), uint8(9))
	f.Fuzz(func(t *testing.T, body []byte, mostRows, mostBytes uint8) {
		result, _ := decodeResult(body, ResultLimit{Rows: int(mostRows), Bytes: int(mostBytes)})
		wantStorable(t, result)
		size := 0
		for _, row := range result.Rows {
			size += rowSize(row)
		}
		if len(result.Rows) > int(mostRows) || size > int(mostBytes) || result.Cut && !result.Truncated {
			t.Fatalf("%d rows of %d bytes break the limit, or the cut is not flagged", len(result.Rows), size)
		}
	})
}

func FuzzErrorBody(f *testing.F) {
	f.Add(uint8(3), `{"error_code":"PERMISSION_DENIED","message":"Invalid access token"}`, "1.5")
	f.Add(uint8(29), `CODE: text`, "Inf")
	f.Fuzz(func(t *testing.T, status uint8, body, delay string) {
		const secret = "q3 revenue"
		failure := refusal(400+int(status), http.Header{"Retry-After": {delay}}, []byte(body+secret+body))
		wantStorable(t, failure.Error())
		if failure.Cause == "" || strings.Contains(failure.Error(), secret) || failure.retryAfter < 0 || failure.retryAfter > maxRetryAfter {
			t.Fatalf("%#v", failure)
		}
	})
}

func FuzzParseHost(f *testing.F) {
	for _, seed := range []string{" WS.example.test:443/a?o=1#b", "http://[::1]:80", "http://127.0.0.1", "a:b@c.test?w=x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		host, err := ParseHost(raw)
		if err != nil {
			return
		}
		equal(t, must(ParseHost(host.Origin+"/?w="+host.WorkspaceID))(t), host)
		if rest, plain := strings.CutPrefix(host.Origin, "http://"); plain &&
			!strings.HasPrefix(rest, "localhost") && !strings.Contains(rest, "127.") && !strings.HasPrefix(rest, "[::1]") {
			t.Fatalf("%s is not encrypted", host.Origin)
		}
	})
}
