package secret

import (
	"encoding/json"
	"errors"
)

// SealValue is Seal for a struct of plain values, which is stored as its JSON.
func (k Key) SealValue(value any, column Column, owner string) []byte {
	plain, _ := json.Marshal(value) // plain values cannot fail
	return k.Seal(plain, column, owner)
}

// OpenValue reads what SealValue returned.
func (k Key) OpenValue(sealed []byte, column Column, owner string, into any) error {
	plain, err := k.Open(sealed, column, owner)
	if err == nil && json.Unmarshal(plain, into) != nil { // its error may quote the secret
		return errors.New("the stored value is damaged: replace it")
	}
	return err
}
