package console

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/genietrail/genietrail/internal/access"
	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/problem"
)

const pageSize = 50

// request is one request, with who made it and the means to answer it.
type request struct {
	*http.Request
	*console
	w      http.ResponseWriter
	ctx    context.Context
	caller access.Caller
	place  string // the path by which the menu and the tabs tell where the reader is
}

// partial reports whether htmx made the request, from a page that stays open.
func (r *request) partial() bool { return r.Header.Get("HX-Request") != "" }

func (r *request) paging() page.Request {
	return page.Request{Cursor: r.FormValue("cursor"), Limit: pageSize}
}

// text returns a field of the form, or nil if the form has none of that name.
func (r *request) text(name string) *string {
	if !r.Form.Has(name) {
		return nil
	}
	return new(r.FormValue(name))
}

// require refuses a form in which a field is blank.
func (r *request) require(name, advice string) error {
	if strings.TrimSpace(r.FormValue(name)) == "" {
		return problem.Invalid(name, "%s", advice)
	}
	return nil
}

// flag returns a ui.Switch of the form, or nil if it has none of that name.
func (r *request) flag(name string) *bool {
	if !r.Form.Has(name) {
		return nil
	}
	return new(slices.Contains(r.Form[name], "true"))
}

// readNumber sets *into if the form has the field.
func readNumber[N int | float64](r *request, name string, into **N) error {
	if !r.Form.Has(name) {
		return nil
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(r.FormValue(name)), 64)
	if err != nil || float64(N(value)) != value {
		return problem.Invalid(name, "%.40q is not a number that fits here: write one like 500, without separators", r.FormValue(name))
	}
	*into = new(N(value))
	return nil
}

// queryFields returns the text fields of a filter that the API reads from the address.
func queryFields[F any]() []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(reflect.TypeFor[F]()), func(field reflect.StructField) bool {
		return field.Tag.Get("query") == "" || field.Type.Kind() != reflect.String
	})
}

// readFilter reads a filter from the address, under the API's names.
func readFilter[F any](r *request) (filter F) {
	for _, field := range queryFields[F]() {
		reflect.ValueOf(&filter).Elem().FieldByIndex(field.Index).SetString(r.FormValue(field.Tag.Get("query")))
	}
	return filter
}

// filterURL is the address that readFilter reads as filter.
func filterURL[F any](path string, filter F) string {
	query := url.Values{}
	for _, field := range queryFields[F]() {
		query.Set(field.Tag.Get("query"), reflect.ValueOf(filter).FieldByIndex(field.Index).String())
	}
	return address(path, query)
}

// with returns the page's address with some parameters changed, given as name and value in turn. It leads to the first page.
func (r *request) with(pairs ...string) string {
	query := r.URL.Query()
	query.Del("cursor")
	for pair := range slices.Chunk(pairs, 2) {
		query.Set(pair[0], pair[1])
	}
	return address(r.URL.EscapedPath(), query)
}

func address(path string, query url.Values) string {
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}
