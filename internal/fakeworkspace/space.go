package fakeworkspace

import (
	"cmp"
	"slices"
	"time"
)

// SpaceSpec describes a space. Only the title is needed.
type SpaceSpec struct {
	Title       string
	Description string
	WarehouseID string
	CreatedAt   time.Time // default now
	Config      SpaceConfig
}

// SpaceConfig is what serialized_space holds.
type SpaceConfig struct {
	Tables          []string
	Instructions    string
	SampleQuestions []string
}

// Space is a Genie space. It starts shared with the identity, with CAN MANAGE.
type Space struct {
	ID string

	workspace     *Workspace
	serial        uint64
	spec          SpaceSpec
	updatedAt     time.Time
	trashedAt     time.Time // zero while not trashed
	unshared      bool
	skipped       bool
	canManage     bool
	conversations []*Conversation // as started
	listed        []*Conversation // those not deleted, by key
	own           []*Conversation // the identity's
}

// AddSpace adds a space.
func (w *Workspace) AddSpace(spec SpaceSpec) *Space {
	defer w.write()()
	spec.CreatedAt = w.stamp(spec.CreatedAt)
	spec.WarehouseID = cmp.Or(spec.WarehouseID, "3e7b51c09ad4f286")
	serial := w.nextSerial()
	s := &Space{ID: hexID(serial), workspace: w, serial: serial, spec: spec, updatedAt: spec.CreatedAt, canManage: true}
	w.spaces = append(w.spaces, s)
	w.spaceByID[s.ID] = s
	w.listed = insertByKey(w.listed, s)
	return s
}

// Rename changes the title, which lifts the space to the top of the list.
func (s *Space) Rename(title string) {
	s.relist(func(now time.Time) { s.spec.Title, s.updatedAt = title, now })
}

// Configure replaces what serialized_space holds, which lifts the space to the top of the list.
func (s *Space) Configure(config SpaceConfig) {
	s.relist(func(now time.Time) { s.spec.Config, s.updatedAt = config, now })
}

// Trash deletes the space.
func (s *Space) Trash() {
	s.relist(func(now time.Time) { s.trashedAt = now })
}

// Unshare takes all access away from the identity.
func (s *Space) Unshare() {
	s.relist(func(time.Time) { s.unshared = true })
}

// SkipInList leaves the space out of the list, as a shifting list may, while it still answers when asked for.
func (s *Space) SkipInList() {
	s.relist(func(time.Time) { s.skipped = true })
}

// Restore undoes Trash, Unshare and SkipInList.
func (s *Space) Restore() {
	s.relist(func(time.Time) {
		s.trashedAt, s.unshared, s.skipped = time.Time{}, false, false
	})
}

// SetCanManage grants or revokes CAN MANAGE. Without it the identity has CAN RUN.
func (s *Space) SetCanManage(granted bool) {
	defer s.workspace.write()()
	s.canManage = granted
}

// Conversations returns every conversation in the order started, deleted ones too.
func (s *Space) Conversations() []*Conversation {
	defer s.workspace.read()()
	return slices.Clone(s.conversations)
}

// relist applies a change that may move the space within the list, or into or out of it.
func (s *Space) relist(change func(now time.Time)) {
	w := s.workspace
	defer w.write()()
	w.listed = removeByKey(w.listed, s)
	change(w.now())
	if s.visible() && !s.skipped {
		w.listed = insertByKey(w.listed, s)
	}
}

func (s *Space) visible() bool { return s.trashedAt.IsZero() && !s.unshared }

func (s *Space) key() key { return key{s.updatedAt.UnixMilli(), s.serial} }
