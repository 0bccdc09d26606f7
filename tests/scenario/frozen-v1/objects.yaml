apiVersion: v1
kind: Pod
metadata: {name: from-a-file}
spec: {containers: [{name: main, image: pause, resources: {requests: {cpu: 1}}}]}
