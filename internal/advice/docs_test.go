package advice_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/advice"
)

var update = flag.Bool("update", false, "rewrite docs/causes.md")

// The lessons in docs/causes.md follow its own text, from the line below.
const lessonsStart = "<!-- The rest comes from internal/advice; refresh it with go test ./internal/advice -update. -->\n"

func TestDocsHoldTheLessons(t *testing.T) {
	const file = "../../docs/causes.md"
	page, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	want, _, _ := strings.Cut(string(page), lessonsStart)
	want += lessonsStart + "\n| Remedy | What to do |\n|---|---|\n"
	for _, r := range advice.Remedies {
		want += fmt.Sprintf("| `%s` | %s. |\n", r.Name, strings.ToUpper(r.Title[:1])+r.Title[1:])
	}
	for _, lesson := range advice.Causes {
		want += fmt.Sprintf("\n## %s\n\nThe allocation happens because %s.\n\n%s\n", lesson.Name, lesson.Title, lesson.Page())
	}
	if *update {
		err = os.WriteFile(file, []byte(want), 0o666)
	} else if string(page) != want {
		t.Error("docs/causes.md is out of date; run go test ./internal/advice -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}
