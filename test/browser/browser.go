// Package browser drives Chromium as a user would: with the pointer and the keyboard.
package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"trimtab.dev/trimtab/test/kit"
)

// ErrMissing means that no browser was found.
var ErrMissing = errors.New("these tests need Chromium or Chrome on PATH, or its path in TRIMTAB_BROWSER")

// Browser is one running Chromium.
type Browser struct {
	ctx context.Context
	// Stop ends it.
	Stop func()
}

// Start runs a headless browser with an empty profile.
func Start() (*Browser, error) {
	var path string
	for _, name := range []string{os.Getenv("TRIMTAB_BROWSER"), "chromium", "chromium-browser", "google-chrome"} {
		if path, _ = exec.LookPath(name); path != "" {
			break
		}
	}
	if path == "" {
		return nil, ErrMissing
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.WSURLReadTimeout(kit.Patience))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium does not start as root otherwise.
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	b := &Browser{ctx: ctx, Stop: func() { cancel(); release() }}
	if err := chromedp.Do(ctx); err != nil {
		b.Stop()
		return nil, fmt.Errorf("starting %s: %w", path, err)
	}
	return b, nil
}

// Tab is a window with cookies of its own. Its methods wait for what they need, and fail the test if it does not come.
type Tab struct {
	t   testing.TB
	ctx context.Context
}

// NewTab opens a wide window until the test ends. A script error or a breach of the content security policy fails the test.
func (b *Browser) NewTab(t testing.TB) *Tab {
	t.Helper()
	ctx, cancel := chromedp.NewContext(b.ctx, chromedp.WithNewBrowserContext())
	kit.Must(t, chromedp.Do(ctx))
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range messages {
			if err == nil && (message.IsException() || message.Source == "security") {
				t.Errorf("the page logged %s", message)
			}
		}
	}()
	tab := &Tab{t, ctx}
	t.Cleanup(func() {
		if t.Failed() {
			text, _ := evaluate[string](tab, "location.href + '\\n' + document.body.innerText")
			t.Log(text)
		}
		cancel()
		<-done
	})
	tab.Resize(1440, 900)
	return tab
}

func (tab *Tab) do(what string, steps ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, kit.Patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		tab.t.Fatalf("%s: %v", what, err)
	}
}

func evaluate[T any](tab *Tab, expression string) (T, error) {
	ctx, cancel := context.WithTimeout(tab.ctx, kit.Patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[T](expression))
}

// Eval returns the value of a JavaScript expression.
func Eval[T any](tab *Tab, expression string) T {
	tab.t.Helper()
	value, err := evaluate[T](tab, expression)
	kit.Must(tab.t, err)
	return value
}

// Resize sets the size of the window.
func (tab *Tab) Resize(width, height int64) {
	tab.t.Helper()
	tab.do("resizing", chromedp.EmulateViewport(width, height))
}

// Prefer sets the system's colour scheme: light or dark.
func (tab *Tab) Prefer(scheme string) {
	tab.t.Helper()
	_, err := chromedp.Call(tab.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"}},
	})
	kit.Must(tab.t, err)
}

