package https

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"unicode"
)

// Proxies are the peers whose X-Forwarded-For is believed.
type Proxies []netip.Prefix

// ParseProxies reads addresses and CIDR ranges, with commas or spaces between them.
func ParseProxies(text string) (Proxies, error) {
	var proxies Proxies
	for _, item := range items(text) {
		network, err := netip.ParsePrefix(item)
		if address, notAddress := netip.ParseAddr(item); notAddress == nil {
			network, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%q is neither an address like 127.0.0.1 nor a range like 10.0.0.0/8", item)
		}
		proxies = append(proxies, network)
	}
	return proxies, nil
}

func items(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// Client returns the nearest address on a request's way that is not a proxy's. Whatever stands further left in
// X-Forwarded-For is only what that client claims.
func (p Proxies) Client(r *http.Request) netip.Addr {
	client := hop(r.RemoteAddr)
	for _, text := range slices.Backward(items(strings.Join(r.Header.Values("X-Forwarded-For"), ","))) {
		next := hop(text)
		if !next.IsValid() || !slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(client) }) {
			break
		}
		client = next
	}
	return client
}

// hop reads an address, to which some proxies add the port.
func hop(text string) netip.Addr {
	address, _ := netip.ParseAddr(text)
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}
