package agent

// A T stands in for testing.T, so that the test which shows a difference can
// itself be run under the guard.
type T struct{ failed bool }

// Errorf makes the test fail.
func (t *T) Errorf(string, ...any) { t.failed = true }

// Failing returns a function that runs a test, and panics if it fails.
func Failing(test func(*T)) func() {
	return func() {
		t := new(T)
		if test(t); t.failed {
			panic("the test failed")
		}
	}
}

// Tests holds such functions by name. They join the registry's.
var Tests = map[string]any{}
