package span

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// message is one of a list in OpenTelemetry's form, with parts, or in OpenAI's, with content.
type message struct {
	Role    string          `json:"role"`
	Parts   []part          `json:"parts"`
	Content json.RawMessage `json:"content"`
}

type part struct {
	Type    string          `json:"type"`
	Content json.RawMessage `json:"content"`
	Text    string          `json:"text"`
}

// said is what a list of messages holds.
type said struct {
	texts, reasoning []string
	more             bool // something that neither of those holds
}

// messages reads an attribute for what one role said. The attribute stays among the rest if it holds anything else. One
// that does not parse, as when Databricks has cut it, is taken whole as text, unless it might hold rows that we must not keep.
func (r *reader) messages(key, role string) said {
	raw := r.peek(key)
	var list []message
	if raw != "" && json.Unmarshal([]byte(raw), &list) != nil {
		if r.resultRows == 0 && strings.Contains(raw, `"tool`) {
			r.Cut = true
			return said{}
		}
		return said{texts: []string{r.prose(r.take(key))}}
	}
	s := r.said(list, role)
	if !s.more && len(s.texts) <= 1 || role == "assistant" && !s.more {
		delete(r.Attributes, key)
	}
	return s
}

func (r *reader) said(list []message, role string) said {
	var s said
	for _, m := range list {
		if cmp.Or(m.Role, role) != role {
			s.more = true
			continue
		}
		if len(m.Content) > 0 && json.Unmarshal(m.Content, &m.Parts) != nil {
			m.Parts = append(m.Parts, part{Content: m.Content})
		}
		var texts []string
		for _, p := range m.Parts {
			text := r.prose(cmp.Or(textOf(p.Content), p.Text))
			switch {
			case p.Type == "reasoning" || p.Type == "thinking":
				s.reasoning = append(s.reasoning, text)
			case !slices.Contains([]string{"", "text", "input_text", "output_text"}, p.Type):
				s.more = true
			case text != "":
				texts = append(texts, text)
			}
		}
		if len(texts) > 0 {
			s.texts = append(s.texts, strings.Join(texts, "\n\n"))
		}
	}
	return s
}

func (s said) last() string {
	if len(s.texts) == 0 {
		return ""
	}
	return s.texts[len(s.texts)-1]
}
