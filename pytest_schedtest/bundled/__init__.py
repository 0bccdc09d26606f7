"""The components that come with schedtest. Each is a separate process, tested like any other target."""
