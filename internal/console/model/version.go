// Package model gathers what each page shows. The JSON API returns these same
// values, so their tags are part of the API.
package model

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
)

// Version fingerprints a value that can be edited. A write that carries the version it was based on is
// refused if the value has changed since. Unlike a generation, it does not move with the object's other fields.
func Version(values ...any) string {
	text, _ := json.Marshal(values) //nolint:errchkjson // API values always encode.
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:6])
}

// Paging says which part of a list is wanted. A size of zero means all of it.
type Paging struct {
	Page int `json:"page"`
	Size int `json:"pageSize"`
	// Total is the length of the whole list.
	Total int `json:"total"`
}

// Pages is the number of pages, which is at least one.
func (p Paging) Pages() int {
	if p.Size == 0 {
		return 1
	}
	return max(1, (p.Total+p.Size-1)/p.Size)
}

// cut returns one page of items, or the last if there are not that many.
func cut[T any](items []T, p Paging) ([]T, Paging) {
	p.Total = len(items)
	p.Page = min(max(p.Page, 1), p.Pages())
	if p.Size > 0 {
		items = items[(p.Page-1)*p.Size : min(p.Page*p.Size, len(items))]
	}
	return append([]T{}, items...), p
}

// search holds lower-case words, each of which must occur somewhere.
type search []string

func newSearch(text string) search { return strings.Fields(strings.ToLower(text)) }

func (s search) matches(fields ...string) bool {
	if len(s) == 0 {
		return true
	}
	text := strings.ToLower(strings.Join(fields, "/"))
	return !slices.ContainsFunc(s, func(word string) bool { return !strings.Contains(text, word) })
}

func distinct[T any](items []T, key func(T) string) []string {
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = key(item)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
