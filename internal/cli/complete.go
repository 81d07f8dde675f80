package cli

import (
	"context"
	"flag"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/unheap/unheap/internal/rewrite/rules"
)

func completeCommand() *command {
	return &command{
		name:     "complete",
		question: "What can come next on this command line?",
		manual: `A shell calls it to complete commands, flags, causes and rules. Put the line for yours in its start-up file:

	complete -o default -C 'unheap complete --' unheap   # bash; zsh after autoload -U bashcompinit; bashcompinit
	complete -c unheap -a '(COMP_LINE=(commandline -cp) unheap complete)'   # fish`,
		setup: func(*flag.FlagSet) action {
			return func(_ context.Context, env *env, _ arguments) (int, error) {
				line := []rune(os.Getenv("COMP_LINE"))
				if point, err := strconv.Atoi(os.Getenv("COMP_POINT")); err == nil {
					line = line[:min(max(point, 0), len(line))]
				}
				var out strings.Builder
				for _, word := range completions(string(line)) {
					out.WriteString(word + "\n")
				}
				_, err := io.WriteString(env.stdout, out.String())
				return done, err
			}
		},
	}
}

// completions returns what the last word of a line may become. With none, the shell offers files.
func completions(line string) (matches []string) {
	// The mark stands for a word that is not yet begun.
	words := strings.Fields(line + "$")
	if len(words) < 2 {
		return nil
	}
	before, word := words[1:len(words)-1], strings.TrimSuffix(words[len(words)-1], "$")
	cmd, _ := pickCommand(before)
	offer := func(candidate string) {
		if strings.HasPrefix(candidate, word) {
			matches = append(matches, candidate)
		}
	}
	switch {
	case strings.HasPrefix(word, "-"):
		flags, _ := cmd.flags()
		flags.VisitAll(func(f *flag.Flag) { offer("-" + f.Name) })
	case len(before) > 0 && before[len(before)-1] == "-rules":
		for _, rule := range rules.All() {
			offer(word[:strings.LastIndexByte(word, ',')+1] + rule.Name)
		}
	case len(before) == 0 || cmd.name == "help":
		for _, name := range commandNames() {
			offer(name)
		}
		if len(before) > 0 {
			for _, t := range topics() {
				offer(t.name)
			}
		}
	}
	return matches
}
