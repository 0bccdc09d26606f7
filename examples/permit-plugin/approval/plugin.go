// Package approval is a Permit plugin that makes a pod wait, with its node reserved, until someone answers
// for it. It speaks the protocol of schedtest's "annotation" permit driver.
package approval

import (
	"context"
	"fmt"
	"time"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
)

// Name is the plugin's name in a KubeSchedulerConfiguration.
const Name = "Approval"

const (
	holdAnnotation    = "sched.test/hold"
	waitingAnnotation = "sched.test/waiting"
	timeoutAnnotation = "example.com/approval-timeout"

	// The framework allows no longer wait.
	defaultTimeout = 15 * time.Minute

	holdKey fwk.StateKey = Name
)

// Plugin holds the pods that ask for it. All of them share one watch on the answers.
type Plugin struct {
	// ctx lasts as long as the scheduler. The context that Permit is given ends before the wait does.
	ctx     context.Context
	handle  fwk.Handle
	answers *answers
}

var (
	_ fwk.PermitPlugin      = (*Plugin)(nil)
	_ fwk.ReservePlugin     = (*Plugin)(nil)
	_ fwk.EnqueueExtensions = (*Plugin)(nil)
)

// hold is what Permit leaves in a pod's cycle state, so that Unreserve can end the wait for an answer.
type hold struct{ cancel context.CancelFunc }

func (h hold) Clone() fwk.StateData { return h }

// New creates the plugin, and starts to watch for answers.
func New(ctx context.Context, _ runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
	answers, err := watchAnswers(ctx, handle.ClientSet())
	if err != nil {
		return nil, fmt.Errorf("watching for answers: %w", err)
	}
	return &Plugin{ctx: ctx, handle: handle, answers: answers}, nil
}

// Name returns the plugin's name.
func (*Plugin) Name() string { return Name }

// EventsToRegister names the changes that make the scheduler try a rejected pod again. The answer was about
// one node, so a new or changed node is a reason to ask again.
func (*Plugin) EventsToRegister(context.Context) ([]fwk.ClusterEventWithHint, error) {
	changes := fwk.Add | fwk.UpdateNodeLabel | fwk.UpdateNodeTaint
	return []fwk.ClusterEventWithHint{{Event: fwk.ClusterEvent{Resource: fwk.Node, ActionType: changes}}}, nil
}

// Permit makes a pod wait if it is annotated to. It must not block, because no other pod is scheduled meanwhile.
func (p *Plugin) Permit(_ context.Context, state fwk.CycleState, pod *v1.Pod, _ string) (*fwk.Status, time.Duration) {
	if pod.Annotations[holdAnnotation] != "true" {
		return nil, 0
	}
	timeout, err := timeoutOf(pod)
	if err != nil {
		return fwk.NewStatus(fwk.UnschedulableAndUnresolvable, err.Error()), 0
	}
	ctx, cancel := context.WithCancel(p.ctx)
	state.Write(holdKey, hold{cancel})
	go func() {
		defer cancel()
		p.ask(ctx, pod)
	}()
	return fwk.NewStatus(fwk.Wait), timeout
}

// Reserve does nothing. The framework calls Unreserve only on plugins that have both methods.
func (*Plugin) Reserve(context.Context, fwk.CycleState, *v1.Pod, string) *fwk.Status { return nil }

// Unreserve stops waiting for an answer once the pod has timed out, or has been deleted or preempted.
func (*Plugin) Unreserve(_ context.Context, state fwk.CycleState, _ *v1.Pod, _ string) {
	if held, err := state.Read(holdKey); err == nil {
		held.(hold).cancel()
	}
}

// ask announces one wait of a pod under a new token, and passes the answer on to the framework.
func (p *Plugin) ask(ctx context.Context, pod *v1.Pod) {
	// The framework lists the pod as waiting only after every Permit plugin has returned. An answer that
	// came sooner would be lost, so the token is not published until then.
	var waiting fwk.WaitingPod
	isListed := func(context.Context) (bool, error) {
		waiting = p.handle.GetWaitingPod(pod.UID)
		return waiting != nil, nil
	}
	if wait.PollUntilContextCancel(ctx, time.Millisecond, true, isListed) != nil {
		return
	}

	token := string(uuid.NewUUID())
	answer, forget := p.answers.expect(pod.Namespace, token)
	defer forget()
	if !p.publish(ctx, pod, token) {
		return
	}
	select {
	case <-ctx.Done():
	case allowed := <-answer:
		if allowed {
			waiting.Allow(Name)
		} else {
			waiting.Reject(Name, "approval was refused")
		}
	}
}

// publish writes the token on the pod, and returns false if the wait ends first. It repeats a failed write,
// because nobody can answer without the token, and a rejection would leave the pod until a node changes.
func (p *Plugin) publish(ctx context.Context, pod *v1.Pod, token string) bool {
	// With the UID, the patch fails on a newer pod of the same name.
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":{%q:%q}}}`, pod.UID, waitingAnnotation, token)
	pods := p.handle.ClientSet().CoreV1().Pods(pod.Namespace)
	isWritten := func(ctx context.Context) (bool, error) {
		_, err := pods.Patch(ctx, pod.Name, types.MergePatchType, patch, metav1.PatchOptions{})
		if err != nil && ctx.Err() == nil {
			klog.FromContext(ctx).Error(err, "Could not mark the pod as waiting", "pod", klog.KObj(pod))
		}
		return err == nil, nil
	}
	return wait.PollUntilContextCancel(ctx, time.Second, true, isWritten) == nil
}

// timeoutOf returns how long a pod is willing to wait for its answer.
func timeoutOf(pod *v1.Pod) (time.Duration, error) {
	text, isSet := pod.Annotations[timeoutAnnotation]
	if !isSet {
		return defaultTimeout, nil
	}
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 {
		return 0, fmt.Errorf("%s is %q; write a positive duration, like 30s", timeoutAnnotation, text)
	}
	return timeout, nil
}
