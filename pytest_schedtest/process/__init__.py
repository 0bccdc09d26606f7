"""Child processes, their logs, ports and scratch folders, none of which outlive this process."""
