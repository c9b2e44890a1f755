package sandbox

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"trimtab.dev/trimtab/test/kit"
	"trimtab.dev/trimtab/test/process"
	"trimtab.dev/trimtab/test/programs"
)

const (
	// OperatorNamespace is where Trimtab is installed.
	OperatorNamespace = "trimtab-system"
	webhookService    = "trimtab-webhook"
	operatorName      = "trimtab"
)

// Operator is the real binary, run beside the sandbox with its chart's ServiceAccount.
type Operator struct {
	// MetricsURL and HealthURL are the bases of its servers, such as http://127.0.0.1:4321.
	MetricsURL, HealthURL string
	// WebhookAddress is the host and port of its webhooks.
	WebhookAddress string
	// Log is the path of its log.
	Log string
	// Kubeconfig is the path of its credentials.
	Kubeconfig string

	binary string
	args   []string
	child  *process.Process
}

// StartWithOperator builds Trimtab, starts a sandbox, installs what "trimtab install --export" prints,
// and starts the operator in place of its Deployment.
func StartWithOperator(ctx context.Context, options Options) (*Sandbox, *Operator, error) {
	binary, err := programs.Trimtab(ctx)
	if err != nil {
		return nil, nil, err
	}
	var operator *Operator
	prepare := options.Prepare
	options.Prepare = func(ctx context.Context, s *Sandbox) (err error) {
		s.Binary = binary
		// The webhooks fail open, so on a busy machine the usual timeout would let pods through as written.
		if operator, err = s.Install(ctx, "--set", "webhook.timeoutSeconds=30"); err == nil && prepare != nil {
			err = prepare(ctx, s)
		}
		return err
	}
	s, err := Start(ctx, options)
	if err != nil {
		return nil, nil, err
	}
	if err := operator.Start(ctx); err != nil {
		return nil, nil, errors.Join(err, s.Stop())
	}
	return s, operator, nil
}

// Install applies what "trimtab install --export" prints with args, and returns the operator, not yet started.
func (s *Sandbox) Install(ctx context.Context, args ...string) (*Operator, error) {
	ports, err := process.FreePorts(3)
	if err != nil {
		return nil, err
	}
	var stderr strings.Builder
	export := s.Command(ctx, append([]string{"install", "--export"}, args...)...)
	export.Stderr = &stderr
	manifests, err := export.Output()
	if err != nil {
		return nil, fmt.Errorf("trimtab install --export: %w\n%s", err, &stderr)
	}
	objects, err := kit.Decode(manifests)
	if err != nil {
		return nil, fmt.Errorf("trimtab install --export: %w", err)
	}
	account := operatorName
	for _, object := range objects {
		if object.GetKind() == "Deployment" {
			if object.GetName() == operatorName {
				account, _, _ = unstructured.NestedString(object.Object, "spec", "template", "spec", "serviceAccountName")
			}
			continue
		}
		if err := errors.Join(pointAtLoopback(object, ports[0]), s.ApplyObjects(ctx, object)); err != nil {
			return nil, err
		}
	}

	kubeconfig, err := s.KubeconfigFor(ctx, OperatorNamespace, account)
	if err != nil {
		return nil, err
	}
	return s.newOperator("operator", kubeconfig, ports), nil
}

// Replica returns another operator of the same installation, not yet started. The API server does not call its webhooks.
func (s *Sandbox) Replica(of *Operator) (*Operator, error) {
	ports, err := process.FreePorts(3)
	if err != nil {
		return nil, err
	}
	return s.newOperator(fmt.Sprintf("operator-%d", ports[0]), of.Kubeconfig, ports), nil
}

func (s *Sandbox) newOperator(name, kubeconfig string, ports []int) *Operator {
	address := func(i int) string { return fmt.Sprintf("127.0.0.1:%d", ports[i]) }
	operator := &Operator{
		MetricsURL: "http://" + address(1), HealthURL: "http://" + address(2), WebhookAddress: address(0),
		Log: s.plane.Path(name + ".log"), Kubeconfig: kubeconfig, binary: s.Binary,
		args: []string{
			"operator", "--kubeconfig", kubeconfig, "--namespace", OperatorNamespace, "--cert-dir", s.plane.Path(name + "-certs"), "--leader-elect=false",
			"--webhook-address", address(0), "--metrics-address", address(1), "--health-address", address(2),
		},
	}
	s.stops = append(s.stops, operator.Kill)
	return operator
}

// pointAtLoopback makes the API server call the webhooks at a local port.
func pointAtLoopback(object *unstructured.Unstructured, port int) error {
	if object.GetKind() == "Service" && object.GetName() == webhookService {
		object.Object["spec"] = map[string]any{"type": "ExternalName", "externalName": "127.0.0.1"}
	}
	webhooks, _ := object.Object["webhooks"].([]any)
	for _, item := range webhooks {
		webhook, _ := item.(map[string]any)
		if err := unstructured.SetNestedField(webhook, int64(port), "clientConfig", "service", "port"); err != nil {
			return err
		}
	}
	return nil
}

// Start runs the operator, unless it runs already, and returns once it is ready. Flags override the usual ones.
func (o *Operator) Start(ctx context.Context, flags ...string) (err error) {
	if o.child == nil || o.child.Err() != nil {
		if o.child, err = process.Start(o.Log, o.binary, append(o.args[:len(o.args):len(o.args)], flags...)...); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, kit.Patience)
	defer cancel()
	return o.child.AwaitURL(ctx, o.HealthURL+"/readyz")
}

// PID is the process ID of the running operator.
func (o *Operator) PID() int { return o.child.PID() }

// Stop ends the operator as the kubelet would: SIGTERM, and SIGKILL after 30 s.
func (o *Operator) Stop() {
	if o.child != nil {
		o.child.Stop(30 * time.Second)
		o.child = nil
	}
}

// Kill ends the operator with no chance to save anything.
func (o *Operator) Kill() {
	if o.child != nil {
		o.child.Kill()
		o.child = nil
	}
}

// Err says why the operator ended, if it did so by itself.
func (o *Operator) Err() error {
	if o.child == nil {
		return nil
	}
	return o.child.Err()
}
