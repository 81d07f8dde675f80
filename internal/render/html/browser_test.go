package html_test

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// patience bounds a wait for something that should already have happened.
const patience = 30 * time.Second

var stopBrowser = func() {}

func TestMain(m *testing.M) {
	defer func() { stopBrowser() }()
	m.Run()
}

// findBrowser skips the test if there is no browser. One that UNHEAP_BROWSER
// names must exist, so that CI cannot pass by skipping.
func findBrowser(t testing.TB) string {
	if testing.Short() {
		t.Skip("a browser is slow")
	}
	if name := os.Getenv("UNHEAP_BROWSER"); name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			t.Fatalf("UNHEAP_BROWSER: %v", err)
		}
		return path
	}
	for _, name := range []string{
		"chromium", "chromium-browser", "google-chrome", "chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("the page is tested in a browser, and none was found; install Chromium, or set UNHEAP_BROWSER to one")
	return ""
}

var sharedBrowser context.Context

func browser(t testing.TB) context.Context {
	if sharedBrowser == nil {
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(findBrowser(t)), chromedp.DisableGPU,
			chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
		allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
		ctx, _ := chromedp.NewContext(allocator) // stopping the allocator ends it
		stopBrowser = stop
		if err := chromedp.Do(ctx); err != nil {
			t.Fatalf("starting the browser: %v", err)
		}
		sharedBrowser = ctx
	}
	return sharedBrowser
}

// A tab shows one page. Its test fails if the page logs anything, throws, or
// asks for anything but itself.
type tab struct {
	testing.TB
	ctx context.Context
}

func save[Document any](t testing.TB, write func(io.Writer, *Document) error, doc *Document) string {
	var page strings.Builder
	if err := write(&page, doc); err != nil {
		t.Fatal(err)
	}
	return saveText(t, page.String())
}

func saveText(t testing.TB, page string) string {
	file := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(file, []byte(page), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func open(t testing.TB, file string) tab {
	address := (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}).String()
	ctx, closeTab := chromedp.NewContext(browser(t))
	var mu sync.Mutex
	var faults []string
	err := chromedp.Listen(ctx, func(event any) {
		if fault := faultOf(event, address); fault != "" {
			mu.Lock()
			defer mu.Unlock()
			faults = append(faults, fault)
		}
	})
	t.Cleanup(func() {
		closeTab()
		mu.Lock()
		defer mu.Unlock()
		for _, fault := range faults {
			t.Error(fault)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	b := tab{t, ctx}
	b.do(chromedp.EmulateViewport(1300, 800), chromedp.Navigate(address))
	return b
}

func faultOf(event any, address string) string {
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		return fmt.Sprint("exception: ", &chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails})
	case *runtime.EventConsoleAPICalled:
		return fmt.Sprint("console.", e.Type, " was called")
	case *log.EventEntryAdded:
		return "console: " + e.Entry.Text
	case *network.EventRequestWillBeSent:
		if e.Request.URL != address && !strings.HasPrefix(e.Request.URL, "data:") {
			return "request for " + e.Request.URL
		}
	}
	return ""
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.Fatal(err)
	}
}

// evaluate runs a script once the page has drawn what it was going to.
func evaluate[T any](b tab, format string, args ...any) T {
	b.Helper()
	const drawn = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
	script := drawn + ".then(() => " + fmt.Sprintf(format, args...) + ")"
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		b.Fatalf("%s: %v", script, err)
	}
	return value
}

// await waits until the texts of the elements that match a selector, joined by
// "|" and with their white space squeezed, are accepted.
func (b tab) await(selector, wanted string, accept func(string) bool) {
	b.Helper()
	for deadline := time.Now().Add(patience); ; {
		text := squeeze(evaluate[string](b, `[...document.querySelectorAll(%q)].map(e => e.textContent).join("|")`, selector))
		if accept(text) {
			return
		}
		if time.Now().After(deadline) {
			b.Fatalf("%s shows %.2000q, want %q", selector, text, wanted)
		}
	}
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

func (b tab) is(selector, text string) {
	b.Helper()
	b.await(selector, text, func(got string) bool { return got == text })
}

func (b tab) has(selector string, texts ...string) {
	b.Helper()
	for _, text := range texts {
		b.await(selector, text, func(got string) bool { return strings.Contains(got, squeeze(text)) })
	}
}

// A rectangle is where an element is in the window.
type rectangle struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// find scrolls to the first element that matches a selector and holds a text.
func (b tab) find(selector, text string) rectangle {
	b.Helper()
	b.has(selector, text)
	return evaluate[rectangle](b, `{
		const element = [...document.querySelectorAll(%q)].find(e => e.textContent.includes(%q));
		element.scrollIntoView({block: "center"});
		return element.getBoundingClientRect().toJSON();
	}`, selector, text)
}

func (b tab) click(selector, text string) {
	b.Helper()
	r := b.find(selector, text)
	b.do(chromedp.MouseClickXY(r.X+r.Width/2, r.Y+r.Height/2))
}

func (b tab) press(keys string) {
	b.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// search presses the key for searching, and types. KeyEvent would type the slash
// too, which a real keyboard does not once the page has taken the key.
func (b tab) search(keys string) {
	b.Helper()
	slash := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: "/", Text: "/"}
	if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, slash); err != nil {
		b.Fatal(err)
	}
	b.press(keys)
}

func (b tab) view(title string) {
	b.Helper()
	b.click("nav a", title)
	b.is("nav [aria-current]", title)
}

// eachView goes to every view of the page.
func (b tab) eachView(check func(title string)) {
	b.Helper()
	b.has("nav a", "Guide")
	for _, title := range evaluate[[]string](b, `[...document.querySelectorAll("nav a")].map(a => a.textContent)`) {
		b.view(title)
		check(title)
	}
}

func (b tab) reload() {
	b.Helper()
	b.do(chromedp.Reload())
}

func (b tab) back() {
	b.Helper()
	evaluate[bool](b, `new Promise(done => { addEventListener("popstate", () => done(true), {once: true}); history.back() })`)
}

// goTo changes the end of the address, as a reader may by hand.
func (b tab) goTo(hash string) {
	b.Helper()
	b.has("nav a", "Guide")
	evaluate[string](b, "location.hash = %q", hash)
}

// visit loads the page afresh at an address that ends in hash, as a copied link does.
func (b tab) visit(hash string) {
	b.Helper()
	page, _, _ := strings.Cut(evaluate[string](b, "location.href"), "#")
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(page+hash))
	b.has("nav a", "Guide")
}

// pick chooses from the list of workloads.
func (b tab) pick(label string) {
	b.Helper()
	b.has("#workload option", label)
	evaluate[bool](b, `{
		const list = document.getElementById("workload");
		list.value = [...list.options].find(option => option.text.includes(%q)).value;
		return list.dispatchEvent(new Event("change"));
	}`, label)
}
