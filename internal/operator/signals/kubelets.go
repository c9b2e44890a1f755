package signals

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"trimtab.dev/trimtab/internal/cluster/kubelet"
	"trimtab.dev/trimtab/internal/engine/capacity"
	"trimtab.dev/trimtab/internal/engine/reason"
	"trimtab.dev/trimtab/internal/engine/size"
	"trimtab.dev/trimtab/internal/engine/strain"
	"trimtab.dev/trimtab/internal/text"
)

const (
	// tokenLife is how long a token is asked for, and tokenUse how long it is used.
	tokenLife, tokenUse = time.Hour, 30 * time.Minute

	// roundBudget is the work of one round, in pods. A page costs as much as its pods, and pageCost more for the connection.
	roundBudget, pageCost = 700, 15
	// parallelReads lets a few kubelets that hang leave the others their turn.
	parallelReads = 4
	// longestRest is the most rounds that a kubelet is left alone after failures in a row.
	longestRest = 16
)

// How much sooner than a quiet node each kind of node has its next turn.
const (
	weightQuiet    = 1
	weightLimited  = 4
	weightBusy     = 8
	weightAsked    = 16
	weightStrained = 64
)

// kubelets reads as many nodes in each round as its budget allows, so that the cost is the same in a cluster of any size.
type kubelets struct {
	Options
	timeout time.Duration
	rounds  int
	nodes   map[string]*node

	token   string
	tokenAt time.Time
}

// node is what is known of one kubelet.
type node struct {
	tally kubelet.Tally
	// turn is the round of its latest read, or the one before it was first seen.
	turn int
	// failure is that of its latest read, after which it rests for so many rounds.
	failure error
	rest    int
}

func newKubelets(options Options) *kubelets {
	return &kubelets{Options: options, timeout: kubelet.DefaultTimeout, nodes: map[string]*node{}}
}

func (k *kubelets) read(ctx context.Context, r *Reader, asked map[strain.Pod]ask) Standing {
	k.rounds++
	sites := k.follow(r, slices.DeleteFunc(k.Ledger.Sites(time.Now()), hasNoPage))
	if len(sites) == 0 {
		return Standing{}
	}
	client, problem := k.client(ctx)
	if !problem.IsZero() {
		k.follow(r, nil)
		return Standing{Reason: problem}
	}
	var reading errgroup.Group
	reading.SetLimit(parallelReads)
	for _, site := range k.choose(sites, asked) {
		known := k.nodes[site.Name]
		reading.Go(func() error {
			page, err := client.Read(ctx, site.Node)
			count(err)
			compared := err == nil && known.tally.Readings != nil
			if err != nil {
				*known = node{turn: k.rounds, failure: err, rest: min(max(2*known.rest, 1), longestRest)}
			} else {
				focus := kubelet.Focus{Pressure: site.Busy, Memory: func(pod strain.Pod) bool { return !asked[pod].until.IsZero() }}
				*known = node{turn: k.rounds, tally: known.tally.Next(page, focus)}
			}
			r.keep(site.Name, result{known.tally.Readings, compared})
			return nil
		})
	}
	_ = reading.Wait() // Each failure stays with its node.
	return k.standing()
}

// hasNoPage is true for Windows, which has no cgroups, for a virtual node, and for one that is down.
func hasNoPage(site capacity.Site) bool {
	return site.Status.NodeInfo.OperatingSystem == string(corev1.Windows) || kubelet.Address(site.Node) == "" || site.Labels["type"] == "virtual-kubelet" ||
		slices.ContainsFunc(site.Spec.Taints, func(t corev1.Taint) bool {
			return t.Key == corev1.TaintNodeUnreachable
		})
}

// follow takes up new nodes, and forgets all the others.
func (k *kubelets) follow(r *Reader, sites []capacity.Site) []capacity.Site {
	present := make(map[string]*node, len(sites))
	for _, site := range sites {
		if present[site.Name] = k.nodes[site.Name]; present[site.Name] == nil {
			present[site.Name] = &node{turn: k.rounds - 1}
		}
	}
	for name := range k.nodes {
		if present[name] == nil {
			r.keep(name, result{})
		}
	}
	k.nodes = present
	return sites
}

