package secret_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/genietrail/genietrail/internal/secret"
)

func mustKey(t *testing.T, encoded string) secret.Key {
	t.Helper()
	key, err := secret.ParseKey(encoded)
	if err != nil {
		t.Fatal(err)
	}
	return key
}

func TestSealedValueOpensOnlyUnchanged(t *testing.T) {
	key, other := mustKey(t, secret.NewKey()), mustKey(t, secret.NewKey())
	rapid.Check(t, func(t *rapid.T) {
		plain, owner := rapid.SliceOf(rapid.Byte()).Draw(t, "plain"), rapid.String().Draw(t, "owner")
		sealed := key.Seal(plain, secret.Credential, owner)
		if got, err := key.Open(sealed, secret.Credential, owner); err != nil || !bytes.Equal(got, plain) {
			t.Fatalf("Open = %x, %v", got, err)
		}
		if bytes.Equal(sealed, key.Seal(plain, secret.Credential, owner)) {
			t.Fatal("a nonce was used twice")
		}
		refuses := func(why string, key secret.Key, sealed []byte, owner string) {
			if _, err := key.Open(sealed, secret.Credential, owner); !errors.Is(err, secret.ErrWrongKey) {
				t.Fatalf("%s: %v", why, err)
			}
		}
		if _, err := key.Open(sealed, secret.DestinationAddress, owner); err == nil {
			t.Fatal("it opened for another column")
		}
		at := rapid.IntRange(0, len(sealed)-1).Draw(t, "at")
		refuses("another key", other, sealed, owner)
		refuses("another owner", key, sealed, owner+"x")
		refuses("cut short", key, sealed[:at], owner)
		sealed[at] ^= 1
		refuses("a flipped bit", key, sealed, owner)
	})
}

func TestParseKey(t *testing.T) {
	encoded := strings.Repeat("+/", 21) + "A="
	sealed := mustKey(t, encoded).Seal([]byte("x"), secret.Credential, "test")
	for _, spelling := range []string{"\uFEFF " + encoded + "\r\n", strings.Repeat("-_", 21) + "A"} {
		if _, err := mustKey(t, spelling).Open(sealed, secret.Credential, "test"); err != nil {
			t.Errorf("%q: %v", spelling, err)
		}
	}
	for bad, want := range map[string]string{"": "holds 0 bytes", "hunter2!": "not base64", strings.Repeat("ab", 32): "holds 48 bytes"} {
		if _, err := secret.ParseKey(bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseKey(%q) = %v, want %q", bad, err, want)
		}
	}
}

func TestKeyDoesNotPrint(t *testing.T) {
	if got := fmt.Sprintf("%[1]v%#[1]v%[1]x", mustKey(t, secret.NewKey())); got != strings.Repeat("[secret key]", 3) {
		t.Errorf("printed %s", got)
	}
}

func TestFromFileCreatesOnePrivateSecret(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state", "token")
	got := make([]string, 8)
	var racers sync.WaitGroup
	for i := range got {
		racers.Go(func() {
			var err error
			if got[i], err = secret.FromFile(path, secret.NewToken); err != nil {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	if got = slices.Compact(got); len(got) != 1 || !strings.HasPrefix(got[0], "gtr_") || got[0] == secret.NewToken() {
		t.Errorf("tokens = %q, want one random token", got)
	}
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 {
		t.Errorf("file = %v, %v; want mode 0600", info, err)
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("the directory holds %v", entries)
	}
}

func TestFromFileKeepsWhatIsThere(t *testing.T) {
	path := filepath.Join(t.TempDir(), "token")
	for content, want := range map[string]string{"\uFEFFmine \r\n": "mine", "\n": ""} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := secret.FromFile(path, secret.NewToken); got != want || (err != nil) != (want == "") {
			t.Errorf("a file of %q gave %q, %v", content, got, err)
		}
	}
}
