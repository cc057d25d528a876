package https_test

import (
	"net/http"
	"testing"

	"github.com/genietrail/genietrail/internal/https"
)

func TestClientIsTheNearestAddressThatIsNoProxy(t *testing.T) {
	proxies, err := https.ParseProxies(" 127.0.0.1,10.1.2.3/8\r\n ::1, ")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		peer      string
		forwarded []string
		want      string
	}{
		{"127.0.0.1:9", nil, "127.0.0.1"},
		{"192.0.2.1:9", []string{"198.51.100.7"}, "192.0.2.1"},
		{"127.0.0.1:9", []string{"203.0.113.5, 198.51.100.7"}, "198.51.100.7"},
		{"[::1]:9", []string{"203.0.113.5", "198.51.100.7:4711,10.9.9.9"}, "198.51.100.7"},
		{"[::ffff:10.0.0.1]:9", []string{"[2001:db8::1]:443"}, "2001:db8::1"},
		{"127.0.0.1:9", []string{"198.51.100.7, unknown"}, "127.0.0.1"},
	} {
		r := &http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": c.forwarded}}
		if got := proxies.Client(r).String(); got != c.want {
			t.Errorf("%s forwarding %q: %s, want %s", c.peer, c.forwarded, got, c.want)
		}
	}
	if _, err := https.ParseProxies("proxy.example"); err == nil {
		t.Error("a name was taken for an address")
	}
}
