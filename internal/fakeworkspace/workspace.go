package fakeworkspace

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"
)

// What a workspace uses where Options leave a field empty.
const (
	DefaultWorkspaceID  = "4815162342108421"
	DefaultToken        = "dapi-simulated-personal-token" //nolint:gosec // It opens only this simulation.
	DefaultClientID     = "5f3c9a1e-7b20-4d6e-9c41-0a8d2e6b7f15"
	DefaultClientSecret = "dose-simulated-client-secret" //nolint:gosec // It opens only this simulation.
)

const (
	// IdentityID is the user id behind the workspace's credentials.
	IdentityID int64 = 7000000000000001
	// DefaultUserID asks when an Exchange names nobody. A float64 cannot hold it.
	DefaultUserID int64 = 9007199254740993
	// DefaultUserName is the address of DefaultUserID.
	DefaultUserName = "analyst@" + mailDomain

	mailDomain = "simulated.example"
	day        = 24 * time.Hour
)

// Options configure a workspace. The zero value is usable.
type Options struct {
	Now         func() time.Time // default time.Now
	WorkspaceID string
	Token       string
	Switches    Switches
	Faults      Faults
	// Number tells several workspaces apart: their ids differ, and so do those of all that they hold.
	Number int
	// RecordArrivals keeps the wall-clock time of every request.
	RecordArrivals bool
}

// Workspace is the simulated workspace and its http.Handler.
type Workspace struct {
	// ID is the numeric workspace id.
	ID string

	now       func() time.Time
	mux       *http.ServeMux
	auth      authority
	faults    faultSource
	record    recorder
	warehouse warehouse

	mu            sync.RWMutex // guards what follows, and every space, conversation and turn
	switches      Switches
	sharing       ChatSharing
	serial        uint64
	traced        uint64 // counts the traces of spans
	users         map[int64]User
	spaces        []*Space // as added
	listed        []*Space // those that the list shows, by key
	spaceByID     map[string]*Space
	conversations map[string]*Conversation
	turns         map[string]*Turn
	statements    map[string]ranStatement
	history       QueryHistory
}

// New returns a workspace with no spaces.
func New(opts Options) *Workspace {
	firstID, _ := strconv.ParseInt(DefaultWorkspaceID, 10, 64)
	w := &Workspace{
		ID:     cmp.Or(opts.WorkspaceID, strconv.FormatInt(firstID+int64(opts.Number), 10)),
		serial: uint64(opts.Number) << 32,
		now:    opts.Now,
		auth: authority{
			personalToken: cmp.Or(opts.Token, DefaultToken),
			clientSecret:  DefaultClientSecret,
			expiries:      map[string]time.Time{},
		},
		record:        recorder{keepArrivals: opts.RecordArrivals},
		warehouse:     warehouse{tables: map[string]Table{}},
		switches:      opts.Switches,
		users:         map[int64]User{},
		spaceByID:     map[string]*Space{},
		conversations: map[string]*Conversation{},
		turns:         map[string]*Turn{},
		statements:    map[string]ranStatement{},
	}
	if w.now == nil {
		w.now = time.Now
	}
	w.mux = w.routes()
	w.SetFaults(opts.Faults)
	w.ResetRequests()
	w.AddUser(User{ID: DefaultUserID, UserName: DefaultUserName, DisplayName: "Simulated Analyst"})
	return w
}

// User is a person or a service principal that SCIM knows. A turn may also carry an id that SCIM does not know.
type User struct {
	ID               int64
	UserName         string // an address, or a service principal's application id
	DisplayName      string
	ServicePrincipal bool
}

// AddUser adds or replaces a user and returns its id, which it chooses if the user has none.
func (w *Workspace) AddUser(u User) int64 {
	defer w.write()()
	if u.ID == 0 {
		const smallest = 1_000_000_000_000_000
		u.ID = smallest + int64(scramble(w.nextSerial())%(9*smallest))
	}
	w.users[u.ID] = u
	return u.ID
}

// ChatSharing is the state of the workspace setting Genie Chat Sharing.
type ChatSharing int

// The states of the chat sharing setting.
const (
	SharingUnset      ChatSharing = iota // the setting answers 404
	SharingOn                            // the setting reads true
	SharingOff                           // the setting reads false, and new conversations start private
	SharingAdminsOnly                    // the setting answers 403
)

// SetChatSharing changes the setting. Existing conversations stay as they are.
func (w *Workspace) SetChatSharing(sharing ChatSharing) {
	defer w.write()()
	w.sharing = sharing
}

// Spaces returns every space in the order added, trashed and unshared ones too.
func (w *Workspace) Spaces() []*Space {
	defer w.read()()
	return slices.Clone(w.spaces)
}

// Space returns the space with this id, or nil.
func (w *Workspace) Space(id string) *Space {
	defer w.read()()
	return w.spaceByID[id]
}

// Turn returns the turn with this message id, or nil.
func (w *Workspace) Turn(id string) *Turn {
	defer w.read()()
	return w.turns[id]
}

func (w *Workspace) write() (unlock func()) {
	w.mu.Lock()
	return w.mu.Unlock
}

func (w *Workspace) read() (unlock func()) {
	w.mu.RLock()
	return w.mu.RUnlock
}

// stamp rounds a time down to what the API can carry; the zero time means now.
func (w *Workspace) stamp(at time.Time) time.Time {
	if at.IsZero() {
		at = w.now()
	}
	return at.Truncate(time.Millisecond).UTC()
}

func (w *Workspace) nextSerial() uint64 {
	w.serial++
	return w.serial
}

// hexID gives 32 hex digits that sort in the order of their serials.
func hexID(serial uint64) string {
	var raw [16]byte
	binary.BigEndian.PutUint64(raw[:], 0x01f1<<48|serial)
	binary.BigEndian.PutUint64(raw[8:], scramble(serial))
	return hex.EncodeToString(raw[:])
}

func dashedID(serial uint64) string {
	id := hexID(serial)
	return id[:8] + "-" + id[8:12] + "-" + id[12:16] + "-" + id[16:20] + "-" + id[20:]
}

// scramble maps consecutive numbers to unrelated-looking ones, and no two to the same.
func scramble(n uint64) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15
	n *= goldenRatio
	return (n ^ n>>32) * goldenRatio
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
