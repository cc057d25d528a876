package connector

import (
	"errors"
	"regexp"
	"strings"
	"unicode"

	"github.com/genietrail/genietrail/internal/parse"
)

const (
	spansSuffix       = "otel_spans"
	annotationsSuffix = "otel_annotations"
)

var (
	tableName          = regexp.MustCompile("^" + namePart + `\s*\.\s*` + namePart + `\s*\.\s*` + namePart + "$")
	tableInURL         = regexp.MustCompile(`/explore/data/([^/?#]+)/([^/?#]+)/([^/?#]+)`)
	warehouseIDPattern = regexp.MustCompile(`^(?:.*/(?:sql-)?(?:warehouses|endpoints)/)?([0-9a-z_-]{1,64})(?:[/?#].*)?$`)
)

// Unity Catalog allows neither dots, spaces nor slashes in a name.
const namePart = "`?([^`.\\s/]{1,255})`?"

// ParseTableName reads catalog.schema.table, with or without backticks, or the table's address in Catalog Explorer.
func ParseTableName(text string) (string, error) {
	text = parse.Word(text)
	if parts := tableInURL.FindStringSubmatch(text); parts != nil {
		text = strings.Join(parts[1:], ".")
	}
	parts := tableName.FindStringSubmatch(text)
	if parts == nil || strings.ContainsFunc(text, unicode.IsControl) {
		return "", errors.New("write the table's full name, like main.traces.unity_gateway_otel_spans")
	}
	return strings.Join(parts[1:], "."), nil
}

// ParseWarehouseID reads a SQL warehouse's id, given alone, as its HTTP path or as its address in Databricks.
func ParseWarehouseID(text string) (string, error) {
	match := warehouseIDPattern.FindStringSubmatch(parse.Word(text))
	if match == nil {
		return "", errors.New("give the id of a SQL warehouse: the last part of its HTTP path")
	}
	return match[1], nil
}

// tableParameter names a table for IDENTIFIER(:table). The name is one that ParseTableName has returned.
func tableParameter(name string) parameter {
	return textParameter("table", "`"+strings.ReplaceAll(name, ".", "`.`")+"`")
}
