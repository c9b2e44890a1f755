// Package kubelet reads throttling, pressure and file cache from the kubelets' /metrics/cadvisor.
// It connects to each node itself, because the way through the API server needs nodes/proxy, which also runs commands in any pod.
package kubelet

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	// ReaderAccount may get nodes/metrics and nothing else. The kubelets get its token and never the operator's
	// own, with which whoever has taken over one node could resize and evict the pods of all the others.
	ReaderAccount = "trimtab-kubelet-reader"
	// connectTimeout is short, since a firewall that drops packets is the usual cause.
	connectTimeout = 3 * time.Second
	// DefaultTimeout is how long a whole page may take. metrics-server allows as much.
	DefaultTimeout = 10 * time.Second
)

// The failures that have a remedy of their own.
var (
	ErrUnverified = errors.New("its certificate cannot be verified")
	ErrRefused    = errors.New("it refuses the token")
)

// Client reads pages. It keeps no connection open, since a node's turn comes seldom.
type Client struct {
	// Authorities sign the kubelets' certificates. Nothing else is trusted, not even the system's.
	Authorities *x509.CertPool
	Token       string
	Timeout     time.Duration
}

// Address is where a node's kubelet listens, or "" if the node names none.
func Address(node *corev1.Node) string {
	port := node.Status.DaemonEndpoints.KubeletEndpoint.Port
	for _, kind := range []corev1.NodeAddressType{corev1.NodeInternalIP, corev1.NodeInternalDNS, corev1.NodeHostName, corev1.NodeExternalIP} {
		if i := slices.IndexFunc(node.Status.Addresses, func(a corev1.NodeAddress) bool { return a.Type == kind }); i >= 0 && port > 0 {
			return net.JoinHostPort(node.Status.Addresses[i].Address, strconv.Itoa(int(port)))
		}
	}
	return ""
}

// Read fetches a node's page.
func (c Client) Read(ctx context.Context, node *corev1.Node) (Page, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	page, err := c.read(ctx, Address(node), "")
	// Some installers put only the node's name into its certificate.
	if mismatch, ok := errors.AsType[x509.HostnameError](err); ok && mismatch.Certificate.VerifyHostname(node.Name) == nil {
		page, err = c.read(ctx, Address(node), node.Name)
	}
	if unverified, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return Page{}, fmt.Errorf("%w: %w", ErrUnverified, unverified.Err)
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return Page{}, fmt.Errorf("it sent no whole page in %s", c.Timeout)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return page, err
}

func (c Client) read(ctx context.Context, address, serverName string) (Page, error) {
	target := url.URL{Scheme: "https", Host: address, Path: "/metrics/cadvisor"}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return Page{}, err
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	request.Header.Set("Accept", "text/plain;version=0.0.4")
	trusted := c.Authorities
	if trusted == nil {
		trusted = x509.NewCertPool() // To crypto/tls, none means the system's.
	}
	// A bare transport follows no redirect, and this one uses no proxy. It asks for gzip, which makes a page about ten times smaller.
	transport := &http.Transport{
		DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext, DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10,
		TLSClientConfig: &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: trusted, ServerName: serverName}, TLSHandshakeTimeout: c.Timeout,
	}
	defer transport.CloseIdleConnections()
	response, err := transport.RoundTrip(request)
	if err != nil {
		return Page{}, err
	}
	defer response.Body.Close()
	switch status := response.StatusCode; status {
	case http.StatusOK:
		return parsePage(response.Body, time.Now().UnixMilli())
	case http.StatusUnauthorized, http.StatusForbidden:
		return Page{}, fmt.Errorf("%w with status %d", ErrRefused, status)
	default:
		return Page{}, fmt.Errorf("it answers with status %d", status)
	}
}
