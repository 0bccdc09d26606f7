# The shipped throttler's scheduler, as `kubectl apply -k fixtures` has installed it. No proxy sees its requests.
apiVersion: sched.test/v1
kind: Target
name: installed
schedulerName: schedtest-throttled
params: {throttlerName: kube-throttler}
features: [preemption, priority, throttling]
