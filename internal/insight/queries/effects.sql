-- name: CheckRatesInPeriods :many
SELECT p.n::int AS n, k.name, coalesce(sum(g.turns) FILTER (WHERE k.id = ANY (g.failed)), 0)::bigint AS failed, sum(g.turns)::bigint AS checked
FROM (SELECT unnest(@starts::timestamptz[]) AS start_at, unnest(@ends::timestamptz[]) AS end_at,
             generate_subscripts(@starts::timestamptz[], 1) - 1 AS n) p
CROSS JOIN LATERAL (
    SELECT r.project_id, r.passed, r.failed, count(*) AS turns FROM traces t JOIN check_results r ON r.trace_id = t.id
    WHERE t.space_id = @space_id::text AND t.workspace_id = @workspace_id AND t.occurred_at >= p.start_at AND t.occurred_at < p.end_at
      AND (@admin::boolean OR t.project_id = ANY (@project_ids::text[]) AND NOT t.private)
    GROUP BY 1, 2, 3) g
JOIN checks k ON k.project_id = g.project_id AND k.enabled AND k.id = ANY (g.passed || g.failed)
GROUP BY p.n, k.name;
