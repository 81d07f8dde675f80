package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
)

var versionCommand = &command{
	name:     "version",
	question: "Which unheap is this?",
	manual:   "It prints unheap's version, and the Go and platform that it was built for.",
	setup: func(*flag.FlagSet) action {
		return func(_ context.Context, env *env, args arguments) (int, error) {
			if len(args.words) > 0 {
				return incomplete, errors.New("version takes no arguments")
			}
			version := "(devel)"
			if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
				version = info.Main.Version
			}
			_, err := fmt.Fprintf(env.stdout, "unheap %s %s %s/%s\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return done, err
		}
	},
}
