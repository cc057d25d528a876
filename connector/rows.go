package connector

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

const (
	cellPunctuation = 3
	// A row is at most this many times longer on the wire than it counts (\u0041 for A, an indented {"str":""} for an
	// empty cell), so a longer one need not be read to know that it does not fit.
	wireExpansion = 16
	wireSlack     = 4 << 10
)

// keptRows decodes an array of rows up to the limit, and leaves the rest unread.
type keptRows struct {
	limit ResultLimit
	next  func(*json.Decoder) ([]*string, error)

	rows [][]*string
	cut  bool
}

func (k *keptRows) sent() bool { return len(k.rows) > 0 || k.cut }

func (k *keptRows) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	k.rows, k.cut = nil, false
	room := min(max(k.limit.Bytes, 0), maxReplyBytes)
	rows := json.NewDecoder(bytes.NewReader(data[:min(len(data), room*wireExpansion+wireSlack)]))
	if opening, err := rows.Token(); err != nil || opening != json.Delim('[') {
		return errors.New("the rows are not an array")
	}
	for rows.More() && len(k.rows) < k.limit.Rows {
		row, err := k.next(rows)
		if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) { // data is valid JSON, so this is our own cut
			k.cut = true
			return nil
		} else if err != nil {
			return err
		}
		if room -= rowSize(row); room < 0 {
			k.cut = true
			return nil
		}
		k.rows = append(k.rows, row)
	}
	k.cut = len(bytes.TrimSpace(data[rows.InputOffset():])) > len("]")
	return nil
}

func rowSize(row []*string) int {
	size := cellPunctuation * max(len(row), 1)
	for _, cell := range row {
		if cell != nil {
			size += len(*cell)
		}
	}
	return size
}

func plainRow(rows *json.Decoder) ([]*string, error) {
	var cells []*scalar
	err := rows.Decode(&cells)
	row := make([]*string, len(cells))
	for i, cell := range cells {
		row[i] = (*string)(cell)
	}
	return row, err
}

func typedRow(rows *json.Decoder) ([]*string, error) {
	var typed struct {
		Values []struct {
			Str *scalar `json:"str"`
		} `json:"values"`
	}
	err := rows.Decode(&typed)
	row := make([]*string, len(typed.Values))
	for i, value := range typed.Values {
		row[i] = (*string)(value.Str)
	}
	return row, err
}
