package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.uber.org/zap"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/https"
)

const (
	defaultListen = "127.0.0.1:8470"
	// certificateLink, in the data directory, tells client commands that the local service speaks TLS, and with what.
	certificateLink = "served-certificate"
	// addressFile, beside it, tells them where it listens.
	addressFile = "served-address"
)

type listenFlags struct {
	Listen         string `group:"Network" env:"GENIETRAIL_LISTEN" default:"${listen}" help:"The address of the API and the console."`
	TLSCert        string `group:"Network" name:"tls-cert" env:"GENIETRAIL_TLS_CERT" placeholder:"FILE" help:"Serve HTTPS with this PEM certificate chain. A renewed one is taken up without a restart."`
	TLSKey         string `group:"Network" name:"tls-key" env:"GENIETRAIL_TLS_KEY" placeholder:"FILE" help:"The certificate's key."`
	PlainHTTP      bool   `group:"Network" name:"plain-http" env:"GENIETRAIL_PLAIN_HTTP" help:"Allow HTTP without TLS on an address other than loopback, as behind a proxy."`
	TrustedProxies string `group:"Network" env:"GENIETRAIL_TRUSTED_PROXIES" placeholder:"RANGES" help:"Proxies whose X-Forwarded-For names the client for the audit log, such as '127.0.0.1, 10.0.0.0/8'."`
}

// endpoint is where the service is reached.
type endpoint struct {
	net.Listener
	url      string
	certFile string
	proxies  https.Proxies
}

func (f listenFlags) open(ctx context.Context, log *zap.Logger) (e endpoint, err error) {
	if e.proxies, err = https.ParseProxies(f.TrustedProxies); err != nil {
		return e, fmt.Errorf("--trusted-proxies: %w", err)
	}
	address := cmp.Or(strings.TrimSpace(f.Listen), defaultListen) // an empty one would mean every interface
	certificate, err := f.certificate(address, log)
	if err != nil {
		return e, err
	}
	if e.Listener, err = listen(ctx, address); err != nil {
		return e, err
	}
	e.url = "http://" + e.Addr().String()
	if certificate != nil {
		e.url = secureURL(e.Addr(), certificate.Current().Leaf.DNSNames)
		e.Listener, e.certFile = tls.NewListener(e.Listener, certificate.ServerConfig()), strings.TrimSpace(f.TLSCert)
	}
	return e, nil
}

// certificate returns nil where plain HTTP will do.
func (f listenFlags) certificate(address string, log *zap.Logger) (*https.Certificate, error) {
	certFile, keyFile := strings.TrimSpace(f.TLSCert), strings.TrimSpace(f.TLSKey)
	switch {
	case certFile != "" && keyFile != "":
		return https.LoadCertificate(certFile, keyFile, log)
	case certFile != "" || keyFile != "":
		return nil, errors.New("give both --tls-cert and --tls-key; they may name the same file")
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	switch {
	case err != nil:
		return nil, fmt.Errorf("--listen: %w; give a host and a port, such as %s", err, defaultListen)
	case !resolved.IP.IsLoopback() && !f.PlainHTTP:
		return nil, fmt.Errorf("other machines can reach %s, and without TLS tokens and conversations would cross the network in the clear. "+
			"Give --tls-cert and --tls-key or, if a proxy or the network protects it, --plain-http (GENIETRAIL_PLAIN_HTTP=true)", address)
	}
	return nil, nil
}

// secureURL prefers a name that the certificate is valid for to the address.
func secureURL(address net.Addr, names []string) string {
	host, port, _ := net.SplitHostPort(address.String())
	if i := slices.IndexFunc(names, func(name string) bool { return !strings.Contains(name, "*") }); i >= 0 {
		host = names[i]
	}
	return "https://" + net.JoinHostPort(host, port)
}

// announce puts the certificateLink in order, until withdraw is called. The addressFile stays, so that the token of a
// service that has stopped is not offered to another on the default port. The caller holds the data directory.
func (e endpoint) announce(dataDir string) (withdraw func(), err error) {
	address, link := filepath.Join(dataDir, addressFile), filepath.Join(dataDir, certificateLink)
	if err := os.WriteFile(address, []byte(e.Addr().String()), 0o600); err != nil {
		return nil, err
	}
	if err := os.Remove(link); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if e.certFile != "" {
		var target string
		if target, err = filepath.Abs(e.certFile); err == nil {
			err = os.Symlink(target, link)
		}
	}
	return func() { _ = os.Remove(link) }, err
}

// noteClient lets the audit log say where a request came from.
func (e endpoint) noteClient(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(access.WithAddress(r.Context(), e.proxies.Client(r).String())))
	})
}

func listen(ctx context.Context, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cmp.Or(address, defaultListen))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen, such as 127.0.0.1:8480", err)
	}
	return listener, nil
}
