package cli

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/advice"
	"github.com/unheap/unheap/internal/render/text"
	"github.com/unheap/unheap/internal/rewrite/rules"
)

// A topic is something other than a command that help explains.
type topic struct {
	// kind is the heading that it is listed under.
	kind, name, title string
	// page is paragraphs, and code that is indented with a tab.
	page string
}

func topics() []topic {
	all := slices.Clone(terms)
	for _, lesson := range advice.Causes {
		all = append(all, topic{"Causes", string(lesson.Name), lesson.Title, lesson.Page()})
	}
	for _, remedy := range advice.Remedies {
		all = append(all, topic{"Remedies", string(remedy.Name), remedy.Title, remedy.Page()})
	}
	for _, rule := range rules.All() {
		all = append(all, topic{"Rules", rule.Name, rule.Title, rule.Manual})
	}
	return all
}

func helpCommand() *command {
	return &command{
		name:     "help",
		usage:    "[command | term | cause | remedy | rule]",
		question: "How does this work, and what does that word mean?",
		manual:   "It explains a command with its flags, defines a term, or teaches a cause, a remedy or a rule with an example.",
		setup: func(*flag.FlagSet) action {
			return func(_ context.Context, env *env, args arguments) (int, error) {
				if len(args.words) == 0 {
					return done, writeOverview(env)
				}
				return done, writeTopic(env, strings.Join(args.words, "-"))
			}
		},
	}
}

func writeTopic(env *env, name string) error {
	if cmd := lookUp(name); cmd != nil {
		return writeCommandHelp(env, cmd)
	}
	var names []string
	var listing text.List
	var found *topic
	for _, t := range topics() {
		if t.name == name && found == nil {
			found = &t
		} else if t.name == name {
			found.page += "\n\nThe rule of unheap fix: " + t.title + ".\n\n" + t.page
		}
		if names = append(names, t.name); strings.EqualFold(t.kind, name) {
			listing.Heading, listing.Items = t.kind, append(listing.Items, text.Item{Term: t.name, Text: t.title})
		}
	}
	if found != nil {
		return text.Page(env.stdout, terminal(env.stdout), name+": "+found.title, found.page)
	}
	if listing.Heading != "" {
		return text.Page(env.stdout, terminal(env.stdout), "unheap help NAME says more about each.", "", listing)
	}
	if near := nearest(name, append(names, commandNames()...)); near != "" {
		return fmt.Errorf("there is no help on %s; did you mean `unheap help %s`?", name, near)
	}
	return fmt.Errorf("there is no help on %s; `unheap help` lists the topics", name)
}

func (c *command) synopsis() string {
	if c == measureCommand {
		return "unheap " + c.usage
	}
	return strings.TrimSpace("unheap " + c.name + " " + c.usage)
}

func writeOverview(env *env) error {
	list := text.List{Heading: "Commands"}
	for _, cmd := range commands() {
		list.Items = append(list.Items, text.Item{Term: cmd.synopsis(), Text: cmd.question})
	}
	lists := []text.List{list, flagList(measureCommand)}
	lists[1].Heading = "Flags of the default command, which unheap help measure explains"
	more := text.List{Heading: "More, with unheap help NAME"}
	for _, t := range topics() {
		if n := len(more.Items); n > 0 && more.Items[n-1].Term == t.kind {
			more.Items[n-1].Text += ", " + t.name
		} else {
			more.Items = append(more.Items, text.Item{Term: t.kind, Text: t.name})
		}
	}
	return text.Page(env.stdout, terminal(env.stdout), "unheap counts every heap allocation of Go code, and explains it.",
		"Flags take one dash or two, and may come before or after the packages. The exit status is 0 when the job is done, "+
			"1 for a finding that should fail CI, and 2 when the job could not be done in full.", append(lists, more)...)
}

func writeCommandHelp(env *env, cmd *command) error {
	return text.Page(env.stdout, terminal(env.stdout), cmd.synopsis(), cmd.question+"\n\n"+cmd.manual, flagList(cmd))
}

func flagList(cmd *command) text.List {
	flags, _ := cmd.flags()
	list := text.List{Heading: "Flags"}
	var passed []string
	flags.VisitAll(func(f *flag.Flag) {
		if value, usage := flag.UnquoteUsage(f); usage == passedOn {
			passed = append(passed, "-"+f.Name)
		} else {
			list.Items = append(list.Items, text.Item{Term: strings.TrimSpace("-" + f.Name + " " + value), Text: usage})
		}
	})
	if len(passed) > 0 {
		list.Items = append(list.Items, text.Item{Term: "build flags", Text: strings.Join(passed, ", ") + ", " + passedOn + "; GOFLAGS is honoured too"})
	}
	return list
}
