package choice

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
)

// Trainer fits a model to recorded decisions. It is safe for concurrent use.
type Trainer struct {
	mu       sync.Mutex
	features numbering[Feature]
	slots    numbering[Slot]
}

type numbering[T comparable] struct {
	numbers map[T]int32
	all     []T
}

func (n *numbering[T]) of(v T) int32 {
	number, known := n.numbers[v]
	if !known {
		if n.numbers == nil {
			n.numbers = map[T]int32{}
		}
		number = int32(len(n.all))
		n.numbers[v], n.all = number, append(n.all, v)
	}
	return number
}

// Example is a recorded decision, with only a sample of its unlikely options.
type Example struct {
	weight   float32
	features []int32
	addends  []int32
	nodes    []exampleNode // each after those that it adds up
	options  []exampleOption
}

type exampleNode struct {
	Part
	slot int32 // -1 for a sum
}

type exampleOption struct {
	node  int32
	fit   float32
	count float32 // of the options that it stands for
}

// Of the options that do not fit and score far below the best one, an example keeps only every so many.
const (
	farBelow = 8
	sampled  = 11
)

// Example returns the decision that a sheet has recorded, to count with that weight.
func (t *Trainer) Example(s *Sheet, weight float32) *Example {
	t.mu.Lock()
	defer t.mu.Unlock()
	e := &Example{weight: weight, features: make([]int32, len(s.features))}
	for i, f := range s.features {
		e.features[i] = t.features.of(f)
	}
	kept := make([]int32, len(s.nodes)) // 1 + its index in the example
	var keep func(i int32) int32
	keep = func(i int32) int32 {
		if kept[i] > 0 {
			return kept[i] - 1
		}
		n := exampleNode{s.nodes[i].Part, -1}
		if slot := s.nodes[i].slot; slot != (Slot{}) {
			n.slot = t.slots.of(slot)
		} else {
			addends := s.addends[n.first:n.end]
			for _, addend := range addends {
				keep(addend)
			}
			n.first = int32(len(e.addends))
			for _, addend := range addends {
				e.addends = append(e.addends, kept[addend]-1)
			}
			n.end = int32(len(e.addends))
		}
		e.nodes = append(e.nodes, n)
		kept[i] = int32(len(e.nodes))
		return kept[i] - 1
	}
	best := float32(math.Inf(-1))
	for _, o := range s.options {
		best = max(best, o.Score)
	}
	for i, o := range s.options {
		every := 1
		if below := best - o.Score; o.fit == 0 && below > 2*farBelow {
			every = sampled * sampled
		} else if o.fit == 0 && below > farBelow {
			every = sampled
		}
		if i%every == 0 {
			e.options = append(e.options, exampleOption{keep(o.node), o.fit, float32(every)})
		}
	}
	e.addends, e.nodes, e.options = slices.Clone(e.addends), slices.Clone(e.nodes), slices.Clone(e.options)
	return e
}

// Schedule steers a fit.
type Schedule struct {
	Epochs  int
	Rate    float32
	L1, L2  float32
	Dropout float32 // the part of the features that each look at an example leaves out
}

// parameter is a weight with the state of FTRL-Proximal (McMahan et al. 2013), which leaves most weights at exactly zero.
type parameter struct{ weight, z, squares float32 }

type fitting struct {
	Schedule
	parameters        [][]parameter // by feature and slot; nil for a feature that is too rare to learn
	rows              [][]parameter // of the features of the example at hand; nil for one that is left out
	scores, gradients []float32
}

// Fit returns the weights under which the observations are most likely. Which option led to each need not be known.
func (t *Trainer) Fit(examples []*Example, schedule Schedule) *Model {
	const rarest = 4
	t.mu.Lock()
	features, slots := t.features.all, t.slots.all
	t.mu.Unlock()
	f, seen := fitting{Schedule: schedule, parameters: make([][]parameter, len(features))}, make([]int, len(features))
	for _, e := range examples {
		for _, feature := range slices.Compact(slices.Sorted(slices.Values(e.features))) {
			if seen[feature]++; seen[feature] == rarest {
				f.parameters[feature] = make([]parameter, len(slots))
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range schedule.Epochs {
		for _, i := range random.Perm(len(examples)) {
			f.pick(examples[i], random)
			f.score(examples[i])
			f.compare(examples[i])
			f.update(examples[i])
		}
	}
	m := &Model{}
	for feature, row := range f.parameters {
		for slot, p := range row {
			if value := float32(math.Round(float64(p.weight)*100) / 100); value != 0 {
				m.set(features[feature], slots[slot], value)
			}
		}
	}
	return m
}

func (f *fitting) pick(e *Example, random *rand.Rand) {
	f.rows = f.rows[:0]
	for _, feature := range e.features {
		row := f.parameters[feature]
		if random.Float32() < f.Dropout {
			row = nil
		}
		f.rows = append(f.rows, row)
	}
}

func (f *fitting) score(e *Example) {
	f.scores = f.scores[:0]
	for _, n := range e.nodes {
		var score float32
		if n.slot < 0 {
			for _, addend := range e.addends[n.first:n.end] {
				score += f.scores[addend]
			}
		} else {
			for _, row := range f.rows[n.first:n.end] {
				if row != nil {
					score += row[n.slot].weight
				}
			}
			score /= 1 - f.Dropout
		}
		f.scores = append(f.scores, score)
	}
}

// compare sets the gradient of each option: its probability before the observation, less that after it.
func (f *fitting) compare(e *Example) {
	f.gradients = append(f.gradients[:0], make([]float32, len(e.nodes))...)
	best := float32(math.Inf(-1))
	for _, o := range e.options {
		best = max(best, f.scores[o.node])
	}
	odds := make([]float64, len(e.options))
	var all, fitting float64
	for i, o := range e.options {
		odds[i] = float64(o.count) * math.Exp(float64(f.scores[o.node]-best))
		all, fitting = all+odds[i], fitting+odds[i]*float64(o.fit)
	}
	for i, o := range e.options {
		if fitting > 0 {
			f.gradients[o.node] += e.weight * float32(odds[i]/all-odds[i]*float64(o.fit)/fitting)
		}
	}
}

func (f *fitting) update(e *Example) {
	const slightest = 2e-3
	for i, n := range slices.Backward(e.nodes) {
		gradient := f.gradients[i]
		if n.slot < 0 {
			for _, addend := range e.addends[n.first:n.end] {
				f.gradients[addend] += gradient
			}
		} else if gradient > slightest || gradient < -slightest {
			for _, row := range f.rows[n.first:n.end] {
				if row != nil {
					f.step(&row[n.slot], gradient)
				}
			}
		}
	}
}

func (f *fitting) step(p *parameter, gradient float32) {
	before := float32(math.Sqrt(float64(p.squares)))
	p.squares += gradient * gradient
	after := float32(math.Sqrt(float64(p.squares)))
	p.z += gradient - (after-before)/f.Rate*p.weight
	p.weight = -(p.z - max(-f.L1, min(f.L1, p.z))) / ((1+after)/f.Rate + f.L2)
}
