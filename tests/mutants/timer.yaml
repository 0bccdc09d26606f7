# A correct scheduler that lists on a timer. It claims no feature.
apiVersion: sched.test/v1
kind: Target
name: timer
schedulerName: timer
components:
  scheduler:
    command: ["${python}", "${here}/timer_scheduler.py", "${schedulerName}", "0.15"]
retryPeriod: 200ms
maxBackoff: 50ms
