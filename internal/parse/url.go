package parse

import (
	"errors"
	"net/url"
	"strings"
)

// BaseURL reads an address that paths are appended to, and returns it without a trailing slash. Empty stays empty.
func BaseURL(text string) (string, error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", nil
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || strings.ContainsAny(text, "?#|") {
		return "", errors.New("give a scheme and a host, with no password or query, such as https://genietrail.example.com")
	}
	return strings.TrimRight(u.String(), "/"), nil
}
