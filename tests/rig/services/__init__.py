"""Loopback stand-ins for the hosted services that the built-in sources read.

Each is a context manager with a `url`. Their data is model-written, in the services' own shapes.
"""
