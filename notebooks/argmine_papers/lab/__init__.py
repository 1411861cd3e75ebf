"""What the notebooks call, and the driver that executes them."""
