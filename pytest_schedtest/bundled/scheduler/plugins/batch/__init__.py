"""Gangs and elastic quotas, for the APIs of scheduler-plugins. They use only the public plugin API."""
