"""Receives requests over HTTP/1.1 and HTTP/2, parses them, and forwards them to the API server."""
