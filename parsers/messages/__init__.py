"""What the runtimes and their tools print, one table per delegate or tool."""
