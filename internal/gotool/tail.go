package gotool

import "strings"

// A Tail keeps the end of a command's output, to say why it failed. It is in
// memory, where a full disk cannot take the reason with it.
type Tail struct{ text []byte }

func (t *Tail) Write(p []byte) (int, error) {
	const keep = 1 << 20 // a fatal error lists every goroutine after its reason
	if t.text = append(t.text, p...); len(t.text) > 2*keep {
		t.text = t.text[:copy(t.text, t.text[len(t.text)-keep:])]
	}
	return len(p), nil
}

func (t *Tail) String() string { return string(t.text) }

// lastError returns the go command's last lines that are not the compiler's notes.
func (t *Tail) lastError() string {
	text := string(t.text[max(len(t.text)-4<<10, 0):])
	for _, start := range []string{"\n# ", "\ngo: "} {
		if i := strings.LastIndex(text, start); i >= 0 {
			text = text[i+1:]
		}
	}
	return text
}
