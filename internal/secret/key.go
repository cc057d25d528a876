// Package secret encrypts stored credentials, and makes and keeps the service's own key and tokens.
package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
)

const keySize = 32

// ErrWrongKey is what Open returns for a value that it cannot authenticate.
var ErrWrongKey = errors.New("the value was encrypted with another secret key, or is damaged")

// Key encrypts with AES-256-GCM. Get one from ParseKey. Printing it shows nothing of the key.
type Key struct{ aead cipher.AEAD }

// NewKey returns a random key in base64.
func NewKey() string {
	raw := make([]byte, keySize)
	rand.Read(raw)
	return base64.StdEncoding.EncodeToString(raw)
}

// ParseKey reads 32 bytes in base64, in either alphabet, padded or not.
func ParseKey(encoded string) (Key, error) {
	encoded = strings.NewReplacer("-", "+", "_", "/").Replace(strings.TrimRight(clean(encoded), "="))
	raw, err := base64.RawStdEncoding.DecodeString(encoded)
	if err != nil {
		return Key{}, errors.New("the secret key is not base64; make one with: openssl rand -base64 32")
	}
	if len(raw) != keySize {
		return Key{}, fmt.Errorf("the secret key holds %d bytes and needs %d; make one with: openssl rand -base64 32", len(raw), keySize)
	}
	block, err := aes.NewCipher(raw)
	if err != nil {
		return Key{}, fmt.Errorf("use the secret key: %w", err)
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return Key{}, fmt.Errorf("use the secret key: %w", err)
	}
	return Key{aead}, nil
}

// Seal encrypts plain. The result opens only for the same column and owner, so one stored secret cannot stand in for another.
func (k Key) Seal(plain []byte, column Column, owner string) []byte {
	return k.aead.Seal(nil, nil, plain, column.purpose(owner))
}

// Open decrypts what Seal returned.
func (k Key) Open(sealed []byte, column Column, owner string) ([]byte, error) {
	plain, err := k.aead.Open(nil, nil, sealed, column.purpose(owner))
	if err != nil {
		return nil, ErrWrongKey
	}
	return plain, nil
}

// Format hides the key under every formatting verb.
func (Key) Format(f fmt.State, _ rune) { _, _ = fmt.Fprint(f, "[secret key]") }

// NewToken returns a bearer token of 130 random bits. Its prefix lets people and secret scanners recognize it.
func NewToken() string { return "gtr_" + strings.ToLower(rand.Text()) }

// clean drops what editors and shells leave around a value.
func clean(value string) string { return strings.TrimSpace(strings.TrimPrefix(value, "\uFEFF")) }
