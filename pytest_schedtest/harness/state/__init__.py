"""What one scenario has done so far, and waiting for what it expects next."""
