package sensitive

import "strings"

// ibanLengths gives each country's code and the length of its IBANs.
const ibanLengths = "AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BI27 BR29 BY28 CH21 CR22 CY28 CZ24 DE22 DJ27 DK18 DO28 EE20 " +
	"EG29 ES24 FI18 FK18 FO18 FR27 GB22 GE22 GI23 GL18 GR27 GT28 HN28 HR21 HU28 IE22 IL23 IQ23 IS26 IT27 JO30 KW30 KZ20 LB28 " +
	"LC32 LI21 LT20 LU20 LV21 LY25 MC27 MD24 ME22 MK19 MN20 MR27 MT31 MU30 NI28 NL18 NO15 OM23 PK24 PL28 PS29 PT25 QA29 RO24 " +
	"RS22 RU33 SA24 SC31 SD18 SE24 SI19 SK24 SM27 SO23 ST25 SV28 TL23 TN24 TR26 UA29 VA22 VG24 XK20 YE30"

const shortestIBAN, longestIBAN = 15, 33

// ibanEnd returns the end of the IBAN that starts at i, or 0. It may be in either case, whole or in groups of four.
func ibanEnd(text string, i int) int {
	if len(text)-i < shortestIBAN || !is(text, i+2, digit) || !is(text, i+3, digit) || !is(text, i+1, letter) {
		return 0
	}
	var iban [longestIBAN]byte
	length := ibanLength(toUpper(text[i]), toUpper(text[i+1]))
	for n := range length {
		if n%4 == 0 {
			i, _ = afterSeparator(text, i)
		}
		if !is(text, i, letter|digit) {
			return 0
		}
		iban[n] = toUpper(text[i])
		i++
	}
	if length == 0 || is(text, i, letter|digit) || mod97(mod97(0, iban[4:length]), iban[:4]) != 1 {
		return 0
	}
	return i
}

func ibanLength(first, second byte) int {
	at := strings.Index(ibanLengths, string([]byte{first, second}))
	if at < 0 {
		return 0
	}
	return int(ibanLengths[at+2]-'0')*10 + int(ibanLengths[at+3]-'0')
}

func toUpper(c byte) byte {
	if classes[c]&lower != 0 {
		return c - 'a' + 'A'
	}
	return c
}

func mod97(remainder int, part []byte) int {
	for _, c := range part {
		if c <= '9' {
			remainder = (remainder*10 + int(c-'0')) % 97
		} else {
			remainder = (remainder*100 + int(c-'A') + 10) % 97
		}
	}
	return remainder
}
