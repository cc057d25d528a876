// Package fakeworkspace is a simulated Databricks workspace for tests, benchmarks and the demo. It serves the
// read side of the Genie API, with its awkward parts, and shares no code with the connector, so that one mistake
// cannot sit in both. It was written from Databricks' documentation and from clients' source, not from a real
// workspace: error texts are made up around the fragments that others have reported.
//
//	ws := fakeworkspace.New(fakeworkspace.Options{Now: clock.Now})
//	server := httptest.NewServer(ws) // sign in with DefaultToken, or DefaultClientID and DefaultClientSecret
//
//	space := ws.AddSpace(fakeworkspace.SpaceSpec{Title: "Ferries"})
//	chat := space.StartChat(clock.Now().Add(-time.Hour))
//	turn := chat.Ask(fakeworkspace.Answered("Riders by route", "North Sound carried 48,210."))
//	turn.Rate(fakeworkspace.Down, "That is last year's figure")
//	chat.SetPrivate(true)
//
// # Changing the workspace
//
// A [Workspace] hands out a [Space], which hands out a [Conversation], which hands out a [Turn]. Their methods are
// what people do in Databricks. All are safe for concurrent use, also from an [Workspace.Intercept] hook. Slices
// passed in or handed out are shared, not copied: treat them as read-only. [Workspace.Controls] offers some of them over HTTP.
//
// Everything follows Options.Now, but for latency, stalls and the rate limit, which follow the wall clock.
// The same calls in the same order give the same ids.
//
// # Checking a client
//
// [Workspace.Truth] says what the workspace holds, whether or not the API shows it. [Workspace.Requests] says what
// was asked of it, and lists every request that a read-only client must not make.
//
// # Making it awkward
//
// [Switches] choose among the behaviours that Databricks leaves undocumented. [Faults] add latency, a rate limit and
// random failures. [Workspace.Intercept] answers single requests by hand. [Workspace.SetQueryHistory] refuses or hides
// the timings of statements.
//
// # Tables
//
// The Statement Execution API reads what [Workspace.SetTable] adds, and misbehaves as [Workspace.SetWarehouse] says.
// [NewTraceTable] adds the unified trace table. [Workspace.GenieOne], [Workspace.GenieCode] and [Workspace.Gateway] make
// spans to write to it, and [Workspace.GenerateSpans] puts a table of any size in its place. [NewAuditLog] adds
// the audit log.
//
// # Ready-made content
//
// [NewEstate] builds the reference estate of the benchmarks and plays its traffic. [NewCompany] builds the demo's
// simulated company and keeps it alive.
package fakeworkspace
