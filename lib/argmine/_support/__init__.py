"""What the other modules share and no user calls: devices, files, the training loop and vector instructions."""
