"""UDPipe, and what refines its output."""
