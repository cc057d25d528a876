package secret

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// ErrOtherKey means that the database's secrets are sealed with another key.
var ErrOtherKey = errors.New("the stored secrets are encrypted with another one")

// Tally is how many secrets one kind of holder has.
type Tally struct {
	Holder string
	Count  int
}

// Reader is a pool or a transaction.
type Reader interface {
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// Check returns ErrOtherKey unless k is the database's key.
func (k Key) Check(ctx context.Context, db Reader) error {
	return k.opens(db.QueryRow(ctx, `SELECT key_check FROM installation`))
}

// Hold is Check, and keeps the key from being replaced until tx ends. A transaction that stores a secret starts with it.
func (k Key) Hold(ctx context.Context, tx pgx.Tx) error {
	return k.opens(tx.QueryRow(ctx, `SELECT key_check FROM installation FOR SHARE`))
}

// Claim is Hold without other holders. It gives k to a database that has no key yet.
func (k Key) Claim(ctx context.Context, tx pgx.Tx) error {
	return k.opens(tx.QueryRow(ctx, `INSERT INTO installation (key_check) VALUES ($1)
		ON CONFLICT (only_row) DO UPDATE SET only_row = true RETURNING key_check`, k.newCheck()))
}

func (k Key) newCheck() []byte { return k.Seal([]byte("genietrail"), keyCheck, "") }

func (k Key) opens(check pgx.Row) error {
	var sealed []byte
	if err := check.Scan(&sealed); err != nil {
		return fmt.Errorf("check the secret key: %w", err)
	}
	if _, err := k.Open(sealed, keyCheck, ""); err != nil {
		return ErrOtherKey
	}
	return nil
}

// Reseal makes k the database's key in place of old, and keeps every secret. It follows Claim.
func (k Key) Reseal(ctx context.Context, tx pgx.Tx, old Key) ([]Tally, error) {
	if err := old.Check(ctx, tx); err != nil {
		return nil, err
	}
	return k.replace(ctx, tx, func(c Column, v stored) ([]byte, error) {
		plain, err := old.Open(v.Sealed, c, v.Owner)
		if err != nil {
			return nil, fmt.Errorf("the secret of %s %s is damaged, so the key stays as it was: replace or delete that one first", c.place().holder, v.ID)
		}
		return k.Seal(plain, c, v.Owner), nil
	})
}

// Forget makes k the database's key, and leaves every secret Lost. It follows Claim.
func (k Key) Forget(ctx context.Context, tx pgx.Tx) ([]Tally, error) {
	return k.replace(ctx, tx, func(Column, stored) ([]byte, error) { return []byte{}, nil })
}

type stored struct {
	ID, Owner string
	Sealed    []byte
}

func (k Key) replace(ctx context.Context, tx pgx.Tx, replacement func(Column, stored) ([]byte, error)) ([]Tally, error) {
	if _, err := tx.Exec(ctx, `UPDATE installation SET key_check = $1`, k.newCheck()); err != nil {
		return nil, fmt.Errorf("note the new secret key: %w", err)
	}
	var tallies []Tally
	for c := range columnCount {
		if c == keyCheck {
			continue
		}
		count, err := c.replace(ctx, tx, replacement)
		if err != nil {
			return nil, err
		}
		tallies = append(tallies, Tally{c.place().holder, count})
	}
	return tallies, nil
}

func (c Column) replace(ctx context.Context, tx pgx.Tx, replacement func(Column, stored) ([]byte, error)) (int, error) {
	p := c.place()
	rows, _ := tx.Query(ctx, fmt.Sprintf(`SELECT %s, %s, %s FROM %s t WHERE %[3]s <> ''`, p.id, p.owner, p.column, p.table))
	values, err := pgx.CollectRows(rows, pgx.RowToStructByPos[stored])
	if err != nil {
		return 0, fmt.Errorf("read the secrets in %s: %w", p.table, err)
	}
	for _, v := range values {
		sealed, err := replacement(c, v)
		if err != nil {
			return 0, err
		}
		if _, err := tx.Exec(ctx, fmt.Sprintf(`UPDATE %s t SET %s = $1 WHERE %s = $2`, p.table, p.column, p.id), sealed, v.ID); err != nil {
			return 0, fmt.Errorf("store the secret of %s %s: %w", p.holder, v.ID, err)
		}
	}
	return len(values), nil
}
