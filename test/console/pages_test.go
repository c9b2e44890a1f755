package console

import (
	"flag"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"trimtab.dev/trimtab/internal/console"
	"trimtab.dev/trimtab/test/browser"
	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/showcase"
)

var screenshots = flag.String("screenshots", "", "save every page in this folder: light and dark, wide and at phone width")

// unlabelled lists the controls that a screen reader could not name.
const unlabelled = `[...document.querySelectorAll("a, button, summary, select, input:not([type=hidden])")]
	.filter((e) => !(e.ariaLabel || e.labels?.length || (!e.matches("input, select") && e.textContent.trim())))
	.map((e) => e.outerHTML).join("\n")`

const repeatedIDs = `[...document.querySelectorAll("[id]")].filter((e) => document.getElementById(e.id) !== e).map((e) => e.id).join()`

// It changes the prices, and so runs alone.
func TestTheDemoFillsEveryPageAndEachFitsAPhone(t *testing.T) {
	tab := newTab(t)
	kit.Must(t, showcase.Seed(t.Context(), bed))
	kit.Must(t, showcase.SeedNodes(t.Context(), bed, false))
	s := serve(t, console.Options{Auth: console.AuthKubeconfig, Banner: showcase.Banner})
	tab.Open(s.url + "/")
	inspect(t, tab, "login")
	tab.Open(s.url + s.LoginPath())

	for _, page := range []struct {
		name, path, selector, text string
		click                      [2]string
	}{
		{name: "limit", path: "/workloads/billing-live/deployment-statements", selector: ".notice.critical", text: "OOM killed at your limit"},
		{name: "held", path: "/workloads/billing-live/deployment-ledger", selector: "#memory", text: "Keep this value"},
		{name: "bounded", path: "/workloads/billing-live/deployment-invoices", selector: "#cpu", text: "Bounded"},
		{name: "throttled", path: "/workloads/billing-live/deployment-invoices", selector: "#throttling .legend", text: "Throttled periods"},
		{name: "guaranteed", path: "/workloads/market-live/deployment-sessions", selector: "#summary", text: "Relax would free another"},
		{name: "expect", path: "/workloads/market-live/deployment-api", selector: "#expect", text: "cron line", click: [2]string{"#announce", ""}},
		{name: "restore", path: "/workloads/market-live/deployment-thumbnails", selector: "#confirm", text: "may be killed", click: [2]string{"#restore", ""}},
		{name: "scale", path: "/workloads/market-live/deployment-web/scale", selector: "#autoscaler .steps", text: "%"},
		{name: "resources", path: "/workloads/market-live/deployment-thumbnails", selector: "#memory .legend", text: "OOM kill"},
		{name: "overview", path: "/", selector: "#trend-cpu .legend", text: "Declared"},
		{name: "nodes", path: "/nodes", selector: "#rows tbody tr:first-child", text: "Hot"},
		{name: "report", path: "/report", selector: "#comparison", text: "per 100 pod-days"},
		{name: "pools", path: "/", selector: "#pools", text: "media/archive is marked"},
		{name: "workloads", path: "/workloads", selector: "#rows", text: "autoscaled"},
		{name: "projects", path: "/projects", selector: "#environment_market_live", text: "Override"},
		{name: "quota", path: "/projects", selector: "dialog", text: "in use", click: [2]string{"#environment_market_live button", "Edit quota"}},
		{name: "log", path: "/log", selector: "#rows", text: "thumbnails"},
		{name: "bell", path: "/log", selector: "#open-alerts", text: "statements", click: [2]string{"#bell summary", ""}},
		{name: "settings", path: "/settings", selector: "#cluster", text: "In-place resize"},
		{name: "empty", path: "/workloads?q=nothing", selector: "#rows", text: "No workload matches"},
		{name: "missing", path: "/workloads/market-live/deployment-gone", selector: "#problem", text: "Not found"},
		// This comes last, since the operator is slow to report file cache.
		{name: "cache", path: "/workloads/market-live/statefulset-postgres", selector: "#memory", text: "is file cache"},
	} {
		tab.Open(s.url + page.path)
		if page.click[0] != "" {
			tab.Click(page.click[0], page.click[1])
		}
		tab.See(page.selector, page.text)
		inspect(t, tab, page.name)
	}

	tab.Open(s.url + "/workloads")
	tab.Press("/")
	tab.See("input[type=search]:focus", "")
	tab.Type("input[type=search]", "market api")
	tab.Miss("#rows", "thumbnails")
	tab.See("#rows", "2 workloads")
	tab.Click("th a", "CPU")
	tab.See("th[aria-sort=descending]", "CPU")
	tab.See("tbody tr:first-child", "market-live")
	tab.Focus("tbody a")
	tab.Press(kb.Enter)
	tab.See("html[data-ready] h1", "api")
	tab.Focus("#cpu .chart")
	tab.Press(kb.ArrowLeft, kb.ArrowLeft)
	tab.See(".tooltip", "Request")
}

func inspect(t *testing.T, tab *browser.Tab, name string) {
	t.Helper()
	if faults := browser.Eval[string](tab, unlabelled) + browser.Eval[string](tab, repeatedIDs); faults != "" {
		t.Errorf("%s has controls with no name, or repeated IDs: %s", name, faults)
	}
	for _, screen := range []struct {
		name          string
		width, height int64
	}{{"phone", 375, 812}, {"wide", 1440, 900}} {
		tab.Resize(screen.width, screen.height)
		if over := browser.Eval[int](tab, "document.documentElement.scrollWidth - document.documentElement.clientWidth"); over > 0 {
			t.Errorf("%s is %d pixels too wide for the %s screen", name, over, screen.name)
		}
		if *screenshots == "" {
			continue
		}
		const tallest = 2400
		tab.Resize(screen.width, min(browser.Eval[int64](tab, "document.documentElement.scrollHeight"), tallest))
		if browser.Eval[bool](tab, `!!document.querySelector("dialog[open]")`) {
			tab.Resize(screen.width, screen.height)
		}
		for _, scheme := range []string{"dark", "light"} {
			tab.Prefer(scheme)
			tab.Screenshot(filepath.Join(*screenshots, name+"-"+screen.name+"-"+scheme+".png"))
		}
		tab.Resize(screen.width, screen.height)
	}
}
