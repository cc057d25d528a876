// Package optional converts between values that may be absent, which are pointers, and plain ones.
package optional

// Or returns the value, or the fallback if there is none.
func Or[T any](value *T, fallback T) T {
	if value == nil {
		return fallback
	}
	return *value
}

// OrZero returns the value, or its type's zero if there is none.
func OrZero[T any](value *T) (zero T) { return Or(value, zero) }

// NonZero returns the value, or nil if it is its type's zero.
func NonZero[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

// OrEmpty returns the list, or an empty one in place of nil, which JSON and SQL would read as null.
func OrEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
