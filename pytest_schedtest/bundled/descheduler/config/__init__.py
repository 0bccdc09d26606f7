"""Reads the descheduler's settings from a Descheduler file or a DeschedulerPolicy file."""
