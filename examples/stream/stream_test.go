package stream

import (
	"bytes"
	"testing"
)

var (
	input  = []byte("abcelvisaElvisabcelviseelvisaelvisaabeeeelvise l v i saa bb e l v i saa elvi\nselvielviselvielvielviselvi1elvielviselvis")
	output = []byte("abcElvisaElvisabcElviseElvisaElvisaabeeeElvise l v i saa bb e l v i saa elvi\nselviElviselvielviElviselvi1elviElvisElvis")
	find   = []byte("elvis")
	repl   = []byte("Elvis")
)

func TestWindow(t *testing.T) {
	var out bytes.Buffer
	Window(input, find, repl, &out)
	if !bytes.Equal(out.Bytes(), output) {
		t.Errorf("got  %q\nwant %q", out.Bytes(), output)
	}
}

func BenchmarkWindow(b *testing.B) {
	out := bytes.NewBuffer(make([]byte, 0, len(output)))
	for b.Loop() {
		out.Reset()
		Window(input, find, repl, out)
	}
}
