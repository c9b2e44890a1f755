package operator

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/open-policy-agent/cert-controller/pkg/rotator"
	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

const (
	certificateSecret = "trimtab-webhook-cert"
	webhookService    = "trimtab-webhook"
)

// certificates gives the webhook server its certificate. A managed one is served straight from
// its Secret, since the kubelet takes up to a minute to refresh a mounted copy.
type certificates struct {
	options Options
	current atomic.Pointer[tls.Certificate]
	// injected is closed once the webhook configurations trust the certificate.
	injected chan struct{}
}

func (c *certificates) webhookServer() (webhook.Server, error) {
	if c.options.noWebhook() {
		return webhook.NewServer(webhook.Options{}), nil // It is never started.
	}
	host, portText, err := net.SplitHostPort(c.options.WebhookAddress)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil || port == 0 {
		return nil, fmt.Errorf("the webhook's address %q is not HOST:PORT", c.options.WebhookAddress)
	}
	options := webhook.Options{Host: host, Port: int(port), CertDir: c.options.CertDir}
	if c.options.ManageCertificates {
		options.TLSOpts = append(options.TLSOpts, func(config *tls.Config) {
			config.GetCertificate = func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
				if current := c.current.Load(); current != nil {
					return current, nil
				}
				return nil, errors.New("there is no certificate yet")
			}
		})
	}
	return webhook.NewServer(options), nil
}

func (c *certificates) setup(ctx context.Context, mgr ctrl.Manager) error {
	if !c.options.ManageCertificates {
		return nil
	}
	if err := os.MkdirAll(c.options.CertDir, 0o700); err != nil {
		return fmt.Errorf("making the certificate's folder: %w", err)
	}
	secrets, err := mgr.GetCache().GetInformer(ctx, &corev1.Secret{})
	if err != nil {
		return err
	}
	take := func(object any) {
		if secret, ok := object.(*corev1.Secret); ok && len(secret.Data[corev1.TLSCertKey]) > 0 {
			if err := c.take(secret); err != nil {
				mgr.GetLogger().Error(err, "The webhook's certificate cannot be used")
			}
		}
	}
	if _, err := secrets.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: take, UpdateFunc: func(_, object any) { take(object) }}); err != nil {
		return err
	}
	c.injected = make(chan struct{})
	return rotator.AddRotator(mgr, &rotator.CertRotator{
		SecretKey: client.ObjectKey{Namespace: c.options.Namespace, Name: certificateSecret},
		CertDir:   c.options.CertDir, CAName: "trimtab-ca", CAOrganization: name, FieldOwner: name, IsReady: c.injected,
		DNSName:  webhookService + "." + c.options.Namespace + ".svc",
		Webhooks: []rotator.WebhookInfo{{Name: name, Type: rotator.Mutating}, {Name: name, Type: rotator.Validating}},
	})
}

func (c *certificates) take(secret *corev1.Secret) error {
	pair, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return err
	}
	c.current.Store(&pair)
	// The rotator waits for this file.
	return os.WriteFile(filepath.Join(c.options.CertDir, corev1.TLSCertKey), secret.Data[corev1.TLSCertKey], 0o600)
}

func (c *certificates) check() error {
	if !c.options.ManageCertificates {
		return nil
	}
	select {
	case <-c.injected:
	default:
		return errors.New("the webhook configurations do not trust the certificate yet")
	}
	if current := c.current.Load(); current == nil || time.Now().After(current.Leaf.NotAfter) {
		return errors.New("the certificate is missing or has expired")
	}
	return nil
}
