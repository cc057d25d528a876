package secret

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// FromFile returns the secret kept at path. If there is none it stores a generated one, for the owner's eyes only.
// Processes that race to do so all get the same secret.
func FromFile(path string, generate func() string) (string, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := create(path, generate()+"\n"); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", fmt.Errorf("create %s: %w", path, err)
		}
		content, err = os.ReadFile(path)
	}
	if err != nil {
		return "", err
	}
	value := clean(string(content))
	if value == "" {
		return "", fmt.Errorf("%s is empty: restore it from a backup, or delete it to have a new one made", path)
	}
	return value, nil
}

// create makes the file appear whole and durably. It links, because a rename would replace a rival's file.
func create(path, content string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(content)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); err != nil {
		return err
	}
	return syncDir(dir)
}

// Succeed puts the file at next in path's place, and keeps what was there at retired. path is whole throughout.
func Succeed(path, next, retired string) error {
	if err := os.Link(path, retired); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := os.Rename(next, path); err != nil {
		return err
	}
	return syncDir(filepath.Dir(path))
}

func syncDir(dir string) error {
	parent, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(parent.Sync(), parent.Close())
}
