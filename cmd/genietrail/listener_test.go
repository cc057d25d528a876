package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/api"
	"github.com/genietrail/genietrail/internal/apptest"
	"github.com/genietrail/genietrail/internal/page"
)

// newCertificate returns a certificate for localhost that is its own authority, and its key.
func newCertificate(t *testing.T, lasts time.Duration) (cert, key string) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{DNSNames: []string{"*.example.com", "localhost"}, NotAfter: time.Now().Add(lasts)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	keyDER, _ := x509.MarshalPKCS8PrivateKey(private)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
}

func saved(t *testing.T, path, content string) string {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantError(t *testing.T, what string, err error, want string) {
	t.Helper()
	if want == "" && err != nil || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
		t.Errorf("%s: %v, want %q", what, err, want)
	}
}

// Nothing listens here: the settings are only judged.
func TestNetworkSettings(t *testing.T) {
	file := func(content string) string { return saved(t, filepath.Join(t.TempDir(), "file.pem"), content) }
	cert, key := newCertificate(t, time.Hour)
	expired, otherKey := newCertificate(t, -time.Hour)
	fromWindows := func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }
	for name, c := range map[string]struct {
		flags listenFlags
		want  string
	}{
		"loopback":        {listenFlags{Listen: "[::1]:8470"}, ""},
		"every interface": {listenFlags{Listen: ":8470"}, "--plain-http"},
		"unspecified":     {listenFlags{Listen: "0.0.0.0:8470"}, "--plain-http"},
		"one interface":   {listenFlags{Listen: "192.0.2.1:8470"}, "--plain-http"},
		"allowed":         {listenFlags{Listen: ":8470", PlainHTTP: true}, ""},
		"no port":         {listenFlags{Listen: "8470"}, "a host and a port"},
		"TLS":             {listenFlags{Listen: ":8470", TLSCert: file(cert), TLSKey: file(key)}, ""},
		"one file":        {listenFlags{TLSCert: file(key + cert), TLSKey: file(key + cert)}, ""},
		"from Windows":    {listenFlags{TLSCert: file(fromWindows(cert)), TLSKey: file(fromWindows(key))}, ""},
		"expired":         {listenFlags{TLSCert: file(expired), TLSKey: file(otherKey)}, ""},
		"no key":          {listenFlags{TLSCert: file(cert), PlainHTTP: true}, "give both"},
		"missing":         {listenFlags{TLSCert: file(cert), TLSKey: "nowhere.pem"}, "read the TLS key: open nowhere.pem"},
		"empty":           {listenFlags{TLSCert: file(""), TLSKey: file("")}, "PEM"},
		"another key":     {listenFlags{TLSCert: file(cert), TLSKey: file(otherKey)}, "does not match"},
		"switched":        {listenFlags{TLSCert: file(key), TLSKey: file(cert)}, "switched"},
		"passphrase":      {listenFlags{TLSCert: file(cert), TLSKey: file(strings.ReplaceAll(key, "PRIVATE", "ENCRYPTED PRIVATE"))}, "passphrase"},
	} {
		_, err := c.flags.certificate(c.flags.Listen, zap.NewNop())
		wantError(t, name, err, c.want)
	}
}

func TestClientsReachTheServiceOverTLSThroughARenewal(t *testing.T) {
	e, dir := apptest.New(t), t.TempDir()
	cert, key := newCertificate(t, time.Hour)
	flags := listenFlags{Listen: "127.0.0.1:0", TLSCert: saved(t, dir+"/cert.pem", cert), TLSKey: saved(t, dir+"/key.pem", key)}
	core, logs := observer.New(zap.WarnLevel)
	served, err := flags.open(t.Context(), zap.New(core))
	e.Must(err)
	_, err = served.announce(dir)
	e.Must(err)
	mux := http.NewServeMux()
	api.Mount(mux, e.App, e.Config.Log, "test")
	go func() { _ = serveHTTP(t.Context(), served, served.noteClient(mux), zap.NewNop()) }()

	t.Setenv("GENIETRAIL_LISTEN", served.Addr().String())
	t.Setenv("GENIETRAIL_TOKEN", apptest.AdminToken)
	t.Setenv("GENIETRAIL_TLS_CERT", "")
	call := func(what string, r remote, want string) {
		t.Helper()
		service, err := r.dial()
		if err == nil {
			_, err = service.CreateToken(t.Context(), access.TokenInput{Name: what, Role: "viewer"})
		}
		wantError(t, what, err, want)
	}
	t.Run("by the data directory alone", func(t *testing.T) {
		t.Setenv("GENIETRAIL_LISTEN", "")
		if got, _, err := (remote{DataDir: dir}).target(); got != "https://"+served.Addr().String() {
			t.Errorf("the local service is at %s (%v)", got, err)
		}
	})
	local, first := remote{DataDir: dir}, remote{URL: served.url, CACert: saved(t, dir+"/first.pem", cert)}
	call("the local service", local, "")
	call("a private authority", first, "")
	call("an unknown authority", remote{URL: served.url}, "--ca-cert")
	call("another name", remote{URL: "https://" + served.Addr().String(), CACert: first.CACert}, "is not trusted")
	call("a key for an authority", remote{URL: served.url, CACert: flags.TLSKey}, "no certificate")
	call("plain HTTP", remote{DataDir: t.TempDir()}, "may need https://")
	call("TLS to a plain port", remote{URL: strings.Replace(e.Host, "http:", "https:", 1)}, "does not speak TLS")

	cert, key = newCertificate(t, time.Hour)
	saved(t, flags.TLSCert, cert)
	call("half a renewal", first, "")
	call("a certificate that is not served yet", local, "it is not the one in")
	saved(t, flags.TLSKey, key)
	call("the earlier certificate", first, "is not trusted")
	call("the renewed certificate", local, "")
	t.Setenv("GENIETRAIL_TLS_CERT", flags.TLSCert)
	call("no data directory", remote{DataDir: t.TempDir()}, "")
	if logs.Len() != 1 {
		t.Errorf("want one warning of the half renewal, got %v", logs.All())
	}

	audit, err := e.App.AuditLog(e.Ctx, e.Admin, page.Request{})
	e.Must(err)
	if from := audit.Items[0].Address; from == nil || *from != "127.0.0.1" {
		t.Errorf("the audit log has the address %v", from)
	}
}
