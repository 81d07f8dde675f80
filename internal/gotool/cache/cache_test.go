package cache

import (
	"io"
	"os"
	"strings"
	"testing"
	"time"
)

func content(t *testing.T, c Cache, key Key) string {
	t.Helper()
	entry := c.Get(key)
	if entry == nil {
		return ""
	}
	defer entry.Close()
	data, err := io.ReadAll(entry)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestDamagedEntryIsAMiss(t *testing.T) {
	c := Cache{t.TempDir(), 1 << 20}
	c.Put(Key{}, strings.NewReader("a binary"))
	if got := content(t, c, Key{}); got != "a binary" {
		t.Fatalf("got %q", got)
	}
	whole, err := os.ReadFile(c.path(Key{}))
	if err != nil {
		t.Fatal(err)
	}
	for _, damaged := range [][]byte{nil, whole[:3], whole[:len(whole)-1], make([]byte, 4), make([]byte, len(whole)), append([]byte("A"), whole[1:]...)} {
		if err := os.WriteFile(c.path(Key{}), damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		if c.Get(Key{}) != nil {
			t.Errorf("%q is taken for an entry", damaged)
		}
	}
}

func TestLeastRecentlyUsedGoes(t *testing.T) {
	c := Cache{t.TempDir(), 250}
	text := strings.Repeat("x", 100)
	for i := range 2 {
		c.Put(Key{byte(i)}, strings.NewReader(text))
		if err := os.Chtimes(c.path(Key{byte(i)}), time.Time{}, time.Now().Add(time.Duration(i-2)*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	content(t, c, Key{0})
	c.Put(Key{2}, strings.NewReader(text))
	for i, want := range []string{text, "", text} {
		if got := content(t, c, Key{byte(i)}); got != want {
			t.Errorf("entry %d has %d bytes, want %d", i, len(got), len(want))
		}
	}
}
