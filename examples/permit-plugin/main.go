// Command approval-scheduler is kube-scheduler with one more plugin, Approval.
package main

import (
	"os"

	"k8s.io/component-base/cli"
	"k8s.io/kubernetes/cmd/kube-scheduler/app"

	"example.com/approval-scheduler/approval"
)

func main() {
	os.Exit(cli.Run(app.NewSchedulerCommand(app.WithPlugin(approval.Name, approval.New))))
}
