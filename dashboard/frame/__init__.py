"""What every page shares: the visitor, the address, the open analysis and its header."""
