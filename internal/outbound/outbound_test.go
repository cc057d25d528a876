package outbound

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const secretPart = "/services/s3cret?key=s3cret"

// The refused addresses meet only the pure checks: no test connects to anything but its own loopback server.
func TestParseURLRefuses(t *testing.T) {
	for want, origins := range map[string][]string{
		"link-local": {
			"https://169.254.1.2", "http://169.254.1.2", "https://169.254.1.2.", "https://[fe80::1]", "https://[fe80::1%25eth0]",
			"https://[::ffff:169.254.1.2]", "https://[::ffff:a9fe:102]", "https://[::169.254.1.2]", "https://[64:ff9b::a9fe:102]",
			"https://[2002:a9fe:102::]", "https://[fd00:ec2::254]", "https://100.100.100.200",
		},
		"unspecified":  {"https://0.0.0.0", "http://0.0.0.0:80", "https://[::]", "https://[::ffff:0.0.0.0]", "https://0.1.2.3"},
		"multicast":    {"https://224.0.0.1", "https://[ff02::1]", "https://[::ffff:239.1.1.1]", "https://255.255.255.255"},
		"this machine": {"http://example.com", "http://10.0.0.1", "http://localhost.example.com", "http://[64:ff9b::7f00:1]", "example.com"},
		"https://":     {"ftp://example.com"},
		"not a URL":    {"https://", "https://2851995906", "https://0xa9.0xfe.1.2", "https://169.254.258", "https://a..b", "https://%zz"},
		"password":     {"https://me:s3cret@example.com"},
		"port":         {"https://example.com:0", "https://example.com:65536"},
		"space":        {"https://example.com/a b", "https://example.com/a\nb"},
		"longer":       {"https://example.com/" + strings.Repeat("a", maxURLLength)},
	} {
		for _, origin := range origins {
			_, err := ParseURL(origin + secretPart)
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
				t.Errorf("%.60s: got %v, want a refusal that says %q and keeps the secret", origin, err, want)
			}
		}
	}
}

func TestParseURLReadsWhatPeoplePaste(t *testing.T) {
	for raw, want := range map[string]string{
		"\ufeff <HTTPS://Hooks.Example.com/Ab?c=D#top>\r\n": "https://hooks.example.com/Ab?c=D",
		`"https://10.1.2.3:8443/a%2Fb"`:                     "https://10.1.2.3:8443/a%2Fb",
		"http://LOCALHOST:4318/v1/traces":                   "http://localhost:4318/v1/traces",
		"http://[::1]:80":                                   "http://[::1]:80",
		"http://[::ffff:127.0.0.1]":                         "http://[::ffff:127.0.0.1]",
	} {
		if got, err := ParseURL(raw); err != nil || got.Reveal() != want {
			t.Errorf("%q: got %q, %v; want %q", raw, got.Reveal(), err, want)
		}
	}
}

func TestAURLPrintsItsOriginOnly(t *testing.T) {
	u := mustParse(t, "https://example.com"+secretPart)
	if got, want := fmt.Sprintf("%v %#v", u, u), "https://example.com https://example.com"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := u.JoinPath("chat").Reveal(), "https://example.com/services/s3cret/chat?key=s3cret"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheResolvedAddressIsCheckedBeforeConnecting(t *testing.T) {
	var reached atomic.Bool
	server := serve(t, func(http.ResponseWriter, *http.Request) { reached.Store(true) })
	for _, scheme := range []string{"http", "https"} {
		client := newClient(Options{}, func(ip netip.Addr, encrypted bool) error {
			if !ip.IsLoopback() || encrypted != (scheme == "https") {
				t.Errorf("%s: checked %v, encrypted %v", scheme, ip, encrypted)
			}
			return refusal("not there")
		})
		byName := strings.Replace(server.URL, "http://127.0.0.1", scheme+"://localhost", 1)
		_, err := client.Do(t.Context(), Request{URL: mustParse(t, byName+secretPart)})
		if !errors.Is(err, refusal("not there")) || !strings.HasSuffix(err.Error(), ": not there") || reached.Load() {
			t.Errorf("%s: got %v, reached %v; want the refusal", scheme, err, reached.Load())
		}
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/elsewhere" {
			t.Error("the redirect was followed")
		}
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	})
	reply, err := NewClient(Options{}).Do(t.Context(), Request{URL: mustParse(t, server.URL)})
	if err != nil || !strings.Contains(fmt.Sprint(reply.Err()), "redirect") {
		t.Errorf("got %v, %v; want a reply that names the redirect", reply.Err(), err)
	}
}

func TestAReplyIsReadUpToItsLimit(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Method, r.Header.Get("X-Key")) })
	for limit, want := range map[int]string{5: "POSTa", 7: "POSTabc"} {
		reply, err := NewClient(Options{MaxReply: limit}).Do(t.Context(), Request{URL: mustParse(t, server.URL), Header: http.Header{"X-Key": {"abc"}}})
		if got := string(reply.Body); err != nil || reply.Err() != nil || got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestErrorsNameTheCauseAndKeepTheSecret(t *testing.T) {
	silent := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	echo := serve(t, func(w http.ResponseWriter, r *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprintf(conn, "POST %s HTTP/1.1\r\n\r\n", r.RequestURI)
		conn.Close()
	})
	untrusted := httptest.NewTLSServer(nil)
	defer untrusted.Close()
	closed := serve(t, nil)
	closed.Close()
	for _, c := range []struct {
		origin, want string
		timeout      time.Duration
	}{
		{silent.URL, "no reply within", 20 * time.Millisecond},
		{echo.URL, "not HTTP", 0},
		{strings.Replace(echo.URL, "http", "https", 1), "does not speak TLS", 0},
		{untrusted.URL, "certificate", 0},
		{closed.URL, "connection refused", 0},
	} {
		_, err := NewClient(Options{Timeout: c.timeout}).Do(t.Context(), Request{URL: mustParse(t, c.origin+secretPart)})
		if text := fmt.Sprintf("%+v", err); !strings.Contains(text, c.want) || strings.Contains(text, "s3cret") {
			t.Errorf("got %s, want %q and no secret", text, c.want)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2027, 1, 2, 8, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-3": 0, "30": 30 * time.Second, "999999": time.Hour,
		"Sat, 02 Jan 2027 08:02:00 GMT": 2 * time.Minute, "Sat, 02 Jan 2027 07:00:00 GMT": 0,
	} {
		if got := (Reply{Header: http.Header{"Retry-After": {value}}}).RetryAfter(now); got != want {
			t.Errorf("%q: got %v, want %v", value, got, want)
		}
	}
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func mustParse(t *testing.T, raw string) URL {
	t.Helper()
	u, err := ParseURL(raw)
	if err != nil {
		t.Fatal(err)
	}
	return u
}
