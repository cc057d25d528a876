package parse

import (
	"regexp"
	"strings"
)

var (
	spaceInURL        = regexp.MustCompile(`/genie/(?:rooms|spaces)/([^/?#]+)`)
	conversationInURL = regexp.MustCompile(`/(?:chats|conversations)/([^/?#]+)`)
)

// SpaceID reads a space's id, given alone or as the space's address in Databricks.
func SpaceID(text string) string { return idIn(spaceInURL, text) }

// ConversationID reads a conversation's id, given alone or as its address in Databricks.
func ConversationID(text string) string { return idIn(conversationInURL, text) }

func idIn(url *regexp.Regexp, text string) string {
	text = strings.TrimSpace(text)
	if match := url.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return text
}
