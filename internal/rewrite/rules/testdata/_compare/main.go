// Compare runs each function before and after a rewrite on the same generated
// input. The two must agree on their results, on nil against empty, on panics,
// and on what they do to their arguments. A result must not gain capacity, nor
// change when the function is called again or another result is overwritten. A
// string that was a copy of an argument must not become a part of it.
//
// A parameter of type int gets a small value, perhaps negative, so that it can
// bound a loop. The other integer types also get their extremes.
//
// With an argument, it calls each rewritten function from several goroutines.
package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

type pair struct {
	name          string
	before, after any
}

var pairs []pair

// pairUp adds the two versions of a package's functions.
func pairUp(folder string, before, after map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(before)) {
		pairs = append(pairs, pair{folder + "." + name, before[name], after[name]})
	}
}

const rounds = 400

func main() {
	if fmt.Println(len(pairs), "pairs"); len(pairs) == 0 {
		os.Exit(1)
	}
	if len(os.Args) > 1 {
		callTogether()
		return
	}
	status := 0
	for _, p := range pairs {
		for seed := range uint64(rounds) {
			before, after := run(p.before, seed), run(p.after, seed)
			if problem := differ(before, after); problem != "" {
				fmt.Printf("%s(%s), seed %d: %s\n", p.name, before.input, seed, problem)
				status = 1
				break
			}
		}
	}
	os.Exit(status)
}

// callTogether gives the race detector calls that share no arguments.
func callTogether() {
	for _, p := range pairs {
		var callers sync.WaitGroup
		for caller := range uint64(4) {
			callers.Go(func() {
				for seed := range uint64(8) {
					run(p.after, 8*caller+seed)
				}
			})
		}
		callers.Wait()
	}
}

type outcome struct {
	input, output string
	capacities    []int
	borrowed      []bool // whether each string of the results lies in an argument
}

func differ(before, after outcome) string {
	if before.output != after.output {
		return fmt.Sprintf("\n\tbefore: %s\n\tafter:  %s", before.output, after.output)
	}
	for i, was := range before.capacities {
		if now := after.capacities[i]; now > was {
			return fmt.Sprintf("a result's capacity rose from %d to %d", was, now)
		}
	}
	for i, was := range before.borrowed {
		if after.borrowed[i] && !was {
			return "a result is no longer a copy"
		}
	}
	return ""
}

// lies reports whether the bytes of s are some of those of a string argument.
func lies(s string, args []reflect.Value) bool {
	address := func(s string) uintptr { return uintptr(unsafe.Pointer(unsafe.StringData(s))) }
	return s != "" && slices.ContainsFunc(args, func(arg reflect.Value) bool {
		return arg.Kind() == reflect.String && address(s)-address(arg.String()) < uintptr(arg.Len())
	})
}

func run(fn any, seed uint64) outcome {
	f := reflect.ValueOf(fn)
	args := arguments(f.Type(), seed)
	o := outcome{input: new(dumper).all(args)}
	results, failure := call(f, args)
	d := new(dumper)
	o.output = d.all(results) + failure
	o.capacities = d.capacities
	for _, s := range d.strings {
		o.borrowed = append(o.borrowed, lies(s, args))
	}
	o.output += "; arguments: " + d.all(args)

	again, _ := call(f, arguments(f.Type(), seed+rounds))
	for _, v := range again {
		scribble(v, 0)
	}
	o.output += "; after another call: " + d.all(results)
	return o
}

func arguments(t reflect.Type, seed uint64) []reflect.Value {
	r := rand.New(rand.NewPCG(seed, 1))
	args := make([]reflect.Value, t.NumIn())
	for i := range args {
		args[i] = reflect.New(t.In(i)).Elem()
		generate(args[i], r, 0)
	}
	return args
}

var numbers = regexp.MustCompile(`-?\d+`)

func call(f reflect.Value, args []reflect.Value) (results []reflect.Value, failure string) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case runtime.Error:
			// The message may give a capacity, or name the package.
			failure = "panic: " + numbers.ReplaceAllString(strings.ReplaceAll(r.Error(), "/after", ""), "N")
		default:
			failure = fmt.Sprint("panic: ", r)
		}
	}()
	if f.Type().IsVariadic() {
		return f.CallSlice(args), ""
	}
	return f.Call(args), ""
}
