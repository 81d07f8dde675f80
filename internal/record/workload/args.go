package workload

import (
	"cmp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/gotool"
)

// Inherit fills in what go test would take from GOFLAGS, and spells -skip as a
// test binary does. It leaves out the flags that cannot change a count, such as
// -v and -count. short says whether the user gave -short, which may be false.
func (o *Options) Inherit(tool *gotool.Tool, short bool) {
	if len(o.Exec) == 0 {
		o.Exec = tool.Exec()
	}
	if !short {
		o.Short = tool.Flags.IsSet("short")
	}
	o.Benchtime = cmp.Or(o.Benchtime, tool.Flags.Value("benchtime"))
	var args []string
	for _, name := range []string{"skip", "parallel"} {
		if value := tool.Flags.Value(name); value != "" {
			args = append(args, "-test."+name+"="+value)
		}
	}
	for i, arg := range o.Args {
		switch name, value := cutFlag(arg); name {
		case "args":
			o.Args = slices.Concat(args, o.Args[i+1:])
			return
		case "skip":
			arg = "-test.skip" + value
		}
		args = append(args, arg)
	}
	o.Args = args
}

// Filtered reports whether the binary's arguments leave out workloads that Bench
// and Run would pick.
func (o *Options) Filtered() bool {
	return slices.ContainsFunc(o.Args, func(arg string) bool {
		name, _ := cutFlag(arg)
		return name == "test.skip" || name == "test.bench" || name == "test.run"
	})
}

// cutFlag splits an argument into a flag's name, if it has one, and the rest.
func cutFlag(arg string) (name, rest string) {
	flag, ok := strings.CutPrefix(arg, "-")
	if !ok {
		return "", arg
	}
	flag = strings.TrimPrefix(flag, "-")
	name, _, _ = strings.Cut(flag, "=")
	return name, flag[len(name):]
}
