package approval

import (
	"context"
	"sync"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

// answers delivers each answer, a ConfigMap named permit-TOKEN, to the wait that has that token.
type answers struct {
	mutex    sync.Mutex
	expected map[cache.ObjectName]chan bool
}

// watchAnswers starts an informer of its own, because the scheduler's shared one would cache every ConfigMap.
func watchAnswers(ctx context.Context, client kubernetes.Interface) (*answers, error) {
	a := &answers{expected: map[cache.ObjectName]chan bool{}}
	onlyAnswers := func(options *metav1.ListOptions) { options.LabelSelector = "sched.test/permit=answer" }
	informer := coreinformers.NewFilteredConfigMapInformer(client, metav1.NamespaceAll, 0, nil, onlyAnswers)
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    a.deliver,
		UpdateFunc: func(_, updated any) { a.deliver(updated) },
	})
	if err != nil {
		return nil, err
	}
	go informer.RunWithContext(ctx)
	return a, nil
}

// expect returns a channel that says whether the pod is allowed, and a function to call when the wait is over.
func (a *answers) expect(namespace, token string) (<-chan bool, func()) {
	name, answer := cache.NewObjectName(namespace, "permit-"+token), make(chan bool, 1)
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.expected[name] = answer
	return answer, func() {
		a.mutex.Lock()
		defer a.mutex.Unlock()
		delete(a.expected, name)
	}
}

// deliver passes on the first valid answer for a token, and ignores any other ConfigMap.
func (a *answers) deliver(object any) {
	configMap := object.(*v1.ConfigMap)
	name, text := cache.MetaObjectToName(configMap), configMap.Data["answer"]
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if answer, isExpected := a.expected[name]; isExpected && (text == "allow" || text == "reject") {
		delete(a.expected, name)
		answer <- text == "allow"
	}
}
