package api

import (
	"context"
	"encoding/json"
	"net/http"
	"regexp"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/genietrail/genietrail/internal/app"
)

// These refusals of huma's have the field in their text, not in their location.
var (
	missingField = regexp.MustCompile(`^expected required property (\S+) to be present`)
	unfitNumber  = regexp.MustCompile(`^json: cannot unmarshal number .* into Go struct field .*\.(\w+) of type`)
)

func (s *server) problemOf(ctx context.Context, err error) *huma.ErrorModel {
	refusal := app.Explain(ctx, s.log, err)
	model := &huma.ErrorModel{Status: refusal.Status, Title: http.StatusText(refusal.Status), Detail: refusal.Error()}
	if refusal.Field != "" {
		model.Errors = []*huma.ErrorDetail{{Location: refusal.Field, Message: refusal.Detail}}
	}
	return model
}

func (s *server) writeError(w http.ResponseWriter, r *http.Request, err error) {
	model := s.problemOf(r.Context(), err)
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(model.Status)
	_ = json.NewEncoder(w).Encode(model) // the client has gone
}

// explainValidation gives huma's own refusals the form of ours. Above all it drops the offending value, which for an
// unknown field is the whole body, credential included.
func explainValidation(_ huma.Context, _ string, body any) (any, error) {
	model, isProblem := body.(*huma.ErrorModel)
	if !isProblem || len(model.Errors) == 0 {
		return body, nil
	}
	faults := make([]string, len(model.Errors))
	for i, fault := range model.Errors {
		fault.Value = nil
		for _, place := range []string{"body.", "query.", "path."} {
			fault.Location = strings.TrimPrefix(fault.Location, place)
		}
		if fault.Message == "unexpected property" || fault.Message == "unknown query parameter" {
			fault.Message = "there is no such field: check its spelling against /openapi.json"
		}
		if missing := missingField.FindStringSubmatch(fault.Message); missing != nil {
			fault.Location, fault.Message = strings.TrimPrefix(fault.Location+"."+missing[1], "body."), "this field is required"
		}
		if unfit := unfitNumber.FindStringSubmatch(fault.Message); unfit != nil {
			fault.Location, fault.Message = unfit[1], "write a whole number in plain digits, within the field's range"
		}
		faults[i] = strings.TrimPrefix(fault.Location+": "+fault.Message, ": ")
	}
	model.Detail = strings.Join(faults, "; ")
	return model, nil
}
