"""What is tested: target files, and launching their components."""
