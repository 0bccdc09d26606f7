"""The bundled descheduler. It evicts pods that should run elsewhere and that fit there."""
