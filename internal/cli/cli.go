// Package cli is unheap's command line: flags, wiring and exit status. Each
// command has a file, and a line in commands.
package cli

import (
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"
	"time"
)

// The exit statuses. Incomplete outranks finding.
const (
	done       = 0
	finding    = 1
	incomplete = 2
)

// exitStatus returns the status that a report calls for.
func exitStatus(complete, failed bool) int {
	switch {
	case !complete:
		return incomplete
	case failed:
		return finding
	}
	return done
}

// A command is one thing that unheap does.
type command struct {
	name string
	// usage follows the name, and question is what the command answers.
	usage, question string
	// manual is paragraphs for unheap help.
	manual string
	// setup declares the flags, and returns what runs once they are parsed.
	setup func(*flag.FlagSet) action
}

// An action returns the exit status. An error is printed, and makes that 2.
type action func(ctx context.Context, env *env, args arguments) (int, error)

// commands is in the order of unheap help. The first is the default.
func commands() []*command {
	return []*command{
		measureCommand,
		runCommand,
		explainCommand,
		profileCommand,
		fixCommand,
		diffCommand,
		sameCommand,
		checkCommand,
		vetCommand,
		showCommand,
		lspCommand,
		helpCommand(),
		completeCommand(),
		versionCommand,
	}
}

func commandNames() (names []string) {
	for _, cmd := range commands() {
		names = append(names, cmd.name)
	}
	return names
}

func lookUp(name string) *command {
	if i := slices.Index(commandNames(), name); i >= 0 {
		return commands()[i]
	}
	return nil
}

// Main runs unheap with the arguments that follow its name, and returns the
// exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	// Cleaning up needs unheap alive, also when its output is a closed pipe.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGABRT)
	defer stop()
	// A later signal ends unheap at once. The first often comes twice, as from timeout.
	context.AfterFunc(ctx, func() { time.AfterFunc(2*time.Second, stop) })
	broken := make(chan os.Signal, 1)
	signal.Notify(broken, syscall.SIGPIPE)
	defer signal.Stop(broken)

	// On a large module, collect more often rather than let the heap double.
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(800 << 20)
	}

	env := &env{stdin, stdout, stderr, &progress{w: stderr, width: terminalWidth(stderr)}}
	status, err := dispatch(ctx, env, args)
	env.progress.stop()
	switch {
	case err == nil:
		return status
	case errors.Is(err, context.Canceled):
		env.errorf("interrupted")
	case !errors.Is(err, errClosedPipe):
		env.errorf("%v", err)
	}
	return incomplete
}

func dispatch(ctx context.Context, env *env, args []string) (int, error) {
	cmd, args := pickCommand(args)
	flags, run := cmd.flags()
	parsed, err := parse(cmd, flags, args)
	if errors.Is(err, flag.ErrHelp) {
		if cmd == measureCommand {
			return done, writeOverview(env)
		}
		return done, writeCommandHelp(env, cmd)
	}
	if err != nil {
		return incomplete, err
	}
	return run(ctx, env, parsed)
}

// pickCommand takes the command's name out of the arguments. Flags may come
// before it, as in unheap -C dir check.
func pickCommand(args []string) (*command, []string) {
	if len(args) == 1 && (args[0] == "-version" || args[0] == "--version") {
		return versionCommand, nil
	}
	for i, arg := range args {
		cmd := lookUp(arg)
		if cmd == nil {
			continue
		}
		flags, _ := cmd.flags()
		if before, err := parse(cmd, flags, args[:i]); err == nil && len(before.words) == 0 && !before.dashed {
			return cmd, slices.Delete(slices.Clone(args), i, i+1)
		}
	}
	return measureCommand, args
}