// LiveIn sets the system's time zone, such as Europe/Berlin.
func (tab *Tab) LiveIn(zone string) {
	tab.t.Helper()
	_, err := chromedp.Call(tab.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
	kit.Must(tab.t, err)
}

// Open loads a page, and waits for its scripts.
func (tab *Tab) Open(url string) {
	tab.t.Helper()
	tab.do("opening "+url, chromedp.Navigate(url))
	tab.See("html[data-ready]", "")
}

// visible is an expression for the first element in view that matches a selector and holds a text.
func visible(selector, text string) string {
	quoted, _ := json.Marshal([]string{selector, text}) //nolint:errchkjson // Strings always encode.
	return fmt.Sprintf(`(([selector, text]) => [...document.querySelectorAll(selector)].find((e) => e.checkVisibility() && e.innerText.includes(text)))(%s)`, quoted)
}

func (tab *Tab) until(what, condition string) {
	tab.t.Helper()
	kit.Eventually(tab.t, what, func() error {
		holds, err := evaluate[bool](tab, "Boolean("+condition+")")
		return errors.Join(err, kit.Expect(holds, "it is not so"))
	})
}

// See waits until an element with the text is in view.
func (tab *Tab) See(selector, text string) {
	tab.t.Helper()
	tab.until(fmt.Sprintf("%s shows %q", selector, text), visible(selector, text))
}

// Miss waits until no element with the text is in view.
func (tab *Tab) Miss(selector, text string) {
	tab.t.Helper()
	tab.until(fmt.Sprintf("no %s shows %q", selector, text), "!"+visible(selector, text))
}

// Value is what a field holds.
func (tab *Tab) Value(selector string) string {
	tab.t.Helper()
	return Eval[string](tab, visible(selector, "")+".value")
}

// Click clicks the middle of an element, once it is enabled and nothing covers it. A live update
// may replace the element between aiming and clicking, so it clicks again until one has hit.
func (tab *Tab) Click(selector, text string) {
	tab.t.Helper()
	kit.Eventually(tab.t, fmt.Sprintf("%s with %q can be clicked", selector, text), func() error {
		point, err := evaluate[[]float64](tab, `((e) => {
			if (!e || e.matches(":disabled")) return [];
			e.scrollIntoView({ block: "center" });
			const { x, y, width, height } = e.getBoundingClientRect(), middle = [x + width / 2, y + height / 2];
			window.missed = true;
			window.addEventListener("click", (event) => {
				if (e.contains(event.target)) window.missed = false;
				else if (window.missed) (event.preventDefault(), event.stopPropagation());
			}, { capture: true, once: true, signal: (window.aim?.abort(), window.aim = new AbortController()).signal });
			return e.contains(document.elementFromPoint(...middle)) ? middle : [];
		})(`+visible(selector, text)+`)`)
		if err != nil || len(point) == 0 {
			return errors.Join(err, errors.New("it is missing, disabled or covered"))
		}
		tab.do("clicking", chromedp.MouseClickXY(point[0], point[1]))
		missed, _ := evaluate[bool](tab, "window.missed === true") // An error means that the click led to another page.
		return kit.Expect(!missed, "it moved")
	})
}

// Focus puts the keyboard in an element.
func (tab *Tab) Focus(selector string) {
	tab.t.Helper()
	tab.until(selector+" has the focus", `((e) => (e?.focus(), e?.select?.(), e && e === document.activeElement))(`+visible(selector, "")+`)`)
}

// Press sends keys to whatever has the focus.
func (tab *Tab) Press(keys ...string) {
	tab.t.Helper()
	tab.do("typing", chromedp.KeyEvent(strings.Join(keys, "")))
}

// Type replaces the text of a field.
func (tab *Tab) Type(selector, text string) {
	tab.t.Helper()
	tab.Focus(selector)
	tab.Press(kb.Backspace, text)
}

// Paste replaces the text of a field at once, which for a long text is much quicker than typing.
func (tab *Tab) Paste(selector, text string) {
	tab.t.Helper()
	tab.Focus(selector)
	_, err := chromedp.Call(tab.ctx, input.InsertText, input.InsertTextParams{Text: text})
	kit.Must(tab.t, err)
}

// Choose picks an option of a select by the start of its text.
func (tab *Tab) Choose(selector, text string) {
	tab.t.Helper()
	tab.Focus(selector)
	tab.Press(text)
}

// Screenshot saves what the window shows.
func (tab *Tab) Screenshot(path string) {
	tab.t.Helper()
	image, err := chromedp.Run(tab.ctx, chromedp.CaptureScreenshot())
	kit.Must(tab.t, err)
	kit.Must(tab.t, os.WriteFile(path, image, 0o600))
}
