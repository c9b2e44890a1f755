package signals

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"trimtab.dev/trimtab/internal/cluster/kubelet"
	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/strain"
	"trimtab.dev/trimtab/test/pki"
)

func sitesOf(nodes, pods int) (sites []capacity.Site) {
	for i := range nodes {
		site := capacity.Site{Node: &corev1.Node{}, Pods: pods, Limited: true}
		site.Name = fmt.Sprint("node-", i)
		sites = append(sites, site)
	}
	return sites
}

// play counts the turns of each node, and the most reads of any round.
func play(k *kubelets, sites []capacity.Site, rounds int) (turns map[string]int, most int) {
	turns = map[string]int{}
	for range rounds {
		k.rounds++
		chosen := k.choose(k.follow(New(Options{}), slices.Clone(sites)), nil)
		for _, site := range chosen {
			k.nodes[site.Name].turn = k.rounds
			turns[site.Name]++
		}
		most = max(most, len(chosen))
	}
	return turns, most
}

func TestTheReadsOfARoundDoNotGrowWithTheCluster(t *testing.T) {
	for _, c := range []struct{ nodes, pods, want int }{{3, 30, 3}, {100, 100, 6}, {1500, 100, 6}, {300, 20, 20}, {2, 5000, 1}} {
		rounds := (c.nodes + c.want - 1) / c.want
		if turns, most := play(newKubelets(Options{}), sitesOf(c.nodes, c.pods), rounds); most != c.want || len(turns) != c.nodes {
			t.Errorf("%+v: up to %d reads a round, and %d nodes read in %d rounds", c, most, len(turns), rounds)
		}
	}
}

func TestNodesThatMatterComeFirstAndNoneIsLeftOut(t *testing.T) {
	k, sites := newKubelets(Options{}), sitesOf(100, 100)
	sites[98].Limited = false
	k.follow(New(Options{}), sites)
	k.nodes["node-99"].tally.Readings = strain.Readings{{}: {Throttled: 0.5}}
	turns, _ := play(k, sites, 100)
	if turns["node-99"] < 50 || turns["node-0"] < 4 || turns["node-98"] == 0 || turns["node-98"] >= turns["node-0"] {
		t.Errorf("in 100 rounds a throttled node had %d turns, one with limits %d, and one without %d", turns["node-99"], turns["node-0"], turns["node-98"])
	}
}

func TestAKubeletThatFailsRestsAndIsReported(t *testing.T) {
	k, sites := newKubelets(Options{}), sitesOf(3, 10)
	k.follow(New(Options{}), sites)
	*k.nodes["node-1"] = node{failure: errors.Join(kubelet.ErrUnverified), rest: longestRest}
	if turns, _ := play(k, sites, 2*longestRest); turns["node-1"] != 2 {
		t.Errorf("it had %d turns", turns["node-1"])
	}
	if got := k.standing(); got.Available || got.Reason.Code != strain.KubeletUnverified || !strings.Contains(got.Reason.Message(), "1 of 3 nodes. The kubelet of node-1") {
		t.Errorf("got %+v", got)
	}
}

func TestTheFileOfAuthorities(t *testing.T) {
	authority, err := pki.NewAuthority()
	if err != nil {
		t.Fatal(err)
	}
	empty, err := newKubelets(Options{Cluster: &rest.Config{}}).authorities()
	if err != nil {
		t.Fatal(err)
	}
	pem := string(authority.Cert)
	for content, valid := range map[string]bool{pem: true, "\ufeff" + strings.ReplaceAll(pem, "\n", "\r\n"): true, strings.TrimSpace(pem): true, "": false, pem[:200]: false} {
		file := filepath.Join(t.TempDir(), "ca.crt")
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		pool, err := newKubelets(Options{Config: Config{CAFile: file}, Cluster: &rest.Config{}}).authorities()
		if valid && (err != nil || pool.Equal(empty)) || !valid && (err == nil || !strings.Contains(err.Error(), file)) {
			t.Errorf("%q gives the error %v", content, err)
		}
	}
}
