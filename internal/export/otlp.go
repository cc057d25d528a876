package export

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/google/uuid"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/genietrail/genietrail/internal/outbound"
	"github.com/genietrail/genietrail/internal/trace"
)

// otlp sends OTLP over HTTP, as protobuf.
type otlp struct {
	*Service
	address address
}

// split stays well under the 4 MiB that many receivers take, since a span repeats its text in several attributes.
func (o otlp) split(parcels []parcel) [][]parcel {
	return trace.SplitBySize(parcels, perRequest, 1<<20, (*parcel).Size)
}

func (o otlp) send(ctx context.Context, group []parcel) error {
	var spans []*tracepb.Span
	for i := range group {
		spans = append(spans, spansOf(&group[i].Trace)...)
	}
	// TracesData has the wire form of ExportTraceServiceRequest, whose package would bring in gRPC.
	body, err := proto.Marshal(tracesData(spans))
	if err != nil {
		return &rejection{reason: "the trace could not be encoded"}
	}
	header := o.address.header("application/x-protobuf")
	if o.address.Gzip {
		body = compress(body)
		header.Set("Content-Encoding", "gzip")
	}
	reply, err := o.client.Do(ctx, outbound.Request{URL: o.address.target(), Header: header, Body: body})
	if err != nil {
		return &outage{error: err}
	}
	return o.judge(reply, len(spans))
}

func (o otlp) judge(reply outbound.Reply, spans int) error {
	contentType := reply.Header.Get("Content-Type")
	switch {
	case reply.Err() == nil && strings.Contains(contentType, "html"):
		return &outage{error: errors.New("the address answers with a web page: an OTLP receiver's ends in /v1/traces")}
	case reply.Err() == nil:
		partial, _ := field(reply.Body, 1)
		message, _ := field(partial, 2)
		if _, rejected := field(partial, 1); rejected > 0 {
			return &rejection{partly: true, reason: fmt.Sprintf(
				"the receiver rejected %d of the %d spans in the request that held this trace: %s", rejected, spans, o.address.quote(string(message)))}
		}
		return nil
	case passes(reply.Status) || misaddressed(reply.Status):
		return &outage{reply.Err(), reply.RetryAfter(o.Now())}
	}
	words := reply.Body
	if strings.Contains(contentType, "protobuf") {
		words, _ = field(reply.Body, 2) // the message of a google.rpc.Status
	}
	return &rejection{reason: strings.TrimSuffix(fmt.Sprintf("%v: %s", reply.Err(), o.address.quote(string(words))), ": ")}
}

// passes reports whether OTLP lets a request with this status be sent again. It does not for a 500.
func passes(status int) bool {
	return status == http.StatusTooManyRequests || status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout
}

// misaddressed reports whether a status is about the destination's settings, and no trace's fault. The receiver has taken
// nothing, so the backlog waits for an admin to mend them.
func misaddressed(status int) bool {
	switch status {
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed,
		http.StatusProxyAuthRequired, http.StatusRequestTimeout, http.StatusGone, http.StatusUnsupportedMediaType:
		return true
	}
	return status < http.StatusBadRequest
}

func (o otlp) test(ctx context.Context) error {
	now := o.Now()
	return o.send(ctx, []parcel{{Trace: trace.Trace{Summary: trace.Summary{
		ID: uuid.New(), AgentName: "genietrail test", ConversationID: "genietrail-test", Status: trace.Completed,
		Question: "Does this destination work?", Answer: new("This is a test from genietrail."), AskedAt: &now, OccurredAt: now,
	}}}})
}

// field returns one field of a protobuf message: its bytes, or its number. A message that lacks it gives neither.
func field(message []byte, want protowire.Number) (content []byte, number uint64) {
	for {
		got, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			return content, number
		}
		_, _, tag := protowire.ConsumeTag(message)
		if got == want && kind == protowire.BytesType {
			content, _ = protowire.ConsumeBytes(message[tag:])
		}
		if got == want && kind == protowire.VarintType {
			number, _ = protowire.ConsumeVarint(message[tag:])
		}
		message = message[length:]
	}
}

func compress(body []byte) []byte {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, _ = w.Write(body) // a buffer takes everything
	_ = w.Close()
	return compressed.Bytes()
}
