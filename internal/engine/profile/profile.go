// Package profile knows kinds of containers: where their sizes start, how low
// they may go, and what heap their runtime was told to use.
package profile

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/size"
)

// The profiles that apply without being named.
const (
	Standard = "standard"
	Database = "database"
)

// Profile describes a kind of container.
type Profile struct {
	Name        string
	Start       size.Size
	Min         size.Amounts
	MinCPULimit int64
	Stateful    bool
	// Named is true where the owner chose it.
	Named bool
}

// Catalog holds profiles by name.
type Catalog map[string]Profile

func start(cpuRequest, cpuLimit, memory int64) size.Size {
	return size.Size{{Request: cpuRequest, Limit: cpuLimit}, {Request: memory, Limit: memory}}
}

// NewCatalog returns the shipped profiles, with those of Settings added or put in their place.
func NewCatalog(custom []v1alpha1.Profile) Catalog {
	catalog := Catalog{}
	for _, p := range []Profile{
		{Name: "lightweight", Start: start(50, 50, 64*size.Mi), Min: size.Amounts{50, 64 * size.Mi}},
		{Name: Standard, Start: start(100, 100, 128*size.Mi), Min: size.Amounts{100, 128 * size.Mi}},
		{Name: "compute-heavy", Start: start(500, 500, 256*size.Mi), Min: size.Amounts{500, 256 * size.Mi}},
		{Name: "memory-heavy", Start: start(100, 100, 512*size.Mi), Min: size.Amounts{100, 512 * size.Mi}},
		{Name: Database, Start: start(250, 250, 256*size.Mi), Min: size.Amounts{500, size.Gi}, Stateful: true},
		{Name: "jvm", Start: start(100, 1000, 2*size.Gi), Min: size.Amounts{100, 2 * size.Gi}, MinCPULimit: 500},
	} {
		catalog[p.Name] = p
	}
	for _, spec := range custom {
		p := Profile{Name: spec.Name, Min: size.FromAmounts(spec.Min), MinCPULimit: size.CPU.Amount(spec.MinCPULimit), Stateful: spec.Stateful}
		requests, limits := size.FromAmounts(spec.Requests), size.FromAmounts(spec.Limits)
		for _, r := range size.Resources {
			p.Start[r] = size.Pair{Request: requests[r], Limit: limits[r]}.Defaulted()
			if limits[r] != 0 {
				p.Start[r].Limit = max(limits[r], requests[r])
			}
		}
		catalog[p.Name] = p
	}
	return catalog
}

// Names lists the profiles, sorted.
func (c Catalog) Names() []string { return slices.Sorted(maps.Keys(c)) }

// For returns the profile of a container. A named profile applies whole. Otherwise the image may
// imply one, and only Step takes its limits: a guessed limit would kill a container that ran well without one.
func (c Catalog) For(named, image string, strategy v1alpha1.StrategyType) Profile {
	if p, ok := c[named]; ok {
		p.Named = true
		return p
	}
	p := c[Standard]
	if isDatabaseServer(image) {
		p = c[Database]
	}
	if strategy == v1alpha1.StrategyStep {
		return p
	}
	p.Start[size.CPU].Limit, p.Start[size.Memory].Limit = 0, 0
	if p.Name == Standard {
		return Profile{Start: p.Start}
	}
	return p
}

// databaseImage matches the whole last part of a repository, so that exporters, operators and dashboards do not match.
var databaseImage = regexp.MustCompile(`^(postgres(ql)?(-repmgr|-ha)?|postgis|pgvector|timescaledb(-ha)?|spilo|crunchy-postgres(-gis)?|` +
	`mysql(-server)?|mariadb(-galera)?|percona(-server(-mongodb)?|-xtradb-cluster)?|` +
	`mongo(db)?(-sharded|-(community|enterprise)-server)?|opensearch)(-?[0-9][0-9.]*)?$`)

func isDatabaseServer(image string) bool {
	return databaseImage.MatchString(Program(image))
}

// Program is the last part of an image's name, which stays the same through new tags and registry mirrors.
func Program(image string) string {
	name, _, _ := strings.Cut(image, "@")
	name, _, _ = strings.Cut(path.Base(name), ":")
	return name
}
