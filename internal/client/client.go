// Package client calls the HTTP API, with the API's own types.
package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"reflect"
	"strconv"
	"strings"

	"github.com/genietrail/genietrail/internal/page"
	"github.com/genietrail/genietrail/internal/problem"
)

// Address is where a service is.
type Address struct {
	Origin   string
	Loopback bool
}

// ParseAddress reads a service's address, such as any page's URL. Without a scheme it is HTTPS, except on loopback.
func ParseAddress(text string) (Address, error) {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "://") {
		text = "//" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.User != nil || u.Scheme != "" && u.Scheme != "http" && u.Scheme != "https" {
		return Address{}, errors.New("give the service's address, such as https://genietrail.example.com or 127.0.0.1:8470")
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	loopback := ip.IsLoopback() || ip.IsUnspecified() || strings.EqualFold(u.Hostname(), "localhost")
	switch {
	case u.Scheme != "":
	case loopback:
		u.Scheme = "http"
	default:
		u.Scheme = "https"
	}
	return Address{Origin: u.Scheme + "://" + strings.ToLower(u.Host), Loopback: loopback}, nil
}

// Client is one caller of one service. A refusal comes back as a *problem.Error.
type Client struct {
	Address
	token string
	http  *http.Client
}

// New returns a Client. It follows no redirect, so the token goes to the address and nowhere else. With a nil trust
// it goes by the system's authorities.
func New(address Address, token string, trust *tls.Config) *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = trust
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{Address: address, token: token, http: &http.Client{Transport: transport, CheckRedirect: stay}}
}

// Open sends a request to a path beneath /api/v1, and returns the body of a successful reply.
func (c *Client) Open(ctx context.Context, method, path string, query url.Values, body any) (io.ReadCloser, error) {
	var encoded bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&encoded).Encode(body); err != nil {
			return nil, fmt.Errorf("encode the request: %w", err)
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, c.Origin+"/api/v1"+path, &encoded)
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery = query.Encode()
	req.Header.Set("Authorization", "Bearer "+c.token)
	req.Header.Set("Content-Type", "application/json")
	reply, err := c.http.Do(req)
	if err != nil {
		return nil, c.unanswered(errors.Unwrap(err))
	}
	if reply.StatusCode < http.StatusMultipleChoices {
		return reply.Body, nil
	}
	defer reply.Body.Close()
	var refusal struct{ Detail string }
	if json.NewDecoder(reply.Body).Decode(&refusal) != nil || refusal.Detail == "" {
		return nil, c.misanswered(reply)
	}
	return nil, &problem.Error{Status: reply.StatusCode, Detail: refusal.Detail}
}

func (c *Client) unanswered(cause error) error {
	if distrust, ok := errors.AsType[*tls.CertificateVerificationError](cause); ok {
		advice := "check --url or GENIETRAIL_URL, and the service's certificate"
		if _, private := errors.AsType[x509.UnknownAuthorityError](cause); private {
			advice = "name its authority with --ca-cert or GENIETRAIL_CA_CERT"
		}
		return fmt.Errorf("the certificate of %s is not trusted (%w): %s", c.Origin, distrust.Err, advice)
	}
	if errors.Is(cause, http.ErrSchemeMismatch) {
		return fmt.Errorf("%s does not speak TLS: give its address with http://, in --url or GENIETRAIL_URL", c.Origin)
	}
	return &UnreachableError{Origin: c.Origin, Cause: cause}
}

// misanswered explains a refusal that is not genietrail's.
func (c *Client) misanswered(reply *http.Response) error {
	advice := "check --url or GENIETRAIL_URL"
	if reply.TLS == nil && reply.StatusCode <= http.StatusBadRequest { // how a TLS port answers plain HTTP, or a redirect to one
		advice += ", which may need https://"
	}
	return fmt.Errorf("%s answered %s, and not as genietrail does: %s", c.Origin, reply.Status, advice)
}

// UnreachableError says that a request got no reply.
type UnreachableError struct {
	Origin string
	Cause  error
}

func (e *UnreachableError) Error() string {
	return fmt.Sprintf("no service answers at %s (%v): start one with genietrail serve, or name it with --url or GENIETRAIL_URL", e.Origin, e.Cause)
}

func (e *UnreachableError) Unwrap() error { return e.Cause }

func call[T any](ctx context.Context, c *Client, method, path string, query url.Values, body any) (result T, err error) {
	reply, err := c.Open(ctx, method, path, query, body)
	if err != nil {
		return result, err
	}
	defer reply.Close()
	if err := json.NewDecoder(reply).Decode(&result); err != nil {
		return result, fmt.Errorf("the reply from %s is broken off, or is not genietrail's: %w", c.Origin, err)
	}
	return result, nil
}

func get[T any](ctx context.Context, c *Client, path string) (T, error) {
	return call[T](ctx, c, http.MethodGet, path, nil, nil)
}

func post[T any](ctx context.Context, c *Client, path string, body any) (T, error) {
	return call[T](ctx, c, http.MethodPost, path, nil, body)
}

func (c *Client) remove(ctx context.Context, path string) error {
	reply, err := c.Open(ctx, http.MethodDelete, path, nil, nil)
	if err != nil {
		return err
	}
	return reply.Close()
}

// list follows next_cursor until it has limit items, or to the end if limit is 0.
func list[T any](ctx context.Context, c *Client, path string, query url.Values, limit int) (page.List[T], error) {
	found := page.List[T]{Items: []T{}}
	for {
		size := page.MaxLimit
		if limit > 0 {
			size = min(size, limit-len(found.Items))
		}
		query.Set("limit", strconv.Itoa(size))
		next, err := call[page.List[T]](ctx, c, http.MethodGet, path, query, nil)
		found.Items, found.NextCursor = append(found.Items, next.Items...), next.NextCursor
		if err != nil || next.NextCursor == "" || limit > 0 && len(found.Items) >= limit {
			return found, err
		}
		query.Set("cursor", next.NextCursor)
	}
}

func all[T any](ctx context.Context, c *Client, path string) ([]T, error) {
	found, err := list[T](ctx, c, path, url.Values{}, 0)
	return found.Items, err
}

// Query writes a filter's fields under the names that the API reads them by.
func Query(filter any) url.Values {
	query := url.Values{}
	for field, value := range reflect.ValueOf(filter).Fields() {
		name := field.Tag.Get("query")
		if name == "" || value.IsZero() {
			continue
		}
		if several, ok := value.Interface().([]string); ok {
			query.Set(name, strings.Join(several, ","))
		} else {
			query.Set(name, fmt.Sprint(value))
		}
	}
	return query
}

// pathOf joins segments, each of which stays one segment whatever it holds.
func pathOf(segments ...string) string {
	var path strings.Builder
	for _, segment := range segments {
		path.WriteString("/" + url.PathEscape(segment))
	}
	return path.String()
}
