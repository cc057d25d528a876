package export

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/genietrail/genietrail/internal/optional"
	"github.com/genietrail/genietrail/internal/outbound"
	"github.com/genietrail/genietrail/internal/parse"
	"github.com/genietrail/genietrail/internal/problem"
)

const (
	openlayerURL    = "https://api.openlayer.com/v1"
	maxHeaders      = 32
	maxHeaderLength = 8 << 10
	maxReasonLength = 500
)

// address is where requests go, and with what. It is stored sealed.
type address struct {
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	Gzip    bool              `json:"gzip"`
}

func (a *address) apply(kind Kind, in Input, getenv func(string) string) error {
	typed, headers := strings.TrimSpace(in.URL), in.Headers
	if typed == "" && a.URL == "" {
		typed = openlayerURL
		if kind == OTLP {
			var err error
			if typed, headers, err = a.fromEnvironment(getenv, headers); err != nil {
				return err
			}
		}
	}
	if typed != "" {
		parsed, err := outbound.ParseURL(typed)
		if err != nil {
			return problem.Invalid("url", "%v", err)
		}
		if len(a.Headers) > 0 && headers == nil && parsed.Origin() != a.target().Origin() {
			return problem.Invalid("headers", "changing the receiver needs the headers again, or {} for none")
		}
		a.URL = parsed.Reveal()
	}
	a.Gzip = optional.Or(in.Gzip, a.Gzip)
	if headers == nil {
		return nil
	}
	return a.setHeaders(headers)
}

// fromEnvironment reads OpenTelemetry's variables. Their headers go only with their endpoint, never to a URL that was typed.
func (a *address) fromEnvironment(getenv func(string) string, typed map[string]string) (endpoint string, headers map[string]string, err error) {
	const prefix = "OTEL_EXPORTER_OTLP_"
	setting := func(name string) string {
		return strings.TrimSpace(cmp.Or(getenv(prefix+"TRACES_"+name), getenv(prefix+name)))
	}
	switch endpoint = setting("ENDPOINT"); {
	case endpoint == "":
		return "", nil, problem.Invalid("url", "give the receiver's address, like http://localhost:4318/v1/traces, or set %sENDPOINT for the service", prefix)
	case parse.Word(setting("PROTOCOL")) == "grpc":
		return "", nil, problem.Invalid("url", "%sPROTOCOL names gRPC, and genietrail sends OTLP over HTTP: give the receiver's HTTP address", prefix)
	case getenv(prefix+"TRACES_ENDPOINT") == "":
		endpoint = strings.TrimSuffix(endpoint, "/") + "/v1/traces"
	}
	a.Gzip, headers = parse.Word(setting("COMPRESSION")) == "gzip", map[string]string{}
	for pair := range strings.SplitSeq(setting("HEADERS"), ",") {
		name, encoded, isPair := strings.Cut(pair, "=")
		value, err := url.PathUnescape(encoded)
		if strings.TrimSpace(pair) != "" && (!isPair || err != nil) {
			return "", nil, problem.Invalid("headers", "%sHEADERS is not a list of name=value with percent-encoded values", prefix)
		}
		if isPair {
			headers[headerName(name)] = value
		}
	}
	for name, value := range typed {
		headers[headerName(name)] = value
	}
	return endpoint, headers, nil
}

func headerName(typed string) string { return http.CanonicalHeaderKey(strings.TrimSpace(typed)) }

func (a *address) setHeaders(typed map[string]string) error {
	a.Headers = map[string]string{}
	for name, value := range typed {
		name, value = headerName(name), strings.TrimSpace(value)
		switch {
		case len(typed) > maxHeaders || len(name)+len(value) > maxHeaderLength:
			return problem.Invalid("headers", "give at most %d headers, of at most %d bytes each", maxHeaders, maxHeaderLength)
		case !httpguts.ValidHeaderFieldName(name):
			return problem.Invalid("headers", "a header's name has only letters, digits and hyphens")
		case !httpguts.ValidHeaderFieldValue(value):
			return problem.Invalid("headers", "the value of %s has a line break or a control character", name)
		case slices.Contains([]string{"Host", "Content-Type", "Content-Length", "Content-Encoding", "Transfer-Encoding", "Connection"}, name):
			return problem.Invalid("headers", "genietrail sets %s itself", name)
		}
		a.Headers[name] = value
	}
	return nil
}

func (a *address) target() outbound.URL {
	parsed, _ := outbound.ParseURL(a.URL) // it was stored after parsing; if it no longer parses, sending refuses it
	return parsed
}

func (a *address) shown() string {
	shown, _, _ := strings.Cut(a.URL, "?")
	return shown
}

func (a *address) host() string {
	_, rest, _ := strings.Cut(a.shown(), "://")
	host, _, _ := strings.Cut(rest, "/")
	return host
}

// base is what an API's paths are added to.
func (a *address) base() string { return strings.TrimSuffix(a.shown(), "/") }

func (a *address) header(contentType string) http.Header {
	header := http.Header{"Content-Type": {contentType}}
	for name, value := range a.Headers {
		header.Set(name, value)
	}
	return header
}

// quote makes a receiver's words fit to store. They may still echo a trace, so they go to admins only and to no log.
func (a *address) quote(words string) string {
	_, query, _ := strings.Cut(a.URL, "?")
	for _, value := range append(slices.Collect(maps.Values(a.Headers)), strings.NewReplacer("&", " ", "=", " ").Replace(query)) {
		for secret := range strings.FieldsSeq(value) {
			if len(secret) >= 8 {
				words = strings.ReplaceAll(words, secret, "(hidden)")
			}
		}
	}
	words = strings.Join(strings.Fields(strings.ReplaceAll(words, "\x00", "")), " ")
	return strings.ToValidUTF8(words[:min(len(words), maxReasonLength)], "")
}
