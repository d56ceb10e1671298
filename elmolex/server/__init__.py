"""`elmolex serve`: UDPipe's REST API and a page, over loaded models."""
