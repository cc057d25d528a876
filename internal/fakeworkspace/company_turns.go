package fakeworkspace

import (
	"strings"
	"time"
)

// opening makes up the first exchange of a thread.
func (c *Company) opening(th *thread, at time.Time) Exchange {
	topics, periods := th.team.topics, periodsAt(at)
	subject := &topics[min(c.random.IntN(len(topics)), c.random.IntN(len(topics)+1))]
	th.report = report{topic: subject, period: periods[lastMonth]}
	if len(subject.translations) > 0 && !th.conversation.Agent && c.random.IntN(5) == 0 {
		translated, told := pick(c.random, subject.translations), th.report.tell()
		told.language = translated.language
		return told.exchange(c.random, translated.question, false)
	}
	if c.random.IntN(2) == 0 {
		th.report.period = pick(c.random, periods)
	}
	th.report.unfiltered = c.random.IntN(14) == 0
	return c.respond(th, th.report.fill(pick(c.random, subject.questions)))
}

// followUp makes up the next exchange of a thread.
func (c *Company) followUp(th *thread, at time.Time) Exchange {
	r := &th.report
	r.limit, r.lowestFirst, th.misquoted = 0, false, false
	switch n := c.random.IntN(100); {
	case n < 8 || r.unfiltered:
		r.unfiltered = false
		return c.respond(th, r.fill(pick(c.random, r.topic.questions)))
	case n < 30:
		r.limit = 3
		return c.respond(th, r.fill(pick(c.random, topFollowUps)))
	case n < 48:
		r.lowestFirst = true
		return c.respond(th, r.fill(pick(c.random, lowestFollowUps)))
	case n < 60:
		exchange := c.respond(th, pick(c.random, chartFollowUps))
		exchange.Chart = r.fill("${Measure} by ${dimension}")
		return exchange
	case n < 70 && th.team.sellsBrands && !th.conversation.Agent:
		return c.emptyResult(th)
	default:
		for asked := r.period.phrase; r.period.phrase == asked; {
			r.period = pick(c.random, periodsAt(at))
		}
		return c.respond(th, r.fill(pick(c.random, periodFollowUps)))
	}
}

// respond answers with the thread's report, now and then with a mishap.
func (c *Company) respond(th *thread, question string) Exchange {
	mishap, told := c.random.IntN(100), th.report.tell()
	if th.team.condition == allPrivate {
		mishap = 100 // A failure would show through the privacy, as a turn that lacks nothing.
	}
	if th.misquoted = mishap < 4; th.misquoted {
		told.slip = 0.12 + 0.2*c.random.Float64()
		if th.report.topic.unit == percent {
			told.slip /= -3 // Upwards, it could pass 100%.
		}
	}
	exchange := told.exchange(c.random, question, th.conversation.Agent)
	if th.conversation.Agent && c.random.IntN(3) == 0 {
		exchange.Tools = []ToolCall{{"search_instructions", `{"query":"` + th.report.word("measure") + `"}`, th.team.instructions}}
	}
	switch {
	case th.misquoted:
	case mishap < 7:
		th.report.fail(&exchange)
	case mishap < 9:
		failure := pick(c.random, serviceFailures)
		exchange.Status, exchange.Queries, exchange.Error, exchange.ErrorType = Failed, nil, failure.Error, failure.Type
	case mishap < 10:
		exchange.Status, exchange.Queries = Cancelled, nil
	case mishap < 15:
		th.report.stumble(&exchange)
	case mishap < 18:
		exchange.Latency += between(c.random, time.Minute, 100*time.Second)
	case mishap < 20 && !th.conversation.Agent:
		exchange.Answer = ""
	}
	return exchange
}

func (c *Company) emptyResult(th *thread) Exchange {
	r, name := th.report, pick(c.random, unknownBrands)
	exchange := r.tell().exchange(c.random, "And just for "+name+"?", false)
	query := &exchange.Queries[0]
	query.SQL = strings.Replace(query.SQL, "\nGROUP BY", "\n  AND brand = '"+name+"'\nGROUP BY", 1)
	query.Rows, exchange.Answer = nil, r.fill(emptyAnswer)
	return exchange
}
