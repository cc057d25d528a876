package insight

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/genietrail/genietrail/internal/page"
)

const topQuestions = 10

// Question is a set of near-identical questions.
type Question struct {
	Question    string     `json:"question" doc:"As it was last asked"`
	QuestionKey int64      `json:"question_key,string"`
	LastAskedAt *time.Time `json:"last_asked_at"`
	Turns       int64      `json:"turns"`
	ActiveUsers int64      `json:"active_users"`
	Traces      Link       `json:"traces"`
	Failure     Rate       `json:"failure"`
	ThumbsDown  Rate       `json:"thumbs_down"`
}

type asking struct {
	question int64
	user     int32
	marks    marks
}

// askings is split by the question's last byte: one map of a million questions would not fit the processor's cache.
type askings [256][]asking

func (a *askings) add(one asking) { a[byte(one.question)] = append(a[byte(one.question)], one) }

// mostRepeated returns the keys of the questions that opened the most conversations, and more than one. A follow-up
// such as "And last quarter?" means something else each time.
func (a *askings) mostRepeated() []int64 {
	type repeat struct{ question, times int64 }
	var top []repeat
	counts := map[int64]int64{}
	for _, part := range a {
		clear(counts)
		for _, one := range part {
			if one.marks&followUp == 0 {
				counts[one.question]++
			}
		}
		for question, times := range counts {
			if times > 1 && (len(top) < topQuestions || times >= top[topQuestions-1].times) {
				top = append(top, repeat{question, times})
			}
		}
		slices.SortFunc(top, func(x, y repeat) int {
			return cmp.Or(cmp.Compare(y.times, x.times), cmp.Compare(x.question, y.question))
		})
		top = top[:min(len(top), topQuestions)]
	}
	keys := make([]int64, len(top))
	for i, r := range top {
		keys[i] = r.question
	}
	return keys
}

func (a *askings) tally(question int64) *tally {
	t := &tally{}
	for _, one := range a[byte(question)] {
		if one.question == question {
			t.add(one.user, one.marks, -1)
		}
	}
	return t
}

func (s *Service) repeatedQuestions(ctx context.Context, sel selection, asked *askings) ([]Question, error) {
	questions := []Question{}
	for _, key := range asked.mostRepeated() {
		filter := sel.filter
		filter.QuestionKey = strconv.FormatInt(key, 10)
		newest, err := s.traces.List(ctx, sel.scope, filter, page.Request{Limit: 1})
		if err != nil {
			return nil, err
		}
		f := asked.tally(key).figures(filter)
		for _, last := range newest.Items { // none if they were deleted a moment ago
			questions = append(questions, Question{
				Question: last.Question, QuestionKey: key, LastAskedAt: last.AskedAt,
				Turns: f.Turns, ActiveUsers: f.ActiveUsers, Traces: f.Traces, Failure: f.Failure, ThumbsDown: f.ThumbsDown,
			})
		}
	}
	slices.SortStableFunc(questions, func(x, y Question) int { return cmp.Compare(y.Turns, x.Turns) })
	return questions, nil
}
