//go:build bench

package query

import "time"

const (
	quick  = 100 * time.Millisecond
	report = 500 * time.Millisecond
	// unbounded marks the known slow cases, which have no target.
	unbounded = 0
)

// operation is one line of the results. In its request, {name} stands for a value from findValues.
type operation struct {
	through channel
	request string
	target  time.Duration // for the 95th percentile
}

var operations = []operation{
	{api, "/traces", quick},
	{api, "/traces?cursor={deep_page}", quick},
	{api, "/traces/{trace}", quick},
	{api, "/coverage", quick},
	{api, "/traces?space_id={large_space}", quick},
	{api, "/traces?space_id={small_space}", quick},
	{api, "/traces?project_id={project}", quick},
	{api, "/traces?workspace_id={workspace}", quick},
	{api, "/traces?conversation_id={conversation}", quick},
	{api, "/traces?user={busy_user}", quick},
	{api, "/traces?user={quiet_user}", quick},
	{api, "/traces?user=nobody", quick},
	{api, "/traces?source=genie_code", quick},
	{api, "/traces?status=FAILED", quick},
	{api, "/traces?error_type=NO_SUCH_ERROR", quick},
	{api, "/traces?rating=down", quick},
	{api, "/traces?rating=any", quick},
	{api, "/traces?partial=true", quick},
	{api, "/traces?empty_result=true", quick},
	{api, "/traces?has_query=false", quick},
	{api, "/traces?min_latency_ms=20000", quick},
	{api, "/traces?min_latency_ms=7000000", quick},
	{api, "/traces?question_key={question}", quick},
	{api, "/traces?failed_check=thumbs_down", quick},
	{api, "/traces?failed_check=thumbs_down&space_id={small_space}", quick},
	{api, "/traces?sql_shape={sql_shape}", quick},
	{api, "/traces?failed_check=empty_result", quick},
	{api, "/traces?failed_check=sensitive_data", quick},
	{api, "/traces?from=200d&to=190d", quick},
	{api, "/traces?space_id={large_space}&rating=down&status=FAILED", quick},
	{api, "/traces?space_id={small_space}&user={busy_user}", quick},
	{api, "/traces?workspace_id={workspace}&user={busy_user}&partial=true&empty_result=true", quick},
	{api, "/traces?workspace_id={workspace}&space_id={small_space}&rating=any&to=100d", quick},
	{api, "/traces?user={busy_user}&rating=any&status=FAILED", quick},
	{api, "/traces?q={rare_word}", quick},
	{api, "/traces?q={uncommon_word}", quick},
	{api, "/traces?q={middling_word}", quick},
	{api, "/traces?q=revenue", quick},
	{api, "/traces?q=revenue&cursor={deep_page}", quick},
	{api, "/traces?q={middling_word}&cursor={deep_page}", quick},
	{api, "/traces?q=xylophone", quick},
	{api, "/traces?q={old_month}", quick},
	{api, "/traces?q=churn rate by depot", quick},
	{api, "/traces?q=SUM(amount - paid)", quick},
	{api, "/traces?q={part_of_word}", quick},
	{api, "/traces?q=q3", quick},
	{api, "/traces?q=zq", quick},
	{api, "/traces?q=выручк", quick},
	{api, "/traces?q=жы", quick},
	{api, "/traces?q=売上", quick},
	{api, "/traces?q=札幌", quick},
	{api, "/traces?q=猫", quick},
	{api, "/traces?q=revenue&space_id={small_space}", quick},
	{api, "/traces?q=revenue&user={quiet_user}", quick},
	{api, "/traces?q={middling_word}&rating=down", quick},
	{api, "/traces?q={middling_word}&from=200d&to=170d", quick},
	{api, "/traces?q={middling_word}&failed_check=thumbs_down", quick},
	{api, "/traces?q=revenue select", unbounded},
	{api, "/traces?q=€", unbounded},
	{api, "/traces/{failed_trace}/patterns", report},
	{api, "/traces/{failed_trace}/patterns?from=365d", report},
	{api, "/projects/{project}/checks", report},
	{api, "/projects/{project}/review", report},
	{api, "/projects/{project}/sql-variants", report},
	{api, "/insights", report},
	{api, "/insights?from=all", report},
	{api, "/insights?from=all&space_id={large_space}", report},
	{api, "/insights?from=all&workspace_id={workspace}", report},

	{viewerAPI, "/traces", quick},
	{viewerAPI, "/traces?cursor={deep_page}", quick},
	{viewerAPI, "/traces/{trace}", quick},
	{viewerAPI, "/coverage", quick},
	{viewerAPI, "/traces?rating=down&status=FAILED", quick},
	{viewerAPI, "/traces?rating=any&user={busy_user}", quick},
	{viewerAPI, "/traces?q={rare_word}", quick},
	{viewerAPI, "/traces?q={middling_word}", quick},
	{viewerAPI, "/traces?q=revenue", quick},
	{viewerAPI, "/traces?q=zq", quick},
	{viewerAPI, "/traces?failed_check=empty_result", quick},
	{viewerAPI, "/projects/{project}/review", report},
	{viewerAPI, "/insights", report},
	{viewerAPI, "/insights?from=all", report},

	{console, "/", quick},
	{console, "/connections/{connection}/spaces/{large_space}", quick},
	{console, "/traces", quick},
	{console, "/traces?cursor={deep_page}", quick},
	{console, "/traces?q={rare_word}", quick},
	{console, "/traces?q=revenue", quick},
	{console, "/traces/{trace}", quick},
	{console, "/traces/{trace}/conversation", quick},
	{console, "/insights", report},
	{console, "/insights?from=all", report},

	{command, "coverage", quick},
	{command, "spaces", quick},
	{command, "traces", quick},
	{command, "traces {trace}", quick},
	{command, "traces -q {rare_word}", quick},
	{command, "traces -q revenue", quick},

	{sql, "SELECT * FROM genie_turns ORDER BY asked_at DESC LIMIT 100", quick},
	{sql, "SELECT * FROM genie_turns WHERE conversation_id = '{conversation}'", quick},
	{sql, "SELECT * FROM genie_steps WHERE trace_id = '{trace}'", quick},
	{sql, "SELECT * FROM genie_coverage", quick},
	{sql, "SELECT space_id, count(*) FROM genie_turns WHERE asked_at > now() - interval '7 days' GROUP BY 1", report},
}
