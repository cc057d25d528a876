package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// Each script hands the words typed so far to the hidden command "complete", so none can fall behind the commands.
const (
	bashCompletion = `_genietrail() {
  local IFS=$'\n'
  COMPREPLY=($("$1" complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _genietrail genietrail
`
	zshCompletion = `#compdef genietrail
_genietrail() {
  local -a found
  found=(${(f)"$(${words[1]} complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  (( $#found )) && compadd -a found || _files
}
if [[ $funcstack[1] == _genietrail ]]; then _genietrail; else compdef _genietrail genietrail; fi
`
	fishCompletion = `function __genietrail_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    $words[1] complete -- $words[2..] "$current" 2>/dev/null
end
complete -c genietrail -f -a '(__genietrail_complete)'
`
)

type completionCommand struct {
	Shell string `arg:"" choices:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (completionCommand) Help() string {
	return `Examples:

  source <(genietrail completion bash)    # in ~/.bashrc
  source <(genietrail completion zsh)     # in ~/.zshrc, after compinit
  genietrail completion fish > ~/.config/fish/completions/genietrail.fish`
}

func (c completionCommand) Run() error {
	script, known := map[string]string{"bash": bashCompletion, "zsh": zshCompletion, "fish": fishCompletion}[word(c.Shell)]
	if !known {
		return fmt.Errorf("there is no completion for %.40q: write bash, zsh or fish", c.Shell)
	}
	_, err := fmt.Print(script)
	return err
}

type completeCommand struct {
	Words []string `arg:"" optional:"" sep:"none"`
}

// Run prints what the last word could become.
func (c completeCommand) Run(parsed *kong.Context) error {
	if len(c.Words) < 2 { // the scripts put "--" first, which keeps the words from being read as our own flags
		return nil
	}
	before, partial := c.Words[1:len(c.Words)-1], c.Words[len(c.Words)-1]
	for _, candidate := range completions(parsed.Model.Node, before, partial) {
		if !strings.HasPrefix(candidate, partial) {
			continue
		}
		if _, err := fmt.Println(candidate); err != nil {
			return err
		}
	}
	return nil
}

func completions(node *kong.Node, before []string, partial string) []string {
	for _, typed := range before {
		if i := slices.IndexFunc(node.Children, func(child *kong.Node) bool { return child.Name == typed }); i >= 0 {
			node = node.Children[i]
		}
	}
	flags := slices.Concat(cmp.Or(node.DefaultCmd, node).AllFlags(true)...)
	before = keep(before, func(typed string) bool { return typed != "=" }) // bash splits --flag=value
	var found []string
	for _, flag := range flags {
		if len(before) > 0 && before[len(before)-1] == "--"+flag.Name && !flag.IsBool() {
			return choicesOf(flag.Value)
		}
		found = append(found, "--"+flag.Name)
		if flag.Tag.Negatable != "" {
			found = append(found, "--no-"+flag.Name)
		}
	}
	if strings.HasPrefix(partial, "-") {
		return found
	}
	found = nil
	for _, child := range keep(node.Children, func(child *kong.Node) bool { return !child.Hidden }) {
		found = append(found, child.Name)
	}
	for _, argument := range node.Positional {
		found = append(found, choicesOf(argument)...)
	}
	return found
}

// choicesOf reads the tag "choices". Unlike kong's enum it refuses nothing, so a word may be typed in any case.
func choicesOf(value *kong.Value) []string {
	return strings.FieldsFunc(value.Tag.Get("choices")+","+value.Enum, func(r rune) bool { return r == ',' })
}
