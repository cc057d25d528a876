package alert

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/genietrail/genietrail/internal/wording"
)

// Event is the type of a message.
type Event string

// The events.
const (
	AlertFiring  Event = "alert.firing"
	AlertCleared Event = "alert.cleared"
	AlertTest    Event = "alert.test"
)

const (
	maxNamed      = 10
	maxNameLength = 120
	secretPrefix  = "whsec_"
)

// Message is what a webhook receives, in the form that Standard Webhooks recommends.
type Message struct {
	Type      Event       `json:"type" enum:"alert.firing,alert.cleared,alert.test"`
	Timestamp time.Time   `json:"timestamp"`
	Data      MessageData `json:"data"`
}

// MessageData describes an alert.
type MessageData struct {
	AlertID   string           `json:"alert_id,omitempty" doc:"The same in the message of an alert's start and that of its end"`
	Kind      Kind             `json:"kind,omitempty"`
	Summary   string           `json:"summary"`
	Advice    string           `json:"advice,omitempty"`
	URL       string           `json:"url"`
	Count     int              `json:"count,omitempty" doc:"The number of subjects; the first ten are named"`
	Subjects  []MessageSubject `json:"subjects,omitempty"`
	StartedAt time.Time        `json:"started_at,omitzero"`
}

// MessageSubject is a Subject with a whole link.
type MessageSubject struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty"`
	URL    string `json:"url"`
}

// Headline says in one line what happened.
func (m Message) Headline() string {
	if m.Type == AlertCleared {
		return "Cleared: " + m.Data.Summary
	}
	return m.Data.Summary
}

func (s *Service) messageOf(c change) Message {
	data := MessageData{AlertID: c.ID, Kind: c.Kind, Summary: c.Summary, URL: s.PublicURL + c.Path, StartedAt: c.StartedAt.UTC()}
	if c.event == AlertFiring {
		data.Advice, data.Count = c.Advice, len(c.Subjects)
		for _, subject := range c.Subjects[:min(len(c.Subjects), maxNamed)] {
			data.Subjects = append(data.Subjects, MessageSubject{subject.ID, wording.Clip(subject.Name, maxNameLength), subject.Detail, s.PublicURL + subject.Path})
		}
	}
	return Message{Type: c.event, Timestamp: s.Now(), Data: data}
}

func newSigningKey() []byte {
	key := make([]byte, 32)
	rand.Read(key)
	return key
}

// sign sets the headers of the Standard Webhooks scheme. The id stays over retries, and the time is the attempt's.
func sign(header http.Header, key []byte, id string, at time.Time, body []byte) {
	timestamp := strconv.FormatInt(at.Unix(), 10)
	mac := hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "%s.%s.%s", id, timestamp, body)
	header.Set("webhook-id", id)
	header.Set("webhook-timestamp", timestamp)
	header.Set("webhook-signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
}
