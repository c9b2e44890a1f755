package projectadmin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"trimtab.dev/trimtab/api/v1alpha1"
	"trimtab.dev/trimtab/internal/engine/project"
)

// ErrNotYet means that a change is saved, and the operator has not yet acted on it.
var ErrNotYet = errors.New("the change is saved, but the operator has not yet acted on it")

const pollInterval = 200 * time.Millisecond

// Await waits until the status shows the applied change, and brings Project up to date. An owner
// cannot see others' namespaces, so only now may an added environment turn out to name one. It is
// then taken out again, and the error is a RefusedError.
func (c *Change) Await(ctx context.Context, timeout time.Duration) error {
	if c.deletes {
		return nil
	}
	generation := c.Project.Generation
	err := wait.PollUntilContextTimeout(ctx, pollInterval, timeout, true, func(context.Context) (bool, error) {
		current, err := Get(ctx, c.client, c.Project.Name)
		if err != nil {
			return false, err
		}
		c.Project = current
		return current.Status.ObservedGeneration >= generation && !slices.ContainsFunc(c.disposals, func(d namespaceDisposal) bool {
			status, _ := project.StatusOf(current, d.environment)
			return status.State.HasNamespace()
		}), nil
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		return ErrNotYet
	} else if err != nil {
		return err
	}
	return c.withdrawRefused(ctx)
}

func (c *Change) withdrawRefused(ctx context.Context) error {
	var causes []error
	var removals []Edit
	for _, name := range c.added {
		status, _ := project.StatusOf(c.Project, name)
		if status.State == v1alpha1.EnvironmentRefused && status.Reason != string(project.EnvironmentFailed) {
			causes = append(causes, refuse("the environment %s is refused: %s", name, status.Message))
			removals = append(removals, RemoveEnvironment(name, KeepNamespace))
		}
	}
	if len(removals) == 0 {
		return nil
	}
	undo, err := Update(ctx, c.client, c.Project.Name, removals...)
	if err == nil {
		err = undo.Apply(ctx)
	}
	if err != nil {
		causes = append(causes, fmt.Errorf("it is still listed in the project: %w", err))
	}
	return errors.Join(causes...)
}