// choose picks the nodes for one round, by their weight times the rounds that they have waited. So every node's turn comes.
func (k *kubelets) choose(sites []capacity.Site, asked map[strain.Pod]ask) (chosen []capacity.Site) {
	askedOn := map[string]bool{}
	for _, a := range asked {
		askedOn[a.node] = true
	}
	claims := make(map[string]int, len(sites))
	for _, site := range sites {
		if known := k.nodes[site.Name]; k.rounds-known.turn >= known.rest {
			claims[site.Name] = known.weight(site, askedOn[site.Name]) * (k.rounds - known.turn)
		}
	}
	slices.SortStableFunc(sites, func(a, b capacity.Site) int { return cmp.Compare(claims[b.Name], claims[a.Name]) })
	left := roundBudget
	for _, site := range sites {
		if left -= pageCost + site.Pods; claims[site.Name] == 0 || (left < 0 && len(chosen) > 0) {
			break
		}
		chosen = append(chosen, site)
	}
	return chosen
}

func (n *node) weight(site capacity.Site, asked bool) int {
	strained := n.tally.Suspects || site.Contested
	for _, reading := range n.tally.Readings {
		// Slight throttling is everywhere, and must not take the turns of the nodes on which a limit may have to grow.
		strained = strained || reading.Throttled >= 2*strain.LeastShare || reading.Pressure[size.CPU] > 0
	}
	switch {
	case n.failure != nil:
		return weightQuiet
	case strained:
		return weightStrained
	case asked:
		return weightAsked
	case site.Busy:
		return weightBusy
	case site.Limited:
		return weightLimited
	default:
		return weightQuiet
	}
}

// client reads the authorities anew for each round, since mounted files change.
func (k *kubelets) client(ctx context.Context) (kubelet.Client, reason.Reason) {
	authorities, err := k.authorities()
	if err != nil {
		return kubelet.Client{}, reason.New(strain.KubeletUnverified, "No kubelet is read: %v.", err)
	}
	if age := time.Since(k.tokenAt); k.token == "" || age > tokenUse {
		ctx, cancel := context.WithTimeout(ctx, k.timeout)
		defer cancel()
		request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(tokenLife.Seconds()))}}
		switch issued, err := k.Accounts.CreateToken(ctx, kubelet.ReaderAccount, request, metav1.CreateOptions{}); {
		case err == nil:
			k.token, k.tokenAt = issued.Status.Token, time.Now()
		case k.token == "" || age > tokenLife:
			return kubelet.Client{}, reason.New(strain.KubeletRefuses, "No kubelet is read, because there is no token for the ServiceAccount %s: %v.", kubelet.ReaderAccount, err)
		}
	}
	return kubelet.Client{Authorities: authorities, Token: k.token, Timeout: k.timeout}, reason.Reason{}
}

func (k *kubelets) authorities() (*x509.CertPool, error) {
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(k.Cluster.CAData)
	for _, file := range []string{k.Cluster.CAFile, k.CAFile} {
		if file == "" {
			continue
		}
		pem, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("reading the authorities of their certificates: %w", err)
		}
		if !pool.AppendCertsFromPEM(text.Decode(pem)) {
			return nil, fmt.Errorf("%s holds no PEM certificate", file)
		}
	}
	return pool, nil
}

// standing tells of the first node that fails, and counts the others.
func (k *kubelets) standing() Standing {
	var failed []string
	hasPressure := false
	for _, name := range slices.Sorted(maps.Keys(k.nodes)) {
		known := k.nodes[name]
		if hasPressure = hasPressure || known.tally.HasPressure; known.failure != nil {
			failed = append(failed, name)
		}
		// The account may have been made anew, which ends its tokens.
		if known.turn == k.rounds && errors.Is(known.failure, kubelet.ErrRefused) && known.rest == 1 {
			k.token = ""
		}
	}
	if len(failed) == 0 {
		return readFrom("the kubelets", hasPressure)
	}
	code, failure := strain.KubeletUnreadable, k.nodes[failed[0]].failure
	if errors.Is(failure, kubelet.ErrUnverified) {
		code = strain.KubeletUnverified
	} else if errors.Is(failure, kubelet.ErrRefused) {
		code = strain.KubeletRefuses
	}
	return Standing{Reason: reason.New(code, "Throttling is not seen on %d of %d nodes. The kubelet of %s cannot be read: %.300s.", len(failed), len(k.nodes), failed[0], failure.Error())}
}
