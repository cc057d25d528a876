package sensitive

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// emailAround returns the address whose @ is at the given offset, or the zero Match.
func emailAround(text string, at int) Match {
	start := at
	for size := 1; size > 0; start -= size {
		r, n := utf8.DecodeLastRuneInString(text[:start])
		size = addressRune(r, n, localPart)
	}
	end := at + 1
	for size := 1; size > 0; end += size {
		r, n := utf8.DecodeRuneInString(text[end:])
		size = addressRune(r, n, hostPart)
	}
	local := strings.TrimLeft(text[start:at], ".-'%+")
	host := strings.TrimRight(text[at+1:end], ".-")
	start, end = at-len(local), at+1+len(host)
	isLocation := strings.HasSuffix(text[:start], "://") || local == "git" // abfss://container@account.net, git@host.com:repo
	if local == "" || isLocation || !isMailHost(host) {
		return Match{}
	}
	return Match{Email, start, end}
}

// addressRune returns the size of a rune that belongs to a part of an address, else 0. Scripts that are written without
// spaces are left out, or a match would take the sentence with it.
func addressRune(r rune, size int, part class) int {
	if r < utf8.RuneSelf && classes[r]&part != 0 || r >= utf8.RuneSelf && unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek) {
		return size
	}
	return 0
}

func isMailHost(host string) bool {
	dot := strings.LastIndexByte(host, '.')
	if dot <= 0 || host[0] == '.' || strings.Contains(host, "..") {
		return false
	}
	topLevel := host[dot+1:]
	switch topLevel {
	case "png", "jpg", "jpeg", "gif", "svg", "webp", "js", "css", "json", "csv", "parquet": // logo@2x.png
		return false
	}
	return len(topLevel) >= 2 && !strings.ContainsFunc(topLevel, func(r rune) bool { return !unicode.IsLetter(r) })
}
