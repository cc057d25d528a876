package connector

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// decodeObject decodes a reply. It drops encoding/json's errors, which quote the input.
func decodeObject(body []byte, into any) *Error {
	if failure := notJSON(body); failure != nil {
		return failure
	}
	err := json.Unmarshal(body, into)
	if err == nil {
		return nil
	}
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	switch {
	case !ok:
		return malformed("a field has the wrong type")
	case syntax.Offset >= int64(len(bytes.TrimSpace(body))):
		return &Error{Cause: CauseUnavailable, detail: "the reply was cut off"}
	}
	return malformed("it is not valid JSON")
}

func decodeInto(into any) decoder {
	return func(body []byte) *Error { return decodeObject(body, into) }
}

// confirmEmpty checks a reply in which nothing was found. Databricks leaves empty fields out, so {} is a true
// "nothing", but an object with only foreign fields (an error sent as a 200, a proxy's health page) is not.
func confirmEmpty(body []byte, expected ...string) *Error {
	var fields map[string]json.RawMessage
	if failure := decodeObject(body, &fields); failure != nil || len(fields) == 0 {
		return failure
	}
	for _, name := range expected {
		if _, ok := fields[name]; ok {
			return nil
		}
	}
	return malformed("it is another object than the one asked for")
}

// clean drops NUL, which PostgreSQL refuses. Decoding has made the text valid UTF-8 already.
func clean(s string) string {
	return strings.ReplaceAll(s, "\x00", "")
}

// scalar is the clean text of a JSON string, or any other value as it was written. Numbers thus never pass through
// float64, and may come quoted.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	switch {
	case string(data) == "null":
	case data[0] != '"':
		*s = scalar(strings.ToValidUTF8(string(data), "\uFFFD"))
	case bytes.IndexByte(data, '\\') < 0 && utf8.Valid(data):
		*s = scalar(data[1 : len(data)-1])
	default:
		var text string
		if err := json.Unmarshal(data, &text); err != nil {
			return err
		}
		*s = scalar(clean(text))
	}
	return nil
}

const (
	secondsBelow = 1e11              // the year 5138 in seconds, and 1973 in milliseconds
	latestMillis = 253402300799000.0 // the end of the year 9999
)

// fieldReader converts scalars, and remembers whether any was unfit.
type fieldReader struct {
	malformed bool
	seconds   bool // a time was in seconds
}

// time reads seconds or milliseconds since the epoch.
func (r *fieldReader) time(s scalar) time.Time {
	if s == "" {
		return time.Time{}
	}
	value, err := strconv.ParseFloat(string(s), 64)
	switch {
	case err != nil || math.IsNaN(value) || value > latestMillis:
		r.malformed = true
		return time.Time{}
	case value <= 0:
		return time.Time{}
	case value < secondsBelow:
		value, r.seconds = value*1000, true
	}
	return time.UnixMicro(int64(math.Round(value * 1000))).UTC()
}

func (r *fieldReader) count(s scalar) *int64 {
	if s == "" {
		return nil
	}
	n, err := strconv.ParseInt(string(s), 10, 64)
	if err != nil || n < 0 {
		r.malformed = true
		return nil
	}
	return &n
}

func (r *fieldReader) id(s scalar) string {
	if strings.ContainsAny(string(s), "{[") || s == "true" || s == "false" {
		r.malformed = true
		return ""
	}
	return string(s)
}
