package outbound

import (
	"net/netip"
	"slices"
)

// refusal is the error for an address that nothing may be sent to.
type refusal string

func (r refusal) Error() string { return string(r) }

var (
	thisNetwork = netip.MustParsePrefix("0.0.0.0/8")
	broadcast   = netip.MustParseAddr("255.255.255.255")
	// The instance services of AWS, Google, Azure and Alibaba that lie outside the link-local ranges.
	metadata = []netip.Addr{
		netip.MustParseAddr("fd00:ec2::254"), netip.MustParseAddr("fd00:ec2::23"), netip.MustParseAddr("fd20:ce::254"),
		netip.MustParseAddr("168.63.129.16"), netip.MustParseAddr("100.100.100.200"),
	}
	// IPv6 ranges that carry an IPv4 address, with the byte at which it starts.
	carriers = map[netip.Prefix]int{
		netip.MustParsePrefix("::/96"):           12, // IPv4-compatible
		netip.MustParsePrefix("::ffff:0:0:0/96"): 12, // IPv4-translated
		netip.MustParsePrefix("64:ff9b::/96"):    12, // NAT64
		netip.MustParsePrefix("2002::/16"):       2,  // 6to4
	}
)

// checkAddress allows private networks, because that is where a company's own receivers are.
func checkAddress(ip netip.Addr, encrypted bool) error {
	ip = ip.WithZone("").Unmap()
	if ip.IsLoopback() {
		return nil
	}
	switch ip = carried(ip); {
	case ip.IsUnspecified() || thisNetwork.Contains(ip):
		return refusal("the address is unspecified, and names no receiver; for this machine, use 127.0.0.1")
	case ip.IsLinkLocalUnicast() || slices.Contains(metadata, ip):
		return refusal("link-local and cloud metadata addresses are refused")
	case ip.IsMulticast() || ip == broadcast:
		return refusal("multicast and broadcast addresses are refused")
	case !encrypted:
		return errPlainHTTP
	}
	return nil
}

const errPlainHTTP = refusal("plain http:// is for this machine only (localhost); use https://")

func carried(ip netip.Addr) netip.Addr {
	for prefix, at := range carriers {
		if prefix.Contains(ip) {
			bytes := ip.As16()
			return netip.AddrFrom4([4]byte(bytes[at:]))
		}
	}
	return ip
}
