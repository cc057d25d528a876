package turn

import (
	"github.com/genietrail/genietrail/internal/trace"
)

// cutTables holds the rows that Genie wrote into its texts to the same limits as the rows of a result.
func (d *draft) cutTables() {
	// What is stored under a more generous limit stays as it is.
	stored := map[string]string{}
	if d.Stored != nil {
		for _, step := range d.Stored.Steps {
			for _, text := range step.Output.Texts() {
				if cut := trace.CutTables(*text, d.ResultRows); cut != *text {
					stored[cut] = *text
				}
			}
		}
	}
	outputs := []*trace.Output{&d.answer}
	for i := range d.trace.Steps {
		outputs = append(outputs, &d.trace.Steps[i].Output)
	}
	for _, out := range outputs {
		for _, text := range out.Texts() {
			cut := trace.CutTables(*text, d.ResultRows)
			if kept, ok := stored[cut]; ok {
				cut = kept
			}
			out.Truncated = out.Truncated || cut != *text
			*text = cut
		}
	}
}
