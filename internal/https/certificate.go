// Package https holds what stands between the network and the handlers: certificates, and trust in proxies.
package https

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"
)

// Certificate is a server's certificate that follows its two files.
type Certificate struct {
	certFile, keyFile string
	log               *zap.Logger

	mu       sync.Mutex
	current  *tls.Certificate
	contents []byte // of the files that current came from
	failure  string // the last one that was logged
}

// LoadCertificate reads a chain and its key, which may be in one file.
func LoadCertificate(certFile, keyFile string, log *zap.Logger) (*Certificate, error) {
	c := &Certificate{certFile: certFile, keyFile: keyFile, log: log}
	if err := c.reload(); err != nil {
		return nil, err
	}
	return c, nil
}

// ServerConfig serves whatever the files hold at each handshake.
func (c *Certificate) ServerConfig() *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"},
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return c.Current(), nil },
	}
}

// Current returns what the files hold or, while they are unfit, as in the middle of a renewal, what they last held.
func (c *Certificate) Current() *tls.Certificate {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.reload(); err == nil {
		c.failure = ""
	} else if err.Error() != c.failure {
		c.failure = err.Error()
		c.log.Warn("keeping the earlier TLS certificate", zap.Error(err))
	}
	return c.current
}

func (c *Certificate) reload() error {
	chain, err := readPEM(c.certFile)
	if err != nil {
		return fmt.Errorf("read the TLS certificate: %w", err)
	}
	key, err := readPEM(c.keyFile)
	if err != nil {
		return fmt.Errorf("read the TLS key: %w", err)
	}
	contents := slices.Concat(chain, key)
	if c.current != nil && bytes.Equal(contents, c.contents) {
		return nil
	}
	if bytes.Contains(key, []byte("ENCRYPTED")) {
		return fmt.Errorf("the TLS key %s has a passphrase: write a copy without one, with openssl pkey -in %[1]s -out NEW", c.keyFile)
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return fmt.Errorf("%s and %s are not a certificate and its key (%w): give two PEM files, with the server's own certificate first in its chain",
			c.certFile, c.keyFile, err)
	}
	c.current, c.contents = &pair, contents
	fields := []zap.Field{zap.String("file", c.certFile), zap.Strings("names", pair.Leaf.DNSNames), zap.Time("expires", pair.Leaf.NotAfter)}
	if time.Now().After(pair.Leaf.NotAfter) { // no reason to stop importing
		c.log.Error("the TLS certificate has expired, so clients will refuse it: renew it", fields...)
	} else {
		c.log.Info("loaded the TLS certificate", fields...)
	}
	return nil
}

// readPEM drops a byte order mark, behind which the first block would be passed over.
func readPEM(file string) ([]byte, error) {
	content, err := os.ReadFile(file)
	return bytes.TrimPrefix(content, []byte("\uFEFF")), err
}

// Trusting returns a client's settings that trust the authorities in a file, and no other.
func Trusting(caFile string) (*tls.Config, error) {
	content, err := readPEM(caFile)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(content) {
		return nil, fmt.Errorf("%s holds no certificate in PEM form", caFile)
	}
	return &tls.Config{RootCAs: roots}, nil
}

// Expecting returns a client's settings that accept only the server whose certificate is in a file. That needs neither
// its authority nor its name, which is seldom that of the loopback address.
func Expecting(certFile string) (*tls.Config, error) {
	content, err := readPEM(certFile)
	if err != nil {
		return nil, err
	}
	block, rest := pem.Decode(content)
	for block != nil && block.Type != "CERTIFICATE" {
		block, rest = pem.Decode(rest)
	}
	if block == nil {
		return nil, fmt.Errorf("%s holds no certificate in PEM form", certFile)
	}
	return &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
		if !bytes.Equal(state.PeerCertificates[0].Raw, block.Bytes) {
			return &tls.CertificateVerificationError{Err: errors.New("it is not the one in " + certFile)}
		}
		return nil
	}}, nil
}
