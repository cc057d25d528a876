package fakeworkspace

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"
)

type wireSpace struct {
	ID          string `json:"space_id"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	WarehouseID string `json:"warehouse_id"`
	ParentPath  string `json:"parent_path"`
	CreateTime  string `json:"create_time"`
	UpdateTime  string `json:"update_time"`
	ETag        string `json:"etag,omitempty"`
	Serialized  string `json:"serialized_space,omitempty"`
}

func (s *Space) wire() wireSpace {
	return wireSpace{
		ID: s.ID, Title: s.spec.Title, Description: s.spec.Description, WarehouseID: s.spec.WarehouseID,
		ParentPath: "/Shared/Genie",
		CreateTime: s.spec.CreatedAt.Format(time.RFC3339), UpdateTime: s.updatedAt.UTC().Format(time.RFC3339),
	}
}

func needsPermission(level string) *reply {
	return denied(`You need "` + level + `" permission to perform this action.`)
}

func spaceNotFound(id string) *reply { return notFound("Unable to get space [" + id + "].") }

// space finds the space that the path names, if the identity may see it.
func (r *request) space() (*Space, *reply) {
	id := r.PathValue("space")
	s := r.workspace.spaceByID[id]
	switch {
	case s == nil, s.unshared && r.switches.UnsharedIs404:
		return nil, spaceNotFound(id)
	case s.unshared:
		return nil, needsPermission("Can View")
	case !s.trashedAt.IsZero() && r.now.Sub(s.trashedAt) >= r.switches.TrashLag:
		return nil, notFound("Space " + id + " has been trashed.")
	}
	return s, nil
}

func (r *request) listSpaces() *reply {
	spaces, next, refusal := page(r, r.workspace.listed, descending)
	if refusal != nil {
		return refusal
	}
	return ok(struct {
		Spaces []wireSpace `json:"spaces,omitempty"`
		Next   string      `json:"next_page_token,omitempty"`
	}{convert(spaces, (*Space).wire), next})
}

func (r *request) getSpace() *reply {
	s, refusal := r.space()
	if refusal != nil {
		return refusal
	}
	space := s.wire()
	if r.flag("include_serialized_space") {
		if !s.canManage {
			return needsPermission("Can Edit")
		}
		serialized := s.spec.Config.serialize()
		sum := sha256.Sum256(serialized)
		space.Serialized, space.ETag = string(serialized), hex.EncodeToString(sum[:8])
	}
	return ok(space)
}

func (r *request) flag(parameter string) bool {
	return strings.EqualFold(r.query.Get(parameter), "true")
}

func (c SpaceConfig) serialize() []byte {
	type entry struct {
		ID         string   `json:"id,omitempty"`
		Identifier string   `json:"identifier,omitempty"`
		Question   []string `json:"question,omitempty"`
		Content    []string `json:"content,omitempty"`
	}
	var space struct {
		Version int `json:"version"`
		Config  struct {
			SampleQuestions []entry `json:"sample_questions,omitempty"`
		} `json:"config"`
		DataSources struct {
			Tables []entry `json:"tables,omitempty"`
		} `json:"data_sources"`
		Instructions struct {
			Texts []entry `json:"text_instructions,omitempty"`
		} `json:"instructions"`
	}
	space.Version = 2
	for i, question := range c.SampleQuestions {
		space.Config.SampleQuestions = append(space.Config.SampleQuestions,
			entry{ID: hexID(uint64(i + 1)), Question: []string{question}})
	}
	space.DataSources.Tables = convert(c.Tables, func(table string) entry { return entry{Identifier: table} })
	if c.Instructions != "" {
		space.Instructions.Texts = []entry{{ID: hexID(0), Content: slices.Collect(strings.Lines(c.Instructions))}}
	}
	return ok(space).encode()
}

type wireConversation struct {
	ID        string `json:"conversation_id"`
	Title     string `json:"title,omitempty"`
	Created   int64  `json:"created_timestamp,omitempty"`
	AgentType string `json:"agent_type,omitempty"`
}

func (r *request) wireConversation(c *Conversation) wireConversation {
	wire := wireConversation{ID: c.ID, Title: c.title}
	if !r.switches.CreatedAbsent {
		wire.Created = r.timestamp(c.createdAt)
	}
	switch {
	case r.switches.AgentTypeAbsent:
	case c.Agent:
		wire.AgentType = "GENIE_CONVERSATION_TYPE_AGENT"
	default:
		wire.AgentType = "GENIE_CONVERSATION_TYPE_CHAT"
	}
	return wire
}

func (r *request) listConversations() *reply {
	s, refusal := r.space()
	switch {
	case refusal != nil:
		return refusal
	case !r.flag("include_all"):
		return conversationPage(r, s.ownByActivity(), func(c byActivity) wireConversation {
			return r.wireConversation(c.Conversation)
		})
	case s.canManage:
		return conversationPage(r, s.listed, r.wireConversation)
	case r.switches.NoManageIs404:
		return spaceNotFound(s.ID)
	default:
		return needsPermission("Can Manage")
	}
}

func conversationPage[T keyed](r *request, list []T, wire func(T) wireConversation) *reply {
	conversations, next, refusal := page(r, list, descending)
	if refusal != nil {
		return refusal
	}
	return ok(struct {
		Conversations []wireConversation `json:"conversations,omitempty"`
		Next          string             `json:"next_page_token,omitempty"`
	}{convert(conversations, wire), next})
}

type byActivity struct{ *Conversation }

func (c byActivity) key() key { return key{c.activeAt.UnixMilli(), c.serial} }

func (s *Space) ownByActivity() []byActivity {
	var own []byActivity
	for _, c := range s.own {
		if !c.deleted {
			own = append(own, byActivity{c})
		}
	}
	sortByKey(own)
	return own
}
