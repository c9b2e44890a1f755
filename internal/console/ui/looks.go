package ui

import (
	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/console/model"
	"trimtab.dev/trimtab/internal/user/summary"
)

// look is a badge: its tone, its icon and its word.
type look struct{ tone, icon, text string }

var controlLooks = map[v1alpha1.Control]look{
	v1alpha1.ControlAutomatic: {"good", "auto", "Automatic"},
	v1alpha1.ControlBounded:   {"info", "range", "Bounded"},
	v1alpha1.ControlFixed:     {"violet", "lock", "Fixed"},
	v1alpha1.ControlHeld:      {"warning", "pause", "Held"},
	v1alpha1.ControlExcluded:  {"neutral", "minus", "Excluded"},
}

var severityIcons = map[v1alpha1.Severity]string{
	v1alpha1.SeverityCritical: "critical", v1alpha1.SeverityWarning: "warning", v1alpha1.SeverityInfo: "info",
}

func modeLook(mode v1alpha1.Mode) look {
	switch mode {
	case v1alpha1.ModeAuto:
		return look{"good", "auto", "Auto"}
	case v1alpha1.ModeOnCreate:
		return look{"info", "plus", "On create"}
	case v1alpha1.ModeRecommend:
		return look{"neutral", "eye", "Recommend"}
	default:
		return look{"neutral", "minus", "Not sized"}
	}
}

// workloadLook is a workload's mode, or what overrules it.
func workloadLook(row *model.Row) look {
	switch {
	case row.Gone:
		return look{"neutral", "minus", "Deleted"}
	case row.Standing == summary.Restored:
		return look{"violet", "restore", "Restored"}
	case row.Standing == summary.GaveWay:
		return look{"warning", "warning", "Gave way"}
	default:
		return modeLook(row.Mode)
	}
}

// statusLook is the one thing to know about a row.
func statusLook(row *model.Row) look {
	switch {
	case row.Gone || row.Standing == summary.GaveWay:
		return workloadLook(row)
	case row.Concern != nil && row.Concern.Severity != v1alpha1.SeverityInfo:
		return look{string(row.Concern.Severity), severityIcons[row.Concern.Severity], "Attention"}
	case row.Standing != "":
		return workloadLook(row)
	case row.PausedUntil != nil:
		return look{"violet", "pause", "Paused"}
	case row.Held:
		return controlLooks[v1alpha1.ControlHeld]
	default:
		return modeLook(row.Mode)
	}
}

func entryIcon(e *v1alpha1.JournalEntry) string {
	switch {
	case e.Severity == v1alpha1.SeverityCritical:
		return "critical"
	case e.Action == v1alpha1.ActionIncrease:
		return "up"
	case e.Action == v1alpha1.ActionDecrease:
		return "down"
	case e.Action == v1alpha1.ActionScale:
		return "workloads"
	default:
		return severityIcons[e.Severity]
	}
}

const ring = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z"

// icons holds path data on a grid of 24.
var icons = map[string]string{
	"overview":  "M4 4v16h16M8 15l4-5 3 3 5-6",
	"workloads": "M12 3l9 5-9 5-9-5zM3 12.5l9 5 9-5M3 17l9 5 9-5",
	"nodes":     "M4 4h16v7H4zM4 13h16v7H4zM8 7.5h.01M8 16.5h.01",
	"report":    "M6 3h9l4 4v14H6zM9.5 17v-3M12.5 17v-6M15.5 17v-4",
	"projects":  "M3 7a2 2 0 0 1 2-2h4l2 3h8a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z",
	"log":       "M9 6h11M9 12h11M9 18h11M4 6h.5M4 12h.5M4 18h.5",
	"settings":  "M4 7h9m4 0h3M4 17h3m4 0h9M15 4.5a2.5 2.5 0 1 0 .01 0M9 14.5a2.5 2.5 0 1 0 .01 0",
	"bell":      "M6 10a6 6 0 0 1 12 0v4l2 3H4l2-3zM10 20.5h4",
	"theme":     ring + "M12 3v18M12 8l5-3M12 13l8-5M12 18l9-5",
	"leave":     "M10 4H6a2 2 0 0 0-2 2v12a2 2 0 0 0 2 2h4M15 8l4 4-4 4M19 12H9",
	"user":      "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4 21a8 6 0 0 1 16 0",
	"search":    "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l5 5",
	"download":  "M12 4v11M7 11l5 5 5-5M5 20h14",
	"critical":  "M8 3h8l5 5v8l-5 5H8l-5-5V8zM12 8v5M12 16.5v.1",
	"warning":   "M12 3.5l10 17H2zM12 10v4.5M12 17.5v.1",
	"info":      ring + "M12 11v5M12 8v.1",
	"check":     ring + "M8 12.5l3 3 5-6",
	"auto":      "M13 3L5 14h6l-1 7 9-11h-7z",
	"range":     "M4 6v12M20 6v12M4 12h16",
	"lock":      "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
	"pause":     "M9 5v14M15 5v14",
	"restore":   "M4 4v5h5M4.5 9a8 8 0 1 1-.5 4",
	"play":      "M7 4l13 8-13 8z",
	"eye":       "M2 12c5-9 15-9 20 0-5 9-15 9-20 0zM12 9.5a2.5 2.5 0 1 0 .01 0",
	"plus":      "M12 5v14M5 12h14",
	"minus":     "M5 12h14",
	"up":        "M12 19V5M6 11l6-6 6 6",
	"down":      "M12 5v14M6 13l6 6 6-6",
	"send":      "M21 3L3 10l7 4 4 7zM10 14L21 3",
	"clock":     ring + "M12 7v5l3 2",
}
