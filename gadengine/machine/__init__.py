"""What a machine offers: cores, memory and scratch files, and work cut into parts to suit."""
