"""What the commands return: the figures, the heaps or traces behind them, and their views."""
