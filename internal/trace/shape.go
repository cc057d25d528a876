package trace

import (
	"hash/fnv"
	"strings"
)

// sqlShape is the same for statements that differ only in their literals, parameters, comments, case, spacing and the
// quoting of names. A list of literals counts as one, whatever its length.
func sqlShape(sql string) int64 {
	shape := make([]byte, 0, len(sql))
	for rest := strings.TrimRight(sql, "; \t\r\n"); rest != ""; {
		var token string
		token, rest = nextSQLToken(rest)
		switch token {
		case "":
		case literal:
			shape = append(beforeLiteral(shape), literal+" "...)
		default:
			shape = append(append(shape, strings.ToLower(token)...), ' ')
		}
	}
	key := fnv.New64a()
	_, _ = key.Write(shape)
	return int64(key.Sum64() >> 1)
}

const literal = "?"

// beforeLiteral drops what belongs to the literal that comes next: its sign, and the literals before it in a list.
func beforeLiteral(shape []byte) []byte {
	endsWith := func(suffix string) bool {
		return len(shape) >= len(suffix) && string(shape[len(shape)-len(suffix):]) == suffix
	}
	for _, signed := range []string{"( - ", ", - ", "= - ", "< - ", "> - "} {
		if endsWith(signed) {
			shape = shape[:len(shape)-len("- ")]
		}
	}
	if listed := literal + " , "; endsWith(listed) {
		shape = shape[:len(shape)-len(listed)]
	}
	return shape
}

// nextSQLToken cuts the first token off Databricks SQL. White space and comments give an empty one.
func nextSQLToken(sql string) (token, rest string) {
	switch first := sql[0]; {
	case first <= ' ':
		return "", sql[1:]
	case strings.HasPrefix(sql, "--"):
		_, rest, _ = strings.Cut(sql, "\n")
		return "", rest
	case strings.HasPrefix(sql, "/*"):
		_, rest, _ = strings.Cut(sql[2:], "*/")
		return "", rest
	case strings.HasPrefix(sql, "::"):
		return "::", sql[2:]
	case first == '`':
		token, rest, _ = strings.Cut(sql[1:], "`")
		return token, rest
	case first == '\'' || first == '"':
		return literal, afterString(sql)
	case first >= '0' && first <= '9':
		return literal, strings.TrimLeftFunc(sql, func(r rune) bool { return inName(r) || r == '.' })
	case first == ':':
		return literal, strings.TrimLeftFunc(sql[1:], inName)
	case inName(rune(first)):
		rest = strings.TrimLeftFunc(sql, inName)
		return sql[:len(sql)-len(rest)], rest
	}
	return sql[:1], sql[1:]
}

func inName(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '_' || r >= 0x80
}

func afterString(sql string) string {
	for i, quote := 1, sql[0]; i < len(sql); i++ {
		switch {
		case sql[i] == '\\', sql[i] == quote && i+1 < len(sql) && sql[i+1] == quote:
			i++
		case sql[i] == quote:
			return sql[i+1:]
		}
	}
	return ""
}
