package sensitive

import "strings"

// tokenShape is an issuer's prefix and the secret that follows it.
type tokenShape struct {
	prefix            string
	alphabet          class
	shortest, longest int
}

const base62 = letter | digit

var tokenShapes = []tokenShape{
	{"dapi", hex, 32, 32}, {"dose", hex, 32, 32}, // Databricks: a personal access token, an OAuth secret
	{"gtr_", base62, 26, 128},                                        // ours
	{"AKIA", upper | digit, 16, 16}, {"ASIA", upper | digit, 16, 16}, // AWS
	{"ghp_", base62, 36, 255}, {"gho_", base62, 36, 255}, {"ghu_", base62, 36, 255}, {"ghs_", base62, 36, 255}, // GitHub
	{"ghr_", base62, 36, 255}, {"github_pat_", urlSafe, 82, 255},
	{"glpat-", urlSafe, 20, 255},                                                          // GitLab
	{"xoxb-", urlSafe, 24, 255}, {"xoxp-", urlSafe, 24, 255}, {"xapp-", urlSafe, 24, 255}, // Slack
	{"sk_live_", base62, 24, 255}, {"rk_live_", base62, 24, 255}, // Stripe
	{"sk-proj-", urlSafe, 40, 255}, {"sk-ant-", urlSafe, 40, 255}, // OpenAI, Anthropic
	{"AIza", urlSafe, 35, 35}, // Google
}

const (
	shortestToken = 20
	jwtPrefix     = "eyJ" // `{"` and a letter, in base64
)

// tokenStarts tells from two bytes that nearly every word starts no token.
var tokenStarts = func() (starts [256]uint32) {
	starts[jwtPrefix[0]] = 1 << (jwtPrefix[1] % 32)
	for _, shape := range tokenShapes {
		starts[shape.prefix[0]] |= 1 << (shape.prefix[1] % 32)
	}
	return starts
}()

// tokenEnd returns the end of the access token that starts at i, or 0.
func tokenEnd(text string, i int) int {
	rest := text[i:]
	if len(rest) < shortestToken || tokenStarts[rest[0]]&(1<<(rest[1]%32)) == 0 {
		return 0
	}
	if strings.HasPrefix(rest, jwtPrefix) && !is(text, i-1, urlSafe) {
		return jwtEnd(text, i)
	}
	for _, shape := range tokenShapes {
		if strings.HasPrefix(rest, shape.prefix) {
			if length := shape.length(rest); length > 0 {
				return i + length
			}
		}
	}
	return 0
}

// length returns the length of the token that text starts with, or 0.
func (s tokenShape) length(text string) int {
	start := len(s.prefix)
	end := skip(text[:min(len(text), start+s.longest+1)], start, s.alphabet)
	secret := text[start:end]
	if len(secret) < s.shortest || len(secret) > s.longest || is(text, end, base62) || !looksRandom(secret) {
		return 0
	}
	if s.alphabet == upper|digit && strings.ContainsAny(secret, "0189") { // a key id is base32; ASIAPACIFIC2026Q1SUM is not
		return 0
	}
	if s.alphabet == hex && isOneOf(text, end, "-") && is(text, end+1, digit) { // dapi…-2
		return end + 2
	}
	return end
}

// looksRandom refuses placeholders, such as a run of x.
func looksRandom(secret string) bool {
	return strings.Count(secret, secret[len(secret)-1:]) < len(secret)/2
}

// jwtEnd returns the end of a header, claims and a signature that are parted by dots, or 0.
func jwtEnd(text string, i int) int {
	header := skip(text, i, urlSafe)
	if !strings.HasPrefix(text[header:], "."+jwtPrefix) {
		return 0
	}
	claims := skip(text, header+1, urlSafe)
	if !isOneOf(text, claims, ".") {
		return 0
	}
	const shortestSignature = 16
	if end := skip(text, claims+1, urlSafe); end-claims > shortestSignature {
		return end
	}
	return 0
}
